// Package sh turns shell source into the commands that it would run.
//
// It interprets the source without running anything and without I/O. Whatever
// depends on the run, such as a command's output, is a hole in a [Word] that
// remembers where it came from. Where control flow forks, every branch is
// followed with its own directory and variables. It knows the shell's builtins,
// and asks [interp.Env.Run] about every other program.
package sh

import (
	"hash/fnv"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/word"
)

// The values that the interpreter works on.
type (
	// A Word is an argument, a variable's value, or the text on a stream.
	Word = word.Word
	// A Command is one run of a program, a builtin or a function.
	Command = word.Command
)

// Analyze interprets source into script, which [interp.Env.Run] may look at meanwhile. Its only
// error is an [interp.LimitError]: a syntax error is repaired or stepped over, and becomes a gap.
func Analyze(script *interp.Script, source string, env interp.Env) error {
	a := &analyzer{Analysis: interp.Analysis{Script: script, Env: env}}
	start := &state{dir: word.Literal(env.Dir)}
	return interp.WithinLimits(func() {
		text := a.WithoutMarks(source)
		if env.Guest != nil {
			guest := &Command{Dir: start.dir, Backslashes: true}
			env.Guest(a.NewProcess(guest, interp.Scope{}, shell{a, start}), word.Literal(text))
			return
		}
		outermost := scope{Scope: interp.Scope{Zsh: env.Zsh}}
		a.subshell(outermost, func(sc scope) flow { return a.source(sc, states{start}, text) })
	})
}

type analyzer struct {
	interp.Analysis
	repairs int
	// firstReads has, for each input of several lines, the read that takes its first.
	firstReads map[string]string
	lastAlive  states // where the script last stood; traps run there after an exit
}

// A scope is what surrounds a statement.
type scope struct {
	interp.Scope
	text     string          // the source that positions refer to
	inputs   map[string]Word // by descriptor, beside stdin
	function *frame
	loop     *loop
	traps    *[]trap

	tested     bool // its failure does not trigger set -e
	concurrent bool // in a pipeline or in the background
}

// A shell is the [interp.Shell] of the programs that are started in one state.
type shell struct {
	a  *analyzer
	st *state
}

func (s shell) Directory() Word             { return s.st.dir }
func (s shell) NewCommand() *Command        { return s.st.newCommand() }
func (s shell) In(dir Word) interp.Shell    { return shell{s.a, s.st.in(dir)} }
func (s shell) Login(dir Word) interp.Shell { return shell{s.a, (&state{dir: dir}).set("@")} }

func (s shell) Export(sc interp.Scope, name string, value Word) interp.Shell {
	e := s.a.expander(scope{Scope: sc}, s.st)
	e.export(name, value)
	return shell{s.a, e.state}
}

func (s shell) LookupEnv(sc interp.Scope, name string) (Word, bool) {
	if v := s.st.get(name); v != nil && v.exported {
		return s.st.Exported(name), len(v.values) > 0
	}
	if value, ok := s.a.expander(scope{Scope: sc}, s.st).inherited(name); ok {
		return word.Literal(value), true
	}
	return Word{}, false
}

func (s shell) Launch(sc interp.Scope, argv []Word) {
	s.a.subshell(scope{Scope: sc}, func(sc scope) flow { return s.a.launch(sc, s.st, argv) })
}

func (s shell) Run(sc interp.Scope, source Word, params []Word) {
	child := s.st.child(params[min(1, len(params)):])
	if len(params) > 0 {
		child = child.set("0", params[0])
	}
	sc.Parent.Wraps = true
	s.a.subshell(scope{Scope: sc}, func(sc scope) flow {
		return s.a.nested(sc, states{child}, source)
	})
}

// source parses and runs shell source in the current shell.
func (a *analyzer) source(sc scope, in states, text string) flow {
	a.Enter()
	defer a.Leave()
	result := either(in)
	if sc.FirstLine = 0; sc.AtStart {
		sc.FirstLine, sc.AtStart = sc.Line, false
	}
	for _, unit := range a.parse(text, sc.Zsh) {
		sc.text = unit.text
		if next := a.after(result); len(next) > 0 {
			in = next
		}
		result = a.list(sc, in, unit.stmts)
	}
	return result
}

// nested runs a word as source. Its holes stay holes.
func (a *analyzer) nested(sc scope, in states, code Word) flow {
	if !code.Known() {
		a.Gap("code that is only known when it runs")
	}
	text := strings.ToValidUTF8(a.Encode(code), "\uFFFD")
	a.SpendOnCode(sc.Scope, text)
	return a.source(sc, in, text)
}

