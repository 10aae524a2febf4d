package network

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/rules/internal/catalog/service"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/lang/filter"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

const (
	ghOutput   = "--json= -q|--jq= -t|--template= -L|--limit= "
	apiOptions = "-X|--method= -q|--jq= -t|--template= -H|--header= -f|--raw-field= -F|--field= -i|--include " +
		"--paginate --slurp --silent"
	// Any other word could be an alias, which gh and glab run with --help as its argument.
	forgeGroups = "alias|api|attestation|auth|browse|cache|ci|codespace|completion|config|gist|gpg-key|incident|" +
		"issue|label|mr|org|pipeline|pr|project|release|repo|ruleset|run|schedule|search|secret|snippet|ssh-key|" +
		"status|variable|workflow"
)

// The two clients have these in common. A list in a shared record needs a name of its own, or the
// record is built each time that a hook starts.
var (
	forgeHelp   = []string{forgeGroups, forgeGroups + " *"}
	tokenLines  = []string{"auth token", "auth status -t|--show-token"}
	statusVerbs = []string{"auth status"}
	apiVerbs    = []string{"api"}

	forgeGrammar = tool.Grammar{Help: tool.Usual + " version", Inert: "-h", Options: "-R|--repo=",
		HelpAfter: forgeHelp, Opaque: "-y|--yes"}
	showsToken  = tool.Danger{Rule: tool.PrintsSecret, Lines: tokenLines}
	forgeStatus = tool.Tool{
		Verbs: statusVerbs, Grammar: tool.Grammar{Opaque: "-t|--show-token"},
		Effects: tool.Effects{Operands: tool.NoOperands},
	}
	forgeAPI = tool.Tool{
		Verbs: apiVerbs, Grammar: tool.Grammar{Options: apiOptions, Opaque: "--hostname= --input="},
		Effects: tool.Effects{Operands: tool.Names, Max: 1, Func: callsAPI},
		Prints:  tool.Prints{Shape: tool.Downloads},
	}
)

var changesForge = tool.Outside{
	Publishes: []string{"release create|upload", "gist|snippet create"},
	Changes: []string{
		"pr|mr merge|close|reopen|comment|note|review|approve", "release delete|edit", "workflow run",
		"issue create|edit|update|comment|note|close|reopen|delete|transfer",
		"repo create|delete|edit|rename|archive", "secret|variable set|delete",
	},
	Proposes: []string{"pr|mr create|edit|update|ready"},
}

