// Package install adds Hookkit's hooks to a client's own settings, and takes them out again.
package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"reflect"

	"github.com/tailscale/hujson"

	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/shell"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/versioned"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/scope"
	"example.com/hookkit/hookkit/settings"
	"example.com/hookkit/hookkit/userfile"
)

// A Change is a planned edit of a settings file. Nil content means that there is no file.
type Change struct {
	File          hookkit.SettingsFile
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

func read(path string) ([]byte, error) {
	data, err := userfile.Read(path, handlers.MaxSettingsBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// check refuses a file that the client would drop, since hooks added to it would never run.
func check(path string, data []byte) error {
	if len(bytes.TrimSpace(userfile.UTF8(data))) == 0 {
		return nil
	}
	var fatal []error
	for _, problem := range settings.Check(settings.Source{Name: path, Data: data}) {
		if problem.Fatal {
			fatal = append(fatal, problem)
		}
	}
	return errors.Join(fatal...)
}

// Removal plans an uninstall. A file that nothing else has changed gets its original bytes back.
func Removal(dir state.Dir, file hookkit.SettingsFile) (*Change, error) {
	return removal(dir, file, check, func(c *Change, last receipt) ([]byte, error) {
		original, _ := handlers.Parse(last.Original)
		after, err := edit(c.Before, func(root *hujson.Value) { removeHooks(root, last.AddedDeny, original) })
		if last.Version == 0 && !bytes.Equal(c.Before, after) && bytes.Contains(after, []byte("Bash(pkill:*)")) {
			c.Warnings = append(c.Warnings,
				"there is no record of this install, so its deny entries stay; they may be your own")
		}
		return after, err
	})
}

// removal calls strip for a file that has changed since its receipt, or has none.
func removal(
	dir state.Dir, file hookkit.SettingsFile,
	check func(path string, data []byte) error, strip func(*Change, receipt) ([]byte, error),
) (*Change, error) {
	c := &Change{File: file, dir: dir, madeFolder: outermostMissing(filepath.Dir(file.Path))}
	var err error
	if c.Before, err = read(file.Path); err != nil || c.Before == nil {
		return c, err
	}
	if err := check(file.Path, c.Before); err != nil {
		return nil, err
	}
	last, err := versioned.Read[receipt](c.receiptPath(), receiptVersion)
	if errors.As(err, new(versioned.NewerError)) {
		return nil, err
	} else if err != nil {
		last = receipt{} // there is none, or it is damaged
	}
	c.madeFolder = last.MadeFolder
	if c.After = last.Original; last.describes(c.Before) {
		return c, nil
	}
	if c.After = c.Before; len(bytes.TrimSpace(c.Before)) == 0 {
		return c, nil
	}
	c.After, err = strip(c, last)
	return c, err
}

// Addition plans an install, which replaces any earlier one.
func Addition(dir state.Dir, file hookkit.SettingsFile, template *handlers.Settings) (*Change, error) {
	c, err := Removal(dir, file)
	if err != nil {
		return nil, err
	}
	root, _ := handlers.Parse(c.Before)
	present := handlers.Decode[handlers.Settings](root)
	c.Warnings = nil // those of the removal
	if path := present.HooksOffAt(); path != "" {
		c.Warnings = []string{fmt.Sprintf("%s: %s turns every hook off, these too; remove it", file.Path, path)}
	}
	if err := c.bind(template, present); err != nil {
		return nil, err
	}
	c.receipt = c.newReceipt()
	if len(template.Hooks) > 0 {
		c.Added, _ = edit(nil, func(root *hujson.Value) { addHooks(root, template) })
		c.After, err = edit(c.After, func(root *hujson.Value) { c.receipt.AddedDeny = addHooks(root, template) })
	}
	if c.receipt.Installed = c.After; sameMeaning(c.Before, c.After) {
		c.After = c.Before // as after another program has reformatted the file
	}
	return c, cmp.Or(err, verify(file.Path, c.After, template))
}

// bind names the programs so that everyone whom the file reaches can start them.
func (c *Change) bind(template *handlers.Settings, present handlers.Settings) error {
	if c.File.Scope == scope.Project {
		if bindByName(template); shell.Local().Sh() == "" {
			c.Warnings = append(c.Warnings, "a project's handlers need Git Bash, which is missing; use --scope local")
		}
		return nil
	}
	if err := template.Bind(keptArguments(present, template)); err != nil || c.File.Scope != scope.Managed {
		return err
	}
	if err := CheckRunnableByAll(template); err != nil {
		return fmt.Errorf("%w; put all four programs in a folder such as /usr/local/bin, and run that hookgen", err)
	}
	if lacks(c.File.Path, allRead) {
		c.Warnings = append(c.Warnings, c.File.Path+" is private, and a change makes it readable by all users")
	}
	return nil
}

func sameMeaning(a, b []byte) bool {
	var x, y any // JSON that is only compared
	return json.Unmarshal(a, &x) == nil && json.Unmarshal(b, &y) == nil && reflect.DeepEqual(x, y)
}

// verify catches a key that stands twice, where the client would read the one that was not edited.
func verify(path string, data []byte, template *handlers.Settings) error {
	merged, _, _ := settings.Merge(settings.Source{Data: data})
	root, _ := handlers.Parse(merged)
	result := handlers.Decode[handlers.Settings](root)
	if template.Registers(handlers.Guard) && !result.Registers(handlers.Guard) {
		return fmt.Errorf(`%s: "hooks" or "PreToolUse" stands twice, and Claude Code reads only the last; join them`,
			path)
	}
	return nil
}
