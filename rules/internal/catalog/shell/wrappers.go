package shell

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// Wrappers has the programs whose job is to run another one on this machine.
var Wrappers = tool.Family{Tools: []tool.Tool{
	{
		Names: "xargs", Traits: tool.Interprets,
		Grammar: tool.Grammar{Syntax: getopt.GNU | getopt.InOrder,
			Options: `-0|--null -r|--no-run-if-empty -t|--verbose -d|--delimiter= -I= -i|--replace=? -L=
				-n|--max-args= -P|--max-procs=`,
			Opaque: "-x|--exit -a|--arg-file= -E= -e|--eof=? -J= -l|--max-lines=? -s|--max-chars= -R= -S= -o -p"},
		Effects: tool.Effects{Operands: tool.Wrapped, Func: echoesItems},
		Runs:    tool.Runs{Func: runsXargs},
		Examples: tool.Examples{Blocks: "TOOL -a .env echo", Passes: "export $(TOOL < .env)",
			Allows: "git ls-files | TOOL wc -l"},
	}, {
		Names: "timeout gtimeout",
		Grammar: tool.Grammar{Syntax: getopt.GNU, Leading: 1,
			Options: "-k|--kill-after= -s|--signal= --foreground --preserve-status"},
		Effects: tool.Effects{Operands: tool.Wrapped, Func: knowsDuration},
		Runs:    tool.Runs{As: tool.Argv}, Examples: tool.Examples{Allows: "TOOL 5 ls"},
	}, {
		Names: "env", Traits: tool.Interprets,
		Grammar: tool.Grammar{Syntax: getopt.GNU, Rewrite: dropLoneDash,
			Options: "-i|--ignore-environment -u|--unset=",
			Opaque:  "-C|--chdir= -S|--split-string= -a|--argv0= -P="},
		Effects:  tool.Effects{Operands: tool.Wrapped, Func: printsVariables},
		Runs:     tool.Runs{As: tool.Argv, Assigns: true, Dir: "-C", Func: runsEnv},
		Examples: tool.Examples{Blocks: "TOOL -S 'rm -rf' ~", Allows: "TOOL LANG=C ls", Asks: "TOOL"},
	}, {
		Names: "sudo doas pkexec run0", Traits: tool.Interprets | tool.Outward,
		Grammar: tool.Grammar{Syntax: getopt.GNU, Inert: "-l|--list -v|--validate -K -V -e|--edit",
			Opaque: `-u|--user= -g|--group= -h|--host= -p|--prompt= -C|--close-from= -D|--chdir=
				-R|--chroot= -r|--role= -t|--type= -T|--command-timeout= -U|--other-user= -E --preserve-env=?
				-H -i|--login -s|--shell -n -S -b -k -A`},
		Runs:     tool.Runs{As: tool.Argv, Assigns: true, OrShell: true, Dir: "-D"},
		Examples: tool.Examples{Passes: "TOOL -l rm -rf ~"},
	}, {
		Names:   "nice",
		Grammar: tool.Grammar{Syntax: getopt.GNU | getopt.Numeric, Options: "-n|--adjustment="},
		Effects: tool.Effects{Operands: tool.Wrapped}, Runs: tool.Runs{As: tool.Argv},
		Examples: tool.Examples{Allows: "TOOL -5 ls"},
	}, {
		Names:   "stdbuf",
		Grammar: tool.Grammar{Syntax: getopt.GNU, Options: "-i|--input= -o|--output= -e|--error="},
		Effects: tool.Effects{Operands: tool.Wrapped}, Runs: tool.Runs{As: tool.Argv},
		Examples: tool.Examples{Allows: "TOOL -oL ls"},
	}, {
		Names: "time gtime", Grammar: tool.Grammar{Options: "-p -v -l -f|--format= -o|--output="},
		Effects: tool.Effects{Operands: tool.Wrapped, Values: tool.Values{effect.Overwrite: "-o"}},
		Runs:    tool.Runs{As: tool.Argv}, Examples: tool.Examples{Blocks: `\TOOL -o ~/.zshrc ls`},
	}, {
		Names: `nohup setsid unbuffer chronic busybox toybox eatmydata fakeroot torsocks winpty
			valgrind firejail prlimit`,
		Runs: tool.Runs{As: tool.Argv}, Examples: tool.Examples{Asks: "TOOL ls"},
	},
	{Names: "proxychains proxychains4", Grammar: tool.Grammar{Opaque: "-f= -q"}, Runs: tool.Runs{As: tool.Argv}},
	{
		Names: "arch", Grammar: tool.Grammar{Syntax: getopt.SingleDash, Opaque: "-e= -d= -arm64 -x86_64"},
		Effects: tool.Effects{Operands: tool.NoOperands}, Runs: tool.Runs{As: tool.Argv},
	}, {
		Names:   "setpriv systemd-inhibit",
		Grammar: tool.Grammar{Opaque: "--reuid= --regid= --groups= --what= --who= --why= --mode="},
		Runs:    tool.Runs{As: tool.Argv},
	}, {
		Names:   "numactl",
		Grammar: tool.Grammar{Opaque: "-N|--cpunodebind= -m|--membind= -C|--physcpubind= -i|--interleave="},
		Runs:    tool.Runs{As: tool.Argv},
	},
	{Names: "cpulimit", Grammar: tool.Grammar{Opaque: "-l|--limit= -p= -e="}, Runs: tool.Runs{As: tool.Argv}},
	{
		Names: "perf",
		Subcommands: []tool.Tool{{
			Verbs: []string{"stat|record|trace"}, Grammar: tool.Grammar{Opaque: "-e= -o= -F= -r= -p= -C="},
			Runs: tool.Runs{As: tool.Argv},
		}},
	}, {
		Names: "ionice", Grammar: tool.Grammar{Inert: "-p|--pid=", Opaque: "-c|--class= -n|--classdata="},
		Runs: tool.Runs{As: tool.Argv},
	},
	{Names: "chrt taskset", Grammar: tool.Grammar{Leading: 1, Inert: "-p|--pid"}, Runs: tool.Runs{As: tool.Argv}},
	{Names: "caffeinate", Grammar: tool.Grammar{Opaque: "-t= -w="}, Runs: tool.Runs{As: tool.Argv}},
	{
		Names:   "strace ltrace",
		Grammar: tool.Grammar{Opaque: "-e= -o= -p= -s= -u= -E= -P= -a= -I= -S= -f -c"},
		Runs:    tool.Runs{As: tool.Argv},
	}, {
		Names: "flock",
		Grammar: tool.Grammar{Leading: 1,
			Opaque: "-w|--timeout|--wait= -E|--conflict-exit-code= -c|--command= -n -x -s"},
		Runs: tool.Runs{As: tool.Argv, Source: "-c"},
	}, {
		Names: "chroot", Grammar: tool.Grammar{Leading: 1, Opaque: "--userspec= --groups="},
		Runs: tool.Runs{As: tool.Argv, OrShell: true},
	}, {
		Names: "unshare nsenter", Grammar: tool.Grammar{Opaque: "-t|--target= -S|--setuid= -G|--setgid="},
		Runs: tool.Runs{As: tool.Argv},
	}, {
		Names: "systemd-run",
		Grammar: tool.Grammar{Opaque: `-u|--unit= -p|--property= -E|--setenv= --uid= --gid= --slice=
			--description= -M|--machine=`},
		Runs: tool.Runs{As: tool.Argv},
	}, {
		Names:   "xvfb-run",
		Grammar: tool.Grammar{Opaque: "-n|--server-num= -s|--server-args= -e|--error-file= -f|--auth-file= -a"},
		Runs:    tool.Runs{As: tool.Argv},
	},
	{Names: "gosu su-exec", Grammar: tool.Grammar{Leading: 1}, Runs: tool.Runs{As: tool.Argv}},
	{
		Names: "su runuser", Traits: tool.Interprets | tool.Outward,
		Grammar: tool.Grammar{Rewrite: dropLoneDash,
			Opaque: "-c|--command= -s|--shell= -g|--group= -G|--supp-group= -u|--user= -l|--login -m -p"},
		Runs:     tool.Runs{As: tool.Argv, Permutes: true, OrShell: true, Source: "-c", Func: runsAsUser},
		Examples: tool.Examples{Blocks: "TOOL - root -c 'rm -rf /'"},
	},
	{Names: "sg", Grammar: tool.Grammar{Leading: 1, Opaque: "-c="}, Runs: tool.Runs{As: tool.Joined, Source: "-c"}},
	{
		Names:    "script",
		Grammar:  tool.Grammar{Leading: 1, Opaque: "-c|--command= -T|--log-timing= -O|--log-out= -q -e -f"},
		Runs:     tool.Runs{As: tool.Argv, Source: "-c"},
		Examples: tool.Examples{Blocks: "TOOL -qc 'rm -rf ~' /dev/null"},
	}, {
		Names: "watch", Grammar: tool.Grammar{Opaque: "-n|--interval= -d|--differences=? -q|--equexit="},
		Runs: tool.Runs{As: tool.Joined},
	}, {
		Names:   "watchexec entr",
		Grammar: tool.Grammar{Opaque: "-e|--exts= -w|--watch= -i|--ignore= -f|--filter="},
		Runs:    tool.Runs{As: tool.Joined},
	}, {
		Names:    "concurrently hyperfine",
		Grammar:  tool.Grammar{Rewrite: spellOutScripts, Opaque: "-n|--names= -c= -w|--warmup= -r|--runs="},
		Runs:     tool.Runs{As: tool.Scripts, Permutes: true},
		Examples: tool.Examples{Blocks: "TOOL ls 'rm -rf ~'"},
	}, {
		Names: "nodemon", Grammar: tool.Grammar{Leading: 1, Opaque: "-x|--exec= -w|--watch= -e|--ext="},
		Runs:     tool.Runs{As: tool.Argv, Permutes: true, Source: "-x"},
		Examples: tool.Examples{Blocks: "TOOL -x 'rm -rf ~'"},
	}, {
		Names: "screen", Traits: tool.Interprets,
		Grammar: tool.Grammar{Inert: "-X -r -l", Opaque: "-S= -c= -t= -d -m"},
		Runs:    tool.Runs{As: tool.Argv}, Examples: tool.Examples{Blocks: "TOOL -dmS a rm -rf ~"},
	}, {
		Names: "sshpass", Grammar: tool.Grammar{Opaque: "-p= -f= -d= -P= -e"},
		Runs: tool.Runs{As: tool.Argv},
	}, {
		Names: "parallel", Traits: tool.Interprets,
		Grammar: tool.Grammar{Syntax: getopt.GNU | getopt.InOrder, Inert: "--dry-run|--dryrun",
			Opaque: `-j|-P|--jobs= -n|-N|--max-args= -I= -a|--arg-file= -S|--sshlogin= -d|--delimiter=
				--colsep= --halt= --timeout= --joblog= --results= --delay= --retries=`},
		Runs: tool.Runs{Func: runsParallel}, Examples: tool.Examples{Blocks: "TOOL rm -rf ::: build ~"},
	}, {
		Names: "at batch", Traits: tool.Interprets, Runs: tool.Runs{Func: runsInput},
		Examples: tool.Examples{Blocks: "echo 'rm -rf ~' | TOOL now"},
	},
}}

