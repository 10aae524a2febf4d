package tidy

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/change"
	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/rescue/repo"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/cmd/internal/rescue/store"
	"example.com/hookkit/cmd/internal/state/appendlog"
	"example.com/hookkit/cmd/internal/state/atomicfile"
)

// A sweeper chooses what stays. It fills the room with what is worth most, and the rest goes.
type sweeper struct {
	archive.Archive
	trees *snapshot.Trees
	marks *store.Marks
	need  int64
	// weighed holds the points that the choice has taken into account, and seen the marked folders.
	weighed map[string]bool
	seen    map[seenPiece]bool
}

func sweep(a archive.Archive, objects *store.Store, need int64) error {
	s := sweeper{
		Archive: a, trees: &snapshot.Trees{Store: objects}, marks: objects.NewMarks(), need: need,
		weighed: map[string]bool{}, seen: map[seenPiece]bool{},
	}
	s.removeStaleCalls()
	for _, mirror := range repo.Mirrors(a.Path(archive.Mirrors)) {
		_ = mirror.Compact(context.Background(), a.Bytes/10) // what stays is weighed below
	}
	err := objects.Collect(s.choose)
	if err == nil {
		err = objects.Collect(s.markNewcomers)
	}
	return errors.Join(err, atomicfile.Write(a.Path(archive.Ledger), strconv.AppendInt(nil, s.overhead(), 10)))
}

func (s *sweeper) histories() (all change.Histories, err error) {
	for _, path := range s.LogPaths() {
		calls, err := archive.ReadLog(path, archive.Filter{})
		if err != nil {
			return nil, err // what a later release wrote may name any content
		} else if len(calls) > 0 {
			all = append(all, change.New(s.Archive, s.trees, calls[0].Worktree, calls))
		}
	}
	return all, nil
}

func keyOf(point change.Point) string {
	return point.Call.Worktree + point.Call.ID + strconv.FormatBool(point.IsEnd)
}

func (s *sweeper) choose() (*store.Marks, error) {
	histories, err := s.histories()
	if err != nil {
		return nil, err
	}
	var versions []*version
	for _, h := range histories {
		versions = append(versions, versionsOf(h)...)
		for _, point := range h.Timeline() {
			s.weighed[keyOf(point)] = true
		}
	}
	versions = append(versions, s.weighMirrors(histories)...)
	slices.SortStableFunc(versions, byValue)

	needed := map[*archive.Record]bool{}
	for _, v := range versions {
		needed[v.witness] = needed[v.witness] || v.isLastCopy() && !v.isExpired(s.Limits)
	}
	for _, h := range histories {
		err = errors.Join(err, s.keepCalls(h, needed, s.Bytes/3/int64(len(histories))))
	}
	for _, v := range s.keepVersions(versions) {
		for _, remnant := range v.remnants {
			_ = os.Remove(remnant.Path)
		}
		if v.cachedFor != "" { // the next checkpoint would take the content for stored
			_ = os.Remove(s.CachePath(v.cachedFor))
		}
	}
	return s.marks, err
}

// keepVersions marks as many as fit, and returns the others. Half of the room is shared equally
// among the projects first, so that a busy one cannot empty a quiet one.
func (s *sweeper) keepVersions(versions []*version) []*version {
	// Only a last copy stays when the disk is short of room, or a call is.
	room := min(s.Bytes, s.DiskShare(s.trees.Store.Used()))
	limitOf := func(v *version) int64 {
		switch {
		case v.isLastCopy():
			return s.Bytes / 100 * 85
		case v.worth == current:
			return min(room/100*85, room/100*95-s.need)
		}
		return min(room/100*65, room/100*95-s.need)
	}
	used := map[string]int64{}
	for _, v := range versions {
		used[v.project] = 0
	}
	for _, share := range []int64{room / 2 / int64(max(1, len(used))), math.MaxInt32 << 16} {
		versions = slices.DeleteFunc(versions, func(v *version) bool {
			before := s.marks.Bytes
			limit := min(limitOf(v), before+share-used[v.project])
			isKept := !v.isExpired(s.Limits) && s.mark(v, limit)
			used[v.project] += s.marks.Bytes - before
			return isKept
		})
	}
	return versions
}

