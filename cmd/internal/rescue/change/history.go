// Package change tells what each call did: to which files and refs, whose work it was, and what of
// it was lost. Notices, undo, the guard's leave for a discard and the report all read it.
//
// A call's change is the difference between the snapshots before and after it. Where no recorder
// saw the end of a call, the next snapshot stands in, and the change is only inferred.
package change

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/rescue/repo"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/cmd/internal/rescue/store"
	"example.com/hookkit/hookkit/host/git"
	"example.com/hookkit/hookkit/host/spelling"
)

// A History is the calls in one worktree.
type History struct {
	Archive  archive.Archive
	Worktree string
	// Calls are in the order in which they began.
	Calls []*archive.Record
	*snapshot.Trees
	// Git reads the objects of the repositories in the snapshots that have been loaded.
	Git repo.Objects

	states   map[string]repo.State
	overlaps map[*archive.Record][]*archive.Record
	present  *snapshot.Result
}

// New returns the history of some calls, whose snapshots lie in a store.
func New(a archive.Archive, trees *snapshot.Trees, worktree string, calls []*archive.Record) *History {
	return &History{
		Archive: a, Worktree: worktree, Calls: calls, Trees: trees,
		Git: repo.Objects{Mirrors: a.Path(archive.Mirrors)}, states: map[string]repo.State{},
	}
}

// Histories are those of several worktrees.
type Histories []*History

// Open reads the logs in which a line holds one of some texts, or all logs if there is none.
// A log that cannot be read is left out, and is in the error.
func Open(a archive.Archive, marks ...string) (all Histories, err error) {
	for _, path := range a.LogPaths() {
		calls, readErr := archive.ReadLog(path, archive.Filter{Marks: marks, OrNone: true})
		if err = errors.Join(err, readErr); len(calls) > 0 {
			all = append(all, New(a, nil, calls[0].Worktree, calls))
		}
	}
	// The store comes second, so that it has all that the logs name.
	trees := &snapshot.Trees{Store: store.Open(a.Path(archive.Objects))}
	for _, h := range all {
		h.Trees = trees
	}
	return all, err
}

// Of returns a worktree's history, or nil.
func (all Histories) Of(worktree string) *History {
	if i := slices.IndexFunc(all, func(h *History) bool { return h.Worktree == worktree }); i >= 0 {
		return all[i]
	}
	return nil
}

// Calls returns those of all worktrees, the oldest first. The clock only orders the calls of
// different worktrees, and where it has gone back it counts as standing still.
func (all Histories) Calls() (calls []*archive.Record) {
	times := map[*archive.Record]int64{}
	for _, h := range all {
		latest := int64(0)
		for _, call := range h.Calls {
			latest = max(latest, call.Before.Time.UnixNano())
			times[call], calls = latest, append(calls, call)
		}
	}
	if len(all) > 1 {
		slices.SortStableFunc(calls, func(a, b *archive.Record) int { return cmp.Compare(times[a], times[b]) })
	}
	return calls
}

// Close ends the use of the histories and of their store.
func (all Histories) Close() {
	for _, h := range all {
		h.Git.Close()
		h.Store.Close()
	}
}

// Snapshot loads that of a moment.
func (h *History) Snapshot(at archive.Moment) snapshot.Snapshot {
	return h.noted(h.Load(store.ParseID(at.Tree)))
}

func (h *History) noted(s snapshot.Snapshot) snapshot.Snapshot {
	for _, gitDir := range s.GitDirs {
		if !slices.Contains(h.Git.GitDirs, gitDir) {
			h.Git.Close()
			h.Git.GitDirs = append(h.Git.GitDirs, gitDir)
		}
	}
	return s
}

// State loads a repository's, by its id. It is zero if there was none.
func (h *History) State(id string) repo.State {
	const mostKept = 64
	state, isKnown := h.states[id]
	if !isKnown && id != "" {
		if len(h.states) == mostKept {
			clear(h.states)
		}
		data, _ := h.Store.Read(store.ParseID(id))
		state = repo.DecodeState(data)
		h.states[id] = state
	}
	return state
}

func (h *History) look(scope snapshot.Scope) snapshot.Result {
	scope.Root = h.Worktree
	// A store that only reads cannot fail.
	result, _ := snapshot.Take(context.Background(), h.Archive.Request(scope, h.Store))
	h.noted(result.Snapshot)
	return result
}

// Present returns how the worktree stands now. It saves nothing, and looks only once.
func (h *History) Present() *snapshot.Result {
	if h.present == nil {
		result := h.look(snapshot.Scope{Whole: h.Worktree != ""})
		h.present = &result
	}
	return h.present
}

