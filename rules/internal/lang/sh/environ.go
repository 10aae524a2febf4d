package sh

import "example.com/hookkit/rules/internal/word"

// Getenv returns a variable of the process's environment.
func (p Process) Getenv(name string) (Word, bool) {
	if v := p.state.get(name); v != nil && v.exported {
		return p.state.Exported(name), len(v.values) > 0
	}
	if value, ok := p.a.expander(p.scope, p.state).inherited(name); ok {
		return word.Literal(value), true
	}
	return Word{}, false
}
