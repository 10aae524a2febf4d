// Package syntax parses PowerShell 7 into a tree that keeps what decides which commands run. It follows PowerShell's
// own tokenizer, oddities included, but accepts some scripts that PowerShell refuses. Its time is linear in the size
// of the script, within MaxSize and MaxNesting.
package syntax

import (
	"errors"
	"fmt"
	"strings"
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
