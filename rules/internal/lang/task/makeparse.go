package task

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

// A logicalLine is a line with those that backslashes join to it.
type logicalLine struct {
	text           string
	offset, number int
}

func logicalLines(text string) (lines []logicalLine) {
	start, first, end, number := 0, 1, 0, 1
	for line := range strings.Lines(text) {
		end, number = end+len(line), number+1
		line = strings.TrimSuffix(line, "\n")
		if backslashes := len(line) - len(strings.TrimRight(line, `\`)); backslashes%2 == 0 || end == len(text) {
			lines = append(lines, logicalLine{strings.TrimSuffix(text[start:end], "\n"), start, first})
			start, first = end, number
		}
	}
	return lines
}

// statement returns a line that is no recipe as make sees it: joined, and without its comment.
func (l logicalLine) statement() string {
	text := l.text
	if strings.Contains(text, "\n") {
		parts := strings.Split(text, "\\\n")
		for i := range parts {
			parts[i] = strings.TrimSpace(parts[i])
		}
		text = strings.Join(parts, " ")
	}
	if i := indexOutside(text, "#"); i >= 0 {
		text = text[:i]
	}
	return strings.TrimLeft(strings.ReplaceAll(text, `\#`, "#"), " \t")
}

// indexOutside finds one of some bytes that is not escaped, and not inside brackets.
func indexOutside(text, wanted string) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case depth == 0 && strings.IndexByte(wanted, c) >= 0:
			return i
		case c == '\\' && depth == 0:
			i++
		case c == '(', c == '{':
			depth++
		case c == ')', c == '}':
			depth = max(0, depth-1)
		}
	}
	return -1
}

// A condition is an open ifeq or one of its kin.
type condition struct{ skips, wasTaken, isDoubtful bool }

// A makeParser reads one file, or the text of one $(eval).
type makeParser struct {
	*makefile
	file       File
	lines      []logicalLine
	conditions []condition
	// rules are those to which a recipe line belongs, and start is where they begin.
	rules []*makeRule
	start int
	// within is the line that holds the $(eval).
	within *Definition
}

func (m *makefile) include(name string, isOptional bool) {
	file, exists := m.read(under(m.Dir, name))
	isAbsent := isOptional && !exists && isKnown(name)
	if file.Path == "" && !isAbsent {
		m.isPartial = true
	}
	m.parseFile(file)
}

func (m *makefile) parseFile(file File) {
	if file.Path != "" {
		m.assign(assignment{name: "MAKEFILE_LIST", operator: "+=", text: strings.TrimPrefix(file.Path, m.Dir+"/")})
		m.parse(file, nil)
	}
}

func (m *makefile) parse(file File, within *Definition) {
	m.enter()
	defer m.leave()
	r := &makeParser{makefile: m, file: file, lines: logicalLines(file.Text), within: within}
	for len(r.lines) > 0 {
		line := r.next()
		m.spend(len(r.conditions))
		skips := slices.ContainsFunc(r.conditions, func(c condition) bool { return c.skips })
		prefix := "\t"
		if v := m.vars[".RECIPEPREFIX"]; v != nil && v.text != "" {
			prefix = v.text[:1]
		}
		if source, isRecipe := strings.CutPrefix(line.text, prefix); isRecipe && r.rules != nil {
			if !skips {
				r.addLine(line, strings.ReplaceAll(source, "\n"+prefix, "\n"))
			}
		} else if text := line.statement(); text != "" && !r.conditional(text, skips) {
			r.statement(line, text, skips)
		}
	}
}

func (r *makeParser) next() logicalLine {
	line := r.lines[0]
	r.lines, r.at = r.lines[1:], Definition{File: r.file.Path, Text: line.text, Line: line.number}
	if r.within != nil {
		r.at = *r.within
	}
	return line
}

func (r *makeParser) addLine(line logicalLine, source string) {
	for _, rule := range r.rules {
		r.spend(0)
		rule.lines = append(rule.lines, Step{Source: source, Line: r.at.Line})
		if r.within == nil {
			rule.Text = r.file.Text[r.start : line.offset+len(line.text)]
		}
	}
}

// conditional reports whether the line opens, turns or closes a condition.
func (r *makeParser) conditional(text string, skips bool) bool {
	length := word.NameLength(text, "_-.")
	keyword, rest := text[:length], strings.TrimSpace(text[length:])
	last := len(r.conditions) - 1
	switch {
	case keyword == "ifeq", keyword == "ifneq", keyword == "ifdef", keyword == "ifndef":
		r.conditions = append(r.conditions, condition{wasTaken: skips})
		r.branch(&r.conditions[last+1], keyword, rest)
	case keyword == "else" && last >= 0:
		length = word.NameLength(rest, "")
		r.branch(&r.conditions[last], rest[:length], strings.TrimSpace(rest[length:]))
	case keyword == "endif" && last >= 0:
		if r.conditions[last].isDoubtful {
			r.doubts--
		}
		r.conditions = r.conditions[:last]
	default:
		return false
	}
	return true
}

