package find

import (
	"io/fs"
	"path"
	"strconv"
	"strings"
	"time"

	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

// An entry is a file that find visits. Without facts it is an imagined one.
type entry struct {
	spelled, real string
	kind          fs.FileMode
	depth         int
	facts         machine.Facts
}

// truth is ordered so that "and" is min and "or" is max.
type truth uint8

const (
	no truth = iota
	maybe
	yes
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

// A search evaluates find's expression.
type search struct {
	primaries          []Primary
	minDepth, maxDepth int
	actions            string // the primaries that hand a file on
}

func newSearch(find *Command) *search {
	const mostPrimaries = 500
	s := &search{primaries: find.Primaries, maxDepth: 1 << 30, actions: "-delete -exec -execdir -ok -okdir"}
	if len(s.primaries) > mostPrimaries {
		s.primaries = nil
	}
	if !find.Has(s.actions) {
		s.actions = "-print -print0 -printf"
	}
	for _, p := range s.primaries {
		if depth, err := strconv.Atoi(argument(p).Text); err == nil && p.Name == "-maxdepth" {
			s.maxDepth = depth
		} else if err == nil && p.Name == "-mindepth" {
			s.minDepth = depth
		}
	}
	return s
}

func argument(p Primary) word.Word {
	if len(p.Args) == 0 {
		return word.Word{}
	}
	return p.Args[0]
}

func (s *search) tests(names string) bool { return (&Command{Primaries: s.primaries}).Has(names) }

// takesAll reports whether the search takes a file or a folder whatever its name.
func (s *search) takesAll(root string) bool {
	return s.onImagined(root, place.Unnamed) == yes
}

// MayTakeRoot reports whether the expression may act on a folder in which it starts.
func (f *Command) MayTakeRoot(root string) bool {
	return newSearch(f).test(entry{spelled: root, kind: fs.ModeDir}).acted != no
}

func (s *search) onImagined(root, name string) truth {
	file := entry{spelled: strings.TrimSuffix(root, "/") + "/" + name, depth: max(1, s.minDepth)}
	folder := file
	folder.kind = fs.ModeDir
	return max(s.test(file).acted, s.test(folder).acted)
}

// takesOnlyLitter reports whether the search takes only empty or generated files.
func (s *search) takesOnlyLitter() bool {
	for _, p := range s.primaries {
		if p.Name == "-empty" && !s.tests("-o -or") {
			return true
		} else if word.Listed("! -not", p.Name) || word.Listed(s.actions, p.Name) {
			break
		}
	}
	if s.onImagined(".", place.Unnamed) != no || !s.tests("-name -iname") {
		return false
	}
	for _, p := range s.primaries {
		if !word.Listed("-name -iname", p.Name) {
			continue
		}
		// A pattern is not a name, so it is tried on names that it matches.
		for _, name := range word.Samples(argument(p).Text) {
			if !place.Generated(name) && s.onImagined(".", name) != no {
				return false
			}
		}
	}
	return !s.tests("-o -or") || !s.tests("-path -ipath -wholename") || s.tests("-prune")
}

// An outcome is what the expression did with one file.
type outcome struct {
	acted  truth
	pruned bool
}

func (s *search) test(file entry) outcome {
	if file.depth < s.minDepth {
		return outcome{}
	}
	e := evaluation{search: s, file: file, rest: s.primaries}
	if result := e.or(yes); !s.tests(s.actions) {
		e.acted = result
	}
	return e.outcome
}

// An evaluation parses as it goes. Each step is told how certainly it is reached.
type evaluation struct {
	*search
	outcome
	file entry
	rest []Primary
}

func (e *evaluation) take(names string) bool {
	found := len(e.rest) > 0 && word.Listed(names, e.rest[0].Name)
	if found {
		e.rest = e.rest[1:]
	}
	return found
}

func (e *evaluation) or(reached truth) truth {
	result := e.and(reached)
	for e.take("-o -or ,") {
		result = max(result, e.and(min(reached, yes-result)))
	}
	return result
}

func (e *evaluation) and(reached truth) truth {
	result := yes
	for len(e.rest) > 0 && !word.Listed("-o -or , )", e.rest[0].Name) {
		result = min(result, e.unary(min(reached, result)))
	}
	return result
}

func (e *evaluation) unary(reached truth) truth {
	switch {
	case len(e.rest) == 0 || e.take("-a -and"):
		return yes
	case e.take("! -not"):
		return yes - e.unary(reached)
	case e.take("("):
		defer e.take(")")
		return e.or(reached)
	}
	p := e.rest[0]
	e.rest = e.rest[1:]
	isTest := p.Runs() && len(p.Args) > 0 && word.Listed("grep rg test [", p.Args[0].Text)
	if isTest {
		// It reads the file, but decides whether a later action gets it.
		e.acted = max(e.acted, min(reached, maybe))
		return maybe
	}
	if word.Listed(e.actions, p.Name) {
		e.acted = max(e.acted, reached)
	}
	e.pruned = e.pruned || p.Name == "-prune" && reached == yes
	return e.file.satisfies(p)
}

func (f entry) satisfies(p Primary) truth {
	want := argument(p)
	if !want.Known() && !p.Runs() {
		return maybe
	}
	flat := func(text string) string { return strings.ReplaceAll(text, "/", "\x01") }
	switch p.Name {
	case "-name":
		return truthOf(place.MatchName(want.Text, path.Base(f.spelled)))
	case "-iname":
		return truthOf(place.MatchName(strings.ToLower(want.Text), strings.ToLower(path.Base(f.spelled))))
	case "-path", "-wholename":
		return truthOf(place.MatchName(flat(want.Text), flat(f.spelled)))
	case "-type":
		letter := map[fs.FileMode]string{0: "f", fs.ModeDir: "d", fs.ModeSymlink: "l"}[f.kind]
		return truthOf(letter != "" && strings.Contains(want.Text, letter))
	case "-mtime":
		return f.hasAge(want.Text, 24*time.Hour)
	case "-mmin":
		return f.hasAge(want.Text, time.Minute)
	}
	const alwaysTrue = `-delete -print -print0 -printf -ls -prune -true
		-depth -maxdepth -mindepth -xdev -mount -follow -regextype`
	if p.Runs() || word.Listed(alwaysTrue, p.Name) {
		return yes
	}
	return maybe
}

func (f entry) hasAge(want string, unit time.Duration) truth {
	limit, err := strconv.Atoi(strings.TrimLeft(want, "+-"))
	if f.facts == nil || err != nil {
		return maybe
	}
	info, err := f.facts.Lstat(f.real)
	if err != nil {
		return maybe
	}
	age := int(time.Since(info.ModTime()) / unit)
	switch want[0] {
	case '+':
		return truthOf(age > limit)
	case '-':
		return truthOf(age < limit)
	}
	return truthOf(age == limit)
}
