package sh

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/word"
)

// lookup returns a variable's values: none when it is known to be unset, and
// an Unset hole when nothing is known of it.
func (e *expander) lookup(name string) []Word {
	if position, err := strconv.Atoi(name); err == nil && position > 0 {
		return e.element(e.lookup("@"), position-1)
	}
	if isArgv := e.scope.Zsh && name == "argv"; isArgv || name == "*" {
		name = "@"
	}
	name = e.state.referent(name)
	if v := e.state.get(name); v != nil {
		return v.values
	}
	if e.scope.Zsh && name == "path" {
		return e.scalar("PATH").Fields(":")
	} else if e.scope.Zsh && word.Listed("status pipestatus", name) {
		name = "?"
	}
	if origin := e.scope.Origin; origin != nil && name == "BASH_SOURCE" {
		return []Word{word.Literal(origin.File)}
	} else if origin != nil && name == "#" {
		params := e.lookup("@")
		if e.SpendOn(params...); word.Join("", params...).Exact() {
			return []Word{word.Literal(strconv.Itoa(len(params)))}
		}
	}
	switch name {
	case "PWD":
		return []Word{e.state.dir}
	case "IFS":
		return []Word{word.Literal(defaultIFS)}
	case "0":
		return []Word{e.Likely(word.Literal("bash"), "$0")}
	case "PPID":
		return []Word{word.Unknown(word.Hole{Kind: word.ParentPID, Source: "$PPID", NonEmpty: true})}
	case "$", "!", "?", "#", "RANDOM", "SECONDS", "LINENO", "BASHPID", "UID", "EUID", "EPOCHSECONDS", "PIPESTATUS":
		return []Word{word.Digits("$" + name)}
	case "BASH_REMATCH":
		return splitting(word.Derived("$"+name), "")
	case "_", "OLDPWD":
		// The hook's own values of these say nothing about the agent's shell.
		return []Word{word.Derived("$" + name)}
	}
	if hole, isSecret := e.NoteInherited(e.scope.Scope, name); isSecret {
		return []Word{hole}
	}
	if value, ok := e.inherited(name); ok {
		return []Word{word.Literal(value)}
	}
	return []Word{word.Unknown(word.Hole{Kind: word.Unset, Source: "$" + name})}
}

func (e *expander) inherited(name string) (string, bool) {
	if e.scope.Remote != nil {
		return word.RemoteHome, name == "HOME"
	}
	value, ok := e.Env.Lookup(name)
	// A shell above may have unset it.
	return e.WithoutMarks(value), ok && e.state.vars.find(name) == nil
}

func (e *expander) scalar(name string) Word { return word.Join("", e.element(e.lookup(name), 0)...) }

// element returns item i of a list, or nothing.
func (e *expander) element(list []Word, i int) []Word {
	for position, item := range list {
		isUnset := item.Only() != nil && item.Only().Kind == word.Unset
		// An item that stands for many may reach any later position.
		if position == i || item.Splits || item.Wild() || isUnset {
			e.Spend(position / interp.ItemsPerStep)
			e.SpendOn(item)
			if item.Splits = false; position != i {
				item = e.Likely(item, item.String())
			}
			return []Word{item}
		}
	}
	e.Spend(len(list) / interp.ItemsPerStep)
	return nil
}

// parameter expands ${…}. Separate values become separate fields even in quotes.
func (e *expander) parameter(node *syntax.ParamExp, context quoting) (values []Word, separate bool) {
	source := e.nodeText(node)
	values, separate = e.selected(node, source)
	if e.scope.Zsh && context == bare {
		separate = true
	} else if e.scope.Zsh && !separate && node.Flags == nil && len(values) > 1 {
		values = []Word{e.joinValues(values)}
	}
	if node.RcExpand == syntax.OptOn {
		e.Gap("a ${^name} expansion")
	}
	for _, modifier := range node.Modifiers {
		values = e.modify(values, modifier.Value, source)
	}
	values = e.edited(node, values, source, context)
	if node.Flags != nil {
		return e.applyFlags(node.Flags.Value, values, separate)
	}
	return values, separate
}

