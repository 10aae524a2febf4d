// Package policy reads policy files, and lays them over the built-in rules.
//
// A mistake in a file never stops the reading: it becomes a [Problem] with its line, and the entry is left out.
// An untrusted layer can only tighten, and so can every layer while any has a problem.
package policy

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"example.com/hookkit/hookkit/toml"
	"example.com/hookkit/hookkit/userfile"
)

// A File is one policy file, less the entries that have a problem.
type File struct {
	Path string

	Actions           []ActionEntry
	Writable          []string
	ProtectedBranches []string
	NeverPush         []string
	Uncommitted       string
	Retention         Retention
	Rules             []OwnRule
	Exceptions        []Exception

	ArbiterMode  string
	Allow        []string
	Readable     []string
	DenyPatterns []string

	Roles []Role

	// Locked names the rules and keys that later layers cannot loosen.
	Locked []string
	// lines tells where each key stands, by its dotted name.
	lines map[string]int

	Problems []Problem
	// Unparsable means that it could not be read, or is not TOML.
	Unparsable bool
}

// An ActionEntry sets the action of a rule, or of those that a pattern such as k8s.* covers.
type ActionEntry struct {
	Pattern, Action string
	Line            int
}

// An OwnRule is a rule that a policy defines.
type OwnRule struct {
	Pattern
	ID, Reason, Instead, Action string
	Block, Pass                 []string
	Line                        int
}

// A Role is what one kind of agent may do.
type Role struct {
	Name      string
	Write     []string
	Actions   []ActionEntry
	NeverPush []string
}

// A Problem is a mistake in a policy file.
type Problem struct {
	Path    string
	Line    int
	Message string
}

func (p Problem) Error() string {
	if p.Line == 0 {
		return p.Path + ": " + p.Message
	}
	return fmt.Sprintf("%s:%d: %s", p.Path, p.Line, p.Message)
}

// A Pattern is what an own rule or an exception is about: a command, or a named tool with some of its input.
// In a command, a * that stands alone is any number of arguments, and one inside a word is any text.
type Pattern struct {
	Command, Tool string
	Input         []Argument
}

const patternKeys = "command tool input arguments"

func (r *reader) patternPart(p *Pattern, entry *toml.Node) {
	switch entry.Key {
	case "command":
		p.Command = r.string(entry)
	case "tool":
		p.Tool = r.string(entry)
	default:
		p.Input = append(p.Input, r.arguments(entry, nil)...)
	}
}

// check says what is wrong with the pattern, if anything.
func (p *Pattern) check() string {
	switch _, closed := SplitWords(p.Command); {
	case p.Command != "" && p.Tool != "":
		return "takes a command or a tool, not both"
	case p.Input != nil && p.Tool == "":
		return `has an input, so it needs a tool, such as "mcp__tracker__delete_*"`
	case p.Command+p.Tool == "", !closed:
		return `needs a command pattern with matching quotes, such as "npm publish *", or a tool`
	}
	return ""
}

func (p *Pattern) String() string {
	text := p.Command + p.Tool
	for _, argument := range p.Input {
		text += fmt.Sprintf(" %s=%q", strings.Join(argument.Keys, "."), argument.Value)
	}
	return text
}

// Mentions reports whether a program or an option is one of the command's words.
func (p *Pattern) Mentions(name string) bool {
	return slices.ContainsFunc(strings.Fields(p.Command), func(w string) bool { return path.Base(w) == name })
}

// SplitWords splits at spaces outside quotes, and reports whether every quote is closed.
func SplitWords(pattern string) (words []string, closed bool) {
	quote := rune(0)
	for word := range strings.FieldsFuncSeq(pattern, func(c rune) bool {
		if c == quote {
			quote = 0
		} else if quote == 0 && (c == '"' || c == '\'') {
			quote = c
		}
		return quote == 0 && unicode.IsSpace(c)
	}) {
		if len(word) > 1 && (word[0] == '"' || word[0] == '\'') && word[len(word)-1] == word[0] {
			word = word[1 : len(word)-1]
		}
		words = append(words, word)
	}
	return words, quote == 0
}

// An Argument is a pattern for one value in a named tool's input.
type Argument struct {
	// Keys lead to the value through nested objects.
	Keys  []string
	Value string
}

