package handlers

import (
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"example.com/hookkit/cmd/internal/run/answer"
	"example.com/hookkit/cmd/internal/shell"
)

// A Handler is one hook entry in a settings file.
type Handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	// Args is nil in shell form, where Command is shell source.
	Args      []string `json:"args,omitzero"`
	If        string   `json:"if,omitempty"`
	Shell     string   `json:"shell,omitempty"`
	Timeout   float64  `json:"timeout,omitempty"`
	OnFailure string   `json:"onFailure,omitempty"`
	Async     bool     `json:"async,omitempty"`
}

// A Group is the handlers that one matcher selects.
type Group struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []Handler `json:"hooks"`
}

// Selects reports whether Claude Code takes a matcher to select a tool: as a list of names, or
// else as a regular expression. The error is for one that Go cannot read.
func Selects(matcher, tool string) (bool, error) {
	if matcher == "" || matcher == "*" {
		return true, nil
	}
	if isList := !strings.ContainsAny(matcher, `.*+?^$()[]{}\`); isList {
		isSeparator := func(r rune) bool { return strings.ContainsRune("|, ", r) }
		return slices.Contains(strings.FieldsFunc(matcher, isSeparator), tool), nil
	}
	return regexp.MatchString(matcher, tool)
}

// Executable returns the name or path of what the handler starts.
func (h Handler) Executable() string {
	command := h.Command
	if h.Args == nil {
		for _, lead := range []string{"command -v ", "if (!(Get-Command ", "exec ", "&"} {
			command = strings.TrimPrefix(command, lead)
		}
		command = firstWord(command)
	}
	return command
}

// Program returns the Hookkit program that the handler starts, or "".
func (h Handler) Program() string {
	name := path.Base(strings.ReplaceAll(h.Executable(), `\`, "/"))
	if stem, isForWindows := strings.CutSuffix(strings.ToLower(name), ".exe"); isForWindows {
		name = stem
	}
	if slices.Contains(Programs, name) {
		return name
	}
	return ""
}

// Argv returns what the client starts for the handler.
func (h Handler) Argv(system shell.System) []string {
	switch {
	case h.Args != nil:
		return append([]string{h.Command}, h.Args...)
	case h.Shell == "powershell":
		return system.PowerShell(h.Command)
	}
	return system.Argv(h.Command)
}

// firstWord keeps a backslash that escapes no space or quote, since it may separate folders.
func firstWord(source string) string {
	var word strings.Builder
	quote, escaped := rune(0), false
	source = strings.TrimSpace(source)
	for i, c := range source {
		switch {
		case escaped:
			word.WriteRune(c)
			escaped = false
		case c == '\\' && quote != '\'' && strings.IndexAny(source[i+1:], ` "'`) == 0:
			escaped = true
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && strings.ContainsRune(" \t\n;|&", c):
			return word.String()
		default:
			word.WriteRune(c)
		}
	}
	return word.String()
}

// AllowWait lengthens the timeout by the time for which the handler's flags let it hold a request.
func (h *Handler) AllowWait() {
	var prompting answer.Prompting
	// With a bad value the arbiter holds nothing.
	for _, mode := range shell.FlagValues(h.Args, "--on-prompt") {
		_ = prompting.SetMode(mode)
	}
	for _, timeout := range shell.FlagValues(h.Args, "--prompt-timeout") {
		_ = prompting.SetTimeout(timeout)
	}
	h.Timeout += math.Ceil(prompting.Patience().Seconds())
}
