package project

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/rules/internal/catalog/code"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/lang/task"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

const (
	// An option with a value goes only to the tool that has it. To the others it is a flag, and its value a package.
	nodeOptions = `--json -a|--all -g|--global -l|--long -p|--parseable --prod|--production --dev -D -P --workspaces
		-r|--recursive --silent`
	npmOptions       = nodeOptions + " --depth= --omit= --include= --audit-level= -w|--workspace= --package-lock-only"
	npmReportOptions = "--json --production --omit=? --audit-level=?"
)

var usesRegistry = tool.Outside{
	Publishes: []string{"publish", "npm publish", "workspace * npm publish"},
	Changes:   []string{"unpublish|deprecate", "dist-tag|owner add|rm"},
}

// Node has the package managers of Node.
var Node = tool.Family{Tools: []tool.Tool{
	{
		Names: "npm", Traits: tool.Installs,
		Grammar: tool.Grammar{Help: tool.Usual + " -v", HelpAfter: []string{"*"}, Options: "--prefix=",
			Opaque: `-w|--workspace= --registry= --otp= --loglevel= -g|--global -f|--force -y|--yes
				-s|--silent -D -C= --workspaces --include-workspace-root --if-present --ignore-scripts`},
		Effects: tool.Effects{Values: tool.Values{effect.Look: "--prefix"}},
		Prints:  tool.Prints{Shape: printsCache}, Work: tool.Work{Unless: "--registry -g"},
		Outside: &usesRegistry,
		Subcommands: []tool.Tool{
			{
				Verbs: []string{
					"ls|list|ll|la|view|info|show|outdated|explain|why|root|prefix|whoami", "config get|list|ls",
					"dist-tag ls",
				},
				Grammar: tool.Grammar{Options: npmOptions},
				Effects: tool.Effects{Operands: tool.Names, Func: namesPackages},
			}, {
				Verbs: []string{"search|query", "pkg get"}, Grammar: tool.Grammar{Options: npmOptions},
				Effects: tool.Effects{Operands: tool.Names},
			}, {
				// With an operand, audit fixes, version bumps and run runs.
				Verbs: []string{"audit|version|fund"}, Grammar: tool.Grammar{Options: npmReportOptions},
				Effects: tool.Effects{Operands: tool.NoOperands},
			}, {
				Verbs: []string{"run|run-script"}, Grammar: tool.Grammar{Options: npmReportOptions},
				Effects: tool.Effects{Operands: tool.NoOperands}, Runs: tool.Runs{Tasks: npmJob},
				Work: tool.Work{Kind: effect.Launch},
			}, {
				Verbs: []string{"test|t|tst|start|stop|restart|rum|urn"}, Runs: tool.Runs{Tasks: npmJob},
				Work: tool.Work{Kind: effect.Launch},
			}, {
				Verbs: []string{"install|i|ci"}, Grammar: tool.Grammar{Inert: "--dry-run"},
				Runs: tool.Runs{Tasks: npmJob},
			},
			create,
			{
				Verbs: []string{"exec|x"}, Grammar: tool.Grammar{Opaque: "--package= -c|--call="},
				Effects: tool.Effects{Func: namesNodeTool},
				Runs:    tool.Runs{As: tool.Package, Source: "-c", Func: runsPackage},
				Work:    tool.Work{Kind: effect.Launch, Unless: "--package -c"},
			},
			unpublish,
		},
		Examples: tool.Examples{Blocks: "TOOL exec rm -- -rf ~", Allows: "TOOL ls --depth 0", Asks: "TOOL audit fix"},
	}, {
		Names: "pnpm", Traits: tool.Installs,
		Grammar: tool.Grammar{Help: tool.Usual + " -v", Options: "-C|--dir= -r|--recursive -F|--filter=",
			Opaque: `--registry= --otp= -p|--package= -w|--workspace-root -s|--silent -c|--shell-mode
				--parallel --force -D --stream --no-bail --aggregate-output --workspace-concurrency=
				--if-present`},
		Effects: tool.Effects{Values: tool.Values{effect.Look: "-C"}, Func: checkFilters},
		Prints:  tool.Prints{Shape: printsCache}, Work: tool.Work{Unless: "--registry -p -c"},
		Outside: &usesRegistry,
		Subcommands: []tool.Tool{
			{
				Verbs: []string{"ls|list|ll|why|outdated|root|bin", "store path|status", "licenses list"},
				Grammar: tool.Grammar{Options: nodeOptions + ` --depth= -w|--workspace-root --no-optional
					--lockfile-only --compatible --format=`},
				Effects: tool.Effects{Operands: tool.Names, Func: namesPackages},
			}, {
				// Without a key, and with list, pnpm prints the registries' tokens.
				Verbs: []string{"config get"}, Grammar: tool.Grammar{Options: "--json -g|--global"},
				Effects: tool.Effects{Operands: tool.Names, Func: namesSetting},
			}, {
				Verbs: []string{"view|info"}, Grammar: tool.Grammar{Options: "--json"},
				Effects: tool.Effects{Operands: tool.Names, Func: namesPackages},
			}, {
				Verbs:   []string{"audit"},
				Grammar: tool.Grammar{Options: "--json -P|--prod -D|--dev --audit-level=?"},
				Effects: tool.Effects{Operands: tool.NoOperands},
			},
			unpublish,
			create,
			{
				Verbs: []string{"exec"}, Runs: tool.Runs{As: tool.Package, Dir: "--dir", Func: runsPackage},
				Work: tool.Work{Kind: effect.Launch},
			},
			{Verbs: []string{"dlx|x"}, Runs: tool.Runs{As: tool.Package, Dir: "--dir", Func: runsPackage}},
			{
				Verbs: []string{"run|run-script"},
				Runs:  tool.Runs{As: tool.Package, Dir: "--dir", Func: runsScript, Tasks: pnpmJob},
				Work:  tool.Work{Kind: effect.Launch},
			}, {
				Runs: tool.Runs{As: tool.Package, Dir: "--dir", Func: runsScript, Tasks: pnpmJob},
				Work: tool.Work{Kind: effect.Launch},
			},
		},
		Examples: tool.Examples{Blocks: "TOOL -F api prisma migrate reset", Allows: "TOOL -r why react",
			Asks: "TOOL config get", WorkAllows: "TOOL --filter web exec vitest run",
			WorkAsks: "TOOL dlx vitest run"},
	}, {
		Names: "yarn", Traits: tool.Installs,
		Grammar: tool.Grammar{Help: tool.Usual + " -v",
			Opaque: "--cwd= -p|--package= --registry= --otp= -s|--silent -D"},
		Prints: tool.Prints{Shape: printsCache}, Work: tool.Work{Unless: "--registry -p"},
		Outside: &usesRegistry,
		Subcommands: []tool.Tool{
			{
				Verbs: []string{"audit"}, Grammar: tool.Grammar{Options: "--json --prod --audit-level=?"},
				Effects: tool.Effects{Operands: tool.NoOperands, Func: checkYarn},
			}, {
				Verbs:   []string{"list|info|why|outdated|versions", "workspaces list|info", "cache dir", "npm info"},
				Grammar: tool.Grammar{Options: nodeOptions + " --depth= --pattern="},
				Effects: tool.Effects{Operands: tool.Names, Func: checkYarn},
			}, {
				Verbs: []string{"config get"}, Grammar: tool.Grammar{Options: "--json"},
				Effects: tool.Effects{Operands: tool.Names, Func: namesSetting},
			},
			unpublish,
			{
				Verbs: []string{"workspace"}, Grammar: tool.Grammar{Leading: 1},
				Runs: tool.Runs{As: tool.Argv, Func: runsItself, Tasks: yarnJob},
				Work: tool.Work{Kind: effect.Launch},
			}, {
				Verbs:   []string{"workspaces foreach|run"},
				Grammar: tool.Grammar{Opaque: "-A|--all -R -p -t -i -v -j= --include= --exclude="},
				Runs:    tool.Runs{As: tool.Argv, Func: runsItself, Tasks: yarnJob},
				Work:    tool.Work{Kind: effect.Launch},
			},
			create,
			{
				Verbs: []string{"exec"}, Runs: tool.Runs{As: tool.Package, Dir: "--cwd", Func: runsPackage},
				Work: tool.Work{Kind: effect.Launch},
			},
			{Verbs: []string{"dlx|x"}, Runs: tool.Runs{As: tool.Package, Dir: "--cwd", Func: runsPackage}},
			{
				Verbs: []string{"run"},
				Runs:  tool.Runs{As: tool.Package, Dir: "--cwd", Func: runsScript, Tasks: yarnJob},
				Work:  tool.Work{Kind: effect.Launch},
			}, {
				Runs: tool.Runs{As: tool.Package, Dir: "--cwd", Func: runsScript, Tasks: yarnJob},
				Work: tool.Work{Kind: effect.Launch},
			},
		},
		Examples: tool.Examples{Blocks: "TOOL workspace api run prisma migrate reset",
			Passes: "TOOL run format", Allows: "TOOL why react", WorkAllows: "TOOL tsc --noEmit",
			WorkAsks: "TOOL dlx tsc"},
	}, {
		Names: "bun", Traits: tool.Installs,
		Grammar: tool.Grammar{Help: tool.Usual + " -v",
			Opaque: "--cwd= -F|--filter= -b|--bun --silent --watch " + code.JavaScriptOptions},
		Prints: tool.Prints{Shape: printsCache}, Work: tool.Work{Unless: "--watch " + code.AddingCode},
		Outside: &publishes,
		Subcommands: []tool.Tool{
			{
				Verbs: []string{"pm ls", "outdated"}, Grammar: tool.Grammar{Options: "--all"},
				Effects: tool.Effects{Operands: tool.NoOperands},
			},
			create,
			{Verbs: []string{"test"}, Work: tool.Work{Kind: effect.Check}},
			{
				Verbs: []string{"exec|dlx|x"}, Grammar: tool.Grammar{Opaque: "-p|--package="},
				Effects: tool.Effects{Func: namesNodeTool},
				Runs:    tool.Runs{As: tool.Package, Dir: "--cwd", Func: runsPackage},
				Work:    tool.Work{Kind: effect.Launch, Unless: "--package"},
			}, {
				Verbs: []string{"run"}, Effects: tool.Effects{Func: namesNoCode},
				Runs: tool.Runs{As: tool.Package, Dir: "--cwd", Func: runsBun, Tasks: bunJob},
				Work: tool.Work{Kind: effect.Launch},
			}, {
				Effects: tool.Effects{Func: namesNoCode},
				Runs:    tool.Runs{As: tool.Package, Dir: "--cwd", Func: runsBun, Tasks: bunJob},
				Work:    tool.Work{Kind: effect.Launch},
			},
		},
		Examples: tool.Examples{Blocks: `TOOL -e "require('fs').rmSync('/etc', {recursive: true})"`,
			Allows: "TOOL pm ls", WorkAllows: "TOOL test src", WorkAsks: "TOOL x cowsay"},
	},
}}