// document expands text as a heredoc's body. It serves the places where the
// parser sees quoted text and bash sees substitutions.
func (e *expander) document(text string) Word {
	if !strings.ContainsAny(text, "$`") {
		return e.Decode(text)
	}
	e.Gap("an expansion inside quoted text")
	e.Enter()
	defer e.Leave()
	e.Spend(stepsPerParse)
	e.SpendOnCode(e.scope.Scope, text)
	inner := *e
	inner.scope.text = text
	body, err := syntax.NewParser().Document(&meteredReader{Reader: strings.NewReader(text)})
	if err != nil || body == nil {
		e.subshell(e.scope, func(sc scope) flow { return e.source(sc, states{e.state}, scannable(text)) })
		return word.Derived(text)
	}
	return inner.join(body.Parts, inHeredoc)
}

func (a *analyzer) sourceFile(sc scope, st *state, cmd *Command) flow {
	operands := word.ParseLeading("", cmd.Args).Operands
	if len(operands) == 0 {
		return either(states{st})
	}
	inner := st
	if len(operands) > 1 {
		inner = st.set("@", operands[1:]...)
	}
	unread := *st
	unread.presumesSet = true
	result := either(states{&unread})
	origins := a.Env.Open(cmd, operands[0])
	if code, ok := a.Content(cmd, operands[0]); ok && len(origins) == 0 {
		sc.Stdin = Word{}
		return a.merge(a.nested(sc, states{inner}, code), flow{failed: states{st}})
	}
	for _, origin := range origins {
		a.Within(sc.Scope, origin, func(inside interp.Scope) {
			sc := sc
			sc.Scope = inside
			// A return ends the file, as it would a function.
			sc.function = &frame{caller: sc.function}
			ended := a.after(a.source(sc, states{inner}, a.WithoutMarks(origin.Text)))
			result = either(a.union(ended, sc.function.returned))
		})
	}
	return result
}

// A state is one way the shell may stand between two commands. It is never
// changed, so branches share it.
type state struct {
	dir       Word
	failedCDs []string
	succeeded []*Command // on every way that leads here
	filled    []Word     // the unknown values that a test on every such way has found not to be empty
	vars      *binding
	shell     int // rises with each child shell, which sees only exported variables
	options
	// presumesSet means that an unknown variable is not empty:
	// set -u is on, or a file that was not read may have set it.
	presumesSet bool
}

// options are those of set and shopt that change what a script does.
type options struct{ errexit, allexport, globstar, lastpipe bool }

// A variable is a scalar, an array, or, under the key "name()", a function or alias.
type variable struct {
	values     []Word // empty when unset
	isList     bool
	exported   bool
	attributes attributes
	shell      int
	owner      *frame    // the call to which it is local
	hidden     *variable // what its name means again after that call
	function   *function
}

// attributes are what declare gives a variable, in the order of their letters.
type attributes uint8

const (
	integer attributes = 1 << iota
	lowerCase
	upperCase
	reference
	readOnly
)

func attributesOf(letters string) (set attributes) {
	for i, letter := range "ilunr" {
		if strings.ContainsRune(letters, letter) {
			set |= 1 << i
		}
	}
	return set
}

func (v *variable) has(attribute attributes) bool { return v.attributes&attribute != 0 }

// A binding is a node of a persistent search tree, ordered by the hash of the
// name so that it stays shallow without balancing.
type binding struct {
	hash        uint64
	name        string
	variable    *variable
	left, right *binding
}

func hashName(name string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(name))
	// FNV alone leaves names that differ in their last byte next to each other.
	return hash.Sum64() * 0x9E3779B97F4A7C15
}

func (b *binding) find(name string) *variable {
	if b == nil {
		return nil
	}
	for hash := hashName(name); b != nil; {
		switch {
		case b.name == name:
			return b.variable
		case hash < b.hash:
			b = b.left
		default:
			b = b.right
		}
	}
	return nil
}

func (b *binding) with(hash uint64, name string, v *variable) *binding {
	if b == nil {
		return &binding{hash: hash, name: name, variable: v}
	}
	node := *b
	switch {
	case b.name == name:
		node.variable = v
	case hash < b.hash:
		node.left = b.left.with(hash, name, v)
	default:
		node.right = b.right.with(hash, name, v)
	}
	return &node
}

// eachChanged visits the bindings of b, skipping subtrees that it shares with other.
func (b *binding) eachChanged(other *binding, visit func(name string)) {
	if b == nil || b == other {
		return
	}
	visit(b.name)
	if other == nil {
		other = &binding{}
	}
	b.left.eachChanged(other.left, visit)
	b.right.eachChanged(other.right, visit)
}

func (s *state) get(name string) *variable {
	if v := s.vars.find(name); v != nil && (v.exported && !v.isList || v.shell == s.shell) {
		return v
	}
	return nil
}

// referent returns the variable that a name refers to, which is mostly its own.
func (s *state) referent(name string) string {
	if v := s.get(name); v != nil && v.has(reference) && len(v.values) > 0 {
		return v.values[0].Text
	}
	return name
}

// Exported returns a variable that child processes see.
func (s *state) Exported(name string) Word {
	if v := s.get(name); v != nil && v.exported && len(v.values) > 0 {
		return v.values[0]
	}
	return Word{}
}

