package project

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/catalog/checks"
	"example.com/hookkit/rules/internal/catalog/code"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/lang/task"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// Tasks has the programs whose job is to run a project's tasks.
var Tasks = tool.Family{Tools: []tool.Tool{
	{
		Names: "make", Traits: tool.TakesGoals,
		Grammar: tool.Grammar{Syntax: getopt.GNU, Help: tool.Usual,
			Inert: "-n|--just-print|--dry-run|--recon -q|--question -t|--touch -v|--version -h",
			Opaque: `-C|--directory= -f|--file|--makefile= -I|--include-dir= -o|--old-file= -W|--what-if=
				-E|--eval= -j|--jobs=? -l|--load-average=? -O|--output-sync=? --debug=? -s|--silent|--quiet
				-k|--keep-going -B|--always-make -i|--ignore-errors -e -r -R -d -p -w|--print-directory
				--no-print-directory --trace`},
		Runs: tool.Runs{Tasks: makeJob}, Work: tool.Work{Kind: effect.Launch, Unless: "-E -f"},
		Examples: tool.Examples{Blocks: "printf 'a:\\n\\trm -rf ~' | TOOL -f -", Asks: "TOOL test",
			WorkAllows: "TOOL -j4 test", WorkAsks: "TOOL --eval=a: test"},
	}, {
		Names: "just", Traits: tool.TakesGoals,
		Grammar: tool.Grammar{Syntax: getopt.InOrder, Rewrite: joinSettings,
			Inert: `-n|--dry-run -l|--list -s|--show --summary --dump --evaluate --variables --fmt --init
				-e|--edit --choose -h`,
			Opaque: `-f|--justfile= -d|--working-directory= --set= --shell= --shell-arg= --color=
				-E|--dotenv-path= --dotenv-filename= --no-deps --yes -q|--quiet -v|--verbose --unstable`},
		Runs:     tool.Runs{Tasks: justJob},
		Work:     tool.Work{Kind: effect.Launch, Unless: "-f --set --shell --shell-arg -E --dotenv-filename"},
		Examples: tool.Examples{Asks: "TOOL test", WorkAllows: "TOOL test"},
	}, {
		Names: "task go-task", Traits: tool.TakesGoals,
		Grammar: tool.Grammar{Inert: "-n|--dry -l|--list -a|--list-all --summary --status -i|--init -h",
			Opaque: `-d|--dir= -t|--taskfile= -o|--output= -C|--concurrency= -f|--force -p|--parallel
				-s|--silent -v|--verbose -w|--watch -y|--yes`},
		Runs: tool.Runs{Tasks: taskfileJob}, Work: tool.Work{Kind: effect.Launch, Unless: "-t -w"},
		Examples: tool.Examples{Asks: "TOOL test", WorkAllows: "TOOL test"},
	}, {
		Names: "npm-run-all npm-run-all2 run-s run-p",
		Grammar: tool.Grammar{Opaque: `-s|--serial|--sequential -p|--parallel -c|--continue-on-error
			-l|--print-label -n|--print-name -r|--race --silent --max-parallel= --npm-path=`},
		Runs: tool.Runs{Tasks: patternsJob}, Examples: tool.Examples{Asks: "TOOL test"},
	}, {
		Names: "turbo",
		Grammar: tool.Grammar{Inert: "--dry-run|--dry=?",
			Opaque: `-F|--filter= --cwd= --concurrency= --parallel --force --continue --affected --only
				--output-logs= --ui=`},
		Subcommands: []tool.Tool{
			{Verbs: []string{"watch"}, Runs: tool.Runs{Tasks: workspacesJob}},
			{Verbs: []string{"run"}, Runs: tool.Runs{Tasks: workspacesJob}, Work: tool.Work{Kind: effect.Launch}},
			{Runs: tool.Runs{Tasks: workspacesJob}, Work: tool.Work{Kind: effect.Launch}},
		},
		Examples: tool.Examples{Asks: "TOOL test", WorkAllows: "TOOL test", WorkAsks: "TOOL run deploy"},
	}, {
		Names: "nx", Traits: tool.OwnDangers,
		Grammar: tool.Grammar{Opaque: `-t|--target|--targets= -p|--projects= --exclude= --base= --head=
			--parallel=? --output-style= --skip-nx-cache|--skipNxCache --all --verbose --fix --coverage
			--testFile= --testPathPattern=`},
		Runs: tool.Runs{Tasks: nxJob}, Work: tool.Work{Kind: effect.Launch},
		Examples: tool.Examples{WorkAllows: "TOOL run-many -t test lint", WorkAsks: "TOOL run a:deploy"},
	}, {
		Names: "poe", Grammar: tool.Grammar{Syntax: getopt.InOrder}, Runs: tool.Runs{Tasks: listedJob},
		Work:     tool.Work{Kind: effect.Launch},
		Examples: tool.Examples{WorkAllows: "TOOL test", WorkAsks: "TOOL release"},
	}, {
		Names: "deno", Traits: tool.Interprets, Grammar: tool.Grammar{Help: tool.Usual},
		Work:    tool.Work{Unless: "--watch --inspect* *npm:* *jsr:* *data:*"},
		Outside: &publishes,
		Subcommands: []tool.Tool{
			{Verbs: []string{"test|check|lint|fmt"}, Work: tool.Work{Kind: effect.Check}},
			{
				Verbs: []string{"task"}, Grammar: tool.Grammar{Syntax: getopt.InOrder},
				Runs: tool.Runs{Tasks: listedJob}, Work: tool.Work{Kind: effect.Launch},
			},
		},
		Examples: tool.Examples{WorkAllows: "TOOL test -A", WorkAsks: "TOOL test npm:a"},
	},
	{Names: "ant grunt gulp", Traits: tool.TakesGoals},
}}

