package sh

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/hookkit/rules/internal/lang/interp"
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

// separate ends a field at a run of separators. All but white space can end an empty one.
func (l *fieldList) separate(run string) {
	for _, separator := range run {
		if !strings.ContainsRune(defaultIFS, separator) {
			l.add(Word{})
			l.endField()
		}
	}
	if run != "" {
		l.endField()
	}
}

// fields expands words as the arguments of a command.
func (e *expander) fields(words ...*syntax.Word) []Word {
	list := fieldList{done: make([]Word, 0, len(words))}
	for _, w := range words {
		if lit, ok := w.Parts[0].(*syntax.Lit); ok && len(w.Parts) == 1 && isPlain(lit.Value) {
			e.SpendBytes(len(lit.Value))
			list.done = append(list.done, word.Literal(lit.Value))
			continue
		}
		for _, parts := range e.braces(w) {
			e.parts(&list, e.tilde(&list, parts), bare)
			list.endField()
		}
	}
	for i, field := range list.done {
		list.done[i] = e.limitDepth(field)
	}
	return list.done
}

// limitDepth leaves ** in a glob only where this shell lets it match at any depth.
func (e *expander) limitDepth(glob Word) Word {
	const star = word.WildMark + "*"
	if !glob.Wild() || e.state.globstar {
		return glob
	}
	names := strings.Split(glob.Marked(), "/")
	for i, name := range names {
		recursive := e.scope.Zsh && i < len(names)-1
		if name != "" && strings.ReplaceAll(name, star, "") == "" && !recursive {
			names[i] = star
		}
	}
	limited := word.FromMarked(strings.Join(names, "/"), glob.Holes)
	limited.Splits = glob.Splits
	return limited
}

func isPlain(text string) bool {
	return !strings.ContainsAny(text, `\*?[{~(<`+word.WildMark+interp.HoleRef+interp.ReturnMark)
}

// text expands a word to one value, as on the right of an assignment.
func (e *expander) text(w *syntax.Word) Word {
	if w == nil {
		return Word{}
	}
	var list fieldList
	e.parts(&list, e.tilde(&list, w.Parts), inAssignment)
	list.endField()
	if e.scope.Zsh {
		return e.joinValues(list.done)
	}
	return word.Join(" ", list.done...)
}

func (e *expander) join(parts []syntax.WordPart, context quoting) Word {
	var list fieldList
	e.parts(&list, parts, context)
	list.endField()
	return word.Join(" ", list.done...)
}

func (e *expander) parts(list *fieldList, parts []syntax.WordPart, context quoting) {
	if e.scope.Zsh {
		parts = withModifiers(parts)
	}
	for _, part := range parts {
		e.Spend(1)
		switch part := part.(type) {
		case *syntax.Lit:
			if text := part.Value; text != "" {
				if e.SpendBytes(len(text)); e.scope.Zsh {
					text = e.patternGroup(text, context)
				}
				list.add(e.Decode(unescape(text, context)))
			}
		case *syntax.SglQuoted:
			list.add(e.singleQuoted(part, context))
		case *syntax.DblQuoted:
			if len(part.Parts) == 0 {
				list.add(Word{})
			}
			start := len(list.current)
			e.parts(list, part.Parts, inDoubleQuotes)
			e.quoteMatches(list.current[min(start, len(list.current)):])
		case *syntax.ParamExp:
			values, separate := e.parameter(part, context)
			isText := context == inAssignment || context == inHeredoc
			if isText && separate && !e.scope.Zsh {
				values = []Word{word.Join(" ", values...)}
			} else if isText || !separate && context != bare {
				values = []Word{e.joinValues(values)}
			}
			for i, value := range values {
				if i > 0 {
					list.endField()
				}
				e.insert(list, value, context, part)
			}
		case *syntax.CmdSubst:
			e.insert(list, e.capture(part.Stmts, e.nodeText(part)).TrimRight("\n"), context, nil)
		case *syntax.ArithmExp:
			e.arithmetic(part.X)
			list.add(word.Digits(e.nodeText(part)))
		case *syntax.ProcSubst:
			list.add(e.processSubstitution(part))
		case *syntax.ExtGlob:
			list.add(e.extendedGlob(part))
		default:
			e.Gap("an unknown kind of expansion")
			list.add(word.Derived("…"))
		}
	}
}

