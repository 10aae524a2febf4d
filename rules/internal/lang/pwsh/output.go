package pwsh

import (
	"example.com/hookkit/rules/internal/lang/pwsh/syntax"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

// A sink gathers what statements write, for a value or for the next stage of a pipeline.
type sink struct {
	written value
	region  *region
	// blurred means that some of it was written in a branch or a loop.
	blurred bool
}

// capture returns what run writes.
func (r reader) capture(run func(reader)) value {
	r.out = &sink{region: r.region}
	if run(r); r.out.blurred {
		return r.likely(r.out.written)
	}
	return r.out.written
}

func (r reader) write(v value) {
	r.weigh(v)
	switch out := r.out; {
	case len(v.items) == 0:
		return
	case out == nil:
		r.show(v)
		return
	case len(out.written.items) == 0:
		out.written = value{append([]item{}, v.items...), v.shape}
	default:
		out.written = value{append(out.written.items, v.items...), array}
	}
	r.out.blurred = r.out.blurred || r.out.region != r.region
}

// show lists an echo for output that may hold a secret.
func (r reader) show(v value) {
	if !v.known() {
		r.echo(r.likely(v), nil)
	} else if r.shell.Heard() {
		r.shell.Print(r.likely(v).stream())
	}
}

func (r reader) echo(v value, redirects []word.Redirect) {
	r.invoke(sh.Invocation{
		Argv: append([]word.Word{word.Literal("echo")}, v.words()...), Redirects: redirects,
		Runs: func(p sh.Process) { p.Print(v.stream()) },
	}, value{})
}

// redirects resolves a stage's redirects. One that merges two streams names no file.
func (r reader) redirects(nodes []syntax.Redirect) (list []word.Redirect) {
	for _, node := range nodes {
		if node.To == nil {
			continue
		}
		redirect := word.Redirect{Access: word.Overwrite, Stdout: node.Stream == '1' || node.Stream == '*'}
		if node.Append {
			redirect.Access = word.Append
		}
		files := r.evaluate(node.To)
		if len(files.items) == 0 {
			files = literal("/dev/null")
		}
		for _, file := range files.words() {
			redirect.File = word.WindowsPath(r.fromHome(wild(file, "*?")))
			list = append(list, redirect)
		}
	}
	return list
}

// redirected runs what the reader does by itself, and sends its output where the redirects say.
func (r reader) redirected(redirects []word.Redirect, run func(reader)) {
	for _, redirect := range redirects {
		if redirect.Stdout {
			r.echo(r.capture(run), redirects)
			return
		}
	}
	if run(r); redirects != nil {
		r.echo(value{}, redirects)
	}
}