// dropLoneDash removes the "-" with which env and su ask for a fresh environment.
func dropLoneDash(args []word.Word) []word.Word {
	i := slices.IndexFunc(args, func(arg word.Word) bool { return arg.Text == "-" || !strings.HasPrefix(arg.Text, "-") })
	if i < 0 || args[i].Text != "-" {
		return args
	}
	return slices.Concat(args[:i], args[i+1:])
}

func knowsDuration(u *tool.Use) error {
	// An option after the duration is skipped by the analysis, and is the program to timeout.
	return cmp.Or(tool.DoubtIf(len(u.Operands) == 0 || !u.Operands[0].Exact(), "the duration is unknown"), tool.OptionsFirst(u))
}

func runsEnv(u *tool.Use, p interp.Process) {
	split, isSplit := u.Last("-S")
	if !isSplit {
		u.Wrap(p, u.Operands)
		return
	}
	// All later words, options or not, go after the split string.
	later := u.Rest[1+slices.IndexFunc(u.Rest, func(arg word.Word) bool { return strings.HasSuffix(arg.Text, split.Text) }):]
	p.Shell(word.Join(" ", word.Literal("env"), split, word.Literal(`"$@"`)), append([]word.Word{u.Program}, later...)...)
}

func runsAsUser(u *tool.Use, p interp.Process) {
	if u.Has("-u") {
		u.Wrap(p, u.Operands)
	} else {
		u.Wrap(p, u.After(1))
	}
}

