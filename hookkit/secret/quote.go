package secret

import "strings"

// quoteAt returns the quotation mark that text starts with, as the layers of quoting around it
// spell it.
func quoteAt(text string) string {
	const deepest = 16 // backslashes, as four layers of JSON make them
	for _, nested := range [...]string{`'\''`, `'"'"'`} {
		if strings.HasPrefix(text, nested) {
			return nested
		}
	}
	head := text[:min(len(text), deepest)]
	if mark := strings.TrimLeft(head, `\`); mark != "" && (mark[0] == '"' || mark[0] == '\'') {
		return text[:len(head)-len(mark)+1]
	}
	return ""
}

// hideArgument hides an option's value, also in a list such as ["-p", "X"].
func (c *cursor) hideArgument() {
	if quote := quoteAt(c.rest()); quote != "" {
		c.skipAny(quote+",", quote+" ")
	}
	c.hideValue()
}

// hideValue hides the next word or quoted string, or a scheme's credentials in it.
func (c *cursor) hideValue() {
	for c.skipAny(" ", "\t", "=>", "=", "\\\n") {
	}
	c.skipAny("bearer ", "basic ", "token ")
	c.hide(c.value())
}

// value reads a word or a quoted string. It returns nothing for a reference to a variable or a
// command.
func (c *cursor) value() span {
	if strings.HasPrefix(c.rest(), "$'") || isDoubled(c.rest()) {
		c.at++
	}
	quote := quoteAt(c.rest())
	value := span{start: c.at + len(quote)}
	if quote == "" {
		c.at += bareLength(c.rest())
		value.end = c.at
	} else {
		closesOuterQuote := stopsAt(c.text[value.start:], " \n") && c.text[c.at-1] != ' '
		if closesOuterQuote {
			return span{}
		}
		value.end = value.start + quotedLength(c.text[value.start:], quote)
		c.at = min(value.end+len(quote), len(c.text))
	}
	if isReference(c.text[value.start:value.end], quote) {
		return span{}
	}
	return value
}

func isReference(value, quote string) bool {
	name, hasDollar := strings.CutPrefix(strings.TrimPrefix(value, `\`), "$")
	if quote == "'" && !strings.HasPrefix(name, "{") {
		return hasDollar && name == strings.ToUpper(name)
	}
	return hasDollar
}

func bareLength(text string) int {
	for i := 0; i < len(text); i++ {
		if strings.IndexByte(" \t\r\n`;&|", text[i]) >= 0 || quoteAt(text[i:]) != "" {
			return i
		}
		if text[i] == '\\' {
			i++
		}
	}
	return len(text)
}

// quotedLength returns how much of text comes before the closing quote.
func quotedLength(text, quote string) int {
	for i := 0; i < len(text); {
		switch found := quoteAt(text[i:]); {
		case found == "'" && quote == "'" && i > 0 && isDoubled(text[i:]):
			i += len("''")
		case found == quote:
			return i
		default:
			i += max(1, len(found))
		}
	}
	return len(text)
}

// isDoubled reports whether text starts with SQL's way to write an apostrophe inside a string.
func isDoubled(text string) bool {
	after, found := strings.CutPrefix(text, "''")
	return found && !stopsAt(after, delimiters)
}
