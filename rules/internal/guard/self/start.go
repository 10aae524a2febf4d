package self

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// switchesOff finds a client that is started without its hooks, or is told to drop them.
func switchesOff(call *rule.Call, u *tool.Use) rule.Finding {
	for i := range call.Clients {
		client := &call.Clients[i]
		if u.Remote != nil || !u.Is(client.Programs) {
			continue
		}
		for name := range strings.FieldsSeq(client.OffVariables) {
			if isOn(u.Exported(name).Text) {
				return rule.Because("It sets " + name + ".")
			}
		}
		args := plainArguments(u.Args)
		call.Spend(len(args))
		for _, line := range client.OffArguments {
			if holds(args, strings.Fields("... "+line)) {
				return rule.When(true)
			}
		}
	}
	return rule.Finding{}
}

func isOn(value string) bool { return value != "" && value != "0" && value != "false" }

// plainArguments parts each option from its value, and drops the spaces and quotes of a setting.
func plainArguments(words []word.Word) (args []string) {
	for _, w := range words {
		name, value, hasValue := strings.Cut(w.Text, "=")
		switch {
		case w.Text == "--":
			return args
		case !hasValue || !strings.HasPrefix(name, "-"):
			value = w.Text
		case strings.HasPrefix(name, "--") || len(name) <= 2:
			args = append(args, name)
		default: // as in -ckey=value
			args, value = append(args, name[:2]), w.Text[2:]
		}
		args = append(args, strings.Join(strings.FieldsFunc(value, isPadding), ""))
	}
	return args
}

func isPadding(r rune) bool { return strings.ContainsRune(" \t\r\n\"'", r) }

// holds reports whether the arguments fit a pattern that starts with "...".
func holds(args, pattern []string) bool {
	for len(pattern) > 0 {
		run := pattern[1:]
		if end := slices.Index(run, "..."); end >= 0 {
			run = run[:end]
		}
		for len(args) >= len(run) && !slices.EqualFunc(run, args[:len(run)], isChoice) {
			args = args[1:]
		}
		if len(args) < len(run) {
			return false
		}
		args, pattern = args[len(run):], pattern[1+len(run):]
	}
	return true
}

func isChoice(choices, text string) bool {
	return word.MatchAny(strings.ReplaceAll(choices, "|", " "), text)
}