// splitVariables parts the NAME=value words from the names of tasks.
func splitVariables(words []word.Word) (variables, names []string) {
	names = []string{}
	for _, text := range word.Texts(words) {
		if strings.Contains(text, "=") {
			variables = append(variables, text)
		} else {
			names = append(names, text)
		}
	}
	return variables, names
}

func makeJob(u *tool.Use) *tool.Job {
	j := &tool.Job{Read: task.Make, Dirs: u.Values("-C")}
	j.Variables, j.Names = splitVariables(u.Operands)
	if u.Has("-j -l") {
		// Their number may stand in a word of its own.
		isNumber := func(name string) bool { return strings.Trim(name, "0123456789."+task.Unknown) == "" }
		j.Names = slices.DeleteFunc(j.Names, isNumber)
	}
	j.Tasks, j.Files = j.Names, word.Texts(u.Values("-f"))
	if i := slices.Index(j.Files, "-"); i >= 0 {
		j.Files[i] = word.Stdin.Text
	}
	return j
}

// joinSettings turns just's "--set NAME VALUE" into an option with one value.
func joinSettings(args []word.Word) (joined []word.Word) {
	for i := 0; i < len(args); i++ {
		if joined = append(joined, args[i]); args[i].Text == "--set" && i+2 < len(args) {
			joined = append(joined, word.Join("=", args[i+1], args[i+2]))
			i += 2
		}
	}
	return joined
}

func justJob(u *tool.Use) *tool.Job {
	j := &tool.Job{Read: task.Just}
	words := word.Texts(u.Operands)
	j.Variables, j.Files, j.Alone = word.Texts(u.Values("--set")), word.Texts(u.Values("-f")), u.Has("--no-deps")
	for ; len(words) > 0 && strings.Contains(words[0], "="); words = words[1:] {
		j.Variables = append(j.Variables, words[0])
	}
	if len(words) > 0 && strings.Contains(words[0], "/") {
		dir, name := path.Split(words[0])
		j.Dirs = []word.Word{word.Literal(strings.ReplaceAll(dir, task.Unknown, "…"))}
		words = append(strings.Fields(name), words[1:]...)
	}
	if dir, ok := u.Last("-d"); ok {
		j.WorkDir = u.Path(dir).Text
	}
	// Only the file tells a recipe's arguments from further recipes, so each plain word counts as a name.
	j.Tasks = words
	j.Names = slices.DeleteFunc(append([]string{}, words...), func(text string) bool {
		return strings.HasPrefix(text, "-") || strings.ContainsAny(text, "/= ")
	})
	return j
}

func taskfileJob(u *tool.Use) *tool.Job {
	j := &tool.Job{Read: task.Taskfile, Dirs: u.Values("-d")}
	operands, args := u.AroundDashes()
	j.Variables, j.Names = splitVariables(operands)
	j.Tasks, j.Args, j.Files = j.Names, word.Texts(args), word.Texts(u.Values("-t"))
	return j
}

