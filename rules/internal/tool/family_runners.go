package tool

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

const (
	uvOptions = `-C|--config-setting= --directory= --project= -p|--python= -w|--with= --with-requirements=
		--with-editable= --from= --package= --extra= --group= --only-group= --no-group= --env-file= --index=
		--cache-dir= -q|--quiet -v|--verbose -n|--no-cache -m|--module -s|--script --frozen --locked --no-sync
		--no-project --isolated --all-extras`
	runningWipe   = "TOOL run rm -rf ~"
	runningTests  = "TOOL run pytest"
	executingWipe = "TOOL exec rm -rf ~"
)

// The runners of a package's program differ in the option that names their directory.
var (
	packaged    = Wrapper{Packaged: true}
	atDir       = Wrapper{Packaged: true, Chdir: "--dir"}
	atDirectory = Wrapper{Packaged: true, Chdir: "--directory"}
	atCwd       = Wrapper{Packaged: true, Chdir: "--cwd"}
	npx         = Wrapper{Packaged: true, Script: "-c"}
)

// runnerFamily has the programs that run a command from a package, or in an environment that they prepare.
var runnerFamily = family{tools: []Tool{
	{
		Names:  "npx bunx pnpx",
		Opaque: "-p|--package= -c|--call= -w|--workspace= --registry= -y|--yes --no --no-install -q --bun",
		Wraps:  &npx, Runs: runsPackage, Queries: usual, Blocks: "TOOL -y prisma@5 migrate reset",
		Work: effect.Launch, Beyond: "-p -c --registry", Does: namesNodeTool,
		Works: "TOOL tsc --noEmit", Exceeds: "TOOL tsc@5 --noEmit",
	},
	{Names: "uvx", Opaque: uvOptions, Wraps: &atDirectory, Blocks: "TOOL --from django django-admin flush"},
	{
		Names: "pipx", Opaque: "--spec= --python= --pip-args=", Queries: usual, Blocks: runningWipe,
		Subcommands: []Tool{{Verbs: []string{"run"}, Wraps: &packaged}},
	},
	{
		Names: "pipenv pdm hatch rye pixi", Opaque: "-p|--project= -e|--env|--environment= --python= --manifest-path=",
		Subcommands: []Tool{
			{Verbs: []string{"run"}, Wraps: &packaged, Runs: runsUnlessListed, Task: listedJob, Work: effect.Launch},
		},
		Blocks: runningWipe, Works: runningTests,
	},
	{
		Names: "conda mamba micromamba", Opaque: "-n|--name= -p|--prefix= --cwd= --no-capture-output --live-stream",
		Subcommands: []Tool{{Verbs: []string{"run"}, Wraps: &atCwd, Work: effect.Launch}},
		Blocks:      "TOOL run -n dev rm -rf ~", Works: runningTests,
	},
	{
		Names: "lerna", Opaque: "--scope= --ignore= --concurrency= --parallel --stream", Blocks: executingWipe,
		Subcommands: []Tool{
			{Verbs: []string{"exec"}, Wraps: &Wrapper{Joins: true}},
			{Verbs: []string{"run"}, Task: workspacesJob, Work: effect.Launch},
		},
	},
	{
		Names: "bundle bundler", Opaque: "--gemfile=", Queries: usual, Blocks: executingWipe,
		Subcommands: []Tool{{Verbs: []string{"exec|exe|ex|e"}, Wraps: &plain, Work: effect.Launch}},
		Works:       "TOOL exec rake test", Exceeds: "TOOL exec rake test release",
	},
	{Names: "rbenv pyenv asdf", Subcommands: []Tool{{Verbs: []string{"exec"}, Wraps: &plain}}, Blocks: executingWipe},
	{
		Names: "direnv", Subcommands: []Tool{{Verbs: []string{"exec"}, Leading: 1, Wraps: &plain}},
		Blocks: "TOOL exec . rm -rf ~",
	},
	{Names: "corepack shx", Wraps: &packaged, Blocks: wipingHome},
	{Names: "cross-env", Wraps: &Wrapper{Assigns: true}, Blocks: "TOOL A=b rm -rf ~"},
	{
		Names: "dotenv env-cmd", Opaque: "-e= -f|--file= -v= -c=? -o", Wraps: &plain,
		Blocks:      "TOOL -e .env -- rm -rf ~",
		Subcommands: []Tool{{Verbs: []string{"run"}, Wraps: &plain}},
	},
	{
		Names:       "doppler op infisical dotenvx devbox",
		Reveals:     managerSecrets,
		Opaque:      "-p|--project= -c|--config= -e|--env= -f|--env-file= --command=",
		Subcommands: []Tool{{Verbs: []string{"run"}, Wraps: &Wrapper{Permutes: true, Script: "--command"}}},
		Blocks:      "TOOL run -- rm -rf ~",
	},
	{
		Names: "mise", Opaque: "-C|--cd= -E|--env= -c|--command=", Blocks: "TOOL x node@22 -- rm -rf ~",
		Works: "TOOL exec -- go test", Exceeds: "TOOL exec go@1 -- go test",
		Subcommands: []Tool{
			{
				Verbs: []string{"exec|x"}, Wraps: &Wrapper{Permutes: true, Script: "-c", Chdir: "-C"},
				Work: effect.Launch, Does: namesNoRuntime,
			},
			{
				Verbs:  []string{"run|r|watch|w", "tasks run"},
				Opaque: "-j|--jobs= -o|--output= -f|--force -q --skip-deps",
				Inert:  "-n|--dry-run", Syntax: getopt.InOrder, Task: miseJob, Work: effect.Launch, Does: runsOnce,
			},
			{Syntax: getopt.InOrder, Task: miseJob, Work: effect.Launch},
		},
	},
	{
		Names: "aws-vault", Opaque: "-d|--duration= --region= -n|--no-session", Blocks: "TOOL exec prod -- rm -rf ~",
		Subcommands: []Tool{{Verbs: []string{"exec"}, Leading: 1, Wraps: &plain}},
	},
	{
		Names: "nix", Rewrite: endAtCommand, Blocks: "TOOL develop .#ci -c rm -rf ~",
		Subcommands: []Tool{
			{Verbs: []string{"develop|shell"}, Runs: runsAfterDashes, Work: effect.Launch, Does: namesOwnFlake},
			{
				Verbs: []string{"build|fmt", "flake check|show"}, Work: effect.Check, Does: namesOwnFlake,
				Beyond: "--expr --option --profile --commit-lock-file " +
					"--*-hook --*builders --*store --*substitut* --*sandbox*",
			},
		},
		Works: "TOOL develop -c cargo test", Exceeds: "TOOL build github:a/b",
	},
	{
		Names: "nix-shell", Opaque: "--run|--command= -p --pure", Wraps: &Wrapper{Script: "--run", Permutes: true},
		Leading: 1, Blocks: "TOOL -p git --run 'rm -rf ~'",
	},
}}

