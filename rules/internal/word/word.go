// Package word holds what every reader of a command language produces: words
// that may have holes, and the commands that are made of them.
//
// A hole is a stretch that is known only when the command runs. It remembers
// how it was written and whose output it holds, so that nothing unknown is
// ever taken for empty. Words are values and are never changed.
package word

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/host/wordlist"
)

const (
	// HoleMark stands in a word's text for each unknown stretch.
	HoleMark = "\x00"

	// WildMark precedes a wildcard that the shell would expand, in [Word.Marked].
	WildMark = "\x01"
)

// A Word is an argument, a variable's value, or the text on a stream.
type Word struct {
	Text  string
	Holes []*Hole // one for each HoleMark in Text
	// Splits means that a hole is unquoted: the word may become several, or none.
	Splits bool

	marked string // Text with WildMarks; empty when there is no wildcard
}

// A HoleKind is what is known about a hole's value.
type HoleKind uint8

// The kinds of hole.
const (
	Opaque    HoleKind = iota // anything; computed from the output of From, if any
	Unset                     // a variable that nothing set
	Output                    // what From[0] prints, or one item of it
	Number                    // digits
	ParentPID                 // $PPID
	Pipe                      // the path of a process substitution
	Computed                  // what a program in another language works out for itself
	Variables                 // a list of all variables and their values
)

// A Hole is a stretch of a word that is known only when the command runs.
type Hole struct {
	Kind     HoleKind
	Source   string // as written
	From     []*Command
	NonEmpty bool
	Secret   string // the inherited variable whose secret value it is
	Content  Word   // what a Pipe delivers
}

// Literal returns the word that is exactly text.
// Where the text was taken from a word with holes, each of their marks stands for something unknown.
func Literal(text string) Word {
	w := Word{Text: text}
	for range strings.Count(text, HoleMark) {
		w.Holes = append(w.Holes, &Hole{Source: "…"})
	}
	return w
}

// Texts returns the text of each word.
func Texts(words []Word) []string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.Text
	}
	return texts
}

// Argv returns some words after a literal one.
func Argv(first string, rest ...Word) []Word { return append([]Word{Literal(first)}, rest...) }

// Unknown returns the word that is one hole.
func Unknown(hole Hole) Word { return Word{Text: HoleMark, Holes: []*Hole{&hole}} }

// Digits returns a hole that holds a number.
func Digits(source string) Word { return Unknown(Hole{Kind: Number, Source: source, NonEmpty: true}) }

// Derived returns a hole whose value is computed from the inputs.
func Derived(source string, inputs ...Word) Word {
	const mostKept = 64
	hole := Hole{Source: source}
	for _, input := range inputs {
		for _, inner := range input.Holes {
			hole.From = append(hole.From, inner.From[:min(len(inner.From), mostKept-len(hole.From))]...)
		}
	}
	return Unknown(hole)
}

// FromMarked returns the word for text in which a [WildMark] precedes each wildcard.
func FromMarked(marked string, holes []*Hole) Word {
	if !strings.Contains(marked, WildMark) {
		return Word{Text: marked, Holes: holes}
	}
	return Word{Text: strings.ReplaceAll(marked, WildMark, ""), Holes: holes, marked: marked}
}

// Marked returns the text with a [WildMark] before each wildcard.
func (w Word) Marked() string {
	if w.marked != "" {
		return w.marked
	}
	return w.Text
}

// Value returns the text, for the option parser.
func (w Word) Value() string { return w.Text }

// Known reports whether the word has no hole.
func (w Word) Known() bool { return len(w.Holes) == 0 }

// Wild reports whether the shell would expand the word as a glob.
func (w Word) Wild() bool { return w.marked != "" }

// Exact reports whether the word has neither a hole nor a wildcard.
func (w Word) Exact() bool { return w.Known() && !w.Wild() }

// Only returns the hole that is all of the word, or nil.
func (w Word) Only() *Hole {
	if w.Text == HoleMark {
		return w.Holes[0]
	}
	return nil
}

