package snapshot

import (
	"encoding/hex"
	"path/filepath"
	"slices"
	"strings"
)

// joinShared completes a split index, whose file holds only what differs from a shared one.
// Its extension names that file, and marks which of its entries are deleted and which replaced.
func (x *index) joinShared(gitDir string, extension int) bool {
	const header = 8
	link := x.data[min(extension, len(x.data)):]
	// Git puts no other extension before this one, but the table of offsets.
	if strings.HasPrefix(link, "IEOT") && len(link) > header {
		link = link[min(header+int(bigEndian(link[4:])), len(link)):]
	}
	if !strings.HasPrefix(link, "link") || len(link) < header+x.idSize {
		return true
	}
	name, marks := "sharedindex."+hex.EncodeToString([]byte(link[header:][:x.idSize])), link[header+x.idSize:]
	shared := loadIndex(filepath.Join(gitDir, name), x.idSize)
	if _, ok := shared.parse(); !ok {
		return false
	}
	deleted, marks := readBitmap(marks, len(shared.entries))
	replaced, _ := readBitmap(marks, len(shared.entries))
	var joined []indexEntry
	for i, e := range shared.entries {
		e.offset += int32(len(x.data))
		if replaced[i] && len(x.entries) > 0 {
			x.entries[0].name = e.name
			e, x.entries = x.entries[0], x.entries[1:]
		}
		if !deleted[i] {
			joined = append(joined, e)
		}
	}
	x.data, x.entries = x.data+shared.data, append(joined, x.entries...)
	slices.SortFunc(x.entries, func(a, b indexEntry) int { return strings.Compare(a.name, b.name) })
	return true
}

// readBitmap expands the first bits of one of git's EWAH bitmaps, and returns what follows it.
func readBitmap(data string, size int) (bits []bool, rest string) {
	const header, wordSize, trailer = 8, 8, 4
	bits = make([]bool, size)
	if len(data) < header {
		return bits, ""
	}
	end := min(header+wordSize*int(bigEndian(data[4:])), len(data))
	position, literals := 0, uint64(0)
	for at := header; at+wordSize <= end; at += wordSize {
		word := uint64(bigEndian(data[at:]))<<32 | uint64(bigEndian(data[at+4:]))
		if literals > 0 {
			for literals--; position < size; word >>= 1 {
				if bits[position], position = word&1 != 0, position+1; position%64 == 0 {
					break
				}
			}
			continue
		}
		// This word holds a bit, for how many words it repeats, and how many plain words follow.
		for run := 64 * (word >> 1 & (1<<32 - 1)); run > 0 && position < size; run-- {
			bits[position], position = word&1 != 0, position+1
		}
		literals = word >> 33
	}
	return bits, data[min(end+trailer, len(data)):]
}
