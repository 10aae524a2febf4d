package sh

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/word"
)

// A wrapper is a program that runs the command in its arguments.
type wrapper struct {
	names string
	verbs string // one of these subcommands must come first, as in "uv run"
	// programs are run when they come first, as in "pnpm prisma"; anything else is a subcommand.
	programs string
	options  string
	skip     int    // operands before the command
	inert    string // options with which it runs nothing
	chdir    string // the option that names the directory
	script   string // the option whose value is shell source
	after    string // the command is all that follows one of these options

	assigns   bool // NAME=value may precede the command
	joins     bool // the operands are joined and given to a shell
	scripts   bool // each operand is shell source
	permutes  bool // options may follow operands
	afterDash bool // the command follows "--"
	sameShell bool // the command may be a builtin that changes this shell
	orShell   bool // with no command it starts a shell, which reads stdin
	packaged  bool // the program is named as a package, perhaps with @version
}

var wrappers = []wrapper{
	{
		names: "sudo doas pkexec run0", assigns: true, orShell: true, chdir: "-D", inert: "-l -v -K -V -e",
		options: `-u|--user= -g|--group= -h|--host= -p|--prompt= -C|--close-from= -D|--chdir= -R|--chroot= -r|--role= -t|--type=
			-T|--command-timeout= -U|--other-user= -l|--list -v|--validate -e|--edit --preserve-env=?`,
	},
	{names: "env", assigns: true, chdir: "-C", script: "-S", options: "-i|--ignore-environment -u|--unset= -C|--chdir= -S|--split-string= -a|--argv0= -P="},
	{names: "command", sameShell: true, options: "-p -v -V", inert: "-v -V"},
	{names: "builtin noglob nocorrect", sameShell: true},
	{names: "exec", options: "-a="},
	{names: "repeat", skip: 1},
	{names: "nohup setsid unbuffer chronic busybox toybox eatmydata fakeroot torsocks winpty valgrind firejail prlimit"},
	{names: "proxychains proxychains4", options: "-f="},
	{names: "arch", options: "-e= -d="},
	{names: "wsl", options: "-d|--distribution= -u|--user= --cd=", chdir: "--cd"},
	{names: "setpriv systemd-inhibit", options: "--reuid= --regid= --groups= --what= --who= --why= --mode="},
	{names: "numactl", options: "-N|--cpunodebind= -m|--membind= -C|--physcpubind= -i|--interleave="},
	{names: "cpulimit", options: "-l|--limit= -p= -e="},
	{names: "perf", verbs: "stat record trace", options: "-e= -o= -F= -r= -p= -C="},
	{names: "timeout gtimeout", skip: 1, options: "-k|--kill-after= -s|--signal="},
	{names: "nice", options: "-n|--adjustment="},
	{names: "ionice", options: "-c|--class= -n|--classdata= -p|--pid=", inert: "-p"},
	{names: "chrt taskset", skip: 1, options: "-p|--pid", inert: "-p"},
	{names: "stdbuf", options: "-i|--input= -o|--output= -e|--error="},
	{names: "time gtime", options: "-f|--format= -o|--output="},
	{names: "caffeinate", options: "-t= -w="},
	{names: "strace ltrace", options: "-e= -o= -p= -s= -u= -E= -P= -a= -I= -S="},
	{names: "flock", skip: 1, script: "-c", options: "-w|--timeout|--wait= -E|--conflict-exit-code= -c|--command="},
	{names: "chroot", skip: 1, orShell: true, options: "--userspec= --groups="},
	{names: "unshare nsenter", options: "-t|--target= -S|--setuid= -G|--setgid="},
	{names: "systemd-run", options: "-u|--unit= -p|--property= -E|--setenv= --uid= --gid= --slice= --description= -M|--machine="},
	{names: "xvfb-run", options: "-n|--server-num= -s|--server-args= -e|--error-file= -f|--auth-file="},
	{names: "gosu su-exec", skip: 1},
	{names: "su runuser", skip: 1, script: "-c", permutes: true, orShell: true, options: "-c|--command= -s|--shell= -g|--group= -G|--supp-group= -u|--user="},
	{names: "sg", skip: 1, joins: true, script: "-c", options: "-c="},
	{names: "script", skip: 1, script: "-c", options: "-c|--command= -T|--log-timing= -O|--log-out="},
	{names: "watch", joins: true, options: "-n|--interval= -d|--differences=? -q|--equexit="},
	{names: "watchexec entr", joins: true, options: "-e|--exts= -w|--watch= -i|--ignore= -f|--filter="},
	{names: "concurrently hyperfine", scripts: true, permutes: true, options: "-n|--names= -c= -w|--warmup= -r|--runs="},
	{names: "nodemon", script: "-x", skip: 1, permutes: true, options: "-x|--exec= -w|--watch= -e|--ext="},
	{names: "screen", options: "-S= -c= -t= -X -r -ls", inert: "-X -r -l"},
	{names: "sshpass", options: "-p= -f= -d= -P="},

	{names: "npx bunx pnpx uvx", packaged: true, script: "-c", options: "-p|--package= -c|--call= -w|--workspace= --from= --with= --python= --registry="},
	{names: "npm", verbs: "exec x", packaged: true, script: "-c", options: "--package= -c|--call= -w|--workspace= --prefix="},
	{names: "pnpm yarn bun", verbs: "exec dlx x", packaged: true, chdir: "-C", options: nodeRunnerOptions},
	{names: "pnpm yarn bun", programs: "prisma supabase cdk cdktf rimraf kill-port sequelize typeorm wrangler dotenv cross-env", chdir: "-C", options: nodeRunnerOptions},
	{
		names: "uv poetry pipenv pdm hatch rye pipx pixi conda mamba micromamba", verbs: "run", packaged: true, chdir: "--directory",
		options: "--with= --with-requirements= -p|--python= --project= -C|--directory= --package= --extra= --group= --env-file= -n|--name= --spec= -e=",
	},
	{names: "lerna", verbs: "exec", joins: true, options: "--scope= --ignore= --concurrency="},
	{names: "bundle rbenv pyenv asdf composer", verbs: "exec"},
	{names: "direnv", verbs: "exec", skip: 1},
	{names: "cross-env", assigns: true},
	{names: "dotenv env-cmd", options: "-e= -f= -v= -c=?"},
	{names: "doppler op infisical dotenvx railway heroku mise aws-vault devbox", verbs: "run exec x", afterDash: true, options: "-a|--app= -s|--service= -e|--environment="},
	{names: "nix", verbs: "develop shell", after: "-c --command"},
	{names: "nix-shell", script: "--run", skip: 1, permutes: true, options: "--run|--command="},
}

