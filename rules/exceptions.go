package rules

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/rules/internal/arbiter/permission"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// exception returns why a request is left to a person in every mode, or nil.
func (a *arbitration) exception() error {
	if a.exact.Script.Misread {
		return errors.New("the command did not parse cleanly")
	}
	for _, cmd := range a.exact.Script.Commands {
		if cmd.Name == "" && cmd.Program.Text != "" {
			return fmt.Errorf("the program %s is unknown", cmd.Program)
		}
	}
	if held := a.heldBy(); held != "" {
		// An allow from a hook would override an ask rule.
		return fmt.Errorf("it falls under the ask or deny rule %s", held)
	}
	return cmp.Or(a.denyPattern(), a.protectedWrite())
}

// effects returns what the call does to files, as the guard reads it.
func (a *arbitration) effects() []effect.Effect {
	effects := effect.OfTool(a.likely.Tool, a.likely.Places.Dir, a.likely.Places.Home)
	for _, cmd := range a.likely.Script.Commands {
		effects = append(effects, effect.Of(cmd)...)
	}
	return effects
}

func (a *arbitration) protectedWrite() error {
	places := a.likely.Places
	heldEdits := a.permissions.Hold.Paths(places, editTools)
	for _, e := range a.effects() {
		if !e.Kind.Writes() {
			continue
		}
		for _, target := range e.Targets(places) {
			// The project may itself lie in a folder such as .claude.
			name := machine.Relative(places.Project, target.Path)
			if !target.Remote && (permission.Protected(name) || permission.Protected(machine.Relative(places.Project, e.File.Text))) {
				return fmt.Errorf("it writes %s, which Claude Code protects", places.Show(target.Path))
			}
			if held := heldEdits.Covering(target.Path); held != "" {
				return fmt.Errorf("it falls under the ask or deny rule %s", held)
			}
		}
	}
	return nil
}

// heldBy returns an ask or deny rule that matches any part of the request, or "".
func (a *arbitration) heldBy() string {
	hold, tool := a.permissions.Hold, a.exact.Tool
	if len(hold) == 0 {
		return ""
	}
	held := hold.ForTool(tool, true)
	for _, cmd := range a.exact.Script.Commands {
		held = cmp.Or(held, hold.Holding(cmd))
	}
	if held != "" || len(a.heldReads) == 0 {
		return held
	}
	if tool.Path != "" {
		held = a.heldReads.Covering(a.toolPath())
	}
	// Any argument of a program that is not known may be a file that it reads.
	for _, cmd := range a.likely.Script.Commands {
		words := slices.Clone(cmd.Args)
		for _, redirect := range cmd.Redirects {
			words = append(words, redirect.File)
		}
		for _, word := range words {
			if !cmd.Is("echo printf") && cmd.Remote == nil {
				held = cmp.Or(held, a.heldPath(cmd, word.Tail(strings.LastIndexAny(word.Text, "=:@")+1), false))
			}
		}
	}
	for _, e := range a.effects() {
		if !e.Kind.Writes() && e.Recursive {
			held = cmp.Or(held, a.heldPath(e.Command, e.File, true))
		}
	}
	return held
}

func (a *arbitration) heldPath(cmd *word.Command, w word.Word, recursive bool) string {
	if !cmd.Path(w).Known() || w.Text == "" {
		return ""
	}
	places := a.likely.Places
	names, _ := places.Expand(cmd.Path(w))
	for _, name := range names {
		resolved := machine.RealPath(places.Facts, name)
		if held := a.heldReads.Covering(resolved); held != "" {
			return held
		}
		if held := a.heldReads.Below(places.Facts, resolved); held != "" && recursive {
			return held
		}
	}
	return ""
}

func (a *arbitration) denyPattern() error {
	patterns := a.policy.settings.DenyPatterns
	if len(patterns) == 0 {
		return nil
	}
	tool := a.exact.Tool
	texts := []string{tool.Command, tool.Description, tool.Path, tool.URL}
	for _, cmd := range a.likely.Script.Commands {
		texts = append(texts, cmd.String())
	}
	if !word.Listed("Bash Monitor Read WebFetch "+editTools, tool.Name) {
		texts = appendStrings(append(texts, tool.Input), gjson.Parse(tool.Input))
	}
	for _, pattern := range patterns {
		compiled, err := regexp.Compile(pattern)
		if err != nil || slices.ContainsFunc(texts, func(text string) bool { return text != "" && compiled.MatchString(text) }) {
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
