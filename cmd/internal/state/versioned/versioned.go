// Package versioned keeps a release away from the files of a later one.
package versioned

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/state/atomicfile"
	"example.com/hookkit/hookkit/userfile"
)

const maxFileBytes = 64 << 20

// A NewerError is about a file that a later release wrote. The file is left untouched.
type NewerError struct {
	File         string
	Found, Known int
}

func (e NewerError) Error() string {
	return fmt.Sprintf("%s has format version %d, and this Hookkit knows only version %d: upgrade Hookkit",
		e.File, e.Found, e.Known)
}

// Check refuses a format that is newer than the program knows.
func Check(file string, found, known int) error {
	if found > known {
		return NewerError{file, found, known}
	}
	return nil
}

// Read decodes a JSON file that has a "version" member.
func Read[T any](path string, known int) (value T, err error) {
	data, err := userfile.Read(path, maxFileBytes)
	if err != nil {
		return value, err
	}
	return Decode[T](path, userfile.UTF8(data), known)
}

// Decode is Read for content that is already at hand.
func Decode[T any](name string, data []byte, known int) (value T, err error) {
	if err = json.Unmarshal(data, &value); err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	return value, cmp.Or(checkJSON(name, data, known), err)
}

// Write replaces such a file, unless a later release wrote it.
func Write[T any](path string, known int, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return WriteEncoded(path, known, data)
}

// WriteEncoded is Write for a value that is already JSON.
func WriteEncoded(path string, known int, data []byte) error {
	old, _ := userfile.Read(path, maxFileBytes)
	if err := checkJSON(path, old, known); err != nil {
		return err
	}
	return atomicfile.Write(path, append(data, '\n'))
}

func checkJSON(name string, data []byte, known int) error {
	return Check(name, int(gjson.GetBytes(data, "version").Int()), known)
}
