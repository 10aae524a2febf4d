package handlers

import (
	"bytes"
	"encoding/json"

	"github.com/tailscale/hujson"

	"example.com/hookkit/hookkit/settings"
	"example.com/hookkit/hookkit/userfile"
)

// MaxSettingsBytes bounds any settings source.
const MaxSettingsBytes = 16 << 20

// ReadFile returns the text of a file of settings, or nothing if it cannot be read.
func ReadFile(path string) []byte {
	data, _ := userfile.Read(path, MaxSettingsBytes)
	return data
}

// Read returns what settings hold, as far as their types fit.
func Read(data []byte) (read Settings) {
	strict, _ := settings.Read(settings.Source{Data: data})
	_ = json.Unmarshal(strict, &read)
	return read
}

// Parse keeps the layout of well-formed settings, for editing. With an error, the value is an empty object.
func Parse(data []byte) (*hujson.Value, error) {
	root, err := hujson.Parse(append(bytes.Clone(userfile.UTF8(data)), '\n'))
	if err != nil {
		root = hujson.Value{Value: &hujson.Object{}}
	}
	return &root, err
}

// Decode reads a part of a settings file, as far as its types fit.
func Decode[T any](node *hujson.Value) T {
	var decoded T
	if node != nil && node.Value != nil {
		strict := node.Clone()
		strict.Standardize()
		_ = json.Unmarshal(strict.Pack(), &decoded)
	}
	return decoded
}
