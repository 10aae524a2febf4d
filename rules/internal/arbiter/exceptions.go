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

// heldBy returns an ask or deny rule that matches any part of the request, or "".
func (x *Examination) heldBy() string {
	hold, tool := x.Permissions.Hold, x.Tool
	if len(hold) == 0 {
		return ""
	}
	held := hold.ForTool(tool, true)
	for _, cmd := range slices.Concat(x.Exact.Commands, x.Exact.Noted) {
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
		isRead := cmd.Remote == nil && !x.Likely.Use(cmd).TakesText()
		for _, word := range cmd.Named() {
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

// ClientAsks estimates whether Claude Code, with the user's rules and no arbiter, shows a dialog.
// It serves to count, never to approve. The examination is of no more use afterwards.
func (x *Examination) ClientAsks(acceptsEdits bool) bool {
	// The client knows nothing of the policy's rules, which come last.
	allow := x.Permissions.Allow
	for _, text := range slices.Backward(x.Policy.Allow) {
		if last := len(allow) - 1; last >= 0 && allow[last].Text == text {
			allow = allow[:last]
		}
	}
	x.Permissions.Allow = allow
	switch {
	case x.heldBy() != "" || x.protectedWrite() != nil:
		return true
	case allow.ForTool(x.Tool, false) != "":
		return false
	case x.Tool.Source() != "":
		return x.asksAboutCommand(acceptsEdits)
	case word.Listed("Read Grep Glob LS", x.Tool.Name):
		name := x.toolPath(cmp.Or(x.Tool.Path, "."))
		isAllowed := allow.Paths(x.places, permission.ReadTools).Covering(name) != ""
		return !x.isWorkingPath(name) && !isAllowed && !x.isClientsFolder(name)
	case word.Listed(permission.HeldEditTools, x.Tool.Name):
		name := x.toolPath(x.Tool.Path)
		isAccepted := acceptsEdits && x.isWorkingPath(name)
		return !isAccepted && x.allowedEdits() == "" && !x.isClientsFolder(name)
	}
	return strings.HasPrefix(x.Tool.Name, "Web") || strings.HasPrefix(x.Tool.Name, "mcp__")
}

func (x *Examination) asksAboutCommand(acceptsEdits bool) bool {
	if x.shell == permission.Bash && !permission.IsPlainSyntax(x.Tool.Source()) {
		return true
	}
	for _, cmd := range x.Exact.Commands {
		isInner := cmd.Parent != nil && !cmd.Parent.Is("timeout xargs")
		if isInner || !x.Exact.Possible(cmd) {
			continue
		}
		effects := x.Exact.Use(cmd).Effects()
		writes := slices.ContainsFunc(effects.Files, func(e effect.Effect) bool {
			return e.Kind.Writes() && !word.Listed(harmlessStreams, e.File.Text)
		})
		// A repository's settings can run code, so the client asks about git after a cd.
		isMovedGit := cmd.Is("git") && cmd.Dir.Text != x.Exact.Call.Dir
		isRead := permission.IsBuiltInRead(cmd) && effects.Incomplete == nil && !writes && !isMovedGit
		isAccepted := acceptsEdits && permission.IsAcceptedEdit(cmd)
		isCovered := isRead || isAccepted || x.Permissions.Allow.Approving(x.shell, cmd) != ""
		if !isCovered || x.staysInWorkingDirectories(cmd) != nil {
			return true
		}
	}
	return false
}