// Pattern returns the word as a glob in which quoted wildcards are escaped.
func (w Word) Pattern() string {
	marked := w.Marked()
	if !strings.ContainsAny(marked, `*?[\`) {
		return w.Text
	}
	var pattern strings.Builder
	for i := 0; i < len(marked); i++ {
		if marked[i] == WildMark[0] && i+1 < len(marked) {
			i++
		} else if strings.IndexByte(`*?[\`, marked[i]) >= 0 {
			pattern.WriteByte('\\')
		}
		pattern.WriteByte(marked[i])
	}
	return pattern.String()
}

// Tail returns the word from a byte offset of its text on.
func (w Word) Tail(offset int) Word { return w.Slice(offset, len(w.Text)) }

// Slice returns the part of the word between two byte offsets of its text.
func (w Word) Slice(from, to int) Word {
	var holes []*Hole
	if !w.Known() {
		first := strings.Count(w.Text[:from], HoleMark)
		holes = w.Holes[first : first+strings.Count(w.Text[from:to], HoleMark)]
	}
	part := FromMarked(w.Marked()[markedOffset(w.marked, from):markedOffset(w.marked, to)], holes)
	part.Splits = w.Splits && len(holes) > 0
	return part
}

// markedOffset turns an offset in a word's text into one in its marked form.
func markedOffset(marked string, offset int) int {
	for i := 0; i < offset && i < len(marked); i++ {
		if marked[i] == WildMark[0] {
			offset++
		}
	}
	return offset
}

// Join concatenates words with a separator between them.
func Join(separator string, words ...Word) Word {
	if len(words) == 1 {
		return words[0]
	}
	texts := make([]string, len(words))
	var holes []*Hole
	splits := false
	for i, word := range words {
		texts[i] = word.Marked()
		holes = append(holes, word.Holes...)
		splits = splits || word.Splits
	}
	joined := FromMarked(strings.Join(texts, separator), holes)
	joined.Splits = splits
	return joined
}

// Fields splits the word at runs of the separators.
func (w Word) Fields(separators string) []Word {
	var fields []Word
	holes := w.Holes
	separates := func(r rune) bool { return strings.ContainsRune(separators, r) }
	for text := range strings.FieldsFuncSeq(w.Marked(), separates) {
		n := strings.Count(text, HoleMark)
		fields, holes = append(fields, FromMarked(text, holes[:n:n])), holes[n:]
	}
	return fields
}

// Replace puts a word in the place of each old.
func (w Word) Replace(old string, with Word) Word {
	if old == "" || strings.ContainsAny(old, HoleMark+WildMark) || !strings.Contains(w.Text, old) {
		return w
	}
	var parts []Word
	// Tail would read all of the rest again for each old.
	marked, holes := w.Marked(), w.Holes
	for text := range strings.SplitSeq(w.Text, old) {
		if len(parts) > 0 {
			parts, marked = append(parts, with), marked[markedOffset(marked, len(old)):]
		}
		end, n := markedOffset(marked, len(text)), strings.Count(text, HoleMark)
		part := FromMarked(marked[:end], holes[:n])
		part.Splits = w.Splits && n > 0
		parts, marked, holes = append(parts, part), marked[end:], holes[n:]
	}
	return Join("", parts...)
}

// TrimRight returns the word without the trailing bytes that are in cutset.
func (w Word) TrimRight(cutset string) Word {
	return w.Slice(0, len(strings.TrimRight(w.Text, cutset)))
}

// NonEmpty returns the word as one item of a list, which is never empty.
func (w Word) NonEmpty() Word {
	if hole := w.Only(); hole != nil {
		item := *hole
		item.NonEmpty = true
		return Unknown(item)
	}
	w.Splits = false
	return w
}

// Producers returns the commands whose output is in the word.
func (w Word) Producers() []*Command {
	var commands []*Command
	for _, hole := range w.Holes {
		commands = append(commands, hole.From...)
	}
	return commands
}

// String returns the text with each hole as it was written.
func (w Word) String() string {
	if w.Known() {
		return w.Text
	}
	var text strings.Builder
	for i, piece := range strings.Split(w.Text, HoleMark) {
		if i > 0 {
			text.WriteString(w.Holes[i-1].Source)
		}
		text.WriteString(piece)
	}
	return text.String()
}

// Equal reports whether two words were written alike.
func (w Word) Equal(other Word) bool {
	return w.Marked() == other.Marked() && slices.EqualFunc(w.Holes, other.Holes, func(a, b *Hole) bool {
		return a.Kind == b.Kind && a.Source == b.Source
	})
}

// Numeric reports whether the word is certain to hold only digits.
func (w Word) Numeric() bool {
	for _, hole := range w.Holes {
		if hole.Kind != Number {
			return false
		}
	}
	return strings.Trim(w.Text, "0123456789- \n"+HoleMark) == ""
}

// Cleaned returns a path whose dots are resolved by their spelling, as cd does.
func (w Word) Cleaned() Word {
	clean := path.Clean(w.Marked())
	if strings.Count(clean, HoleMark) != len(w.Holes) {
		return Derived(w.String(), w).NonEmpty()
	}
	return FromMarked(clean, w.Holes)
}

// Globbing returns the word with each of some characters as a wildcard, and with no other.
func (w Word) Globbing(wildcards string) Word {
	marked := w.Text
	for _, c := range wildcards {
		marked = strings.ReplaceAll(marked, string(c), WildMark+string(c))
	}
	glob := FromMarked(marked, w.Holes)
	glob.Splits = w.Splits
	return glob
}

// Here is the working directory.
var Here = Word{Text: "."}

// Base returns the last part of a path, holes and wildcards included.
func Base(file Word) Word {
	trimmed := strings.TrimRight(file.Text, "/")
	return file.Slice(len(trimmed)-len(path.Base("/"+trimmed+"x"))+1, len(trimmed))
}

// OrHere returns the paths, or the working directory when there are none.
func OrHere(paths []Word) []Word {
	if len(paths) == 0 {
		return []Word{Here}
	}
	return paths
}

// LastGiven returns the last word that is not empty.
func LastGiven(words ...Word) (last Word) {
	for _, w := range words {
		if w.Text != "" {
			last = w
		}
	}
	return last
}

// UpTo returns the part of a word before the first of some bytes.
func UpTo(w Word, stops string) Word { return w.Slice(0, strings.IndexAny(w.Text+stops, stops)) }

// Stdin is the file that stands for the standard input.
var Stdin = Word{Text: "/dev/stdin"}

// Some returns a value that is only known at run time, and is not empty.
func Some(description string) Word { return Derived(description).NonEmpty() }

// Line returns a text with a newline at its end.
func Line(text Word) Word { return Join("", text, Literal("\n")) }

// LacksOnlyNumbers reports whether each hole in a word is a number.
func LacksOnlyNumbers(w Word) bool {
	return !slices.ContainsFunc(w.Holes, func(hole *Hole) bool { return hole.Kind != Number })
}

// Listed reports whether name is in a list separated by white space.
func Listed(list, name string) bool { return wordlist.Has(list, name) }

// MatchAny reports whether text fits one of the [MatchText] patterns in a list separated by white space.
func MatchAny(patterns, text string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if MatchText(pattern, text) {
			return true
		}
	}
	return false
}

// MatchChoice is [MatchAny] for patterns that are separated by "|".
func MatchChoice(choices, text string) bool {
	for choice := range strings.SplitSeq(choices, "|") {
		if MatchText(choice, text) {
			return true
		}
	}
	return false
}

// IsDigits reports whether a text holds nothing but digits and some other characters.
func IsDigits(text, others string) bool { return strings.Trim(text, "0123456789"+others) == "" }

// MatchText reports whether text fits a pattern in which only * is special.
func MatchText(pattern, text string) bool {
	first, pattern, hasStar := strings.Cut(pattern, "*")
	if !hasStar {
		return first == text
	}
	text, ok := strings.CutPrefix(text, first)
	for ok {
		var piece string
		if piece, pattern, hasStar = strings.Cut(pattern, "*"); !hasStar {
			return strings.HasSuffix(text, piece)
		}
		_, text, ok = strings.Cut(text, piece)
	}
	return false
}

// Samples returns names that a glob matches: one for each member of its bracket
// expressions, as far as a few dozen go. A pattern itself is often not such a name.
func Samples(pattern string) []string {
	const mostSamples = 64
	samples := []string{""}
	for pattern != "" {
		choices, width := pattern[:1], 1
		end := strings.IndexByte(pattern[min(2, len(pattern)):], ']') + 2
		switch c := pattern[0]; {
		case c == '*' || c == '?':
			choices = "x"
		case c == '\\' && len(pattern) > 1:
			choices, width = pattern[1:2], 2
		case c == '[' && strings.HasPrefix(pattern, "[[:") && strings.Contains(pattern, ":]]"):
			choices, width = "x0X ", strings.Index(pattern, ":]]")+len(":]]")
		case c == '[' && end > 1 && strings.ContainsAny(pattern[1:2], "!^"):
			choices, width = "x0_", end+1
		case c == '[' && end > 1:
			choices, width = pattern[1:end], end+1
		}
		var longer []string
		for _, sample := range samples {
			for i := 0; i < len(choices) && len(longer) < mostSamples; i++ {
				longer = append(longer, sample+choices[i:i+1])
			}
		}
		samples, pattern = longer, pattern[width:]
	}
	return samples
}

// Quote returns sh source for one word that is exactly this text.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// NameLength measures the letters, digits and other given bytes that lead a text.
func NameLength(text, others string) int {
	for i, c := range []byte(text) {
		isDigit := '0' <= c && c <= '9'
		if !isDigit && !isLetter(c) && strings.IndexByte(others, c) < 0 {
			return i
		}
	}
	return len(text)
}

// Closing returns the offset of the bracket that matches the first of a pair in a text, or -1.
func Closing(text, pair string) int {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case pair[0]:
			depth++
		case pair[1]:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

// SplitAt returns the runs of items between those that are separators.
func SplitAt[T any](items []T, separates func(T) bool) (runs [][]T) {
	for end := slices.IndexFunc(items, separates); end >= 0; end = slices.IndexFunc(items, separates) {
		runs, items = append(runs, items[:end]), items[end+1:]
	}
	return append(runs, items)
}

// Upward returns a folder and all those above it, the nearest first.
func Upward(dir string) []string {
	dirs := []string{dir}
	for ; path.Dir(dir) != dir; dir = path.Dir(dir) {
		dirs = append(dirs, path.Dir(dir))
	}
	return dirs
}