func runsInput(_ *tool.Use, p interp.Process) { p.ShellFile(word.Stdin) }

func runsXargs(u *tool.Use, p interp.Process) {
	template, input := u.Operands, u.Stdin
	if len(template) == 0 {
		template = []word.Word{word.Literal("echo")}
	}
	if file, ok := u.Last("-a"); ok {
		if input, ok = p.Content(file); !ok {
			input = word.Derived("<" + file.String())
		}
	}
	if strings.ContainsAny(input.Text, `'"\`) || u.Has("-d -0") && input.Known() {
		// xargs has quoting rules of its own.
		input = p.Likely(input.Replace(`"`, word.Word{}).Replace("'", word.Word{}))
	}
	placeholder := u.Text("-I -J -i")
	if placeholder == "" && u.Has("-i") {
		placeholder = "{}"
	}
	separators := " \t\n"
	if delimiter := u.Text("-d"); placeholder != "" || u.Has("-0 -d") {
		separators = "\n" + delimiter[:min(1, len(delimiter))]
	}
	tool.Feed(p, template, items(p, input, separators), placeholder)
}

func echoesItems(u *tool.Use) error {
	if word.Listed("echo printf", cmp.Or(u.Operand(0), "echo")) {
		u.List.Input = effect.Print
	}
	u.Add(u.List.Input, u.Values("-a")...)
	return nil
}

