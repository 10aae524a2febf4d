package task

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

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