// Forges has the clients of GitHub and GitLab. A letter is a flag to one of their
// verbs and takes a value in another, so such verbs are described apart.
var Forges = tool.Family{Rules: forgeRules, Tools: []tool.Tool{
	{
		Names: "gh", Traits: tool.Outward, Grammar: forgeGrammar,
		Effects: tool.Effects{Func: staysOnForge, StaysRemote: sparesCheckout},
		Dangers: []tool.Danger{
			{
				Rule: "forge.delete-repository", Lines: []string{"repo|project delete"},
				Remedies: []tool.Remedy{{From: "delete", To: "archive"}},
			}, {
				Rule: "forge.delete-release", Lines: []string{"release delete|delete-asset"},
				Remedies: []tool.Remedy{{
					When: "release delete", Drop: "--cleanup-tag -y --yes", From: "delete", To: "edit",
					Add: "--draft",
				}},
			},
			showsToken,
		},
		Outside: &changesForge,
		Subcommands: []tool.Tool{
			{
				Verbs: []string{
					"pr list|view|diff|checks|status", "issue list|view|status", "run view|watch", "workflow view",
					"release|repo|ruleset|project list|view", "label|cache|extension|org|alias list", "status",
				},
				Grammar: tool.Grammar{Dashed: "-S",
					Options: ghOutput + `-s|--state= -l|--label|--language= -A|--author=
						-a|--assignee|--attempt= -S|--search= -B|--base= -H|--head= -b|--branch= -j|--job=
						-m|--milestone= --mention= --app= --owner= -o|--org= --sort= -O|--order= -i|--interval=
						-r|--ref= -k|--key= -e|--exclude= --topic= --visibility= --format= --color=
						-c|--comments|--conflict-status --log --log-failed -v|--verbose --name-only --patch --watch
						--fail-fast --compact --required --exit-status -d|--draft -y|--yaml --exclude-drafts
						--exclude-pre-releases --source --fork --archived --no-archived --closed`},
				Effects: tool.Effects{Operands: tool.Names}, Prints: tool.Prints{Shape: printsForgeField},
			}, {
				Verbs: []string{"run|workflow list"},
				Grammar: tool.Grammar{Options: ghOutput + `-a|--all -b|--branch= -c|--commit= -e|--event=
					-s|--status= -u|--user= -w|--workflow= --created=`},
				Effects: tool.Effects{Operands: tool.NoOperands}, Prints: tool.Prints{Shape: printsForgeField},
			}, {
				Verbs:   []string{"secret list"},
				Grammar: tool.Grammar{Options: ghOutput + "-a|--app= -e|--env= -o|--org= -u|--user"},
				Effects: tool.Effects{Operands: tool.NoOperands},
			}, {
				Verbs: []string{"search repos|issues|prs|code|commits"},
				Grammar: tool.Grammar{Options: ghOutput + `--state= --label= --author= --assignee=
					--mentions= --involves= --commenter= --comments= -B|--base= -H|--head= --milestone= --owner=
					--language= --topic= --stars= --filename= --extension= --match= --sort= --order= --created=
					--updated= --closed= --merged-at= --review= --review-requested= --reviewed-by= --checks=
					--visibility= --draft --merged --archived --include-prs`},
				Effects: tool.Effects{Operands: tool.Names},
			},
			forgeStatus, forgeAPI,
			{
				Verbs:   []string{"gist create|new|edit"},
				Grammar: tool.Grammar{Opaque: "-d|--desc= -f|--filename= -a|--add= -p|--public -w|--web"},
				Effects: tool.Effects{Kind: effect.Copy, Input: effect.Copy, Values: tool.Values{effect.Copy: "-a"}},
			}, {
				Verbs:   []string{"release create|upload"},
				Grammar: tool.Grammar{Opaque: "-t|--title= -n|--notes= -F|--notes-file= --target="},
				Effects: tool.Effects{Kind: effect.Copy, Pattern: true, Values: tool.Values{effect.Copy: "-F"}},
			}, {
				Verbs:   []string{"issue|pr create|comment|edit|review|merge"},
				Grammar: tool.Grammar{Opaque: "-t|--title= -b|--body= -F|--body-file="},
				Effects: tool.Effects{Values: tool.Values{effect.Copy: "-F"}},
			}, {
				Verbs:   []string{"codespace|cs ssh"},
				Grammar: tool.Grammar{Opaque: "-c|--codespace= --profile= --server-port="},
				Runs:    tool.Runs{Func: tool.RunsRemotely},
			},
		},
		Examples: tool.Examples{Blocks: "TOOL gist create .env", Passes: "TOOL repo delete -h",
			Allows: "TOOL pr view 12", Asks: "TOOL auth status -t"},
	}, {
		Names: "glab", Traits: tool.Outward, Grammar: forgeGrammar,
		Effects: tool.Effects{Func: staysOnForge, StaysRemote: sparesCheckout},
		Dangers: []tool.Danger{
			{Rule: "forge.delete-repository", Lines: []string{"repo|project delete"}},
			{Rule: "forge.delete-release", Lines: []string{"release delete|delete-asset"}},
			showsToken,
		},
		Outside: &changesForge,
		Subcommands: []tool.Tool{
			{
				Verbs: []string{
					"mr list|diff|issues|approvers", "issue|release|repo|incident|label|schedule list",
					"ci|pipeline list|status|get|trace",
				},
				Grammar: tool.Grammar{Options: `-F|-O|--output= -P|--per-page= -p|--page= -a|--assignee=
					--author= --reviewer= -l|--label= --search= -b|--branch= -s|--status= -A|--all
					-c|--comments|--closed -M|--merged -d|--draft --color= --source-branch= --target-branch=`},
				Effects: tool.Effects{Operands: tool.Names},
			}, {
				// Here -s is a flag, and could hide -w, which starts a browser.
				Verbs: []string{"mr|issue|release|repo|incident|ci|pipeline view"},
				Grammar: tool.Grammar{
					Options: "-F|--output= -P|--per-page= -p|--page= -b|--branch= -c|--comments -s|--system-logs",
				},
				Effects: tool.Effects{Operands: tool.Names},
			},
			forgeStatus, forgeAPI,
			{
				Verbs:   []string{"snippet create"},
				Grammar: tool.Grammar{Opaque: "-t|--title= -d|--description= -f|--filename= -v|--visibility="},
				Effects: tool.Effects{Kind: effect.Copy, Input: effect.Copy},
			},
		},
		Examples: tool.Examples{Blocks: "TOOL repo delete shop -y", Allows: "TOOL mr list",
			Asks: "TOOL api projects/7/variables"},
	},
}}

