package undo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/repo"
	"example.com/hookkit/hookkit/host/git"
)

// A gitPlan is how the repository stands, and how the plan leaves it.
type gitPlan struct {
	now, want repo.State
	worktree  *git.Repo
	// stuck holds the refs that cannot go back, so that each is named once.
	stuck map[string]bool
}

// loadGit reports false where there is no repository to change.
func (p *Plan) loadGit() bool {
	g, ctx := &p.git, context.Background()
	if g.worktree != nil {
		return !g.now.IsZero()
	}
	if g.worktree = git.At(git.Local(ctx), p.history.Worktree); g.worktree == nil {
		return false
	}
	now, err := repo.ReadRefs(g.worktree)
	if err == nil {
		now.Staged, err = repo.ReadStaged(ctx, g.worktree.Root, now.Head.ID)
	}
	if err != nil {
		p.notes = append(p.notes, "the repository was left as it is: "+err.Error())
		return false
	}
	g.now, g.want, g.stuck = now, now, map[string]bool{}
	g.want.Refs, g.want.Stashes = maps.Clone(now.Refs), slices.Clone(now.Stashes)
	return true
}

func (g *gitPlan) ref(name string) string {
	if name == "HEAD" && g.want.Head.Ref == "" {
		return g.want.Head.ID
	}
	return g.want.Refs[name]
}

func (g *gitPlan) setRef(name, id string) {
	if name == cmp.Or(g.want.Head.Ref, "HEAD") {
		g.want.Head.ID = id
	}
	if delete(g.want.Refs, name); id != "" && name != "HEAD" {
		g.want.Refs[name] = id
	}
}

// restoreRefs plans to bring back what a change let go of, and moves nothing that is there. Lost
// commits whose ref lives on get a branch beside it.
func (p *Plan) restoreRefs(c repo.Change, losses []archive.Loss) {
	if c.IsEmpty() || !p.loadGit() {
		return
	}
	g := &p.git
	for _, move := range append(c.Moves(), repo.Move{Ref: "HEAD", From: c.Before.Head.ID, To: "HEAD"}) {
		isOfRef := func(loss archive.Loss) bool { return loss.Name == repo.ShortName(move.Ref) }
		if move.To == "" && g.ref(move.Ref) == "" {
			g.setRef(move.Ref, move.From)
		} else if slices.ContainsFunc(losses, isOfRef) && !slices.Contains(g.want.Tips(), move.From) {
			g.setRef("refs/heads/rescued/"+path.Base(move.Ref)+"-"+move.From[:7], move.From)
		}
	}
	for _, stash := range slices.Backward(c.Dropped()) {
		if !slices.Contains(g.want.Stashes, stash) {
			g.want.Stashes = slices.Insert(g.want.Stashes, 0, stash)
		}
	}
}

// reverseRefs plans to take back what a change did to HEAD, the refs, the stash and the index.
func (p *Plan) reverseRefs(c repo.Change, losses []archive.Loss) {
	if c.IsEmpty() || !p.loadGit() {
		return
	}
	g, from := &p.git, c.Before.Head
	hasSwitched := from.Ref != c.After.Head.Ref && g.want.Head.Ref == c.After.Head.Ref
	isAsLeft := g.want.Head == c.After.Head
	for _, move := range c.Moves() {
		obstacle := p.obstacleTo(move, c)
		if hasSwitched && move.Ref == g.want.Head.Ref && move.From == "" && !isAsLeft {
			obstacle = "it is checked out, and has commits that came later"
		}
		if obstacle == "" {
			g.setRef(move.Ref, move.From)
		} else if !g.stuck[move.Ref] {
			g.stuck[move.Ref] = true
			p.notes = append(p.notes, repo.ShortName(move.Ref)+" was left as it is: "+obstacle)
		}
	}
	switch isStillThere := from.Ref == "" || g.want.Refs[from.Ref] == from.ID; {
	case !hasSwitched, g.stuck[c.After.Head.Ref] && !isAsLeft:
	case isAsLeft && isStillThere:
		g.want.Head = from
	default:
		g.setRef(c.After.Head.Ref, cmp.Or(g.want.Head.ID, c.After.Head.ID))
		p.notes = append(p.notes, "HEAD was left where it is: there have been commits since")
	}
	p.restoreRefs(c, losses)
	if !slices.ContainsFunc(p.targets(), (*target).isLeft) { // what it stashed is back in the worktree
		isNew := func(stash git.Stash) bool { return slices.Contains(c.Stashed(), stash) }
		g.want.Stashes = slices.DeleteFunc(g.want.Stashes, isNew)
	}
	if g.want.Head == from {
		g.reverseStaged(c)
	}
}

// obstacleTo says why a ref cannot go back, or "" if it can.
func (p *Plan) obstacleTo(move repo.Move, c repo.Change) string {
	switch now := p.git.ref(move.Ref); {
	case now == move.From:
		return ""
	case slices.Contains(p.git.now.Elsewhere, move.Ref):
		return "another worktree has it checked out"
	case p.force:
		return ""
	case now != move.To:
		return "it has moved since; --force moves it back"
	case move.To == "":
		return ""
	}
	added := func(options ...string) int {
		return len(p.history.Git.Commits(context.Background(), []string{move.To}, c.Before.Tips(), options...))
	}
	if added() > added("--not", "--remotes") {
		return "its commits are on a remote; --force moves it back"
	}
	return ""
}

