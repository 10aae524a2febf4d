package arbiter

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
			isProtected := permission.Protected(name) || permission.Protected(machine.Relative(places.Project, e.File.Text))
			if isProtected && !target.Remote && !x.Waived {
				return fmt.Errorf("it writes %s, which Claude Code protects", places.Show(target.Path))
			}
			if !target.Remote && !x.Waived && x.ConcernsHooks(e, target) {
				return fmt.Errorf("it writes %s, which decides whether a client runs its hooks", places.Show(target.Path))
			}
			if held := heldEdits.Covering(target.Path); held != "" {
				return fmt.Errorf("it falls under the ask or deny rule %s", held)
			}
		}
	}
	return nil
}

// heldBy returns an ask or deny rule that matches any part of the request, or "".
func (x *Examination) heldBy() string {
	hold, tool := x.Permissions.Hold, x.Tool
	if len(hold) == 0 {
		return ""
	}
	held := hold.ForTool(tool, true)
	for _, cmd := range x.Exact.Commands {
		held = cmp.Or(held, hold.Holding(x.shell, cmd))
	}
	if held != "" || len(x.heldReads) == 0 {
		return held
	}
	if tool.Path != "" {
		held = x.heldReads.Covering(x.toolPath(tool.Path))
	}
	for _, file := range x.Exact.Call.Files {
		if file.Kind.Writes() {
			held = cmp.Or(held, x.heldReads.Covering(x.toolPath(file.Path)))
		}
	}
	// Any argument of a program that is not known may be a file that it reads.
	for _, cmd := range x.ownCommands() {
		words, isRead := slices.Clone(cmd.Args), cmd.Remote == nil && !x.Likely.Use(cmd).TakesText()
		for _, redirect := range cmd.Redirects {
			words = append(words, redirect.File)
		}
		for _, word := range words {
			if isRead {
				held = cmp.Or(held, x.heldPath(cmd, word.Tail(strings.LastIndexAny(word.Text, "=:@")+1), false))
			}
		}
	}
	for _, e := range x.effects() {
		if !e.Kind.Writes() && e.Recursive {
			held = cmp.Or(held, x.heldPath(e.Command, e.File, true))
		}
	}
	return held
}

func (x *Examination) heldPath(cmd *word.Command, w word.Word, recursive bool) string {
	if !cmd.Path(w).Known() || w.Text == "" {
		return ""
	}
	places := x.Likely.Places
	names, _ := places.Expand(cmd.Path(w))
	for _, name := range names {
		resolved := machine.RealPath(places.Facts, name)
		if held := x.heldReads.Covering(resolved); held != "" {
			return held
		}
		if held := x.heldReads.Below(places.Facts, resolved); held != "" && recursive {
			return held
		}
	}
	return ""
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