func (r *makeParser) branch(c *condition, keyword, operands string) {
	if c.skips = c.wasTaken; c.skips {
		return
	}
	holds, known := r.decide(keyword, operands)
	if !known && !c.isDoubtful {
		c.isDoubtful = true
		r.doubts++
	}
	c.skips, c.wasTaken = known && !holds, known && holds
}

func (r *makeParser) decide(keyword, operands string) (holds, known bool) {
	var left, right string
	switch inner := strings.TrimSuffix(strings.TrimPrefix(operands, "("), ")"); {
	case keyword == "":
		return true, true
	case strings.HasSuffix(keyword, "def"):
		v := r.lookUp(r.expand(operands))
		return (v.text != "") == (keyword == "ifdef"), v.text != Unknown
	case inner != operands && indexOutside(inner, ",") >= 0:
		comma := indexOutside(inner, ",")
		left, right = strings.TrimSpace(inner[:comma]), strings.TrimSpace(inner[comma+1:])
	case operands != "":
		left, right, _ = strings.Cut(operands[1:], operands[:1])
		right = strings.Trim(strings.TrimSpace(right), `"'`)
	}
	left, right = r.expand(left), r.expand(right)
	return (left == right) == (keyword == "ifeq"), isKnown(left + right)
}

func (r *makeParser) statement(line logicalLine, text string, skips bool) {
	a, isAssignment := parseAssignment(text)
	if name, isMacro := strings.CutPrefix(a.name, "define "); isMacro {
		a.name, a.text, isAssignment = strings.TrimSpace(name), r.macroBody(line), true
	}
	if skips {
		return
	}
	r.rules, a.at = nil, r.at
	switch keyword, rest := firstWord(text); {
	case isAssignment:
		r.assign(a)
	case keyword == "include", keyword == "-include", keyword == "sinclude":
		for _, name := range strings.Fields(r.expand(rest)) {
			names := []string{name}
			if strings.ContainsAny(name, "*?[") {
				names = r.glob(under(r.Dir, name))
			}
			for _, name := range names {
				r.include(name, keyword != "include")
			}
		}
	case keyword == "export":
		r.exportsAll = r.exportsAll || rest == ""
		for _, name := range strings.Fields(r.expand(rest)) {
			r.exported[name] = true
		}
	case keyword == "undefine":
		delete(r.vars, strings.TrimSpace(rest))
	case indexOutside(text, ":") >= 0:
		r.rule(line, text)
	default:
		r.expand(text)
	}
}

// macroBody takes the lines up to endef.
func (r *makeParser) macroBody(header logicalLine) string {
	var body []string
	at := r.at
	for depth := 1; len(r.lines) > 0; {
		line := r.next()
		switch keyword, _ := firstWord(line.text); keyword {
		case "define":
			depth++
		case "endef":
			depth--
		}
		if r.within == nil {
			at.Text = r.file.Text[header.offset : line.offset+len(line.text)]
		}
		if depth == 0 {
			break
		}
		body = append(body, line.text)
	}
	r.at = at
	return strings.Join(body, "\n")
}

func (r *makeParser) rule(line logicalLine, text string) {
	colon := indexOutside(text, ":")
	names := strings.Fields(r.expand(strings.ReplaceAll(strings.TrimSuffix(text[:colon], "&"), `\:`, ":")))
	rest, isDouble := strings.CutPrefix(text[colon+1:], ":")
	semicolon := indexOutside(rest, ";")
	if a, ok := parseAssignment(rest); ok && (semicolon < 0 || indexOutside(rest, "=") < semicolon) {
		a.at = r.at
		for _, name := range names {
			r.target(name).assignments = append(r.target(name).assignments, a)
		}
		return
	}
	inline := ""
	if semicolon >= 0 {
		rest, inline = rest[:semicolon], rest[semicolon+1:]
	}
	rule := &makeRule{Definition: r.at, adds: isDouble || r.doubts > 0}
	if colon := indexOutside(rest, ":"); colon >= 0 && strings.Contains(rest[:colon], "%") {
		rule.pattern, rest = strings.TrimSpace(r.expand(rest[:colon])), rest[colon+1:]
	}
	normal, orderOnly, _ := strings.Cut(strings.ReplaceAll(r.expand(rest), `\:`, ":"), "|")
	rule.prerequisites, rule.orderOnly = strings.Fields(normal), strings.Fields(orderOnly)
	r.rules, r.start = []*makeRule{rule}, line.offset
	for _, name := range names {
		r.addTarget(strings.TrimPrefix(name, "./"), rule)
	}
	if semicolon >= 0 {
		r.addLine(line, inline)
	}
}

func (r *makeParser) addTarget(name string, rule *makeRule) {
	if r.spend(0); strings.Contains(name, "%") {
		own := *rule
		own.pattern = name
		r.patterns, r.rules = append(r.patterns, &own), append(r.rules, &own)
		return
	}
	r.target(name).rules = append(r.target(name).rules, rule)
	isSpecial := strings.HasPrefix(name, ".") && !strings.Contains(name, "/")
	if !isSpecial && r.vars[".DEFAULT_GOAL"] == nil {
		r.vars[".DEFAULT_GOAL"] = &makeVar{text: name, isSimple: true}
	}
}