const nodeRunnerOptions = "-C|--dir|--cwd= -F|--filter= -p|--package="

// wrappersNamed searches the table once for each program, since a long script runs few programs many times.
func (a *analyzer) wrappersNamed(name string) []*wrapper {
	named, known := a.wrappers[name]
	if !known {
		for i := range wrappers {
			if word.Listed(wrappers[i].names, name) {
				named = append(named, &wrappers[i])
			}
		}
		a.wrappers[name] = named
	}
	return named
}

// findWrapper returns the wrapper that cmd is, and its arguments from the command on.
func (a *analyzer) findWrapper(cmd *Command) (*wrapper, word.Args) {
	for _, w := range a.wrappersNamed(cmd.Name) {
		grammar := getopt.Grammar{Options: w.options, Abbreviated: true, InOrder: !w.permutes && !w.afterDash}
		args := getopt.Parse(grammar, cmd.Args)
		// parseAfter steps over operands, after which more options may stand.
		parseAfter := func(operands int) {
			rest := getopt.Parse(grammar, args.After(operands))
			args.Options, args.Operands = append(args.Options, rest.Options...), rest.Operands
		}
		if first := w.verbs + w.programs; first != "" && !word.Listed(first, args.Operand(0)) {
			continue
		}
		switch {
		case w.after != "":
			start := slices.IndexFunc(cmd.Args, func(arg Word) bool { return word.Listed(w.after, arg.Text) })
			if start < 0 {
				continue
			}
			return w, word.Args{Operands: cmd.Args[start+1:]}
		case w.afterDash && args.DashDash >= 0:
			args.Operands = args.After(args.DashDash)
			return w, args
		case w.verbs != "":
			parseAfter(1)
		case args.Operand(0) == "-":
			parseAfter(1) // env - and su -
		}
		if w.skip > 0 && !args.Has("--user") {
			parseAfter(w.skip)
		}
		return w, args
	}
	return nil, word.Args{}
}

func (a *analyzer) wrapped(sc scope, st *state, w *wrapper, args word.Args) flow {
	here := either(states{st})
	if args.Has("--help", "--version") || w.inert != "" && args.Has(strings.Fields(w.inert)...) {
		return here
	}
	if dir, ok := args.Last(w.chdir); ok {
		st = st.in(cleanDirectory(word.Under(st.dir, dir)))
	}
	argv := args.Operands
	if w.assigns {
		st, argv = a.exportWords(st, argv)
	}
	switch code, hasScript := args.Last(w.script); {
	case hasScript && w.assigns:
		// env -S puts all later words, options or not, after the split string.
		words := sc.parent.Args
		argv = words[1+slices.IndexFunc(words, func(arg Word) bool { return strings.HasSuffix(arg.Text, code.Text) }):]
		a.childShell(sc, st, word.Join(" ", word.Literal("env"), code, word.Literal(`"$@"`)), append([]Word{word.Literal("env")}, argv...))
	case hasScript:
		a.childShell(sc, st, code, nil)
	case len(argv) == 0 && w.orShell:
		a.runFile(sc, st, word.Literal("/dev/stdin"), nil)
	case w.scripts:
		for _, script := range argv {
			a.childShell(sc, st, script, nil)
		}
	case w.joins:
		a.childShell(sc, st, word.Join(" ", argv...), nil)
	case w.packaged && len(argv) > 0:
		a.launch(sc, st, append([]Word{packageProgram(argv[0])}, argv[1:]...))
	default:
		return a.launch(sc, st, argv)
	}
	return here
}

// packageProgram returns the program that a package such as prisma@5 provides.
func packageProgram(spec Word) Word {
	if i := strings.LastIndexAny(spec.Text, "@="); i > 0 {
		return spec.Slice(0, i).TrimRight("=")
	}
	return spec
}
