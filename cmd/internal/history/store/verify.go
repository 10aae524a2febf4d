package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"os/exec"
	"runtime/debug"
	"strconv"
	"time"

	bolt "go.etcd.io/bbolt"
	boltErrors "go.etcd.io/bbolt/errors"

	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/versioned"
)

// InspectCommand is the hidden subcommand with which hookgen calls [Inspect].
//
// A damaged bbolt file panics, faults, or overflows the stack, and the last
// cannot be recovered from. So another process meets the file first.
const InspectCommand = "inspect-store"

// errDamaged marks a store that cannot be used.
var errDamaged = errors.New("it is damaged")

// Verify reports whether the store can be used, and changes nothing.
func Verify(dir state.Dir) error {
	path := dir.Path(fileName)
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s: %w", path, errDamaged)
	case info.Size() == 0:
		return nil // bbolt starts afresh in it
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*lockWait)
	defer cancel()
	output, err := exec.CommandContext(ctx, self, InspectCommand, path).Output()
	if found, unreadable := strconv.Atoi(string(output)); unreadable == nil {
		return versioned.Check(path, found, version)
	}
	exit, hasRun := errors.AsType[*exec.ExitError](err)
	crashedOrHung := hasRun && (exit.Exited() || ctx.Err() != nil)
	if crashedOrHung && len(output) == 0 {
		return fmt.Errorf("%s: %w", path, errDamaged)
	}
	return fmt.Errorf("%s cannot be checked: %s", path, cmp.Or(string(output), fmt.Sprint(err)))
}

func setAsideIfDamaged(dir state.Dir, warn func(string)) error {
	path := dir.Path(fileName)
	err := Verify(dir)
	if !errors.Is(err, errDamaged) {
		return err
	}
	aside := path + ".corrupt-" + time.Now().UTC().Format("20060102-150405.000000")
	if err := os.Rename(path, aside); err != nil {
		return err
	}
	warn(fmt.Sprintf("%s was damaged. It is set aside as %s, and a new one is made from the log.", path, aside))
	return nil
}

// Inspect reads a whole store and returns its format version, or the reason
// why it could not be opened for now. On damage it fails, or ends the process.
func Inspect(path string) (string, error) {
	debug.SetMaxStack(16 << 20)
	db, err := bolt.Open(path, 0o600, &bolt.Options{ReadOnly: true, PreLoadFreelist: true, Timeout: lockWait})
	if errors.Is(err, boltErrors.ErrTimeout) || errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
		return err.Error(), nil
	} else if err != nil {
		return "", err
	}
	defer db.Close()
	found := "0"
	err = db.View(func(tx *bolt.Tx) error {
		// Check reports a page that points at itself, and then goes on recursing, so its first word is enough.
		if err := <-tx.Check(); err != nil {
			return err
		}
		if meta := tx.Bucket([]byte(metaBucket)); meta != nil {
			found = string(meta.Get([]byte(versionKey)))
		}
		return tx.ForEach(func(_ []byte, bucket *bolt.Bucket) error {
			return bucket.ForEach(func(key, value []byte) error {
				crc32.Update(crc32.ChecksumIEEE(key), crc32.IEEETable, value) // touches every byte
				return nil
			})
		})
	})
	if _, notNumber := strconv.Atoi(found); notNumber != nil {
		return "", errDamaged
	}
	return found, err
}
