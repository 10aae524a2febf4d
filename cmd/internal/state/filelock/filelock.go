// Package filelock takes locks that end when their file is closed, and so with a process that is killed.
package filelock

import (
	"fmt"
	"os"
	"time"
)

// Wait takes the exclusive lock, unless another process keeps it for longer than patience.
func Wait(file *os.File, patience time.Duration) error {
	const pause = 2 * time.Millisecond
	for deadline := time.Now().Add(patience); !Try(file, true); time.Sleep(pause) {
		if time.Now().After(deadline) {
			return fmt.Errorf("%s is locked by another process", file.Name())
		}
	}
	return nil
}
