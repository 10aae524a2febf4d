package task

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

type makeVar struct {
	text string
	// at holds the lines that gave it its text.
	at                               []Definition
	isSimple, overrides, isExpanding bool
}

type assignment struct {
	name, operator, text string
	overrides, exports   bool
	at                   Definition
}

// parseAssignment reports whether a line assigns. If not, the name is the line without its modifiers.
func parseAssignment(text string) (a assignment, ok bool) {
	for {
		keyword, rest := firstWord(text)
		if keyword != "export" && keyword != "override" && keyword != "private" {
			break
		}
		a.exports, a.overrides = a.exports || keyword == "export", a.overrides || keyword == "override"
		text = rest
	}
	equals := indexOutside(text, "=")
	if equals < 0 {
		a.name = text
		return a, false
	}
	name := strings.TrimRight(text[:equals], ":+?!")
	a.name, a.operator = strings.TrimSpace(name), text[len(name):equals+1]
	a.text = strings.TrimLeft(text[equals+1:], " \t")
	return a, a.name != "" && indexOutside(a.name, ":") < 0
}

func (m *makefile) assign(a assignment) {
	name := m.expand(a.name)
	if a.exports {
		m.exported[name] = true
	}
	old := m.vars[name]
	if value, isInherited := m.Host.Getenv(name); isInherited && name != "SHELL" {
		old, m.exported[name] = cmp.Or(old, &makeVar{text: value, isSimple: true}), true
	}
	isFixed := old != nil && old.overrides && !a.overrides
	if isFixed || a.operator == "?=" && old != nil {
		return
	}
	appends := a.operator == "+=" && old != nil
	v := &makeVar{text: a.text, overrides: a.overrides, isSimple: strings.HasPrefix(a.operator, ":")}
	m.used = nil
	if appends {
		v.isSimple, m.used = old.isSimple, append(m.used, old.at...)
	}
	switch {
	case a.operator == "!=":
		v.text = m.capture(m.at, m.Dir, m.expand(a.text))
	case v.isSimple:
		v.text = m.expand(a.text)
	}
	switch {
	case appends:
		v.text = strings.TrimLeft(old.text+" "+v.text, " ")
	case m.doubts > 0 && old != nil && old.text != v.text:
		v.text = Unknown
	}
	m.spend(len(v.text) + 16*len(m.used))
	m.used = append(m.used, a.at)
	v.at, m.used = m.used, nil
	m.vars[name] = v
}

// lookUp returns a variable. One that nothing defines is empty, as in make.
func (m *makefile) lookUp(name string) *makeVar {
	if v := m.vars[name]; v != nil {
		return v
	}
	text, isSet := m.builtIn(name)
	if !isSet {
		text, isSet = m.Host.Getenv(name)
	}
	isArgument := word.IsDigits(name, "")
	mayBeSet := m.isPartial && !isArgument
	if !isSet && (mayBeSet || !isKnown(name)) {
		text = Unknown
	}
	return &makeVar{text: text, isSimple: true}
}

func (m *makefile) builtIn(name string) (string, bool) {
	switch name {
	case "CURDIR", "PWD":
		return m.Dir, true
	case "MAKECMDGOALS":
		return strings.Join(m.Tasks, " "), true
	case "MAKE", "CC", "AR", "AS", "LD":
		return strings.ToLower(name), true
	case "CXX":
		return "g++", true
	case "RM":
		return "rm -f", true
	case "SHELL":
		return "/bin/sh", true
	case "MAKE_VERSION", "MAKE_HOST", ".FEATURES", ".VARIABLES":
		return Unknown, true
	}
	if len(name) == 2 && strings.ContainsAny(name[:1], "@<^*?+") {
		if name[1] == 'D' {
			return m.expand("$(patsubst %/,%,$(dir $" + name[:1] + "))"), true
		}
		return m.expand("$(notdir $" + name[:1] + ")"), true
	}
	return "", false
}

func (m *makefile) value(name string) string {
	v := m.lookUp(name)
	m.spend(16 * len(v.at))
	m.used = append(m.used, v.at...)
	switch {
	case v.isSimple:
		return v.text
	case v.isExpanding:
		return Unknown
	}
	v.isExpanding = true
	defer func() { v.isExpanding = false }()
	return m.expand(v.text)
}

