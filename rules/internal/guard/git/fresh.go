package git

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// isInNewCheckout reports whether git works in a repository or worktree that the script has made,
// and to which it has brought no work that exists only there.
func (in invocation) isInNewCheckout() bool {
	earlier := in.earlier()
	if in.RelocatesGit() || slices.ContainsFunc(earlier, invocation.popsStash) {
		return false
	}
	return slices.ContainsFunc(earlier, func(maker invocation) bool {
		root, makes := maker.NewCheckout()
		if !makes || maker.Remote != in.Remote || !in.call.Possible(maker.Command) {
			return false
		}
		// Unlike init, clone and worktree add refuse a folder that holds anything.
		wasEmpty := maker.Verb != "init" && slices.Contains(in.Succeeded, maker.Command)
		dir := in.RealGitDir()
		if dir == "" || !root.Exact() {
			return wasEmpty && root.Equal(in.GitDir())
		}
		return in.isNewFolder(maker, machine.RealPath(in.call.Places.Facts, root.Text), dir, wasEmpty)
	})
}

func (in invocation) isNewFolder(maker invocation, root, dir string, wasEmpty bool) bool {
	if !machine.Within(root, dir) {
		return false
	}
	if entries, _ := in.call.Places.Facts.ReadDir(root); len(entries) > 0 && !wasEmpty {
		return false
	}
	// If a clone fails and the folder is there all the same, git finds the repository above it.
	mayFallThrough := maker.Verb != "init" && !wasEmpty && in.call.Repo(dir) != nil
	if mayFallThrough && machine.Exists(in.call.Places.Facts, root) {
		return false
	}
	for _, cmd := range in.call.Earlier(in.Command) {
		for _, e := range in.call.Use(cmd).Effects().Files {
			makesFolder := e.Kind == effect.MakeDir && mayFallThrough && in.reaches(e, root)
			if makesFolder || in.movesInto(e, root) {
				return false
			}
		}
	}
	return true
}

func (in invocation) reaches(e effect.Effect, root string) bool {
	return in.mayLieIn(root, e.Command.Path(e.File))
}

func (in invocation) movesInto(e effect.Effect, root string) bool {
	return e.Kind == effect.Move && in.mayLieIn(root, e.Command.Path(e.Other)) && !in.reaches(e, root)
}

func (in invocation) mayLieIn(root string, file word.Word) bool {
	return !strings.HasPrefix(file.Text, "/") || machine.Within(root, machine.RealPath(in.call.Places.Facts, file.Text))
}
