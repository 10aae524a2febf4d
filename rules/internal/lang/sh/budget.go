package sh

import (
	"io"
	"runtime"
	"strings"
)

// The limits count work, never time, so a busy machine gives the same verdict.
const (
	maxSteps        = 1_000_000 // statements and words
	bytesPerStep    = 64        // text that is copied counts too
	bulkDiscount    = 8         // for text that is only searched, or appended to
	stepsPerCommand = 6         // which the rules have to judge afterwards
	stepsPerParse   = 12
	stepsPerBracket = 3  // that is open at a syntax error
	itemsPerStep    = 4  // a list's values, or a word's holes
	codePerStep     = 4  // bytes of nested source, which may be parsed over and over
	maxNesting      = 64 // scripts, wrappers and function calls inside one another
	maxParserDepth  = 4000
	maxParserBytes  = 128 << 20
)

// A LimitError says which limit the source is over.
type LimitError string

func (e LimitError) Error() string { return "the command is over the limit for " + string(e) }

// ErrWork is the limit that most oversized commands meet.
const ErrWork LimitError = "work: it is too long, or expands too far"

const errNesting LimitError = "nesting"

// A budget ends the analysis by panicking with a LimitError.
type budget struct {
	steps   int
	nesting int
	repairs int
}

func (b *budget) spend(steps int) {
	if b.steps += steps; b.steps > maxSteps {
		panic(ErrWork)
	}
}

func (b *budget) spendBytes(n int) { b.spend(1 + n/bytesPerStep) }

// spendOn counts one pass over words, which a short script can make huge by doubling them.
func (b *budget) spendOn(words ...Word) {
	items, bytes := len(words), 0
	for _, w := range words {
		items, bytes = items+len(w.Holes), bytes+len(w.Text)
	}
	b.spend(items/itemsPerStep + bytes/bytesPerStep)
}

// spendOnCode counts code that is about to be read. Files have a smaller budget of their own, which long ones must fit.
func (b *budget) spendOnCode(sc scope, code string) {
	if sc.origin != nil {
		b.spendBytes(len(code))
		return
	}
	b.spend(1 + len(code)/codePerStep)
}

func (b *budget) enter() {
	if b.nesting++; b.nesting > maxNesting {
		panic(errNesting)
	}
}

func (b *budget) leave() { b.nesting-- }

// A meteredReader feeds the parser, which has no limits of its own but comes
// back for every kilobyte. Measuring the parser is exact where counting
// brackets beforehand would refuse quoted text.
type meteredReader struct {
	strings.Reader
	reads     int
	allocated uint64
}

func metered(source string) io.Reader {
	return &meteredReader{Reader: *strings.NewReader(source)}
}

func (r *meteredReader) Read(buffer []byte) (int, error) {
	const readsPerStackCheck, readsPerHeapCheck = 4, 512
	if r.reads++; r.reads%readsPerStackCheck == 0 && r.Len() > 0 {
		var frame [1]uintptr
		if runtime.Callers(maxParserDepth, frame[:]) > 0 {
			panic(errNesting)
		}
	}
	if r.reads%readsPerHeapCheck == 0 {
		var heap runtime.MemStats
		runtime.ReadMemStats(&heap)
		if r.allocated == 0 {
			r.allocated = heap.TotalAlloc
		}
		if heap.TotalAlloc-r.allocated > maxParserBytes {
			panic(ErrWork)
		}
	}
	return r.Reader.Read(buffer)
}
