package sh

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/hookkit/rules/internal/word"
)

// plumbing is a statement's redirects, resolved.
type plumbing struct {
	scope     scope
	redirects []word.Redirect
}

func (e *expander) redirect(nodes []*syntax.Redirect) plumbing {
	p := plumbing{scope: e.scope}
	for _, node := range nodes {
		descriptor := ""
		if node.N != nil {
			descriptor = node.N.Value
		}
		if strings.HasPrefix(descriptor, "{") {
			e.gap("a redirect that sets a variable")
		}
		switch node.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			p.input(descriptor, e.heredoc(node))
		case syntax.WordHdoc:
			p.input(descriptor, word.Join("", e.text(node.Word), word.Literal("\n")))
		default:
			for _, file := range e.fields(node.Word) {
				e.redirectFile(&p, node.Op, descriptor, file)
			}
		}
	}
	return p
}

// printInput makes a cat of a statement that only redirects its input, as in $(<file), and anywhere in zsh.
func printInput(stmt *syntax.Stmt) {
	isInput := func(node *syntax.Redirect) bool { return node.Op.String()[0] == '<' }
	if stmt.Cmd == nil && slices.ContainsFunc(stmt.Redirs, isInput) {
		cat := &syntax.Lit{ValuePos: stmt.Pos(), ValueEnd: stmt.Pos(), Value: "cat"}
		stmt.Cmd = &syntax.CallExpr{Args: []*syntax.Word{{Parts: []syntax.WordPart{cat}}}}
	}
}

func (p *plumbing) input(descriptor string, content Word) {
	if descriptor == "" || descriptor == "0" {
		p.scope.stdin = content
		return
	}
	// Loops read from another descriptor to keep stdin free.
	const mostInputs = 16
	if len(p.scope.inputs) < mostInputs {
		inputs := map[string]Word{}
		maps.Copy(inputs, p.scope.inputs)
		inputs[descriptor], p.scope.inputs = content, inputs
	}
}

// inputOn returns what a command reads from a descriptor.
func (a *analyzer) inputOn(sc scope, descriptor string) Word {
	if content, ok := sc.inputs[descriptor]; ok {
		a.spendOn(content)
		return a.likely(content, "input")
	}
	a.spendOn(sc.stdin)
	return word.Derived("input", sc.stdin)
}

func (e *expander) redirectFile(p *plumbing, op syntax.RedirOperator, descriptor string, file Word) {
	e.spendOn(e.state.dir)
	mayCopy := op == syntax.DplIn || op == syntax.DplOut
	isCopy := mayCopy && strings.Trim(file.Text, "0123456789-") == ""
	switch stdout := descriptor == "" || descriptor == "1"; {
	case isCopy && op == syntax.DplIn:
		p.input(descriptor, e.inputOn(p.scope, file.Text))
	case isCopy:
		// Error text may now be mixed in, or the output may go elsewhere.
		p.scope.stdout.blur()
		if stdout && file.Text != "1" {
			p.scope.stdout = nil
		}
	case op == syntax.RdrIn || op == syntax.DplIn:
		p.redirects = append(p.redirects, word.Redirect{Access: word.Read, File: file})
		content, ok := e.Content(&Command{Dir: e.state.dir, Remote: e.scope.remote, Stdin: p.scope.stdin}, file)
		if !ok && file.Text != "/dev/null" {
			content = word.Derived("<" + file.String())
		}
		p.input(descriptor, content)
	case op == syntax.RdrInOut:
		p.redirects = append(p.redirects,
			word.Redirect{Access: word.Read, File: file}, word.Redirect{Access: word.Append, File: file})
		p.input(descriptor, word.Derived("<"+file.String()))
	default:
		access := word.Overwrite
		if op == syntax.AppOut || op == syntax.AppAll || op == syntax.AppClob || op == syntax.AppAllClob {
			access = word.Append
		}
		p.redirects = append(p.redirects, word.Redirect{Access: access, File: file, Stdout: stdout})
		if stdout {
			p.scope.stdout.blur()
			p.scope.stdout = &output{}
		}
	}
}

// finishRedirects remembers what went into a file, for a later command that runs it.
func (a *analyzer) finishRedirects(cmd *Command, p plumbing) {
	for _, redirect := range slices.Backward(p.redirects) {
		if redirect.Stdout && p.scope.stdout != nil {
			a.store(cmd, redirect.File, a.collect(p.scope.stdout, "output", false), redirect.Access == word.Append)
			return
		}
	}
}

func (a *analyzer) redirectedCompound(sc scope, st *state, stmt *syntax.Stmt) flow {
	e := a.expander(sc, st)
	p := e.redirect(stmt.Redirs)
	if len(p.redirects) == 0 {
		return a.compound(p.scope, states{e.state}, stmt.Cmd)
	}
	cmd := a.emit(sc, e.state, nil)
	cmd.Source, cmd.Redirects = a.statementText(sc, stmt), p.redirects
	if hole := p.scope.stdin.Only(); hole != nil && len(hole.From) == 0 && strings.HasPrefix(hole.Source, "<") {
		// What comes from a file comes from the redirect that names it.
		p.scope.stdin = word.Unknown(word.Hole{Source: hole.Source, From: []*Command{cmd}})
	}
	result := a.compound(p.scope, states{e.state}, stmt.Cmd)
	a.finishRedirects(cmd, p)
	return result
}
