package tool

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/hookkit/userfile"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// IsSecretFile reports whether a file is a secret by its name, or has a name that suggests it and
// holds one which is not committed.
func (s *Script) IsSecretFile(name string) bool {
	if secret.IsFile(name, s.Places.Home) {
		return true
	} else if !secret.IsSuspect("/" + machine.Relative(s.Places.Project, name)) {
		return false
	}
	data, _ := s.Places.Facts.ReadFile(name)
	s.Spend(len(data) / 64)
	values := secret.InFile(name, string(userfile.UTF8(data)))
	if len(values) == 0 {
		return false
	}
	committed := s.CommittedText(name)
	return slices.ContainsFunc(values, func(v secret.Value) bool {
		return !strings.Contains(committed, v.Text)
	})
}

// CommittedText returns a file as the last commit has it, or "".
func (s *Script) CommittedText(name string) string {
	if repo := s.Repo(path.Dir(name)); repo != nil {
		return repo.Committed(name)
	}
	return ""
}

// SecretRows returns the lines that a command finds in a secret file, with those that the script
// adds. It reports false where they are not known, or are one secret whole, as those of a key are.
func (s *Script) SecretRows(cmd *Command, name string) (rows []Row, ok bool) {
	const mostBytes = 64 << 10
	added, _ := s.Content(cmd, word.Literal(name))
	data, err := s.Places.Facts.ReadFile(name)
	if cmd.Remote != nil || !added.Known() || err != nil || len(data) > mostBytes {
		return nil, false
	}
	text := string(userfile.UTF8(data))
	isEnv, isStore := secret.IsEnvFile(name), secret.IsFile(name, s.Places.Home)
	values, inQuotes := secret.InFile(name, text), false
	for line := range strings.Lines(strings.TrimSuffix(text, "\n") + "\n" + added.Text) {
		row := Row{Text: strings.TrimRight(line, "\r\n")}
		_, value, _ := strings.Cut(row.Text, "=")
		i := slices.IndexFunc(values, func(v secret.Value) bool {
			return strings.Contains(line, v.Text)
		})
		switch {
		case inQuotes && isStore:
			row.Secret = strings.TrimSpace(line)
		case isEnv:
			row.Secret = secret.InLine(line)
		case isStore && !strings.HasPrefix(line, "["): // where every value counts
			row.Secret = cmp.Or(secret.InLine(line), strings.TrimSpace(value))
		case i >= 0:
			row.Secret = values[i].Text
		}
		if strings.Count(line, `"`)%2 == 1 && !strings.HasPrefix(line, "#") {
			inQuotes = !inQuotes
		}
		rows = append(rows, row)
	}
	hasSettings := strings.Contains(text, "=") && (isEnv || !strings.ContainsAny(text, "{:"))
	return rows, hasSettings || !isStore
}

// HoldsSecret reports whether the line came from one with a secret, whatever is left of it.
func (l Row) HoldsSecret() bool { return l.Secret != "" }
