package store

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/state/atomicfile"
	"example.com/hookkit/hookkit/host/lock"
)

// Marks is the set of objects that a collection keeps.
type Marks struct {
	store *Store
	ids   map[ID]bool
	// Bytes is the disk that they take.
	Bytes int64
}

// NewMarks returns an empty set.
func (s *Store) NewMarks() *Marks { return &Marks{store: s, ids: map[ID]bool{}} }

// Add marks content with all its chunks, unless that would take Bytes past a limit.
func (m *Marks) Add(id ID, limit int64) bool {
	var fresh []ID
	size := m.Bytes
	for queue := []ID{id}; len(queue) > 0 && size <= limit; queue = queue[1:] {
		at, found := m.store.find(queue[0])
		if !found || m.ids[at.id] {
			continue
		}
		m.ids[at.id], fresh, size = true, append(fresh, at.id), size+int64(at.length)+slotSize
		if at.encoding == list {
			payload, _ := m.store.payload(at)
			queue = append(queue, partsOf(payload)...)
		}
	}
	if size > limit && (len(fresh) > 0 || !m.ids[id]) {
		for _, part := range fresh {
			delete(m.ids, part)
		}
		return false
	}
	m.Bytes = size
	return true
}

// Collect folds the journal into a new index. Only one process may collect at a time.
//
// It first waits for the writers that are under way, and then calls mark, if there is one. An
// object that is not marked is doomed, since a newer writer may have just found it there. One that
// was doomed already is removed. So it takes two collections to free space.
func (s *Store) Collect(mark func() (*Marks, error)) error {
	if err := s.retireJournals(); err != nil {
		return err
	}
	// Writers go on adding to the packs that the new journal names.
	retired := s.journal.data
	current, _ := disk.ReadFile(s.path(s.journalNumber, journalSuffix))
	s.journal = journal{data: slices.Concat(retired, current[:len(current)/slotSize*slotSize])}
	slots := mergeSlots(&s.index, retired)
	if mark != nil {
		marks, err := mark()
		if err != nil {
			return err
		}
		slots = slices.DeleteFunc(slots, func(at slot) bool { return at.isDoomed && !marks.ids[at.id] })
		for i := range slots {
			slots[i].isDoomed = !marks.ids[slots[i].id]
		}
	}
	defer s.reload()
	return s.repack(slots)
}

