package tool

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

const (
	scaffoldingOver = "scaffold.overwrite"
	forcing         = "-f|--force|--overwrite"
	// initializer is the name under which every create-* package is described.
	initializer = "create"
)

// scaffolderFamily has the programs that fill a folder with a new project.
var scaffolderFamily = family{tools: []Tool{
	{
		Names: initializer, Opaque: forcing + " -t|--template= -e|--example=", Inert: "-h --dry-run",
		Does: initializes, Blocks: "TOOL-vite . --overwrite", Passes: "TOOL-vite web --overwrite",
	},
	{
		Names:  "degit tiged giget copier",
		Opaque: forcing + " --force-clean -m|--mode= -d|--data= -r|--vcs-ref= -v --trust",
		Inert:  "-h --pretend", Does: copiesTemplate, Blocks: "TOOL a/b --force", Passes: "TOOL a/b web --force",
	},
	{
		Names: "cookiecutter", Opaque: "-f|--overwrite-if-exists -o|--output-dir= --no-input", Inert: "-h",
		Does: cutsCookie, Blocks: "TOOL -f gh:a/b project_slug=src", Passes: "TOOL gh:a/b project_slug=src",
	},
	{
		Names: "nuxi vue ng laravel jekyll", Inert: "-h --dry-run", Does: startsOrChecksProject,
		Beyond: "--watch --output-path", Works: "ng test --watch=false", Exceeds: "TOOL deploy",
		Opaque: forcing + " -t|--template= --directory=", Blocks: "TOOL new . --force", Passes: "TOOL new web --force",
	},
}, rules: []Rule{{
	ID:      scaffoldingOver,
	Reason:  "Forced, a scaffolder empties or overwrites the folder that it is given.",
	Advice:  "Scaffold into a new folder, and copy over what is needed",
	Instead: "npm create vite@latest /tmp/starter",
	Block:   []string{"npm create vue@latest . -- --force", "npx degit user/template src --force", "rails new . -f"},
	Pass:    []string{"npm create vite@latest web -- --overwrite", "npm create vite@latest .", "npm init -y --force"},
}}}

// createsProject is the subcommand with which a package manager runs a create-* package.
var createsProject = Tool{Verbs: []string{"create|init"}, Runs: runsInitializer}

func runsInitializer(u *Use, p sh.Process) {
	at := slices.IndexFunc(u.Rest, func(w Word) bool { return w.Text == u.Operand(0) })
	if at < 0 {
		return
	}
	if dir, ok := u.Last("-C --cwd"); ok {
		p = p.In(dir)
	}
	args := slices.DeleteFunc(slices.Clone(u.Rest[at+1:]), func(w Word) bool { return w.Text == "--" })
	// Without force it is left as the manager's own work, which a user's rule for the manager covers.
	if word.ParseArgs(forcing, args).Has("-f") {
		p.Launch(append([]Word{word.Literal(initializer)}, args...)...)
	}
}

func initializes(u *Use) error {
	isOwnScript := strings.Contains(u.Program.Text, "/") && !strings.HasPrefix(u.Program.Text, "@") &&
		!place.Generated(u.Program.Text)
	if !isOwnScript && u.Has("-f") && len(u.Operands) > 0 && !word.Listed("no ignore", u.Text("-f")) {
		u.scaffolds(u.Operands[0])
	}
	return nil
}

func copiesTemplate(u *Use) error {
	operands := u.Operands
	if u.Operand(0) == "copy" {
		operands = operands[1:]
	}
	switch {
	case !u.Has("-f --force-clean"), len(operands) == 0, word.Listed("update recopy", u.Operand(0)):
	case len(operands) == 1:
		u.scaffolds(here)
	default:
		u.scaffolds(operands[1])
	}
	return nil
}

// cutsCookie knows the folder only when the command line names it.
func cutsCookie(u *Use) error {
	for _, setting := range u.Operands {
		key := upTo(setting, "=").Text
		if u.Has("-f") && key != setting.Text && word.Listed("project_slug project_name repo_name", key) {
			u.scaffolds(word.Join("/", append(u.Values("-o"), setting.Tail(len(key)+1))...))
		}
	}
	return nil
}

// startsProject covers a framework's "new FOLDER".
func startsProject(u *Use) error {
	if word.Listed("new create init", u.Operand(0)) && len(u.Operands) > 1 && u.Has("-f --force") {
		u.scaffolds(append(u.Values("--directory"), u.Operands[1])[0])
	}
	return nil
}

// scaffolds notes the harm of filling a folder by force, if there is work in it.
func (u *Use) scaffolds(dir Word) {
	places := u.Script.Places
	for _, target := range u.Script.Resolve(u.Command, dir, true) {
		isScratch := target.Zone == place.Free || place.BuildOutput(places.Show(target.Path))
		if target.Remote || target.Zone == place.Unknown || isScratch {
			continue
		}
		entries, _ := places.ReadDir(target.Path)
		if i := slices.IndexFunc(entries, isWork); i >= 0 && !u.followsRemovalOf(target.Path) {
			example := places.Show(path.Join(target.Path, entries[i].Name()))
			u.harm(scaffoldingOver, "There is work in it, such as "+example+".")
		}
	}
}

// isWork is false for what a new repository starts with.
func isWork(entry fs.DirEntry) bool {
	const starters = `.git .gitignore .gitattributes .gitkeep .claude .idea .vscode
		README.md LICENSE CLAUDE.md AGENTS.md`
	return !word.Listed(starters, entry.Name()) && !place.Generated(entry.Name())
}

func (u *Use) followsRemovalOf(dir string) bool {
	return slices.ContainsFunc(u.Script.Earlier(u.Command), func(cmd *Command) bool {
		return cmd.Is("rm") && slices.ContainsFunc(u.Script.Use(cmd).Operands, func(operand Word) bool {
			return machine.Within(machine.RealPath(u.Script.Places.Facts, cmd.Path(operand).Text), dir)
		})
	})
}

func startsOrChecksProject(u *Use) error {
	u.claimIf(u.Is("ng nuxi") && u.fits("build|test|lint|typecheck", u.Operands), effect.Check)
	return startsProject(u)
}
