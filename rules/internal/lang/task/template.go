package task

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// templateVars are the variables of a Taskfile's Go templates.
type templateVars map[string]templateVar

type templateVar struct {
	text string
	at   Definition
}

// render fills in a template. Of a condition that is not known, it takes the first branch.
func (t *taskfile) render(text string, vars templateVars) string {
	t.spend(len(text))
	var out strings.Builder
	type branch struct{ skips, wasTaken bool }
	var open []branch
	for text != "" {
		before, rest, _ := strings.Cut(text, "{{")
		action, after, _ := strings.Cut(rest, "}}")
		action, text = strings.Trim(action, " \t\n-"), after
		t.spend(len(open))
		isLive := !slices.ContainsFunc(open, func(b branch) bool { return b.skips })
		filled := ""
		switch keyword, operand := firstWord(action); {
		case keyword == "if", keyword == "with", keyword == "range":
			holds := isTrue(t.pipeline(operand, vars, ""))
			open = append(open, branch{skips: !holds, wasTaken: holds})
		case keyword == "else" && len(open) > 0:
			last := &open[len(open)-1]
			_, condition := firstWord(operand)
			holds := condition == "" || isTrue(t.pipeline(condition, vars, ""))
			last.skips, last.wasTaken = last.wasTaken || !holds, last.wasTaken || holds
		case keyword == "end":
			open = open[:max(0, len(open)-1)]
		case action == "", strings.HasPrefix(action, "/*"):
		case strings.Contains(action, "default "):
			filled = t.pipeline(action, vars, "")
		default:
			filled = t.pipeline(action, vars, t.undefined())
		}
		if t.spend(len(filled)); isLive {
			out.WriteString(before + filled)
		}
	}
	return out.String()
}

func isTrue(value string) bool { return value != "" && value != "false" }

// pipeline evaluates an action, with a value for the variables that nothing defines.
func (t *taskfile) pipeline(action string, vars templateVars, undefined string) string {
	var function string
	var args, piped []string
	for rest := action + " |"; rest != ""; rest = strings.TrimLeft(rest, " \t\n") {
		length := max(1, nameLength(rest, "._"))
		switch token := rest[:length]; {
		case token == "|":
			piped = []string{templateCall(function, append(args, piped...))}
			t.spend(len(piped[0]))
			function, args = "", nil
		case token == `"`:
			token, length = unquoteYAML(rest)
			args = append(args, token)
		case token[0] == '.':
			args = append(args, t.lookUp(token[1:], vars, undefined))
		case token == "0":
			args = append(args, token)
		case function == "" && args == nil && nameLength(token, "") > 0:
			function = token
		default:
			return Unknown
		}
		rest = rest[length:]
	}
	if piped == nil {
		return Unknown
	}
	return piped[0]
}

func templateCall(function string, args []string) string {
	switch {
	case function == "exeExt":
		return ""
	case function == "joinPath":
		return path.Join(args...)
	case len(args) == 1 && slices.Contains([]string{"", "toSlash", "fromSlash", "trim"}, function):
		return args[0]
	case len(args) == 1 && slices.Contains([]string{"q", "quote", "shellQuote"}, function):
		return quoted(args[0])
	case len(args) == 2 && function == "index" && args[1] == "0":
		return args[0] // MATCH holds only its first item, and any other list is unknown
	case len(args) == 2 && function == "default":
		return cmp.Or(args[1], args[0])
	case !isKnown(strings.Join(args, "")):
		return Unknown
	case len(args) == 1 && function == "not":
		return truth(!isTrue(args[0]))
	case len(args) == 2 && (function == "eq" || function == "ne"):
		return truth((args[0] == args[1]) == (function == "eq"))
	}
	return Unknown
}

func truth(holds bool) string {
	if holds {
		return "true"
	}
	return ""
}

// undefined returns the value of a variable that nothing defines, which a dotenv file may.
// A condition or a default takes it for empty all the same, as in a script.
func (t *taskfile) undefined() string {
	if t.root.tree.get("dotenv") != nil {
		return Unknown
	}
	return ""
}

func (t *taskfile) lookUp(name string, vars templateVars, undefined string) string {
	if v, ok := vars[name]; ok {
		t.spend(len(v.text))
		t.used = append(t.used, v.at)
		return v.text
	}
	if value, ok := t.Host.Getenv(name); ok {
		return value
	}
	isSpecial := slices.Contains([]string{"", "MATCH", "KEY", "ALIAS", "CHECKSUM", "TIMESTAMP", "ROOT_TASKFILE"}, name)
	if isSpecial || strings.Contains(name, ".") {
		return Unknown
	}
	return undefined
}
