package catalog

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/machine/machinetest"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

var (
	programName  = regexp.MustCompile(`^(\(unknown\)|[:.]|\[\[?|\[[a-z.]+\]::[a-z]+|[a-z0-9][a-z0-9._+-]*)$`)
	grammarEntry = regexp.MustCompile(`^--?[\w.@?:#+][\w.:+-]*(\|--?[\w.@?][\w.:-]*)*(=\?|==?)?$`)
	verbs        = regexp.MustCompile(`^[^\s|,]+([| ][^\s|,]+)*$`)
	dangerLine   = regexp.MustCompile(`^[^\s|]+([| ][^\s|]+)*$`)
)

func TestEveryNameIsDescribedOnce(t *testing.T) {
	seen := map[string]bool{}
	for described := range programs {
		if len(strings.Fields(described.Names)) == 0 || described.Verbs != nil {
			t.Errorf("%q %q: a program has names and no verbs", described.Names, described.Verbs)
		}
		for name := range strings.FieldsSeq(described.Names) {
			if seen[name] || !programName.MatchString(name) {
				t.Errorf("%q is described twice, or is no program's name", name)
			}
			seen[name] = true
		}
	}
}

func TestTablesAreWellFormed(t *testing.T) {
	for program := range programs {
		checkForm(t, program, program)
		for i := range program.Subcommands {
			form := &program.Subcommands[i]
			hidesLaterForms := form.Verbs == nil && i < len(program.Subcommands)-1
			if form.Names != "" || form.Subcommands != nil || hidesLaterForms {
				t.Errorf("%s %v: a subcommand has verbs unless it is the last, and nothing below it",
					program.Names, form.Verbs)
			}
			checkForm(t, program, form)
		}
	}
}

func checkForm(t *testing.T, program, form *tool.Tool) {
	t.Helper()
	fail := func(what, text string) { t.Errorf("%s %v: %s: %q", program.Names, form.Verbs, what, text) }
	listed := map[string]bool{}
	for entry := range strings.FieldsSeq(form.Grammar.Options + " " + form.Grammar.Opaque) {
		for name := range strings.SplitSeq(strings.TrimRight(entry, "=?"), "|") {
			if listed[name] {
				fail("an option is listed twice", name)
			}
			listed[name] = true
		}
	}
	for entry := range strings.FieldsSeq(form.Grammar.Options + " " + form.Grammar.Opaque + " " + form.Grammar.Inert) {
		if !grammarEntry.MatchString(entry) {
			fail("the grammar does not parse", entry)
		}
	}
	for _, verb := range form.Verbs {
		if !verbs.MatchString(verb) {
			fail("stray separators in a verb", verb)
		}
	}
	if form.Effects.Operands == tool.Files && form.Effects.Kind == effect.None && form.Effects.Func == nil && program.Effects.Func == nil {
		fail("nothing says what happens to its files", "")
	}
	effects := form.Effects
	named := append([]string{
		effects.Requires, effects.PatternOptions, effects.Recursive, effects.InPlace, effects.Quiet,
		form.Grammar.Dashed, form.Runs.Dir, form.Runs.Source,
	}, effects.Values...)
	var lines []string
	for _, danger := range form.Dangers {
		lines = append(lines, danger.Lines...)
	}
	if acts := form.Outside; acts != nil {
		lines = slices.Concat(lines, acts.Publishes, acts.Deploys, acts.Changes, acts.Proposes)
	}
	for _, line := range lines {
		if !dangerLine.MatchString(line) {
			fail("stray separators in a line", line)
		}
		for part := range strings.FieldsSeq(line) {
			if part = strings.TrimPrefix(part, "!"); part[0] == '-' {
				named = append(named, strings.ReplaceAll(part, "|", " "))
			}
		}
	}
	for _, options := range named {
		if strings.ContainsAny(options, "\n\t") {
			fail("only spaces separate the options that a field names", options)
		}
	}
	for name := range strings.FieldsSeq(strings.Join(named, " ")) {
		if !isListed(program, form, name) {
			fail("an option is used, and not in the grammar", name)
		}
	}
}