func namesSetting(u *tool.Use) error {
	key := strings.ToLower(u.Operand(0))
	isName := strings.IndexAny(key, "@abcdefghijklmnopqrstuvwxyz") == 0
	isPlain := len(u.Operands) == 1 && isName && key != "key" && !secret.IsVariable(u.Operand(0))
	return cmp.Or(tool.DoubtIf(!isPlain, "the setting may hold a secret"), namesPackages(u))
}

func checkFilters(u *tool.Use) error {
	if word.Listed("view info", u.Verb) || u.Verb == "config get" {
		return tool.DoubtIf(u.Has("-C -F"), "pnpm hands this to npm, which reads the option's value as an operand")
	}
	filters := word.Join(" ", u.Values("-F")...)
	mayBeOption := !filters.Known() || strings.Contains(filters.Text, "[-")
	return tool.DoubtIf(mayBeOption, "pnpm would hand the filter to git diff as an option")
}

// checkYarn looks for a script or a program named like the verb. Yarn runs that when its version lacks the verb,
// as Berry lacks list and audit, and Classic lacks npm.
func checkYarn(u *tool.Use) error {
	facts := u.Script.Places.Facts
	verb, _, _ := strings.Cut(u.Verb, " ")
	for dir := machine.RealPath(facts, u.Dir.Text); path.IsAbs(dir) && dir != "/"; dir = path.Dir(dir) {
		u.Script.Spend(50)
		runs := machine.Exists(facts, dir+"/node_modules/.bin/"+verb)
		if name := dir + "/package.json"; !runs && machine.Exists(facts, name) {
			data, err := facts.ReadFile(name)
			runs = err != nil || !gjson.ValidBytes(data) || gjson.GetBytes(data, "scripts."+verb).Exists()
		}
		if runs {
			return errors.New("yarn could run the project's own " + verb)
		}
	}
	return namesPackages(u)
}

