package arbiter

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"example.com/hookkit/rules/internal/arbiter/permission"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// Exception returns why a request is left to a person in every mode, or nil.
func (x *Examination) Exception() error {
	if x.Exact.Misread {
		return errors.New("the command did not parse cleanly")
	}
	for _, cmd := range x.Exact.Commands {
		if cmd.Name == "" && cmd.Program.Text != "" {
			return fmt.Errorf("the program %s is unknown", cmd.Program)
		}
	}
	if held := x.heldBy(); held != "" {
		// An allow from a hook would override an ask rule.
		return fmt.Errorf("it falls under the ask or deny rule %s", held)
	}
	return cmp.Or(x.Exact.Call.Doubt, x.denyPattern(), x.protectedWrite())
}

// ownCommands returns the commands of the call itself. The client's rules do not see into scripts either.
func (x *Examination) ownCommands() []*word.Command {
	return slices.DeleteFunc(slices.Clone(x.Likely.Commands), func(cmd *word.Command) bool { return cmd.Origin != nil })
}

// effects returns what the call does to files, as the guard reads it.
func (x *Examination) effects() []effect.Effect {
	var effects []effect.Effect
	for _, cmd := range x.ownCommands() {
		for _, use := range x.Likely.Uses(cmd) {
			effects = append(effects, use.Effects().Files...)
		}
	}
	return effects
}

func (x *Examination) protectedWrite() error {
	places := x.Likely.Places
	heldEdits := x.Permissions.Hold.Paths(places, permission.HeldEditTools)
	for _, e := range x.effects() {
		if !e.Kind.Writes() {
			continue
		}
		for _, target := range x.Likely.Targets(e) {
			// The project may itself lie in a folder such as .claude.
			name := machine.Relative(places.Project, target.Path)
			spelled := machine.Relative(places.Project, e.File.Text)
			switch shown := places.Show(target.Path); {
			case target.Remote || x.Waived:
			case permission.Protected(name) || permission.Protected(spelled):
				return fmt.Errorf("it writes %s, which Claude Code protects", shown)
			case x.ConcernsHooks(e, target):
				return fmt.Errorf("it writes %s, which decides whether a client runs its hooks", shown)
			}
			if held := heldEdits.Covering(target.Path); held != "" {
				return fmt.Errorf("it falls under the ask or deny rule %s", held)
			}
		}
	}
	return nil
}

func (x *Examination) denyPattern() error {
	patterns := x.Policy.DenyPatterns
	if len(patterns) == 0 {
		return nil
	}
	tool := x.Tool
	texts := []string{tool.Command, tool.Description, tool.Path, tool.URL}
	for _, cmd := range x.ownCommands() {
		texts = append(texts, cmd.String())
	}
	if input := x.Exact.Call.Arguments; input != "" {
		texts = appendStrings(append(texts, input), gjson.Parse(input))
	}
	for _, pattern := range patterns {
		compiled, err := regexp.Compile(pattern)
		matches := func(text string) bool { return text != "" && compiled.MatchString(text) }
		if err != nil || slices.ContainsFunc(texts, matches) {
			return fmt.Errorf("it matches the deny pattern %s", pattern)
		}
	}
	return nil
}

// appendStrings adds every string in a JSON value, so that escapes and anchors do not hide one.
func appendStrings(texts []string, value gjson.Result) []string {
	if value.Type != gjson.JSON {
		return append(texts, value.Str)
	}
	value.ForEach(func(key, member gjson.Result) bool {
		texts = appendStrings(append(texts, key.Str), member)
		return true
	})
	return texts
}