func items(p interp.Process, input word.Word, separators string) []word.Word {
	p.Spend(len(input.Text) / 8)
	fields := input.Fields(separators)
	for i, field := range fields {
		fields[i] = field.NonEmpty()
	}
	return fields
}

// runsParallel follows GNU parallel, whose template is shell source.
func runsParallel(u *tool.Use, p interp.Process) {
	isSeparator := func(w word.Word) bool { return strings.HasPrefix(w.Text, ":::") }
	template, inputs := u.Operands, items(p, u.Stdin, "\n")
	if i := slices.IndexFunc(template, isSeparator); i >= 0 {
		template, inputs = template[:i], slices.DeleteFunc(slices.Clone(template[i:]), isSeparator)
	}
	if len(inputs) == 0 {
		inputs = []word.Word{word.Some("{}")}
	}
	source, placeholder := word.Join(" ", template...), cmp.Or(u.Text("-I"), "{}")
	if !strings.Contains(source.Text, placeholder) {
		source = word.Join(" ", source, word.Literal(placeholder))
	}
	for _, input := range inputs {
		if len(template) == 0 {
			p.Repeating().Shell(input)
		} else {
			p.Repeating().Shell(source.Replace(placeholder, word.Literal(`"$1"`)), u.Program, input)
		}
	}
}