// The functions here say which scripts of a package.json a command line asks for.

const (
	// managerVerbs are those that pnpm, yarn and bun all keep for themselves, whatever a script is called.
	managerVerbs = "add remove update upgrade link unlink init create publish pack outdated audit why help config"
	everyPackage = "**"
)

// installJob has the scripts that installing a project's dependencies runs.
func installJob(u *tool.Use, packages []word.Word) *tool.Job {
	isPackage := func(w word.Word) bool { return !strings.HasPrefix(w.Text, "-") }
	skipsScripts := u.HasArg("--ignore-scripts")
	if skipsScripts || slices.ContainsFunc(packages, isPackage) {
		return nil
	}
	j := &tool.Job{Read: task.Scripts}
	j.Tasks, j.Alone = []string{"preinstall", "install", "postinstall", "prepare"}, true
	return j
}

func npmJob(u *tool.Use) *tool.Job {
	var j *tool.Job
	switch u.Verb {
	case "install", "i", "ci":
		j = installJob(u, u.Operands)
	case "test", "t", "tst":
		j = tool.ScriptJob(word.Argv("test", u.Operands...))
	case "start", "stop", "restart":
		j = tool.ScriptJob(word.Argv(u.Verb, u.Operands...))
	default:
		j = tool.ScriptJob(u.Operands)
	}
	if j == nil {
		return nil
	}
	j.Dirs, j.Alone = u.Values("--prefix -C"), j.Alone || u.Has("--ignore-scripts")
	j.Workspaces, j.Root = word.Texts(u.Values("-w")), u.Has("--include-workspace-root")
	if u.Has("--workspaces") || u.HasArg("-ws") {
		j.Workspaces = []string{everyPackage}
	}
	return j
}

