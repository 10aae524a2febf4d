// Package rescue is what the hooks do around a call: it saves what the call may change, sees
// afterwards what it did change, and tells of a loss.
//
// What is about to be destroyed is saved, or the call is blocked, or the person is told at once.
package rescue

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/change"
	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/rescue/repo"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/cmd/internal/rescue/tidy"
	"example.com/hookkit/hookkit/host/generated"
	"example.com/hookkit/hookkit/host/git"
)

// A Call is one that is about to run. Its paths are absolute and real.
type Call struct {
	// Record has the call's own worktree, and tells what it is and who makes it.
	archive.Record
	// Key is the same for the call's end, and for no other call under way. Without one, the end is
	// not observed.
	Key string
	// Checkpoints are the worktrees in which it may change anything, and Changes what it names.
	Checkpoints, Changes []string
	// Destroys holds those of the Changes that it deletes or overwrites.
	Destroys []string
}

// A Rescue is what was saved before a call.
type Rescue struct {
	ID string
	// HasCopy means that something which the call destroys is now saved.
	HasCopy bool
	// Unsaved maps the files and folders that were not saved to the reason.
	Unsaved map[string]string
}

// Before saves what a call may change.
func Before(a archive.Archive, call Call) Rescue {
	// The guard's watchdog must never fire for a checkpoint. The next one goes on where this one ends.
	const patience = 6 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()

	r := Rescue{ID: archive.NewID(), Unsaved: map[string]string{}}
	call.ID = r.ID
	var begun []archive.Record
	for _, scope := range call.scopes(ctx) {
		a.Pin(scope.Root, scope.Named)
		record, err := r.save(ctx, a, scope, call.Record)
		if err == nil {
			begun = append(begun, record)
			continue
		}
		if scope.Whole {
			scope.Named = append(scope.Named, scope.Root)
		}
		for _, path := range scope.Named {
			r.Unsaved[path] = err.Error()
		}
	}
	if call.Key != "" && begun != nil {
		leavePending(a, call.Key, begun)
	}
	return r
}

// scopes sorts what the call may change by worktree, the agent's own first.
func (c Call) scopes(ctx context.Context) (scopes []snapshot.Scope) {
	scopeOf := func(root string) *snapshot.Scope {
		i := slices.IndexFunc(scopes, func(scope snapshot.Scope) bool { return scope.Root == root })
		if i < 0 {
			i, scopes = len(scopes), append(scopes, snapshot.Scope{Root: root, Destroyed: c.Destroys})
		}
		return &scopes[i]
	}
	scopeOf(c.Worktree)
	for _, root := range c.Checkpoints {
		scopeOf(root).Whole = true
	}
	for _, path := range c.Changes {
		root := ""
		for _, known := range scopes {
			if disk.Holds(known.Root, path) && len(known.Root) > len(root) {
				root = known.Root
			}
		}
		if root == "" {
			root = c.Worktree
			if other := git.Find(git.Local(ctx), path); other != nil {
				root = other.Root
			}
		}
		if scope := scopeOf(root); path == root {
			scope.Whole = true
		} else {
			scope.Named = append(scope.Named, path)
		}
	}
	return slices.DeleteFunc(scopes, func(scope snapshot.Scope) bool {
		return !scope.Whole && scope.Named == nil
	})
}

func (r *Rescue) save(
	ctx context.Context, a archive.Archive, scope snapshot.Scope, call archive.Record,
) (archive.Record, error) {
	saving, err := a.Save(ctx, scope)
	if err == nil && saving.Lacks() > 0 {
		// Housekeeping waits for all writers, this one too.
		saving.Close()
		waiting, cancel := context.WithTimeout(ctx, 3*time.Second)
		tidy.MakeRoom(waiting, a, saving.Lacks(), saving.HasGrown() || len(scope.Destroyed) > 0)
		cancel()
		saving, err = a.Save(ctx, scope)
	}
	if err != nil {
		return call, err
	}
	defer saving.Close()
	if call, err = saving.Begin(call); err != nil {
		return call, err
	}
	for _, e := range saving.LeftOut {
		r.Unsaved[e.Name] = e.Reason.String()
	}
	if saving.GitErr != nil {
		r.Unsaved[filepath.Join(scope.Root, ".git")] = saving.GitErr.Error()
	}
	for _, path := range scope.Destroyed {
		r.HasCopy = r.HasCopy || saving.Tops[path].HasContent() || saving.Tops[path].Size > 0 || scope.Whole
	}
	tidy.StartIfDue(a, saving)
	return call, nil
}

// Warning tells the person what was not saved, unless a tool makes that again or this session has
// been told already.
func (r Rescue) Warning(a archive.Archive, call Call) string {
	var shown []string
	key := call.Agent.Session + call.Agent.Instance
	for _, path := range slices.Sorted(maps.Keys(r.Unsaved)) {
		name := disk.Relative(call.Worktree, path)
		if generated.Byproduct(name) || !disk.Exists(path) {
			continue
		}
		if name == "." {
			name = path
		}
		if shown = append(shown, name); len(shown) == 1 {
			key += kindOf(r.Unsaved[path])
		}
	}
	if shown == nil || !isNews(a, key) {
		return ""
	}
	first := disk.Absolute(call.Worktree, shown[0])
	what := shown[0]
	if len(shown) > 1 {
		what += " and " + change.Count(len(shown)-1, "other")
	}
	return fmt.Sprintf("Hookkit could not save %s (%s), so undo cannot bring that back. %s",
		what, r.Unsaved[first], remedyFor(r.Unsaved[first], a))
}

// kindOf makes one of all failures to write, whose texts name files that differ each time.
func kindOf(reason string) string {
	for known := snapshot.TooLarge; known <= snapshot.Unreadable; known++ {
		if reason == known.String() {
			return reason
		}
	}
	return "failure"
}

func remedyFor(reason string, a archive.Archive) string {
	switch reason {
	case snapshot.NoTime.String():
		return ""
	case snapshot.Unreadable.String():
		return "Make it readable, or keep a copy of your own."
	case snapshot.TooLarge.String(), snapshot.TooMany.String():
		return "Keep a copy of your own, or for files under 1 GiB raise the policy's rescue_size."
	case snapshot.NoRoom.String():
		return "Free some space on the disk of " + string(a.Dir) + ", or raise the policy's rescue_size."
	}
	return "Make " + string(a.Dir) + " writable and free some space there; " +
		a.Dir.Hookgen("doctor") + " checks it."
}

// isNews reports whether something has yet to be told, and notes that it now is. Where the archive
// cannot be written the note goes to the temp folder, and where neither can, all is news.
func isNews(a archive.Archive, key string) bool {
	name := "hookkit-told-" + repo.Key(string(a.Dir)+key)
	marks := []string{a.Path(archive.Calls, name), filepath.Join(os.TempDir(), name)}
	if slices.ContainsFunc(marks, disk.Exists) {
		return false
	}
	_ = os.MkdirAll(a.Path(archive.Calls), 0o700)
	for _, mark := range marks {
		file, err := os.OpenFile(mark, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
		if err == nil || errors.Is(err, os.ErrExist) {
			return file.Close() == nil
		}
	}
	return true
}