// quoteMatches handles a loop's variable over a glob, quoted among other pieces. Where those make a
// message and not a path, as in "--- $f ---", the name is a hole, and the glob is listed by a command of its own.
func (e *expander) quoteMatches(pieces []Word) {
	isMessage := func(piece Word) bool {
		return !piece.Wild() && strings.ContainsAny(piece.Text, defaultIFS+word.HoleMark)
	}
	if !e.Env.Exact || len(pieces) < 2 {
		return
	} else if !strings.HasPrefix(pieces[0].Text, "-") && !slices.ContainsFunc(pieces, isMessage) {
		return
	}
	for i, piece := range pieces {
		if piece.Wild() {
			lister := []Word{word.Literal(":"), piece}
			apart := interp.Scope{Remote: e.scope.Remote}
			e.List(apart, e.state.newCommand(), lister).Source = piece.String()
			pieces[i] = word.Derived(piece.String(), piece).NonEmpty()
		}
	}
}

func (e *expander) nodeText(node syntax.Node) string {
	return e.asWritten(e.scope, node.Pos(), node.End())
}

func (e *expander) singleQuoted(part *syntax.SglQuoted, context quoting) Word {
	e.SpendBytes(len(part.Value))
	switch {
	case context >= inDoubleQuotes:
		// In "${x:-'…'}" the single quotes are plain characters.
		return e.document("'" + part.Value + "'")
	case part.Dollar:
		return e.Decode(decodeEscapes(part.Value))
	}
	return e.Decode(part.Value)
}

// insert adds the value of a parameter, or else of a substitution. Bash splits and globs what is unquoted.
// Zsh splits only a substitution or $=name, and globs only $~name.
func (e *expander) insert(list *fieldList, value Word, context quoting, parameter *syntax.ParamExp) {
	e.SpendBytes(len(value.Text))
	splits, globs := context == bare, context == bare && !e.scope.Zsh
	if e.scope.Zsh && parameter != nil {
		splits = parameter.Split == syntax.OptOn && context != inAssignment
		globs = parameter.GlobSubst == syntax.OptOn && context == bare
	}
	if context != bare && !splits {
		value.Splits = value.Splits && context == inDoubleQuotes
		list.add(value)
		return
	}
	separators := ""
	if splits {
		separators = e.separators()
	}
	// Each character is looked up among the separators.
	e.Spend((1+len(value.Text))*(len(separators)/interp.BytesPerStep) + len(value.Text)/8)
	rest := value.Text
	for _, field := range splitting(value, separators) {
		between, after, _ := strings.Cut(rest, field.Text)
		if rest = after; globs && field.Text != "[" {
			field = field.Globbing("*?[")
		}
		list.separate(between)
		list.add(field)
	}
	list.separate(rest)
}

// separators returns the characters at which the shell splits a value.
func (e *expander) separators() string {
	if ifs := e.state.get("IFS"); ifs != nil && len(ifs.values) > 0 && ifs.values[0].Known() {
		return ifs.values[0].Text
	}
	return defaultIFS
}

// joinValues makes one word of a list, as "$*" does.
func (e *expander) joinValues(values []Word) Word {
	separators := e.separators()
	return word.Join(separators[:min(1, len(separators))], values...)
}

const defaultIFS = " \t\n"

// capture runs statements and returns what they print.
func (e *expander) capture(stmts []*syntax.Stmt, source string) Word {
	sc := e.scope
	sc.Stdout, sc.Captured, sc.Conditional, sc.tested = &interp.Output{}, true, false, false
	if len(stmts) == 1 && len(stmts[0].Redirs) == 1 {
		printInput(stmts[0])
	}
	e.subshell(sc, func(sc scope) flow { return e.list(sc, states{e.state}, stmts) })
	value := e.Collect(sc.Stdout, source)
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
		inner.scope.Stdin = word.Derived("input")
	}
	content := inner.capture(part.Stmts, source)
	return word.Unknown(word.Hole{
		Kind: word.Pipe, Source: source, From: content.Producers(), NonEmpty: true, Content: content,
	})
}

// extendedGlob stands in a plain wildcard, which matches at least as much.
func (e *expander) extendedGlob(part *syntax.ExtGlob) Word {
	e.Gap("an extended glob")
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
	name, assigns := strings.CutSuffix(before, "=")
	startsValue := before == "" || assigns && syntax.ValidName(name)
	if !found || !startsValue {
		return parts
	}
	user := after[:strings.IndexAny(after+"/", "/:")]
	dir, named := e.namedDirectory(user)
	nameGoesOn := user == after && len(parts) > 1
	if !named || nameGoesOn {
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
		return e.Likely(home, "~"+user), true
	case user == "root":
		return e.Likely(word.Literal("/root"), "~root"), true
	}
	return e.Likely(word.Literal("/home/"+user), "~"+user), true
}
