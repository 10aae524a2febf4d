package change

import (
	"slices"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A Hunk replaces the lines from Start to End of one text by those from ReplStart to ReplEnd of another.
type Hunk = lcs.Diff

// Hunks returns the differences between two texts of lines.
func Hunks(before, after []string) []Hunk {
	// The library stops after this many differences, and calls all that is left one.
	const mostAtOnce, mostRounds = 50, 200
	var hunks []Hunk
	rounds := 0
	var refine func(outer Hunk)
	refine = func(outer Hunk) {
		rounds++
		for _, h := range lcs.DiffLines(before[outer.Start:outer.End], after[outer.ReplStart:outer.ReplEnd]) {
			h = Hunk{
				Start: outer.Start + h.Start, End: outer.Start + h.End,
				ReplStart: outer.ReplStart + h.ReplStart, ReplEnd: outer.ReplStart + h.ReplEnd,
			}
			removed, added := h.End-h.Start, h.ReplEnd-h.ReplStart
			isCoarse := min(removed, added) > 0 && removed+added > mostAtOnce
			if isCoarse && h != outer && rounds < mostRounds {
				refine(h)
			} else {
				hunks = append(hunks, h)
			}
		}
	}
	refine(Hunk{End: len(before), ReplEnd: len(after)})
	return hunks
}

// Lines counts the lines of a file's diff.
type Lines struct {
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// CountLines compares two texts, whatever their line endings.
func CountLines(before, after string) (count Lines) {
	split := func(text string) []string {
		return slices.Collect(strings.Lines(strings.ReplaceAll(text, "\r\n", "\n")))
	}
	for _, h := range Hunks(split(before), split(after)) {
		count.Added, count.Removed = count.Added+h.ReplEnd-h.ReplStart, count.Removed+h.End-h.Start
	}
	return count
}

// A wording is the lines of a text that say something, each as its words in lower case with a
// space between them. A formatter changes neither the words nor their order.
type wording []string

func wordingOf(text string) (lines wording) {
	var words strings.Builder // all lines share it
	words.Grow(len(text))
	for line := range strings.Lines(text) {
		start, hasGap := words.Len(), false
		for _, r := range line {
			if r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
				hasGap = words.Len() > start
				continue
			}
			if hasGap {
				words.WriteByte(' ')
			}
			words.WriteRune(unicode.ToLower(r))
			hasGap = false
		}
		if said := words.String()[start:]; said != "" && !isImport(said) {
			lines = append(lines, said)
		}
	}
	return lines
}

// isImport knows the lines that formatters and linters add, merge and drop.
func isImport(words string) bool {
	isPythons := strings.HasPrefix(words, "from ") && strings.Contains(words+" ", " import ")
	return isPythons || words == "import" || strings.HasPrefix(words, "import ")
}

func (w wording) indexes() []int {
	indexes := make([]int, len(w))
	for i := range w {
		indexes[i] = i
	}
	return indexes
}

func (w wording) without(other wording) wording { return Without(w, other) }

// Without returns the lines that are left when each of some others has taken one away.
func Without(lines, other []string) (rest []string) {
	counts := make(map[string]int, len(other))
	for _, line := range other {
		counts[line]++
	}
	for _, line := range lines {
		if counts[line]--; counts[line] < 0 {
			rest = append(rest, line)
		}
	}
	return rest
}

// A pool is text in which lines are looked for, also after they were wrapped, joined or reworded.
type pool struct {
	lines map[string]bool
	pairs map[[2]string]bool
}

func (p *pool) add(lines wording) {
	if p.lines == nil {
		p.lines, p.pairs = map[string]bool{}, map[[2]string]bool{}
	}
	previous := ""
	for _, line := range lines {
		p.lines[line] = true
		for word := range strings.SplitSeq(line, " ") {
			p.pairs[[2]string{previous, word}], p.pairs[[2]string{word}], previous = true, true, word
		}
	}
}

// has reports whether the pool holds a line, or most of its pairs of neighbouring words.
func (p *pool) has(line string) bool {
	if p.lines[line] {
		return true
	}
	words := strings.Split(line, " ")
	if len(words) == 1 {
		return p.pairs[[2]string{line}]
	}
	found := 0
	for i := range words[1:] {
		if p.pairs[[2]string{words[i], words[i+1]}] {
			found++
		}
	}
	return 2*found >= len(words) || len(words) > 4 && 2*found >= len(words)-1
}

// goneLines returns the indexes of the lines of a text that its next version has in no form.
func goneLines(before, after wording) (gone []int) {
	hunks := Hunks(before, after)
	var inserted pool
	for _, h := range hunks {
		inserted.add(after[h.ReplStart:h.ReplEnd])
	}
	for _, h := range hunks {
		isInPlace := h.End-h.Start == h.ReplEnd-h.ReplStart
		for i := h.Start; i < h.End; i++ {
			isEdited := isInPlace && sharesWords(before[i], after[h.ReplStart+i-h.Start])
			if !isEdited && !inserted.has(before[i]) {
				gone = append(gone, i)
			}
		}
	}
	return gone
}

// sharesWords reports whether half of a line's words are in another, as after a renaming.
func sharesWords(line, other string) bool {
	const longest = 200
	if len(line) > longest && 2*len(other) < len(line) {
		return false // a line of data, most of which is gone
	}
	words, others := strings.SplitN(line, " ", longest), strings.SplitN(other, " ", longest)
	count := len(words)
	missing := slices.DeleteFunc(words, func(word string) bool { return slices.Contains(others, word) })
	return 2*len(missing) <= count
}

// hasBlock reports whether some of its indexes, in order, hold a few lines that lie close together,
// or two of which one begins a definition.
func (w wording) hasBlock(indexes []int) bool {
	const shortestBlock, widestGap = 3, 2
	run := 0
	for i, index := range indexes {
		if run++; i > 0 && index-indexes[i-1] > widestGap {
			run = 1
		}
		isDefinition := run > 1 && (defines(w[index]) || defines(w[indexes[i-1]]))
		if run == shortestBlock || isDefinition {
			return true
		}
	}
	return false
}

func defines(line string) bool {
	for word := range strings.SplitSeq(line, " ") {
		switch word {
		case "def", "func", "function", "fn", "fun", "class":
			return true
		case "export", "default", "async", "pub", "public", "private", "static":
		default:
			return false
		}
	}
	return false
}
