package task

import (
	"cmp"
	"strings"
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
	isArgument := strings.Trim(name, "0123456789") == ""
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
		if rest[0] == '(' || rest[0] == '{' {
			if length = closing(rest) + 1; length == 0 {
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

// closing finds the bracket that matches the one that leads a text.
func closing(text string) int {
	closer, depth := byte(')'), 0
	if text[0] == '{' {
		closer = '}'
	}
	for i := range len(text) {
		switch text[i] {
		case text[0]:
			depth++
		case closer:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

// reference expands what stands in $(…).
func (m *makefile) reference(text string) string {
	if function, args := firstWord(text); function != text && nameLength(function, "-") == len(function) {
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