var forgeRules = []tool.Rule{
	{
		ID:     "forge.delete-repository",
		Reason: "This deletes the repository, with its issues and pull requests.",
		Advice: "Archive it, which can be undone", Instead: "gh repo archive example-org/shop",
		Block: []string{"gh repo delete example-org/shop --yes", "glab repo delete shop"},
		Pass:  []string{"gh repo delete --help", "gh pr merge 12 --delete-branch"},
	}, {
		ID: "forge.delete-release", Reason: "This deletes a release or its files, which others download.",
		Advice: "Turn it back into a draft", Instead: "gh release edit v1.2.0 --draft",
		Block: []string{"gh release delete v1.2.0 --cleanup-tag", "glab release delete v1.2.0"},
		Pass:  []string{"gh release list"},
	}, {
		ID:       "forge.api-delete",
		Reason:   "A raw request to delete asks for no confirmation, and can remove anything that the token can.",
		Advice:   "Use the subcommand for the job, or ask the user. To look first",
		Instead:  "gh api repos/example-org/shop",
		Remedies: []tool.Remedy{{When: "!-f|-F|--input", Drop: "-X"}},
		Block:    []string{"gh api -X DELETE repos/example-org/shop", "glab api projects/7 --method=delete"},
		Pass: []string{
			"gh api -X POST repos/example-org/shop/issues -f title=DELETE",
			"gh api -X DELETE repos/example-org/shop/issues/comments/7",
		},
	},
}

// staysOnForge keeps requests to the forge that the user has logged in to.
func staysOnForge(u *tool.Use) error {
	repos := u.Values("-R")
	for i, w := range slices.Concat(repos, u.Operands) {
		isRepo := i < len(repos) || strings.HasPrefix(u.Verb, "repo ")
		if namesOtherHost(w.Text, isRepo && u.Name == "gh") || !u.Script.IsPlain(w) {
			return errors.New("it could contact an arbitrary host")
		}
	}
	query := word.Join(" ", u.Values("-q")...)
	return cmp.Or(tool.DoubtIf(!query.Known(), "the query is unknown"), filter.CheckJq(query.Text))
}