func (s *sweeper) mark(v *version, limit int64) bool {
	if v.remnants == nil {
		return s.marks.Add(v.entry.ID, limit)
	}
	fits := s.marks.Bytes+v.entry.Size <= limit
	if fits {
		s.marks.Bytes += v.entry.Size
	}
	return fits
}

// weighMirrors removes the mirrors that nothing needs, and returns what the others hold alone.
func (s *sweeper) weighMirrors(histories change.Histories) (versions []*version) {
	inUse := map[string]bool{}
	for _, h := range histories {
		for _, call := range h.Calls {
			for _, gitDir := range h.Snapshot(call.Before).GitDirs {
				inUse[gitDir] = true
			}
		}
	}
	for _, mirror := range repo.Mirrors(s.Path(archive.Mirrors)) {
		info, _ := disk.Lstat(mirror.Dir)
		if !inUse[mirror.GitDir] && time.Since(time.Unix(0, info.Modified)) > time.Hour {
			_ = os.RemoveAll(mirror.Dir)
			continue
		}
		remnants, copies := mirror.Survey()
		s.marks.Bytes += copies
		// The objects of a repository that is gone are only of use together.
		byPack := map[string]*version{}
		for _, remnant := range remnants {
			key := ""
			if remnant.IsCompact() && repo.IsAlive(mirror.GitDir) {
				key = strings.TrimSuffix(remnant.Path, filepath.Ext(remnant.Path))
			}
			if byPack[key] == nil {
				byPack[key] = &version{project: mirror.GitDir}
				versions = append(versions, byPack[key])
			}
			v := byPack[key]
			v.remnants, v.entry.Size = append(v.remnants, remnant), v.entry.Size+remnant.Allocated
			// Its links changed when git let go of it.
			v.seen = time.Unix(0, max(remnant.Changed, v.seen.UnixNano()))
			if v.entry.Size > s.Bytes/100 {
				v.worth = bulkyLastCopy
			}
		}
	}
	return versions
}

// keepCalls marks the folders of the calls that stay, the latest first within some room, and takes
// the others from the log.
func (s *sweeper) keepCalls(h *change.History, needed map[*archive.Record]bool, room int64) error {
	const linesSize = 700
	limit := s.marks.Bytes + room
	edits := map[string]*archive.Record{}
	var kept []*archive.Record
	for i, call := range slices.Backward(h.Calls) {
		age := time.Since(call.Before.Time)
		hasLost := call.IsObserved() && len(call.After.Losses) > 0
		isNeeded := needed[call] || hasLost && age <= s.LastCopyAge || kept == nil && age <= s.Age
		switch {
		case !isNeeded && isRedundant(h.Calls, i):
			edits[call.ID] = nil
		case call.IsExpired(), !isNeeded && (age > s.Age || s.marks.Bytes > limit):
			edits[call.ID] = tombstone(call, kept, s.LastCopyAge)
			if edits[call.ID] != nil {
				kept = append(kept, edits[call.ID])
			}
		default:
			kept, s.marks.Bytes = append(kept, call), s.marks.Bytes+linesSize
			if s.markMoment(call.Before, false); call.IsObserved() {
				s.markMoment(call.After.Moment, false)
			}
		}
	}
	if kept == nil {
		for _, suffix := range []string{"", ".pins", ".folders"} {
			_ = os.Remove(s.CachePath(h.Worktree) + suffix)
		}
	}
	s.markCache(h.Worktree, false)
	return rewriteLog(s.LogPath(h.Worktree), edits)
}

// isRedundant reports whether a call changed nothing, and its neighbours tell all that it does.
func isRedundant(calls []*archive.Record, i int) bool {
	if i == 0 || i == len(calls)-1 {
		return false
	}
	previous, call, next := calls[i-1], calls[i], calls[i+1]
	isIdle := !call.IsObserved() || call.IsIdle()
	isAmongEquals := previous.Agent == call.Agent && next.Agent == call.Agent && call.Kind != archive.Run
	return isIdle && isAmongEquals && call.Whole && !call.Foreseen && next.Before.Tree == call.Before.Tree
}

