// Package store keeps content under its hash: in chunks, compressed, and packed into a few files.
//
// A folder holds packs, one sorted index, and a journal of what was added since. Any number of
// processes add at once, and none waits for another or for a collection. Bytes reach a pack before
// the journal names them, so whatever is killed, an object is whole or absent. An object is checked
// whenever it is read or shared. docs/store.md gives the format and its invariants.
package store

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.com/hookkit/cmd/internal/rescue/disk"
)

// ErrMissing is the error for content that has been evicted or damaged.
var ErrMissing = errors.New("its copy is no longer kept, or is damaged")

// A file's name is a number and one of these. Index N holds what the journals before N held.
const packSuffix, indexSuffix, journalSuffix = ".pack", ".index", ".journal"

// A Store is one process's view of the folder. Its methods may be called side by side.
type Store struct {
	dir string

	mutex sync.Mutex
	listing
	index   index
	journal journal
	packs   map[uint32]*os.File
	// added holds what this process has put. A slot without a pack lies in the buffer.
	added  map[ID]slot
	buffer []byte
	writer *writer // nil for a store that only reads
}

// A listing is what the folder held when it was last looked at.
type listing struct {
	indexNumber, journalNumber uint32
	// indexStamp changes whenever a collection has moved objects.
	indexStamp uint64
	// used is the size of all files, in whole blocks.
	used int64
	// packTimes holds when each pack changed, and recorded when the index or a journal last did.
	packTimes map[uint32]time.Time
	recorded  time.Time
}

// Open returns the store in a folder, which need not exist. It writes nothing: what is put in it
// is only hashed, apart from pieces, which stay in memory.
func Open(dir string) *Store {
	s := &Store{dir: dir, added: map[ID]slot{}}
	s.reload()
	return s
}

func (s *Store) path(number uint32, suffix string) string {
	return filepath.Join(s.dir, strconv.FormatUint(uint64(number), 10)+suffix)
}

func parseName(name string) (number uint32, suffix string) {
	suffix = filepath.Ext(name)
	parsed, err := strconv.ParseUint(strings.TrimSuffix(name, suffix), 10, 32)
	if err != nil {
		return 0, ""
	}
	return uint32(parsed), suffix
}

func (s *Store) list() listing {
	l := listing{packTimes: map[uint32]time.Time{}}
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		info, err := disk.Lstat(filepath.Join(s.dir, entry.Name()))
		if err != nil {
			continue
		}
		l.used += info.Allocated
		changed := time.Unix(0, info.Modified)
		switch number, suffix := parseName(entry.Name()); suffix {
		case packSuffix:
			l.packTimes[number] = changed
			continue
		case indexSuffix:
			l.indexNumber, l.indexStamp = max(l.indexNumber, number), l.indexStamp+info.Stamp(0)
		case journalSuffix:
			l.journalNumber = max(l.journalNumber, number)
		}
		if changed.After(l.recorded) {
			l.recorded = changed
		}
	}
	l.journalNumber = max(l.journalNumber, l.indexNumber)
	return l
}

// reload looks at the folder again. It starts over when a collection takes a file away meanwhile.
func (s *Store) reload() {
	for range 5 {
		if s.listing = s.list(); s.load() {
			return
		}
	}
}

func (s *Store) load() (isWhole bool) {
	s.closeFiles()
	if s.indexNumber > 0 {
		file, err := disk.Open(s.path(s.indexNumber, indexSuffix))
		if err != nil {
			return false
		}
		size, _ := file.Seek(0, io.SeekEnd)
		s.index = index{file: file, slots: int(size / slotSize)}
	}
	isWhole = true
	const mostJournals = 100 // each one beyond the first is a collection that was cut short
	first := max(s.indexNumber, s.journalNumber-min(s.journalNumber, mostJournals))
	for number := first; number <= s.journalNumber; number++ {
		data, err := disk.ReadFile(s.path(number, journalSuffix))
		if errors.Is(err, fs.ErrNotExist) && s.used > 0 {
			isWhole = false
		}
		if data = data[:len(data)/slotSize*slotSize]; s.journal.data != nil {
			data = append(s.journal.data, data...)
		}
		s.journal.data = data
	}
	return isWhole
}

func (s *Store) closeFiles() {
	for _, file := range s.packs {
		_ = file.Close()
	}
	_ = s.index.file.Close()
	s.packs, s.index, s.journal = map[uint32]*os.File{}, index{}, journal{}
}

// Close ends the use of the store. What was not flushed is dropped.
func (s *Store) Close() {
	s.closeFiles()
	if s.writer != nil {
		s.writer.close()
	}
}

// Used returns the bytes of disk that the store takes, with what this process has added.
func (s *Store) Used() int64 {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.used + int64(len(s.buffer))
}

// IsJournalLong reports whether lookups would gain by a [Store.Collect].
func (s *Store) IsJournalLong() bool {
	const longJournal = 128 << 10
	return len(s.journal.data)+len(s.added)*slotSize > longJournal
}

// Unindexed returns the bytes that have been added since the last collection.
func (s *Store) Unindexed() (bytes int64) {
	eachSlot(s.journal.data, func(at slot) { bytes += int64(at.length) })
	for _, at := range s.added {
		bytes += int64(at.length)
	}
	return bytes
}

func (s *Store) find(id ID) (at slot, found bool) {
	if at, found = s.added[id]; !found {
		if at, found = s.journal.find(id); !found {
			at, found = s.index.find(id)
		}
	}
	return at, found && at.encoding != forgotten
}

// payload returns an object as its pack holds it.
func (s *Store) payload(at slot) ([]byte, bool) {
	data := make([]byte, at.length)
	if at.pack == 0 {
		copy(data, s.buffer[min(int(at.offset), len(s.buffer)):])
	} else {
		if s.packs[at.pack] == nil {
			s.packs[at.pack], _ = disk.Open(s.path(at.pack, packSuffix))
		}
		_, _ = s.packs[at.pack].ReadAt(data, int64(at.offset)) // the checksum tells
	}
	return data, checksum(data) == at.checksum
}

// object returns a payload. Where its pack is gone, a collection may have moved it.
func (s *Store) object(id ID) (encoding, []byte, error) {
	if id == Empty {
		return raw, nil, nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for {
		at, found := s.find(id)
		if !found {
			return 0, nil, ErrMissing
		}
		if data, isWhole := s.payload(at); isWhole {
			return at.encoding, data, nil
		}
		if s.list().indexStamp == s.indexStamp {
			return 0, nil, ErrMissing
		}
		s.reload()
	}
}

// Has reports whether the store lists an id. It reads no content.
func (s *Store) Has(id ID) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	_, found := s.find(id)
	return found || id == Empty
}
