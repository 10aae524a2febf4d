package registration

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tailscale/hujson"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/shell"
	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/hookkit/userfile"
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
	for _, event := range s.Client.Setup.Events() {
		for g, group := range items(root.Find("/hooks/" + event)) {
			nodes := []*hujson.Value{group}
			if s.Client.Setup.Form == client.Grouped {
				nodes = items(group.Find("/hooks"))
			}
			for i, node := range nodes {
				if handler := HandlerAt(node); handler.Program() != "" {
					matcher := handlers.Decode[string](group.Find("/matcher"))
					entries = append(entries, Entry{event, matcher, g, i, handler, node})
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
	commands := map[string][]string{}
	for _, array := range regexp.MustCompile(`\[".*"\]`).FindAll(script, -1) {
		var words []string
		if json.Unmarshal(array, &words) != nil {
			continue
		}
		if handler := (handlers.Handler{Command: words[0], Args: words[1:]}); handler.Program() != "" {
			commands[handler.Program()] = words
			entries = append(entries, Entry{Handler: handler})
		}
	}
	return entries, strings.ReplaceAll(string(userfile.UTF8(script)), "\r\n", "\n") == s.Plugin(commands)
}

// Plugin returns the script that starts each program with its command.
func (s Site) Plugin(commands map[string][]string) string {
	array := func(program string) string {
		var words []string
		for _, word := range commands[program] {
			words = append(words, compact(word))
		}
		return "[" + strings.Join(words, ", ") + "]"
	}
	return strings.NewReplacer(
		"$GUARD", array(handlers.Guard), "$RECORDER", array(handlers.Recorder),
		"$UNGUARDED", compact(handlers.Unguarded),
	).Replace(s.Client.Setup.Plugin)
}

// Handler returns the JSON that starts a program. A bare name is looked for on each teammate's PATH, and its absence
// stops nothing. The user's flags are shell source.
func (s Site) Handler(program, path, userFlags string) json.RawMessage {
	flags := " --client " + s.Client.Name + userFlags
	sh := terminal.Quote(path) + flags
	powerShell := "& '" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’").Replace(path) + "'" + flags
	command := sh
	if !filepath.IsAbs(path) {
		sh = handlers.IfOnPath(program, sh)
		powerShell = handlers.IfOnPathInPowerShell(program, powerShell)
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
	return flags
}

// Fill replaces each name in a form with the text after it, as a JSON string.
func Fill(form string, namesAndTexts ...string) []byte {
	var pairs []string
	for i := 0; i < len(namesAndTexts); i += 2 {
		pairs = append(pairs, namesAndTexts[i], compact(namesAndTexts[i+1]))
	}
	return []byte(strings.NewReplacer(pairs...).Replace(form))
}

// compact returns JSON that leaves & and > readable, since a person reviews the commands.
func compact[T any](value T) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSpace(text.String())
}
