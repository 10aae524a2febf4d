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
	stepsPerCommand = 6         // which the rules have to judge afterwards
	stepsPerParse   = 12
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
