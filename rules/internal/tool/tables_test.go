package tool

import (
	"regexp"
	"strings"
	"testing"

	"example.com/hookkit/rules/internal/effect"
)

var (
	programName  = regexp.MustCompile(`^(\(unknown\)|[:.]|\[\[?|\[[a-z.]+\]::[a-z]+|[a-z0-9][a-z0-9._+-]*)$`)
	grammarEntry = regexp.MustCompile(`^--?[\w.@?:#+][\w.:+-]*(\|--?[\w.@?][\w.:-]*)*(=\?|==?)?$`)
	verbs        = regexp.MustCompile(`^[^\s|,]+([| ][^\s|,]+)*$`)
	dangerLine   = regexp.MustCompile(`^[^\s|]+([| ][^\s|]+)*$`)
)

func TestEveryNameIsDescribedOnceAndHasAnExample(t *testing.T) {
	seen := map[string]bool{}
	for described := range All() {
		examples := described.Blocks + described.Passes + described.Allows + described.Asks + described.Works
		if len(strings.Fields(described.Names)) == 0 || described.Verbs != nil {
			t.Errorf("%q %q: a program has names and no verbs", described.Names, described.Verbs)
		}
		missesNames := len(strings.Fields(described.Names)) > 1 && !strings.Contains(examples, "TOOL")
		if examples == "" || missesNames {
			t.Errorf("%s has no example for each of its names", described.Names)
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
	for program := range All() {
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

func checkForm(t *testing.T, program, form *Tool) {
	t.Helper()
	fail := func(what, text string) { t.Errorf("%s %v: %s: %q", program.Names, form.Verbs, what, text) }
	listed := map[string]bool{}
	for entry := range strings.FieldsSeq(form.Options + " " + form.Opaque) {
		for name := range strings.SplitSeq(strings.TrimRight(entry, "=?"), "|") {
			if listed[name] {
				fail("an option is listed twice", name)
			}
			listed[name] = true
		}
	}
	for entry := range strings.FieldsSeq(form.Options + " " + form.Opaque + " " + form.Inert) {
		if !grammarEntry.MatchString(entry) {
			fail("the grammar does not parse", entry)
		}
	}
	for _, verb := range form.Verbs {
		if !verbs.MatchString(verb) {
			fail("stray separators in a verb", verb)
		}
	}
	if form.Takes == files && form.Effect == effect.None && form.Does == nil && program.Does == nil {
		fail("nothing says what happens to its files", "")
	}
	named := []string{form.Needs, form.Dashed, form.ProgramOptions, form.Recursive, form.InPlace, form.Quiet}
	if form.Wraps != nil {
		named = append(named, form.Wraps.Chdir, form.Wraps.Script)
	}
	for _, value := range form.Values {
		named = append(named, value.Options)
	}
	for _, danger := range form.Dangers {
		for _, line := range danger.Lines {
			if !dangerLine.MatchString(line) {
				fail("stray separators in a danger", line)
			}
			for part := range strings.FieldsSeq(line) {
				if part = strings.TrimPrefix(part, "!"); part[0] == '-' {
					named = append(named, strings.ReplaceAll(part, "|", " "))
				}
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
func isListed(program, form *Tool, name string) bool {
	grammar := program.GrammarOf(form)
	found := grammar.Lists(name)
	for i := 0; form == program && i < len(program.Subcommands); i++ {
		found = found || isListed(program, &program.Subcommands[i], name)
	}
	return found
}
