// Package find reads the expression language of find, in GNU's, BSD's and bfs's
// dialects, and works out which files an expression selects.
package find

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/hookkit/hookkit/host/generated"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

// A Command is a parsed find command.
type Command struct {
	Roots     []word.Word
	Primaries []Primary
	// FollowsLinks is set by -L, -H and -follow.
	FollowsLinks bool
}

// A Primary is one test, action or operator of a find expression.
type Primary struct {
	Name string
	Args []word.Word
	// Batch means that an -exec ends in +, and so gets many files at once.
	Batch bool
}

const takesOne = `-name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -ilname -regextype -type
	-xtype -maxdepth -mindepth -mtime -mmin -atime -amin -ctime -cmin -Btime -Bmin -used -anewer -cnewer -mnewer
	-Bnewer -size -perm -user -group -uid -gid -links -inum -samefile -fstype -context -printf -fprint -fprint0 -fls
	-files0-from -flags -since -msince -asince -csince -Bsince -limit -xattrname -D -S`

// Parse reads find's arguments. As in bfs, which the Bash tool runs for find, options and paths may stand anywhere.
func Parse(words []word.Word) *Command {
	f := &Command{}
	for len(words) > 0 {
		first := words[0]
		primary := Primary{Name: first.Text}
		words = words[1:]
		taken, skipped := 0, 0
		switch letters, isDashed := strings.CutPrefix(first.Text, "-"); {
		case !isDashed && !word.Listed("( ! ) ,", first.Text):
			f.Roots = append(f.Roots, first)
			continue
		case strings.Trim(letters, "HLPEXxsdf") == "" || word.Listed("- O1 O2 O3", letters):
			// The value of BSD's -f is a path, and is read as one next.
			f.FollowsLinks = f.FollowsLinks || strings.ContainsAny(letters, "HL")
			continue
		case primary.Runs():
			for taken < len(words) && !endsExec(words, taken) {
				taken++
			}
			skipped, primary.Batch = 1, taken < len(words) && words[taken].Text == "+"
		case primary.Name == "-rm":
			primary.Name = "-delete"
		case primary.Name == "-fprintf":
			taken = 2
		case word.Listed(takesOne, primary.Name), strings.HasPrefix(primary.Name, "-newer"):
			taken = 1
		case primary.Name == "-depth" && len(words) > 0 && words[0].Numeric():
			primary.Name, taken = "-depth=", 1 // BSD's test, not the option
		}
		primary.Args, words = words[:min(taken, len(words))], words[min(taken+skipped, len(words)):]
		f.Primaries = append(f.Primaries, primary)
		f.FollowsLinks = f.FollowsLinks || primary.Name == "-follow"
	}
	if f.Roots == nil {
		f.Roots = []word.Word{word.Literal(".")}
	}
	return f
}

func endsExec(words []word.Word, i int) bool {
	return words[i].Text == ";" || words[i].Text == "+" && i > 0 && words[i-1].Text == "{}"
}

// Runs reports whether the primary runs a command.
func (p Primary) Runs() bool { return word.Listed("-exec -execdir -ok -okdir", p.Name) }

// Has reports whether the expression holds one of the primaries in a space-separated list.
func (f *Command) Has(names string) bool {
	return slices.ContainsFunc(f.Primaries, func(p Primary) bool { return word.Listed(names, p.Name) })
}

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
	// A pattern is not a name, so it is tried on names that it matches, in folders that a path's
	// pattern does.
	names, folders := []string{place.Unnamed}, []string{"."}
	for _, p := range s.primaries {
		if word.Listed("-name -iname", p.Name) {
			names = append(names, word.Samples(argument(p).Text)...)
		} else if word.Listed("-path -ipath -wholename", p.Name) {
			for _, sample := range word.Samples(argument(p).Text) {
				folders = append(folders, strings.TrimSuffix(sample, "/x"))
			}
		}
	}
	const mostTried = 64
	for _, folder := range folders[:min(len(folders), mostTried)] {
		isTaken := func(name string) bool {
			return !generated.Always(folder+"/"+name) && s.onImagined(folder, name) != no
		}
		if !s.tests("-name -iname") || slices.ContainsFunc(names, isTaken) {
			return false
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

// Targets returns the files that the expression acts on when cmd runs it. With narrowed, only some of them count.
func (f *Command) Targets(places *place.Map, cmd *word.Command, narrowed bool) []place.Target {
	search := newSearch(f)
	if search.takesOnlyLitter() {
		return place.Litter()
	}
	r := places.Resolver(cmd.Remote, f.FollowsLinks)
	var targets []place.Target
	for _, w := range f.Roots {
		for _, root := range r.Resolve(cmd.Path(w)) {
			switch takesAll := search.takesAll(w.Text); {
			case takesAll && !narrowed:
				targets = append(targets, r.Inside(root, place.Contents))
			case takesAll || root.Remote || !isWorthWalking(places, root):
				root.Vague = false
				targets = append(targets, r.Inside(root, place.Some))
			default:
				targets = append(targets, search.walk(r, root, w.Text, narrowed)...)
			}
		}
	}
	return targets
}

// isWorthWalking reports whether the verdict depends on which files below root match.
func isWorthWalking(places *place.Map, root place.Target) bool {
	isTemp := places.IsTempRoot(root.Path) && root.Zone != place.System
	isProjects := root.Zone == place.InProject || root.Zone == place.GitData
	return isTemp || isProjects || machine.Within(places.Project, root.Path)
}

func (s *search) walk(r place.Resolver, root place.Target, spelled string, narrowed bool) []place.Target {
	var targets []place.Target
	var visit func(file entry) bool
	visit = func(file entry) bool {
		result := s.test(file)
		if result.acted != no {
			isUncertain := narrowed || result.acted == maybe
			target := place.Target{Path: file.real, Zone: r.Zone(file.real), Possible: isUncertain}
			if target.Zone == place.OtherWorktree && !file.kind.IsDir() && machine.Within(r.Project, file.real) {
				// A sweep of the project also reaches worktrees inside it. Rescue covers those files.
				target.Zone = place.InProject
			}
			// A guess must not turn into a block.
			if target.Zone == place.InProject || !target.Possible && file.depth > 0 {
				targets = append(targets, target)
			}
			if file.depth > 0 && !target.Possible {
				return true
			}
		}
		if !file.kind.IsDir() || result.pruned || file.depth >= s.maxDepth || generated.Always(path.Base(file.real)) {
			return true
		}
		children, ok := r.ReadDir(file.real)
		for _, child := range children {
			name := "/" + child.Name()
			spelled := strings.TrimSuffix(file.spelled, "/") + name
			ok = ok && visit(entry{spelled, file.real + name, child.Type(), file.depth + 1, r.Facts})
		}
		return ok
	}
	info, err := r.Facts.Lstat(root.Path)
	if err == nil && !visit(entry{spelled, root.Path, info.Mode().Type(), 0, r.Facts}) {
		targets = append(targets, r.Inside(root, place.Some))
	}
	return targets
}
