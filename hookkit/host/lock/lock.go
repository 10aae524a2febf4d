// Package lock takes locks that end when their file is closed, and so with a process that is
// killed. It is not part of the public API.
package lock

import (
	"context"
	"fmt"
	"os"
	"time"
)

// Wait takes the exclusive lock, unless another process keeps it for longer than patience.
func Wait(file *os.File, patience time.Duration) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return wait(ctx, file)
}

// Hold creates a lock file if need be, and waits for its exclusive lock until ctx ends. It tries
// once even if ctx has ended already. Closing the file releases the lock.
func Hold(ctx context.Context, path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := wait(ctx, file); err != nil {
		_ = file.Close()
		return nil, err
	}
	return file, nil
}

func wait(ctx context.Context, file *os.File) error {
	const pause = 2 * time.Millisecond
	for ; !Try(file, true); time.Sleep(pause) {
		if ctx.Err() != nil {
			return fmt.Errorf("%s is locked by another process: %w", file.Name(), ctx.Err())
		}
	}
	return nil
}
