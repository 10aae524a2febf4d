package launch

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/shell"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/userfile"
	"example.com/hookkit/rules"
)

// A definition is what a verify command consists of: the text of each script, recipe and setting,
// by a name for people. The files that it examines are no part of it.
type definition map[string]string

// definitionOf reads the definition of a command in the current folder, and runs nothing.
func definitionOf(command string) definition {
	d, policy := definition{}, rules.Load(rules.Options{SkipUserPolicy: true, SkipProjectPolicy: true})
	here, _ := os.Getwd()
	event := &hookkit.Event{CWD: here, Tool: hookkit.Tool{Name: "Bash", Command: command}}
	if shell.Local().Sh() == "" {
		event.Tool.Name = "PowerShell"
	}
	for recipe, text := range policy.Recipes(event) {
		d.add(recipe.File, recipe.Task, text)
	}
	commands, _, _ := policy.Resolve(event)
	for _, cmd := range commands {
		if cmd.Remote == "" {
			d.addCommand(cmd.Dir, cmd.Args)
		}
	}
	return d
}

// differences names the parts that two definitions do not share.
func (d definition) differences(other definition) []string {
	all := maps.Clone(d)
	maps.Copy(all, other)
	isSame := func(name string) bool { return d[name] == other[name] }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), isSame)
}

func (d definition) add(path, part, text string) {
	here, _ := os.Getwd()
	here, _ = filepath.EvalSymlinks(here)
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if below, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(below) {
		path = filepath.ToSlash(below)
	}
	if part != "" {
		path += " (" + part + ")"
	}
	d[path] = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
}

// readText returns "" for a compiled program, and for one that a package manager has installed.
func readText(path string) string {
	isInstalled := regexp.MustCompile(`[/\\](node_modules|\.?venv|vendor)[/\\]`).MatchString(path)
	data, _ := userfile.Read(path, 4<<20)
	if isInstalled || slices.Contains(data, 0) {
		return ""
	}
	return string(data)
}

const (
	interpreters = `^(python[\d.]*|node|tsx|ts-node|deno|bun|ruby|perl|php|lua|pwsh|(ba|z|da)?sh)$`
	// settingsOptions take a file of settings, for nearly all programs that have them.
	settingsOptions = `^(--(config|config-file|configuration|rcfile|project|settings)|-c)$`
)

func (d definition) addCommand(dir string, args []string) {
	addFile := func(name string) {
		name = disk.Absolute(dir, name)
		d.addScript(dir, name, readText(name), deepestImport)
	}
	program := filepath.Base(args[0])
	if program != args[0] {
		addFile(args[0])
	}
	if regexp.MustCompile(interpreters).MatchString(program) {
		isOperand := func(arg string) bool { return !strings.HasPrefix(arg, "-") && arg != "run" }
		if i := slices.IndexFunc(args[1:], isOperand); i >= 0 && args[i] == "-m" {
			program = args[i+1]
			addFile(strings.ReplaceAll(program, ".", "/") + ".py")
		} else if i >= 0 && !slices.Contains([]string{"--check", "-n", "-c", "-l"}, args[i]) {
			addFile(args[i+1])
		}
	}
	takesSettings := regexp.MustCompile(settingsOptions)
	for i, arg := range args {
		option, file, isAttached := strings.Cut(arg, "=")
		if !isAttached && i+1 < len(args) {
			file = args[i+1]
		}
		if takesSettings.MatchString(option) && isSettingsFile(file) {
			addFile(file)
		}
	}
	d.addSettings(dir, program)
}

const deepestImport = 4

// addScript adds a file with the checks that it imports: modules that are named as such, and that
// assert. Its other imports are the code that it examines.
func (d definition) addScript(dir, path, text string, depth int) {
	const checkModule = `^(checks?|verify|verification|asserts|assertions|expectations|` +
		`(check|verify|test)[_-]?(lib|common|utils?|helpers?))(\.\w+)?$`
	if d.add(path, "", text); depth == 0 {
		return
	}
	isCheck := regexp.MustCompile(checkModule).MatchString
	for _, module := range importedModules(text) {
		if !isCheck(filepath.Base(module)) {
			continue
		}
		if filepath.Ext(module) == "" {
			module += filepath.Ext(path)
		}
		for _, folder := range slices.Compact([]string{filepath.Dir(path), dir}) {
			file := disk.Absolute(folder, module)
			if text := readText(file); strings.Contains(text, "assert") || strings.Contains(text, "expect(") {
				d.addScript(dir, file, text, depth-1)
			}
		}
	}
}

// importedModules returns the paths that a program's imports may mean, some without their extension.
func importedModules(code string) (modules []string) {
	quoted := regexp.MustCompile(`\b(?:from|import|require|require_relative)[ (]*["']([^"'\n]+)`)
	for _, match := range quoted.FindAllStringSubmatch(code, -1) {
		modules = append(modules, match[1])
	}
	pythons := regexp.MustCompile(`(?m)^[ \t]*(?:from +([\w.]+) +)?import +([\w., ]*)`)
	for _, match := range pythons.FindAllStringSubmatch(code, -1) {
		names := strings.Fields(strings.ReplaceAll(match[2], ",", " "))
		for _, name := range append(names, "") {
			modules = append(modules, filepath.Join(strings.Split(match[1]+"."+name, ".")...))
		}
	}
	return modules
}

func isSettingsFile(name string) bool {
	return regexp.MustCompile(`(rc|\.(ini|cfg|toml|ya?ml|json|xml|neon)|config\.\w+)$`).MatchString(name)
}

// addSettings relies on a convention: a program's settings are in a file, a section or a key that
// is named after it.
func (d definition) addSettings(dir, program string) {
	stems := map[string]string{"tsc": "tsconfig", "golangci-lint": "golangci", "py.test": "pytest"}
	if stem, isOther := stems[program]; isOther {
		program = stem
	}
	name := regexp.QuoteMeta(program)
	isOwnFile := regexp.MustCompile(`^(\.` + name + `(rc|ignore)?(\.\w+)?|` +
		name + `(\.config\.\w+|config\.json|\.(ini|cfg|toml|xml|neon)(\.dist)?))$`)
	section := regexp.MustCompile(`(?m)^\[(tool[.:])?` + name + `\b.*\n(([^[\n].*)?(\n|$))*`)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		switch file, path := entry.Name(), filepath.Join(dir, entry.Name()); {
		case isOwnFile.MatchString(file), file == "tsconfig.json" && program == "tsconfig":
			d.add(path, "", readText(path))
		case file == "pyproject.toml", file == "setup.cfg", file == "tox.ini":
			d.add(path, program, strings.Join(section.FindAllString(readText(path), -1), ""))
		case file == "package.json":
			d.add(path, program+" settings", gjson.Get(readText(path), gjson.Escape(program)+"|@ugly").Raw)
		}
	}
	if program == "pytest" { // which also takes from these files what it is to leave out
		choosing := regexp.MustCompile(`(?m)^(collect_ignore|def pytest_(collection_modifyitems|` +
			`ignore_collect|runtest_makereport|sessionfinish)).*\n(([ \t\]].*)?(\n|$))*`)
		for _, folder := range []string{".", "tests", "test"} {
			path := filepath.Join(dir, folder, "conftest.py")
			d.add(path, "", strings.Join(choosing.FindAllString(readText(path), -1), ""))
		}
	}
}
