package secrets

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/userfile"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/secret"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// isOrdinary reports whether a .env file is scratch in a temp folder, or one that a team shares through git.
func isOrdinary(call *rule.Call, cmd *word.Command, name string) bool {
	if cmd.Remote != nil || !secret.IsEnvFile(name) || !path.IsAbs(name) {
		return false
	}
	name = machine.RealPath(call.Places.Facts, name)
	if !secret.IsEnvFile(name) {
		return false
	} else if call.Places.IsTemp(name) {
		return !call.MakesLinks()
	}
	isShared := secret.IsForDevelopment(name)
	data, err := call.Places.Facts.ReadFile(name)
	data = userfile.UTF8(data)
	secrets := slices.DeleteFunc(linesOf(string(data)), func(line tool.Row) bool { return line.Secret == "" })
	// Git may show another version than the one that is read here.
	if err != nil || !isShared && (len(secrets) > 0 || cmd.Name == "git") {
		return false
	}
	repo := call.Repo(path.Dir(name))
	if repo == nil {
		return false
	}
	committed := repo.Committed(name)
	isNew := func(line tool.Row) bool { return !strings.Contains(committed, line.Text) }
	return committed != "" && !slices.ContainsFunc(secrets, isNew)
}

func linesOf(text string) (lines []tool.Row) {
	inQuotes := false
	for row := range strings.Lines(text) {
		row = strings.TrimRight(row, "\r\n")
		line := tool.Row{Text: row, Secret: secret.InLine(row)}
		if inQuotes {
			line.Secret = strings.TrimSpace(row)
		}
		if strings.Count(row, `"`)%2 == 1 && !strings.HasPrefix(row, "#") {
			inQuotes = !inQuotes
		}
		lines = append(lines, line)
	}
	return lines
}

// isSifted reports whether a read of a .env file goes through filters that leave no secret of it.
func isSifted(call *rule.Call, e effect.Effect, name string) bool {
	file := e.Command.Path(e.File)
	if !secret.IsEnvFile(name) || !file.Known() {
		return false
	}
	names := []string{name}
	if file.Wild() && e.Command.Remote == nil {
		names, _ = call.Places.Expand(file)
	}
	return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool {
		isSecret := secret.IsFile(name, call.Places.Home)
		return isSecret && exposes(call, e.Command, settings(call, e.Command, name), 0)
	})
}

// settings returns the lines of a file, with those that the script adds.
func settings(call *rule.Call, cmd *word.Command, name string) []tool.Row {
	const mostBytes = 64 << 10
	unknown := []tool.Row{tool.UnknownSetting()}
	added, _ := call.Content(cmd, word.Literal(name))
	if cmd.Remote != nil || cmd.Name == "git" || !added.Known() {
		return unknown
	}
	data, err := call.Places.Facts.ReadFile(name)
	if data = userfile.UTF8(data); err != nil || len(data) > mostBytes || !strings.Contains(string(data), "=") {
		return unknown
	}
	return slices.Concat(linesOf(string(data)), linesOf(added.Text))
}

// exposes follows lines through a command and those that read its output. A file
// that arrives whole counts as exposed, since a secret may look like anything.
func exposes(call *rule.Call, cmd *word.Command, lines []tool.Row, depth int) bool {
	const deepest = 16
	u := call.Use(cmd)
	printed, understood := u.Sift(lines)
	isChanged := understood && !slices.Equal(printed, lines)
	if isChanged && !slices.ContainsFunc(printed, tool.Row.Exposes) {
		return false
	}
	isRedirected := slices.ContainsFunc(cmd.Redirects, func(r word.Redirect) bool { return r.Stdout })
	if len(cmd.Readers) == 0 || isRedirected || depth == deepest || cmd.Is("tee") || call.Exhausted() {
		return true
	}
	if cmd.Captured && isEchoed(call, cmd) {
		return true
	}
	return slices.ContainsFunc(cmd.Readers, func(reader *word.Command) bool {
		return exposes(call, reader, printed, depth+1)
	})
}