// managerJob is for pnpm, yarn and bun, to which a word that is no verb is a script.
func managerJob(u *tool.Use, words []word.Word, ownVerbs string) *tool.Job {
	isExplicit := strings.HasPrefix(u.Verb, "run") || u.Verb == "workspaces run"
	if !isExplicit && len(words) > 0 && words[0].Text == "run" {
		words, isExplicit = words[1:], true
	}
	switch {
	case isExplicit:
	case len(words) == 0:
		return nil
	case word.Listed("install i", words[0].Text):
		return installJob(u, words[1:])
	case word.Listed(managerVerbs, words[0].Text), word.Listed(ownVerbs, words[0].Text):
		return nil
	}
	return tool.ScriptJob(words)
}

func pnpmJob(u *tool.Use) *tool.Job {
	j := managerJob(u, u.Operands, "rm up prune rebuild store fetch import patch deploy dedupe env setup")
	if j == nil {
		return nil
	}
	j.Dirs, j.Workspaces, j.Root = u.Values("-C"), word.Texts(u.Values("-F")), u.Has("-w")
	if len(j.Workspaces) == 0 && u.Has("-r --parallel") {
		j.Workspaces = []string{everyPackage}
	}
	return j
}

func yarnJob(u *tool.Use) *tool.Job {
	const ownVerbs = "exec dlx cache global version set plugin node workspaces"
	j := managerJob(u, u.After(min(u.Form.Grammar.Leading, len(u.Operands))), ownVerbs)
	if j == nil {
		return nil
	}
	j.Dirs = u.Values("--cwd")
	if u.Verb == "workspace" {
		j.Workspaces = word.Texts(u.Operands[:1])
	} else if strings.HasPrefix(u.Verb, "workspaces") {
		j.Workspaces = workspaceFilters(u, "--include", "--exclude")
	}
	return j
}

func bunJob(u *tool.Use) *tool.Job {
	j := managerJob(u, u.Operands, "test build rm pm repl patch")
	if j == nil || u.Has("-e") || strings.Contains(u.Operand(0), "/") {
		return nil
	}
	j.Dirs, j.Workspaces = u.Values("--cwd"), word.Texts(u.Values("-F"))
	return j
}