func (s *state) newCommand() *Command {
	return &Command{Dir: s.dir, FailedCDs: s.failedCDs, Succeeded: s.succeeded, Environ: s}
}

func (s *state) bind(name string, v *variable) *state {
	if s.vars.find(name).equal(v) {
		return s
	}
	next := *s
	next.vars = s.vars.with(hashName(name), name, v)
	return &next
}

// set binds what the shell keeps for itself, such as the parameters.
func (s *state) set(name string, values ...Word) *state {
	return s.bind(name, &variable{values: values, shell: s.shell})
}

func (s *state) in(dir Word) *state {
	next := *s.bind("PWD", nil)
	next.dir = dir
	return &next
}

func (s *state) child(params []Word) *state {
	next := &state{dir: s.dir, failedCDs: s.failedCDs, succeeded: s.succeeded, vars: s.vars, shell: s.shell + 1}
	next.filled = s.filled
	return next.bind("IFS", nil).set("@", params...)
}

func (v *variable) equal(other *variable) bool {
	if v == nil || other == nil || v == other {
		return v == other
	}
	sameKind := v.isList == other.isList && v.attributes == other.attributes
	sameReach := v.exported == other.exported && v.shell == other.shell && v.owner == other.owner
	sameBody := v.function == other.function ||
		v.function != nil && other.function != nil && v.function.body == other.function.body
	sameValues := slices.EqualFunc(v.values, other.values, Word.Equal)
	return sameKind && sameReach && sameBody && sameValues && v.hidden.equal(other.hidden)
}

// states is every way the shell may stand, the likeliest first.
type states []*state

const maxStates = 8

// A flow is where the shell may stand after a statement, by its exit status.
type flow struct{ ok, failed states }

func either(after states) flow { return flow{after, after} }

func (a *analyzer) after(f flow) states { return a.union(f.ok, f.failed) }

func (a *analyzer) merge(x, y flow) flow {
	return flow{a.union(x.ok, y.ok), a.union(x.failed, y.failed)}
}

// changed returns a flow with a change to each of its states.
func (a *analyzer) changed(f flow, change func(*state) *state) flow {
	all := func(before states) (after states) {
		for _, st := range before {
			after = a.union(after, states{change(st)})
		}
		return after
	}
	return flow{all(f.ok), all(f.failed)}
}

func (a *analyzer) union(x, y states) states {
	if len(x) == 0 {
		return y
	}
	for _, st := range y {
		i := slices.IndexFunc(x, func(known *state) bool { return a.same(known, st) })
		if i < 0 {
			x = append(slices.Clip(x), st)
		} else if joined := x[i].sureOnlyOf(st); joined != x[i] {
			x = slices.Clone(x)
			x[i] = joined
		}
	}
	for len(x) > maxStates {
		x = a.narrow(x)
	}
	return x
}

func (a *analyzer) same(x, y *state) bool {
	if x == y {
		return true
	}
	samePlace := x.dir.Equal(y.dir) && slices.Equal(x.failedCDs, y.failedCDs)
	return samePlace && x.options == y.options && len(a.differences(x, y)) == 0
}

func (a *analyzer) differences(x, y *state) []string {
	var names []string
	compare := func(name string) {
		a.Spend(1)
		if !x.get(name).equal(y.get(name)) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	x.vars.eachChanged(y.vars, compare)
	y.vars.eachChanged(x.vars, compare)
	return names
}

// narrow gets rid of one state. It drops one that needs several cd commands to
// fail, or else folds two into one in which their differences are unknown.
func (a *analyzer) narrow(all states) states {
	all = slices.Clone(all)
	slices.SortStableFunc(all, func(x, y *state) int { return len(x.failedCDs) - len(y.failedCDs) })
	last, rest := all[len(all)-1], all[:len(all)-1]
	if len(last.failedCDs) > 1 {
		a.Gap("too many cd commands that may fail")
		return rest
	}
	partner := len(rest) - 1
	for i, st := range rest {
		if st.dir.Equal(last.dir) {
			partner = i
		}
	}
	rest[partner] = a.fold(rest[partner], last)
	return rest
}

// fold returns one state for two, in which their differences are unknown.
func (a *analyzer) fold(x, y *state) *state {
	folded := x.sureOnlyOf(y)
	if !x.dir.Equal(y.dir) {
		folded = folded.in(word.Some("$PWD"))
	}
	for _, name := range a.differences(x, y) {
		either, isOneValue := variable{shell: x.shell}, true
		for _, v := range []*variable{y.get(name), x.get(name)} {
			if v != nil {
				either.values = slices.Concat(v.values, either.values)
				either.exported = either.exported || v.exported
				either.isList = either.isList || v.isList
				either.owner, either.hidden = v.owner, v.hidden
				isOneValue = isOneValue && len(v.values) == 1
			}
		}
		either.values = []Word{word.Derived("$"+name, either.values...)}
		either.values[0].Splits = !isOneValue
		folded = folded.bind(name, &either)
	}
	return folded
}
