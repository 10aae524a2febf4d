// Package changes tells what a run did to its worktree: the commits that it made, and the files that differ
// from how it found them. It only reads, runs none of a repository's programs, and works outside git too.
package changes

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/rescue/blob"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
)

// patience bounds one look at a worktree.
const patience = time.Minute

// A Summary is what has changed since a baseline.
type Summary struct {
	Worktree string `json:"worktree"`
	// Branch is the one that is checked out now, if any.
	Branch  string   `json:"branch,omitempty"`
	Commits []Commit `json:"commits"`
	Files   []File   `json:"files"`
	// Partial means that a folder could not be read or was over a limit, so that more may have changed.
	Partial bool `json:"partial,omitempty"`
}

// Empty reports whether no changed file and no commit was found.
func (s Summary) Empty() bool { return len(s.Commits)+len(s.Files) == 0 }

// A Baseline is how a worktree stood before a run.
type Baseline struct {
	root  string
	own   []string
	taken time.Time
	tree  snapshot.Tree
	// tips lead to all the commits that were there, and texts holds small files whose content git lacks.
	tips  []string
	texts map[string]string
	// isInferred means that the tree is a commit's, and says nothing of what was uncommitted.
	isInferred bool
}

// Take looks at the worktree or plain folder root. The own files and folders never count as changes.
func Take(root string, own ...string) *Baseline {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	b := &Baseline{root: realPath(root), own: own, taken: time.Now()}
	b.tree, b.tips = look(ctx, b.root), tips(ctx, b.root)
	b.keepTexts(ctx)
	return b
}

// Follow returns the baseline for an agent that ended in dir, which may lie in a worktree that the client made
// for it. Such a one is compared with the commit that it was at, or that it was made from.
func (b *Baseline) Follow(dir string) *Baseline {
	name, isInside := strings.CutPrefix(snapshot.Relative(b.root, realPath(dir)), clientWorktrees)
	name, _, _ = strings.Cut(name, "/")
	root := filepath.Join(b.root, clientWorktrees, name)
	if !isInside || !isRepository(root) {
		return b
	}
	tree := snapshot.Tree{{Path: snapshot.Root, Kind: snapshot.Scope}, repositoryAt(root, b.taken)}
	return &Baseline{root: root, own: b.own, taken: b.taken, tree: tree, tips: b.tips, isInferred: true}
}

const clientWorktrees = ".claude/worktrees/"

// Since returns what has changed by now. It fails when git can no longer list a commit that it needs.
func (b *Baseline) Since() (Summary, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	summary := Summary{Worktree: b.root, Commits: []Commit{}, Files: []File{}}
	if isRepository(b.root) {
		summary.Branch = Branch(b.root)
		var err error
		if summary.Commits, err = commitsBeyond(ctx, b.root, b.tips); err != nil {
			return summary, err
		}
	}
	return summary, b.compare(ctx, look(ctx, b.root), &summary)
}

// Between compares two earlier states of a worktree, with their commits where those are known. It counts no lines.
func Between(root string, before, after snapshot.Files, from, to string) Summary {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	skipped := before.Unknown()
	maps.Copy(skipped, after.Unknown())
	summary := Summary{Worktree: root, Files: (&Baseline{root: root}).differing(ctx, nil, before, after, skipped)}
	summary.Files = slices.DeleteFunc(summary.Files, func(file File) bool { return filepath.IsAbs(file.Path) })
	if from != "" && to != "" && from != to {
		summary.Commits, _ = commitsOf(ctx, root, []string{to}, []string{from}) // git may have dropped them
	}
	return summary
}

func look(ctx context.Context, root string) snapshot.Tree {
	// Only a required file can make it fail.
	tree, _ := snapshot.Take(ctx, snapshot.Request{
		Root: root, Whole: true, OnlyLook: true, Store: new(blob.Store), Memo: snapshot.LoadMemo(""),
	})
	return tree
}

// ownRegion is resolved late, since the own files may not exist before the run.
func (b *Baseline) ownRegion() snapshot.Region {
	region := snapshot.Region{}
	for _, name := range b.own {
		if relative := snapshot.Relative(b.root, realPath(name)); name != "" && relative != snapshot.Root {
			region[relative] = true
		}
	}
	return region
}

// isOutput reports whether this process's output is redirected to a file, which then grows in every run.
func isOutput(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && slices.ContainsFunc([]*os.File{os.Stdout, os.Stderr}, func(stream *os.File) bool {
		target, err := stream.Stat()
		return err == nil && os.SameFile(info, target)
	})
}

func realPath(name string) string {
	name, _ = filepath.Abs(name)
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	} else if dir := filepath.Dir(name); dir != name {
		return filepath.Join(realPath(dir), filepath.Base(name))
	}
	return name
}
