package permission

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/hookkit/scope"
	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// A workspace is what the user is asked to trust: a repository with all its worktrees, or else one folder.
type workspace struct {
	facts machine.Facts
	main  string // the main checkout, or the folder
}

func findWorkspace(facts machine.Facts, started string) workspace {
	repo := gitrepo.Find(facts, started)
	if repo == nil {
		return workspace{facts, started}
	}
	if dir, linked := strings.CutSuffix(repo.CommonDir(), "/.git"); linked && dir != repo.Root {
		// A .git file can name any repository, so that one must know of the worktree.
		isThis := func(other *gitrepo.Repo) bool { return other.Root == repo.Root }
		if main := gitrepo.Find(facts, dir); main != nil && slices.ContainsFunc(main.OtherWorktrees(), isThis) {
			repo = main
		}
	}
	return workspace{facts, repo.Root}
}

// honours reports whether the client lets a file allow anything: what came with a repository needs the user's trust.
func (w workspace) honours(file scope.File) bool {
	if file.Scope == scope.Managed || file.Scope == scope.User {
		return true
	}
	state, _ := w.facts.ReadFile(scope.StateFile(w.facts))
	if gjson.GetBytes(state, "projects."+gjson.Escape(w.main)+".hasTrustDialogAccepted").Type == gjson.True {
		return true
	}
	return file.Scope == scope.Local && !w.mayBeTracked(file.Path)
}

func (w workspace) mayBeTracked(local string) bool {
	dir := path.Dir(path.Dir(local))
	repo := gitrepo.Find(w.facts, dir)
	if repo == nil {
		return false
	}
	// The folder itself is listed when it is a link or a submodule.
	names, err := repo.Files(dir, false, ":(icase).claude")
	return err != nil || slices.ContainsFunc(names, func(name string) bool {
		return word.Listed(".claude .claude/settings.local.json", strings.ToLower(name))
	})
}
