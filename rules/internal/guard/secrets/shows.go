package secrets

import (
	"slices"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/secret"
	"example.com/hookkit/rules/internal/word"
)

// shows reports whether what a command reads ends up where it can be seen, as
// opposed to being counted, reduced to names, or handed to a program that uses it.
func shows(call *rule.Call, cmd *word.Command) bool {
	for _, redirect := range slices.Backward(cmd.Redirects) {
		if redirect.Stdout {
			return redirect.File.Text != "/dev/null" && !secret.IsFile(cmd.Path(redirect.File).Text, call.Places.Home)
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
