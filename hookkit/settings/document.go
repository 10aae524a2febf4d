package settings

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"

	"example.com/hookkit/hookkit/userfile"
)

// A document is a parsed source, with the problems found in it so far.
type document struct {
	source   Source
	text     []byte
	syntax   hujson.Value
	root     *value
	problems []Problem
}

func parse(source Source) (*document, *Problem) {
	doc := &document{source: source, text: userfile.UTF8(source.Data)}
	fail := func(offset int, message string) (*document, *Problem) {
		problem := doc.problemAt(offset, "", message, true)
		return nil, &problem
	}
	if len(bytes.TrimSpace(doc.text)) == 0 {
		return fail(0, "it is empty; settings are a JSON object, at least {}")
	}
	if !utf8.Valid(doc.text) {
		offset := commonPrefix(doc.text, bytes.ToValidUTF8(doc.text, nil))
		return fail(offset, "this byte is not UTF-8; save the file as UTF-8")
	}
	if offset := bytes.IndexByte(doc.text, 0); offset >= 0 {
		return fail(offset, "it holds a zero byte, as UTF-16 does; save the file as UTF-8")
	}
	if offset := tooDeepAt(doc.text); offset >= 0 {
		return fail(offset, "it is nested over 200 deep")
	}
	var err error
	// The parser wants a last line comment to be ended.
	if doc.syntax, err = hujson.Parse(append(bytes.Clone(doc.text), '\n')); err != nil {
		problem := Problem{Source: source.Name, Fatal: true}
		_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d", &problem.Line, &problem.Column)
		parts := strings.SplitN(err.Error(), ": ", 3)
		problem.Message = "invalid JSON: " + parts[len(parts)-1]
		return nil, &problem
	}
	if doc.root = newValue(doc.syntax); doc.root.kind != object {
		return fail(doc.root.offset, fmt.Sprintf("settings must be a JSON object, not %s", doc.root.kind))
	}
	return doc, nil
}

// tooDeepAt returns where nesting passes the limit, or -1. The parser recurses without one.
func tooDeepAt(data []byte) int {
	const deepest = 200
	depth := 0
	for i := 0; i < len(data); i++ {
		skipPast := func(end string) {
			if length := bytes.Index(data[i+2:], []byte(end)); length >= 0 {
				i += 1 + length + len(end)
			} else {
				i = len(data)
			}
		}
		switch c := data[i]; {
		case c == '"':
			for i++; i < len(data) && data[i] != '"'; i++ {
				if data[i] == '\\' {
					i++
				}
			}
		case bytes.HasPrefix(data[i:], []byte("//")):
			skipPast("\n")
		case bytes.HasPrefix(data[i:], []byte("/*")):
			skipPast("*/")
		case c == '{' || c == '[':
			if depth++; depth > deepest {
				return i
			}
		case c == '}' || c == ']':
			depth--
		}
	}
	return -1
}

func commonPrefix(a, b []byte) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

func (d *document) problemAt(offset int, path, message string, fatal bool) Problem {
	before := d.text[:min(offset, len(d.text))]
	return Problem{
		Source: d.source.Name, Path: path, Message: message, Fatal: fatal,
		Line:   1 + bytes.Count(before, []byte("\n")),
		Column: 1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]),
	}
}

func (d *document) report(at *value, path, message string, fatal bool) {
	const mostReported = 100
	if len(d.problems) < mostReported || fatal && len(d.problems) < 2*mostReported {
		d.problems = append(d.problems, d.problemAt(at.offset, path, message, fatal))
	}
}

// checkStrict reports what only a lenient reader accepts.
func (d *document) checkStrict() []Problem {
	if !bytes.HasSuffix(d.source.Data, d.text) {
		return []Problem{d.problemAt(0, "", "it is UTF-16; save it as UTF-8", true)}
	}
	if d.syntax.IsStandard() {
		return nil
	}
	strict := d.syntax.Clone()
	strict.Standardize()
	offset := commonPrefix(d.text, strict.Pack())
	const message = "Claude Code accepts no comment and no trailing comma"
	return []Problem{d.problemAt(offset, "", message, true)}
}
