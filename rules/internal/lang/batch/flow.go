package batch

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

// run returns the states in which a node may end.
func (r *reader) run(p sh.Process, n *node, st state) []state {
	if p.Spend(1); st.jump != "" {
		return []state{st}
	}
	switch n.kind {
	case simple:
		return r.simple(p.AtLine(n.line), n, st)
	case pipeline:
		last := len(n.parts) - 1
		for _, part := range n.parts[:last] {
			p = p.Reading(p.Piped(func(p sh.Process) { r.run(p, part, st) }))
		}
		r.run(p, n.parts[last], st)
		return []state{st}
	case condition:
		if holds, known := r.decide(n, st); known && holds {
			return r.run(p, n.parts[0], st)
		} else if known {
			return r.run(p, n.parts[1], st)
		}
		return r.union(r.run(p.Perhaps(), n.parts[0], st), r.run(p.Perhaps(), n.parts[1], st)...)
	case loop:
		return r.loop(p.AtLine(n.line), n, st)
	default:
		if len(n.redirects) > 0 {
			r.invoke(p.AtLine(n.line), st, sh.Invocation{Source: "(…)", Redirects: r.redirects(n, st)})
		}
		return r.list(p, n, st)
	}
}

// list runs commands one after another. It takes those before && to succeed, unless the script would then jump away.
func (r *reader) list(p sh.Process, n *node, st state) []state {
	states := []state{st}
	for i, part := range n.parts {
		var after []state
		for _, before := range states {
			after = r.union(after, r.run(p, part, before)...)
		}
		goesOn := slices.ContainsFunc(after, func(st state) bool { return st.jump == "" })
		mayBeSkipped := n.kind == orElse || n.kind == andThen && !goesOn
		if i > 0 && mayBeSkipped {
			after = r.union(after, states...)
		}
		states = after
	}
	return states
}

// decide evaluates an if, in which a variable that nothing set is empty.
func (r *reader) decide(n *node, st state) (holds, known bool) {
	head, negated := n.head, n.head[0] == "not" && len(n.head) > 1
	if negated {
		head = head[1:]
	}
	right, isKnown := r.settled(r.expandLate(n.text, st))
	switch test := strings.ToLower(head[len(head)-1]); {
	case test == "defined":
		value, isSettled := r.settled(r.lookUp(right, st))
		return (value != "") != negated, isKnown && isSettled
	case len(head) == 2 && word.Listed("equ neq", test):
		left, isSettled := r.settled(r.expandLate(head[0], st))
		dependsOnCase := left != right && strings.EqualFold(left, right)
		return (left == right) == (test == "equ") != negated, isKnown && isSettled && !dependsOnCase
	}
	return false, false
}

func (r *reader) settled(text string) (value string, known bool) {
	w := r.shell.Decode(text)
	isOpen := func(hole *word.Hole) bool { return hole.Kind != word.Unset }
	return strings.ReplaceAll(w.Text, word.HoleMark, ""), !slices.ContainsFunc(w.Holes, isOpen) && !hasWildcard(w.Text)
}

func hasWildcard(text string) bool { return strings.ContainsAny(text, "*?") }

func (r *reader) loop(p sh.Process, n *node, st state) []state {
	if len(n.head) == 0 || len(n.head[len(n.head)-1]) != len("%i") {
		p.Gap("a for without a variable")
		return r.run(p.Perhaps(), n.parts[0], st)
	}
	name, states := n.head[len(n.head)-1], []state{st}
	for _, item := range r.items(p, n, st) {
		var after []state
		for _, before := range states {
			inside := before.with(name, item)
			for _, end := range r.run(p.Perhaps(), n.parts[0], inside) {
				if end.variables == inside.variables {
					end.variables = before.variables
				} else {
					end = end.with(name, "")
				}
				after = r.union(after, end)
			}
		}
		states = after
	}
	return states
}

// items returns the values of a for's variable. A wildcard stays one, and stands for all that it matches.
func (r *reader) items(p sh.Process, n *node, st state) []string {
	set, options := r.expandLate(n.text, st), n.head[:len(n.head)-1]
	has := func(name string) bool {
		return slices.ContainsFunc(options, func(option string) bool { return strings.EqualFold(option, name) })
	}
	switch {
	case has("/l"):
		return []string{r.encode(word.Digits(n.head[len(options)]))}
	case has("/f") && len(set) > 1 && strings.ContainsAny(set[:1], "'`"):
		inner := reader{shell: r.shell, lines: []string{strings.Trim(set, set[:1])}}
		statement, _ := inner.parse(0, st)
		var output word.Word
		p.Nest(func() { output = p.Capture(func(p sh.Process) { inner.run(p, statement, st) }) })
		return []string{r.encode(firstItem(output.TrimRight("\n"), set))}
	case has("/f"):
		return []string{r.unknown(word.Opaque, n.head[len(options)])}
	case has("/r"):
		root := "."
		if last := options[len(options)-1]; !word.Listed("/r /d", strings.ToLower(last)) {
			root = unquoted(r.expandLate(last, st))
		}
		return r.itemsBelow(p, st, root, set)
	}
	return fields(set, delimiters, false)
}

func firstItem(output word.Word, source string) word.Word {
	isOneField := output.Text != "" && !strings.ContainsAny(output.Text, " \n")
	if output.Only() == nil && !isOneField {
		output = word.Derived(source, output)
	}
	return output.NonEmpty()
}

// itemsBelow returns what for /r finds, which is what dir /s lists.
func (r *reader) itemsBelow(p sh.Process, st state, root, set string) (items []string) {
	for _, name := range fields(set, delimiters, false) {
		listing := r.invocation("dir", ` /b /s "`+root+`\`+unquoted(name)+`"`)
		output := p.Capture(func(p sh.Process) { r.invoke(p, st, listing) })
		items = append(items, r.encode(firstItem(output.TrimRight("\n"), name)))
	}
	return items
}
