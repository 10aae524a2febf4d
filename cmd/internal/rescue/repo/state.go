package repo

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/hookkit/hookkit/host/git"
)

// A State is how a worktree's repository stands, apart from its remotes.
type State struct {
	Head git.Head
	// Refs holds the branches and the tags, by their full names.
	Refs map[string]string
	// Elsewhere lists the branches that other worktrees have checked out, and so move.
	Elsewhere []string
	// Stashes has the newest first.
	Stashes []git.Stash
	// Staged is how the index differs from the commit.
	Staged []Difference
}

// IsZero reports whether there was no repository, or it could not be read.
func (s State) IsZero() bool { return s.Head == git.Head{} }

// Tips returns the commits that HEAD, the refs and the stash lead from.
func (s State) Tips() []string {
	tips := append(slices.Collect(maps.Values(s.Refs)), s.Head.ID)
	for _, stash := range s.Stashes {
		tips = append(tips, stash.ID)
	}
	slices.Sort(tips)
	return slices.DeleteFunc(slices.Compact(tips), func(id string) bool { return id == "" })
}

// ReadRefs returns a worktree's state without Staged, which alone takes a run of git.
func ReadRefs(worktree *git.Repo) (State, error) {
	head, headErr := worktree.Head()
	refs, refsErr := worktree.Refs()
	stashes, stashErr := worktree.Stashes()
	if err := errors.Join(headErr, refsErr, stashErr); err != nil {
		return State{}, err
	}
	maps.DeleteFunc(refs, func(name, _ string) bool {
		return !strings.HasPrefix(name, "refs/heads/") && !strings.HasPrefix(name, "refs/tags/")
	})
	state := State{Head: head, Refs: refs, Stashes: stashes}
	for _, other := range worktree.OtherWorktrees() {
		if branch := other.Target("HEAD"); branch != "" {
			state.Elsewhere = append(state.Elsewhere, branch)
		}
	}
	return state, nil
}

// ReadStaged returns how the index of the worktree at root differs from a commit, or from nothing.
func ReadStaged(ctx context.Context, root, commit string) ([]Difference, error) {
	runner := git.Runner{Dir: root}
	if commit == "" {
		emptyTree, err := runner.Output(ctx, "hash-object", "-t", "tree", "--stdin")
		if commit = strings.TrimSpace(emptyTree); err != nil {
			return nil, err
		}
	}
	listing, err := runner.Output(ctx,
		"diff-index", "--cached", "-z", "--no-renames", "--ita-invisible-in-index", commit, "--")
	return ParseDifferences(listing), err
}

// Encode writes the state a line an item: a word, then its fields, each quoted.
func (s State) Encode() (data []byte) {
	line := func(word string, fields ...string) {
		data = append(data, word...)
		for _, field := range fields {
			data = strconv.AppendQuote(append(data, '\t'), field)
		}
		data = append(data, '\n')
	}
	line("head", s.Head.Ref, s.Head.ID)
	for _, name := range slices.Sorted(maps.Keys(s.Refs)) {
		line("ref", name, s.Refs[name])
	}
	for _, name := range s.Elsewhere {
		line("elsewhere", name)
	}
	for _, stash := range s.Stashes {
		line("stash", stash.ID, stash.Message)
	}
	for _, staged := range s.Staged {
		line("staged", staged.Path, staged.OldID, staged.Mode, staged.ID)
	}
	return data
}

// DecodeState reads what [State.Encode] wrote.
func DecodeState(data []byte) State {
	s := State{Refs: map[string]string{}}
	for line := range strings.Lines(string(data)) {
		var fields [4]string
		word, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		for i := range fields {
			fields[i], rest, _ = strings.Cut(rest, "\t")
			fields[i], _ = strconv.Unquote(fields[i])
		}
		switch word {
		case "head":
			s.Head = git.Head{Ref: fields[0], ID: fields[1]}
		case "ref":
			s.Refs[fields[0]] = fields[1]
		case "elsewhere":
			s.Elsewhere = append(s.Elsewhere, fields[0])
		case "stash":
			s.Stashes = append(s.Stashes, git.Stash{ID: fields[0], Message: fields[1]})
		case "staged":
			s.Staged = append(s.Staged, Difference{fields[0], fields[1], fields[2], fields[3]})
		}
	}
	return s
}

// A Move is a branch or a tag that was made, moved or deleted. An id is "" where it was absent.
type Move struct{ Ref, From, To string }

// A Change is how a worktree's repository came to differ.
type Change struct{ Before, After State }

// Moves returns the refs that differ, but for those that another worktree may have moved. A HEAD
// that is detached on both sides counts as a ref.
func (c Change) Moves() (moves []Move) {
	if c.Before.IsZero() || c.After.IsZero() {
		return nil
	}
	all := maps.Clone(c.Before.Refs)
	maps.Copy(all, c.After.Refs)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		move := Move{name, c.Before.Refs[name], c.After.Refs[name]}
		isAnothers := slices.Contains(c.After.Elsewhere, name) ||
			move.To != "" && slices.Contains(c.Before.Elsewhere, name)
		if move.From != move.To && !isAnothers {
			moves = append(moves, move)
		}
	}
	if from, to := c.Before.Head, c.After.Head; from.Ref == "" && to.Ref == "" && from != to {
		moves = append(moves, Move{"HEAD", from.ID, to.ID})
	}
	return moves
}

// Dropped returns the stash's entries that have gone, and Stashed those that are new.
func (c Change) Dropped() []git.Stash { return c.onlyIn(c.Before, c.After) }

// Stashed is the opposite of [Change.Dropped].
func (c Change) Stashed() []git.Stash { return c.onlyIn(c.After, c.Before) }

func (Change) onlyIn(one, other State) []git.Stash {
	return slices.DeleteFunc(slices.Clone(one.Stashes), func(stash git.Stash) bool {
		return other.IsZero() || slices.Contains(other.Stashes, stash)
	})
}

// IsEmpty reports whether no ref, stash or staged file is known to differ.
func (c Change) IsEmpty() bool {
	if c.Before.IsZero() || c.After.IsZero() {
		return true
	}
	return c.Before.Head == c.After.Head && slices.Equal(c.Before.Staged, c.After.Staged) &&
		len(c.Moves())+len(c.Dropped())+len(c.Stashed()) == 0
}

// ShortName returns a ref as people call it, such as "branch main".
func ShortName(ref string) string {
	return strings.NewReplacer("refs/heads/", "branch ", "refs/tags/", "tag ").Replace(ref)
}
