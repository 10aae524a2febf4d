package readonly

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/secret"
	"example.com/hookkit/rules/internal/word"
)

const (
	// An option with a value goes only to the tool that has it. To the others it is a flag, and its value a package.
	nodeOptions = "--json -a|--all -g|--global -l|--long -p|--parseable --prod|--production --dev -D -P --workspaces -r|--recursive --silent"
	npmOptions  = nodeOptions + " --depth= --omit= --include= --audit-level= -w|--workspace= --package-lock-only"
	// Pip completes a prefix, so to a verb without --local that is --local-log, which writes. To list, -f takes a URL.
	pipListOptions = "-o|--outdated -u|--uptodate -l|--local -e|--editable --user --format= -v|--verbose --all --not-required --exclude-editable --exclude= --pre"
	pipShowOptions = "-f|--files -v|--verbose"
	// Python looks for these in the working directory, as it starts pip or json.tool.
	startModules = `pip runpy pkgutil importlib typing _typing types collections _collections_abc contextlib copyreg enum functools keyword operator re reprlib
		warnings weakref __future__ json _json argparse gettext locale shutil fnmatch bz2 lzma zlib _compression compression pathlib urllib ipaddress glob
		_colorize dataclasses inspect copy ast dis opcode token tokenize linecache annotationlib`
	goOptions = "-m -json=? -f= -deps -test -e -u -tags= -all -src -short -c -cmd -find"
)

var packageForms = []form{
	{
		names: "npm", global: "--prefix=", dirs: "--prefix", options: npmOptions, operands: words, check: checkPackages,
		verbs: "ls|list|ll|la|view|info|show|outdated|explain|why|root|prefix|whoami, config get|list|ls, dist-tag ls",
	},
	{names: "npm", global: "--prefix=", dirs: "--prefix", verbs: "search|query, pkg get", options: npmOptions, operands: words},
	// With an operand, audit fixes, run runs and version bumps.
	{names: "npm", global: "--prefix=", dirs: "--prefix", verbs: "audit|run|run-script|version|fund", options: "--json --production --omit=? --audit-level=?"},
	{
		names: "pnpm", global: "-C|--dir= -r|--recursive -F|--filter=", dirs: "-C", operands: words, check: checkPnpm,
		verbs:   "ls|list|ll|why|outdated|root|bin, store path|status, licenses list",
		options: nodeOptions + " --depth= -w|--workspace-root --no-optional --lockfile-only --compatible --format=",
	},
	// Without a key, and with list, pnpm prints the registries' tokens.
	{names: "pnpm", verbs: "config get", options: "--json -g|--global", operands: words, check: checkSetting},
	{names: "pnpm", verbs: "view|info", options: "--json", operands: words, check: checkPackages},
	{names: "pnpm", verbs: "audit", options: "--json -P|--prod -D|--dev --audit-level=?"},
	{names: "yarn", verbs: "audit", options: "--json --prod --audit-level=?", check: checkYarn},
	{names: "yarn", verbs: "list|info|why|outdated|versions, workspaces list|info, cache dir, npm info", options: nodeOptions + " --depth= --pattern=", operands: words, check: checkYarn},
	{names: "yarn", verbs: "config get", options: "--json", operands: words, check: checkSetting},
	{names: "bun", verbs: "pm ls, outdated", options: "--all"},

	{names: "pip pip3", verbs: "list|freeze", options: pipListOptions},
	{names: "pip pip3", verbs: "show", options: pipShowOptions, operands: words, check: checkPackages},
	{names: "pip pip3", verbs: "check, index versions, cache dir|info|list", options: "-v|--verbose --pre --format=", operands: words, check: checkPackages},
	// A second operand is where json.tool writes.
	{names: "python python3", options: "-m= --sort-keys --indent= --tab --compact --no-ensure-ascii --json-lines", needs: "-m", operands: shown, most: 1, check: checkJSONTool},
	{names: "python python3", global: "-m=", verbs: "list|freeze", options: pipListOptions, check: checkPipModule},
	{names: "python python3", global: "-m=", verbs: "show|check", options: pipShowOptions, operands: words, check: checkPipModule},
	{
		names: "uv", verbs: "pip list|show|freeze|check|tree, python list|find|dir, tool list|dir, cache dir", operands: words, check: checkPackages,
		options: pipListOptions + " --files -d|--depth= --invert --package= --only-installed",
	},
	{names: "uv", verbs: "pip show", options: pipShowOptions, operands: words, check: checkPackages},
	// Without one of these, tree updates uv.lock first.
	{names: "uv", verbs: "tree", options: "-d|--depth= --frozen --locked --invert --package= --outdated --no-dev", needs: "--frozen --locked"},
	{names: "poetry", verbs: "show|check, env info|list", options: "-t|--tree -o|--outdated -p|--path --lock", operands: words},

	{
		names: "cargo", verbs: "tree|metadata|pkgid|locate-project|verify-project|read-manifest|search|info", files: "--manifest-path", operands: words, check: checkPackages,
		options: `--depth= -i|--invert= -p|--package= -e|--edges= -d|--duplicates --format-version= --no-deps --workspace --all-features -F|--features= --prefix=
			--no-default-features --no-dedupe --prune= --exclude= --charset= -f|--format= --message-format= --locked --offline --frozen --manifest-path= --limit= -q|--quiet`,
	},
	{names: "rustup", verbs: "show, toolchain|target|component list", options: "--installed"},
	{names: "go", verbs: "list|doc|version, mod graph|why|verify", options: goOptions, singleDash: true, operands: words, check: checkGoPackages},
	{names: "go", verbs: "env", options: "-json -changed", singleDash: true, operands: words, check: checkGoPackages},
	{names: "gofmt", options: "-l -d -s -e", singleDash: true, operands: shown},

	{
		names: "brew", verbs: "list|ls|info|search|outdated|deps|uses|leaves|desc|config|doctor, services list", operands: words, check: checkPackages,
		options: "--versions --formula --cask --json=? --tree --installed -1 -v|--verbose",
	},
	{names: "brew", options: "--prefix --cellar --cache --repository", needs: "--prefix --cellar --cache --repository", operands: words, check: checkBrewPath},
	{names: "apt apt-cache", verbs: "list|show|search|policy|depends|rdepends|madison|showpkg", options: "--installed --upgradable -a|--all-versions -n|--names-only --full --recurse --no-recommends --no-suggests", operands: words},
	{names: "dpkg dpkg-query", options: "-l|--list -L|--listfiles -s|--status -S|--search -W|--show --get-selections --print-architecture", operands: words, check: checkHasOption},
	{names: "gem", verbs: "list|info|outdated", operands: words},
}

