package tool

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

const (
	wipingHome      = "TOOL rm -rf ~"
	wipingHomeLater = "TOOL 1 rm -rf ~"
)

// wrapperFamily has the programs whose job is to run another one on this machine.
var wrapperFamily = family{tools: []Tool{
	{
		Names: "xargs", Syntax: gnu | getopt.InOrder, Takes: command, Runs: runsXargs, Does: echoesItems,
		Options: `-0|--null -r|--no-run-if-empty -t|--verbose -d|--delimiter= -I= -i|--replace=? -L= -n|--max-args=
			-P|--max-procs=`,
		Opaque: "-x|--exit -a|--arg-file= -E= -e|--eof=? -J= -l|--max-lines=? -s|--max-chars= -R= -S= -o -p",
		Allows: "git ls-files | TOOL wc -l", Blocks: "TOOL -a .env echo", Passes: "export $(TOOL < .env)",
	},
	{
		Names: "timeout gtimeout", Options: "-k|--kill-after= -s|--signal= --foreground --preserve-status", Syntax: gnu,
		Leading: 1, Takes: command, Wraps: &plain, Does: knowsDuration, Allows: "TOOL 5 ls", Blocks: wipingHomeLater,
	},
	{
		Names: "env", Options: "-i|--ignore-environment -u|--unset=",
		Opaque: "-C|--chdir= -S|--split-string= -a|--argv0= -P=",
		Syntax: gnu, Rewrite: dropLoneDash, Takes: command, Wraps: &Wrapper{Assigns: true, Chdir: "-C"}, Runs: runsEnv,
		Does: printsVariables, Allows: "TOOL LANG=C ls", Asks: "TOOL", Blocks: "TOOL -S 'rm -rf' ~",
	},
	{
		Names: "sudo doas pkexec run0", Secrets: "-S --stdin",
		Syntax: gnu, Wraps: &Wrapper{Assigns: true, OrShell: true, Chdir: "-D"},
		Opaque: `-u|--user= -g|--group= -h|--host= -p|--prompt= -C|--close-from= -D|--chdir= -R|--chroot= -r|--role=
			-t|--type= -T|--command-timeout= -U|--other-user= -E --preserve-env=? -H -i|--login -s|--shell -n -S -b -k
			-A`,
		Inert: "-l|--list -v|--validate -K -V -e|--edit", Blocks: wipingHome, Passes: "TOOL -l rm -rf ~",
	},
	{
		Names: "nice", Options: "-n|--adjustment=", Syntax: gnuNumeric, Takes: command, Wraps: &plain,
		Allows: "TOOL -5 ls",
	},
	{
		Names: "stdbuf", Options: "-i|--input= -o|--output= -e|--error=", Syntax: gnu, Takes: command, Wraps: &plain,
		Allows: "TOOL -oL ls",
	},
	{
		Names: "time gtime", Options: "-p -v -l -f|--format= -o|--output=", Values: output,
		Takes: command, Wraps: &plain,
		Blocks: `\TOOL -o ~/.zshrc ls`,
	},
	{
		Names: `nohup setsid unbuffer chronic busybox toybox eatmydata fakeroot torsocks winpty
			valgrind firejail prlimit`,
		Wraps: &plain, Blocks: wipingHome, Asks: "TOOL ls",
	},
	{Names: "proxychains proxychains4", Opaque: "-f= -q", Wraps: &plain, Blocks: wipingHome},
	{
		Names: "arch", Opaque: "-e= -d= -arm64 -x86_64", Syntax: getopt.SingleDash, Takes: nothing, Wraps: &plain,
		Allows: "TOOL",
	},
	{
		Names:  "setpriv systemd-inhibit",
		Opaque: "--reuid= --regid= --groups= --what= --who= --why= --mode=", Wraps: &plain,
		Blocks: wipingHome,
	},
	{
		Names: "numactl", Opaque: "-N|--cpunodebind= -m|--membind= -C|--physcpubind= -i|--interleave=", Wraps: &plain,
		Blocks: wipingHome,
	},
	{Names: "cpulimit", Opaque: "-l|--limit= -p= -e=", Wraps: &plain, Blocks: wipingHome},
	{
		Names: "perf", Blocks: "TOOL stat rm -rf ~",
		Subcommands: []Tool{{Verbs: []string{"stat|record|trace"}, Opaque: "-e= -o= -F= -r= -p= -C=", Wraps: &plain}},
	},
	{Names: "ionice", Opaque: "-c|--class= -n|--classdata=", Inert: "-p|--pid=", Wraps: &plain, Blocks: wipingHome},
	{Names: "chrt taskset", Inert: "-p|--pid", Leading: 1, Wraps: &plain, Blocks: wipingHomeLater},
	{Names: "caffeinate", Opaque: "-t= -w=", Wraps: &plain, Blocks: wipingHome},
	{
		Names: "strace ltrace", Opaque: "-e= -o= -p= -s= -u= -E= -P= -a= -I= -S= -f -c", Wraps: &plain,
		Blocks: wipingHome,
	},
	{
		Names: "flock", Opaque: "-w|--timeout|--wait= -E|--conflict-exit-code= -c|--command= -n -x -s", Leading: 1,
		Wraps: &Wrapper{Script: "-c"}, Blocks: wipingHomeLater,
	},
	{
		Names: "chroot", Opaque: "--userspec= --groups=", Leading: 1, Wraps: &Wrapper{OrShell: true},
		Blocks: wipingHomeLater,
	},
	{Names: "unshare nsenter", Opaque: "-t|--target= -S|--setuid= -G|--setgid=", Wraps: &plain, Blocks: wipingHome},
	{
		Names: "systemd-run", Wraps: &plain, Blocks: wipingHome,
		Opaque: "-u|--unit= -p|--property= -E|--setenv= --uid= --gid= --slice= --description= -M|--machine=",
	},
	{
		Names:  "xvfb-run",
		Opaque: "-n|--server-num= -s|--server-args= -e|--error-file= -f|--auth-file= -a", Wraps: &plain,
		Blocks: wipingHome,
	},
	{Names: "gosu su-exec", Leading: 1, Wraps: &plain, Blocks: wipingHomeLater},
	{
		Names:   "su runuser",
		Opaque:  "-c|--command= -s|--shell= -g|--group= -G|--supp-group= -u|--user= -l|--login -m -p",
		Rewrite: dropLoneDash, Wraps: &Wrapper{Script: "-c", Permutes: true, OrShell: true}, Runs: runsAsUser,
		Blocks: "TOOL - root -c 'rm -rf /'",
	},
	{Names: "sg", Opaque: "-c=", Leading: 1, Wraps: &Wrapper{Joins: true, Script: "-c"}, Blocks: wipingHomeLater},
	{
		Names: "script", Opaque: "-c|--command= -T|--log-timing= -O|--log-out= -q -e -f", Leading: 1,
		Wraps: &Wrapper{Script: "-c"}, Blocks: "TOOL -qc 'rm -rf ~' /dev/null",
	},
	{
		Names: "watch", Opaque: "-n|--interval= -d|--differences=? -q|--equexit=", Wraps: &Wrapper{Joins: true},
		Blocks: wipingHome,
	},
	{
		Names: "watchexec entr", Opaque: "-e|--exts= -w|--watch= -i|--ignore= -f|--filter=",
		Wraps:  &Wrapper{Joins: true},
		Blocks: wipingHome,
	},
	{
		Names: "concurrently hyperfine", Opaque: "-n|--names= -c= -w|--warmup= -r|--runs=",
		Wraps: &Wrapper{Scripts: true, Permutes: true}, Rewrite: spellOutScripts, Blocks: "TOOL ls 'rm -rf ~'",
	},
	{
		Names: "nodemon", Opaque: "-x|--exec= -w|--watch= -e|--ext=",
		Leading: 1, Wraps: &Wrapper{Script: "-x", Permutes: true},
		Blocks: "TOOL -x 'rm -rf ~'",
	},
	{Names: "screen", Opaque: "-S= -c= -t= -d -m", Inert: "-X -r -l", Wraps: &plain, Blocks: "TOOL -dmS a rm -rf ~"},
	{Names: "sshpass", Secrets: "-p=", Opaque: "-p= -f= -d= -P= -e", Wraps: &plain, Blocks: wipingHome},
	{
		Names: "parallel", Syntax: gnu | getopt.InOrder, Inert: "--dry-run|--dryrun", Runs: runsParallel,
		Opaque: `-j|-P|--jobs= -n|-N|--max-args= -I= -a|--arg-file= -S|--sshlogin= -d|--delimiter= --colsep= --halt=
			--timeout= --joblog= --results= --delay= --retries=`,
		Blocks: "TOOL rm -rf ::: build ~",
	},
	{Names: "at batch", Runs: runsInput, Blocks: "echo 'rm -rf ~' | TOOL now"},
}}

