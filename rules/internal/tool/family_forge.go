package tool

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/lang/filter"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

const (
	ghOutput   = "--json= -q|--jq= -t|--template= -L|--limit= "
	apiOptions = "-X|--method= -q|--jq= -t|--template= -H|--header= -f|--raw-field= -F|--field= -i|--include " +
		"--paginate --slurp --silent"
	apiOpaque    = "--hostname= --input="
	forgeQueries = usual + " version"
	// Any other word could be an alias, which gh and glab run with --help as its argument.
	forgeGroups = "alias|api|attestation|auth|browse|cache|ci|codespace|completion|config|gist|gpg-key|incident|" +
		"issue|label|mr|org|pipeline|pr|project|release|repo|ruleset|run|schedule|search|secret|snippet|ssh-key|" +
		"status|variable|workflow"
)

var (
	forgeHelp    = []string{forgeGroups, forgeGroups + " *"}
	forgeDangers = []Danger{
		{Rule: "forge.delete-repository", Lines: []string{"repo|project delete"}},
		{Rule: "forge.delete-release", Lines: []string{"release delete|delete-asset"}},
	}
)

// forgeFamily has the clients of GitHub and GitLab. A letter is a flag to one of their
// verbs and takes a value in another, so such verbs are described apart.
var forgeFamily = family{rules: forgeRules, tools: []Tool{
	{
		Names: "gh", Options: "-R|--repo=", Opaque: "--yes", Inert: "-h", Queries: forgeQueries, HelpAfter: forgeHelp,
		Does: staysOnForge, Dangers: forgeDangers, Secrets: "secret -b= --body=",
		Allows: "TOOL pr view 12", Asks: "TOOL auth status -t", Blocks: "TOOL gist create .env",
		Passes: "TOOL repo delete -h", Reveals: forgeSecrets,
		Subcommands: []Tool{
			{
				Verbs: []string{
					"pr list|view|diff|checks|status", "issue list|view|status", "run view|watch", "workflow view",
					"release|repo|ruleset|project list|view", "label|cache|extension|org|alias list", "status",
				},
				Options: ghOutput + `-s|--state= -l|--label|--language= -A|--author= -a|--assignee|--attempt=
					-S|--search= -B|--base= -H|--head= -b|--branch= -j|--job= -m|--milestone= --mention= --app= --owner=
					-o|--org= --sort= -O|--order= -i|--interval= -r|--ref= -k|--key= -e|--exclude= --topic=
					--visibility= --format= --color= -c|--comments|--conflict-status --log --log-failed -v|--verbose
					--name-only --patch --watch --fail-fast --compact --required --exit-status -d|--draft -y|--yaml
					--exclude-drafts --exclude-pre-releases --source --fork --archived --no-archived --closed`,
				Takes: names, Dashed: "-S", Prints: printsForgeField,
			},
			{
				Verbs: []string{"run|workflow list"}, Takes: nothing, Prints: printsForgeField,
				Options: ghOutput + `-a|--all -b|--branch= -c|--commit= -e|--event= -s|--status= -u|--user=
					-w|--workflow= --created=`,
			},
			{
				Verbs: []string{"secret list"}, Options: ghOutput + "-a|--app= -e|--env= -o|--org= -u|--user",
				Takes: nothing,
			},
			{
				Verbs: []string{"search repos|issues|prs|code|commits"}, Takes: names,
				Options: ghOutput + `--state= --label= --author= --assignee= --mentions= --involves= --commenter=
					--comments= -B|--base= -H|--head= --milestone= --owner= --language= --topic= --stars= --filename=
					--extension= --match= --sort= --order= --created= --updated= --closed= --merged-at= --review=
					--review-requested= --reviewed-by= --checks= --visibility= --draft --merged --archived
					--include-prs`,
			},
			{Verbs: []string{"auth status"}, Takes: nothing},
			{
				Verbs: []string{"api"}, Options: apiOptions, Opaque: apiOpaque, Takes: names, Most: 1, Does: callsAPI,
				Prints: printsResponse,
			},
			{
				Verbs:  []string{"gist create|new|edit"},
				Opaque: "-d|--desc= -f|--filename= -a|--add= -p|--public -w|--web",
				Effect: effect.Copy, Input: effect.Copy, Values: []Value{{"-a", effect.Copy}},
			},
			{
				Verbs: []string{"release create|upload"}, Opaque: "-t|--title= -n|--notes= -F|--notes-file= --target=",
				Effect: effect.Copy, Program: true, Values: []Value{{"-F", effect.Copy}},
			},
			{
				Verbs:  []string{"issue|pr create|comment|edit|review|merge"},
				Opaque: "-t|--title= -b|--body= -F|--body-file=", Values: []Value{{"-F", effect.Copy}},
			},
			{
				Verbs: []string{"codespace|cs ssh"}, Opaque: "-c|--codespace= --profile= --server-port=",
				Runs: runsInCodespace,
			},
		},
	},
	{
		Names: "glab", Options: "-R|--repo=", Opaque: "-y|--yes", Inert: "-h", Queries: forgeQueries,
		HelpAfter: forgeHelp,
		Does:      staysOnForge, Dangers: forgeDangers,
		Allows: "TOOL mr list", Asks: "TOOL api projects/7/variables", Blocks: "TOOL repo delete shop -y",
		Subcommands: []Tool{
			{
				Verbs: []string{
					"mr list|diff|issues|approvers", "issue|release|repo|incident|label|schedule list",
					"ci|pipeline list|status|get|trace",
				},
				Options: `-F|-O|--output= -P|--per-page= -p|--page= -a|--assignee= --author= --reviewer= -l|--label=
					--search= -b|--branch= -s|--status= -A|--all -c|--comments|--closed -M|--merged -d|--draft --color=
					--source-branch= --target-branch=`,
				Takes: names,
			},
			{
				// Here -s is a flag, and could hide -w, which starts a browser.
				Verbs: []string{"mr|issue|release|repo|incident|ci|pipeline view"}, Takes: names,
				Options: "-F|--output= -P|--per-page= -p|--page= -b|--branch= -c|--comments -s|--system-logs",
			},
			{Verbs: []string{"auth status"}, Takes: nothing},
			{
				Verbs: []string{"api"}, Options: apiOptions, Opaque: apiOpaque, Takes: names, Most: 1, Does: callsAPI,
				Prints: printsResponse,
			},
			{
				Verbs:  []string{"snippet create"},
				Opaque: "-t|--title= -d|--description= -f|--filename= -v|--visibility=",
				Effect: effect.Copy, Input: effect.Copy,
			},
		},
	},
}}