func miseJob(u *tool.Use) *tool.Job {
	const ownVerbs = `activate alias backends bin-paths cache completion config deactivate doctor dr en env e fmt
		generate help implode install i latest link lock ls list ls-remote outdated plugins prune registry reshim
		search self-update set settings shell sh sync tasks t trust uninstall unset unuse upgrade up use u version
		where which`
	if u.Verb == "" && word.Listed(ownVerbs, cmp.Or(u.Operand(0), "help")) {
		return nil
	}
	j := &tool.Job{Read: task.Mise, Dirs: u.Values("-C"), Names: []string{}}
	j.Tasks = slices.DeleteFunc(word.Texts(u.Operands), func(text string) bool { return text == "--" })
	j.Alone = u.Has("--skip-deps")
	for i, text := range j.Tasks {
		if i == 0 || j.Tasks[i-1] == ":::" {
			j.Names = append(j.Names, text)
		}
	}
	return j
}

// nxJob reads the scripts of every package, since a project's name need not be its package's.
func nxJob(u *tool.Use) *tool.Job {
	j := &tool.Job{Read: task.Pipelines, Names: []string{u.Operand(0)}}
	switch project, target, _ := strings.Cut(u.Operand(1), ":"); u.Operand(0) {
	case "run":
		j.Names, j.Projects = []string{target}, []string{project}
	case "run-many", "affected":
		targets := word.Texts(slices.Concat(u.Values("-t"), u.After(1)))
		j.Names = strings.Split(strings.Join(targets, ","), ",")
	default:
		j.Projects = strings.Fields(project)
	}
	j.Tasks, j.Workspaces, j.Root = j.Names, []string{everyPackage}, true
	return j
}

// listedJob is the call of a check from a table of commands. To these runners, another name may be a verb or a program.
func listedJob(u *tool.Use) *tool.Job {
	const tables = `composer=composer.json:scripts deno=deno.json:tasks deno=deno.jsonc:tasks deno=package.json:scripts
		pdm=pyproject.toml:tool.pdm.scripts poe=pyproject.toml:tool.poe.tasks rye=pyproject.toml:tool.rye.scripts
		hatch=pyproject.toml:tool.hatch.envs.default.scripts hatch=hatch.toml:envs.default.scripts
		pixi=pixi.toml:tasks pixi=pyproject.toml:tool.pixi.tasks pipenv=Pipfile:scripts`
	if !tool.NamesCheck(u.Operand(0)) {
		return nil
	}
	var places []string
	for entry := range strings.FieldsSeq(tables) {
		if place, isOwn := strings.CutPrefix(entry, u.Name+"="); isOwn {
			places = append(places, place)
		}
	}
	j := tool.ScriptJob(u.Operands)
	j.Read, j.Dirs = task.Tables(places), u.Values("--working-dir --project")
	j.Files = word.Texts(u.Values("--manifest-path"))
	return j
}

// runsUnlessListed follows a name that is no task's as a program.
func runsUnlessListed(u *tool.Use, p interp.Process) {
	if u.Tasks() == nil {
		u.Wrap(p, u.Operands)
	}
}

// workspaceFilters selects every package, unless options say which.
func workspaceFilters(u *tool.Use, include, exclude string) []string {
	filters := word.Texts(u.Values(include))
	if len(filters) == 0 {
		filters = []string{everyPackage}
	}
	for _, filter := range word.Texts(u.Values(exclude)) {
		filters = append(filters, "!"+filter)
	}
	return filters
}

// workspacesJob is for the tools that run scripts in all the packages of a repository.
func workspacesJob(u *tool.Use) *tool.Job {
	names, args := u.AroundDashes()
	if len(names) == 0 {
		return nil
	}
	j := &tool.Job{Read: task.Scripts, Names: word.Texts(names), Words: args, Dirs: u.Values("--cwd")}
	if u.Is("turbo") {
		j.Read = task.Pipelines
	}
	j.Tasks, j.Args, j.Workspaces = j.Names, word.Texts(args), workspaceFilters(u, "--filter --scope", "--ignore")
	return j
}

// patternsJob is for npm-run-all, where arguments follow a pattern in its word.
func patternsJob(u *tool.Use) *tool.Job {
	j := &tool.Job{Read: task.ScriptPatterns}
	patterns, _ := u.AroundDashes()
	for _, pattern := range patterns {
		words := slices.DeleteFunc(pattern.Fields(" "), func(w word.Word) bool { return w.Text == "--" })
		j.Names = append(j.Names, word.Texts(words[:min(1, len(words))])...)
		if len(patterns) == 1 && len(words) > 1 {
			j.Words = words[1:]
		}
	}
	j.Tasks, j.Args = j.Names, word.Texts(j.Words)
	return j
}

