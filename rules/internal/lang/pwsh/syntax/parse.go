// Package syntax parses PowerShell 7 into a tree that keeps what decides which commands run. It follows PowerShell's
// own tokenizer, oddities included, but accepts some scripts that PowerShell refuses. Its time is linear in the size
// of the script, within MaxSize and MaxNesting.
package syntax

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// MaxSize is the most bytes that a script may have.
	MaxSize = 1 << 20
	// MaxNesting is how deep statements and expressions may nest. A pair of parentheses is one of each.
	MaxNesting = 200
	// maxChain is the most operators, members or elseifs in a row, each of which makes the tree deeper.
	maxChain = 2000
)

// ErrLimit is wrapped by the error for a script that is too large or too deep. The rest of it has not been read.
var ErrLimit = errors.New("the script is past a limit")

// Parse returns the script's tree, which is never nil. After a syntax error it reads on from the next statement, and
// returns the first error with all that it could read.
func Parse(source string) (*ScriptBlock, error) {
	if len(source) > MaxSize {
		return &ScriptBlock{}, fmt.Errorf("%w: more than %d bytes", ErrLimit, MaxSize)
	}
	p := parser{src: strings.TrimPrefix(source, "\ufeff")}
	script := p.script(eof)
	if p.err != nil {
		before := p.src[:min(p.errAt, len(p.src))]
		return script, fmt.Errorf("line %d: %w", 1+strings.Count(before, "\n"), p.err)
	}
	return script, nil
}

// parser has no tokens, since what a character means depends on where the grammar stands.
type parser struct {
	src     string
	pos     int
	depth   int
	noComma bool   // a comma separates a method's arguments here, and makes no array
	checks  []Node // what attributes such as ValidateScript run, until the script block around them ends

	err     error
	errAt   int
	broken  bool // the text seems to end here, until the list of statements around it resumes
	stopped bool // broken for good
}

func (p *parser) fail(message string) {
	if p.err == nil {
		p.err, p.errAt = errors.New(message), p.pos
	}
	p.broken = true
}

// missing reports an error and returns a node to stand in the gap.
func (p *parser) missing(what string) Node {
	p.fail("expected " + what)
	return &String{}
}

func (p *parser) expect(c rune) {
	if p.lines(); !p.eat(c) {
		p.fail("expected " + string(c))
	}
}

// resume skips what is left of a statement with an error.
func (p *parser) resume(closer rune) {
	p.broken = p.stopped
	p.while(func(c rune) bool { return c != closer && c != ';' && !isNewline(c) })
}

func (p *parser) limit(count, most int, what string) {
	if count > most && !p.stopped {
		p.err, p.errAt = fmt.Errorf("%w: more than %d %s", ErrLimit, most, what), p.pos
		p.broken, p.stopped = true, true
	}
}

func (p *parser) enter() {
	p.depth++
	p.limit(p.depth, MaxNesting, "levels of nesting")
}

func (p *parser) leave() { p.depth-- }

func (p *parser) link(count int) { p.limit(count, maxChain, "operations in a row") }

const eof rune = -1

// plain turns typographic quotes and dashes into the ones that they stand for.
func plain(c rune) rune {
	switch c {
	case '‘', '’', '‚', '‛':
		return '\''
	case '“', '”', '„':
		return '"'
	case '–', '—', '―':
		return '-'
	}
	return c
}

func isOneOf(c rune, set string) bool { return c != eof && strings.ContainsRune(set, c) }
func isNewline(c rune) bool           { return c == '\n' || c == '\r' }
func isBlank(c rune) bool             { return unicode.IsSpace(c) && !isNewline(c) }
func isDigit(c rune) bool             { return '0' <= c && c <= '9' }
func startsName(c rune) bool          { return c == '_' || unicode.IsLetter(c) }
func inName(c rune) bool              { return startsName(c) || unicode.IsDigit(c) }
func endsWord(c rune) bool            { return c == eof || unicode.IsSpace(c) || isOneOf(c, "&(),;{|}") }
func endsCommand(c rune) bool         { return c == eof || isOneOf(c, "\r\n;)}|&") }

func (p *parser) rest() string {
	if p.broken {
		return ""
	}
	return p.src[p.pos:]
}

// ahead returns the plain form of the character after the next n.
func (p *parser) ahead(n int) rune {
	for _, c := range p.rest() {
		if n == 0 {
			return plain(c)
		}
		n--
	}
	return eof
}