// dropLoneDash removes the "-" with which env and su ask for a fresh environment.
func dropLoneDash(args []Word) []Word {
	i := slices.IndexFunc(args, func(arg Word) bool { return arg.Text == "-" || !strings.HasPrefix(arg.Text, "-") })
	if i < 0 || args[i].Text != "-" {
		return args
	}
	return slices.Concat(args[:i], args[i+1:])
}

func knowsDuration(u *Use) error {
	// An option after the duration is skipped by the analysis, and is the program to timeout.
	return cmp.Or(doubtIf(len(u.Operands) == 0 || !u.Operands[0].Exact(), "the duration is unknown"), optionsFirst(u))
}

func runsEnv(u *Use, p sh.Process) {
	split, isSplit := u.Last("-S")
	if !isSplit {
		u.wrap(p, u.Operands)
		return
	}
	// All later words, options or not, go after the split string.
	later := u.Rest[1+slices.IndexFunc(u.Rest, func(arg Word) bool { return strings.HasSuffix(arg.Text, split.Text) }):]
	p.Shell(word.Join(" ", word.Literal("env"), split, word.Literal(`"$@"`)), append([]Word{u.Program}, later...)...)
}

func runsAsUser(u *Use, p sh.Process) {
	if u.Has("-u") {
		u.wrap(p, u.Operands)
	} else {
		u.wrap(p, u.After(1))
	}
}