func (r *reader) arguments(n *toml.Node, above []string) (list []Argument) {
	for _, entry := range r.table(n, "") {
		switch keys := append(slices.Clip(above), entry.Key); entry.Kind {
		case toml.Table:
			list = append(list, r.arguments(entry, keys)...)
		case toml.Bool, toml.Integer:
			list = append(list, Argument{keys, entry.Text})
		default:
			list = append(list, Argument{keys, r.string(entry)})
		}
	}
	return list
}

func checkCall(example string) string {
	if _, input, hasInput := strings.Cut(example, " {"); hasInput && !gjson.Valid("{"+input) {
		return `is not a tool's name and its input as JSON, such as 'mcp__tracker__delete_issue {"key": "SHOP-1"}'`
	}
	return checkNotEmpty(example)
}

// An Exception lifts some rules for the commands or the tool calls that fit its pattern.
type Exception struct {
	Pattern
	// Rule is an id, a pack, or a pattern for ids.
	Rule, Reason string
	Path         string
	Line         int
}

// Covers reports whether the exception is about a rule.
func (e *Exception) Covers(id string) bool { return ActionEntry{Pattern: e.Rule}.covers(id) }

func (r *reader) exception(n *toml.Node) {
	e := Exception{Path: r.file.Path, Line: r.line(n.Offset)}
	for _, entry := range r.table(n, "rule reason "+patternKeys) {
		switch entry.Key {
		case "rule":
			e.Rule = r.string(entry)
		case "reason":
			e.Reason = r.string(entry)
		default:
			r.patternPart(&e.Pattern, entry)
		}
	}
	words, _ := SplitWords(e.Command)
	switch complaint := e.check(); {
	case e.Rule == "":
		r.problem(n.Offset, `an exception needs a rule, such as "db.drop-database" or "db.*"`)
	case complaint != "":
		r.problem(n.Offset, "the exception to "+e.Rule+" "+complaint)
	case slices.Contains(words, "&&"), slices.Contains(words, "||"):
		r.problem(n.Offset, fmt.Sprintf("an exception is for one command, and %q has several", e.Command))
	default:
		r.file.Exceptions = append(r.file.Exceptions, e)
	}
}

// AddToArbiter returns a policy file with one more item in a list of [arbiter], and all else as it was.
func AddToArbiter(path string, data []byte, list, text string) ([]byte, error) {
	return amend(path, data, func(d draft) string {
		item, arbiter := strconv.Quote(text), d.root.Child("arbiter")
		entry := list + " = [" + d.newline + "  " + item + "," + d.newline + "]" + d.newline
		switch {
		case arbiter == nil:
			return d.appended("[arbiter]" + d.newline + entry)
		case arbiter.Child(list) != nil:
			return d.withItem(arbiter.Child(list), item)
		case arbiter.Inline:
			return d.withItem(arbiter, list+" = ["+item+"]")
		}
		start := d.lineStart(arbiter.Offset)
		if strings.Contains(d.text[start:arbiter.Offset], "[") {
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
		switch guard := d.root.Child("guard"); {
		case guard == nil:
		case guard.Child("except") != nil && guard.Child("except").Inline:
			return d.withItem(guard.Child("except"), item)
		case guard.Inline:
			return d.withItem(guard, "except = ["+item+"]")
		}
		return d.appended("[[guard.except]]" + d.newline + strings.Join(keys, d.newline) + d.newline)
	})
}

// A draft is the text of a valid policy, which ends in a new line unless it is empty.
type draft struct {
	text, newline string
	root          *toml.Node
}

func amend(path string, data []byte, edit func(draft) string) ([]byte, error) {
	if problems := Parse(path, data).Problems; len(problems) > 0 {
		return nil, problems[0]
	}
	mark, isUTF8 := bytes.CutSuffix(data, userfile.UTF8(data))
	if !isUTF8 {
		return nil, fmt.Errorf("%s is in UTF-16; save it as UTF-8 first", path)
	}
	root, _, _ := toml.Parse(data[len(mark):])
	d := draft{text: string(data[len(mark):]), newline: "\n", root: root}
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

// withItem puts an item first in an inline array or table, on a line of its own where the others have one.
func (d draft) withItem(n *toml.Node, item string) string {
	opened := n.Offset + strings.IndexAny(d.text[n.Offset:], "[{") + 1
	end := d.lineEnd(opened)
	switch rest := strings.TrimSpace(d.text[opened:end]); {
	case rest == "" || rest[0] == '#':
		return d.inserted(end, "  "+item+","+d.newline)
	case len(n.Children) > 0:
		item += ", "
	}
	return d.inserted(opened, item)
}