var forgeRules = []Rule{
	{
		ID:      "forge.delete-repository",
		Reason:  "This deletes the repository, with its issues and pull requests.",
		Advice:  "Archive it, which can be undone",
		Instead: "gh repo archive example-org/shop",
		Block:   []string{"gh repo delete example-org/shop --yes", "glab repo delete shop"},
		Pass:    []string{"gh repo delete --help", "gh pr merge 12 --delete-branch"},
	},
	{
		ID:      "forge.delete-release",
		Reason:  "This deletes a release or its files, which others download.",
		Advice:  "Turn it back into a draft",
		Instead: "gh release edit v1.2.0 --draft",
		Block:   []string{"gh release delete v1.2.0 --cleanup-tag", "glab release delete v1.2.0"},
		Pass:    []string{"gh release list"},
	},
	{
		ID:      "forge.api-delete",
		Reason:  "A raw request to delete asks for no confirmation, and can remove anything that the token can.",
		Advice:  "Use the subcommand for the job, or ask the user. To look first",
		Instead: "gh api repos/example-org/shop",
		Block:   []string{"gh api -X DELETE repos/example-org/shop", "glab api projects/7 --method=delete"},
		Pass: []string{
			"gh api -X POST repos/example-org/shop/issues -f title=DELETE",
			"gh api -X DELETE repos/example-org/shop/issues/comments/7",
		},
	},
}

var forgeSecrets = []Danger{{Lines: []string{"auth token", "auth status -t|--show-token"}}}

// staysOnForge keeps requests to the forge that the user has logged in to.
func staysOnForge(u *Use) error {
	repos := u.Values("-R")
	for i, w := range slices.Concat(repos, u.Operands) {
		isRepo := i < len(repos) || strings.HasPrefix(u.Verb, "repo ")
		if namesOtherHost(w.Text, isRepo && u.Name == "gh") || !u.Script.isPlain(w) {
			return errors.New("it could contact an arbitrary host")
		}
	}
	query := word.Join(" ", u.Values("-q")...)
	return cmp.Or(doubtIf(!query.Known(), "the query is unknown"), filter.CheckJq(query.Text))
}

// namesOtherHost knows that in gh's HOST/OWNER/REPO the host needs no dot.
func namesOtherHost(text string, isRepo bool) bool {
	first, _, _ := strings.Cut(text, "/")
	switch {
	case strings.HasPrefix(text, "https://github.com/"), strings.HasPrefix(text, "https://gitlab.com/"):
		return false
	case strings.Contains(text, "://"), strings.Contains(text, "@") && strings.Contains(text, ":"):
		return true
	}
	mayBeHost := isRepo || strings.Contains(first, ".")
	return mayBeHost && strings.Count(text, "/") > 1
}

func callsAPI(u *Use) error {
	u.add(effect.Copy, u.Values("--input")...)
	for _, field := range u.Values("-F") {
		if key, value, _ := strings.Cut(field.Text, "="); strings.HasPrefix(value, "@") {
			u.add(effect.Copy, field.Tail(len(key)+len("=@")))
		}
	}
	requestsFromForge(u)
	fields := word.Join(" ", u.Values("-f -F")...)
	headers := word.Join(" ", u.Values("-H")...)
	isGet := u.Text("-X") == "GET" || !u.Has("-X -f -F")
	mayOverride := !headers.Known() || strings.Contains(strings.ToLower(headers.Text), "override")
	return cmp.Or(
		doubtIf(!isGet && !asksGraphQL(u) || mayOverride, "the request is neither a GET nor a GraphQL query"),
		doubtIf(!onlyNumbersUnknown(fields) || strings.Contains(fields.Text, "=@"), "a field could send a file"),
		doubtIf(u.Name == "glab" && strings.Contains(u.Operand(0), "variables"), "it prints the project's secrets"))
}

func requestsFromForge(u *Use) {
	if len(u.Operands) == 0 {
		return
	}
	address := u.Operands[0]
	if !strings.Contains(address.Text, "://") {
		address = word.Join("/", word.Derived("the forge"), address)
	}
	body, found := u.queryField(u.Values("-f -F"))
	if !found {
		body = word.Join("", u.contents(u.Values("--input"))...)
	}
	method := strings.TrimPrefix(u.Text("-X --method"), "=")
	u.requests(cmp.Or(method, postIf(u.Has("-f -F --input"))), address, body)
}

func printsResponse(*Use) Output { return Output{Kind: Download} }

func runsInCodespace(u *Use, p sh.Process) { onHost(p, u.Program, u.Operands) }