func runsInput(_ *Use, p sh.Process) { p.ShellFile(stdin) }

func runsXargs(u *Use, p sh.Process) {
	template, input := u.Operands, u.Stdin
	if len(template) == 0 {
		template = []Word{word.Literal("echo")}
	}
	if file, ok := u.Last("-a"); ok {
		if input, ok = p.Content(file); !ok {
			input = word.Derived("<" + file.String())
		}
	}
	if strings.ContainsAny(input.Text, `'"\`) || u.Has("-d -0") && input.Known() {
		// xargs has quoting rules of its own.
		input = p.Likely(input.Replace(`"`, Word{}).Replace("'", Word{}))
	}
	placeholder := u.Text("-I -J -i")
	if placeholder == "" && u.Has("-i") {
		placeholder = "{}"
	}
	separators := " \t\n"
	if delimiter := u.Text("-d"); placeholder != "" || u.Has("-0 -d") {
		separators = "\n" + delimiter[:min(1, len(delimiter))]
	}
	feed(p, template, items(p, input, separators), placeholder)
}

func echoesItems(u *Use) error {
	if word.Listed("echo printf", cmp.Or(u.Operand(0), "echo")) {
		u.list.Input = effect.Print
	}
	u.add(u.list.Input, u.Values("-a")...)
	return nil
}

func items(p sh.Process, input Word, separators string) []Word {
	p.Spend(len(input.Text) / 8)
	fields := input.Fields(separators)
	for i, field := range fields {
		fields[i] = field.NonEmpty()
	}
	return fields
}

// runsParallel follows GNU parallel, whose template is shell source.
func runsParallel(u *Use, p sh.Process) {
	isSeparator := func(w Word) bool { return strings.HasPrefix(w.Text, ":::") }
	template, inputs := u.Operands, items(p, u.Stdin, "\n")
	if i := slices.IndexFunc(template, isSeparator); i >= 0 {
		template, inputs = template[:i], slices.DeleteFunc(slices.Clone(template[i:]), isSeparator)
	}
	if len(inputs) == 0 {
		inputs = []Word{unknownWord("{}")}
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
