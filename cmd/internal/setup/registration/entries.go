package registration

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tailscale/hujson"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/shell"
	"example.com/hookkit/cmd/internal/terminal"
)

// An Entry is one of Hookkit's handlers in a client's file.
type Entry struct {
	Event, Matcher string
	Group, Index   int
	Handler        handlers.Handler
	Node           *hujson.Value // nil in a plugin
}

// HandlerAt reads a handler in any client's spelling.
func HandlerAt(node *hujson.Value) handlers.Handler {
	read := handlers.Decode[struct {
		Command, Bash, PowerShell, Exec string
		Args                            []string
	}](node)
	switch {
	case read.Exec != "":
		return handlers.Handler{Command: read.Exec, Args: append([]string{}, read.Args...)}
	case read.PowerShell != "" && shell.Local().IsWindows():
		return handlers.Handler{Command: read.PowerShell, Shell: "powershell"}
	case strings.HasPrefix(read.Command, "& "):
		return handlers.Handler{Command: read.Command, Shell: "powershell"}
	}
	return handlers.Handler{Command: cmp.Or(read.Command, read.Bash)}
}

// Entries returns Hookkit's handlers in a JSON file.
func (s Site) Entries(root *hujson.Value) (entries []Entry) {
	for _, event := range append([]string{s.Client.Setup.GuardEvent}, s.Client.Setup.RecorderEvents...) {
		for g, group := range items(root.Find("/hooks/" + event)) {
			nodes := []*hujson.Value{group}
			if s.Client.Setup.Form == client.Grouped {
				nodes = items(group.Find("/hooks"))
			}
			for i, node := range nodes {
				if handler := HandlerAt(node); handler.Program() != "" {
					entries = append(entries, Entry{event, handlers.Decode[string](group.Find("/matcher")), g, i, handler, node})
				}
			}
		}
	}
	return entries
}

func items(list *hujson.Value) (nodes []*hujson.Value) {
	if list == nil {
		return nil
	}
	if array, isArray := list.Value.(*hujson.Array); isArray {
		for i := range array.Elements {
			nodes = append(nodes, &array.Elements[i])
		}
	}
	return nodes
}

// PluginEntries returns the programs that a plugin starts, and whether the rest of it is as install writes it.
func (s Site) PluginEntries(script []byte) (entries []Entry, intact bool) {
	paths := map[string]string{}
	for _, literal := range regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"`).FindAll(script, -1) {
		handler := handlers.Handler{Args: []string{"--client", s.Client.Name}}
		_ = json.Unmarshal(literal, &handler.Command)
		if program := handler.Program(); program != "" && paths[program] == "" {
			paths[program] = handler.Command
			entries = append(entries, Entry{Handler: handler})
		}
	}
	return entries, strings.ReplaceAll(string(script), "\r\n", "\n") == string(s.Plugin(paths))
}

// Plugin returns the script that starts the programs at these paths.
func (s Site) Plugin(paths map[string]string) []byte {
	return Fill(s.Client.Setup.Script, "$GUARD", paths[handlers.Guard], "$RECORDER", paths[handlers.Recorder])
}

// Handler returns the JSON that starts a program. A bare name is looked for on each teammate's PATH, and its absence
// stops nothing. The user's flags are shell source.
func (s Site) Handler(program, path, userFlags string) json.RawMessage {
	flags := " --client " + s.Client.Name + userFlags
	sh := terminal.Quote(path) + flags
	powerShell := "& '" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’").Replace(path) + "'" + flags
	command := sh
	if !filepath.IsAbs(path) {
		sh = fmt.Sprintf("command -v %s >/dev/null || exit 0; exec %s", path, sh)
		powerShell = fmt.Sprintf("if (Get-Command %s -ErrorAction Ignore) { %s; exit $LASTEXITCODE }", path, powerShell)
		command = sh
	} else if shell.Local().IsWindows() {
		command = powerShell
	}
	form := s.Client.Setup.RecorderHandler
	if program == handlers.Guard {
		form = s.Client.Setup.GuardHandler
	}
	return Fill(form, "$SH", sh, "$POWERSHELL", powerShell, "$COMMAND", command)
}

// UserFlags returns what the user has added to an installed command.
func (s Site) UserFlags(entry Entry) string {
	_, flags, _ := strings.Cut(entry.Handler.Command, " --client "+s.Client.Name)
	return strings.TrimSuffix(flags, "; exit $LASTEXITCODE }")
}

// Fill replaces each name in a form with the text after it, as a JSON string.
func Fill(form string, namesAndTexts ...string) []byte {
	var pairs []string
	for i := 0; i < len(namesAndTexts); i += 2 {
		var quoted strings.Builder
		encoder := json.NewEncoder(&quoted)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(namesAndTexts[i+1])
		pairs = append(pairs, namesAndTexts[i], strings.TrimSpace(quoted.String()))
	}
	return []byte(strings.NewReplacer(pairs...).Replace(form))
}
