package sh

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/hookkit/rules/internal/word"
)

// An expander turns the words of one statement into values. It judges the
// substitutions that it meets, and keeps the assignments that expansion makes.
type expander struct {
	*analyzer
	scope scope
	state *state
}

func (a *analyzer) expander(sc scope, st *state) *expander { return &expander{a, sc, st} }

// quoting is the context in which a part of a word stands.
type quoting uint8

const (
	bare         quoting = iota // split into fields and matched against files
	inAssignment                // unquoted, but neither split nor matched
	inDoubleQuotes
	inHeredoc
)

// A fieldList gathers the fields that a word expands to.
type fieldList struct {
	done    []Word
	current []Word
}

func (l *fieldList) add(piece Word) { l.current = append(l.current, piece) }

func (l *fieldList) endField() {
	if len(l.current) > 0 {
		l.done, l.current = append(l.done, word.Join("", l.current...)), nil
	}
}

// fields expands words as the arguments of a command.
func (e *expander) fields(words ...*syntax.Word) []Word {
	list := fieldList{done: make([]Word, 0, len(words))}
	for _, w := range words {
		if lit, ok := w.Parts[0].(*syntax.Lit); ok && len(w.Parts) == 1 && isPlain(lit.Value) {
			e.spendBytes(len(lit.Value))
			list.done = append(list.done, word.Literal(lit.Value))
			continue
		}
		for _, parts := range e.braces(w) {
			e.parts(&list, e.tilde(&list, parts), bare)
			list.endField()
		}
	}
	return list.done
}

func isPlain(text string) bool {
	return !strings.ContainsAny(text, `\*?[{~`+word.WildMark+holeRef+returnMark)
}

// text expands a word to one value, as on the right of an assignment.
func (e *expander) text(w *syntax.Word) Word {
	if w == nil {
		return Word{}
	}
	var list fieldList
	e.parts(&list, e.tilde(&list, w.Parts), inAssignment)
	return word.Join("", list.current...)
}

func (e *expander) join(parts []syntax.WordPart, context quoting) Word {
	var list fieldList
	e.parts(&list, parts, context)
	list.endField()
	return word.Join(" ", list.done...)
}

func (e *expander) parts(list *fieldList, parts []syntax.WordPart, context quoting) {
	for _, part := range parts {
		e.spend(1)
		switch part := part.(type) {
		case *syntax.Lit:
			if part.Value != "" {
				e.spendBytes(len(part.Value))
				list.add(e.restore(unescape(part.Value, context)))
			}
		case *syntax.SglQuoted:
			list.add(e.singleQuoted(part, context))
		case *syntax.DblQuoted:
			if len(part.Parts) == 0 {
				list.add(Word{})
			}
			e.parts(list, part.Parts, inDoubleQuotes)
		case *syntax.ParamExp:
			values, separate := e.parameter(part, context)
			if !separate || context == inAssignment || context == inHeredoc {
				values = []Word{word.Join(" ", values...)}
			}
			for i, value := range values {
				if i > 0 {
					list.endField()
				}
				e.insert(list, value, context)
			}
		case *syntax.CmdSubst:
			e.insert(list, e.capture(part.Stmts, e.nodeText(part)).TrimRight("\n"), context)
		case *syntax.ArithmExp:
			e.arithmetic(part.X)
			list.add(word.Digits(e.nodeText(part)))
		case *syntax.ProcSubst:
			list.add(e.processSubstitution(part))
		case *syntax.ExtGlob:
			list.add(e.extendedGlob(part))
		default:
			e.gap("an unknown kind of expansion")
			list.add(word.Derived("…"))
		}
	}
}

func (e *expander) nodeText(node syntax.Node) string {
	return e.asWritten(e.scope, node.Pos(), node.End())
}

func (e *expander) singleQuoted(part *syntax.SglQuoted, context quoting) Word {
	e.spendBytes(len(part.Value))
	switch {
	case context >= inDoubleQuotes:
		// In "${x:-'…'}" the single quotes are plain characters.
		return e.document("'" + part.Value + "'")
	case part.Dollar:
		return e.restore(decodeEscapes(part.Value))
	}
	return e.restore(part.Value)
}

