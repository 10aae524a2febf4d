package handlers

import (
	"bytes"

	"github.com/tailscale/hujson"

	"example.com/hookkit/hookkit/userfile"
)

// MaxSettingsBytes bounds any settings source.
const MaxSettingsBytes = 16 << 20

// Parse reads settings that package settings has found well-formed. With an error, the value is an empty object.
func Parse(data []byte) (*hujson.Value, error) {
	root, err := hujson.Parse(append(bytes.Clone(userfile.UTF8(data)), '\n'))
	if err != nil {
		root = hujson.Value{Value: &hujson.Object{}}
	}
	return &root, err
}
