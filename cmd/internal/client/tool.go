package client

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/hookkit"
)

// A tool says which of Claude Code's tools does what some of a client's do.
type tool struct {
	names string
	is    string
	// args are the arguments that count, as KEY or as OURS=THEIRS, with | between other spellings.
	// Without it, the input stays whole.
	args string
	// dir names the argument that holds the call's own working directory.
	dir string
}

func translateTool(known []tool, event *hookkit.Event) error {
	name := event.Tool.Name
	input, err := arguments(event.Tool.Input)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(known, func(t tool) bool { return listed(t.names, name) }); i >= 0 {
		t, given := known[i], membersOf(input)
		if dir := given[t.dir].Str; t.dir != "" && dir != "" {
			event.CWD = resolve(event.CWD, dir)
		}
		if name = t.is; t.args != "" {
			input = pick(t.args, given)
		}
	}
	translated, err := hookkit.Parse(`{"tool_input":` + input + "}")
	if err != nil {
		return err
	}
	translated.Tool.Name, translated.Tool.UseID = name, event.Tool.UseID
	event.Tool = translated.Tool
	return nil
}

// arguments returns a tool's input as an object. One may come inside a string, and any other string is a command.
func arguments(input string) (string, error) {
	value := gjson.Parse(input)
	if value.IsObject() {
		return input, nil
	}
	if value.Str == "" {
		return "{}", nil
	}
	inner, err := hookkit.Parse(value.Str)
	if errors.Is(err, hookkit.ErrInvalid) {
		return `{"command":` + input + "}", nil
	} else if err != nil {
		return "", err
	}
	return inner.Raw, nil
}

// pick drops the arguments that the client ignores, so that none can stand in for one that it uses.
func pick(args string, given members) string {
	var picked []string
	for arg := range strings.FieldsSeq(args) {
		ours, theirs, renamed := strings.Cut(arg, "=")
		if !renamed {
			theirs = ours
		}
		for key := range strings.SplitSeq(theirs, "|") {
			if given[key].Type != gjson.Null {
				picked = append(picked, quote(ours)+":"+given[key].Raw)
				break
			}
		}
	}
	return "{" + strings.Join(picked, ",") + "}"
}

// overPaths stands for a tool that reads many paths, which none of Claude Code's does, by a command that reads them.
func overPaths(command string, paths gjson.Result) hookkit.Tool {
	keepGlobs := strings.NewReplacer("*", "'*'", "?", "'?'")
	words := []string{command, "--"}
	for _, path := range paths.Array() {
		words = append(words, keepGlobs.Replace(shellQuote(path.Str)))
	}
	return hookkit.Tool{Name: "Bash", Input: object("command", strings.Join(words, " "))}
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func resolve(base, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(base, path)
}