const (
	uvOptions = `-C|--config-setting= --directory= --project= -p|--python= -w|--with= --with-requirements=
		--with-editable= --from= --package= --extra= --group= --only-group= --no-group= --env-file= --index=
		--cache-dir= -q|--quiet -v|--verbose -n|--no-cache -m|--module -s|--script --frozen --locked --no-sync
		--no-project --isolated --all-extras`
)

// Runners has the programs that run a command from a package, or in an environment that they prepare.
var Runners = tool.Family{Tools: []tool.Tool{
	{
		Names: "npx bunx pnpx",
		Grammar: tool.Grammar{Help: tool.Usual,
			Opaque: "-p|--package= -c|--call= -w|--workspace= --registry= -y|--yes --no --no-install -q --bun"},
		Effects: tool.Effects{Func: namesNodeTool},
		Runs:    tool.Runs{As: tool.Package, Source: "-c", Func: runsPackage},
		Work:    tool.Work{Kind: effect.Launch, Unless: "-p -c --registry"},
		Examples: tool.Examples{Blocks: "TOOL -y prisma@5 migrate reset", WorkAllows: "npx --no-install tsc --noEmit",
			WorkAsks: "TOOL tsc --noEmit"},
	}, {
		Names: "uvx", Grammar: tool.Grammar{Opaque: uvOptions},
		Runs:     tool.Runs{As: tool.Package, Dir: "--directory"},
		Examples: tool.Examples{Blocks: "TOOL --from django django-admin flush"},
	}, {
		Names: "pipx", Grammar: tool.Grammar{Help: tool.Usual, Opaque: "--spec= --python= --pip-args="},
		Subcommands: []tool.Tool{{Verbs: []string{"run"}, Runs: tool.Runs{As: tool.Package}}},
	}, {
		Names: "pipenv pdm hatch rye pixi", Traits: tool.Installs,
		Grammar: tool.Grammar{Opaque: "-p|--project= -e|--env|--environment= --python= --manifest-path="},
		Outside: &publishes,
		Subcommands: []tool.Tool{{
			Verbs: []string{"run"},
			Runs:  tool.Runs{As: tool.Package, Func: runsUnlessListed, Tasks: listedJob},
			Work:  tool.Work{Kind: effect.Launch},
		}},
		Examples: tool.Examples{WorkAllows: "TOOL run pytest"},
	}, {
		Names:   "conda mamba micromamba",
		Grammar: tool.Grammar{Opaque: "-n|--name= -p|--prefix= --cwd= --no-capture-output --live-stream"},
		Subcommands: []tool.Tool{{
			Verbs: []string{"run"}, Runs: tool.Runs{As: tool.Package, Dir: "--cwd"},
			Work: tool.Work{Kind: effect.Launch},
		}},
		Examples: tool.Examples{Blocks: "TOOL run -n dev rm -rf ~", WorkAllows: "TOOL run pytest"},
	}, {
		Names:   "lerna",
		Grammar: tool.Grammar{Opaque: "--scope= --ignore= --concurrency= --parallel --stream"},
		Outside: &publishes,
		Subcommands: []tool.Tool{
			{Verbs: []string{"exec"}, Runs: tool.Runs{As: tool.Joined}},
			{Verbs: []string{"run"}, Runs: tool.Runs{Tasks: workspacesJob}, Work: tool.Work{Kind: effect.Launch}},
		},
	}, {
		Names: "bundle bundler", Traits: tool.Installs,
		Grammar: tool.Grammar{Help: tool.Usual, Opaque: "--gemfile="},
		Work:    tool.Work{Scripts: "bin/bundle"},
		Subcommands: []tool.Tool{{
			Verbs: []string{"exec|exe|ex|e"}, Runs: tool.Runs{As: tool.Argv},
			Work: tool.Work{Kind: effect.Launch},
		}},
		Examples: tool.Examples{WorkAllows: "TOOL exec rake test", WorkAsks: "TOOL exec rake test release"},
	},
	{Names: "rbenv pyenv asdf", Subcommands: []tool.Tool{{Verbs: []string{"exec"}, Runs: tool.Runs{As: tool.Argv}}}},
	{
		Names: "direnv",
		Subcommands: []tool.Tool{{
			Verbs: []string{"exec"}, Grammar: tool.Grammar{Leading: 1}, Runs: tool.Runs{As: tool.Argv},
		}},
		Examples: tool.Examples{Blocks: "TOOL exec . rm -rf ~"},
	},
	{Names: "corepack shx", Runs: tool.Runs{As: tool.Package}},
	{
		Names: "cross-env", Runs: tool.Runs{As: tool.Argv, Assigns: true},
		Examples: tool.Examples{Blocks: "TOOL A=b rm -rf ~"},
	}, {
		Names: "dotenv env-cmd", Grammar: tool.Grammar{Opaque: "-e= -f|--file= -v= -c=? -o"},
		Runs:        tool.Runs{As: tool.Argv},
		Subcommands: []tool.Tool{{Verbs: []string{"run"}, Runs: tool.Runs{As: tool.Argv}}},
		Examples:    tool.Examples{Blocks: "TOOL -e .env -- rm -rf ~"},
	}, {
		Names: "doppler op infisical dotenvx devbox",
		Grammar: tool.Grammar{Opaque: `-p|--project= -c|--config= -e|--env= -f|--env-file= --command=
			-o|--out-file=? --output-file= --reveal --only-names --no-file`},
		Dangers: []tool.Danger{{
			Rule: tool.PrintsSecret,
			Lines: []string{
				"read op://* !-o|--out-file", "item get --reveal", "secrets !--only-names .", "secrets get",
				"secrets download --no-file", "export !--output-file",
			},
		}},
		Subcommands: []tool.Tool{{
			Verbs: []string{"run"}, Runs: tool.Runs{As: tool.Argv, Permutes: true, Source: "--command"},
		}},
		Examples: tool.Examples{Blocks: "TOOL run -- rm -rf ~"},
	}, {
		Names: "mise", Grammar: tool.Grammar{Opaque: "-C|--cd= -E|--env= -c|--command="},
		Subcommands: []tool.Tool{
			{
				Verbs: []string{"exec|x"}, Effects: tool.Effects{Func: namesNoRuntime},
				Runs: tool.Runs{As: tool.Argv, Permutes: true, Dir: "-C", Source: "-c"},
				Work: tool.Work{Kind: effect.Launch},
			}, {
				Verbs: []string{"run|r|watch|w", "tasks run"},
				Grammar: tool.Grammar{Syntax: getopt.InOrder, Inert: "-n|--dry-run",
					Opaque: "-j|--jobs= -o|--output= -f|--force -q --skip-deps"},
				Effects: tool.Effects{Func: runsOnce}, Runs: tool.Runs{Tasks: miseJob},
				Work: tool.Work{Kind: effect.Launch},
			}, {
				Grammar: tool.Grammar{Syntax: getopt.InOrder}, Runs: tool.Runs{Tasks: miseJob},
				Work: tool.Work{Kind: effect.Launch},
			},
		},
		Examples: tool.Examples{Blocks: "TOOL x node@22 -- rm -rf ~", WorkAllows: "TOOL exec -- go test",
			WorkAsks: "TOOL exec go@1 -- go test"},
	}, {
		Names: "aws-vault", Grammar: tool.Grammar{Opaque: "-d|--duration= --region= -n|--no-session"},
		Subcommands: []tool.Tool{{
			Verbs: []string{"exec"}, Grammar: tool.Grammar{Leading: 1}, Runs: tool.Runs{As: tool.Argv},
		}},
		Examples: tool.Examples{Blocks: "TOOL exec prod -- rm -rf ~"},
	}, {
		Names: "nix", Grammar: tool.Grammar{Rewrite: endAtCommand},
		Subcommands: []tool.Tool{
			{
				Verbs: []string{"develop|shell"}, Effects: tool.Effects{Func: namesOwnFlake},
				Runs: tool.Runs{Func: runsAfterDashes}, Work: tool.Work{Kind: effect.Launch},
			}, {
				Verbs: []string{"build|fmt", "flake check|show"}, Effects: tool.Effects{Func: namesOwnFlake},
				Work: tool.Work{Kind: effect.Check,
					Unless: `--expr --option --profile --commit-lock-file --*-hook --*builders --*store
						--*substitut* --*sandbox*`},
			},
		},
		Examples: tool.Examples{Blocks: "TOOL develop .#ci -c rm -rf ~",
			WorkAllows: "TOOL develop -c cargo test", WorkAsks: "TOOL build github:a/b"},
	}, {
		Names: "nix-shell", Grammar: tool.Grammar{Leading: 1, Opaque: "--run|--command= -p --pure"},
		Runs:     tool.Runs{As: tool.Argv, Permutes: true, Source: "--run"},
		Examples: tool.Examples{Blocks: "TOOL -p git --run 'rm -rf ~'"},
	},
}}