// retireJournals starts a new journal, and loads the older ones once their writers are done.
func (s *Store) retireJournals() error {
	const patience = time.Minute
	s.listing = s.list()
	packs, last := s.packTimes, s.journalNumber
	if err := os.WriteFile(s.path(last+1, journalSuffix), nil, 0o600); err != nil {
		return err
	}
	for number := s.indexNumber; number <= last; number++ {
		file, err := disk.Open(s.path(number, journalSuffix))
		if err == nil {
			err = errors.Join(lock.Wait(file, patience), file.Close())
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if s.load(); s.indexNumber > 0 && s.index.file == nil {
		return errors.New(s.path(s.indexNumber, indexSuffix) + " cannot be read")
	}
	eachSlot(s.journal.data, func(at slot) { packs[at.pack] = time.Time{} })
	s.journalNumber, s.packTimes = last+1, packs
	return nil
}

// repack writes the index, and frees the packs that hold much that it does not name. It goes a
// pack's worth at a time, so that it needs little room of its own.
func (s *Store) repack(slots []slot) error {
	inPack, live := map[uint32][]*slot{}, map[uint32]int64{}
	for i := range slots {
		at := &slots[i]
		inPack[at.pack], live[at.pack] = append(inPack[at.pack], at), live[at.pack]+int64(at.length)
	}
	var sparse, small []uint32
	for number := range s.packTimes {
		switch info, _ := disk.Lstat(s.path(number, packSuffix)); {
		case live[number] == 0:
			_ = os.Remove(s.path(number, packSuffix))
		case live[number] < info.Size-info.Size/20:
			sparse = append(sparse, number)
		case info.Size < fullPack/8:
			small = append(small, number)
		}
	}
	const mostSmallPacks = 8 // every writer looks at every pack's size
	if len(small) > mostSmallPacks {
		sparse = append(sparse, small...)
	}
	for {
		var moved []*slot
		taken := 0
		for size := int64(0); taken < len(sparse) && size < fullPack; taken++ {
			moved, size = append(moved, inPack[sparse[taken]]...), size+live[sparse[taken]]
		}
		if err := s.move(moved); err != nil {
			return errors.Join(err, s.writeIndex(slots, nil))
		}
		if err := s.writeIndex(slots, sparse[:taken]); err != nil || taken == len(sparse) {
			return err
		}
		sparse = sparse[taken:]
	}
}

// move copies objects into a new pack, and only then changes their slots.
func (s *Store) move(slots []*slot) error {
	if len(slots) == 0 {
		return nil
	}
	slices.SortFunc(slots, func(a, b *slot) int {
		return cmp.Or(cmp.Compare(a.pack, b.pack), cmp.Compare(a.offset, b.offset))
	})
	var data []byte
	for _, at := range slots {
		payload, _ := s.payload(*at) // damage is copied with its checksum, and so still found
		data = append(data, payload...)
	}
	pack, number, err := s.createPack()
	if err != nil {
		return err
	}
	_, err = pack.Write(data)
	if err = errors.Join(err, pack.Sync(), pack.Close()); err != nil {
		return errors.Join(err, os.Remove(pack.Name()))
	}
	offset := uint32(0)
	for _, at := range slots {
		at.pack, at.offset, offset = number, offset, offset+at.length
	}
	return nil
}

// writeIndex replaces the index, and then removes the files that it makes needless.
func (s *Store) writeIndex(slots []slot, emptied []uint32) error {
	data := make([]byte, 0, len(slots)*slotSize)
	for _, at := range slots {
		data = at.appendTo(data)
	}
	if err := atomicfile.WriteDurable(s.path(s.journalNumber, indexSuffix), data, 0o600); err != nil {
		return err
	}
	s.closeFiles()
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		number, suffix := parseName(entry.Name())
		isNeedless := number < s.journalNumber // and so is what a killed collection left unnamed
		if suffix == packSuffix {
			isNeedless = slices.Contains(emptied, number)
		}
		if isNeedless {
			_ = os.Remove(filepath.Join(s.dir, entry.Name()))
		}
	}
	s.vouch()
	return nil
}

// vouch records that the packs are as the index and the journal say.
func (s *Store) vouch() {
	_ = os.Chtimes(s.path(s.journalNumber, journalSuffix), time.Time{}, time.Now())
}

// WasTouched reports whether a pack has changed or gone since the store's own last write.
func (s *Store) WasTouched() bool {
	info, _ := disk.Lstat(s.dir)
	isTouched := time.Unix(0, info.Modified).After(s.recorded)
	for _, changed := range s.packTimes {
		isTouched = isTouched || changed.After(s.recorded)
	}
	return isTouched && len(s.journal.data)+s.index.slots > 0
}

// Check reads the objects, all of them or those in the packs that were touched. It forgets the
// damaged ones, and returns how many it read and how many those were. The store must be joined.
func (s *Store) Check(all bool) (read, damaged int, err error) {
	var tombstones []byte
	for _, at := range mergeSlots(&s.index, s.journal.data) {
		changed, exists := s.packTimes[at.pack]
		if at.isDoomed || !all && exists && !changed.After(s.recorded) {
			continue
		}
		read++
		if _, isWhole := s.payload(at); !isWhole {
			tombstones = slot{id: at.id}.appendTo(tombstones)
		}
	}
	if s.list().indexStamp != s.indexStamp {
		return read, 0, nil // a collection has moved them
	}
	if s.vouch(); tombstones != nil {
		err = s.writer.appendSlots(tombstones)
	}
	return read, len(tombstones) / slotSize, err
}
