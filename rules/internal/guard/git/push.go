package git

import (
	"cmp"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"example.com/hookkit/rules/internal/catalog/git"
	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// refspecs returns those on the command line, or else one that -c configures.
func (in invocation) refspecs() []word.Word {
	if configured, ok := git.Setting(in.Use, "remote."+in.remote()+".push"); ok && len(in.Operands) < 2 {
		return []word.Word{configured}
	}
	return in.After(1)
}

func (in invocation) remote() string {
	if len(in.Operands) == 0 {
		return "origin"
	}
	return in.Operand(0)
}

var forcePush = rule.Rule{
	Text: rule.Text{
		ID:      "git.force-push",
		Reason:  "A force push erases whatever others have pushed to the branch.",
		Advice:  "Push with a lease, which fails if the remote has commits that you have not seen",
		Instead: "git push --force-with-lease",
		Remedies: []tool.Remedy{
			{Drop: "-f --mirror", From: "push", To: "push --force-with-lease"},
			{Run: "TOOL push --force-with-lease"},
		},
		Block: []string{
			"git push --force origin main", "git push -uf origin topic",
			"git push origin +topic", "git push --mirror",
		},
		Pass: []string{
			"git push origin fix/force-logout", "git push --dry-run --force",
			"git push -o -f origin topic",
		},
	},
	Program: "git",
	Command: func(call *rule.Call, u *tool.Use) rule.Finding { return judge(call, u, "push", forces) },
}

func forces(in invocation) rule.Finding {
	mirror, _ := git.Setting(in.Use, "remote."+in.remote()+".mirror")
	if !slices.ContainsFunc(in.updates(), func(update refUpdate) bool { return update.forced }) {
		return rule.When(in.Has("-f --mirror") || mirror.Text == "true")
	}
	leased := word.Literal("push --force-with-lease").Fields(" ")
	for _, arg := range in.Rest {
		if strings.HasPrefix(arg.Text, "+") {
			arg = arg.Tail(1)
		}
		leased = append(leased, arg)
	}
	return rule.Finding{Matched: true, Instead: leased}
}

// A refUpdate is what a push does to one branch.
type refUpdate struct {
	source, destination string
	deletes, forced     bool
}

// updates returns the branches that the refspecs name.
func (in invocation) updates() []refUpdate {
	var updates []refUpdate
	for _, spec := range in.refspecs() {
		source, destination, hasBoth := strings.Cut(strings.TrimPrefix(spec.Text, "+"), ":")
		if !hasBoth {
			destination = source
		}
		lacksSource := hasBoth && source == "" && destination != ""
		updates = append(updates, refUpdate{
			source: branchName(source), destination: branchName(destination),
			deletes: in.Has("-d") || lacksSource, forced: strings.HasPrefix(spec.Text, "+"),
		})
	}
	return updates
}

func branchName(ref string) string {
	return strings.TrimPrefix(strings.TrimPrefix(ref, "refs/heads/"), "heads/")
}

var deleteDefaultBranch = rule.Rule{
	Text: rule.Text{
		ID:      "git.delete-default-branch",
		Reason:  "This deletes the branch that everyone else works from.",
		Advice:  "Delete only topic branches",
		Instead: "git push origin --delete topic",
		Block:   []string{"git push origin --delete main", "git push origin :refs/heads/master"},
		Pass:    []string{"git push origin :old-topic", "git push origin topic:main"},
	},
	Program: "git",
	Command: func(call *rule.Call, u *tool.Use) rule.Finding { return judge(call, u, "push", deletesDefaultBranch) },
}

func deletesDefaultBranch(in invocation) rule.Finding {
	return rule.When(slices.ContainsFunc(in.updates(), func(update refUpdate) bool {
		return update.deletes && in.isDefaultBranch(update.destination)
	}))
}

func (in invocation) isDefaultBranch(branch string) bool {
	if word.Listed("main master trunk", branch) {
		return true
	}
	repo, _ := in.repo()
	return repo != nil && repo.DefaultBranch(in.remote()) == branch
}

// Pushed yields each branch that a push changes, and whether that is the agent's own: one that is
// pushed under its own name, and is none of those that a team shares.
func Pushed(call *rule.Call, u *tool.Use) iter.Seq2[string, bool] {
	const shared = "develop development dev staging production prod release stable gh-pages"
	return func(yield func(string, bool) bool) {
		in := invocation{u, call}
		updates, err := in.resolvedUpdates()
		if err != nil || in.Has("--tags") {
			updates = append(updates, refUpdate{destination: "*"})
		}
		for _, update := range updates {
			branch := update.destination
			fits := func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, branch) }
			isShared := in.isDefaultBranch(branch) || word.Listed(shared, branch) ||
				slices.ContainsFunc(call.Policy.ProtectedBranches, fits)
			if !yield(branch, update.source == branch && !update.deletes && !isShared) {
				return
			}
		}
	}
}

// The rules here apply to the branches that a policy lists.

var protectedBranch = rule.Rule{
	Text: rule.Text{
		ID:      "git.protected-branch",
		Reason:  "The policy's protected_branches may be neither rewritten nor deleted on a remote.",
		Advice:  "Add a commit that undoes the change, and push that",
		Instead: "git revert HEAD",
		Pass:    []string{"git push --force-with-lease origin release/1.2"},
	},
	Program: "git",
	Command: func(call *rule.Call, u *tool.Use) rule.Finding {
		return judge(call, u, "push", rewritesProtectedBranch)
	},
}

