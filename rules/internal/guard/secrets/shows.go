package secrets

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/secret"
	"example.com/hookkit/rules/internal/word"
)

// shows reports whether what a command reads ends up where it can be seen, as
// opposed to being counted, reduced to names, or handed to a program that uses it.
func shows(call *rule.Call, cmd *word.Command) bool {
	if printsOnlyNames(cmd) {
		return false
	}
	for _, redirect := range slices.Backward(cmd.Redirects) {
		if redirect.Stdout {
			return redirect.File.Text != "/dev/null" && !secret.IsFile(cmd.Path(redirect.File).Text, call.Places.Home)
		}
	}
	if len(cmd.Readers) > 0 {
		return slices.ContainsFunc(cmd.Readers, func(reader *word.Command) bool {
			kind, passesOn := effect.OnInput(reader)
			return passesOn && (kind == effect.Copy || shows(call, reader)) || reader.Name == "read" && isEchoed(call, cmd)
		})
	}
	return !cmd.Captured || isEchoed(call, cmd)
}

// isEchoed reports whether a captured output is later printed, or sent as a request's body.
func isEchoed(call *rule.Call, source *word.Command) bool {
	return slices.ContainsFunc(call.Commands(), func(cmd *word.Command) bool {
		var words []word.Word
		switch {
		case cmd.Is("echo printf") && !cmd.Captured && len(cmd.Readers) == 0:
			words = cmd.Args
		case cmd.Name == "curl":
			words = cmd.Parse(sh.CurlOptions).Values("-d", "--data-binary", "--data-raw", "-F")
		}
		return slices.ContainsFunc(words, func(w word.Word) bool { return slices.Contains(w.Producers(), source) })
	})
}

// printsOnlyNames knows the usual ways of listing the variables in a .env file without their values.
func printsOnlyNames(cmd *word.Command) bool {
	line := strings.Join(strings.Fields(cmd.String()), "")
	switch cmd.Name {
	case "cut":
		args := cmd.Parse("-d|--delimiter= -f|--fields=")
		return args.Text("-d") == "=" && args.Text("-f") == "1"
	case "awk":
		return strings.Contains(line, "-F=") && strings.Contains(line, "{print$1}")
	case "sed":
		return strings.Contains(line, "s/=.*/") && !strings.ContainsAny(line, `&\`)
	case "grep":
		args := cmd.Parse("-o|--only-matching -c|--count -q|--quiet")
		pattern := strings.TrimSuffix(args.Operand(0), "=")
		return args.Has("-c", "-q") || args.Has("-o") && strings.HasPrefix(pattern, "^") && !strings.Contains(pattern, ".") &&
			!strings.Contains(strings.ReplaceAll(pattern, "[^=]", ""), "=")
	}
	return false
}