// tombstone returns what stays of an expired call: a mark, so that an undo knows what it cannot take
// back. One is enough for a row of an agent's calls, and none is needed once the agent is forgotten.
func tombstone(call *archive.Record, later []*archive.Record, forgetAfter time.Duration) *archive.Record {
	isOfAgent := func(r *archive.Record) bool { return r.Agent.Is(call.Agent) }
	if i := len(later) - 1; i < 0 || later[i].IsExpired() && isOfAgent(later[i]) {
		return nil
	}
	if time.Since(call.Before.Time) > forgetAfter && !slices.ContainsFunc(later, isOfAgent) {
		return nil
	}
	return &archive.Record{
		Version: archive.Version, ID: call.ID, Project: call.Project, Worktree: call.Worktree,
		Agent: call.Agent, Before: archive.Moment{Time: call.Before.Time},
	}
}

func (s *sweeper) markMoment(moment archive.Moment, withFiles bool) {
	s.marks.Add(store.ParseID(moment.Git), math.MaxInt64)
	eachFile(s.trees, store.ParseID(moment.Tree), s.seen, func(_ string, e snapshot.Entry) {
		if withFiles || e.Kind == snapshot.Folder {
			s.marks.Add(e.ID, math.MaxInt64)
		}
	})
}

func (s *sweeper) markCache(worktree string, withFiles bool) {
	cache := snapshot.LoadCache(s.CachePath(worktree))
	s.markMoment(archive.Moment{Tree: cache.Tree.String(), Git: cache.Git.String()}, withFiles)
}

// markNewcomers keeps all that was saved while the choice was made, and all that a cache relies on.
func (s *sweeper) markNewcomers() (*store.Marks, error) {
	histories, err := s.histories()
	clear(s.seen)
	for _, h := range histories {
		for _, point := range h.Timeline() {
			if !s.weighed[keyOf(point)] {
				s.markMoment(point.Moment(), true)
			}
		}
		s.markCache(h.Worktree, true)
	}
	return s.marks, err
}

var errRemoved = errors.New("the log is removed")

// rewriteLog replaces the lines of some calls, or drops them where there is no replacement.
func rewriteLog(path string, edits map[string]*archive.Record) error {
	if len(edits) == 0 {
		return nil
	}
	return replaceLines(path, func(lines [][]byte) (kept [][]byte) {
		for _, line := range lines {
			replacement, isEdited := edits[gjson.GetBytes(line, "id").Str]
			if replacement != nil && !gjson.GetBytes(line, "after").Exists() {
				line, _ = replacement.Lines()
			} else if isEdited {
				continue
			}
			kept = append(kept, line)
		}
		return kept
	})
}

// replaceLines changes a log at a moment when no hook appends to it.
func replaceLines(path string, change func(lines [][]byte) [][]byte) error {
	for range 1000 {
		isDone := false
		err := appendlog.Compact(path, func(lines [][]byte) ([]byte, error) {
			if lines, isDone = change(lines), true; len(lines) == 0 {
				return nil, errors.Join(errRemoved, os.Remove(path))
			}
			return bytes.Join(lines, []byte("\n")), nil
		})
		if errors.Is(err, errRemoved) {
			return nil
		} else if isDone || err != nil {
			return err
		}
		time.Sleep(time.Millisecond)
	}
	return errors.New(path + " is locked by another process")
}

// removeStaleCalls forgets the calls that never ended, what was told long ago, and what a kill left.
func (s *sweeper) removeStaleCalls() {
	for _, folder := range []string{archive.Calls, archive.Caches, archive.Logs, "."} {
		entries, _ := os.ReadDir(s.Path(folder))
		for _, entry := range entries {
			info, _ := disk.Lstat(s.Path(folder, entry.Name()))
			age := time.Since(time.Unix(0, info.Modified))
			isUnfinished := strings.HasPrefix(entry.Name(), ".") && age > time.Minute
			if isUnfinished || folder == archive.Calls && age > 48*time.Hour {
				_ = os.Remove(s.Path(folder, entry.Name()))
			}
		}
	}
}

// overhead measures the disk that the archive takes outside the store.
func (s *sweeper) overhead() (total int64) {
	for _, folder := range []string{archive.Logs, archive.Caches, archive.Calls} {
		_ = filepath.WalkDir(s.Path(folder), func(path string, _ fs.DirEntry, _ error) error {
			info, _ := disk.Lstat(path)
			total += info.Allocated
			return nil
		})
	}
	for _, mirror := range repo.Mirrors(s.Path(archive.Mirrors)) {
		remnants, copies := mirror.Survey()
		for _, remnant := range remnants {
			copies += remnant.Allocated
		}
		total += copies
	}
	return total
}
