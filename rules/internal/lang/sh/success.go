package sh

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// A state lists the commands that have succeeded on every way to it. Such lists never keep two
// states apart: where ways meet, only what both are sure of is left.

// noteSuccess adds a command to the states that follow its success, if anything depends on its status.
func noteSuccess(sc scope, cmd *Command, result flow) flow {
	const mostNoted = 64
	if len(result.ok) == 0 {
		return result
	}
	// A substitution does not inherit set -e.
	endsScript := result.ok[0].errexit && !sc.captured
	if !sc.tested && !endsScript {
		return result
	}
	result.ok = slices.Clone(result.ok)
	for i, st := range result.ok {
		if len(st.succeeded) < mostNoted {
			next := *st
			next.succeeded = append(slices.Clip(st.succeeded), cmd)
			result.ok[i] = &next
		}
	}
	return result
}

// exitOnFailure applies set -e. The shell goes on after a compound whose failure comes from a test inside it.
func exitOnFailure(stmt *syntax.Stmt, result flow) flow {
	if _, isSimple := stmt.Cmd.(*syntax.CallExpr); !isSimple {
		if len(result.ok) == 0 {
			return flow{ok: result.failed}
		}
		for _, st := range result.failed {
			result.ok = result.ok.sureOnlyOf(st.succeeded)
		}
	}
	return flow{ok: result.ok}
}

// sureOnlyOf returns the state with only the successes that another list starts with too.
func (s *state) sureOnlyOf(other []*Command) *state {
	shared := 0
	for shared < min(len(s.succeeded), len(other)) && s.succeeded[shared] == other[shared] {
		shared++
	}
	if shared == len(s.succeeded) {
		return s
	}
	next := *s
	next.succeeded = s.succeeded[:shared]
	return &next
}

func (all states) sureOnlyOf(other []*Command) states {
	all = slices.Clone(all)
	for i, st := range all {
		all[i] = st.sureOnlyOf(other)
	}
	return all
}
