package tool

import (
	"slices"
	"strings"

	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/lang/filter"
	"example.com/hookkit/rules/internal/lang/find"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/word"
)

// An Output is what a command prints, as far as its arguments tell.
type Output struct {
	Kind OutputKind
	// Objects means that the lines are items of PowerShell, which have properties.
	Objects bool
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
	for _, t := range [...]*Tool{u.Form, u.Tool} {
		if t.Prints.Shape != nil {
			return t.Prints.Shape(u)
		}
	}
	return Output{}
}

// OutputIf returns an output of a kind when a condition holds, and one of which nothing is known otherwise.
func OutputIf(holds bool, kind OutputKind) Output {
	if holds {
		return Output{Kind: kind}
	}
	return Output{}
}

// PrintsNothing is the [Prints.Shape] of a silent program.
func PrintsNothing(*Use) Output { return Output{Kind: Nothing} }

func (u *Use) print(p interp.Process) {
	if u.Form.Prints.Text != nil {
		if text, ok := u.Form.Prints.Text(u, p); ok {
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
	case u.Script.Exact && (output.Kind == Numbers || output.Kind == InputLines && u.ReadsNumbers()):
		hole.Kind = word.Number
	}
	p.PrintLine(word.Unknown(hole))
}

// EachPath returns the word for any one of the paths that the command finds.
func (u *Use) EachPath() Word {
	return word.Unknown(word.Hole{Kind: word.Output, Source: EachPathMark, From: []*Command{u.Command}, NonEmpty: true})
}

// EachPathMark stands in a command's template for the path that was found.
const EachPathMark = "{}"

// Producer returns the command whose lines a hole holds, looking past the filters
// that only reorder or drop lines. The output has Some if any of them may drop one.
func (s *Script) Producer(hole *word.Hole) (*Use, Output) {
	some := false
	var keeps []find.Primary
	for hole != nil && hole.Kind == word.Output {
		producer := s.Use(hole.From[0])
		output := producer.Output()
		if output.Some = output.Some || some; output.Kind != InputLines {
			return producer, output.narrowed(keeps)
		}
		keeps = append(keeps, output.Keeps...)
		some, hole = output.Some, producer.Stdin.TrimRight("\n").Only()
	}
	return nil, Output{}
}

// narrowed returns a lister's output after filters with these tests.
func (o Output) narrowed(tests []find.Primary) Output {
	switch {
	case tests == nil:
	case o.Search != nil && o.Objects:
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
	if lister.Wraps && hole.Source != EachPathMark {
		return nil // what it runs prints too
	}
	return lister
}

// IsPlain reports whether each hole in a word is a number, a revision or the like.
func (s *Script) IsPlain(w Word) bool {
	return !slices.ContainsFunc(w.Holes, func(hole *word.Hole) bool {
		_, output := s.Producer(hole)
		return output.Kind != IDs && hole.Kind != word.Number && hole.Kind != word.ParentPID && hole.Kind != word.Pipe
	})
}

// UpstreamHas reports whether any command whose output reaches the words is of a kind.
func (s *Script) UpstreamHas(words []Word, isOfKind func(*Use) bool) bool {
	return slices.ContainsFunc(word.Upstream(words...), func(cmd *Command) bool { return isOfKind(s.Use(cmd)) })
}

// Downloads is the [Prints.Shape] of a program that prints what a server sends.
func Downloads(*Use) Output { return Output{Kind: Download} }

// ReadsNumbers reports whether its input is nothing but numbers.
func (u *Use) ReadsNumbers() bool {
	hole := u.Stdin.TrimRight("\n").Only()
	return hole != nil && hole.Kind == word.Number
}

// OnlyOperand returns the operand of a command that has one, and of which all is known.
func OnlyOperand(u *Use) (string, bool) {
	return u.Operand(0), len(u.Operands) == 1 && u.Operands[0].Exact() && u.Operand(0) != ""
}

// PassesInput is the [Prints.Text] of a program that prints its input as it is.
func PassesInput(u *Use, _ interp.Process) (Word, bool) { return u.Stdin, true }

// InheritsSecret reports whether a variable is named as a secret, and the script did not give it its value.
func (u *Use) InheritsSecret(name Word) bool {
	return secret.HoldsValue(name.Text) && u.Exported(name.Text).Text == ""
}

// ReachesTranscript reports whether nothing in the script takes the command's output.
func (u *Use) ReachesTranscript() bool {
	isTerminal := func(r word.Redirect) bool {
		return r.Stdout && word.Listed("/dev/stderr /dev/fd/2 /dev/tty", r.File.Text)
	}
	isLeftAlone := !u.Diverted && !u.Captured
	return !u.Script.Exact && (isLeftAlone || slices.ContainsFunc(u.Redirects, isTerminal))
}

// A stream is what is known of the secrets in a command's output.
type stream struct {
	lines []Row
	// source names the secret for a message.
	source string
	// environment means that it lists variables, among which a search may find a secret.
	environment bool
}

// checkTranscript objects to a secret in output that nothing in the script takes.
func (u *Use) checkTranscript() {
	if !u.ReachesTranscript() {
		return
	}
	if out := u.streamOf(u.List, 0); slices.ContainsFunc(out.lines, Row.Exposes) {
		harm := effect.Harm{Rule: PrintsSecret, Detail: "It shows " + out.source + "."}
		u.List.Harms = append(u.List.Harms, harm)
	}
}

// streamOf follows a command's output back to where it comes from.
func (u *Use) streamOf(effects effect.List, depth int) stream {
	switch {
	case effects.Reveals == effect.Secret:
		line := Row{Text: "name: " + standIn, Secret: standInSecret, Vague: true}
		return stream{lines: []Row{line}, source: "the output of " + u.Source}
	case effects.Reveals == effect.Environment:
		return stream{environment: true}
	case effects.CutsShown:
		return stream{}
	case effects.Shown != nil:
		return u.Script.streamIn(word.Join(" ", effects.Shown...), depth)
	case effects.Input != effect.Print || u.Stdin.Known() || u.Program.Text == "":
		return stream{}
	case slices.ContainsFunc(effects.Files, func(e effect.Effect) bool { return e.Kind == effect.Print }):
		return stream{} // it reads files, and leaves its input alone
	}
	in := u.Script.streamIn(u.Stdin, depth)
	if seeks := u.Form.Prints.Seeks; in.environment && seeks != nil {
		if name := secret.SoughtBy(seeks(u)); name != "" {
			in = stream{lines: []Row{UnknownSetting(name)}, source: "the values of the variables that match " + name}
		}
	}
	if in.environment {
		values, _ := u.Sift([]Row{UnknownSetting("SECRET")})
		in.environment = slices.ContainsFunc(values, Row.Exposes)
	}
	if in.lines != nil {
		in.lines, _ = u.Sift(in.lines)
	}
	return in
}

func (s *Script) streamIn(text Word, depth int) (in stream) {
	const deepest = 16
	for _, hole := range text.Holes {
		var part stream
		switch {
		case hole.Secret != "":
			part = stream{lines: []Row{s.lineAround(text, hole)}, source: "$" + hole.Secret}
		case hole.Kind == word.Variables:
			part.environment = true
		case hole.Kind == word.Output && depth < deepest && !s.HalfExhausted():
			s.Spend(4)
			producer := s.Use(hole.From[0])
			part = producer.streamOf(producer.ownEffects(), depth+1)
		}
		if slices.ContainsFunc(part.lines, Row.Exposes) {
			in.lines, in.source = append(in.lines, part.lines...), part.source
		}
		in.environment = in.environment || part.environment
	}
	return in
}

// lineAround returns the line of a text in which a secret variable stands.
func (s *Script) lineAround(text Word, hole *word.Hole) Row {
	s.Spend(len(text.Text) / 64)
	before := strings.Join(strings.Split(text.Text, word.HoleMark)[:slices.Index(text.Holes, hole)+1], "")
	return Row{Text: before[strings.LastIndexByte(before, '\n')+1:] + standIn, Secret: standInSecret, Vague: true}
}

// A Row is a line of text on its way through a pipeline, with the secret that it started with, if any.
type Row struct {
	Text, Secret string
	// Vague means that the text only stands for the real one, so no search or count of lines is sure to drop it.
	Vague bool
}

// standIn is the value of a secret that is not known. Like a JSON web token, it has two harmless fields first.
const standIn, standInSecret = "h.c." + standInSecret, "Zq7Xw2Kv9Jm4Rt6Yp1Lc8Nb3Hd5Gf0Ss7Ua2Ie9Oo4Wx6Qz1"

// UnknownSetting stands for a line that gives a name a secret value.
func UnknownSetting(name string) Row {
	return Row{Text: name + "=" + standIn, Secret: standInSecret, Vague: true}
}

// Exposes reports whether the line still shows its secret.
func (l Row) Exposes() bool { return secret.Survives(l.Secret, l.Text) }

// Sift returns what a command that prints its input makes of some lines. It
// reports false, and makes them vague, if it does not know the program that well.
func (u *Use) Sift(lines []Row) (printed []Row, understood bool) {
	u.Script.Spend(20 + 4*len(lines))
	holes := len(word.Join("", u.Args...).Holes)
	if u.Form.Effects.Operands == Files {
		holes -= len(word.Join("", u.Paths()...).Holes) // which files it reads makes no difference
	}
	if filter := u.Form.Prints.Filter; filter != nil && holes == 0 {
		if printed, understood = filter(u, lines); understood {
			return printed, true
		}
	}
	printed = slices.Clone(lines)
	for i := range printed {
		printed[i].Vague = true
	}
	return printed, false
}

// MapLines is the [Prints.Filter] of a program that treats each line by itself. Nil is an unknown one.
func MapLines(lines []Row, apply filter.Func) (printed []Row, understood bool) {
	if apply == nil {
		return nil, false
	}
	for i, line := range lines {
		texts := apply(i+1, line.Text)
		if line.Vague && len(texts) == 0 {
			texts = []string{line.Text}
		}
		for _, line.Text = range texts {
			printed = append(printed, line)
		}
	}
	return printed, true
}
