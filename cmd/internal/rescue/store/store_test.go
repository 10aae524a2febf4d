package store

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
)

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// put stores content as a hook does, in a process's own view.
func put(t *testing.T, dir string, data []byte) ID {
	t.Helper()
	s, err := Join(dir)
	must(t, err)
	defer s.Close()
	id, err := s.Put(t.Context(), bytes.NewReader(data), int64(len(data)))
	must(t, errors.Join(err, s.Flush()))
	return id
}

func holds(dir string, data []byte) bool {
	s := Open(dir)
	defer s.Close()
	got, err := s.Read(Sum(data))
	return err == nil && bytes.Equal(got, data)
}

func used(dir string) int64 {
	s := Open(dir)
	defer s.Close()
	return s.Used()
}

func collect(t *testing.T, dir string, kept ...ID) {
	t.Helper()
	s := Open(dir)
	defer s.Close()
	must(t, s.Collect(func() (*Marks, error) {
		marks := s.NewMarks()
		for _, id := range kept {
			marks.Add(id, math.MaxInt64)
		}
		return marks, nil
	}))
}

func TestContentComesBackUnderGitsID(t *testing.T) {
	dir := t.TempDir()
	if id := put(t, dir, []byte("hello\n")); id.String() != "ce013625030ba8dba906f756967f9e9ca394464a" {
		t.Errorf("the id is %s", id)
	}
	text := bytes.Repeat([]byte("a line that repeats\n"), 40_000)
	for _, data := range [][]byte{nil, text, noise(1, smallContent), noise(2, smallContent+1), noise(3, 12<<20)} {
		if put(t, dir, data); !holds(dir, data) {
			t.Errorf("%d bytes did not come back", len(data))
		}
	}
}

func TestAnEditCostsAChunk(t *testing.T) {
	dir, data := t.TempDir(), noise(1, 4<<20)
	put(t, dir, data)
	before := used(dir)
	put(t, dir, slices.Insert(data, 2<<20, 'x'))
	if growth := used(dir) - before; growth > 3*longestChunk {
		t.Errorf("the store grew by %d bytes", growth)
	}
}

func TestTheLimitRefusesContent(t *testing.T) {
	s, err := Join(t.TempDir())
	must(t, err)
	defer s.Close()
	s.SetLimit(1 << 20)
	if _, err = s.Put(t.Context(), bytes.NewReader(noise(1, 2<<20)), 2<<20); !errors.Is(err, ErrFull) {
		t.Errorf("got %v", err)
	}
}

func TestOnlyASecondCollectionRemoves(t *testing.T) {
	dir, kept, dropped, revived := t.TempDir(), noise(1, 500_000), noise(2, 500_000), noise(3, 9000)
	id := put(t, dir, kept)
	put(t, dir, dropped)
	put(t, dir, revived)
	if collect(t, dir, id); !holds(dir, dropped) {
		t.Error("the first collection removed content")
	}
	collect(t, dir, id, put(t, dir, revived))
	if !holds(dir, kept) || !holds(dir, revived) || holds(dir, dropped) || used(dir) > 560_000 {
		t.Errorf("the wrong content is left, in %d bytes", used(dir))
	}
}

func TestWritersLoseNothingToFolds(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, []byte("first"))
	var writers sync.WaitGroup
	for writer := range byte(8) {
		writers.Go(func() {
			for i := range byte(10) {
				put(t, dir, noise(writer*10+i, 5000))
			}
		})
	}
	for range 5 {
		s := Open(dir)
		must(t, s.Collect(nil))
		s.Close()
	}
	writers.Wait()
	for seed := range byte(80) {
		if !holds(dir, noise(seed, 5000)) {
			t.Errorf("content %d is lost", seed)
		}
	}
}

func TestATornJournalHidesNothingLater(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, []byte("first"))
	journal := filepath.Join(dir, "0.journal")
	data, err := os.ReadFile(journal)
	must(t, errors.Join(err, os.WriteFile(journal, append(data, "torn"...), 0o600)))
	if put(t, dir, []byte("second")); !holds(dir, []byte("first")) || !holds(dir, []byte("second")) {
		t.Error("content is lost")
	}
}

// FuzzDamage overwrites a part of a file of the store. What is read must then be right, or fail.
func FuzzDamage(f *testing.F) {
	f.Add(uint8(0), uint16(21), []byte{0xff, 0xff})
	f.Add(uint8(1), uint16(100), []byte("damage"))
	f.Fuzz(func(t *testing.T, file uint8, offset uint16, damage []byte) {
		dir, data := t.TempDir(), append(bytes.Repeat([]byte("line\n"), 2000), noise(1, 40_000)...)
		id := put(t, dir, data)
		files, _ := filepath.Glob(filepath.Join(dir, "*"))
		path := files[int(file)%len(files)]
		stored, _ := os.ReadFile(path)
		copy(stored[int(offset)%len(stored):], damage)
		must(t, os.WriteFile(path, stored, 0o600))
		s := Open(dir)
		defer s.Close()
		if got, err := s.Read(id); err == nil && !bytes.Equal(got, data) {
			t.Error("damaged content was read as whole")
		}
		_, _ = decompress(damage)
		if put(t, dir, data); !holds(dir, data) {
			t.Error("it was not stored again")
		}
	})
}

func BenchmarkPut(b *testing.B) {
	data := noise(1, 200<<20)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		s, _ := Join(b.TempDir())
		if _, err := s.Put(b.Context(), bytes.NewReader(data), int64(len(data))); err != nil {
			b.Fatal(err)
		}
		s.Close()
	}
}

// Two workers may both have found a chunk missing before either adds it.
func TestAChunkAddedTwiceIsStoredOnce(t *testing.T) {
	s, err := Join(t.TempDir())
	must(t, err)
	defer s.Close()
	chunk := noise(1, 10_000)
	for range 2 {
		must(t, s.add(Sum(chunk), raw, chunk, false))
	}
	if used := s.Used(); used != int64(len(chunk)) {
		t.Errorf("%d bytes take %d", len(chunk), used)
	}
}
