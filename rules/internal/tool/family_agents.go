package tool

import (
	"slices"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

// agentFamily has the tools that are made for coding agents: rtk shortens other programs' output, and bd tracks issues.
var agentFamily = family{tools: []Tool{
	{
		Names: "rtk", Options: "-v|--verbose -u|--ultra-compact", Queries: usual, Relays: true,
		Allows: "TOOL git status", Asks: "TOOL init -g", Blocks: wipingHome,
		Subcommands: []Tool{
			{
				Verbs: []string{"read"}, Options: "-l|--level= -m|--max-lines= --tail-lines= -n|--line-numbers",
				Takes: files, Effect: effect.Print,
			},
			{Verbs: []string{"json|log"}, Options: "-d|--depth=", Takes: files, Effect: effect.Print},
			{
				Verbs: []string{"gain"}, Options: "--history --graph --daily --weekly --monthly --all --format=",
				Takes: nothing,
			},
			{Verbs: []string{"env|init|config|run|hook|trust"}},
			{Verbs: []string{"proxy"}, Takes: names, Wraps: &plain, Does: runsSomething},
			{
				Verbs: []string{"test|err|summary"}, Takes: names, Wraps: &Wrapper{Joins: true},
				Runs: runsShortened, Does: runsSomething,
			},
			{Syntax: getopt.InOrder, Takes: names, Wraps: &plain, Runs: runsShortened, Does: runsSomething},
		},
	},
	{
		Names: "bd", Options: "--json -q|--quiet -v|--verbose --no-daemon --readonly", Queries: usual + " version",
		HelpAfter: []string{"*", "dep|label|epic|comments *"},
		Allows:    "TOOL list --status open", Asks: "TOOL close shop-1",
		Subcommands: []Tool{
			{
				Verbs: []string{
					"show|list|ready|blocked|search|query|count|stats|status|stale|children|info|where",
					"dep tree|list|cycles", "label list|list-all", "epic status",
				},
				Options: `-s|--status= -p|--priority= -t|--type= -a|--assignee= -l|--label= --label-any= -n|--limit=
					--id= --parent= --title= --title-contains= --desc-contains= --sort= -r|--reverse --all --long
					--short --pretty --tree --flat --ready -u|--unassigned --no-assignee --no-pager --children --refs
					--thread --days= --direction= --max-depth= --priority-min= --priority-max= --created-after=
					--updated-after=`,
				Takes: names,
			},
			{Verbs: []string{"comments add"}},
			{Verbs: []string{"comments"}, Takes: names, Most: 1},
		},
	},
}}

func runsSomething(u *Use) error {
	return doubtIf(!u.Wraps, u.Name+" runs no command that can be checked")
}

// runsShortened follows a command whose output rtk rewrites.
func runsShortened(u *Use, p sh.Process) {
	argv := u.Operands
	if !u.Script.exact {
		u.wrap(p, argv)
		return
	}
	if u.Operand(0) == "grep" && u.Stdin.Text == "" {
		argv = slices.Concat(argv[:1], []Word{word.Literal("-r")}, argv[1:]) // some versions always descend
	}
	if u.wrap(p, argv); p.Heard() {
		p.PrintLine(word.Derived("$(" + u.Source + ")"))
	}
}