func (m *makefile) expand(text string) string {
	if m.spend(len(text)); !strings.Contains(text, "$") {
		return text
	}
	m.enter()
	defer m.leave()
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "$")
		if out.WriteString(before); rest == "" {
			return out.String()
		}
		value, length := "$", 1
		if i := strings.IndexByte("({", rest[0]); i >= 0 {
			if length = word.Closing(rest, [...]string{"()", "{}"}[i]) + 1; length == 0 {
				return out.String() + Unknown
			}
			value = m.reference(rest[1 : length-1])
		} else if rest[0] != '$' {
			value = m.value(rest[:1])
		}
		m.spend(len(value))
		out.WriteString(value)
		text = rest[length:]
	}
}

// reference expands what stands in $(…).
func (m *makefile) reference(text string) string {
	function, args := firstWord(text)
	if function != text && word.NameLength(function, "-") == len(function) {
		return m.call(function, args)
	}
	name, substitution, _ := strings.Cut(m.expand(text), ":")
	from, to, substitutes := strings.Cut(substitution, "=")
	if !substitutes {
		return m.value(name)
	}
	if !strings.Contains(from, "%") {
		from, to = "%"+from, "%"+to
	}
	return m.substitute(from, to, m.value(name))
}

// arguments splits a function's text at its commas, into at most so many parts.
func arguments(text string, most int) (args []string) {
	for len(args) < most-1 {
		comma := indexOutside(text, ",")
		if comma < 0 {
			break
		}
		args, text = append(args, text[:comma]), text[comma+1:]
	}
	return append(args, text)
}

// exactly is [arguments], filled up with empty ones.
func exactly(text string, count int) []string {
	args := arguments(text, count)
	return append(args, make([]string, count-len(args))...)
}

// call runs one of make's functions. One that is not known here gives an unknown value.
func (m *makefile) call(function, text string) string {
	switch function {
	case "if":
		return m.choose(exactly(text, 3))
	case "or", "and":
		value := ""
		for _, arg := range arguments(text, len(text)) {
			if value = strings.TrimSpace(m.expand(arg)); (value != "") == (function == "or") {
				break
			}
		}
		return value
	case "foreach":
		args := exactly(text, 3)
		return m.mapWords(m.expand(args[1]), func(item string) string {
			defer m.bind(strings.TrimSpace(args[0]), item)()
			return m.expand(args[2])
		})
	case "call":
		return m.callMacro(arguments(text, len(text)))
	case "subst", "patsubst":
		args := exactly(text, 3)
		from, to, subject := m.expand(args[0]), m.expand(args[1]), m.expand(args[2])
		if function == "subst" {
			return m.replace(subject, from, to)
		}
		return m.substitute(strings.TrimSpace(from), strings.TrimSpace(to), subject)
	case "addprefix", "addsuffix", "filter", "filter-out", "findstring", "word":
		args := exactly(text, 2)
		return m.callWithTwo(function, m.expand(args[0]), m.expand(args[1]))
	case "wordlist":
		args := exactly(text, 3)
		return wordRange(m.expand(args[0]), m.expand(args[1]), m.expand(args[2]))
	}
	return m.callWithOne(function, m.expand(text))
}

func (m *makefile) choose(args []string) string {
	switch condition := strings.TrimSpace(m.expand(args[0])); {
	case condition == "":
		return m.expand(args[2])
	case !isKnown(condition):
		m.doubts++
		defer func() { m.doubts-- }()
	}
	return m.expand(args[1])
}

// bind sets a variable until the returned function is called.
func (m *makefile) bind(name, value string) (restore func()) {
	old := m.vars[name]
	m.vars[name] = &makeVar{text: value, isSimple: true}
	return func() {
		if m.vars[name] = old; old == nil {
			delete(m.vars, name)
		}
	}
}

func (m *makefile) callMacro(args []string) string {
	const usual = 9 // so many arguments of an outer call are hidden
	values := make([]string, max(len(args), usual))
	for i, arg := range args {
		values[i] = m.expand(arg)
	}
	for i, value := range values {
		defer m.bind(strconv.Itoa(i), value)()
	}
	return m.value(strings.TrimSpace(values[0]))
}

