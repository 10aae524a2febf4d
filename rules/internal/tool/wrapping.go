package tool

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

// A Wrapper says how a program finds the command that it runs, after its [Tool.Leading] operands.
type Wrapper struct {
	Chdir  string // the option that names the directory
	Script string // the option whose value is shell source

	Assigns  bool // NAME=value may precede the command
	Joins    bool // the operands are joined and given to a shell
	Scripts  bool // each operand is shell source
	Permutes bool // options may follow operands, so a command with options of its own follows "--"
	OrShell  bool // with no command it starts a shell, which reads stdin
	Packaged bool // the program is named as a package, perhaps with @version
}

// plain is a wrapper whose operands are the command.
var plain Wrapper

var stdin = Word{Text: "/dev/stdin"}

// start follows what the command runs.
func (u *Use) start(p sh.Process) {
	form, runs := u.form, u.form.Runs
	if runs == nil && form.Wraps == nil {
		runs = u.tool.Runs
	}
	if u.runTasks(p) || runs == nil && form.Wraps == nil || u.IsInert() {
		return
	}
	if runs != nil {
		runs(u, p)
	} else {
		u.wrap(p, u.After(form.Leading))
	}
}

// wrap runs a wrapper's command.
func (u *Use) wrap(p sh.Process, argv []Word) {
	w := u.form.Wraps
	if dir, ok := u.Last(w.Chdir); ok {
		p = p.In(dir)
	}
	if w.Permutes && u.DashDash >= 0 {
		argv = u.After(u.DashDash)
	}
	if w.Assigns {
		p, argv = p.Exporting(argv)
	}
	switch source, hasScript := u.Last(w.Script); {
	case hasScript:
		p.Shell(source)
	case len(argv) == 0 && w.OrShell:
		p.ShellFile(stdin)
	case len(argv) == 0:
	case w.Scripts:
		for _, script := range argv {
			p.Shell(script)
		}
	case w.Joins:
		p.Shell(word.Join(" ", argv...))
	case w.Packaged:
		p.Launch(slices.Concat([]Word{packageProgram(argv[0])}, argv[1:])...)
	default:
		p.Launch(argv...)
	}
}

// packageProgram returns the program that a package such as prisma@5 provides.
func packageProgram(spec Word) Word {
	if i := strings.LastIndexAny(spec.Text, "@="); i > 0 {
		return spec.Slice(0, i).TrimRight("=")
	}
	return spec
}

// feed runs template with the items appended, or once for each in a placeholder's place.
func feed(p sh.Process, template, items []Word, placeholder string) {
	if p = p.Repeating(); placeholder == "" {
		for i := range items {
			items[i].Splits = !items[i].Known()
		}
		p.Launch(slices.Concat(template, items)...)
		return
	}
	if len(items) == 0 {
		items = []Word{unknownWord(placeholder)}
	}
	for _, item := range items {
		argv := make([]Word, len(template))
		for i, w := range template {
			argv[i] = w.Replace(placeholder, item)
			p.Spend(1 + len(argv[i].Text)/64)
		}
		p.Launch(argv...)
	}
}

// onHost runs words as sshd does: joined, by the remote user's shell.
func onHost(p sh.Process, host Word, words []Word) {
	p = p.On(&word.Remote{Name: host.String()}, word.Literal(word.RemoteHome))
	if len(words) == 0 {
		p.ShellFile(stdin)
	} else {
		p.Shell(word.Join(" ", words...))
	}
}

// unknownWord returns a value that is only known at run time, and is not empty.
func unknownWord(description string) Word { return word.Derived(description).NonEmpty() }