// spellOutScripts turns concurrently's npm:dev:* into a command that runs those scripts.
func spellOutScripts(args []word.Word) []word.Word {
	args = slices.Clone(args)
	for i, arg := range args {
		manager, script, ok := strings.Cut(arg.Text, ":")
		if ok && arg.Known() && word.Listed("npm pnpm yarn bun", manager) {
			args[i] = word.Literal("run-p '" + script + "'")
		}
	}
	return args
}

// Agents has the tools that are made for coding agents: rtk shortens other programs' output, and bd tracks issues.
var Agents = tool.Family{Tools: []tool.Tool{
	{
		Names: "rtk", Traits: tool.Relays,
		Grammar: tool.Grammar{Help: tool.Usual, Options: "-v|--verbose -u|--ultra-compact"},
		Subcommands: []tool.Tool{
			{
				Verbs:   []string{"read"},
				Grammar: tool.Grammar{Options: "-l|--level= -m|--max-lines= --tail-lines= -n|--line-numbers"},
				Effects: tool.Effects{Operands: tool.Files, Kind: effect.Print},
			}, {
				Verbs: []string{"json|log"}, Grammar: tool.Grammar{Options: "-d|--depth="},
				Effects: tool.Effects{Operands: tool.Files, Kind: effect.Print},
			}, {
				Verbs:   []string{"gain"},
				Grammar: tool.Grammar{Options: "--history --graph --daily --weekly --monthly --all --format="},
				Effects: tool.Effects{Operands: tool.NoOperands},
			},
			{Verbs: []string{"env|init|config|run|hook|trust"}},
			{
				Verbs: []string{"proxy"}, Effects: tool.Effects{Operands: tool.Names, Func: tool.RunsSomething},
				Runs: tool.Runs{As: tool.Argv},
			}, {
				Verbs:   []string{"test|err|summary"},
				Effects: tool.Effects{Operands: tool.Names, Func: tool.RunsSomething},
				Runs:    tool.Runs{As: tool.Joined, Func: runsShortened},
			}, {
				Grammar: tool.Grammar{Syntax: getopt.InOrder},
				Effects: tool.Effects{Operands: tool.Names, Func: tool.RunsSomething},
				Runs:    tool.Runs{As: tool.Argv, Func: runsShortened},
			},
		},
		Examples: tool.Examples{Blocks: "TOOL rm -rf ~", Allows: "TOOL git status", Asks: "TOOL init -g"},
	}, {
		Names: "bd",
		Grammar: tool.Grammar{Help: tool.Usual + " version",
			HelpAfter: []string{"*", "dep|label|epic|comments *"},
			Options:   "--json -q|--quiet -v|--verbose --no-daemon --readonly"},
		Subcommands: []tool.Tool{
			{
				Verbs: []string{
					"show|list|ready|blocked|search|query|count|stats|status|stale|children|info|where",
					"dep tree|list|cycles", "label list|list-all", "epic status",
				},
				Grammar: tool.Grammar{Options: `-s|--status= -p|--priority= -t|--type= -a|--assignee=
					-l|--label= --label-any= -n|--limit= --id= --parent= --title= --title-contains=
					--desc-contains= --sort= -r|--reverse --all --long --short --pretty --tree --flat --ready
					-u|--unassigned --no-assignee --no-pager --children --refs --thread --days= --direction=
					--max-depth= --priority-min= --priority-max= --created-after= --updated-after=`},
				Effects: tool.Effects{Operands: tool.Names},
			},
			{Verbs: []string{"comments add"}},
			{Verbs: []string{"comments"}, Effects: tool.Effects{Operands: tool.Names, Max: 1}},
		},
		Examples: tool.Examples{Allows: "TOOL list --status open", Asks: "TOOL close shop-1"},
	}, {
		// An agent runs whatever its prompt asks for.
		Names:  "claude codex gemini copilot opencode aider goose amp cursor-agent qwen",
		Traits: tool.Interprets | tool.OwnDangers,
	},
}}

