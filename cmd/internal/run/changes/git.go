package changes

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/rescue/blob"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
)

// A Commit is one that the repository did not have before.
type Commit struct {
	ID      string `json:"id"`
	Subject string `json:"subject"`
}

func isRepository(root string) bool {
	_, err := os.Lstat(filepath.Join(root, ".git"))
	return err == nil
}

// ask returns the lines of git's answer, and none where it has none, as before the first commit.
func ask(ctx context.Context, root string, args ...string) []string {
	answer, err := snapshot.Git(ctx, root, "", args...)
	if err != nil || answer == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(answer, "\n"), "\n")
}

// Branch returns the one that is checked out in a worktree, if any.
func Branch(root string) string {
	if !isRepository(root) {
		return ""
	}
	return strings.Join(ask(context.Background(), root, "branch", "--show-current"), "")
}

func head(ctx context.Context, root string) []string {
	return ask(ctx, root, "rev-parse", "--verify", "--quiet", "HEAD")
}

func tips(ctx context.Context, root string) []string {
	return append(ask(ctx, root, "rev-parse", "--all"), head(ctx, root)...)
}

// commitsBeyond lists the new commits, oldest first, of HEAD and of the branches that this worktree has left.
// Other worktrees' branches are not in its reflog.
func commitsBeyond(ctx context.Context, root string, old []string) ([]Commit, error) {
	visited, revisions := ask(ctx, root, "rev-list", "--walk-reflogs", "HEAD", "--"), head(ctx, root)
	for _, tip := range ask(ctx, root, "rev-parse", "--branches") {
		if slices.Contains(visited, tip) {
			revisions = append(revisions, tip)
		}
	}
	return commitsOf(ctx, root, revisions, old)
}

// commitsOf lists the commits, oldest first, that lead to some revisions and to none of the old ones.
func commitsOf(ctx context.Context, root string, revisions, old []string) ([]Commit, error) {
	commits := []Commit{}
	if len(revisions) == 0 {
		return commits, nil
	}
	for _, tip := range old {
		revisions = append(revisions, "^"+tip)
	}
	listing, err := snapshot.Git(ctx, root, strings.Join(revisions, "\n")+"\n",
		"rev-list", "--ignore-missing", "--topo-order", "--reverse", "--format=%H %s", "--stdin")
	for line := range strings.Lines(listing) {
		if id, subject, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "); id != "commit" {
			commits = append(commits, Commit{id, subject})
		}
	}
	return commits, err
}

// repositoryAt describes a worktree by its reflog, which answers with its first commit for a time before that.
func repositoryAt(root string, when time.Time) snapshot.Entry {
	// The reflog counts whole seconds, and what happened in the run's first belongs to the run.
	revision := "HEAD@{" + when.Add(-time.Second).UTC().Format(time.RFC3339) + "}"
	repo := snapshot.Entry{Path: snapshot.Root, Kind: snapshot.Repository, Mode: 0o644}
	if answer := ask(context.Background(), root, "rev-parse", "--absolute-git-dir", revision); len(answer) == 2 {
		repo.GitDir, repo.ID = answer[0], blob.ID(answer[1])
	}
	return repo
}

// ignored returns those of some untracked files that the nearest repository above each ignores.
func (b *Baseline) ignored(ctx context.Context, tree snapshot.Tree, names []string) snapshot.Region {
	questions, roots := map[string][]string{}, tree.Of(snapshot.Repository).Paths()
	for _, name := range names {
		nearest := snapshot.Root
		for _, root := range roots {
			if strings.HasPrefix(name, root+"/") {
				nearest = root
			}
		}
		questions[nearest] = append(questions[nearest], "./"+snapshot.Relative(nearest, name)+"\x00")
	}
	ignored := snapshot.Region{}
	for root, question := range questions {
		// It exits 1 when none is ignored.
		answer, _ := snapshot.Git(ctx, filepath.Join(b.root, root), strings.Join(question, ""),
			"check-ignore", "-z", "--stdin", "--no-index")
		for name := range strings.FieldsFuncSeq(answer, func(r rune) bool { return r == 0 }) {
			ignored[filepath.ToSlash(filepath.Join(root, name))] = true
		}
	}
	return ignored
}