// edited applies a parameter's operator.
func (e *expander) edited(node *syntax.ParamExp, values []Word, source string, context quoting) []Word {
	if node.Slice != nil {
		e.arithmetic(node.Slice.Offset, node.Slice.Length)
		values = []Word{sliced(node.Slice, source, values)}
	}
	switch {
	case node.Length || node.Width || node.IsSet:
		return []Word{word.Digits(source)}
	case node.Repl != nil:
		old, with := e.pattern(node.Repl.Orig), e.text(node.Repl.With)
		isAnchored := strings.HasPrefix(old.Text, "#") || strings.HasPrefix(old.Text, "%")
		isLiteral := old.Exact() && with.Exact() && old.Text != "" && !isAnchored && !strings.Contains(with.Text, "&")
		return e.mapValues(values, source, func(text string) (string, bool) {
			count := 1
			if node.Repl.All {
				count = -1
			}
			if !isLiteral {
				return "", false
			}
			e.SpendBytes(strings.Count(text, old.Text) * len(with.Text))
			return strings.Replace(text, old.Text, with.Text, count), true
		})
	case node.Exp != nil:
		return e.operate(node, values, source, context)
	case len(values) != 1 || values[0].Only() == nil:
	case e.state.presumesSet && e.scope.Origin != nil, slices.ContainsFunc(e.state.filled, values[0].Equal):
		return []Word{values[0].NonEmpty()}
	}
	return values
}

// selected returns the values that a parameter and its index name.
func (e *expander) selected(node *syntax.ParamExp, source string) (values []Word, separate bool) {
	index := "0"
	if e.scope.Zsh {
		index = "*"
	}
	if node.Param != nil {
		values = e.lookup(node.Param.Value)
		if word.Listed("@ *", node.Param.Value) {
			index = node.Param.Value
		}
	} else if e.Gap("a nested expansion"); node.NestedParam != nil {
		values = e.fields(&syntax.Word{Parts: []syntax.WordPart{node.NestedParam}})
	}
	if w, ok := node.Index.(*syntax.Word); ok {
		index = w.Lit()
	} else if node.Index != nil {
		index = ""
	}
	position, err := strconv.Atoi(index)
	if e.scope.Zsh {
		position--
	}
	if last, ok := node.Index.(*syntax.UnaryArithm); ok && last.Op == syntax.Minus {
		values = values[max(0, len(values)-1):]
	}
	// To zsh, the subscript of a lone value may pick a character.
	mayBeText := e.scope.Zsh && len(values) == 1
	if err == nil && !mayBeText {
		values = e.element(values, position)
	} else if index != "@" && index != "*" {
		e.arithmetic(node.Index)
		values = []Word{e.Likely(word.Join("", e.element(values, 0)...), source)}
	}
	if e.scope.Zsh && len(values) == 0 && node.Index != nil && node.Param != nil {
		if v := e.state.get(node.Param.Value); v == nil || !v.isList {
			values = []Word{{}} // only an array can have no element
		}
	}
	e.SpendOn(values...)
	if node.Excl {
		e.Gap("an indirect expansion")
		if target := word.Join("", values...); target.Known() && node.Index == nil && syntax.ValidName(target.Text) {
			return e.element(e.lookup(target.Text), 0), false
		}
		return []Word{word.Derived(source)}, false
	}
	return values, index == "@"
}

func (e *expander) pattern(w *syntax.Word) Word {
	if w == nil {
		return Word{}
	}
	return e.join(w.Parts, bare)
}

func (e *expander) operate(node *syntax.ParamExp, values []Word, source string, context quoting) []Word {
	switch op := node.Exp.Op; op {
	case syntax.RemSmallSuffix, syntax.RemLargeSuffix, syntax.RemSmallPrefix, syntax.RemLargePrefix:
		return e.trim(values, op, e.pattern(node.Exp.Word), source)
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull, syntax.DefaultUnset, syntax.DefaultUnsetOrNull,
		syntax.AssignUnset, syntax.AssignUnsetOrNull, syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		return e.choose(node, values, source, context)
	case syntax.OtherParamOps:
		e.Gap("a ${name@operator} expansion")
	}
	operand := e.pattern(node.Exp.Word)
	return e.mapValues(values, source, func(text string) (string, bool) {
		if node.Exp.Op == syntax.LowerAll {
			return strings.ToLower(text), operand.Text == ""
		}
		return strings.ToUpper(text), operand.Text == "" && node.Exp.Op == syntax.UpperAll
	})
}