// reverseStaged puts back the index's entries that the change made, and that are still so.
func (g *gitPlan) reverseStaged(c repo.Change) {
	byPath := func(staged []repo.Difference) map[string]repo.Difference {
		entries := map[string]repo.Difference{}
		for _, entry := range staged {
			entries[entry.Path] = entry
		}
		return entries
	}
	before, after, want := byPath(c.Before.Staged), byPath(c.After.Staged), byPath(g.want.Staged)
	for _, entry := range slices.Concat(c.Before.Staged, c.After.Staged) {
		if want[entry.Path] == after[entry.Path] {
			want[entry.Path] = before[entry.Path]
		}
	}
	g.want.Staged = nil
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if want[name].Path != "" {
			g.want.Staged = append(g.want.Staged, want[name])
		}
	}
}

// A gitStep is one run of git, and what it puts back in words, if that is worth saying.
type gitStep struct {
	says, input string
	args        []string
}

// steps returns what takes the repository from how it stands to how the plan wants it.
func (g *gitPlan) steps() (steps []gitStep) {
	const reason = "hookgen undo"
	add := func(says string, args ...string) { steps = append(steps, gitStep{says: says, args: args}) }
	c := repo.Change{Before: g.now, After: g.want}
	c.Before.Elsewhere, c.After.Elsewhere = nil, nil
	var deletions []repo.Move
	for _, move := range c.Moves() {
		if move.To == "" {
			deletions = append(deletions, move)
		} else if move.Ref != "HEAD" {
			says := fmt.Sprintf("%s at %.7s", repo.ShortName(move.Ref), move.To)
			add(says, "update-ref", "-m", reason, move.Ref, move.To, move.From)
		}
	}
	switch head := g.want.Head; {
	case head.Ref == "" && head != g.now.Head:
		add(fmt.Sprintf("HEAD at %.7s", head.ID), "update-ref", "-m", reason, "--no-deref", "HEAD", head.ID)
	case head.Ref != g.now.Head.Ref:
		add("HEAD on "+repo.ShortName(head.Ref), "symbolic-ref", "-m", reason, "HEAD", head.Ref)
	}
	for _, move := range deletions {
		add("the absence of "+repo.ShortName(move.Ref), "update-ref", "-d", move.Ref, move.From)
	}
	for i, stash := range slices.Backward(g.now.Stashes) {
		if !slices.Contains(g.want.Stashes, stash) {
			says := fmt.Sprintf("the absence of stash %q", stash.Message)
			add(says, "stash", "drop", "--quiet", fmt.Sprintf("stash@{%d}", i))
		}
	}
	for _, stash := range slices.Backward(c.Stashed()) {
		says := fmt.Sprintf("stash %q", stash.Message)
		add(says, "update-ref", "--create-reflog", "-m", cmp.Or(stash.Message, reason), "refs/stash", stash.ID)
	}
	if g.now.Head.ID == g.want.Head.ID && slices.Equal(g.now.Staged, g.want.Staged) {
		return steps
	}
	if g.want.Head.ID == "" {
		add("the index", "read-tree", "--empty")
	} else {
		add("the index", "read-tree", "--reset", g.want.Head.ID)
	}
	var input strings.Builder
	for _, entry := range g.want.Staged {
		input.WriteString(entry.Mode + " " + entry.ID + "\t" + entry.Path + "\x00")
	}
	return append(steps, gitStep{input: input.String(), args: []string{"update-index", "-z", "--index-info"}})
}

// applyGit returns what it has put back. It first gives git the objects that it has dropped.
func (p *Plan) applyGit() (done []string, err error) {
	steps, ctx := p.git.steps(), context.Background()
	if steps == nil {
		return nil, nil
	}
	wanted := p.git.want.Tips()
	for _, entry := range p.git.want.Staged {
		wanted = append(wanted, entry.ID)
	}
	gitDir := p.git.worktree.CommonDir()
	found := (&repo.Objects{GitDirs: []string{gitDir}}).Lookup(ctx, wanted)
	isLacking := func(id string) bool { return found[id].ID == "" && strings.Trim(id, "0") != "" }
	if slices.ContainsFunc(wanted, isLacking) {
		err = repo.MirrorOf(p.history.Git.Mirrors, gitDir).Restore()
	}
	runner := git.Runner{Dir: p.git.worktree.Root}
	for _, step := range steps {
		command := git.Command{Args: step.args, Stdin: strings.NewReader(step.input)}
		if stepErr := runner.Run(ctx, command); stepErr != nil {
			err = errors.Join(err, fmt.Errorf("restoring %s: %w", cmp.Or(step.says, "the index"), stepErr))
		} else if step.says != "" {
			done = append(done, step.says)
		}
	}
	return done, err
}

// restoreObjects completes a repository whose other files have come back.
func (p *Plan) restoreObjects(gitDir string) error {
	if err := repo.MirrorOf(p.history.Git.Mirrors, gitDir).Restore(); err != nil {
		return err
	}
	own := repo.Objects{GitDirs: []string{gitDir}}
	_, err := own.Ask(context.Background(), "", "rev-list", "--quiet", "--objects", "--no-walk", "--all")
	if err != nil {
		return fmt.Errorf("%s lacks what only a remote has; run git fetch --refetch there (%w)", gitDir, err)
	}
	return nil
}
