package policy

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"example.com/hookkit/hookkit/userfile"
)

// AddAllow returns a policy file with one more entry in arbiter.allow, and all else as it was.
func AddAllow(path string, data []byte, rule string) ([]byte, error) {
	return amend(path, data, func(d draft) string {
		item, arbiter := strconv.Quote(rule), d.root.child("arbiter")
		entry := "allow = [" + d.newline + "  " + item + "," + d.newline + "]" + d.newline
		switch {
		case arbiter == nil:
			return d.appended("[arbiter]" + d.newline + entry)
		case arbiter.child("allow") != nil:
			return d.withItem(arbiter.child("allow"), item)
		case d.isInline(arbiter):
			return d.withItem(arbiter, "allow = ["+item+"]")
		}
		start := d.lineStart(arbiter.offset)
		if strings.Contains(d.text[start:arbiter.offset], "[") {
			return d.inserted(d.lineEnd(start), entry)
		}
		return d.inserted(start, "arbiter."+entry)
	})
}

// AddException returns a policy file with one more exception, and all else as it was.
func AddException(path string, data []byte, rule, command string) ([]byte, error) {
	return amend(path, data, func(d draft) string {
		keys := []string{"rule = " + strconv.Quote(rule), "command = " + strconv.Quote(command)}
		item := "{ " + strings.Join(keys, ", ") + " }"
		switch guard := d.root.child("guard"); {
		case guard == nil:
		case guard.child("except") != nil && d.isInline(guard.child("except")):
			return d.withItem(guard.child("except"), item)
		case d.isInline(guard):
			return d.withItem(guard, "except = ["+item+"]")
		}
		return d.appended("[[guard.except]]" + d.newline + strings.Join(keys, d.newline) + d.newline)
	})
}

// A draft is the text of a valid policy, which ends in a new line unless it is empty.
type draft struct {
	text, newline string
	root          *node
}

func amend(path string, data []byte, edit func(draft) string) ([]byte, error) {
	if problems := Parse(path, data).Problems; len(problems) > 0 {
		return nil, problems[0]
	}
	mark, isUTF8 := bytes.CutSuffix(data, userfile.UTF8(data))
	if !isUTF8 {
		return nil, fmt.Errorf("%s is in UTF-16; save it as UTF-8 first", path)
	}
	r := reader{file: &File{Path: path}, text: data[len(mark):]}
	d := draft{text: string(r.text), newline: "\n", root: r.parse()}
	if strings.Contains(d.text, "\r\n") {
		d.newline = "\r\n"
	}
	if d.text != "" && !strings.HasSuffix(d.text, "\n") {
		d.text += d.newline
	}
	amended := []byte(string(mark) + edit(d))
	if problems := Parse(path, amended).Problems; len(problems) > 0 {
		return nil, fmt.Errorf("the addition would break the policy: %w", problems[0])
	}
	return amended, nil
}

func (d draft) lineStart(offset int) int { return strings.LastIndexByte(d.text[:offset], '\n') + 1 }

func (d draft) lineEnd(offset int) int { return offset + strings.IndexByte(d.text[offset:], '\n') + 1 }

func (d draft) inserted(at int, text string) string { return d.text[:at] + text + d.text[at:] }

func (d draft) appended(table string) string {
	if d.text == "" {
		return table
	}
	return d.text + d.newline + table
}

// isInline reports whether a table or an array is written as a key's value.
func (d draft) isInline(n *node) bool {
	rest := d.text[n.offset:]
	return rest[strings.IndexAny(rest, "=.]")] == '='
}

// withItem puts an item first in an inline array or table, on a line of its own where the others have one.
func (d draft) withItem(n *node, item string) string {
	opened := n.offset + strings.IndexAny(d.text[n.offset:], "[{") + 1
	end := d.lineEnd(opened)
	switch rest := strings.TrimSpace(d.text[opened:end]); {
	case rest == "" || rest[0] == '#':
		return d.inserted(end, "  "+item+","+d.newline)
	case len(n.children) > 0:
		item += ", "
	}
	return d.inserted(opened, item)
}
