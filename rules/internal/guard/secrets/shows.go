package secrets

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// shows reports whether what a command reads ends up where it can be seen, as
// opposed to being counted, reduced to names, or handed to a program that uses it.
func shows(call *rule.Call, cmd *word.Command) bool {
	for _, redirect := range slices.Backward(cmd.Redirects) {
		if redirect.Stdout {
			return redirect.File.Text != "/dev/null" &&
				!secret.IsFile(cmd.Path(redirect.File).Text, call.Places.Home)
		}
	}
	if cmd.Captured && isEchoed(call, cmd) {
		return true
	}
	if len(cmd.Readers) > 0 {
		return slices.ContainsFunc(cmd.Readers, func(reader *word.Command) bool {
			kind := call.Use(reader).Effects().Input
			passesOn := kind == effect.Copy || kind == effect.Print && shows(call, reader)
			return passesOn || reader.Name == "read" && isEchoed(call, cmd)
		})
	}
	return !cmd.Captured
}

// isEchoed reports whether a captured output is later printed, or sent as a request's body.
func isEchoed(call *rule.Call, source *word.Command) bool {
	holdsIt := func(w word.Word) bool { return slices.Contains(w.Producers(), source) }
	return slices.ContainsFunc(call.Search(), func(cmd *word.Command) bool {
		if !slices.ContainsFunc(cmd.Args, holdsIt) {
			return false
		}
		effects := call.Use(cmd).Effects()
		isSeen := !cmd.Captured && len(cmd.Readers) == 0
		printsIt := isSeen && slices.ContainsFunc(effects.Shown, holdsIt)
		return printsIt || slices.ContainsFunc(effects.Sent, holdsIt)
	})
}

// isOrdinary reports whether a .env file or a service account's file is none to protect: it holds
// no secret, is scratch in a temp folder, or is one that a team shares through git.
func isOrdinary(call *rule.Call, cmd *word.Command, name string) bool {
	if cmd.Remote != nil || !path.IsAbs(name) {
		return false
	}
	isEnv := secret.IsEnvFile(name)
	name = machine.RealPath(call.Places.Facts, name)
	base := strings.ToLower(path.Base(name))
	if path.Ext(base) == ".json" && strings.Contains(base, "account") {
		data, err := call.Places.Facts.ReadFile(name)
		return err == nil && gjson.ValidBytes(data) && cmd.Name != "git" &&
			secret.InFile(name, string(data)) == nil
	}
	if !isEnv || !secret.IsEnvFile(name) {
		return false
	} else if call.Places.IsTemp(name) {
		return !call.MakesLinks()
	}
	isShared := secret.IsForDevelopment(name)
	if cmd.Name == "git" && !isShared { // it may show another version than the one on disk
		return false
	}
	rows, isKnown := call.SecretRows(cmd, name)
	rows = slices.DeleteFunc(rows, func(row tool.Row) bool { return !row.HoldsSecret() })
	if !isKnown || len(rows) == 0 || !isShared {
		return isKnown && len(rows) == 0 && !isReplaced(call, cmd, name)
	}
	committed := call.CommittedText(name)
	return !slices.ContainsFunc(rows, func(row tool.Row) bool {
		return !strings.Contains(committed, row.Text)
	})
}

// isReplaced reports whether an earlier command names the file and may write it, as a copy does.
func isReplaced(call *rule.Call, reader *word.Command, name string) bool {
	return slices.ContainsFunc(call.Earlier(reader), func(cmd *word.Command) bool {
		return slices.ContainsFunc(call.Use(cmd).Effects().Files, func(e effect.Effect) bool {
			isBrought := e.Kind.Writes() && e.Other.Text != "" && secret.IsFile(e.Other.Text, "")
			return isBrought && path.Base(e.File.Text) == path.Base(name)
		})
	})
}

// isSifted reports whether a read of a secret file goes through filters that leave no secret of it.
func isSifted(call *rule.Call, e effect.Effect, name string) bool {
	file := e.Command.Path(e.File)
	if !secret.IsEnvFile(name) && (file.Wild() || !call.IsSecretFile(name)) {
		return false
	}
	names := []string{name}
	if file.Wild() && file.Known() && e.Command.Remote == nil {
		names, _ = call.Places.Expand(file)
	}
	return len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool {
		rows, isKnown := call.SecretRows(e.Command, name)
		isKnown = isKnown && e.Command.Name != "git"
		if !isKnown && secret.IsEnvFile(name) {
			rows, isKnown = []tool.Row{tool.UnknownSetting("SECRET")}, true
		}
		return call.IsSecretFile(name) && (!isKnown || exposes(call, e.Command, rows, 0))
	})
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
	isRedirected := slices.ContainsFunc(cmd.Redirects, func(r word.Redirect) bool {
		return r.Stdout
	})
	if len(cmd.Readers) == 0 || isRedirected || depth == deepest || cmd.Is("tee") ||
		call.Exhausted() {
		return true
	}
	if cmd.Captured && isEchoed(call, cmd) {
		return true
	}
	return slices.ContainsFunc(cmd.Readers, func(reader *word.Command) bool {
		return exposes(call, reader, printed, depth+1)
	})
}
