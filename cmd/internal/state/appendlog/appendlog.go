// Package appendlog keeps files of one record a line, which many processes
// append to at once without waiting for each other.
//
// A writer takes a shared lock, checks that the path still names the file that
// it opened, and writes its record in one call. Whoever takes the file away
// holds the exclusive lock while reading it. So no record goes into a file that
// has already been read for the last time.
package appendlog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"example.com/hookkit/cmd/internal/state/atomicfile"
	"example.com/hookkit/hookkit/host/lock"
)

// Append adds a record and returns the file's size before it.
func Append(path string, record []byte) (size int64, err error) {
	const mostTries, pause = 100, time.Millisecond
	// The leading newline keeps a line that a full disk tore from swallowing this one.
	line := append(append([]byte{'\n'}, record...), '\n')
	for try := 1; ; try++ {
		file, info, err := open(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE)
		if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(path), 0o700) == nil && try < mostTries {
			continue
		}
		if err != nil {
			return 0, err
		}
		// A lock that is never released must not stop a hook, so the last try goes without.
		if isSafe := lock.Try(file, false) && isCurrent(path, info); isSafe || try == mostTries {
			_, err = file.Write(line)
			return info.Size(), errors.Join(err, file.Close())
		}
		_ = file.Close()
		time.Sleep(pause)
	}
}

// open refuses a FIFO or a device, on which a hook could hang.
func open(path string, flags int) (*os.File, fs.FileInfo, error) {
	file, err := os.OpenFile(path, flags|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a regular file", path)
	}
	if err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	return file, info, nil
}

func isCurrent(path string, opened fs.FileInfo) bool {
	current, err := os.Stat(path)
	return err == nil && os.SameFile(opened, current)
}

// Read returns the lines of a log. One may be torn.
func Read(path string) ([][]byte, error) {
	file, info, err := open(path, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return lines(file, info)
}

func lines(file io.Reader, info fs.FileInfo) ([][]byte, error) {
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err := data.ReadFrom(file)
	var records [][]byte
	for line := range bytes.SplitSeq(data.Bytes(), []byte("\n")) {
		if len(line) > 0 {
			records = append(records, line)
		}
	}
	return records, err
}

// Drain returns the lines of a log that has been renamed, once its last writer is done.
func Drain(path string) ([][]byte, error) {
	const patience = 5 * time.Second
	file, info, err := open(path, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if err := lock.Wait(file, patience); err != nil {
		return nil, err
	}
	return lines(file, info)
}

// Compact replaces a log by the one record that summarize makes of it. It does
// nothing while another process uses the log.
func Compact(path string, summarize func(lines [][]byte) ([]byte, error)) error {
	file, info, err := open(path, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer file.Close()
	if !lock.Try(file, true) || !isCurrent(path, info) {
		return nil
	}
	records, err := lines(file, info)
	if err != nil {
		return err
	}
	summary, err := summarize(records)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, append(summary, '\n'))
}

// List returns the paths of the logs in a folder.
func List(folder string) (paths []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".jsonl" {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}
