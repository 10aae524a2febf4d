// Package git holds the rules for git that need the repository or the policy.
package git

import (
	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// Rules is the pack.
var Rules = []*rule.Rule{
	&protectedBranch, &neverPush, &forcePush, &deleteDefaultBranch,
	&resetHard, &resetMerge, &clean, &discard, &foreignStash, &worktreeInUse, &worktreeRemove,
}

// An invocation is one reading of a git command in a call.
type invocation struct {
	*tool.Use
	call *rule.Call
}

// judge applies a check to the subcommands that it is about, unless they are help or a dry run.
func judge(call *rule.Call, u *tool.Use, verbs string, check func(invocation) rule.Finding) rule.Finding {
	if !word.Listed(verbs, u.Verb) || u.IsInert() {
		return rule.Finding{}
	}
	return check(invocation{u, call})
}

// earlier returns the git commands that stand before this one.
func (in invocation) earlier() []invocation {
	var found []invocation
	for _, cmd := range in.call.Earlier(in.Command) {
		if cmd.Name == "git" {
			found = append(found, invocation{in.call.Use(cmd), in.call})
		}
	}
	return found
}

// repo returns the worktree that git works in and the real directory, or nil when that cannot be known.
func (in invocation) repo() (*gitrepo.Repo, string) {
	dir := in.RealGitDir()
	if dir == "" {
		return nil, ""
	}
	return in.call.Repo(dir), dir
}
