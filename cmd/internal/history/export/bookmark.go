package export

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"

	"example.com/hookkit/cmd/internal/history/store"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/versioned"
)

const bookmarkFolder, bookmarkVersion = "exports", 1

// A bookmark is the last event that an endpoint accepted.
type bookmark struct {
	Version  int          `json:"version"`
	Endpoint string       `json:"endpoint"`
	After    store.Cursor `json:"after"`

	path string
	lock *flock.Flock
}

// holdBookmark waits until no other exporter has the endpoint's bookmark, and reads it.
func holdBookmark(ctx context.Context, dir state.Dir, endpoint string) (*bookmark, error) {
	if err := os.MkdirAll(dir.Path(bookmarkFolder), 0o700); err != nil {
		return nil, err
	}
	stem := dir.Path(bookmarkFolder, fmt.Sprintf("%.8x", sha256.Sum256([]byte(endpoint))))
	path, lock := stem+".json", flock.New(stem+".lock")
	// The first try needs no ctx, so that a follower that is told to end still gets its last turn.
	held, err := lock.TryLock()
	if err == nil && !held {
		_, err = lock.TryLockContext(ctx, 20*time.Millisecond)
	}
	if errors.Is(err, context.Canceled) {
		return nil, errInterrupted
	} else if err != nil {
		return nil, err
	}
	stored, err := versioned.Read[bookmark](path, bookmarkVersion)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		_ = lock.Unlock()
		return nil, fmt.Errorf("%w. If you remove it, the whole history is sent again", err)
	}
	return &bookmark{bookmarkVersion, endpoint, stored.After, path, lock}, nil
}

func (b *bookmark) moveTo(after store.Cursor) error {
	b.After = after
	return versioned.Write(b.path, bookmarkVersion, b)
}

func (b *bookmark) release() { _ = b.lock.Unlock() }