// sparesCheckout lists the verbs that neither run git nor download anything.
func sparesCheckout(u *tool.Use) bool {
	return u.FitsAny([]string{
		"api", "pr create|comment|edit|review|ready|list|view|diff|checks|status",
		"mr list|view|diff|note|comment|update|approve",
		"issue create|comment|note|edit|update|close|reopen|list|view|status",
		"run|workflow|ci|pipeline list|view|watch|status|run|rerun|retry|cancel",
		"release create|edit|upload|list|view",
	}, u.Words())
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

func callsAPI(u *tool.Use) error {
	u.Add(effect.Copy, u.Values("--input")...)
	for _, field := range u.Values("-F") {
		if key, value, _ := strings.Cut(field.Text, "="); strings.HasPrefix(value, "@") {
			u.Add(effect.Copy, field.Tail(len(key)+len("=@")))
		}
	}
	requestsFromForge(u)
	fields := word.Join(" ", u.Values("-f -F")...)
	headers := word.Join(" ", u.Values("-H")...)
	isGet := u.Text("-X") == "GET" || !u.Has("-X -f -F")
	mayOverride := !headers.Known() || strings.Contains(strings.ToLower(headers.Text), "override")
	return cmp.Or(
		tool.DoubtIf(!isGet && !asksGraphQL(u) || mayOverride, "the request is neither a GET nor a GraphQL query"),
		tool.DoubtIf(!word.LacksOnlyNumbers(fields) || strings.Contains(fields.Text, "=@"), "a field could send a file"),
		tool.DoubtIf(answerHoldsSecrets(u), "the answer may hold secrets"))
}

// answerHoldsSecrets looks at the resource that a request names, after its owner and before any
// file's path.
func answerHoldsSecrets(u *tool.Use) bool {
	const revealing = `*variables *triggers hooks hook *integrations services *schedules
		secure_files terraform client_keys secret-scanning authorizations application downloads *%*`
	if u.Operand(0) == "graphql" {
		query := strings.ToLower(word.Join(" ", u.Values("-f -F")...).Text)
		return u.Is("glab") && word.MatchAny("*variables* *token*", query)
	}
	route, _, _ := strings.Cut(u.Operand(0), "?")
	parts := strings.Split(strings.Trim(path.Clean("/"+route), "/"), "/")
	for i := 0; i < len(parts); i++ {
		switch part := strings.ToLower(parts[i]); {
		case part == "repos":
			i += 2
		case word.Listed("projects groups orgs users", part):
			i++
		case word.Listed("contents repository git branches compare commits labels releases", part):
			return secret.IsFile("/"+strings.TrimSuffix(route, "/raw"), "")
		case word.MatchAny(revealing, part):
			return true
		}
	}
	return false
}

func requestsFromForge(u *tool.Use) {
	if len(u.Operands) == 0 {
		return
	}
	address := u.Operands[0]
	if !strings.Contains(address.Text, "://") {
		address = word.Join("/", word.Derived("the forge"), address)
	}
	body, found := queryField(u, u.Values("-f -F"))
	if !found {
		body = word.Join("", u.Contents(u.Values("--input"))...)
	}
	method := strings.TrimPrefix(u.Text("-X --method"), "=")
	service.Request(u, cmp.Or(method, postIf(u.Has("-f -F --input"))), address, body)
	u.List.Requests[0].Forge = true
}

// printsForgeField describes a jq query that picks items, and then one field that the forge itself assigns.
func printsForgeField(u *tool.Use) tool.Output {
	const pathCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.[]"
	query := strings.TrimSuffix(strings.TrimSpace(u.Text("-q")), " // empty")
	for stage := range strings.SplitSeq(query, "|") {
		stage = strings.TrimSpace(stage)
		condition, selects := strings.CutPrefix(stage, "select(")
		onlySelects := selects && strings.IndexAny(condition, "()#") == len(condition)-1 &&
			strings.Count(condition, `"`)%2 == 0
		isPath := strings.HasPrefix(stage, ".") && strings.Trim(stage, pathCharacters) == ""
		if !onlySelects && !isPath && !word.Listed("first last", stage) {
			return tool.Output{}
		}
	}
	field := path.Ext(query)
	if word.Listed(".number .databaseId", field) {
		return tool.Output{Kind: tool.Numbers}
	}
	return tool.OutputIf(word.Listed(".headRefOid .baseRefOid .headSha .oid .nameWithOwner", field), tool.IDs)
}

// asksGraphQL reports whether a forge's client posts a GraphQL document that can only be a query.
func asksGraphQL(u *tool.Use) bool {
	mayChange := func(field word.Word) bool {
		document, isQuery := strings.CutPrefix(strings.ReplaceAll(field.Text, word.HoleMark, ""), "query=")
		// The client puts the branch's name, which may be any text, in the place of {branch}.
		holds := func(text string) bool { return strings.Contains(document, text) }
		mayDoMore := slices.ContainsFunc([]string{"mutation", "subscription", "{branch}", ":branch"}, holds)
		return field.Wild() || isQuery && mayDoMore
	}
	isPost := !u.Has("-X") || u.Text("-X") == "POST"
	return u.Operand(0) == "graphql" && isPost && !slices.ContainsFunc(u.Values("-f -F"), mayChange)
}