// choose expands the operators that test whether a variable is set: - = + and ?.
func (e *expander) choose(node *syntax.ParamExp, values []Word, source string, context quoting) []Word {
	op, value := node.Exp.Op.String(), word.Join("", values...)
	missing := len(values) == 0 || value.Text == "" && op[0] == ':'
	hole := value.Only()
	uncertain := hole != nil && (!hole.NonEmpty || e.Env.Exact)
	before := e.state
	other := e.alternative(node.Exp.Word, context)
	// What the alternative assigns holds only if the shell expands it.
	if uncertain {
		e.state = e.fold(before, e.state)
	} else if missing == strings.HasSuffix(op, "+") {
		e.state = before
	}
	switch op[len(op)-1] {
	case '?':
		if uncertain {
			return []Word{value.NonEmpty()}
		} else if missing {
			// The shell stops here, so there is no argument to judge.
			return []Word{e.Likely(Word{}, source)}
		}
		return values
	case '+':
		if missing {
			return nil
		} else if uncertain {
			other = e.Likely(other, source)
		}
		return []Word{other}
	}
	switch {
	case uncertain && hole.Secret != "":
		return []Word{value.NonEmpty()}
	case uncertain && hole.Kind == word.Unset:
		other = e.Likely(other, source)
	case uncertain:
		other = word.Derived(source, value, other).NonEmpty()
	case !missing:
		return values
	}
	if strings.HasSuffix(op, "=") && node.Param != nil && !value.Splits {
		e.assign(node.Param.Value, other)
	}
	return []Word{other}
}

// alternative expands the word in ${name:-word} and its kin.
func (e *expander) alternative(w *syntax.Word, context quoting) Word {
	switch {
	case w != nil && context >= inDoubleQuotes:
		return e.join(w.Parts, inDoubleQuotes)
	case w != nil && context == bare && e.scope.Zsh:
		// Zsh globs the word itself, and not the result.
		fields := e.fields(w)
		if len(fields) > 1 {
			e.Gap("a list as a default value")
		}
		return word.Join(" ", fields...)
	}
	return e.text(w)
}

func (e *expander) mapValues(values []Word, source string, change func(string) (string, bool)) []Word {
	changed := make([]Word, len(values))
	for i, value := range values {
		changed[i] = e.somethingLike(value, source)
		if value.Exact() {
			if text, ok := change(value.Text); ok {
				changed[i] = word.Literal(text)
			}
		}
	}
	return changed
}

// somethingLike returns a hole computed from value. A name computed from the
// matches of a glob most likely lies beside them.
func (e *expander) somethingLike(value Word, source string) Word {
	result := word.Derived(source, value)
	if !value.Wild() || !value.Known() {
		return result
	}
	fixed, _, _ := strings.Cut(value.Marked(), word.WildMark)
	return e.Likely(word.Join("/", word.Literal(path.Dir(fixed+"x")), result.NonEmpty()), source)
}

func (e *expander) trim(values []Word, op syntax.ParExpOperator, pattern Word, source string) []Word {
	suffix := op == syntax.RemSmallSuffix || op == syntax.RemLargeSuffix
	if suffix && pattern.Text == "/" && len(values) == 1 {
		return []Word{values[0].Slice(0, len(strings.TrimSuffix(values[0].Text, "/")))}
	}
	glob := pattern.Text
	fromEnd := op == syntax.RemSmallSuffix || op == syntax.RemLargePrefix
	return e.mapValues(values, source, func(text string) (string, bool) {
		const longest = 512
		if len(text) > longest || len(glob) > longest {
			return "", false
		}
		perCut := len(text) + len(glob)
		if strings.Contains(glob, "*") {
			perCut *= 1 + len(glob)/8 // what follows a star is tried at every offset
		}
		e.SpendBytes(len(text) * perCut)
		for step := range len(text) + 1 {
			cut := step
			if fromEnd {
				cut = len(text) - step
			}
			removed, kept := text[:cut], text[cut:]
			if suffix {
				removed, kept = kept, removed
			}
			if match := matches(word.Literal(removed), pattern); match != no {
				return kept, match == yes
			}
		}
		return text, true
	})
}

// sliced returns the hole for ${name:offset:length}. Only a short part of a secret is masked.
func sliced(slice *syntax.Slice, source string, values []Word) Word {
	const longestMasked = 24
	part := word.Derived(source, values...)
	number := func(node syntax.ArithmExpr) (int, bool) {
		w, ok := node.(*syntax.Word)
		if !ok {
			return 0, false
		}
		n, err := strconv.Atoi(w.Lit())
		return n, err == nil
	}
	length, _ := number(slice.Length)
	_, fromStart := number(slice.Offset)
	toEnd := slice.Length == nil && fromStart
	if hole := word.Join("", values...).Only(); hole != nil && (toEnd || length > longestMasked) {
		part.Holes[0].Secret = hole.Secret
	} else if 0 < length && length <= longestMasked {
		return word.Derived(source) // nor does it show the file that the secret was read from
	}
	return part
}
