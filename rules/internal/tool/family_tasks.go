package tool

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/lang/task"
	"example.com/hookkit/rules/internal/word"
)

const (
	askingTest = "TOOL test"
	// maxTaskWork limits, in bytes, the text that the task files of one call may be or expand to.
	maxTaskWork = 8 << 20
)

// taskFamily has the programs whose job is to run a project's tasks.
var taskFamily = family{tools: []Tool{
	{
		Names: "make", Syntax: getopt.Abbreviated, Task: makeJob, Queries: usual,
		Opaque: `-C|--directory= -f|--file|--makefile= -I|--include-dir= -o|--old-file= -W|--what-if= -E|--eval=
			-j|--jobs=? -l|--load-average=? -O|--output-sync=? --debug=? -s|--silent|--quiet -k|--keep-going
			-B|--always-make -i|--ignore-errors -e -r -R -d -p -w|--print-directory --no-print-directory --trace`,
		Inert:  "-n|--just-print|--dry-run|--recon -q|--question -t|--touch -v|--version -h",
		Allows: askingVersion, Asks: askingTest, Blocks: "printf 'a:\\n\\trm -rf ~' | TOOL -f -",
		Work: effect.Launch, Beyond: "-E -f", Works: "TOOL -j4 test", Exceeds: "TOOL --eval=a: test",
	},
	{
		Names: "just", Syntax: getopt.InOrder, Rewrite: joinSettings, Task: justJob, Asks: askingTest,
		Opaque: `-f|--justfile= -d|--working-directory= --set= --shell= --shell-arg= --color= -E|--dotenv-path=
			--dotenv-filename= --no-deps --yes -q|--quiet -v|--verbose --unstable`,
		Inert: "-n|--dry-run -l|--list -s|--show --summary --dump --evaluate --variables " +
			"--fmt --init -e|--edit --choose -h",
		Work: effect.Launch, Beyond: "-f --set --shell --shell-arg -E --dotenv-filename", Works: askingTest,
	},
	{
		Names: "task go-task", Task: taskfileJob, Asks: askingTest,
		Opaque: `-d|--dir= -t|--taskfile= -o|--output= -C|--concurrency= -f|--force -p|--parallel -s|--silent
			-v|--verbose -w|--watch -y|--yes`,
		Inert: "-n|--dry -l|--list -a|--list-all --summary --status -i|--init -h",
		Work:  effect.Launch, Beyond: "-t -w", Works: askingTest,
	},
	{
		Names: "npm-run-all npm-run-all2 run-s run-p", Task: patternsJob, Asks: askingTest,
		Opaque: `-s|--serial|--sequential -p|--parallel -c|--continue-on-error -l|--print-label -n|--print-name
			-r|--race --silent --max-parallel= --npm-path=`,
	},
	{
		Names: "turbo",
		Opaque: `-F|--filter= --cwd= --concurrency= --parallel --force --continue --affected --only
			--output-logs= --ui=`,
		Inert: "--dry-run|--dry=?",
		Subcommands: []Tool{
			{Verbs: []string{"watch"}, Task: workspacesJob},
			{Verbs: []string{"run"}, Task: workspacesJob, Work: effect.Launch},
			{Task: workspacesJob, Work: effect.Launch},
		},
		Asks: askingTest, Works: askingTest, Exceeds: "TOOL run deploy",
	},
	{
		Names: "nx", Task: nxJob, Work: effect.Launch,
		Works: "TOOL run-many -t test lint", Exceeds: "TOOL run a:deploy",
		Opaque: `-t|--target|--targets= -p|--projects= --exclude= --base= --head= --parallel=? --output-style=
			--skip-nx-cache|--skipNxCache --all --verbose --fix --coverage --testFile= --testPathPattern=`,
	},
	{
		Names: "poe", Syntax: getopt.InOrder, Task: listedJob, Work: effect.Launch,
		Works: askingTest, Exceeds: "TOOL release",
	},
}}

// splitVariables parts the NAME=value words from the names of tasks.
func splitVariables(words []Word) (variables, names []string) {
	names = []string{}
	for _, text := range taskTexts(words) {
		if strings.Contains(text, "=") {
			variables = append(variables, text)
		} else {
			names = append(names, text)
		}
	}
	return variables, names
}

// aroundDashes returns the operands before "--" and those after it.
func (u *Use) aroundDashes() (before, after []Word) {
	if u.DashDash < 0 {
		return u.Operands, nil
	}
	return u.Operands[:u.DashDash], u.After(u.DashDash)
}

func makeJob(u *Use) *job {
	j := &job{read: task.Make, dirs: u.Values("-C")}
	j.Variables, j.names = splitVariables(u.Operands)
	if u.Has("-j -l") {
		// Their number may stand in a word of its own.
		isNumber := func(name string) bool { return strings.Trim(name, "0123456789."+task.Unknown) == "" }
		j.names = slices.DeleteFunc(j.names, isNumber)
	}
	j.Tasks, j.Files = j.names, taskTexts(u.Values("-f"))
	if i := slices.Index(j.Files, "-"); i >= 0 {
		j.Files[i] = stdin.Text
	}
	return j
}

