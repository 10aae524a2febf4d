package filter

import (
	"regexp"
	"strconv"
	"strings"
)

// A Func returns what a program prints for one line of its input, which counts from 1.
type Func func(number int, line string) []string

// Regexp compiles a POSIX expression, or returns nil. In a basic one, the escaped operators are the special ones.
func Regexp(pattern string, extended, ignoreCase bool) *regexp.Regexp {
	var source strings.Builder
	if ignoreCase {
		source.WriteString("(?i)")
	}
	for i := 0; i < len(pattern); i++ {
		escaped := pattern[i] == '\\' && i+1 < len(pattern)
		if escaped {
			i++
		}
		c := pattern[i]
		if escaped && (c == '<' || c == '>') {
			c = 'b'
		}
		if swapped := !extended && strings.IndexByte("(){}|+?", c) >= 0; escaped != swapped {
			source.WriteByte('\\')
		}
		source.WriteByte(c)
	}
	compiled, err := regexp.Compile(source.String())
	if err != nil {
		return nil
	}
	compiled.Longest()
	return compiled
}

// cutDelimited splits text at the end of a regular expression or a replacement.
func cutDelimited(text string, delimiter byte, isRegexp bool) (inside, rest string, ok bool) {
	rest, err := skipDelimited(text, delimiter, isRegexp)
	if err != nil {
		return "", "", false
	}
	return text[:len(text)-len(rest)-1], rest, true
}

func cutNumber(text string) (number int, rest string) {
	rest = strings.TrimLeft(text, "0123456789")
	number, _ = strconv.Atoi(text[:len(text)-len(rest)])
	return number, rest
}

// A sedCommand is p, d or s, with its address.
type sedCommand struct {
	selects     func(number int, line string) bool
	verb        byte
	pattern     *regexp.Regexp
	replacement string
	flags       string
}

// Sed returns what a script of p, d and s commands does, and nil for any other.
func Sed(script string, extended, quiet bool) Func {
	var commands []sedCommand
	for script = strings.TrimLeft(script, "; \n"); script != ""; script = strings.TrimLeft(script, "; \n") {
		var c sedCommand
		if c.selects, script = sedAddress(script, extended); c.selects == nil || script == "" {
			return nil
		}
		ok := script[0] == 'p' || script[0] == 'd'
		if c.verb, script = script[0], script[1:]; c.verb == 's' && script != "" {
			script, ok = c.readSubstitution(script, extended)
		}
		if !ok {
			return nil
		}
		commands = append(commands, c)
	}
	return func(number int, line string) (printed []string) {
		for _, c := range commands {
			switch {
			case !c.selects(number, line):
			case c.verb == 'd':
				return printed
			case c.verb == 'p':
				printed = append(printed, line)
			case c.pattern.MatchString(line):
				if line = c.substitute(line); strings.Contains(c.flags, "p") {
					printed = append(printed, line)
				}
			}
		}
		if quiet {
			return printed
		}
		return append(printed, line)
	}
}

func sedAddress(script string, extended bool) (selects func(int, string) bool, rest string) {
	first, rest := cutNumber(script)
	last := first
	if strings.HasPrefix(rest, ",") {
		if last, rest = cutNumber(rest[1:]); last == 0 {
			return nil, ""
		}
	}
	selects = func(number int, _ string) bool { return first == 0 || first <= number && number <= max(first, last) }
	if script[0] == '/' {
		source, after, ok := cutDelimited(script[1:], '/', true)
		pattern := Regexp(source, extended, false)
		if !ok || pattern == nil {
			return nil, ""
		}
		selects, rest = func(_ int, line string) bool { return pattern.MatchString(line) }, after
	}
	rest, negated := strings.CutPrefix(strings.TrimLeft(rest, " "), "!")
	matches := selects
	return func(number int, line string) bool { return matches(number, line) != negated }, strings.TrimLeft(rest, " ")
}

func (c *sedCommand) readSubstitution(script string, extended bool) (rest string, ok bool) {
	source, rest, hasPattern := cutDelimited(script[1:], script[0], true)
	c.replacement, rest, ok = cutDelimited(rest, script[0], false)
	after := strings.TrimLeft(rest, "gpiI")
	c.flags = rest[:len(rest)-len(after)]
	c.pattern = Regexp(source, extended, strings.ContainsAny(c.flags, "iI"))
	return after, ok && hasPattern && source != "" && c.pattern != nil
}

func (c *sedCommand) substitute(line string) string {
	const longest = 1 << 16
	count := 1
	if strings.Contains(c.flags, "g") {
		count = -1
	}
	var result []byte
	end := 0
	for _, match := range c.pattern.FindAllStringSubmatchIndex(line, count) {
		result, end = append(result, line[end:match[0]]...), match[1]
		for i := 0; i < len(c.replacement) && len(result) < longest; i++ {
			switch b := c.replacement[i]; {
			case b == '&':
				result = append(result, line[match[0]:match[1]]...)
			case b != '\\':
				result = append(result, b)
			case i+1 < len(c.replacement) && '0' <= c.replacement[i+1] && c.replacement[i+1] <= '9':
				i++
				result = c.pattern.ExpandString(result, "${"+c.replacement[i:i+1]+"}", line, match)
			}
		}
	}
	return string(result) + line[end:]
}

// Awk returns what a program of one condition and one print does, and nil for any other.
func Awk(program, separator string) Func {
	const (
		condition = `(?:(!)?/((?:[^/\\]|\\.)+)/|\$(\d+)\s*(?:==\s*"([^"]*)"|~\s*/([^/]+)/))?`
		action    = `(?:\{\s*printf?\b([^{};]*);?\s*\})?`
		item      = `"[^"]*"|length\(\$\d+\)|substr\(\$(\d+),\s*(\d+),\s*(\d+)\)|\$(\d+)|` +
			`\([^()]*\?\s*"[^"]*"\s*:\s*"[^"]*"\)`
	)
	parts := regexp.MustCompile(`^\s*` + condition + `\s*` + action + `\s*$`).FindStringSubmatch(program)
	if parts == nil || len(separator) > 1 {
		return nil
	}
	negated, tested, printed, items := parts[1] != "", parts[3], strings.TrimSpace(parts[6]), regexp.MustCompile(item)
	source := parts[2] + parts[5]
	if source == "" && tested != "" {
		source = "^" + regexp.QuoteMeta(parts[4]) + "$"
	}
	pattern := Regexp(source, true, false)
	if pattern == nil || strings.Trim(items.ReplaceAllString(printed, ""), ", ") != "" {
		return nil
	}
	return func(_ int, line string) []string {
		field := func(digits string) string { return awkField(line, separator, digits) }
		switch {
		case pattern.MatchString(field(tested)) == negated:
			return nil
		case printed == "":
			return []string{line}
		}
		var texts []string
		for _, found := range items.FindAllStringSubmatch(printed, -1) {
			if whole := field(found[1]); found[1] != "" {
				from, _ := cutNumber(found[2])
				length, _ := cutNumber(found[3])
				whole = whole[min(max(from, 1)-1, len(whole)):]
				texts = append(texts, whole[:min(length, len(whole))])
			} else if found[4] != "" {
				texts = append(texts, field(found[4]))
			}
		}
		return []string{strings.Join(texts, " ")}
	}
}

func awkField(line, separator, digits string) string {
	fields := strings.Fields(line)
	if strings.TrimSpace(separator) != "" {
		fields = strings.Split(line, separator)
	}
	if n, _ := cutNumber(digits); n <= len(fields) {
		return append([]string{line}, fields...)[n]
	}
	return ""
}
