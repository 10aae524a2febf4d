package windows

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/lang/find"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// The code here works out which files a cmdlet is given, and which of those below them it selects.

const (
	itemListers = "get-childitem get-item"
	itemFilters = "-Filter -Include -Exclude"
)

// An itemSet is what a cmdlet's paths name. Items of other providers, such as Env: and HKLM:, are not files.
type itemSet struct{ files, others []word.Word }

// itemsOf returns what the cmdlet is given by -Path, by -LiteralPath and by position.
func itemsOf(u *tool.Use, positional []word.Word) itemSet {
	paths := slices.Concat(u.Values("-Path"), positional)
	for _, literal := range u.Values("-LiteralPath") {
		paths = append(paths, unmarked(literal))
	}
	return byProvider(u, paths)
}

// pipedItems is itemsOf for a cmdlet that takes its paths from the pipeline when it is given none.
func pipedItems(u *tool.Use, positional []word.Word) itemSet {
	if len(positional) > 0 || namesPath(u) {
		return itemsOf(u, positional)
	}
	return byProvider(u, u.Stdin.Fields("\n"))
}

func namesPath(u *tool.Use) bool { return u.Has("-Path -LiteralPath") }

// splitPath returns the operand that is the path, unless a parameter names that, and the other operands.
func splitPath(u *tool.Use) (positional, rest []word.Word) {
	if namesPath(u) {
		return nil, u.Operands
	}
	return u.Operands[:min(1, len(u.Operands))], u.After(1)
}

// folderOf returns a path up to its last part.
func folderOf(file word.Word) word.Word {
	return file.Slice(0, strings.LastIndex(file.Text, word.Base(file).Text))
}

func unmarked(w word.Word) word.Word { return word.FromMarked(w.Text, w.Holes) }

func byProvider(u *tool.Use, paths []word.Word) (named itemSet) {
	for _, item := range paths {
		head := word.UpTo(item, ":").Text
		drive := strings.ToLower(head)
		switch {
		case strings.HasSuffix(drive, "filesystem") && strings.HasPrefix(item.Text[len(head):], "::"):
			item = item.Tail(len(head) + len("::"))
		case strings.EqualFold(item.Text, "nul"): // the file that "> nul" leaves in Git Bash
			item = word.Join("/", word.Here, item)
		case len(head) == len(item.Text):
		case drive == "temp":
			item = word.Join("/", word.Literal("/tmp"), item.Tail(len("temp:")))
		case len(drive) > 1 && !strings.ContainsAny(drive, `/\.`+word.HoleMark), strings.HasSuffix(drive, `\registry`):
			named.others = append(named.others, item)
			continue
		}
		named.files = append(named.files, u.Inner(item))
	}
	return named
}

// doubt objects to another provider, and to the wildcards that only PowerShell would expand.
func (named itemSet) doubt(u *tool.Use) error {
	hasRange := func(file word.Word) bool { return strings.ContainsAny(file.Text, "[`") }
	return cmp.Or(tool.DoubtIf(named.others != nil, u.Name+" is given something that is not a file"),
		tool.DoubtIf(!u.Has("-LiteralPath") && slices.ContainsFunc(named.files, hasRange), "a [ in a path is a wildcard"))
}

// mayMatchSecret knows that PowerShell's wildcards ignore case, and on Windows match a leading dot.
func mayMatchSecret(file word.Word) bool {
	pattern := strings.ToLower(word.Base(file).Text)
	matchesEnv, _ := path.Match(pattern, ".env")
	return file.Wild() && (matchesEnv || place.AimsAtSecret(pattern) || place.AimsAtSecret("."+pattern))
}

// showsVariables notes what a cmdlet prints of the Env: drive.
func showsVariables(u *tool.Use, named itemSet) {
	for _, item := range named.others {
		name, isVariable := strings.CutPrefix(strings.ToUpper(item.Text), "ENV:")
		switch name = strings.Trim(name, `/\*`); {
		case !isVariable:
		case item.Wild() && secret.SoughtBy(name) != "", u.InheritsSecret(word.Literal(name)):
			u.List.Reveals = effect.Secret
		case name == "" || item.Wild():
			u.List.Reveals = max(u.List.Reveals, effect.Environment)
		}
	}
}

// A selection is the names that a cmdlet takes below its paths, written as the arguments of find.
type selection struct{ find.Command }

func (s *selection) add(primary string, args ...word.Word) {
	s.Primaries = append(s.Primaries, find.Primary{Name: primary, Args: args})
}

func (s *selection) anyOf(patterns []word.Word) {
	if len(patterns) == 0 || slices.ContainsFunc(patterns, matchesEveryName) {
		return
	}
	s.add("(")
	for i, pattern := range patterns {
		if i > 0 {
			s.add("-o")
		}
		s.add("-iname", unmarked(pattern))
	}
	s.add(")")
}

func matchesEveryName(pattern word.Word) bool { return word.Listed("* *.*", pattern.Text) }