func (m *makefile) callWithTwo(function, first, text string) string {
	switch function {
	case "addprefix":
		return m.mapWords(text, func(item string) string { return first + item })
	case "addsuffix":
		return m.mapWords(text, func(item string) string { return item + first })
	case "word":
		return wordRange(first, first, text)
	case "findstring":
		if strings.Contains(text, first) {
			return first
		} else if isKnown(first + text) {
			return ""
		}
		return Unknown
	}
	patterns := strings.Fields(first)
	return m.mapWords(text, func(item string) string {
		m.spend(len(first))
		matches := slices.ContainsFunc(patterns, func(pattern string) bool {
			_, ok := stemOf(pattern, item)
			return ok
		})
		switch {
		case !matches && !isKnown(first+item):
			return Unknown
		case matches == (function == "filter"):
			return item
		}
		return ""
	})
}

func wordRange(first, last, text string) string {
	from, fromErr := strconv.Atoi(strings.TrimSpace(first))
	to, toErr := strconv.Atoi(strings.TrimSpace(last))
	if fromErr != nil || toErr != nil || from < 1 || !isKnown(text) {
		return Unknown
	}
	words := strings.Fields(text)
	to = max(0, min(to, len(words)))
	return strings.Join(words[min(from-1, to):to], " ")
}

func (m *makefile) callWithOne(function, text string) string {
	switch words := strings.Fields(text); function {
	case "shell":
		return m.capture(m.at, m.Dir, text)
	case "eval":
		at, used := m.at, m.used
		m.isPartial = m.isPartial || strings.HasPrefix(strings.TrimSpace(text), Unknown)
		m.parse(File{Path: at.File, Text: text}, &at)
		m.at, m.used = at, used
		return ""
	case "error":
		// What is not known may be why a variable looks empty, and then make goes on.
		if m.doubts == 0 && !m.isPartial {
			panic(runnerFails)
		}
		return ""
	case "info", "warning":
		return ""
	case "strip":
		return strings.Join(words, " ")
	case "sort":
		slices.Sort(words)
		return strings.Join(slices.Compact(words), " ")
	case "firstword":
		return strings.Join(words[:min(1, len(words))], "")
	case "lastword":
		return strings.Join(words[max(0, len(words)-1):], "")
	case "words":
		if isKnown(text) {
			return strconv.Itoa(len(words))
		}
	case "value":
		return m.lookUp(text).text
	case "dir", "notdir", "basename", "suffix", "abspath", "realpath", "wildcard":
		return m.mapWords(text, func(name string) string { return m.callOnPath(function, name) })
	}
	return Unknown
}

func (m *makefile) callOnPath(function, name string) string {
	switch dir, base := path.Split(name); {
	case function == "abspath", function == "realpath":
		return under(m.Dir, name)
	case !isKnown(name):
		return Unknown
	case function == "dir" && dir == "":
		return "./"
	case function == "dir":
		return dir
	case function == "notdir":
		return base
	case function == "basename":
		return strings.TrimSuffix(name, path.Ext(name))
	case function == "suffix":
		return path.Ext(name)
	}
	matches := m.glob(under(m.Dir, name))
	for i := range matches {
		if !path.IsAbs(name) {
			matches[i] = strings.TrimPrefix(matches[i], m.Dir+"/")
		}
	}
	return strings.Join(matches, " ")
}

func (m *makefile) substitute(from, to, text string) string {
	return m.mapWords(text, func(item string) string {
		if item == Unknown {
			return strings.Replace(to, "%", Unknown, 1)
		}
		if stem, matches := stemOf(from, item); matches {
			return strings.Replace(to, "%", stem, 1)
		}
		return item
	})
}

func (m *makefile) mapWords(text string, change func(string) string) string {
	var words []string
	for item := range strings.FieldsSeq(text) {
		item = change(item)
		if m.spend(len(item)); item != "" {
			words = append(words, item)
		}
	}
	return strings.Join(words, " ")
}
