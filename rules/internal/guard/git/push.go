package git

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// refspecs returns those on the command line, or else one that -c configures.
func (in invocation) refspecs() []word.Word {
	if configured, ok := in.GitSetting("remote." + in.remote() + ".push"); ok && len(in.Operands) < 2 {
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
	mirror, _ := in.GitSetting("remote." + in.remote() + ".mirror")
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