// runsPackage follows a runner for Node, which may also take shell source, and drops a "--" after the program.
func runsPackage(u *tool.Use, p interp.Process) {
	switch argv := u.Operands; {
	case strings.Contains(u.Operand(0), " "):
		u.Wrap(p, []word.Word{word.Literal("sh"), word.Literal("-c"), word.Join(" ", argv...)})
	case u.Operand(1) == "--":
		u.Wrap(p, slices.Concat(argv[:1], argv[2:]))
	default:
		u.Wrap(p, argv)
	}
}

// runsScript follows a name that no script was found for, if packages are known to provide
// such a program. Any other, such as format or rm, may be the manager's own verb.
func runsScript(u *tool.Use, p interp.Process) {
	const provided = `prisma drizzle-kit supabase sequelize sequelize-cli typeorm cdk cdktf wrangler firebase
		serverless sls concurrently nodemon lerna turbo nx node tsx ts-node
		rimraf del-cli kill-port dotenv dotenvx env-cmd cross-env shx`
	if word.Listed(provided, u.Operand(0)) || checks.JavaScript.Has(u.Operand(0)) {
		runsPackage(u, p)
	}
}

func bunRunsCode(u *tool.Use) bool {
	return u.Has("-e") || len(u.Operands) == 0 || u.Operand(0) == "-" || path.Ext(u.Operand(0)) != ""
}

