// Package install adds Hookkit's hooks to a client's own settings, and takes them out again. It
// also finds the hooks that are there, and what keeps them from running. Only [Change.Apply] edits
// a file.
package install

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/tailscale/hujson"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/setup/jsonedit"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/versioned"
	"example.com/hookkit/hookkit/scope"
	"example.com/hookkit/hookkit/userfile"
)

// A Change is a planned edit of a settings file. Nil content means that there is no file.
type Change struct {
	File          scope.File
	Before, After []byte
	// Added is what an install adds, on its own, for a person who has to add it by hand.
	Added    []byte
	Warnings []string
	// Steps are left for the person to take before the hooks run.
	Steps []string

	madeFolder string
	dir        state.Dir
	receipt    *receipt // to keep afterwards; nil for an uninstall
}

// Needed reports whether the file would change.
func (c *Change) Needed() bool {
	return !bytes.Equal(c.Before, c.After) || (c.Before == nil) != (c.After == nil)
}

func (c *Change) warn(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}

func read(path string) ([]byte, error) {
	data, err := userfile.Read(path, handlers.MaxSettingsBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// Removal plans an uninstall. A file that nothing else has changed gets its original bytes back.
func (s Site) Removal(dir state.Dir, file scope.File) (c *Change, err error) {
	c = &Change{File: file, dir: dir, madeFolder: outermostMissing(filepath.Dir(file.Path))}
	if c.Before, err = read(file.Path); err != nil || c.Before == nil {
		return c, err
	}
	if err := s.Check(file.Path, c.Before); err != nil {
		return nil, err
	}
	last, err := versioned.Read[receipt](c.receiptPath(), receiptVersion)
	if errors.As(err, new(versioned.NewerError)) {
		return nil, err
	} else if err != nil {
		last = receipt{} // there is none, or it is damaged
	}
	if s.Client.Setup.HookTrust.File != "" && s.precedesOthers(c.Before) {
		c.warn("your later hooks move up, so trust them again in %s", s.Client.Title)
	}
	c.madeFolder = last.MadeFolder
	if c.After = last.Original; last.describes(c.Before) {
		return c, nil
	}
	c.After, err = s.strip(c.Before, last)
	keepsDeny := s.isClaude() && last.Version == 0 && bytes.Contains(c.After, []byte("Bash(pkill:*)"))
	if keepsDeny && c.Needed() {
		c.warn("there is no record of this install, so its deny entries stay; they may be your own")
	}
	return c, err
}

// strip takes Hookkit out of a file that has changed since its receipt, or has none. It also drops
// the containers that this empties, unless the original had them.
func (s Site) strip(data []byte, last receipt) ([]byte, error) {
	if len(bytes.TrimSpace(userfile.UTF8(data))) == 0 {
		return data, nil
	}
	if s.Client.Setup.Form == client.Script {
		if entries, _ := s.PluginEntries(data); len(entries) > 0 {
			return nil, nil
		}
		return data, nil
	}
	original, _ := jsonedit.Parse(last.Original)
	installed, _ := jsonedit.Parse(last.Installed)
	var isSpent bool
	after, err := jsonedit.Edit(data, func(root *hujson.Value) {
		isEmptied := s.removeEntries(root, original, isInstalled)
		isSpent = jsonedit.RemoveMembers(root, func(name string, value *hujson.Value) bool {
			before := jsonedit.Member(original, name)
			if isFrame := name == "version" && !s.isClaude(); isFrame || name == "hooks" {
				return isEmptied && before == nil
			}
			return jsonedit.Withdraw(value, before, jsonedit.Member(installed, name))
		})
	})
	if isSpent && !s.isClaude() && last.Original == nil && json.Valid(after) {
		return nil, err
	}
	return after, err
}

// Addition plans an install, which replaces any earlier one.
func (s Site) Addition(
	dir state.Dir, file scope.File, template *handlers.Settings,
) (*Change, error) {
	c, err := s.Removal(dir, file)
	if addsNothing := !s.isClaude() && !template.Registers(handlers.Guard); err != nil || addsNothing {
		return c, err
	}
	c.Warnings = nil // those of the removal
	c.receipt = &receipt{
		Version: receiptVersion, Path: file.Path, MadeFolder: c.madeFolder,
		Original: c.After, Replaced: c.Before,
	}
	if s.isClaude() {
		return c, c.addToClaude(template)
	}
	return c, s.addToClient(c, template)
}

const receiptVersion = 1

// A receipt remembers what an install did to one file.
type receipt struct {
	Version int    `json:"version"`
	Path    string `json:"path"`
	// Original is null when there was no file.
	Original  []byte `json:"original"`
	Installed []byte `json:"installed"`
	// Replaced is the file as the install found it, and as it stays if the install is killed.
	Replaced []byte `json:"replaced,omitzero"`
	// MadeFolder is the outermost of the folders that had to be made for the file.
	MadeFolder string `json:"made_folder,omitempty"`
}

func (r receipt) describes(content []byte) bool {
	matches := func(known []byte) bool { return known != nil && bytes.Equal(known, content) }
	return matches(r.Installed) || matches(r.Replaced)
}

func (c *Change) receiptPath() string {
	return c.dir.Path("installs", fmt.Sprintf("%.8x.json", sha256.Sum256([]byte(c.File.Path))))
}
