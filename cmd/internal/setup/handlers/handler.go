package handlers

import (
	"path"
	"slices"
	"strings"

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

// executable returns the name or path of what the handler starts.
func (h Handler) executable() string {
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
	name := path.Base(strings.ReplaceAll(h.executable(), `\`, "/"))
	if stem, isForWindows := strings.CutSuffix(strings.ToLower(name), ".exe"); isForWindows {
		name = stem
	}
	if slices.Contains(Programs, name) {
		return name
	}
	return ""
}

// IsOffPath reports whether the handler names its program without a path, and PATH lacks it.
func (h Handler) IsOffPath(system shell.System) bool {
	name := h.executable()
	_, err := system.LookPath(name)
	return err != nil && !strings.ContainsAny(name, `/\`)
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