func (p *parser) peek() rune { return p.ahead(0) }

// next consumes a character and returns it as written.
func (p *parser) next() string {
	_, size := utf8.DecodeRuneInString(p.rest())
	p.pos += size
	return p.src[p.pos-size : p.pos]
}

func (p *parser) eat(c rune) bool {
	if p.peek() != c {
		return false
	}
	p.next()
	return true
}

func (p *parser) at(text string) bool {
	for i, c := range text {
		if p.ahead(i) != c {
			return false
		}
	}
	return true
}

// eatAny consumes and returns the first of the texts that stands here, or "".
func (p *parser) eatAny(texts ...string) string {
	for _, text := range texts {
		if p.at(text) {
			for range text {
				p.next()
			}
			return text
		}
	}
	return ""
}

func (p *parser) while(wanted func(rune) bool) string {
	start := p.pos
	for c := p.peek(); c != eof && wanted(c); c = p.peek() {
		p.next()
	}
	return p.src[start:p.pos]
}

func (p *parser) newline() bool { return isNewline(p.peek()) && p.eatAny("\r\n", "\n", "\r") != "" }

// space skips blanks, comments and line continuations, and returns the character after them.
func (p *parser) space() rune {
	for {
		switch c := p.peek(); {
		case isBlank(c):
			p.next()
		case c == '`' && unicode.IsSpace(p.ahead(1)):
			p.next()
			p.newline()
		case c == '#':
			p.while(func(c rune) bool { return !isNewline(c) })
		case c == '<' && p.ahead(1) == '#':
			_, after, closed := strings.Cut(p.rest()[2:], "#>")
			if p.pos = len(p.src) - len(after); !closed {
				p.fail("expected #>")
			}
		default:
			return c
		}
	}
}

// lines is space that also skips line ends.
func (p *parser) lines() rune {
	for isNewline(p.space()) {
		p.next()
	}
	return p.peek()
}

// separators is lines that also skips semicolons.
func (p *parser) separators() rune {
	for p.lines() == ';' {
		p.next()
	}
	return p.peek()
}

// word consumes a name that is a whole word and returns it in lower case. If none stands here it returns "".
func (p *parser) word() string {
	start := p.pos
	if name := p.while(inName); endsWord(p.peek()) {
		return strings.ToLower(name)
	}
	p.pos = start
	return ""
}

// keyword consumes the keyword if it comes next, on this line or a later one.
func (p *parser) keyword(name string) bool {
	if p.broken {
		return false
	}
	start := p.pos
	if p.lines(); p.word() == name {
		return true
	}
	p.pos = start
	return false
}

// Node is a statement or an expression: a pointer to one of this file's types. PowerShell lets either stand for the
// other. An expression among statements writes its value, and a statement to the right of `=` gives what it writes.
// A Node is nil only where its field says so.
type Node interface{ node() }

// Block is a list of statements that runs where it stands. Parentheses and `$(…)` are Blocks too.
type Block struct{ Statements []Node }

// ScriptBlock is a whole script, a function's body or `{…}` as a value.
type ScriptBlock struct {
	Params []Param
	// Begin holds dynamicparam too, and the code in attributes, which are otherwise dropped.
	// End holds clean, and the statements of a script that has no named blocks.
	Begin, Process, End []Node
	Source              string // what stands between the braces
}

// Param is a declared parameter.
type Param struct {
	Name    string
	Type    string // as in Type.Name, or ""
	Default Node   // may be nil
}

// Function is a function, or a filter, whose statements are in Body.Process.
type Function struct {
	Name string
	Body *ScriptBlock
}

// Class is a class or an enum. Members has its methods as Functions and its properties' initial values.
type Class struct{ Members []Node }

// If is a statement or `a ? b : c`. Else is nil, a *Block, or an *If for elseif.
type If struct {
	Cond Node
	Then *Block
	Else Node
}

// Foreach is `foreach ($Var in In) Body`.
type Foreach struct {
	Var  *Variable
	In   Node
	Body *Block
}

// Loop is for, while or do. Init, Cond and Step may be nil; until is a Cond under "-not".
type Loop struct {
	Init, Cond, Step Node
	Body             *Block
	BodyFirst        bool
}

// Switch runs the cases that match each element of Value.
type Switch struct {
	Options []string // lower case and in full: "regex", "wildcard", "exact", "casesensitive", "file"
	Value   Node
	Cases   []Case
}

// Case is a clause of a Switch. Match is nil for default.
type Case struct {
	Match Node
	Body  *Block
}

