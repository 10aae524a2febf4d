// Package gitrepo answers the rules' questions about a git repository, through machine.Facts.
package gitrepo

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"example.com/hookkit/hookkit/host/git"
	"example.com/hookkit/rules/internal/machine"
)

// A Repo is one worktree of a repository.
type Repo struct {
	*git.Repo
	facts machine.Facts
}

// host shows package git the machine, with paths of the inner form.
type host struct{ machine.Facts }

func (h host) Resolve(dir, name string) string {
	if name = machine.Inner(name); !path.IsAbs(name) {
		name = dir + "/" + name
	}
	return machine.RealPath(h.Facts, name)
}

// Find returns the worktree that holds the real path dir, or nil.
func Find(facts machine.Facts, dir string) *Repo {
	if !path.IsAbs(dir) {
		return nil
	}
	if found := git.Find(host{facts}, dir); found != nil {
		return &Repo{found, facts}
	}
	return nil
}

// OtherWorktrees returns the repository's other worktrees.
func (r *Repo) OtherWorktrees() []*Repo {
	var others []*Repo
	for _, other := range r.Repo.OtherWorktrees() {
		others = append(others, &Repo{other, r.facts})
	}
	return others
}

// DefaultBranch returns the branch that a remote's HEAD named at the last clone or set-head, or "".
func (r *Repo) DefaultBranch(remote string) string {
	dir := "refs/remotes/" + remote + "/"
	return strings.TrimPrefix(r.Target(dir+"HEAD"), dir)
}

// StashBranch returns the branch on which stash@{n} was made, or "".
func (r *Repo) StashBranch(n int) string {
	stashes, _ := r.Stashes()
	if n < 0 || n >= len(stashes) {
		return ""
	}
	// The message is "WIP on BRANCH: …" or "On BRANCH: …".
	message := strings.TrimPrefix(strings.TrimPrefix(stashes[n].Message, "WIP on "), "On ")
	branch, _, _ := strings.Cut(message, ":")
	return branch
}

// Setting returns the value that git's configuration gives a name in a folder, or "". The folder
// need not exist, or be in a repository. Only a subsection's name may have capitals.
func Setting(facts machine.Facts, dir, name string) string {
	for !machine.IsDir(facts, dir) && dir != "/" {
		dir = path.Dir(dir)
	}
	settings, _ := facts.GitConfig(dir)
	for _, setting := range slices.Backward(settings) {
		if setting.Name == name {
			return setting.Value
		}
	}
	return ""
}

// IsOn reports whether a boolean setting is true.
func (r *Repo) IsOn(name string) (bool, error) {
	value, err := r.facts.Git(r.Root, "config", "--type=bool", "--default=false", "--get", name)
	return value == "true\n", err
}

// Tracked returns the files that pathspecs select, less those whose changes git was told to
// overlook.
func (r *Repo) Tracked(pathspecs ...string) (map[string]bool, error) {
	listing, err := r.facts.Git(r.Root, append([]string{"ls-files", "-z", "-v", "--"}, pathspecs...)...)
	tracked := map[string]bool{}
	for _, entry := range git.Items(listing) {
		if name, ok := strings.CutPrefix(entry, "H "); ok {
			tracked[name] = true
		}
	}
	return tracked, err
}

// Committed returns a file's content in the last commit, or "".
func (r *Repo) Committed(name string) string {
	content, _ := r.facts.Git(r.Root, "cat-file", "blob", "HEAD:"+machine.Relative(r.Root, name))
	return content
}