// Look returns how some paths stand now, whatever they are.
func (h *History) Look(paths ...string) snapshot.Snapshot {
	return h.look(snapshot.Scope{Named: paths, Destroyed: paths}).Snapshot
}

// Head returns the commit that is checked out now, or "".
func (h *History) Head() string {
	var head git.Head
	if worktree := git.At(git.Local(context.Background()), h.Worktree); worktree != nil {
		head, _ = worktree.Head()
	}
	return head.ID
}

// Relative returns a path as people see it in this worktree.
func (h *History) Relative(path string) string { return disk.Relative(h.Worktree, path) }

// Copy writes out the content of an entry for a path. It fails rather than write other bytes
// unnoticed.
func (h *History) Copy(w io.Writer, path string, e snapshot.Entry) error {
	switch {
	case e.Kind == snapshot.LeftOut:
		return errors.New("it was not saved (" + e.Reason.String() + ")")
	case !e.HasContent():
		return nil
	case h.Store.Has(e.ID) && e.Kind != snapshot.Filtered:
		return h.Store.Copy(w, e.ID)
	case e.Kind == snapshot.Filtered:
		return h.Git.CopyCheckedOut(w, e.ID.String(), path)
	case e.Kind == snapshot.InGit:
		return h.Git.Copy(w, e.ID.String())
	}
	if isCopied, err := copyIfSame(w, path, e); isCopied {
		return err
	}
	// It may have been committed since.
	if h.Git.Lookup(context.Background(), []string{e.ID.String()})[e.ID.String()].ID != "" {
		return h.Git.Copy(w, e.ID.String())
	}
	return store.ErrMissing
}

// copyIfSame copies the file that is there now, if it is the entry's. What [History.Look] finds is
// nowhere else.
func copyIfSame(w io.Writer, path string, e snapshot.Entry) (isCopied bool, err error) {
	if target, err := os.Readlink(path); err == nil && store.Sum([]byte(target)) == e.ID {
		_, err = io.WriteString(w, target)
		return true, err
	}
	file, err := disk.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	digest := store.NewHash(e.Size)
	if _, err = io.CopyN(digest, file, e.Size); err != nil || store.ID(digest.Sum(nil)) != e.ID {
		return false, err
	}
	_, err = io.Copy(w, io.NewSectionReader(file, 0, e.Size))
	return true, err
}

// LargestText is the size above which a file is not compared or merged by its lines.
const LargestText = 8 << 20

// Text returns the content of a file of lines, and none for one that is absent. It reports false
// for anything else, and for content that cannot be had.
func (h *History) Text(path string, e snapshot.Entry) (string, bool) {
	if e.Kind == snapshot.Absent {
		return "", true
	} else if !e.HasContent() || e.IsLink() || e.IsDatabase || e.Size > LargestText {
		return "", false
	}
	var text bytes.Buffer
	text.Grow(int(e.Size))
	if h.Copy(&text, path, e) != nil || bytes.IndexByte(text.Bytes(), 0) >= 0 {
		return "", false
	}
	return text.String(), true
}

// BlobEntry returns an entry for a blob of git's. One whose id is of another hash is read at once.
func (h *History) BlobEntry(id string) snapshot.Entry {
	blob := h.Git.Lookup(context.Background(), []string{id})[id]
	e := snapshot.Entry{Kind: snapshot.InGit, ID: store.ParseID(id), Size: blob.Size, Mode: 0o644}
	if content := new(bytes.Buffer); e.ID.IsZero() && h.Git.Copy(content, id) == nil {
		e.Kind = snapshot.Stored
		e.ID, _ = h.Store.PutPieces([][]byte{content.Bytes()}) // Copy tells if it is missing
	}
	return e
}

// blobText is [History.Text] for a blob, which works in a repository with longer ids too.
func (h *History) blobText(blob repo.Blob) string {
	var text bytes.Buffer
	if blob.ID == "" || blob.Size > LargestText || h.Git.Copy(&text, blob.ID) != nil {
		return ""
	}
	return text.String()
}

// SavedSpelling returns a path as it was last saved, where the disk takes that for the same name
// and can no longer tell.
func (all Histories) SavedSpelling(path string) string {
	if path == "" || disk.Exists(path) || !spelling.IgnoresCase(spelling.Local{}, filepath.Dir(path)) {
		return path
	}
	for _, call := range slices.Backward(all.Calls()) {
		h := all.Of(call.Worktree)
		if saved := h.Spelling(h.Snapshot(call.Before), path); saved != "" {
			return saved
		}
	}
	return path
}
