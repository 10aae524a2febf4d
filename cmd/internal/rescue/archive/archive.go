// Package archive is the folder in which snapshots are kept, with a log for each worktree.
//
// A call's line is written once its snapshot is in the store, so a snapshot is whole or absent.
// The order of a log's lines, and not the clock, says what happened first.
package archive

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/rescue/repo"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/cmd/internal/rescue/store"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/appendlog"
	"example.com/hookkit/cmd/internal/state/jsonline"
	"example.com/hookkit/hookkit/host/generated"
	"example.com/hookkit/hookkit/host/spelling"
)

// Limits say how much is kept.
type Limits struct {
	Bytes int64 `json:"bytes"`
	// Age is for a version of a file, and LastCopyAge for one that may exist nowhere else.
	Age         time.Duration `json:"age"`
	LastCopyAge time.Duration `json:"last_copy_age"`
}

// An Archive is the one in a state folder.
type Archive struct {
	Dir state.Dir
	Limits
}

// A Policy gives the [Limits], in the order of their fields.
type Policy interface {
	Retention() (bytes int64, age, lastCopyAge time.Duration)
}

// In returns the archive in a state folder.
func In(dir state.Dir, policy Policy) Archive {
	bytes, age, lastCopyAge := policy.Retention()
	return Archive{dir, Limits{bytes, age, lastCopyAge}}
}

// The archive's parts.
const (
	Objects = "objects" // the store
	Logs    = "logs"
	Caches  = "caches"
	Mirrors = "git"
	// Calls holds a file for each call that is under way, and a mark for each thing that was told.
	Calls = "calls"
	// Ledger has numbers that add up to the bytes outside the store.
	Ledger = "ledger"
	// Tidied is empty, and its time is when housekeeping last began.
	Tidied = "tidied"
)

// Path returns a path in the archive.
func (a Archive) Path(elements ...string) string {
	return a.Dir.Path("undo", filepath.Join(elements...))
}

// CachePath returns where a worktree's [snapshot.Cache] lies.
func (a Archive) CachePath(worktree string) string { return a.Path(Caches, repo.Key(worktree)) }

// Request returns the request for a snapshot into a store of this archive.
func (a Archive) Request(scope snapshot.Scope, objects *store.Store) snapshot.Request {
	if scope.Whole {
		scope.Named = slices.Concat(scope.Named, a.pinned(scope.Root))
	}
	return snapshot.Request{
		Scope: scope, Store: objects, CachePath: a.CachePath(scope.Root), Mirrors: a.Path(Mirrors),
		StateDir: spelling.Real(string(a.Dir)), MostBytes: a.Bytes / 2,
	}
}

// Pin has later checkpoints keep those of some files that lie in a build's folder, which they pass
// over. It is for the files that an agent writes there itself.
func (a Archive) Pin(worktree string, paths []string) {
	const mostAtOnce = 20
	var known []string
	for _, path := range paths[:min(len(paths), mostAtOnce)] {
		inside := disk.Relative(worktree, filepath.Dir(path))
		if filepath.IsAbs(inside) || !generated.Usually(inside) {
			continue
		}
		if known == nil {
			known = a.pinned(worktree)
		}
		if !slices.Contains(known, path) {
			_, _ = appendlog.Append(a.CachePath(worktree)+pinSuffix, []byte(strconv.Quote(path)))
		}
	}
}

const pinSuffix = ".pins"

// pinned returns the latest pinned files that exist.
func (a Archive) pinned(worktree string) (paths []string) {
	const mostLookedAt = 500
	lines, _ := appendlog.Read(a.CachePath(worktree) + pinSuffix)
	for _, line := range lines[max(0, len(lines)-mostLookedAt):] {
		path, _ := strconv.Unquote(string(line))
		if info, err := disk.Lstat(path); err == nil && !info.Mode.IsDir() {
			paths = append(paths, path)
		}
	}
	return paths
}

// Overhead returns the bytes outside the store, as last counted.
func (a Archive) Overhead() (bytes int64) {
	lines, _ := appendlog.Read(a.Path(Ledger))
	for _, line := range lines {
		number, _ := strconv.ParseInt(string(line), 10, 64)
		bytes += number
	}
	return bytes
}

// DiskShare returns the most that a store of some size may grow to on its disk: half of what would
// be free without it.
func (a Archive) DiskShare(used int64) int64 {
	free, err := disk.Free(a.Path(Objects))
	if err != nil {
		return a.Bytes
	}
	return (used + free) / 2
}

