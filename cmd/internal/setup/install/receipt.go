package install

import (
	"bytes"
	"crypto/sha256"
	"fmt"
)

const receiptVersion = 1

// A receipt remembers what an install did to one file.
type receipt struct {
	Version int    `json:"version"`
	Path    string `json:"path"`
	// Original is null when there was no file.
	Original  []byte   `json:"original"`
	Installed []byte   `json:"installed"`
	AddedDeny []string `json:"added_deny"`
	// Replaced is the file as the install found it, and as it stays if the install is killed.
	Replaced []byte `json:"replaced,omitzero"`
	// MadeFolder is the outermost of the folders that had to be made for the file.
	MadeFolder string `json:"made_folder,omitempty"`
}

func (r receipt) describes(content []byte) bool {
	matches := func(known []byte) bool { return known != nil && bytes.Equal(known, content) }
	return matches(r.Installed) || matches(r.Replaced)
}

// newReceipt starts the record of an install, from its planned removal.
func (c *Change) newReceipt() *receipt {
	return &receipt{
		Version: receiptVersion, Path: c.File.Path, Original: c.After, Replaced: c.Before, MadeFolder: c.madeFolder,
	}
}

func (c *Change) receiptPath() string {
	return c.dir.Path("installs", fmt.Sprintf("%.8x.json", sha256.Sum256([]byte(c.File.Path))))
}