func rewritesProtectedBranch(in invocation) rule.Finding {
	return in.pushes(in.call.Policy.ProtectedBranches, func(update refUpdate) []string {
		if update.deletes || update.forced || in.Has("-f --force-with-lease --mirror --prune") {
			return []string{update.destination}
		}
		return nil
	})
}

var neverPush = rule.Rule{
	Text: rule.Text{
		ID:      "git.never-push",
		Reason:  "The policy's never_push branches stay on this machine.",
		Advice:  "Commit locally, and leave the pushing to whoever merges",
		Instead: "git commit -m 'Finish the task'",
		Pass:    []string{"git push origin agents/w1"},
	},
	Program: "git",
	Command: func(call *rule.Call, u *tool.Use) rule.Finding { return judge(call, u, "push", pushesLocalBranch) },
}

func pushesLocalBranch(in invocation) rule.Finding {
	return in.pushes(in.call.Policy.NeverPush, func(update refUpdate) []string {
		return []string{update.source, update.destination}
	})
}

// pushes matches a push for which one of the affected branches fits a pattern.
func (in invocation) pushes(patterns []string, affected func(refUpdate) []string) rule.Finding {
	if len(patterns) == 0 {
		return rule.Finding{}
	}
	updates, err := in.resolvedUpdates()
	if err != nil {
		return rule.Because("Which branches it pushes is unknown: " + err.Error() + ".")
	}
	for _, update := range updates {
		for _, branch := range affected(update) {
			fits := func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, branch) }
			if branch != "" && slices.ContainsFunc(patterns, fits) {
				return rule.Because("It pushes to " + branch + ".")
			}
		}
	}
	return rule.Finding{}
}

// resolvedUpdates names each branch that the push means by HEAD, by a wildcard or by saying nothing.
func (in invocation) resolvedUpdates() ([]refUpdate, error) {
	updates := in.updates()
	switch {
	case in.Has("--all --mirror"):
		updates = []refUpdate{{source: "*", destination: "*"}}
	case len(updates) == 0 && !in.Has("--tags"):
		updates = []refUpdate{{source: "HEAD", destination: in.upstream()}}
	}
	var resolved []refUpdate
	for _, update := range updates {
		if update.source == "" && update.destination == "" {
			update.source, update.destination = "*", "*" // the refspec ":"
		}
		prefix, _, isWild := strings.Cut(update.source, "*")
		if !isWild {
			update.source, update.destination = in.orCurrent(update.source), in.orCurrent(update.destination)
			resolved = append(resolved, update)
			continue
		}
		branches, err := in.localBranches()
		if err != nil {
			return nil, err
		}
		for _, branch := range branches {
			if rest, ok := strings.CutPrefix(branch, strings.TrimPrefix(prefix, "refs/")); ok {
				destination, _, _ := strings.Cut(strings.TrimPrefix(update.destination, "refs/"), "*")
				destination += rest
				resolved = append(resolved, refUpdate{source: branch, destination: destination, forced: update.forced})
			}
		}
	}
	return resolved, nil
}

// orCurrent takes a name that is only known at run time for the current branch, which it nearly always is.
func (in invocation) orCurrent(name string) string {
	revision, _, _ := strings.Cut(strings.ReplaceAll(name, "^", "~"), "~")
	if revision != "HEAD" && revision != "@" && revision != word.HoleMark {
		return revision
	}
	if switched := in.switchedTo(); len(switched) > 0 {
		return switched[len(switched)-1]
	}
	if repo, _ := in.repo(); repo != nil {
		return repo.Branch()
	}
	return ""
}

// switchedTo returns the branches that the script has checked out before this command.
func (in invocation) switchedTo() []string {
	var branches []string
	for _, earlier := range in.earlier() {
		if !word.Listed("checkout switch", earlier.Verb) || earlier.IsInert() {
			continue
		}
		hasOneName := len(earlier.Operands) == 1 && earlier.DashDash != 0 && earlier.Operand(0) != "-"
		if created := earlier.Text("-b -B -c -C --orphan"); created != "" {
			branches = append(branches, created)
		} else if hasOneName && !earlier.looksLikePath(earlier.Operands[0]) {
			branches = append(branches, earlier.Operand(0))
		}
	}
	return branches
}

// upstream returns where a bare git push goes.
func (in invocation) upstream() string {
	repo, _ := in.repo()
	if repo == nil {
		return "HEAD"
	}
	setting := func(name string) string { return gitrepo.Setting(in.call.Places.Facts, repo.Root, name) }
	if !word.Listed("upstream tracking", setting("push.default")) {
		return "HEAD"
	}
	return cmp.Or(branchName(setting("branch."+in.orCurrent("HEAD")+".merge")), "HEAD")
}

func (in invocation) localBranches() ([]string, error) {
	repo, _ := in.repo()
	if repo == nil {
		return nil, errors.New("the repository cannot be checked from here")
	}
	branches, err := repo.Branches()
	return append(branches, in.switchedTo()...), err
}