// A Saving takes snapshots into the store, where they are safe from housekeeping until Close.
type Saving struct {
	// Result is the latest snapshot.
	snapshot.Result
	Store *store.Store

	archive Archive
	scope   snapshot.Scope
	limit   int64
	began   time.Time
	// hasGrown means that something outside the store has grown enough to be counted again.
	hasGrown bool
}

// Join opens the archive for saving.
func (a Archive) Join() (*Saving, error) {
	objects, err := store.Join(a.Path(Objects))
	if err != nil {
		return nil, err
	}
	// A twentieth is for the logs and folders, which are written past the limit too.
	limit := min(a.Bytes-a.Bytes/20-a.Overhead(), a.DiskShare(objects.Used()))
	objects.SetLimit(limit)
	return &Saving{Store: objects, archive: a, limit: limit}, nil
}

// Save joins the archive and stores a snapshot. With an error there is nothing to close.
func (a Archive) Save(ctx context.Context, scope snapshot.Scope) (*Saving, error) {
	s, err := a.Join()
	if err != nil {
		return nil, err
	}
	if err := s.take(ctx, scope); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Saving) take(ctx context.Context, scope snapshot.Scope) (err error) {
	if scope.Whole && s.Store.WasTouched() {
		_, _, _ = s.archive.Check(s.Store, false) // what it cannot mend fails below
	}
	s.scope, s.began = scope, time.Now().UTC()
	s.Result, err = snapshot.Take(ctx, s.archive.Request(scope, s.Store))
	return err
}

// TakeAgain stores a snapshot of what one was taken of before a call.
func (s *Saving) TakeAgain(ctx context.Context, call *Record) error {
	trees := snapshot.Trees{Store: s.Store}
	before := trees.Load(store.ParseID(call.Before.Tree))
	if trees.Err() != nil {
		return trees.Err()
	}
	return s.take(ctx, snapshot.Scope{Root: call.Worktree, Whole: call.Whole, Named: before.Paths()})
}

// Check is [store.Store.Check]. After damage, each worktree's next checkpoint reads all its files,
// and so stores again those that still exist.
func (a Archive) Check(objects *store.Store, all bool) (read, damaged int, err error) {
	if read, damaged, err = objects.Check(all); damaged > 0 {
		caches, _ := os.ReadDir(a.Path(Caches))
		for _, cache := range caches {
			if !strings.Contains(cache.Name(), ".") {
				err = errors.Join(err, os.Remove(a.Path(Caches, cache.Name())))
			}
		}
	}
	return read, damaged, err
}

// Close lets housekeeping go on.
func (s *Saving) Close() { s.Store.Close() }

func (s *Saving) moment() Moment {
	return Moment{Time: s.began, Tree: s.Tree.String(), Git: s.Git.String(), Head: s.Head}
}

// Begin logs the snapshot as the one before a call.
func (s *Saving) Begin(call Record) (Record, error) {
	call.Version, call.Worktree, call.Whole, call.Before = Version, s.scope.Root, s.scope.Whole, s.moment()
	return call, s.log(&call)
}

// Ending returns the snapshot as the one after a call, for [Saving.End].
func (s *Saving) Ending() *Ending { return &Ending{Moment: s.moment()} }

// End logs how a call has ended.
func (s *Saving) End(call *Record) error {
	return s.log(&Record{Version: Version, ID: call.ID, After: call.After})
}

func (s *Saving) log(r *Record) error {
	line := jsonline.Encode(r)
	size, err := appendlog.Append(s.archive.LogPath(s.scope.Root), line)
	if err != nil {
		return err
	}
	s.Remember()
	step := max(s.archive.Bytes/50, 1)
	s.hasGrown = s.IsRepacked || size/step != (size+int64(len(line)))/step
	if s.MirrorBytes > 0 {
		_, _ = appendlog.Append(s.archive.Path(Ledger), strconv.AppendInt(nil, s.MirrorBytes, 10))
	}
	return nil
}

// Lacks returns the room that the largest file needs which was left out for want of it.
func (s *Saving) Lacks() (bytes int64) {
	for _, e := range s.LeftOut {
		if e.Reason == snapshot.NoRoom && e.Size < s.archive.Bytes {
			bytes = max(bytes, e.Size, 1)
		}
	}
	return bytes
}

// HasGrown reports whether housekeeping would find much that it has not weighed yet.
func (s *Saving) HasGrown() bool { return s.hasGrown || s.Store.Unindexed() > s.limit/50 }

// IsNearlyFull reports whether little room is left, or the archive has to be measured again.
func (s *Saving) IsNearlyFull() bool { return s.hasGrown || s.Store.Room()-s.MirrorBytes < s.limit/10 }
