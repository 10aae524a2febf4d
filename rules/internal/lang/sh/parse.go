package sh

import (
	"errors"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/word"
)

// A unit is statements with the text that their positions refer to.
type unit struct {
	text  string
	stmts []*syntax.Stmt
}

// An attempt is one run of the parser: the statements before the error, if any.
type attempt struct {
	unit
	language syntax.LangVariant
	failed   bool
	offset   int // of the error
	message  string
}

const (
	maxRepairs        = 500     // in the whole analysis
	maxRepairBytes    = 8 << 20 // parsed again in all; any source gets a few tries
	leastRepairs      = 2
	bracketsPerRepair = 50
)

// parse reads source as bash or zsh would. Where the parser disagrees, it patches
// the text and parses again; then it tries the other shell; then it blanks out
// what it cannot read. So a syntax error never hides a command.
func (a *analyzer) parse(source string, zsh bool) []unit {
	language, other := syntax.LangBash, syntax.LangZsh
	if zsh {
		language, other = other, language
	}
	if strings.Contains(source, "\r") {
		a.Gap("a carriage return")
		source = strings.ReplaceAll(source, "\r", interp.ReturnMark)
	}
	if whole, ok := a.parseAroundBody(source, language); ok {
		return []unit{whole}
	}
	current := a.attempt(source, language)
	var extra []unit
	var closedAt []int
	triedOther := false
	for repairs := 0; a.mayRepair(source, repairs); repairs++ {
		if patched, changed := patchContinuations(current); changed {
			a.NoteMisread("a line continuation that the parser misreads")
			a.repairs++
			current = a.attempt(patched, language)
			continue
		}
		if !current.failed {
			break
		}
		a.NoteMisread("a syntax error")
		a.repairs++
		if closed, body, ok := closeHeredoc(current); ok && (body == "" || !slices.Contains(closedAt, current.offset)) {
			closedAt, current = append(closedAt, current.offset), a.attempt(closed, language)
			a.Enter()
			extra = append(extra, a.parse(body, zsh)...)
			a.Leave()
		} else if repaired, ok := a.repair(current); ok {
			current = repaired
		} else if !triedOther {
			triedOther = true
			if next := a.attempt(current.text, other); !next.failed {
				current = next
			}
		} else if blanked, ok := blankToken(current.text, current.offset); ok {
			current = a.attempt(blanked, language)
		} else {
			break
		}
	}
	units := append([]unit{current.unit}, extra...)
	if current.failed {
		a.NoteMisread("a syntax error")
		units = append(units, a.scan(current.text)...)
	}
	return units
}

func (a *analyzer) mayRepair(source string, done int) bool {
	withinLimits := a.repairs < maxRepairs && done*len(source) < maxRepairBytes
	return done < leastRepairs || withinLimits
}

func (a *analyzer) attempt(text string, language syntax.LangVariant) attempt {
	a.Spend(stepsPerParse)
	a.SpendBytes(len(text) / 2)
	parser := syntax.NewParser(syntax.Variant(language))
	file, err := parser.Parse(&meteredReader{Reader: strings.NewReader(text)}, "")
	result := attempt{unit: unit{text: text}, language: language, failed: err != nil}
	if file != nil {
		result.stmts = file.Stmts
	}
	if parseError, ok := errors.AsType[syntax.ParseError](err); ok {
		result.offset, result.message = int(parseError.Pos.Offset()), parseError.Text
	} else if languageError, ok := errors.AsType[syntax.LangError](err); ok {
		result.offset = int(languageError.Pos.Offset())
	}
	if result.failed {
		// After an error the tree may have parts missing.
		result.stmts, result.offset = nil, min(result.offset, len(text))
		// On its way out, the parser words an error for each bracket that is open.
		open := min(bracketDepth(text), maxParserDepth)
		a.Spend(open * stepsPerBracket)
		a.repairs += open / bracketsPerRepair
	}
	return result
}

func bracketDepth(text string) (deepest int) {
	depth := 0
	for _, c := range []byte(text) {
		switch c {
		case '(', '{':
			depth++
			deepest = max(deepest, depth)
		case ')', '}':
			depth = max(0, depth-1)
		}
	}
	return deepest
}

// scan is the last resort: each line is parsed alone, and one that fails is
// cut down to plain words.
func (a *analyzer) scan(text string) []unit {
	var units []unit
	for line := range strings.Lines(text) {
		parsed := a.attempt(line, syntax.LangBash)
		if parsed.failed {
			parsed = a.attempt(scannable(line), syntax.LangBash)
		}
		units = append(units, parsed.unit)
	}
	return units
}

// scannable rewrites text into simple commands, one a line, that always parse.
func scannable(text string) string {
	var lines strings.Builder
	for piece := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(";&|()`\n", r) }) {
		words := strings.Fields(strings.Map(func(r rune) rune {
			if strings.ContainsRune(`'"\{}<>[]`, r) {
				return -1
			}
			return r
		}, piece))
		for len(words) > 0 && word.Listed(reservedWords, words[0]) {
			words = words[1:]
		}
		lines.WriteString(strings.Join(words, " ") + "\n")
	}
	return lines.String()
}

const reservedWords = `! if then elif else fi while until for select in do done case esac function time coproc
	let declare local export readonly typeset nameref`

// walk visits every node. It keeps long chains on a list, where syntax.Walk would recurse.
func walk(stmts []*syntax.Stmt, visit func(syntax.Node)) {
	pending := []syntax.Node{&syntax.File{Stmts: stmts}}
	for ; len(pending) > 0; pending = pending[1:] {
		syntax.Walk(pending[0], func(node syntax.Node) bool {
			switch node := node.(type) {
			case nil:
			case *syntax.BinaryCmd:
				pending = append(pending, node.X, node.Y)
			case *syntax.BinaryArithm:
				pending = append(pending, node.X, node.Y)
			default:
				visit(node)
				return true
			}
			return false
		})
	}
}

// What the parser may cost.
const (
	stepsPerParse   = 12
	stepsPerBracket = 3 // that is open at a syntax error
	maxParserDepth  = 4000
	maxParserBytes  = 128 << 20
)

// A meteredReader feeds the parser, which has no limits of its own but comes
// back for every kilobyte. Measuring the parser is exact where counting
// brackets beforehand would refuse quoted text.
type meteredReader struct {
	*strings.Reader
	reads     int
	allocated uint64
}

func (r *meteredReader) Read(buffer []byte) (int, error) {
	const readsPerStackCheck, readsPerHeapCheck = 4, 512
	if r.reads++; r.reads%readsPerStackCheck == 0 && r.Len() > 0 {
		var frame [1]uintptr
		if runtime.Callers(maxParserDepth, frame[:]) > 0 {
			panic(interp.ErrNesting)
		}
	}
	if r.reads%readsPerHeapCheck == 0 {
		var heap runtime.MemStats
		runtime.ReadMemStats(&heap)
		if r.allocated == 0 {
			r.allocated = heap.TotalAlloc
		}
		if heap.TotalAlloc-r.allocated > maxParserBytes {
			panic(interp.ErrWork)
		}
	}
	return r.Reader.Read(buffer)
}
