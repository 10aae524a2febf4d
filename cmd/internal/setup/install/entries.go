package install

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/setup/jsonedit"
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

// handlerAt reads a handler in any client's spelling.
func (s Site) handlerAt(node *hujson.Value) handlers.Handler {
	if s.isClaude() {
		return jsonedit.Decode[handlers.Handler](node)
	}
	read := jsonedit.Decode[struct {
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
		for g, group := range jsonedit.Items(root.Find("/hooks/" + event)) {
			nodes := []*hujson.Value{group}
			if s.Client.Setup.Form == client.Grouped {
				nodes = jsonedit.Items(group.Find("/hooks"))
			}
			for i, node := range nodes {
				if handler := s.handlerAt(node); handler.Program() != "" {
					matcher := jsonedit.Decode[string](group.Find("/matcher"))
					entries = append(entries, Entry{event, matcher, g, i, handler, node})
				}
			}
		}
	}
	return entries
}

func (s Site) precedesOthers(data []byte) bool {
	root, _ := jsonedit.Parse(data)
	return slices.ContainsFunc(s.Entries(root), func(entry Entry) bool {
		return root.Find(fmt.Sprintf("/hooks/%s/%d", entry.Event, entry.Group+1)) != nil
	})
}

// isInstalled reports whether install would put a program there. The arbiter on PreToolUse is the
// user's own doing.
func isInstalled(event, program string) bool {
	return program != "" && (program != handlers.Arbiter || event == "PermissionRequest")
}

// removeEntries also drops the events that this empties, unless the original had them. It reports
// whether none is left.
func (s Site) removeEntries(
	root, original *hujson.Value, remove func(event, program string) bool,
) bool {
	return jsonedit.RemoveMembers(root.Find("/hooks"), func(event string, list *hujson.Value) bool {
		removeHandler := func(node *hujson.Value) bool {
			program := s.handlerAt(node).Program()
			return program != "" && remove(event, program)
		}
		emptied := jsonedit.RemoveItems(list, func(item *hujson.Value) bool {
			if s.Client.Setup.Form == client.Grouped {
				return jsonedit.RemoveItems(item.Find("/hooks"), removeHandler)
			}
			return removeHandler(item)
		})
		return emptied && original.Find("/hooks/"+event) == nil
	})
}

// PluginEntries returns the programs that a plugin starts, and whether the rest of it is as install
// writes it.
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
	text := strings.ReplaceAll(string(userfile.UTF8(script)), "\r\n", "\n")
	return entries, text == s.plugin(commands)
}

// plugin returns the script that starts each program with its command.
func (s Site) plugin(commands map[string][]string) string {
	array := func(program string) string {
		var words []string
		for _, word := range commands[program] {
			words = append(words, quoted(word))
		}
		return "[" + strings.Join(words, ", ") + "]"
	}
	return strings.NewReplacer(
		"$GUARD", array(handlers.Guard), "$RECORDER", array(handlers.Recorder),
		"$UNGUARDED", quoted(handlers.Unguarded),
	).Replace(s.Client.Setup.Plugin)
}

// handlerJSON returns the JSON that starts a program. A bare name is looked for on each teammate's
// PATH, and its absence stops nothing. The user's flags are shell source.
func (s Site) handlerJSON(program, path, added string) json.RawMessage {
	flags := " --client " + s.Client.Name + added
	sh := terminal.Quote(path) + flags
	doubleQuotes := strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’")
	powerShell := "& '" + doubleQuotes.Replace(path) + "'" + flags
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
	return []byte(strings.NewReplacer(
		"$SH", quoted(sh), "$POWERSHELL", quoted(powerShell), "$COMMAND", quoted(command),
	).Replace(form))
}

// userFlags returns what the user has added to an installed command.
func (s Site) userFlags(entry Entry) string {
	_, flags, _ := strings.Cut(entry.Handler.Command, " --client "+s.Client.Name)
	return flags
}

func quoted(text string) string { return string(jsonedit.Compact(text)) }