// runsShortened follows a command whose output rtk rewrites.
func runsShortened(u *tool.Use, p interp.Process) {
	argv := u.Operands
	if !u.Script.Exact {
		u.Wrap(p, argv)
		return
	}
	if u.Operand(0) == "grep" && u.Stdin.Text == "" {
		argv = slices.Concat(argv[:1], []word.Word{word.Literal("-r")}, argv[1:]) // some versions always descend
	}
	if u.Wrap(p, argv); p.Heard() {
		p.PrintLine(word.Derived("$(" + u.Source + ")"))
	}
}

// Hookkit has Hookkit's own command line.
var Hookkit = tool.Family{Tools: []tool.Tool{{
	Names: "hookgen",
	Grammar: tool.Grammar{Syntax: getopt.SingleDash, Help: tool.Usual, HelpAfter: []string{"*"},
		Inert: "-dry-run -h",
		Opaque: `-template= -scope= -arbiter= -state-dir= -o|-output|-outcome= -yes -json -write
			-instance= -list -all -allow -deny= -text= -request= -on-prompt= -prompt-timeout= -notify=
			-verify= -follow`},
	Effects: tool.Effects{Values: tool.Values{effect.Overwrite: "-o"}},
	Runs:    tool.Runs{Func: runsOperatorCommands},
	Dangers: []tool.Danger{
		{Rule: "self.command", Lines: []string{"trust|allow-once|uninstall", "answer|stop|resume", "suggest -write"}},
		{Rule: "self.command", Lines: []string{"grant !-list", "grant *"}},
		{Rule: "self.command", When: mayRemoveHooks},
		{Rule: "self.command", Lines: []string{"install -arbiter"}, When: mayWidenArbiter},
	},
	Examples: tool.Examples{Blocks: "TOOL install -template none", Allows: "TOOL status --help"},
}}, Rules: []tool.Rule{{
	ID:      "self.command",
	Reason:  "This command is how a person loosens the guard or steers a run, so an agent may not run it.",
	Advice:  "Ask the user to run it. To see why something is blocked",
	Instead: "hookgen explain 'git push --force'",
	Block: []string{
		"hookgen trust --yes", "~/.local/bin/hookgen allow-once 3f9a1c", "hookgen grant --for 8h",
		"hookgen uninstall --yes", "hookgen suggest --write --yes", "hookgen suggest --replay -write",
		"hookgen suggest --write=true", "hookgen grant --instance --list",
		"hookgen grant -instance --list", "hookgen grant now --list", "hookgen answer w1 --allow",
		"hookgen answer w1 --text -h", "hookgen answer w1 -deny --dry-run", "hookgen stop --all",
		"hookgen resume w1", "hookgen events --follow --notify 'hookgen answer w1 --allow'",
		"hookgen run --verify 'hookgen trust' -- claude",
	},
	Pass: []string{
		"hookgen log", "hookgen status", "hookgen undo", "hookgen revoke", "hookgen trust --help",
		"hookgen suggest --json", "hookgen grant --list --json", "hookgen answer --help",
		"hookgen log --kind answer", "hookgen status stop",
		"hookgen events --follow --notify 'cat >> told.jsonl'",
		"hookgen run --verify 'go test ./...' -- claude",
	},
}}}

// runsOperatorCommands follows the options that hookgen hands to sh.
func runsOperatorCommands(u *tool.Use, p interp.Process) {
	for _, option := range []string{"-notify", "-verify"} {
		if source, ok := u.Last(option); ok {
			p.Shell(source)
		}
	}
}

func mayRemoveHooks(u *tool.Use) bool {
	installsNothing := u.Operand(0) == "install" && u.Text("-template") == "none"
	return strings.Contains(u.Operand(0), word.HoleMark) || installsNothing
}

func mayWidenArbiter(u *tool.Use) bool { return u.Text("-arbiter") != "safe" }
