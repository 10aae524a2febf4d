// Package userfile reads files that people type, from inside a hook: it never
// hangs on a FIFO or a device, and it honours a byte order mark.
package userfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns the bytes of the regular file at path, which may hold at most
// limit bytes.
func Read(path string, limit int64) ([]byte, error) {
	// Stat comes first because it is the cheap way to learn that most
	// optional files are absent. O_NONBLOCK covers a swap after it.
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, &fs.PathError{Op: "read", Path: path, Err: errors.New("not a regular file")}
	}
	if info.Size() > limit {
		err = fmt.Errorf("over the limit of %s", sizeText(limit))
		return nil, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(file, limit))
	return data.Bytes(), err
}

func sizeText(size int64) string {
	if size%(1<<20) == 0 {
		return fmt.Sprintf("%d MiB", size>>20)
	}
	return fmt.Sprintf("%d bytes", size)
}

// UTF8 returns text without its byte order mark, as UTF-8 if that mark was one of UTF-16.
// Text without a mark stays as it is.
func UTF8(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // it accepts any bytes
	return text
}
