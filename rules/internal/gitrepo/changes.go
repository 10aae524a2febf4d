package gitrepo

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"example.com/hookkit/rules/internal/machine"
)

// A Change is a file that differs from the last commit.
type Change struct {
	Path string // relative to the root
	// Staged and Unstaged mean that the index or the file holds content that is nowhere else.
	Staged, Unstaged, Untracked bool
	Ignored, Unmerged           bool
	// Folder marks an ignored folder, or an untracked repository.
	Folder bool
	// Assumed and Skipped mark an edit that --assume-unchanged or --skip-worktree hides.
	Assumed, Skipped bool
}

// Changes returns what git status shows of the files that pathspecs select, as seen from dir.
func (r *Repo) Changes(dir string, untracked bool, pathspecs ...string) ([]Change, error) {
	if untracked {
		return r.status(dir, pathspecs, "--untracked-files=all")
	}
	return r.status(dir, pathspecs, "--untracked-files=no")
}

func (r *Repo) status(dir string, pathspecs []string, options ...string) ([]Change, error) {
	if err := r.disarmFilters(); err != nil {
		return nil, err
	}
	// Looking into a submodule would run git under that repository's settings.
	status := []string{"status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=all"}
	listing, err := r.git(dir, slices.Concat(status, options, []string{"--"}, pathspecs)...)
	var changes []Change
	for _, entry := range items(listing) {
		if len(entry) < len("XY p") {
			continue
		}
		code := entry[:2]
		change := Change{Untracked: code == "??", Ignored: code == "!!"}
		change.Path, change.Folder = strings.CutSuffix(entry[3:], "/")
		if change.Unmerged = strings.Contains(code, "U") || code == "AA"; !change.Unmerged {
			change.Staged, change.Unstaged = strings.ContainsAny(code[:1], "MAT"), strings.ContainsAny(code[1:], "MAT")
		}
		changes = append(changes, change)
	}
	return changes, err
}

// Work is all that a worktree holds beside its last commit.
type Work struct {
	Changes []Change
	// Submodules are those that are checked out. Each has Work of its own.
	Submodules []*Repo
}

// Work is a closer look than [Repo.Changes]. It adds ignored files and the edits that git was told
// to overlook, and leaves out the files of Git LFS that were only touched.
func (r *Repo) Work(dir string, pathspecs ...string) (Work, error) {
	changes, err := r.status(dir, pathspecs, "--untracked-files=all", "--ignored=matching")
	if err != nil {
		return Work{}, err
	}
	work, err := r.unseenByStatus(dir, pathspecs)
	if err != nil {
		return Work{}, err
	}
	work.Changes = append(changes, work.Changes...)
	return work, r.clearTouchedLFS(work.Changes)
}

func (r *Repo) unseenByStatus(dir string, pathspecs []string) (work Work, err error) {
	listing, err := r.git(dir, append([]string{"ls-files", "-z", "-v", "-s", "--full-name", "--"}, pathspecs...)...)
	if err != nil {
		return work, err
	}
	var overlooked []Change
	var names, blobs []string
	for entry := range strings.SplitSeq(listing, "\x00") {
		if strings.HasPrefix(entry, "H 1") && !strings.HasPrefix(entry, "H 160000") {
			continue
		}
		about, name, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(about)
		if len(fields) < 3 {
			continue
		}
		tag, mode, blob, file := fields[0], fields[1], fields[2], r.Root+"/"+name
		if mode == "160000" && machine.Exists(r.facts, file+"/.git") {
			work.Submodules = append(work.Submodules, &Repo{Root: file, facts: r.facts})
		} else if info, err := r.facts.Lstat(file); err == nil && info.Mode().IsRegular() && tag != "M" {
			overlooked = append(overlooked, Change{Path: name, Assumed: tag == "h", Skipped: tag != "h"})
			names, blobs = append(names, name), append(blobs, blob)
		}
	}
	if overlooked == nil {
		return work, nil
	}
	listing, err = r.git(r.Root, append([]string{"hash-object", "--"}, names...)...)
	hashes := strings.Fields(listing)
	for i, change := range overlooked {
		if i >= len(hashes) || hashes[i] != blobs[i] {
			work.Changes = append(work.Changes, change)
		}
	}
	return work, err
}

// Differences returns the files that a commit has and the index lacks, and those that the two
// hold in different versions. A name that is no commit has none.
func (r *Repo) Differences(commit, dir string, pathspecs ...string) (added, changed []string, err error) {
	if !r.IsCommit(commit) {
		return nil, nil, nil
	}
	diff := []string{"diff-index", "--cached", "-z", "--name-status", "--no-renames", "--ignore-submodules=all"}
	listing, err := r.git(dir, slices.Concat(diff, []string{"--end-of-options", commit, "--"}, pathspecs)...)
	for pair := range slices.Chunk(items(listing), 2) {
		if name := pair[len(pair)-1]; pair[0] == "D" {
			added = append(added, name)
		} else {
			changed = append(changed, name)
		}
	}
	return added, changed, err
}

// Cleaned returns the files and folders that git clean would remove with these arguments, relative to the root.
func (r *Repo) Cleaned(dir string, args ...string) ([]string, error) {
	listing, err := r.git(dir, append([]string{"-c", "core.quotePath=true", "clean", "--dry-run"}, args...)...)
	var names []string
	for line := range strings.SplitSeq(listing, "\n") {
		if name, ok := strings.CutPrefix(line, "Would remove "); ok {
			if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
				name = unquoted
			}
			names = append(names, machine.Relative(r.Root, path.Join(dir, name)))
		}
	}
	return names, err
}