// Try is try/catch/finally; Finally may be nil. A trap is a Try with an empty Body and one catch.
type Try struct {
	Body    *Block
	Catches []*Block
	Finally *Block
}

// Jump is "return", "throw", "exit", "break" or "continue". Value may be nil.
type Jump struct {
	Keyword string
	Value   Node
}

// Assign sets Target: a *Variable, *Member or *Index, perhaps in a *Cast, or an *Array of those.
type Assign struct {
	Target Node
	Op     string // "=", "+=", "-=", "*=", "/=", "%=" or "??="
	Value  Node
}

// Chain is `Left && Right` or `Left || Right`.
type Chain struct {
	Left  Node
	Op    string
	Right Node
}

// Pipeline has one or more stages. Every command is in one; an expression is only if it is piped or redirected.
type Pipeline struct {
	Stages []Stage
	Source string
	Offset int // of Source in the script
}

// Stage is a *Command or, in the first place only, an expression.
type Stage struct {
	Node      Node
	Redirects []Redirect
}

// Redirect is `2>> To`. To is nil for a merge such as `2>&1`.
type Redirect struct {
	Stream byte // '1' to '6', or '*'
	Append bool
	To     Node
}

// Command calls a cmdlet, function, program or script block.
type Command struct {
	Operator string // "", "&" or "."
	Name     Node
	Args     []Arg
	Source   string
	Offset   int // of Source in the script
}

// Arg is an operand (Value alone), `-Name` (Parameter alone) or `-Name:value` (both).
// `--` is a Parameter. What follows `--%` is one Verbatim operand, a *String, and the `--%` is dropped.
type Arg struct {
	Parameter string // as written, with a plain dash and no colon
	Value     Node
	Splat     bool // `@name`; Value is the *Variable
	Verbatim  bool
}

// String is literal text, with its quotes and escapes resolved. A number among a command's arguments is a Bare String.
type String struct {
	Value string
	Bare  bool // written without quotes
}

// Expandable is a string or a bare word that joins its Parts: *String, *Variable and *Block.
type Expandable struct{ Parts []Node }

// Number is a number in an expression, as written: 10, 0x1f, 1.5, 2kb.
type Number struct{ Text string }

// Variable is `$Name` or `$Scope:Name`; $true, $false and $null are variables too.
type Variable struct {
	Scope string // lower case: "", "env", "script", "global", "using"…
	Name  string // as written
}

// Array is `a, b`. `@(…)` is a Unary "@" of a *Block.
type Array struct{ Elements []Node }

// Hashtable is `@{…}`.
type Hashtable struct{ Entries []Entry }

// Entry is one pair of a Hashtable.
type Entry struct{ Key, Value Node }

// Type is `[Name]`, in lower case and without a leading "system.".
type Type struct{ Name string }

// Cast is `[Type]Value`.
type Cast struct {
	Type  string // as in Type.Name
	Value Node
}

// Member is `Of.Name` or `Of::Name`, and with Call `Of.Name(Args)`. A plain name is a *String, as written.
type Member struct {
	Of, Name     Node
	Static, Call bool
	Args         []Node
}

// Index is `Of[At]`.
type Index struct{ Of, At Node }

// Unary has the Op "-not" (also for `!`), "-bnot", "-", "+", "-split", "-join", "@", or "++" or "--" on either side.
type Unary struct {
	Op    string
	Value Node
}

// Binary has its Op in lower case with a plain dash: "+", "..", "??", "-eq", "-ireplace", "-f", "-and"…
type Binary struct {
	Left  Node
	Op    string
	Right Node
}

func (*Block) node()       {}
func (*ScriptBlock) node() {}
func (*Function) node()    {}
func (*Class) node()       {}
func (*If) node()          {}
func (*Foreach) node()     {}
func (*Loop) node()        {}
func (*Switch) node()      {}
func (*Try) node()         {}
func (*Jump) node()        {}
func (*Assign) node()      {}
func (*Chain) node()       {}
func (*Pipeline) node()    {}
func (*Command) node()     {}
func (*String) node()      {}
func (*Expandable) node()  {}
func (*Number) node()      {}
func (*Variable) node()    {}
func (*Array) node()       {}
func (*Hashtable) node()   {}
func (*Type) node()        {}
func (*Cast) node()        {}
func (*Member) node()      {}
func (*Index) node()       {}
func (*Unary) node()       {}
func (*Binary) node()      {}