// isListed lets a program's own fields name an option of any of its subcommands.
func isListed(program, form *tool.Tool, name string) bool {
	grammar := program.GrammarOf(form)
	found := grammar.Lists(name)
	for i := 0; form == program && i < len(program.Subcommands); i++ {
		found = found || isListed(program, &program.Subcommands[i], name)
	}
	return found
}

func programs(yield func(*tool.Tool) bool) {
	for _, family := range All.Families {
		for i := range family.Tools {
			if !yield(&family.Tools[i]) {
				return
			}
		}
	}
}

func TestDescribingAProgramTakesNoProtection(t *testing.T) {
	reads := tool.Effects{Operands: tool.Names}
	for name, described := range map[string]tool.Tool{
		"only its options": {Grammar: tool.Grammar{Options: "-X= -v"}},
		"a read":           {Subcommands: []tool.Tool{{Verbs: []string{"topic list"}, Effects: reads}}},
		"the verb's group": {Subcommands: []tool.Tool{{Verbs: []string{"topic"}, Effects: reads}}},
		"the verb itself":  {Subcommands: []tool.Tool{{Verbs: []string{"topic delete"}}}},
		"another danger":   {Dangers: []tool.Danger{{Rule: "disk.volume", Lines: []string{"wipe"}}}},
	} {
		described.Names = "rpk"
		more := All
		more.Families = append([]*tool.Family{{Tools: []tool.Tool{described}}}, All.Families...)
		facts := machinetest.New().Write("bin/rpk", "#!/bin/sh\ndropdb shop\n")
		for line, want := range map[string]string{
			"rpk topic delete orders": "cloud.delete-database",
			"rpk topic list":          "",
			"rpk --delete --topic a":  "cloud.delete-database",
			"bin/rpk topic list":      "db.drop-database", // the project's script is still read
		} {
			if got := broken(t, &more, facts, line); got != want {
				t.Errorf("with %s described, %s breaks %q, want %q", name, line, got, want)
			}
		}
	}
}

// The engine may use these as plain words, or as the name of a shell's language.
const plainWords = "cd check command false file fmt format install test true which zsh"

func TestTheEngineNamesNoProgram(t *testing.T) {
	isProgram := map[string]bool{}
	for program := range programs {
		for name := range strings.FieldsSeq(program.Names) {
			isProgram[name] = len(name) > 1 && !word.Listed(plainWords, name)
		}
	}
	sources, _ := filepath.Glob("../tool/*.go")
	if len(sources) == 0 {
		t.Fatal("the engine has moved")
	}
	for _, source := range sources {
		positions := token.NewFileSet()
		file, err := parser.ParseFile(positions, source, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range file.Imports {
			if strings.Contains(spec.Path.Value, "/catalog") {
				t.Errorf("%s imports %s", source, spec.Path.Value)
			}
		}
		ast.Inspect(file, func(node ast.Node) bool {
			if literal, ok := node.(*ast.BasicLit); ok && literal.Kind == token.STRING {
				text, _ := strconv.Unquote(literal.Value)
				for name := range strings.FieldsSeq(text) {
					if isProgram[name] && name != tool.UnnamedProgram {
						t.Errorf("%s names the program %s", positions.Position(literal.Pos()), name)
					}
				}
			}
			_, isImport := node.(*ast.ImportSpec)
			return !isImport
		})
	}
}

func TestADescribedDangerBreaksOnlyItsOwnRule(t *testing.T) {
	for _, line := range []string{"artisan db:wipe", "sequelize db:drop", "supabase projects delete a"} {
		if got := broken(t, &All, machinetest.New(), line); got != "db.reset" {
			t.Errorf("%s breaks %q", line, got)
		}
	}
}

// broken returns the rules that a line's dangers name.
func broken(t *testing.T, c *tool.Catalog, facts *machinetest.Machine, line string) (rules string) {
	t.Helper()
	call := tool.Call{Source: line, Dir: machinetest.Project}
	script, err := c.Analyze(call, place.NewMap(facts, machinetest.Project), false)
	if err != nil {
		t.Fatal(err)
	}
	for _, cmd := range script.Commands {
		for _, harm := range script.Use(cmd).Effects().Harms {
			rules += harm.Rule
		}
	}
	return rules
}
