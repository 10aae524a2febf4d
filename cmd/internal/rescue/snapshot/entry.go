// Package snapshot records how files stand, and keeps what git could not bring back.
//
// A folder is stored as the list of its entries, under the hash of that list, so two snapshots
// share all that did not change, and comparing them costs only what did. A file is left to git
// only when git's own index proves that git has its very bytes. So whatever goes wrong with git,
// more is kept and never less.
package snapshot

import (
	"encoding/binary"
	"errors"
	"io/fs"

	"github.com/cespare/xxhash/v2"

	"example.com/hookkit/cmd/internal/rescue/store"
)

// A Kind is what an entry says about its path. The values are stored.
type Kind byte

// The kinds.
const (
	Absent   Kind = iota
	Stored        // a file or a link whose content is in the store
	InGit         // one whose content is a blob of git's
	Filtered      // one that a checkout makes from a blob of git's, as with LFS
	Folder        // its ID is that of its entries, and its Size that of the Stored files below it
	LeftOut       // a file or a folder that was not kept, for a Reason
	Skipped       // what a tool makes again, or another worktree
	GitDir        // at the top of a snapshot, names a repository whose objects it relies on
	Unknown       // a path that the snapshot does not tell about
)

// A Reason is why something was left out. The values are stored.
type Reason byte

// The reasons.
const (
	TooLarge Reason = iota + 1
	TooMany
	NoRoom
	NoTime
	Unreadable
)

func (r Reason) String() string {
	return map[Reason]string{
		TooLarge: "too large", TooMany: "too many files", NoRoom: "no room in the store",
		NoTime: "no time; the next call goes on saving", Unreadable: "unreadable",
	}[r]
}

// An Entry is one file or folder.
type Entry struct {
	// Name is that in its folder, or at the top of a snapshot an absolute path.
	Name   string
	Kind   Kind
	Reason Reason
	Mode   fs.FileMode
	// ParentMode is that of the folder above an entry at the top.
	ParentMode fs.FileMode
	ID         store.ID
	Size       int64
	// Modified is in Unix nanoseconds. It is 0 for what git has, so that worktrees share folders.
	Modified int64
	// IsDatabase marks a SQLite file or its log, and Rows counts those of all its tables.
	IsDatabase bool
	Rows       int64
}

// HasContent reports whether the entry is a file or a link whose content was kept.
func (e Entry) HasContent() bool { return e.Kind == Stored || e.Kind == InGit || e.Kind == Filtered }

// IsFile reports whether it is a file or a link, kept or not.
func (e Entry) IsFile() bool { return e.HasContent() || e.Kind == LeftOut && !e.Mode.IsDir() }

// IsLink reports whether its content is the target of a symbolic link.
func (e Entry) IsLink() bool { return e.Mode&fs.ModeSymlink != 0 }

// SameContent reports whether two entries are both absent, or files with the same bytes.
func (e Entry) SameContent(other Entry) bool {
	switch {
	case !e.IsFile() || !other.IsFile():
		return e.Kind == Absent && other.Kind == Absent
	case e.IsLink() != other.IsLink():
		return false
	case e.Kind == LeftOut || other.Kind == LeftOut:
		hasOneTime := e.Modified == 0 || other.Modified == 0
		return e.Size == other.Size && (e.Modified == other.Modified || hasOneTime)
	}
	return e.ID == other.ID
}

// Same is [Entry.SameContent] with the mode too. Of two folders it compares only that.
func (e Entry) Same(other Entry) bool {
	return e.Mode == other.Mode && (e.Mode.IsDir() || e.SameContent(other))
}

func (e Entry) appendTo(data []byte) []byte {
	rows := int64(0)
	if e.IsDatabase {
		rows = e.Rows + 1
	}
	data = append(data, byte(e.Kind)|byte(e.Reason)<<4)
	numbers := [...]int64{int64(e.Mode), int64(e.ParentMode), e.Size, e.Modified, rows, int64(len(e.Name))}
	for _, number := range numbers {
		data = binary.AppendUvarint(data, uint64(number))
	}
	return append(append(data, e.Name...), e.ID[:]...)
}

// Put stores entries that are in the order of their names. A long list is cut where the names'
// hashes say, so that its next version shares all pieces but those in which something changed.
func Put(objects *store.Store, entries []Entry) (store.ID, error) {
	const usualPiece = 16
	var pieces [][]byte
	var piece []byte
	for i, e := range entries {
		piece = e.appendTo(piece)
		isCut := len(entries) > 2*usualPiece && xxhash.Sum64String(e.Name)%usualPiece == 0
		if isCut || i == len(entries)-1 {
			pieces, piece = append(pieces, piece), nil
		}
	}
	return objects.PutPieces(pieces)
}

var errMalformed = errors.New("its list of files is malformed")

func decode(data []byte) (entries []Entry, err error) {
	const usualEntry = 48
	entries = make([]Entry, 0, len(data)/usualEntry+1)
	for text := string(data); len(data) > 0; text = text[len(text)-len(data):] {
		e := Entry{Kind: Kind(data[0] & 15), Reason: Reason(data[0] >> 4)}
		data = data[1:]
		var numbers [6]uint64
		for i := range numbers {
			var width int
			if numbers[i], width = binary.Uvarint(data); width <= 0 {
				return nil, errMalformed
			}
			data = data[width:]
		}
		length := numbers[5]
		if length > uint64(len(data)) || len(data)-int(length) < len(e.ID) {
			return nil, errMalformed
		}
		e.Mode, e.ParentMode = fs.FileMode(numbers[0]), fs.FileMode(numbers[1])
		e.Size, e.Modified = int64(numbers[2]), int64(numbers[3])
		e.IsDatabase, e.Rows = numbers[4] > 0, max(0, int64(numbers[4])-1)
		e.Name, e.ID = text[len(text)-len(data):][:length], store.ID(data[length:])
		entries, data = append(entries, e), data[int(length)+len(e.ID):]
	}
	return entries, nil
}
