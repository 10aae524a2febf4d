// Package store keeps the history in bbolt. Only hookgen opens it, and only for
// as long as it takes to fold the journal in and copy the answer out.
//
// [Records] and [Newest] count equal records of one hour as one. A [Stream] gives each of them.
package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"time"

	"github.com/gofrs/flock"
	bolt "go.etcd.io/bbolt"

	"example.com/hookkit/cmd/internal/state"
)

const (
	fileName = "hookkit.db"
	lockName = "hookkit.lock"
	version  = 1
	lockWait = 30 * time.Second
)

// view folds the journal in and calls read, unless there is no state folder. It sets a
// damaged store aside, says so through warn, and may then call read a second time.
func view(dir state.Dir, warn func(string), read func(buckets)) error {
	if _, err := os.Stat(dir.Path()); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	// bbolt's own lock would not cover the seal, nor the setting aside.
	lock := flock.New(dir.Path(lockName))
	ctx, cancel := context.WithTimeout(context.Background(), 2*lockWait)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return fmt.Errorf("locking %s: %w", dir.Path(fileName), err)
	}
	defer func() { _ = lock.Unlock() }()

	if unchanged := breakSeal(dir); !unchanged || foldAndRead(dir, read) != nil {
		if err := setAsideIfDamaged(dir, warn); err != nil {
			return err
		}
		if err := foldAndRead(dir, read); err != nil {
			return err
		}
	}
	seal(dir)
	return nil
}

func foldAndRead(dir state.Dir, read func(buckets)) (err error) {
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
	if err := fold(db, dir); err != nil {
		return err
	}
	return db.View(func(tx *bolt.Tx) error {
		read(bucketsOf(tx))
		return nil
	})
}
