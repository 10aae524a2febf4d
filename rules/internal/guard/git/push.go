package git

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/word"
)

const pushOptions = `-f|--force --force-with-lease=? --force-if-includes --mirror --all|--branches --tags --follow-tags --prune -d|--delete
	-n|--dry-run -u|--set-upstream -o|--push-option= --repo= --receive-pack|--exec= --recurse-submodules= --signed=? --no-verify`

func parsePush(call *rule.Call, cmd *word.Command) (invocation, bool) {
	push, ok := parse(call, cmd, "push", pushOptions)
	return push, ok && !push.Has("-n")
}

// refspecs returns those on the command line, or else one that -c configures.
func (in invocation) refspecs() []word.Word {
	if configured, ok := in.git.Config("remote." + in.remote() + ".push"); ok && len(in.Operands) < 2 {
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
	ID:       "git.force-push",
	Reason:   "A force push erases whatever others have pushed to the branch.",
	Advice:   "Push with a lease, which fails if the remote has commits that you have not seen",
	Instead:  "git push --force-with-lease",
	Programs: "git",
	Command: func(call *rule.Call, cmd *word.Command) rule.Finding {
		push, ok := parsePush(call, cmd)
		if !ok {
			return rule.Finding{}
		}
		mirror, _ := push.git.Config("remote." + push.remote() + ".mirror")
		return rule.When(push.Has("-f", "--mirror") || mirror.Text == "true" ||
			slices.ContainsFunc(push.refspecs(), func(spec word.Word) bool { return strings.HasPrefix(spec.Text, "+") }))
	},
	Block: []string{"git push --force origin main", "git push -uf origin topic", "git push origin +topic", "git push --mirror"},
	Pass:  []string{"git push origin fix/force-logout", "git push --dry-run --force", "git push -o -f origin topic"},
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
		updates = append(updates, refUpdate{
			source: branchName(source), destination: branchName(destination),
			deletes: in.Has("-d") || hasBoth && source == "" && destination != "", forced: strings.HasPrefix(spec.Text, "+"),
		})
	}
	return updates
}

func branchName(ref string) string {
	return strings.TrimPrefix(strings.TrimPrefix(ref, "refs/heads/"), "heads/")
}

var deleteDefaultBranch = rule.Rule{
	ID:       "git.delete-default-branch",
	Reason:   "This deletes the branch that everyone else works from.",
	Advice:   "Delete only topic branches",
	Instead:  "git push origin --delete topic",
	Programs: "git",
	Command: func(call *rule.Call, cmd *word.Command) rule.Finding {
		push, ok := parsePush(call, cmd)
		return rule.When(ok && slices.ContainsFunc(push.updates(), func(update refUpdate) bool {
			if !update.deletes {
				return false
			}
			repo, _ := push.repo()
			return word.Listed("main master trunk", update.destination) || repo != nil && repo.DefaultBranch(push.remote()) == update.destination
		}))
	},
	Block: []string{"git push origin --delete main", "git push origin :refs/heads/master"},
	Pass:  []string{"git push origin :old-topic", "git push origin topic:main"},
}