// insert adds the value of a variable or a substitution, splitting it when it is unquoted.
func (e *expander) insert(list *fieldList, value Word, context quoting) {
	e.spendBytes(len(value.Text))
	if context != bare {
		value.Splits = value.Splits && context == inDoubleQuotes
		list.add(value)
		return
	}
	separators := defaultIFS
	if ifs := e.state.get("IFS"); ifs != nil && len(ifs.values) > 0 && ifs.values[0].Known() {
		separators = ifs.values[0].Text
	}
	if strings.TrimLeft(value.Text, separators) != value.Text {
		list.endField()
	}
	e.spend(len(value.Text) / 8)
	for i, field := range value.Fields(separators) {
		if i > 0 {
			list.endField()
		}
		field = word.FromMarked(markWildcards(field.Marked()), field.Holes)
		field.Splits = !field.Known()
		list.add(field)
	}
	if strings.TrimRight(value.Text, separators) != value.Text {
		list.endField()
	}
}

const defaultIFS = " \t\n"

// capture runs statements and returns what they print.
func (e *expander) capture(stmts []*syntax.Stmt, source string) Word {
	sc := e.scope
	sc.stdout, sc.captured, sc.conditional, sc.tested = &output{}, true, false, false
	if len(stmts) == 1 && stmts[0].Cmd == nil && len(stmts[0].Redirs) == 1 {
		// $(<file) prints the file.
		cat := &syntax.Lit{ValuePos: stmts[0].Pos(), ValueEnd: stmts[0].Pos(), Value: "cat"}
		stmts[0].Cmd = &syntax.CallExpr{Args: []*syntax.Word{{Parts: []syntax.WordPart{cat}}}}
	}
	e.subshell(sc, func(sc scope) flow { return e.list(sc, states{e.state}, stmts) })
	value := e.collect(sc.stdout, source, false)
	if hole := value.TrimRight("\n").Only(); hole != nil && hole.Kind != word.ParentPID {
		named := *hole
		named.Source = source
		return word.Unknown(named)
	}
	return value
}

func (e *expander) processSubstitution(part *syntax.ProcSubst) Word {
	source, inner := e.nodeText(part), *e
	if part.Op == syntax.CmdOut {
		inner.scope.stdin = word.Derived("input")
	}
	content := inner.capture(part.Stmts, source)
	return word.Unknown(word.Hole{Kind: word.Pipe, Source: source, From: content.Producers(), NonEmpty: true, Content: content})
}

// extendedGlob stands in a plain wildcard, which matches at least as much.
func (e *expander) extendedGlob(part *syntax.ExtGlob) Word {
	e.gap("an extended glob")
	e.document(part.Pattern.Value)
	if part.Op == syntax.GlobExcept {
		return word.FromMarked(word.WildMark+"*", nil)
	}
	return word.Derived(e.nodeText(part)).NonEmpty()
}

// tilde adds the directory that a leading ~ names, and returns the other parts.
func (e *expander) tilde(list *fieldList, parts []syntax.WordPart) []syntax.WordPart {
	if len(parts) == 0 {
		return nil
	}
	lit, ok := parts[0].(*syntax.Lit)
	if !ok {
		return parts
	}
	before, after, found := strings.Cut(lit.Value, "~")
	// Bash also expands after the = of anything that looks like an assignment, as in dd of=~/x.
	if name, assigns := strings.CutSuffix(before, "="); !found || before != "" && (!assigns || !syntax.ValidName(name)) {
		return parts
	}
	user, _, hasSlash := strings.Cut(after, "/")
	dir, named := e.namedDirectory(user)
	if !named || !hasSlash && len(parts) > 1 {
		return parts
	}
	list.add(word.Literal(before))
	list.add(dir)
	return append([]syntax.WordPart{&syntax.Lit{Value: after[len(user):]}}, parts[1:]...)
}

func (e *expander) namedDirectory(user string) (Word, bool) {
	home := e.scalar("HOME")
	switch {
	case user == "":
		return home, true
	case user == "+":
		return e.state.dir, true
	case user == "-":
		return e.scalar("OLDPWD"), true
	case !syntax.ValidName(strings.NewReplacer("-", "_", ".", "_").Replace(user)):
		return Word{}, false
	case strings.HasSuffix(home.Text, "/"+user):
		return e.likely(home, "~"+user), true
	case user == "root":
		return e.likely(word.Literal("/root"), "~root"), true
	}
	return e.likely(word.Literal("/home/"+user), "~"+user), true
}