// checkPackages accepts names in the registry. A URL, a path or a repository makes some tools fetch and run code.
func checkPackages(_ *Checker, _ *word.Command, args word.Args) error {
	return objectIf(slices.ContainsFunc(args.Operands, func(w word.Word) bool {
		isPath := strings.Contains(w.Text, "/") && !strings.HasPrefix(w.Text, "@") || strings.Count(w.Text, "/") > 1 || strings.HasSuffix(w.Text, ".rb")
		// A colon is enough for a repository, as in gist:ID and git@host:name.
		isRemote := strings.Contains(w.Text, ":") && (w.Text[0] != '@' || strings.Count(w.Text, "@") > 1 || !strings.HasSuffix(w.Text, ":registry"))
		return !w.Known() || isPath || isRemote || strings.HasPrefix(w.Text, "-") || strings.Contains(strings.ToLower(w.Text), "_auth")
	}), "an operand could be a URL, a path or a secret setting")
}

func checkSetting(c *Checker, cmd *word.Command, args word.Args) error {
	key := args.Operand(0)
	isPlain := len(args.Operands) == 1 && key != "" && (key[0] == '@' || isWordByte(key[0])) && key != "key" && !secret.IsVariable(key)
	return cmp.Or(objectIf(!isPlain, "the setting may hold a secret"), checkPackages(c, cmd, args))
}

func checkPnpm(c *Checker, cmd *word.Command, args word.Args) error {
	filters := word.Join(" ", args.Values("-F")...)
	return cmp.Or(objectIf(!filters.Known() || strings.Contains(filters.Text, "[-"), "pnpm would hand the filter to git diff as an option"), checkPackages(c, cmd, args))
}

// checkYarn looks for a script or a program named like the verb. Yarn runs that when its version lacks the verb,
// as Berry lacks list and audit, and Classic lacks npm.
func checkYarn(c *Checker, cmd *word.Command, args word.Args) error {
	facts, verb := c.Call.Places.Facts, cmd.Args[0].Text
	for dir := machine.RealPath(facts, cmd.Dir.Text); path.IsAbs(dir) && dir != "/"; dir = path.Dir(dir) {
		runs := machine.Exists(facts, dir+"/node_modules/.bin/"+verb)
		if name := dir + "/package.json"; !runs && machine.Exists(facts, name) {
			var manifest struct{ Scripts map[string]any }
			data, err := facts.ReadFile(name)
			runs = err != nil || json.Unmarshal(data, &manifest) != nil || manifest.Scripts[verb] != nil
		}
		if runs {
			return errors.New("yarn could run the project's own " + verb)
		}
	}
	return checkPackages(c, cmd, args)
}

func checkPipModule(c *Checker, cmd *word.Command, args word.Args) error {
	return cmp.Or(c.pythonModule(cmd, "pip"), checkPackages(c, cmd, args))
}

func checkJSONTool(c *Checker, cmd *word.Command, _ word.Args) error {
	return c.pythonModule(cmd, "json.tool")
}

// pythonModule accepts `python -m NAME` unless a file in the working directory would stand in for a module that it needs.
func (c *Checker) pythonModule(cmd *word.Command, name string) error {
	entries, withinBudget := c.Call.Places.ReadDir(cmd.Dir.Text)
	shadowed := !withinBudget || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		module, _, _ := strings.Cut(entry.Name(), ".")
		return word.Listed(startModules, module) && word.Listed(".py .pyc .so", cmp.Or(path.Ext(entry.Name()), ".py"))
	})
	return cmp.Or(
		objectIf(len(cmd.Args) < 2 || cmd.Args[0].Text != "-m" || cmd.Args[1].Text != name, "this runs Python code"),
		objectIf(shadowed, "Python would import a module from the working directory"))
}

func checkGoPackages(c *Checker, cmd *word.Command, args word.Args) error {
	for _, w := range args.Operands {
		// With a version, go asks whatever host the path names.
		if err := objectIf(strings.Contains(w.Text, "@") || secret.IsVariable(w.Text) && cmd.Args[0].Text == "env", "it could contact any host, or print a secret"); err != nil {
			return err
		}
	}
	return c.paths(cmd, args.Operands, reading{kind: listed})
}

func checkHasOption(_ *Checker, _ *word.Command, args word.Args) error {
	return objectIf(len(args.Options) == 0, "dpkg needs a query option")
}

func checkBrewPath(c *Checker, cmd *word.Command, args word.Args) error {
	return cmp.Or(objectIf(!strings.HasPrefix(cmd.Args[0].Text, "--"), "this is another command of brew"), checkPackages(c, cmd, args))
}
