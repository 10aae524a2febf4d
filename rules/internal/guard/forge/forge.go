// Package forge holds the rules that protect repositories, releases and published packages.
package forge

import (
	"strings"

	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/word"
)

const forgeNames = "gh glab"

var (
	forge = rule.Tool{
		Names:   forgeNames,
		Options: "-R|--repo= -X|--method= -H|--header= -f|--raw-field= -F|--field= -q|--jq= -t|--template= --hostname= --input=",
	}
	registries = rule.Tool{Names: "npm pnpm yarn cargo gem dotnet", Options: "--registry= --otp= -w|--workspace=", Harmless: "--dry-run --undo -h"}
)

// Rules is the pack.
var Rules = []*rule.Rule{
	{
		ID:      "forge.delete-repository",
		Reason:  "This deletes the repository, with its issues and pull requests.",
		Advice:  "Archive it, which can be undone",
		Instead: "gh repo archive example-org/shop",
		Uses:    []rule.Use{{Tool: &forge, Lines: "repo|project delete"}},
		Block:   []string{"gh repo delete example-org/shop --yes", "glab repo delete shop"},
		Pass:    []string{"gh repo delete --help", "gh pr merge 12 --delete-branch"},
	},
	{
		ID:      "forge.delete-release",
		Reason:  "This deletes a release or its files, which others download.",
		Advice:  "Turn it back into a draft",
		Instead: "gh release edit v1.2.0 --draft",
		Uses:    []rule.Use{{Tool: &forge, Lines: "release delete|delete-asset"}},
		Block:   []string{"gh release delete v1.2.0 --cleanup-tag", "glab release delete v1.2.0"},
		Pass:    []string{"gh release list"},
	},
	{
		ID:       "forge.api-delete",
		Reason:   "A raw DELETE request asks for no confirmation, and can remove anything that the token can.",
		Advice:   "Use the subcommand for the job, or ask the user. To look first",
		Instead:  "gh api repos/example-org/shop",
		Programs: forgeNames,
		Command: func(_ *rule.Call, cmd *word.Command) rule.Finding {
			args, ok := forge.Parse(cmd)
			return rule.When(ok && args.Operand(0) == "api" && strings.EqualFold(strings.TrimPrefix(args.Text("-X"), "="), "DELETE"))
		},
		Block: []string{"gh api -X DELETE repos/example-org/shop", "glab api projects/7 --method=delete"},
		Pass:  []string{"gh api -X POST repos/example-org/shop/issues -f title=DELETE"},
	},
	{
		ID:      "forge.unpublish",
		Reason:  "Unpublishing breaks everyone who depends on the version, and its number cannot be used again.",
		Advice:  "Deprecate it, and publish a fix",
		Instead: "npm deprecate shop@1.2.0 'Use 1.2.1'",
		Uses:    []rule.Use{{Tool: &registries, Lines: "unpublish|yank\n nuget delete"}},
		Block:   []string{"npm unpublish shop@1.2.0 --force", "gem yank shop -v 1.2.0", "cargo yank --version 1.2.0"},
		Pass:    []string{"npm unpublish shop@1.2.0 --dry-run", "npm uninstall shop"},
	},
}
