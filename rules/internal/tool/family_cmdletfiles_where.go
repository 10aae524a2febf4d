package tool

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/tool/find"
	"example.com/hookkit/rules/internal/word"
)

// filtersObjects describes Where-Object. A simple test of a file's name or type can narrow the listing that it gets.
func filtersObjects(u *Use) Output {
	list := Output{Kind: InputLines}
	if !u.Script.exact {
		list.Keeps = u.asFileTest()
	}
	list.Some = list.Keeps == nil
	return list
}

// asFileTest returns the condition of Where-Object as the arguments of find, or nil.
func (u *Use) asFileTest() []find.Primary {
	words := slices.Concat(u.Values("-Property"), u.Operands, u.Values("-Value"))
	if len(words) == 0 || !word.Join("", words...).Known() {
		return nil
	}
	var s selection
	property, values := strings.ToLower(words[0].Text), words[1:]
	if property == "psiscontainer" && len(u.Args) == 1 {
		s.add("-type", word.Literal("d,l"))
		return s.Primaries
	}
	var patterns []Word
	for _, value := range values {
		more := u.namePatterns(property, value.Text)
		if more == nil {
			return nil
		}
		patterns = append(patterns, more...)
	}
	takesOne := !u.Has("-In -NotIn")
	if takesOne && len(values) != 1 || slices.ContainsFunc(patterns, matchesEveryName) {
		return nil
	}
	if u.Has("-NE -NotIn -NotLike -NotMatch") {
		s.add("!")
	}
	s.anyOf(patterns)
	return s.Primaries
}

// namePatterns returns the wildcards for the names whose property compares with a value, or nil if there are none.
func (u *Use) namePatterns(property, value string) (patterns []Word) {
	isEquality := u.Has("-EQ -NE -In -NotIn") && !strings.ContainsAny(value, "*?")
	switch {
	case property == "name" && u.Has("-Match -NotMatch"):
		return wildcardsFor(value)
	case strings.ContainsAny(value, "[`\\"):
	case property == "name" && isEquality, property == "name" && u.Has("-Like -NotLike"):
		return []Word{word.Literal(value)}
	case property == "extension" && isEquality && strings.LastIndex(value, ".") == 0:
		return []Word{word.Literal("*" + value)}
	}
	return nil
}

// wildcardsFor translates a regular expression that is only a choice of texts, such as ^a|\.b$, or returns nil.
func wildcardsFor(expression string) (patterns []Word) {
	for choice := range strings.SplitSeq(expression, "|") {
		pattern := strings.TrimSuffix(strings.TrimPrefix("*"+choice+"*", "*^"), "$*")
		plain := strings.TrimSuffix(strings.TrimPrefix(choice, "^"), "$")
		if plain == "" || strings.ContainsAny(strings.ReplaceAll(plain, `\.`, ""), `\.^$*+?()[]{}`) {
			return nil
		}
		patterns = append(patterns, word.Literal(strings.ReplaceAll(pattern, `\.`, ".")))
	}
	return patterns
}
