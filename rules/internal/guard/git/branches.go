package git

import (
	"errors"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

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
	settings, _ := repo.Config(`^(push\.default|branch\..*\.merge)$`)
	mode, merge := "", "HEAD"
	for _, setting := range settings {
		switch setting[0] {
		case "push.default":
			mode = setting[1]
		case "branch." + in.orCurrent("HEAD") + ".merge":
			merge = branchName(setting[1])
		}
	}
	if mode == "upstream" || mode == "tracking" {
		return merge
	}
	return "HEAD"
}

func (in invocation) localBranches() ([]string, error) {
	repo, _ := in.repo()
	if repo == nil {
		return nil, errors.New("the repository cannot be checked from here")
	}
	branches, err := repo.Branches()
	return append(branches, in.switchedTo()...), err
}
