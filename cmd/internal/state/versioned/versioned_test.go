package versioned_test

import (
	"errors"
	"path/filepath"
	"testing"

	"example.com/hookkit/cmd/internal/state/versioned"
)

type record struct {
	Version int    `json:"version"`
	Name    string `json:"name"`
}

func TestANewerFileIsRefusedAndLeftAlone(t *testing.T) {
	path, newer := filepath.Join(t.TempDir(), "a.json"), record{2, "newer"}
	if err := versioned.Write(path, 2, newer); err != nil {
		t.Fatal(err)
	}
	_, readErr := versioned.Read[record](path, 1)
	_, reshapedErr := versioned.Decode[record](path, []byte(`{"version": 2, "name": []}`), 1)
	for _, err := range []error{readErr, reshapedErr, versioned.Write(path, 1, record{1, "older"})} {
		if !errors.Is(err, versioned.NewerError{File: path, Found: 2, Known: 1}) {
			t.Errorf("got %v", err)
		}
	}
	if got, err := versioned.Read[record](path, 3); got != newer || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}
