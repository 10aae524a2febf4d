// Package blob stores content under its hash, so that equal content is stored once.
//
// Content is written under a hidden name and renamed, so it is whole or absent.
// The hash is the one that git gives a blob, so an id also compares with what git has.
package blob

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// An ID names content.
type ID string

// Sum returns the id of the next size bytes of a reader.
func Sum(r io.Reader, size int64) (ID, error) { return sum(sha1.New(), r, size) }

func sum(hash hash.Hash, r io.Reader, size int64) (ID, error) {
	_, _ = io.WriteString(hash, "blob "+strconv.FormatInt(size, 10)+"\x00")
	_, err := io.CopyN(hash, r, size)
	return ID(hex.EncodeToString(hash.Sum(nil))), err
}

// SumBytes returns the id of data.
func SumBytes(data []byte) ID {
	id, _ := Sum(bytes.NewReader(data), int64(len(data)))
	return id
}

// Open opens a file for reading, and does not hang if a FIFO has taken its place.
func Open(path string) (*os.File, error) { return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) }

// SumFile returns the id and the size of a regular file.
func SumFile(path string) (ID, int64, error) { return sumFile(sha1.New(), path) }

// Matches reports whether a file or a link, whose own id is given, has this content.
// It reads the file only when the ids are of two kinds, as in a repository that uses SHA-256.
func (id ID) Matches(own ID, path string) bool {
	if len(id) == len(own) || id == "" || own == "" {
		return id == own
	}
	hash := sha1.New()
	if len(id) == hex.EncodedLen(sha256.Size) {
		hash = sha256.New()
	}
	if target, err := os.Readlink(path); err == nil {
		own, _ = sum(hash, strings.NewReader(target), int64(len(target)))
	} else {
		own, _, _ = sumFile(hash, path)
	}
	return id == own
}

func sumFile(hash hash.Hash, path string) (ID, int64, error) {
	file, err := Open(path)
	if err != nil {
		return "", 0, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return "", 0, errors.Join(err, fmt.Errorf("%s is not a regular file", path))
	}
	id, err := sum(hash, file, info.Size())
	return id, info.Size(), err
}

// A Store is a folder of content. Many processes may use one at once.
type Store struct {
	Dir string
	// Added counts the bytes that this value has stored.
	Added int64
}

// Path returns where content lies.
func (s *Store) Path(id ID) string { return filepath.Join(s.Dir, string(id)) }

// Renew reports whether the store has the content, and keeps a sweep that is under way from taking it.
func (s *Store) Renew(id ID, size int64) bool {
	if now := time.Now(); os.Chtimes(s.Path(id), now, now) != nil {
		return false
	}
	// A power cut can leave a file that is too short.
	info, err := os.Stat(s.Path(id))
	return err == nil && info.Size() == size
}

// Put stores data.
func (s *Store) Put(data []byte) (ID, error) {
	if id := SumBytes(data); s.Renew(id, int64(len(data))) {
		return id, nil
	}
	id, _, err := s.add(func(temporary string) error { return os.WriteFile(temporary, data, 0o600) })
	return id, err
}

// PutFile stores a file. Its id is that of the copy, so a file that changes meanwhile cannot spoil the store.
func (s *Store) PutFile(path string) (ID, int64, error) {
	return s.add(func(temporary string) error { return Copy(path, temporary) })
}

func (s *Store) add(write func(temporary string) error) (id ID, size int64, err error) {
	temporary := filepath.Join(s.Dir, "."+strconv.FormatUint(rand.Uint64(), 36))
	if err = os.MkdirAll(s.Dir, 0o700); err == nil {
		err = write(temporary)
	}
	if err == nil {
		id, size, err = SumFile(temporary)
	}
	if err == nil {
		err = os.Rename(temporary, s.Path(id))
	}
	if err != nil {
		_ = os.Remove(temporary)
		return "", 0, err
	}
	s.Added += size
	return id, size, nil
}

// Read returns content, or an error if it is damaged.
func (s *Store) Read(id ID) ([]byte, error) {
	data, err := os.ReadFile(s.Path(id))
	if err == nil && SumBytes(data) != id {
		return nil, fmt.Errorf("%s is damaged", s.Path(id))
	}
	return data, err
}

// Sweep removes the content that is not wanted, unless it was stored or renewed since a time.
// It returns the size of what stays.
func (s *Store) Sweep(wanted func(ID) bool, since time.Time) (size int64) {
	entries, _ := os.ReadDir(s.Dir)
	for _, entry := range entries {
		info, err := entry.Info()
		id := ID(entry.Name())
		if err == nil && (wanted(id) || !info.ModTime().Before(since) || !s.remove(id, since)) {
			size += info.Size()
		}
	}
	return size
}

// remove looks again after taking the name away, since from then on a writer cannot renew the content.
func (s *Store) remove(id ID, since time.Time) bool {
	doomed := s.Path(id) + ".gone"
	if os.Rename(s.Path(id), doomed) != nil {
		return false
	}
	if info, err := os.Stat(doomed); err == nil && !info.ModTime().Before(since) {
		_ = os.Rename(doomed, s.Path(id))
		return false
	}
	return os.Remove(doomed) == nil
}

// Copy makes a private copy of a file, sharing its blocks where the file system can.
func Copy(from, to string) error {
	if clone(from, to) {
		return nil
	}
	source, err := Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	destination, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(destination, source)
	return errors.Join(err, destination.Close())
}
