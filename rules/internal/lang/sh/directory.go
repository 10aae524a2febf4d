package sh

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

// changeDirectory runs cd, pushd and popd.
func (a *analyzer) changeDirectory(sc scope, st *state, cmd *Command) flow {
	e := a.expander(sc, st)
	args := word.ParseLeading("-L -P -e -n", cmd.Args)
	var stack []Word
	if v := st.get("DIRSTACK"); v != nil {
		stack = v.values
	}
	var target Word
	onlyStacks := cmd.Name == "pushd" && (len(args.Operands) == 0 || args.Has("-n"))
	switch {
	case cmd.Name == "popd" && len(stack) > 0:
		return flow{ok: states{st.in(stack[0]).set("DIRSTACK", stack[1:]...)}}
	case cmd.Name == "popd" || onlyStacks:
		a.gap("an unusual use of the directory stack")
		return either(states{st})
	case len(args.Operands) == 0:
		return flow{ok: states{st.in(e.scalar("HOME")).set("OLDPWD", st.dir)}}
	case args.Operand(0) == "-":
		sc.stdout.blur()
		return flow{ok: states{st.in(e.scalar("OLDPWD").NonEmpty()).set("OLDPWD", st.dir)}}
	default:
		target = args.Operands[0]
	}
	if args.Has("-P") {
		a.gap("cd -P")
	}

	dir := cleanDirectory(cmd.Path(target.NonEmpty()))
	moved := st.in(dir).set("OLDPWD", st.dir)
	if cmd.Name == "pushd" {
		sc.stdout.blur()
		a.spend(len(stack))
		moved = moved.set("DIRSTACK", slices.Concat([]Word{st.dir}, stack)...)
	}
	a.spendBytes(len(dir.Text))
	result := flow{ok: states{moved}}
	if hole := target.Only(); hole != nil && !hole.NonEmpty {
		// An empty argument stays put, and a missing one goes home.
		result.ok = append(result.ok, st)
		if target.Splits && hole.Kind == word.Unset {
			result.ok = append(result.ok, st.in(e.scalar("HOME")))
		}
	}
	switch made, touched := a.made[keyOf(cmd, target)]; {
	case touched && !made:
		result.failed = states{st}
	case !touched:
		stayed := *st
		stayed.failedCDs = append(slices.Clip(st.failedCDs), dir.Text)
		result.failed = states{&stayed}
	}
	return result
}

// cleanDirectory resolves dots by their spelling, as cd does.
func cleanDirectory(dir Word) Word {
	clean := path.Clean(dir.Marked())
	if strings.Count(clean, word.HoleMark) != len(dir.Holes) {
		return word.Derived(dir.String(), dir).NonEmpty()
	}
	return word.FromMarked(clean, dir.Holes)
}
