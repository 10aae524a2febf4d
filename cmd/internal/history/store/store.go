// Package store is the index of the log, in bbolt. Only hookgen opens it, and only for as long as
// it takes to fold the new events in and copy the answer out. A damaged one is made again.
//
// [Newest] counts equal records of one hour as one. A [Stream] gives each of them.
// [Runs] gives what each run's events add up to.
package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"time"

	bolt "go.etcd.io/bbolt"

	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/hookkit/host/lock"
)

const (
	fileName = "hookkit.db"
	lockName = "hookkit.lock"
	version  = 2
	lockWait = 30 * time.Second
)

func view(dir state.Dir, warn func(string), read func(buckets)) error {
	return use(dir, warn, func(db *bolt.DB) error {
		return db.View(func(tx *bolt.Tx) error {
			read(bucketsOf(tx))
			return nil
		})
	})
}

// use folds the log in and calls read, unless there is no state folder. It sets a
// damaged store aside, says so through warn, and may then call read a second time.
func use(dir state.Dir, warn func(string), read func(*bolt.DB) error) error {
	if _, err := os.Stat(dir.Path()); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	// bbolt's own lock would not cover the seal, nor the setting aside.
	ctx, cancel := context.WithTimeout(context.Background(), 2*lockWait)
	defer cancel()
	held, err := lock.Hold(ctx, dir.Path(lockName))
	if err != nil {
		return err
	}
	defer held.Close()

	if unchanged := breakSeal(dir); !unchanged || foldAndRead(dir, warn, read) != nil {
		if err := setAsideIfDamaged(dir, warn); err != nil {
			return err
		}
		if err := foldAndRead(dir, warn, read); err != nil {
			return err
		}
	}
	seal(dir)
	return nil
}

func foldAndRead(dir state.Dir, warn func(string), read func(*bolt.DB) error) (err error) {
	path := dir.Path(fileName)
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("reading %s: %v", path, cause)
		}
	}()
	db, err := bolt.Open(path, 0o600, &bolt.Options{Timeout: lockWait})
	if err != nil {
		return fmt.Errorf("opening %s: %w", path, err)
	}
	defer db.Close()
	if err := fold(db, dir, warn); err != nil {
		return err
	}
	return read(db)
}

// The seal says how a sound store looked when hookgen last closed it. Checking every page
// is slow, so that is done only after another program's write, a failure or a crash.
const sealName = "hookkit.seal"

func fingerprint(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return "missing"
	}
	return fmt.Sprintln(version, info.Size(), info.ModTime().UnixNano())
}

// seal drops a failure, which costs only a check.
func seal(dir state.Dir) {
	_ = os.WriteFile(dir.Path(sealName), []byte(fingerprint(dir.Path(fileName))), 0o600)
}

// breakSeal reports whether the store is as it was left.
func breakSeal(dir state.Dir) bool {
	if info, err := os.Lstat(dir.Path(sealName)); err != nil || !info.Mode().IsRegular() {
		_ = os.Remove(dir.Path(sealName))
		return false
	}
	sealed, _ := os.ReadFile(dir.Path(sealName))
	return os.Remove(dir.Path(sealName)) == nil && string(sealed) == fingerprint(dir.Path(fileName))
}