// IsCommit reports whether name resolves to a commit.
func (r *Repo) IsCommit(name string) bool {
	_, err := r.facts.Git(r.Root, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	return err == nil
}

// Branches returns the local branches.
func (r *Repo) Branches() ([]string, error) {
	listing, err := r.facts.Git(r.Root, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
	return strings.Fields(listing), err
}

// IsPushed reports whether a remote's branch or a tag holds the current commit.
func (r *Repo) IsPushed() (bool, error) {
	listing, err := r.facts.Git(r.Root, "for-each-ref", "--count=1", "--contains=HEAD",
		"refs/remotes", "refs/tags")
	return listing != "", err
}

// RemoteBranches returns the branches of all remotes, without the remote's name.
func (r *Repo) RemoteBranches() ([]string, error) {
	listing, err := r.facts.Git(r.Root, "for-each-ref", "--format=%(refname:lstrip=3)", "refs/remotes")
	return strings.Fields(listing), err
}

// Files returns the tracked files below dir that pathspecs select, relative to
// dir, and with untracked also the others that are not ignored.
func (r *Repo) Files(dir string, untracked bool, pathspecs ...string) ([]string, error) {
	args := []string{"ls-files", "-z", "--cached"}
	if untracked {
		args = append(args, "--others", "--exclude-standard")
	}
	listing, err := r.facts.Git(dir, append(append(args, "--"), pathspecs...)...)
	return git.Items(listing), err
}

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
	// Looking into a submodule would run git under that repository's settings.
	status := []string{"status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=all"}
	listing, err := r.facts.Git(dir, slices.Concat(status, options, []string{"--"}, pathspecs)...)
	var changes []Change
	for _, entry := range git.Items(listing) {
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
	return work, r.clearTouchedLFS(dir, work.Changes)
}

func (r *Repo) unseenByStatus(dir string, pathspecs []string) (work Work, err error) {
	listing, err := r.facts.Git(dir, append([]string{"ls-files", "-z", "-v", "-s", "--full-name", "--"}, pathspecs...)...)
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
		if submodule := git.At(host{r.facts}, file); mode == "160000" && submodule != nil {
			work.Submodules = append(work.Submodules, &Repo{submodule, r.facts})
		} else if info, err := r.facts.Lstat(file); err == nil && info.Mode().IsRegular() && tag != "M" {
			overlooked = append(overlooked, Change{Path: name, Assumed: tag == "h", Skipped: tag != "h"})
			names, blobs = append(names, name), append(blobs, blob)
		}
	}
	if overlooked == nil {
		return work, nil
	}
	listing, err = r.facts.Git(r.Root, append([]string{"hash-object", "--"}, names...)...)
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
	listing, err := r.facts.Git(dir, slices.Concat(diff, []string{"--end-of-options", commit, "--"}, pathspecs)...)
	for pair := range slices.Chunk(git.Items(listing), 2) {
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
	listing, err := r.facts.Git(dir, append([]string{"-c", "core.quotePath=true", "clean", "--dry-run"}, args...)...)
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

// Past these limits a file counts as changed.
const (
	mostLFSFiles = 1000
	mostLFSBytes = 512 << 20
)

// A pointer is what the index holds in the place of a file of Git LFS.
type pointer struct {
	sum  string
	size int64
}

// clearTouchedLFS unmarks the files that only seem edited since git, with its filters off, compares
// their content with their pointer.
func (r *Repo) clearTouchedLFS(dir string, changes []Change) error {
	config, err := r.facts.GitConfig(dir)
	isLFS := func(s git.Setting) bool { return strings.HasPrefix(s.Name, "filter.lfs.") }
	if !slices.ContainsFunc(config, isLFS) {
		return err
	}
	var pathspecs []string
	for _, change := range changes {
		isEdited := change.Unstaged || change.Assumed || change.Skipped
		if isEdited && len(pathspecs) < mostLFSFiles {
			pathspecs = append(pathspecs, ":(literal,attr:filter=lfs)"+change.Path)
		}
	}
	if pathspecs == nil {
		return nil
	}
	pointers, err := r.pointers(pathspecs)
	budget := int64(mostLFSBytes)
	for i := range changes {
		change := &changes[i]
		if p, ok := pointers[change.Path]; ok && p.size <= budget {
			if budget -= p.size; r.matches(change.Path, p) {
				change.Unstaged, change.Assumed, change.Skipped = false, false, false
			}
		}
	}
	return err
}

func (r *Repo) pointers(pathspecs []string) (map[string]pointer, error) {
	listing, err := r.facts.Git(r.Root, append([]string{
		"grep", "--cached", "-z", "--text", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules",
		"-E", "^(oid sha256:[0-9a-f]{64}|size [0-9]+)$", "--",
	}, pathspecs...)...)
	if git.IsNo(err) {
		return nil, nil
	}
	pointers := map[string]pointer{}
	for listing != "" {
		name, rest, _ := strings.Cut(listing, "\x00")
		line, rest, _ := strings.Cut(rest, "\n")
		p := pointers[name]
		if size, ok := strings.CutPrefix(line, "size "); ok {
			p.size, _ = strconv.ParseInt(size, 10, 64)
		} else {
			p.sum = strings.TrimPrefix(line, "oid sha256:")
		}
		pointers[name], listing = p, rest
	}
	return pointers, err
}

func (r *Repo) matches(name string, p pointer) bool {
	info, err := r.facts.Lstat(r.Root + "/" + name)
	if err != nil || !info.Mode().IsRegular() || info.Size() != p.size {
		return false
	}
	file, err := r.facts.Open(r.Root + "/" + name)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return err == nil && hex.EncodeToString(sum.Sum(nil)) == p.sum
}
