package rules

import (
	"reflect"
	"strings"
	"testing"

	"example.com/hookkit/rules/internal/catalog"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/tool"
)

// descriptions yields each program with itself, and with each of its subcommands.
func descriptions(yield func(program, form *tool.Tool) bool) {
	for _, family := range catalog.All.Families {
		for i := range family.Tools {
			program := &family.Tools[i]
			if !yield(program, program) {
				return
			}
			for j := range program.Subcommands {
				if !yield(program, &program.Subcommands[j]) {
					return
				}
			}
		}
	}
}

func TestExamples(t *testing.T) {
	p := testPolicy()
	tested := map[*tool.Tool]bool{}
	for program, form := range descriptions {
		all := append(derivedExamples(program, form), form.Examples)
		tested[program] = tested[program] || len(all) > 1 || form.Examples != tool.Examples{}
		for name := range strings.FieldsSeq(program.Names) {
			for _, examples := range all {
				checkExamples(t, p, name, examples)
			}
		}
	}
	for program, hasExample := range tested {
		onlyLabels := tool.Tool{Names: program.Names, Traits: program.Traits}
		if !hasExample && program.Outside == nil && !reflect.DeepEqual(*program, onlyLabels) {
			t.Errorf("%s has no example", program.Names)
		}
	}
}

func TestEveryOutsideLineIsReported(t *testing.T) {
	p := testPolicy()
	for program, form := range descriptions {
		if form.Outside == nil || program.Grammar.Rewrite != nil {
			continue // a rewritten line is not what a user types
		}
		acts := form.Outside
		for kind, lines := range map[string][]string{
			"publish": acts.Publishes, "deploy": acts.Deploys, "change": acts.Changes, "propose": acts.Proposes,
		} {
			for _, line := range lines {
				for name := range strings.FieldsSeq(program.Names) {
					command := name + " " + sample(line)
					got := p.Waive(bash(command)).Outside
					if len(got) != 1 || got[0].Kind != kind {
						t.Errorf("%s: got %v, want one %s", command, got, kind)
					}
				}
			}
		}
	}
}

func checkExamples(t *testing.T, p *Policy, name string, examples tool.Examples) {
	t.Helper()
	blocked := func(line string) bool { return blocks(t, p, line) }
	safe := func(line string) bool { return p.Arbitrate(bash(line), ArbiterOptions{}).Allow }
	work := func(line string) bool { return p.Arbitrate(bash(line), ArbiterOptions{Work: true}).Allow }
	check := func(example string, holds func(string) bool, want bool, complaint string) {
		if line := strings.ReplaceAll(example, "TOOL", name); line != "" && holds(line) != want {
			t.Errorf("%s %s", complaint, line)
		}
	}
	check(examples.Blocks, blocked, true, "the guard passes")
	check(examples.Passes, blocked, false, "the guard blocks")
	check(examples.Allows, safe, true, "the arbiter does not allow")
	check(examples.Asks, safe, false, "the arbiter allows")
	check(examples.WorkAllows, work, true, "work mode does not allow")
	check(examples.WorkAllows, safe, false, "safe mode allows")
	check(examples.WorkAsks, work, false, "work mode allows")
}

// derivedExamples returns what must hold for any description with such fields.
func derivedExamples(program, form *tool.Tool) (all []tool.Examples) {
	head := `\TOOL `
	if form != program {
		if form.Verbs == nil || program.Grammar.Rewrite != nil {
			return nil
		}
		head += sample(form.Verbs[0])
	}
	if query, _, _ := strings.Cut(form.Grammar.Help, " "); query != "" {
		all = append(all, tool.Examples{Allows: head + query})
	}
	for _, danger := range form.Dangers {
		lines := danger.Lines
		if lines == nil {
			lines = []string{""}
		}
		for _, line := range lines {
			if danger.When == nil && !isOff(danger.Rule) {
				all = append(all, tool.Examples{Blocks: head + sample(line)})
				if inert, _, _ := strings.Cut(form.Grammar.Inert, " "); inert != "" {
					all = append(all, tool.Examples{Passes: head + sample(inert) + sample(line)})
				}
			}
		}
	}
	if runs := form.Runs; runs.As != 0 && runs.As != tool.Scripts && !runs.Permutes && runs.Func == nil {
		wipe := strings.Repeat("1 ", form.Grammar.Leading) + "rm -rf ~"
		all = append(all, tool.Examples{Blocks: head + wipe})
	}
	effects := form.Effects
	takesFile := !effects.Pattern && effects.Requires == ""
	if effects.Kind == effect.Print && takesFile {
		all = append(all, tool.Examples{Blocks: head + ".env"})
	}
	if effects.Func != nil || program.Effects.Func != nil || !takesFile {
		return all
	}
	switch {
	case form.Examples.Allows != "":
	case effects.Operands == tool.Files && effects.Kind <= effect.Print:
		all = append(all, tool.Examples{Allows: head + "README.md"})
	case effects.Operands == tool.NoOperands, effects.Operands == tool.Names:
		all = append(all, tool.Examples{Allows: head})
	case form.Work.Kind == effect.Check && form.Work.Lines == nil && form.Work.Goals == "":
		all = append(all, tool.Examples{WorkAllows: head + "src", WorkAsks: head + "~/Documents"})
	}
	return all
}

// sample returns a command line that fits a pattern, by the first of each choice.
func sample(pattern string) (line string) {
	for part := range strings.FieldsSeq(pattern) {
		if first, _, _ := strings.Cut(part, "|"); part[0] != '!' && part[0] != '.' {
			line += strings.ReplaceAll(first, "*", "x") + " "
		}
	}
	return line
}

func isOff(id string) bool {
	for _, r := range catalog.All.Rules() {
		if r.ID == id {
			return r.Action == "off"
		}
	}
	return false
}
