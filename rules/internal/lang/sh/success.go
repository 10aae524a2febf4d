package sh

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"example.com/hookkit/rules/internal/word"
)

// A state lists the commands that have succeeded on every way to it, and the values that are not empty. Such
// lists never keep two states apart: where ways meet, only what both are sure of is left.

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
			result.ok = result.ok.sureOnlyOf(st)
		}
	}
	return flow{ok: result.ok}
}

// noteFilled notes what a test such as `-z "$X"` or `! -d "$X"` proves, on the side where X is not empty.
func noteFilled(cmd *Command, result flow) flow {
	const mostNoted = 64
	if !cmd.Is("test [ [[") {
		return result
	}
	args, side, otherSide := cmd.Args, &result.ok, &result.failed
	if cmd.Name == "[" && len(args) > 0 {
		args = args[:len(args)-1]
	}
	if len(args) > 0 && args[0].Text == "!" {
		args, side, otherSide = args[1:], otherSide, side
	}
	if len(args) != 2 || args[1].Only() == nil {
		return result
	}
	// Unquoted, an empty value leaves the operator alone, which is true.
	if args[0].Text == "-z" {
		side = otherSide
	} else if !word.Listed("-n -d", args[0].Text) || args[1].Splits {
		return result
	}
	*side = slices.Clone(*side)
	for i, st := range *side {
		if len(st.filled) < mostNoted {
			next := *st
			next.filled = append(slices.Clip(st.filled), args[1])
			(*side)[i] = &next
		}
	}
	return result
}

// sureOnlyOf returns the state with only what another is sure of too.
func (s *state) sureOnlyOf(other *state) *state {
	succeeded := sharedStart(s.succeeded, other.succeeded, func(a, b *Command) bool { return a == b })
	filled := sharedStart(s.filled, other.filled, Word.Equal)
	if len(succeeded) == len(s.succeeded) && len(filled) == len(s.filled) {
		return s
	}
	next := *s
	next.succeeded, next.filled = succeeded, filled
	return &next
}

func sharedStart[T any](a, b []T, equal func(T, T) bool) []T {
	shared := 0
	for shared < min(len(a), len(b)) && equal(a[shared], b[shared]) {
		shared++
	}
	return a[:shared]
}

func (all states) sureOnlyOf(other *state) states {
	all = slices.Clone(all)
	for i, st := range all {
		all[i] = st.sureOnlyOf(other)
	}
	return all
}
