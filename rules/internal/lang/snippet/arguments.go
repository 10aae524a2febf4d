package snippet

import (
	"slices"
	"strings"
)

// commandLine returns the list in which a language keeps the program's arguments.
func (r *reader) commandLine() value {
	var leading []string
	switch {
	case r.language == JavaScript && r.file != "":
		leading = []string{"node", r.file}
	case r.language != Ruby && r.language != Perl:
		leading = []string{r.ownPath().text()}
	}
	return value{words: slices.Concat(leading, r.args), isList: true, fromArguments: true}
}

func (r *reader) ownPath() value {
	if r.file == "" {
		return str(Unknown)
	}
	return str(r.file)
}

// isGiven reports whether an argument names a function, as a subcommand does.
func (r *reader) isGiven(function string) bool {
	return slices.ContainsFunc(r.args, func(arg string) bool { return strings.ReplaceAll(arg, "-", "_") == function })
}

// isAbsent reports whether a word is neither among the arguments nor the default for one.
func (r *reader) isAbsent(wanted string) bool {
	if !r.argsAreKnown || slices.ContainsFunc(r.args, func(arg string) bool { return strings.Contains(arg, wanted) }) {
		return false
	}
	if r.defaults == nil {
		r.defaults = map[string]bool{}
		for i, t := range r.tokens {
			before := r.at(i - 1)
			isFallback := before.is("=") || before.spells("||") || before.spells("??") || before.isName("or else")
			if t.kind == text && isFallback {
				r.defaults[t.value] = true
			}
		}
	}
	return !r.defaults[wanted]
}

// declaresSwitch notes an option of Python's argparse that is off unless it is given.
func (r *reader) declaresSwitch(args []value) {
	if action, _ := keyword(args, "action"); action.text() != "store_true" || !r.argsAreKnown {
		return
	}
	var attribute string
	for _, arg := range args {
		spelled := arg.text()
		isLong := strings.HasPrefix(spelled, "--")
		turnsOn := func(given string) bool {
			if isLong {
				return len(given) > 2 && strings.HasPrefix(spelled, given)
			}
			return strings.LastIndex(given, "-") == 0 && strings.Contains(given, spelled[1:])
		}
		if arg.keyword == "" && strings.HasPrefix(spelled, "-") && slices.ContainsFunc(r.args, turnsOn) {
			return
		} else if arg.keyword == "" && isLong {
			attribute = strings.ReplaceAll(spelled[2:], "-", "_")
		}
	}
	r.switchedOff = append(r.switchedOff, attribute)
}

// branch returns the end of an `if` that asks for an argument which the program did not get.
func (r *reader) branch(i int) int {
	head, body := r.block(i)
	start, isFalse := head.from, false
	for j := head.from; j <= head.to && head.to > 0; j = r.after(j) {
		switch t := r.at(j); {
		case t.spells("||"), t.spells("or"):
			return 0
		case t.spells("&&"), t.spells("and"), j == head.to:
			isFalse, start = isFalse || r.isFalse(span{start, j}), j+1
		}
	}
	if !isFalse {
		return 0
	}
	return body.to
}

func (r *reader) isFalse(test span) bool {
	first, last := r.at(test.from), r.at(test.to-1)
	asksArguments := func(from, to int) bool { return r.evaluate(span{from, to}).fromArguments }
	switch beforeLast := r.at(test.to - 2); {
	case last.kind == text && (beforeLast.spells("==") || beforeLast.spells("eq")):
		return asksArguments(test.from, test.to-2) && r.isAbsent(last.value)
	case first.kind == text && r.at(test.from+1).spells("in"):
		return asksArguments(test.from+2, test.to) && r.isAbsent(first.value)
	case beforeLast.kind == text && r.at(test.to-4).spells("includes"):
		return asksArguments(test.from, test.to-5) && r.isAbsent(beforeLast.value)
	case test.to-test.from == 3 && beforeLast.is("."):
		return slices.Contains(r.switchedOff, last.value) && asksArguments(test.from, test.from+1)
	}
	return false
}

// label returns the end of a `case` for an argument which the program did not get.
func (r *reader) label(i int) int {
	followsLabel := r.at(i-1).is(":") || r.at(i-1).is("\n") && r.at(i-2).is(":") && r.language != Python
	isPlain := r.at(i+1).kind == text && r.at(i+2).is(":") && !followsLabel
	switch {
	case !r.switchesOnArguments || !isPlain || !r.isAbsent(r.at(i+1).value):
		return 0
	case r.language == Python:
		return r.indentedEnd(i)
	}
	for i++; i < len(r.tokens) && !r.tokens[i].is("}") && !r.tokens[i].isName("case default"); i = r.after(i) {
		r.work++
	}
	return i
}
