package store

import (
	"bytes"
	"encoding/binary"
	"os"
	"slices"
	"sort"

	"github.com/cespare/xxhash/v2"
)

// An encoding says how a pack holds an object.
type encoding byte

const (
	forgotten  encoding = iota // the object was found damaged
	raw                        // its bytes
	compressed                 // their number, then an LZ4 block
	list                       // the ids of the objects that make it up
)

// A slot tells where an object lies. The index and the journals are arrays of slots.
type slot struct {
	id                             ID
	pack, offset, length, checksum uint32
	encoding                       encoding
	// isDoomed means that a collection found no use for it. It can be read, but not shared.
	isDoomed bool
}

const slotSize = 40

func checksum(data []byte) uint32 { return uint32(xxhash.Sum64(data)) }

func (s slot) appendTo(data []byte) []byte {
	start := len(data)
	data = append(data, s.id[:]...)
	for _, number := range [...]uint32{s.pack, s.offset, s.length, s.checksum} {
		data = binary.BigEndian.AppendUint32(data, number)
	}
	data = append(data, byte(s.encoding), 0)
	if s.isDoomed {
		data[len(data)-1] = 1
	}
	return binary.BigEndian.AppendUint16(data, uint16(checksum(data[start:])))
}

// parseSlot reports false for one that was torn or has been damaged.
func parseSlot(data []byte) (slot, bool) {
	number := func(at int) uint32 { return binary.BigEndian.Uint32(data[at:]) }
	s := slot{ID(data), number(20), number(24), number(28), number(32), encoding(data[36]), data[37] == 1}
	isWhole := binary.BigEndian.Uint16(data[38:]) == uint16(checksum(data[:38]))
	return s, isWhole && s.encoding <= list && s.length <= longestObject
}

func eachSlot(data []byte, visit func(slot)) {
	for ; len(data) >= slotSize; data = data[slotSize:] {
		if s, ok := parseSlot(data); ok {
			visit(s)
		}
	}
}

// A journal is the slots that writers have appended since the index was written.
type journal struct {
	data []byte
	// byID is only built for a process that looks up many, which a hook seldom does.
	byID    map[ID]slot
	lookups int
}

func (j *journal) find(id ID) (slot, bool) {
	const mostScans = 64
	if j.lookups++; j.lookups == mostScans {
		j.byID = make(map[ID]slot, len(j.data)/slotSize)
		eachSlot(j.data, func(s slot) { j.byID[s.id] = s })
	}
	if j.byID != nil {
		s, found := j.byID[id]
		return s, found
	}
	for at := len(j.data) - slotSize; at >= 0; at -= slotSize {
		if j.data[at] != id[0] || ID(j.data[at:]) != id {
			continue
		}
		if s, ok := parseSlot(j.data[at:]); ok {
			return s, true
		}
	}
	return slot{}, false
}

// An index is slots in the order of their ids, of which a lookup reads a few pages.
type index struct {
	file  *os.File
	slots int
	pages map[int][]byte
}

func (x *index) at(i int) []byte {
	const perPage, mostPages = 100, 2048
	page, isRead := x.pages[i/perPage]
	if !isRead {
		if x.pages == nil || len(x.pages) == mostPages {
			x.pages = map[int][]byte{}
		}
		page = make([]byte, perPage*slotSize)
		_, _ = x.file.ReadAt(page, int64(i/perPage*len(page))) // what is missing parses as no slot
		x.pages[i/perPage] = page
	}
	return page[i%perPage*slotSize:][:slotSize]
}

func (x *index) find(id ID) (slot, bool) {
	i := sort.Search(x.slots, func(i int) bool { return bytes.Compare(x.at(i)[:len(id)], id[:]) >= 0 })
	if i == x.slots {
		return slot{}, false
	}
	s, ok := parseSlot(x.at(i))
	return s, ok && s.id == id
}

// mergeSlots returns the latest slot of each object in the index and some of the journal, by id.
func mergeSlots(x *index, journaled []byte) []slot {
	slots := make([]slot, 0, x.slots+len(journaled)/slotSize)
	add := func(s slot) { slots = append(slots, s) }
	for i := range x.slots {
		eachSlot(x.at(i), add)
	}
	eachSlot(journaled, add)
	slices.Reverse(slots)
	slices.SortStableFunc(slots, func(a, b slot) int { return bytes.Compare(a.id[:], b.id[:]) })
	slots = slices.CompactFunc(slots, func(a, b slot) bool { return a.id == b.id })
	return slices.DeleteFunc(slots, func(s slot) bool { return s.encoding == forgotten })
}