// selects describes the files below some paths that the filters leave. A last part with a wildcard is one more filter.
func selects(u *tool.Use, paths, filters []word.Word) tool.Output {
	var s selection
	var lastParts []word.Word
	for _, root := range paths {
		pattern := word.Literal("*")
		if base := word.Base(root); base.Wild() {
			pattern, root = base, word.LastGiven(word.Here, folderOf(root))
		}
		s.Roots, lastParts = append(s.Roots, root), append(lastParts, pattern)
	}
	s.add("-mindepth", word.Literal("1"))
	if depth, err := strconv.Atoi(u.Text("-Depth")); err == nil && u.Has("-Depth") && !u.Has("-Include -Exclude") {
		s.add("-maxdepth", word.Literal(strconv.Itoa(depth+1)))
	} else if !u.Has("-Recurse -Depth") {
		s.add("-maxdepth", word.Literal("1"))
	}
	s.anyOf(lastParts)
	s.anyOf(slices.Concat(u.Values("-Filter"), filters))
	s.anyOf(u.Values("-Include"))
	for _, pattern := range u.Values("-Exclude") {
		s.add("!")
		s.add("-iname", unmarked(pattern))
	}
	if u.Has("-File") {
		s.add("-type", word.Literal("f,l"))
	} else if u.Has("-Directory") {
		s.add("-type", word.Literal("d,l"))
	}
	some := u.Has("-Attributes -Hidden -ReadOnly -System")
	return tool.Output{Kind: tool.Paths, Some: some, Roots: s.Roots, Search: &s.Command, Walk: &effect.Walk{FollowsLinks: true}}
}

// listedItems returns the paths of Get-ChildItem. An array and a filter by position look alike, so a
// last operand that is only a pattern is taken for the filter.
func listedItems(u *tool.Use) (named itemSet, filters []word.Word) {
	operands := u.Operands
	last := len(operands) - 1
	endsInFilter := last > 0 && !operands[0].Wild() &&
		operands[last].Wild() && !strings.ContainsAny(operands[last].Text, `/\`)
	if namesPath(u) {
		operands, filters = nil, operands
	} else if endsInFilter {
		operands, filters = operands[:last], operands[last:]
	}
	if named = pipedItems(u, operands); named.others == nil {
		named.files = word.OrHere(named.files)
	}
	return named, filters
}

func looksAtItems(u *tool.Use) error {
	named, _ := listedItems(u)
	u.Add(effect.Look, named.files...)
	if !u.Is("test-path") {
		showsVariables(u, named)
	}
	return named.doubt(u)
}

func listsItems(u *tool.Use) tool.Output {
	named, filters := listedItems(u)
	isItself := func(root word.Word) bool {
		full, facts := u.Path(root), u.Script.Places.Facts
		isFile := full.Exact() && machine.Exists(facts, full.Text) && !machine.IsDir(facts, full.Text)
		isBarePattern := root.Wild() && !u.Has("-Recurse -Depth "+itemFilters)
		return isFile || u.Is("get-item") || isBarePattern
	}
	themselves := len(slices.DeleteFunc(slices.Clone(named.files), func(root word.Word) bool { return !isItself(root) }))
	list := tool.Output{Kind: tool.Paths, Roots: named.files, Themselves: true, Some: u.Has(itemFilters), Walk: &effect.Walk{}}
	switch {
	case named.files == nil:
		return tool.Output{}
	case themselves < len(named.files):
		list = selects(u, named.files, filters)
	}
	list.Objects = !u.Has("-Name")
	isMixed := 0 < themselves && themselves < len(named.files)
	mayListSecret := list.Themselves && slices.ContainsFunc(named.files, mayMatchSecret)
	if isMixed || u.Has("-Name") || mayListSecret {
		list.Walk = nil // the list is only near enough for the guard
	}
	return list
}

// filtersObjects describes Where-Object. A simple test of a file's name or type can narrow the listing that it gets.
func filtersObjects(u *tool.Use) tool.Output {
	list := tool.Output{Kind: tool.InputLines}
	if !u.Script.Exact {
		list.Keeps = asFileTest(u)
	}
	list.Some = list.Keeps == nil
	return list
}

// asFileTest returns the condition of Where-Object as the arguments of find, or nil.
func asFileTest(u *tool.Use) []find.Primary {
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
	var patterns []word.Word
	for _, value := range values {
		more := namePatterns(u, property, value.Text)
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
func namePatterns(u *tool.Use, property, value string) (patterns []word.Word) {
	isEquality := u.Has("-EQ -NE -In -NotIn") && !strings.ContainsAny(value, "*?")
	switch {
	case property == "name" && u.Has("-Match -NotMatch"):
		return wildcardsFor(value)
	case strings.ContainsAny(value, "[`\\"):
	case property == "name" && isEquality, property == "name" && u.Has("-Like -NotLike"):
		return []word.Word{word.Literal(value)}
	case property == "extension" && isEquality && strings.LastIndex(value, ".") == 0:
		return []word.Word{word.Literal("*" + value)}
	}
	return nil
}

// wildcardsFor translates a regular expression that is only a choice of texts, such as ^a|\.b$, or returns nil.
func wildcardsFor(expression string) (patterns []word.Word) {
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

func seeksValues(u *tool.Use) string {
	if !u.Has("-Like -Match -EQ") {
		return ""
	}
	return word.Join(" ", u.After(1)...).Text
}
