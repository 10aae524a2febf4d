package tool

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/tool/find"
	"example.com/hookkit/rules/internal/word"
)

// An Output is what a command prints, as far as its arguments tell.
type Output struct {
	Kind OutputKind
	// Some means that it may leave lines or paths out.
	Some bool
	// Processes means that it holds pids which were found by anything but another pid.
	Processes bool
	// AfterNumber is what follows the number with which each line starts.
	AfterNumber string

	// Roots are the folders whose contents it lists, or with Themselves the paths that it lists.
	Roots      []Word
	Themselves bool
	// Search selects among the paths below its own roots.
	Search *find.Command
	// Keeps is the test by which a filter passes on the files that a cmdlet lists.
	Keeps []find.Primary
	// Walk is how it goes through the roots. It is nil when a line may hold more than a path.
	Walk *effect.Walk
}

// An OutputKind is what the lines of an output are.
type OutputKind uint8

// The kinds of output.
const (
	Anything   OutputKind = iota
	Nothing               // no more than white space
	Count                 // a number
	Numbers               // any count of them, or none
	IDs                   // pids, revisions and the like, none of which starts with a dash
	InputLines            // whole lines of its input
	Paths
	CachePath // where a package manager keeps what it can fetch again
	Download  // text from the network
)

// Output describes what the command prints.
func (u *Use) Output() Output {
	switch {
	case u.form.Prints != nil:
		return u.form.Prints(u)
	case u.tool.Prints != nil:
		return u.tool.Prints(u)
	}
	return Output{}
}

// outputIf returns an output of a kind when a condition holds, and one of which nothing is known otherwise.
func outputIf(holds bool, kind OutputKind) Output {
	if holds {
		return Output{Kind: kind}
	}
	return Output{}
}

func printsNothing(*Use) Output { return Output{Kind: Nothing} }

func (u *Use) print(p sh.Process) {
	if u.form.Computes != nil {
		if text, ok := u.form.Computes(u, p); ok {
			p.Print(text)
			return
		}
	}
	hole := word.Hole{Kind: word.Output, Source: "$(" + u.Source + ")", From: []*Command{u.Command}}
	switch output := u.Output(); {
	case output.Kind == Nothing, u.Wraps && output.Search == nil:
		return
	case output.Kind == Count:
		hole.Kind, hole.NonEmpty = word.Number, true
	case u.Script.exact && (output.Kind == Numbers || output.Kind == InputLines && u.readsNumbers()):
		hole.Kind = word.Number
	}
	p.PrintLine(word.Unknown(hole))
}

// eachPath returns the word for any one of the paths that the command finds.
func (u *Use) eachPath() Word {
	return word.Unknown(word.Hole{Kind: word.Output, Source: eachPathMark, From: []*Command{u.Command}, NonEmpty: true})
}

const eachPathMark = "{}"

func asLine(text Word) Word { return word.Join("", text, word.Literal("\n")) }

// Producer returns the command whose lines a hole holds, looking past the filters
// that only reorder or drop lines. The output has Some if any of them may drop one.
func (s *Script) Producer(hole *word.Hole) (*Use, Output) {
	some := false
	var keeps []find.Primary
	for hole != nil && hole.Kind == word.Output {
		producer := s.Use(hole.From[0])
		output := producer.Output()
		if output.Some = output.Some || some; output.Kind != InputLines {
			return producer, output.narrowed(keeps, producer)
		}
		keeps = append(keeps, output.Keeps...)
		some, hole = output.Some, producer.Stdin.TrimRight("\n").Only()
	}
	return nil, Output{}
}

// narrowed returns a lister's output after filters with these tests.
func (o Output) narrowed(tests []find.Primary, lister *Use) Output {
	switch {
	case tests == nil:
	case o.Search != nil && lister.Is(itemListers) && !lister.Has("-Name"):
		search := *o.Search
		search.Primaries = slices.Concat(search.Primaries, tests)
		o.Search = &search
	default:
		o.Some = true
	}
	return o
}

// PathLister returns the command that prints the paths which a word starts with, and nothing else; or nil.
func (s *Script) PathLister(w Word) *Use {
	if len(w.Holes) != 1 || !strings.HasPrefix(w.Text, word.HoleMark) {
		return nil
	}
	hole := w.Holes[0]
	lister, output := s.Producer(hole)
	if output.Kind != Paths || output.Walk == nil || w.Only() == nil && !hole.NonEmpty {
		return nil
	}
	if lister.Wraps && hole.Source != eachPathMark {
		return nil // what it runs prints too
	}
	return lister
}

// isPlain reports whether each hole in a word is a number, a revision or the like.
func (s *Script) isPlain(w Word) bool {
	return !slices.ContainsFunc(w.Holes, func(hole *word.Hole) bool {
		_, output := s.Producer(hole)
		return output.Kind != IDs && hole.Kind != word.Number && hole.Kind != word.ParentPID && hole.Kind != word.Pipe
	})
}

// upstreamHas reports whether any command whose output reaches the words is of a kind.
func (s *Script) upstreamHas(words []Word, isOfKind func(*Use) bool) bool {
	return slices.ContainsFunc(word.Upstream(words...), func(cmd *Command) bool { return isOfKind(s.Use(cmd)) })
}