func runsBun(u *tool.Use, p interp.Process) {
	if bunRunsCode(u) {
		code.RunsJavaScript(u, p)
	} else {
		runsScript(u, p)
	}
}

// runsItself follows a verb after which the program's own command line starts again.
func runsItself(u *tool.Use, p interp.Process) {
	p.Launch(append([]word.Word{u.Program}, u.After(u.Form.Grammar.Leading)...)...)
}

// endAtCommand turns the option after which nix takes a command into "--".
func endAtCommand(args []word.Word) []word.Word {
	i := slices.IndexFunc(args, func(arg word.Word) bool { return word.Listed("-c --command", arg.Text) })
	if i < 0 {
		return args
	}
	return slices.Concat(args[:i], []word.Word{word.Literal("--")}, args[i+1:])
}

func runsAfterDashes(u *tool.Use, p interp.Process) {
	if u.DashDash >= 0 {
		p.Launch(u.After(u.DashDash)...)
	}
}

// namesNodeTool is for a runner that downloads a package which the project lacks.
func namesNodeTool(u *tool.Use) error {
	name := u.Operand(0)
	isAtHand := u.Has("--no --no-install") || isInstalled(u, name)
	alwaysDownloads := u.Is("pnpx") || u.Verb == "dlx"
	if name != "" && (alwaysDownloads || !isAtHand) {
		registry := word.Literal("the package registry")
		u.List.Requests = append(u.List.Requests, effect.Request{Method: "GET", URL: registry})
	}
	isKnown := checks.JavaScript.Has(name) || word.Listed("prisma turbo nx lerna ng tsx", name)
	return tool.DoubtIf(!isKnown, u.Name+" could install and run any package")
}

// isInstalled looks for a program or a package where Node does: here, and in the folders above.
func isInstalled(u *tool.Use, name string) bool {
	return u.Dir.Known() && slices.ContainsFunc(word.Upward(u.Dir.Text), func(dir string) bool {
		has := func(file string) bool { return u.Script.Exists(path.Join(dir, "node_modules", file)) }
		return has(".bin/"+name) || has(name+"/package.json")
	})
}

func namesNoCode(u *tool.Use) error { return tool.DoubtIf(bunRunsCode(u), "this runs JavaScript code") }

// namesOwnFlake doubts a flake that nix would fetch.
func namesOwnFlake(u *tool.Use) error {
	flakes, _ := u.AroundDashes()
	isForeign := func(w word.Word) bool { return w.Text != "." && !strings.HasPrefix(w.Text, ".#") }
	return tool.DoubtIf(slices.ContainsFunc(flakes, isForeign), "nix could fetch and run any flake")
}

// namesNoRuntime doubts the runtimes before mise's command, which it would install.
func namesNoRuntime(u *tool.Use) error {
	return tool.DoubtIf(u.DashDash != 0, "mise could install a runtime")
}

func runsOnce(u *tool.Use) error {
	return tool.DoubtIf(word.Listed("watch w", u.Verb), "it keeps running")
}
