package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"syscall"

	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/hookkit/host/lock"
)

// ErrFull is the error for content that would take the store past its limit.
var ErrFull = errors.New("the store is full")

const (
	// A pack is closed at fullPack, so that a collection copies little to free a part of it.
	fullPack   = 16 << 20
	fullBuffer = 1 << 20
	appending  = os.O_WRONLY | os.O_APPEND | syscall.O_NONBLOCK
)

// A writer appends to the newest journal, whose shared lock tells a collection to wait for it.
type writer struct {
	journal, pack *os.File
	packNumber    uint32
	limit         int64
	// unflushed lists the objects in the store's buffer.
	unflushed []ID
	// err stays once a flush has failed, since later objects may be built on those that it lost.
	err error
}

// Join opens the store for writing. Until Close, no collection removes an object that this process
// has put, or has found there already.
func Join(dir string) (*Store, error) {
	s := &Store{dir: dir, added: map[ID]slot{}}
	for range 100 {
		number := s.newestJournal()
		file, err := os.OpenFile(s.path(number, journalSuffix), appending|os.O_CREATE, 0o600)
		if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(dir, 0o700) == nil {
			continue
		} else if err != nil {
			return nil, err
		}
		// The lock comes first: a collection that starts a newer journal after this check waits.
		isLocked := lock.Try(file, false)
		if s.listing = s.list(); isLocked && s.journalNumber == number && s.load() {
			s.writer = &writer{journal: file, limit: math.MaxInt64}
			if n := len(s.journal.data); n > 0 && s.journalNumber == s.indexNumber {
				last, _ := parseSlot(s.journal.data[n-slotSize:])
				s.writer.packNumber = last.pack
			}
			return s, nil
		}
		_ = file.Close()
	}
	s.closeFiles()
	return nil, fmt.Errorf("%s has no journal that can be used", dir)
}

func (s *Store) newestJournal() (newest uint32) {
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		if number, suffix := parseName(entry.Name()); suffix == journalSuffix || suffix == indexSuffix {
			newest = max(newest, number)
		}
	}
	return newest
}

func (w *writer) close() {
	_ = w.pack.Close()
	_ = w.journal.Close()
}

// Writes reports whether what is put is kept.
func (s *Store) Writes() bool { return s.writer != nil }

// SetLimit limits the bytes of disk that a joined store takes.
func (s *Store) SetLimit(bytes int64) { s.writer.limit = bytes }

// Room returns how many more bytes the limit allows.
func (s *Store) Room() int64 { return s.writer.limit - s.Used() }

// holds reports whether an object is there, undamaged and not about to be collected.
func (s *Store) holds(id ID, isList bool) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if _, isAdded := s.added[id]; isAdded || id == Empty {
		return true
	}
	at, found := s.find(id)
	if found = found && !at.isDoomed && isList == (at.encoding == list); found {
		_, found = s.payload(at)
	}
	return found
}

// add buffers an object. One that is vital is added past the limit too.
func (s *Store) add(id ID, form encoding, payload []byte, isVital bool) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if _, isAdded := s.added[id]; isAdded {
		return nil // another worker came first
	}
	w := s.writer
	if w != nil && !isVital && s.used+int64(len(s.buffer)+len(payload)) > w.limit {
		return ErrFull
	}
	s.added[id] = slot{
		id: id, offset: uint32(len(s.buffer)), length: uint32(len(payload)),
		checksum: checksum(payload), encoding: form,
	}
	if s.buffer = append(s.buffer, payload...); w == nil {
		return nil
	}
	if w.unflushed = append(w.unflushed, id); len(s.buffer) >= fullBuffer {
		return s.flush()
	}
	return w.err
}

// Flush makes all that was put readable by other processes. It does not wait for the disk.
func (s *Store) Flush() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.flush()
}

// Sync waits until the disk has all that was flushed.
func (s *Store) Sync() (err error) {
	for number := range s.list().packTimes {
		if pack, openErr := os.OpenFile(s.path(number, packSuffix), appending, 0); openErr == nil {
			err = errors.Join(err, pack.Sync(), pack.Close())
		}
	}
	return errors.Join(err, s.writer.journal.Sync())
}

func (s *Store) flush() error {
	w := s.writer
	if w.err != nil || len(w.unflushed) == 0 {
		s.buffer = s.buffer[:0]
		return w.err
	}
	var start uint32
	if start, w.err = s.appendToPack(); w.err != nil {
		return w.err
	}
	slots := make([]byte, 0, len(w.unflushed)*slotSize)
	for _, id := range w.unflushed {
		if at := s.added[id]; at.pack == 0 {
			at.pack, at.offset = w.packNumber, at.offset+start
			s.added[id], slots = at, at.appendTo(slots)
		}
	}
	s.used += int64(len(s.buffer) + len(slots))
	s.buffer, w.unflushed, w.err = s.buffer[:0], w.unflushed[:0], w.appendSlots(slots)
	return w.err
}

// appendToPack writes the buffer, and returns where it starts. Writers share a pack until it is
// full, since a file of its own for each would waste most of a block.
func (s *Store) appendToPack() (start uint32, err error) {
	w := s.writer
	if w.pack == nil && w.packNumber != 0 {
		w.pack, _ = os.OpenFile(s.path(w.packNumber, packSuffix), appending, 0)
	}
	if size, err := w.pack.Seek(0, io.SeekEnd); err != nil || size >= fullPack {
		_ = w.pack.Close()
		s.used = s.list().used // other writers add too
		if w.pack, w.packNumber, err = s.createPack(); err != nil {
			return 0, err
		}
	}
	end, err := disk.Append(w.pack, s.buffer)
	return uint32(end - int64(len(s.buffer))), err
}

func (s *Store) createPack() (file *os.File, number uint32, err error) {
	for err = fs.ErrExist; errors.Is(err, fs.ErrExist); {
		number = max(1, rand.Uint32())
		file, err = os.OpenFile(s.path(number, packSuffix), appending|os.O_CREATE|os.O_EXCL, 0o600)
	}
	return file, number, err
}

// appendSlots writes again after padding when it lands behind a slot that a full disk has torn.
func (w *writer) appendSlots(slots []byte) error {
	for padding := 0; ; {
		end, err := disk.Append(w.journal, append(make([]byte, padding), slots...))
		if err != nil || end%slotSize == 0 {
			return err
		}
		padding = slotSize - int(end%slotSize)
	}
}
