package sh

import (
	"hash/fnv"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"example.com/hookkit/rules/internal/word"
)

// A state is one way the shell may stand between two commands. It is never
// changed, so branches share it.
type state struct {
	dir       Word
	failedCDs []string
	succeeded []*Command // on every way that leads here
	filled    []Word     // the unknown values that a test on every such way has found not to be empty
	vars      *binding
	shell     int // rises with each child shell, which sees only exported variables
	errexit   bool
	allexport bool
	// presumesSet means that an unknown variable is not empty:
	// set -u is on, or a file that was not read may have set it.
	presumesSet bool
	globstar    bool
}

// A variable is a scalar, an array, or, under the key "name()", a function or alias.
type variable struct {
	values   []Word // empty when unset
	exported bool
	shell    int
	body     *syntax.Stmt
	text     string // the source that body refers to
	at       position
}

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
	if v := s.vars.find(name); v != nil && (v.exported || v.shell == s.shell) {
		return v
	}
	return nil
}

// Exported returns a variable that child processes see.
func (s *state) Exported(name string) Word {
	if v := s.get(name); v != nil && v.exported && len(v.values) > 0 {
		return v.values[0]
	}
	return Word{}
}

func (s *state) bind(name string, v *variable) *state {
	if s.vars.find(name).equal(v) {
		return s
	}
	next := *s
	next.vars = s.vars.with(hashName(name), name, v)
	return &next
}

func (s *state) set(name string, values ...Word) *state {
	old := s.get(name)
	wasExported := old != nil && old.exported
	return s.bind(name, &variable{values: values, shell: s.shell, exported: s.allexport || wasExported})
}

func (s *state) export(name string, value Word) *state {
	return s.bind(name, &variable{values: []Word{value}, shell: s.shell, exported: true})
}

func (s *state) in(dir Word) *state {
	next := *s
	next.dir = dir
	return &next
}

func (s *state) child(params []Word) *state {
	next := &state{dir: s.dir, failedCDs: s.failedCDs, succeeded: s.succeeded, vars: s.vars, shell: s.shell + 1}
	next.filled = s.filled
	return next.set("@", params...)
}

func (v *variable) equal(other *variable) bool {
	if v == nil || other == nil || v == other {
		return v == other
	}
	return v.exported == other.exported && v.shell == other.shell && v.body == other.body &&
		slices.EqualFunc(v.values, other.values, Word.Equal)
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
	sameOptions := x.errexit == y.errexit && x.allexport == y.allexport && x.globstar == y.globstar
	return samePlace && sameOptions && len(a.differences(x, y)) == 0
}

func (a *analyzer) differences(x, y *state) []string {
	var names []string
	compare := func(name string) {
		a.spend(1)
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
		a.gap("too many cd commands that may fail")
		return rest
	}
	partner := len(rest) - 1
	for i, st := range rest {
		if st.dir.Equal(last.dir) {
			partner = i
		}
	}
	folded := rest[partner].sureOnlyOf(last)
	if !folded.dir.Equal(last.dir) {
		folded = folded.in(word.Derived("$PWD").NonEmpty())
	}
	for _, name := range a.differences(folded, last) {
		var values []Word
		for _, v := range []*variable{folded.get(name), last.get(name)} {
			if v != nil {
				values = append(values, v.values...)
			}
		}
		folded = folded.set(name, word.Derived("$"+name, values...))
	}
	rest[partner] = folded
	return rest
}
