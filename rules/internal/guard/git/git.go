// Package git holds the rules that protect uncommitted work and shared history.
package git

import (
	"path"

	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// Rules is the pack.
var Rules = []*rule.Rule{
	&protectedBranch, &neverPush, &forcePush, &deleteDefaultBranch, &resetHard, &resetMerge, &clean, &discard, &stashDrop, &foreignStash, &worktreeRemove,
	&expireHistory, &rewriteHistory, &branchDelete, &noVerify,
}

// An invocation is a git command with its subcommand's options parsed.
type invocation struct {
	word.Args
	git  sh.GitCall
	call *rule.Call
	cmd  *word.Command
}

// parse reports false for another subcommand, and for help.
func parse(call *rule.Call, cmd *word.Command, subcommands, options string) (invocation, bool) {
	git := sh.ParseGit(cmd)
	if !word.Listed(subcommands, git.Subcommand) {
		return invocation{}, false
	}
	args := word.ParseArgs(options, git.Args)
	return invocation{Args: args, git: git, call: call, cmd: cmd}, !args.Has("-h") && !git.Global.Has("-h")
}

// repo returns the worktree that git works in and the real directory, or nil when that cannot be known.
func (in invocation) repo() (*gitrepo.Repo, string) {
	dir := in.git.Dir
	if in.cmd.Remote != nil || in.git.Relocated || !dir.Known() || dir.Wild() || !path.IsAbs(dir.Text) {
		return nil, ""
	}
	resolved := machine.RealPath(in.call.Places.Facts, dir.Text)
	return in.call.Repo(resolved), resolved
}