// joinSettings turns just's "--set NAME VALUE" into an option with one value.
func joinSettings(args []Word) (joined []Word) {
	for i := 0; i < len(args); i++ {
		if joined = append(joined, args[i]); args[i].Text == "--set" && i+2 < len(args) {
			joined = append(joined, word.Join("=", args[i+1], args[i+2]))
			i += 2
		}
	}
	return joined
}

func justJob(u *Use) *job {
	j := &job{read: task.Just}
	words := taskTexts(u.Operands)
	j.Variables, j.Files, j.Alone = taskTexts(u.Values("--set")), taskTexts(u.Values("-f")), u.Has("--no-deps")
	for ; len(words) > 0 && strings.Contains(words[0], "="); words = words[1:] {
		j.Variables = append(j.Variables, words[0])
	}
	if len(words) > 0 && strings.Contains(words[0], "/") {
		dir, name := path.Split(words[0])
		j.dirs = []Word{word.Literal(strings.ReplaceAll(dir, task.Unknown, "…"))}
		words = append(strings.Fields(name), words[1:]...)
	}
	if dir, ok := u.Last("-d"); ok {
		j.WorkDir = u.Path(dir).Text
	}
	// Only the file tells a recipe's arguments from further recipes, so each plain word counts as a name.
	j.Tasks = words
	j.names = slices.DeleteFunc(append([]string{}, words...), func(text string) bool {
		return strings.HasPrefix(text, "-") || strings.ContainsAny(text, "/= ")
	})
	return j
}

func taskfileJob(u *Use) *job {
	j := &job{read: task.Taskfile, dirs: u.Values("-d")}
	operands, args := u.aroundDashes()
	j.Variables, j.names = splitVariables(operands)
	j.Tasks, j.Args, j.Files = j.names, taskTexts(args), taskTexts(u.Values("-t"))
	return j
}

func miseJob(u *Use) *job {
	const ownVerbs = `activate alias backends bin-paths cache completion config deactivate doctor dr en env e fmt
		generate help implode install i latest link lock ls list ls-remote outdated plugins prune registry reshim
		search self-update set settings shell sh sync tasks t trust uninstall unset unuse upgrade up use u version
		where which`
	if u.Verb == "" && word.Listed(ownVerbs, cmp.Or(u.Operand(0), "help")) {
		return nil
	}
	j := &job{read: task.Mise, dirs: u.Values("-C"), names: []string{}}
	j.Tasks = slices.DeleteFunc(taskTexts(u.Operands), func(text string) bool { return text == "--" })
	j.Alone = u.Has("--skip-deps")
	for i, text := range j.Tasks {
		if i == 0 || j.Tasks[i-1] == ":::" {
			j.names = append(j.names, text)
		}
	}
	return j
}

// nxJob reads the scripts of every package, since a project's name need not be its package's.
func nxJob(u *Use) *job {
	names := []string{u.Operand(0)}
	switch u.Operand(0) {
	case "run":
		_, names[0], _ = strings.Cut(u.Operand(1), ":")
	case "run-many", "affected":
		targets := taskTexts(slices.Concat(u.Values("-t"), u.After(1)))
		names = strings.Split(strings.Join(targets, ","), ",")
	}
	j := &job{read: task.Scripts, names: names}
	j.Tasks, j.Workspaces, j.Root = names, []string{everyPackage}, true
	return j
}

// listedJob is the call of a check from a table of commands. To these runners, another name may be a verb or a program.
func listedJob(u *Use) *job {
	const tables = `composer=composer.json:scripts deno=deno.json:tasks deno=deno.jsonc:tasks deno=package.json:scripts
		pdm=pyproject.toml:tool.pdm.scripts poe=pyproject.toml:tool.poe.tasks rye=pyproject.toml:tool.rye.scripts
		hatch=pyproject.toml:tool.hatch.envs.default.scripts hatch=hatch.toml:envs.default.scripts
		pixi=pixi.toml:tasks pixi=pyproject.toml:tool.pixi.tasks pipenv=Pipfile:scripts`
	if !StartsAsCheck(u.Operand(0)) {
		return nil
	}
	var places []string
	for entry := range strings.FieldsSeq(tables) {
		if place, isOwn := strings.CutPrefix(entry, u.Name+"="); isOwn {
			places = append(places, place)
		}
	}
	j := scriptJob(u.Operands)
	j.read, j.dirs = task.Tables(places), u.Values("--working-dir --project")
	j.Files = taskTexts(u.Values("--manifest-path"))
	return j
}

// runsUnlessListed follows a name that is no task's as a program.
func runsUnlessListed(u *Use, p sh.Process) {
	if u.job() == nil {
		u.wrap(p, u.Operands)
	}
}
