package snapshot

import (
	"encoding/binary"
	"encoding/hex"
	"io"
	"os"
	"slices"
	"sort"
	"strings"

	"example.com/hookkit/cmd/internal/rescue/blob"
)

// An index is git's list of tracked files, read from its file since that is far cheaper than asking git.
type index struct {
	data    string
	idSize  int
	entries []indexEntry // in the order of their names
	written int64        // the file's time
	// isUnreadable means that it is there in a form that this reader lacks.
	isUnreadable bool
}

type indexEntry struct {
	name   string
	offset int32
	// seen means that the walk met it, and sparse that it is not meant to be in the worktree.
	seen, sparse bool
	conflicted   bool
}

// The offsets of an entry's fields.
const (
	changedAt  = 0
	modifiedAt = 8
	inodeAt    = 20
	modeAt     = 24
	sizeAt     = 36
	idAt       = 40
)

func readIndex(gitDir string, idSize int) *index {
	x := loadIndex(gitDir+"/index", idSize)
	if end, ok := x.parse(); !ok || !x.joinShared(gitDir, end) {
		return &index{isUnreadable: exists(gitDir + "/index")}
	}
	x.entries = slices.DeleteFunc(x.entries, func(e indexEntry) bool { return e.conflicted })
	return x
}

func loadIndex(path string, idSize int) *index {
	x := &index{idSize: idSize}
	file, err := blob.Open(path)
	if err != nil {
		return x
	}
	defer file.Close()
	const mostBytes = 1 << 30
	var info os.FileInfo
	if info, err = file.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() > mostBytes {
		return x
	}
	var data strings.Builder
	data.Grow(int(info.Size()))
	_, _ = io.Copy(&data, file)
	x.data, x.written = data.String(), info.ModTime().UnixNano()
	return x
}

func bigEndian(data string) uint32 { return binary.BigEndian.Uint32([]byte(data[:4])) }

func (x *index) number(offset int) uint32 { return bigEndian(x.data[offset:]) }

// parse reads the entries, and returns where they end.
func (x *index) parse() (offset int, ok bool) {
	const header, extended, skipWorktree, conflictStage = 12, 0x40, 0x40, 0x30
	if len(x.data) < header || x.data[:4] != "DIRC" || x.number(4) < 2 || x.number(4) > 4 {
		return 0, false
	}
	isCompressed, count := x.number(4) == 4, int(x.number(8))
	x.entries = make([]indexEntry, 0, min(count, len(x.data)/idAt))
	previous := ""
	for offset = header; count > 0; count-- {
		flags := offset + idAt + x.idSize
		start := flags + 2
		if start+4 > len(x.data) {
			return 0, false
		}
		e := indexEntry{offset: int32(offset)}
		if x.data[flags]&extended != 0 {
			e.sparse, start = x.data[start]&skipWorktree != 0, start+2
		}
		kept := ""
		if isCompressed {
			dropped, width := offsetVarint(x.data[start:])
			if dropped > len(previous) {
				return 0, false
			}
			kept, start = previous[:len(previous)-dropped], start+width
		}
		length := strings.IndexByte(x.data[start:], 0)
		if length < 0 {
			return 0, false
		}
		e.name = kept + x.data[start:start+length]
		previous, e.conflicted = e.name, x.data[flags]&conflictStage != 0
		x.entries = append(x.entries, e)
		if end := start + length; isCompressed {
			offset = end + 1
		} else {
			offset += (end - offset + 8) &^ 7
		}
	}
	return offset, true
}

// offsetVarint reads git's own kind of variable-length number.
func offsetVarint(data string) (value, width int) {
	for ; width < min(len(data), 4); width++ {
		value = value<<7 | int(data[width]&0x7f)
		if data[width] < 0x80 {
			return value, width + 1
		}
		value++
	}
	return value, width
}

// A span is the entries whose names start with a folder's prefix.
type span struct {
	entries []indexEntry
	prefix  string
}

func (s span) search(name string) int {
	return sort.Search(len(s.entries), func(i int) bool { return s.entries[i].name[len(s.prefix):] >= name })
}

func (s span) find(name string) *indexEntry {
	if i := s.search(name); i < len(s.entries) && s.entries[i].name[len(s.prefix):] == name {
		return &s.entries[i]
	}
	return nil
}

// below narrows the span to a subfolder. The byte after "/" is "0".
func (s span) below(name string) span {
	start := s.search(name + "/")
	return span{s.entries[start:max(start, s.search(name+"0"))], s.prefix + name + "/"}
}

func (x *index) id(e *indexEntry) blob.ID {
	return blob.ID(hex.EncodeToString([]byte(x.data[int(e.offset)+idAt:][:x.idSize])))
}

func (x *index) field(e *indexEntry, at int) uint32 { return x.number(int(e.offset) + at) }

func (x *index) time(e *indexEntry, at int) int64 {
	return int64(x.field(e, at))*1e9 + int64(x.field(e, at+4))
}

func (x *index) isSubmodule(e *indexEntry) bool { return x.field(e, modeAt)>>12 == 0o16 }

// vouchesFor reports whether a file is as git last saw it. One that is as young
// as the index may have changed again within the same tick of the clock.
func (x *index) vouchesFor(e *indexEntry, file stat) bool {
	isSameFile := file.inode == 0 || uint32(file.inode) == x.field(e, inodeAt) && file.changed == x.time(e, changedAt)
	return isSameFile && uint32(file.size) == x.field(e, sizeAt) && file.modified == x.time(e, modifiedAt) &&
		file.modified < x.written
}

// hasModeOf reports whether git would check a file out with the same type and executable bit.
func (x *index) hasModeOf(e *indexEntry, file stat) bool {
	return gitMode(x.field(e, modeAt), 0o600)&(os.ModeSymlink|0o100) == file.mode&(os.ModeSymlink|0o100)
}

// gitMode returns the mode of a file in git, where plain files have the usual one.
func gitMode(mode uint32, usual os.FileMode) os.FileMode {
	switch {
	case mode>>12 == 0o12:
		return os.ModeSymlink | 0o777
	case mode&0o100 != 0:
		return usual | usual&0o444>>2
	}
	return usual
}
