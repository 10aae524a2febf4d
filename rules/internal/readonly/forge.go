package readonly

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

const ghOutput = "--json= -q|--jq= -t|--template= -L|--limit= "

// A letter of gh is a flag to one verb and takes a value in another, so those verbs have forms of their own.
var forgeForms = []form{
	{
		names: "gh", global: "-R|--repo=", operands: words, patterns: "-S", check: checkForge,
		verbs: `pr list|view|diff|checks|status, issue list|view|status, run view|watch, workflow view, release|repo|ruleset|project list|view,
			label|cache|extension|org|alias list, status`,
		options: ghOutput + `-s|--state= -l|--label|--language= -A|--author= -a|--assignee|--attempt= -S|--search= -B|--base= -H|--head= -b|--branch= -j|--job=
			-m|--milestone= --mention= --app= --owner= -o|--org= --sort= -O|--order= -i|--interval= -r|--ref= -k|--key= -e|--exclude= --topic= --visibility=
			--format= --color= -c|--comments|--conflict-status --log --log-failed -v|--verbose --name-only --patch --watch --fail-fast --compact --required
			--exit-status -d|--draft -y|--yaml --exclude-drafts --exclude-pre-releases --source --fork --archived --no-archived --closed`,
	},
	{
		names: "gh", global: "-R|--repo=", verbs: "run|workflow list", check: checkForge,
		options: ghOutput + "-a|--all -b|--branch= -c|--commit= -e|--event= -s|--status= -u|--user= -w|--workflow= --created=",
	},
	{names: "gh", global: "-R|--repo=", verbs: "secret list", options: ghOutput + "-a|--app= -e|--env= -o|--org= -u|--user", check: checkForge},
	{
		names: "gh", global: "-R|--repo=", verbs: "search repos|issues|prs|code|commits", operands: words, check: checkForge,
		options: ghOutput + `--state= --label= --author= --assignee= --mentions= --involves= --commenter= --comments= -B|--base= -H|--head= --milestone= --owner=
			--language= --topic= --stars= --filename= --extension= --match= --sort= --order= --created= --updated= --closed= --merged-at= --review=
			--review-requested= --reviewed-by= --checks= --visibility= --draft --merged --archived --include-prs`,
	},
	{names: "gh glab", verbs: "auth status"},
	{
		names: "gh glab", verbs: "api", operands: words, most: 1, check: checkAPI,
		options: "-X|--method= -q|--jq= -t|--template= -H|--header= -f|--raw-field= -F|--field= -i|--include --paginate --slurp --silent",
	},
	{
		names: "glab", global: "-R|--repo=", operands: words, check: checkForge,
		verbs: "mr list|diff|issues|approvers, issue|release|repo|incident list, ci|pipeline list|status|get|trace, label|schedule list",
		options: `-F|-O|--output= -P|--per-page= -p|--page= -a|--assignee= --author= --reviewer= -l|--label= --search= -b|--branch= -s|--status= -A|--all
			-c|--comments|--closed -M|--merged -d|--draft --color= --source-branch= --target-branch=`,
	},
	{
		// Here -s is a flag, and could hide -w, which starts a browser.
		names: "glab", global: "-R|--repo=", verbs: "mr|issue|release|repo|incident|ci|pipeline view", operands: words, check: checkForge,
		options: "-F|--output= -P|--per-page= -p|--page= -b|--branch= -c|--comments -s|--system-logs",
	},
}

// checkForge keeps requests to the forge that the user has logged in to.
func checkForge(_ *Checker, cmd *word.Command, args word.Args) error {
	repos := args.Values("-R")
	for i, w := range slices.Concat(repos, args.Operands) {
		// In gh's HOST/OWNER/REPO the host needs no dot.
		isRepo := cmd.Name == "gh" && (i < len(repos) || cmd.Args[0].Text == "repo")
		ownHost := strings.HasPrefix(w.Text, "https://github.com/") || strings.HasPrefix(w.Text, "https://gitlab.com/")
		first, _, _ := strings.Cut(w.Text, "/")
		namesHost := strings.Contains(w.Text, "://") || strings.Contains(w.Text, "@") && strings.Contains(w.Text, ":") ||
			(isRepo || strings.Contains(first, ".")) && strings.Count(w.Text, "/") > 1
		if err := objectIf(namesHost && !ownHost || !isPlainText(w), "it could contact an arbitrary host"); err != nil {
			return err
		}
	}
	query := word.Join(" ", args.Values("-q")...)
	return cmp.Or(objectIf(!query.Known(), "the query is unknown"), checkQuery(query.Text))
}

func checkAPI(c *Checker, cmd *word.Command, args word.Args) error {
	fields := word.Join(" ", args.Values("-f", "-F")...)
	isGet := args.Text("-X") == "GET" || !args.Has("-X", "-f", "-F")
	headers := strings.ToLower(word.Join(" ", args.Values("-H")...).Text)
	return cmp.Or(
		objectIf(!isGet || strings.Contains(headers, "override") || strings.Contains(headers, word.HoleMark), "the request is not a GET"),
		objectIf(!fields.Known() || strings.Contains(fields.Text, "=@"), "a field could send a file"),
		objectIf(strings.Contains(args.Operand(0), "variables") && cmd.Name == "glab", "it prints the project's secrets"),
		checkForge(c, cmd, args))
}
