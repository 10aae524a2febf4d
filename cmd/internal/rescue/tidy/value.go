package tidy

import (
	"cmp"
	"math/bits"
	"path/filepath"
	"slices"
	"time"

	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/change"
	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/rescue/repo"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/cmd/internal/rescue/store"
	"example.com/hookkit/hookkit/host/generated"
)

// A worth is a class of versions. The first is evicted last.
type worth int

const (
	lastCopy      worth = iota // of content that neither the worktree nor, as far as is known, git has
	bulkyLastCopy              // the same, for a large file
	current                    // what the worktree has, and so what the next call may destroy
	milestone                  // the first or the latest of a large file's many earlier versions
	intermediate
	byproduct
)

// A version is one content of one file, and the unit of eviction. What git has dropped from a
// repository counts as one too.
type version struct {
	entry    snapshot.Entry
	path     string
	remnants []repo.Remnant
	// project is what shares the room fairly with the others.
	project string
	// witness is the latest call whose snapshots have it, and seen is when.
	witness *archive.Record
	seen    time.Time
	worth   worth
	// sparseness is higher for the intermediate versions that are thinned out later.
	sparseness int
	// cachedFor is the worktree whose cache relies on it, if one does.
	cachedFor string
}

// eachFile visits the stored files of a snapshot, apart from those in the pieces of folders that
// have been visited at the same path. It visits the ids of those folders too.
func eachFile(
	trees *snapshot.Trees, tree store.ID, seen map[seenPiece]bool, visit func(string, snapshot.Entry),
) {
	var descend func(dir string, folder snapshot.Entry)
	descend = func(dir string, folder snapshot.Entry) {
		visit(dir, folder)
		entries, _ := trees.Entries(folder.ID, func(piece store.ID) bool {
			wasSeen := seen[seenPiece{dir, piece}]
			seen[seenPiece{dir, piece}] = true
			return wasSeen
		})
		for _, e := range entries {
			switch e.Kind {
			case snapshot.Stored:
				visit(filepath.Join(dir, e.Name), e)
			case snapshot.Folder:
				descend(filepath.Join(dir, e.Name), e)
			}
		}
	}
	if !tree.IsZero() {
		descend("", snapshot.Entry{Kind: snapshot.Folder, ID: tree})
	}
}

type seenPiece struct {
	dir string
	id  store.ID
}

// versionsOf lists the versions in a worktree's snapshots, and says what each is worth.
func versionsOf(h *change.History) (all []*version) {
	project := h.Worktree
	byPath, lost := map[string][]*version{}, map[string][]store.ID{}
	type identity struct {
		path string
		id   store.ID
	}
	known, seen := map[identity]*version{}, map[seenPiece]bool{}
	for _, point := range slices.Backward(h.Timeline()) {
		call, moment := point.Call, point.Moment()
		eachFile(h.Trees, store.ParseID(moment.Tree), seen, func(path string, e snapshot.Entry) {
			if e.Kind == snapshot.Stored && known[identity{path, e.ID}] == nil && h.Store.Has(e.ID) {
				v := &version{entry: e, path: path, witness: call, seen: moment.Time}
				known[identity{path, e.ID}], byPath[path], all = v, append(byPath[path], v), append(all, v)
			}
		})
		if point.IsEnd {
			for _, loss := range call.After.Losses {
				file := disk.Absolute(h.Worktree, archive.FromText(loss.Name))
				for _, path := range snapshot.DatabaseFiles(file) {
					lost[path] = append(lost[path], h.Lookup(h.Snapshot(call.Before), path).ID)
				}
			}
		} else if project == h.Worktree && len(h.Snapshot(moment).GitDirs) > 0 {
			project = h.Git.GitDirs[0] // which all worktrees of a repository share
		}
	}
	cached := snapshot.LoadCache(h.Archive.CachePath(h.Worktree)).Tree
	eachFile(h.Trees, cached, map[seenPiece]bool{}, func(path string, e snapshot.Entry) {
		if v := known[identity{path, e.ID}]; v != nil {
			v.cachedFor = h.Worktree
		}
	})
	for path, versions := range byPath {
		appraise(versions, lost[path], h.Archive.Bytes/100, generated.Byproduct(h.Relative(path)))
	}
	for _, v := range all {
		v.project = project
	}
	return all
}

// appraise gives the versions of one file, the latest first, their worth. Those that calls are known
// to have destroyed are listed in lost, likewise.
func appraise(versions []*version, lost []store.ID, bulky int64, isByproduct bool) {
	now, err := disk.Lstat(versions[0].path)
	latest := versions[0]
	if err == nil && now.Size == latest.entry.Size && now.Modified == latest.entry.Modified {
		latest.worth, versions = current, versions[1:]
	}
	for i, v := range versions {
		isLatest, isOldest := i == 0, i == len(versions)-1
		lostAt := slices.Index(lost, v.entry.ID)
		v.worth, v.sparseness = intermediate, bits.TrailingZeros(uint(len(versions)-1-i))
		switch isBulky := v.entry.Size > bulky; {
		case isByproduct:
			v.worth = byproduct
		case !isBulky && (isLatest || isOldest || lostAt >= 0):
			v.worth = lastCopy
		case isLatest && (isOldest || err != nil), lostAt == 0, lostAt > 0 && lostAt == len(lost)-1:
			v.worth = bulkyLastCopy
		case isLatest, isOldest, lostAt > 0:
			v.worth = milestone
		}
	}
}

// byValue puts the version that is evicted last first.
func byValue(a, b *version) int {
	magnitude := func(v *version) int { return bits.Len64(uint64(v.entry.Size>>14)) / 2 }
	if a.worth != intermediate || b.worth != intermediate {
		return cmp.Or(int(a.worth-b.worth), magnitude(a)-magnitude(b))
	}
	return cmp.Or(magnitude(a)-magnitude(b), b.sparseness-a.sparseness)
}

func (v *version) isLastCopy() bool { return v.worth <= bulkyLastCopy }

// isExpired is all that the clock decides.
func (v *version) isExpired(limits archive.Limits) bool {
	if v.isLastCopy() {
		return time.Since(v.seen) > limits.LastCopyAge
	}
	return time.Since(v.seen) > limits.Age
}
