package tool

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/secret"
	"example.com/hookkit/rules/internal/tool/find"
	"example.com/hookkit/rules/internal/word"
)

// The code here works out which files a cmdlet is given, and which of those below them it selects.

const (
	itemListers = "get-childitem get-item"
	itemFilters = "-Filter -Include -Exclude"
)

// An itemSet is what a cmdlet's paths name. Items of other providers, such as Env: and HKLM:, are not files.
type itemSet struct{ files, others []Word }

// items returns what the cmdlet is given by -Path, by -LiteralPath and by position.
func (u *Use) items(positional []Word) itemSet {
	paths := slices.Concat(u.Values("-Path"), positional)
	for _, literal := range u.Values("-LiteralPath") {
		paths = append(paths, unmarked(literal))
	}
	return u.byProvider(paths)
}

// pipedItems is [Use.items] for a cmdlet that takes its paths from the pipeline when it is given none.
func (u *Use) pipedItems(positional []Word) itemSet {
	if len(positional) > 0 || u.namesPath() {
		return u.items(positional)
	}
	return u.byProvider(u.Stdin.Fields("\n"))
}

func (u *Use) namesPath() bool { return u.Has("-Path -LiteralPath") }

// splitPath returns the operand that is the path, unless a parameter names that, and the other operands.
func (u *Use) splitPath() (positional, rest []Word) {
	if u.namesPath() {
		return nil, u.Operands
	}
	return u.Operands[:min(1, len(u.Operands))], u.After(1)
}

// folderOf returns a path up to its last part.
func folderOf(file Word) Word {
	return file.Slice(0, strings.LastIndex(file.Text, baseName(file).Text))
}

func unmarked(w Word) Word { return word.FromMarked(w.Text, w.Holes) }

func (u *Use) byProvider(paths []Word) (named itemSet) {
	for _, item := range paths {
		head := upTo(item, ":").Text
		drive := strings.ToLower(head)
		switch {
		case strings.HasSuffix(drive, "filesystem") && strings.HasPrefix(item.Text[len(head):], "::"):
			item = item.Tail(len(head) + len("::"))
		case strings.EqualFold(item.Text, "nul"): // the file that "> nul" leaves in Git Bash
			item = word.Join("/", here, item)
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
func (named itemSet) doubt(u *Use) error {
	hasRange := func(file Word) bool { return strings.ContainsAny(file.Text, "[`") }
	return cmp.Or(doubtIf(named.others != nil, u.Name+" is given something that is not a file"),
		doubtIf(!u.Has("-LiteralPath") && slices.ContainsFunc(named.files, hasRange), "a [ in a path is a wildcard"))
}

// mayMatchSecret knows that PowerShell's wildcards ignore case, and on Windows match a leading dot.
func mayMatchSecret(file Word) bool {
	pattern := strings.ToLower(baseName(file).Text)
	matchesEnv, _ := path.Match(pattern, ".env")
	return file.Wild() && (matchesEnv || secret.MatchedBy(pattern) || secret.MatchedBy("."+pattern))
}

// showsVariables notes what a cmdlet prints of the Env: drive.
func (u *Use) showsVariables(named itemSet) {
	for _, item := range named.others {
		name, isVariable := strings.CutPrefix(strings.ToUpper(item.Text), "ENV:")
		switch name = strings.Trim(name, `/\*`); {
		case !isVariable:
		case item.Wild() && secret.SoughtBy(name) != "", u.inheritsSecret(word.Literal(name)):
			u.list.Reveals = effect.Secret
		case name == "" || item.Wild():
			u.list.Reveals = max(u.list.Reveals, effect.Environment)
		}
	}
}

// A selection is the names that a cmdlet takes below its paths, written as the arguments of find.
type selection struct{ find.Command }

func (s *selection) add(primary string, args ...Word) {
	s.Primaries = append(s.Primaries, find.Primary{Name: primary, Args: args})
}

func (s *selection) anyOf(patterns []Word) {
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

func matchesEveryName(pattern Word) bool { return word.Listed("* *.*", pattern.Text) }

// selects describes the files below some paths that the filters leave. A last part with a wildcard is one more filter.
func (u *Use) selects(paths, filters []Word) Output {
	var s selection
	var lastParts []Word
	for _, root := range paths {
		pattern := word.Literal("*")
		if base := baseName(root); base.Wild() {
			pattern, root = base, lastGiven(here, folderOf(root))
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
	return Output{Kind: Paths, Some: some, Roots: s.Roots, Search: &s.Command, Walk: &effect.Walk{FollowsLinks: true}}
}

// listedItems returns the paths of Get-ChildItem. An array and a filter by position look alike, so a
// last operand that is only a pattern is taken for the filter.
func (u *Use) listedItems() (named itemSet, filters []Word) {
	operands := u.Operands
	last := len(operands) - 1
	endsInFilter := last > 0 && !operands[0].Wild() &&
		operands[last].Wild() && !strings.ContainsAny(operands[last].Text, `/\`)
	if u.namesPath() {
		operands, filters = nil, operands
	} else if endsInFilter {
		operands, filters = operands[:last], operands[last:]
	}
	if named = u.pipedItems(operands); named.others == nil {
		named.files = orHere(named.files)
	}
	return named, filters
}

func looksAtItems(u *Use) error {
	named, _ := u.listedItems()
	u.add(effect.Look, named.files...)
	if !u.Is("test-path") {
		u.showsVariables(named)
	}
	return named.doubt(u)
}

func listsItems(u *Use) Output {
	named, filters := u.listedItems()
	isItself := func(root Word) bool {
		full, facts := u.Path(root), u.Script.Places.Facts
		isFile := full.Exact() && machine.Exists(facts, full.Text) && !machine.IsDir(facts, full.Text)
		isBarePattern := root.Wild() && !u.Has("-Recurse -Depth "+itemFilters)
		return isFile || u.Is("get-item") || isBarePattern
	}
	themselves := len(slices.DeleteFunc(slices.Clone(named.files), func(root Word) bool { return !isItself(root) }))
	list := Output{Kind: Paths, Roots: named.files, Themselves: true, Some: u.Has(itemFilters), Walk: &effect.Walk{}}
	switch {
	case named.files == nil:
		return Output{}
	case themselves < len(named.files):
		list = u.selects(named.files, filters)
	}
	isMixed := 0 < themselves && themselves < len(named.files)
	mayListSecret := list.Themselves && slices.ContainsFunc(named.files, mayMatchSecret)
	if isMixed || u.Has("-Name") || mayListSecret {
		list.Walk = nil // the list is only near enough for the guard
	}
	return list
}
