// Package stack gives a hook the stack that a usual call needs, in one step.
//
// Go starts with a small stack and doubles it on demand. Each doubling looks up every function on the stack in the
// program's tables, whose pages the kernel must first map, and that was a tenth of a guard's run. This package imports
// nothing, so it is initialised early, while there is next to nothing to look up.
package stack

func init() { reserve(false) }

// reserve has a large frame, for which the runtime makes room on entry. Nothing in it is touched unless fill is set.
//
//go:noinline
func reserve(fill bool) {
	if fill {
		var frame [48 << 10]byte
		keep(frame[:])
	}
}

//go:noinline
func keep([]byte) {}