var managerSecrets = []Danger{{Lines: []string{
	"read op://* !-o|--out-file", "item get --reveal", "secrets !--only-names .", "secrets get",
	"secrets download --no-file",
}}}

// runsPackage follows a runner for Node, which may also take shell source, and drops a "--" after the program.
func runsPackage(u *Use, p sh.Process) {
	switch argv := u.Operands; {
	case strings.Contains(u.Operand(0), " "):
		u.wrap(p, []Word{word.Literal("sh"), word.Literal("-c"), word.Join(" ", argv...)})
	case u.Operand(1) == "--":
		u.wrap(p, slices.Concat(argv[:1], argv[2:]))
	default:
		u.wrap(p, argv)
	}
}

// runsScript follows a name that no script was found for, if packages are known to provide
// such a program. Any other, such as format or rm, may be the manager's own verb.
func runsScript(u *Use, p sh.Process) {
	const provided = `prisma drizzle-kit supabase sequelize sequelize-cli typeorm cdk cdktf wrangler firebase
		serverless sls concurrently nodemon lerna turbo nx node tsx ts-node
		rimraf del-cli kill-port dotenv dotenvx env-cmd cross-env shx`
	if word.Listed(provided, u.Operand(0)) || javaScriptFamily.has(u.Operand(0)) {
		runsPackage(u, p)
	}
}

func bunRunsCode(u *Use) bool {
	return u.Has("-e") || len(u.Operands) == 0 || u.Operand(0) == "-" || path.Ext(u.Operand(0)) != ""
}

func runsBun(u *Use, p sh.Process) {
	if bunRunsCode(u) {
		runsJavaScript(u, p)
	} else {
		runsScript(u, p)
	}
}

// runsItself follows a verb after which the program's own command line starts again.
func runsItself(u *Use, p sh.Process) {
	p.Launch(append([]Word{u.Program}, u.After(u.form.Leading)...)...)
}

// endAtCommand turns the option after which nix takes a command into "--".
func endAtCommand(args []Word) []Word {
	i := slices.IndexFunc(args, func(arg Word) bool { return word.Listed("-c --command", arg.Text) })
	if i < 0 {
		return args
	}
	return slices.Concat(args[:i], []Word{word.Literal("--")}, args[i+1:])
}

func runsAfterDashes(u *Use, p sh.Process) {
	if u.DashDash >= 0 {
		p.Launch(u.After(u.DashDash)...)
	}
}

// namesNodeTool is for a runner that installs the package which it is given, if the project lacks it.
func namesNodeTool(u *Use) error {
	isKnown := javaScriptFamily.has(u.Operand(0)) || word.Listed("prisma turbo nx lerna ng tsx", u.Operand(0))
	return doubtIf(!isKnown, u.Name+" could install and run any package")
}

func namesNoCode(u *Use) error { return doubtIf(bunRunsCode(u), "this runs JavaScript code") }

// namesOwnFlake doubts a flake that nix would fetch.
func namesOwnFlake(u *Use) error {
	flakes, _ := u.aroundDashes()
	isForeign := func(w Word) bool { return w.Text != "." && !strings.HasPrefix(w.Text, ".#") }
	return doubtIf(slices.ContainsFunc(flakes, isForeign), "nix could fetch and run any flake")
}

// namesNoRuntime doubts the runtimes before mise's command, which it would install.
func namesNoRuntime(u *Use) error { return doubtIf(u.DashDash != 0, "mise could install a runtime") }

func runsOnce(u *Use) error { return doubtIf(word.Listed("watch w", u.Verb), "it keeps running") }
