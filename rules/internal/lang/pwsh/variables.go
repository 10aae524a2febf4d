package pwsh

import (
	"maps"
	"slices"
	"strings"
)

// A region is a stretch of the script that may be skipped, repeated or left early. It notes what it changes.
type region struct {
	changes map[string]change
	ended   bool // a jump has left it
}

type change struct {
	before, after value
	wasSet        bool
	lasting       bool // it outlives a function's scope
}

func (r reader) set(key string, v value) { r.store(key, v, false) }

func (r reader) store(key string, v value, lasting bool) {
	if r.region.changes == nil {
		r.region.changes = map[string]change{}
	}
	c, noted := r.region.changes[key]
	if !noted {
		c.before, c.wasSet = r.variables[key]
	}
	c.after, c.lasting = v, c.lasting || lasting || strings.Contains(key, ":")
	r.region.changes[key], r.variables[key] = c, v
	delete(r.tested, key)
}

// with sets an automatic variable for as long as run takes.
func (r reader) with(key string, v value, run func()) {
	before, wasSet := r.variables[key]
	r.variables[key] = v
	run()
	r.undo(key, change{before: before, wasSet: wasSet})
}

func (r reader) undo(key string, c change) {
	if r.variables[key] = c.before; !c.wasSet {
		delete(r.variables, key)
	}
}

// trial runs a region, and returns its changes after taking them back.
func (r reader) trial(run func(reader)) map[string]change {
	r.region = &region{}
	run(r)
	r.shell.Spend(1 + len(r.region.changes))
	for key, c := range r.region.changes {
		r.undo(key, c)
	}
	return r.region.changes
}

// join goes on from any one of several outcomes.
func (r reader) join(outcomes ...map[string]change) {
	all := map[string]change{}
	for _, outcome := range outcomes {
		maps.Copy(all, outcome)
	}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		var values []value
		for _, outcome := range outcomes {
			if c, changed := outcome[key]; changed {
				values = append(values, c.after)
			} else {
				values = append(values, r.variables[key])
			}
		}
		joined := r.either(values...)
		_, wasSet := r.variables[key]
		if mayBeUnset := !wasSet && len(outcomes) > 1; mayBeUnset && joined.shape == scalar {
			joined.shape = choice // a condition on it is open, since it may still be unset
		}
		r.store(key, r.likely(joined), all[key].lasting)
	}
}

// enclosed runs a region that is entered, and may be left early.
func (r reader) enclosed(run func(reader)) { r.join(r.trial(run)) }

// perhaps runs a region that may be skipped, and reports whether it changed anything.
func (r reader) perhaps(run func(reader)) bool {
	inner := r
	inner.shell = r.shell.Perhaps()
	changes := inner.trial(run)
	r.join(changes, nil)
	return len(changes) > 0
}

// repeatedly runs a region any number of times. The second round sees all that the first has changed.
func (r reader) repeatedly(run func(reader)) {
	if r.perhaps(run) {
		r.perhaps(run)
	}
}

// forEach runs a region for each item of a list.
func (r reader) forEach(list value, run func(reader, value)) {
	for _, it := range list.items {
		if it.Known() && list.shape != choice {
			r.enclosed(func(r reader) { run(r, single(it)) })
			continue
		}
		it.Word = it.NonEmpty()
		r.repeatedly(func(r reader) { run(r, single(it)) })
	}
	if len(list.items) == 0 && r.shell.Exact() {
		r.repeatedly(func(r reader) { run(r, unknown("$_")) })
	}
}

// forEachInput is [reader.forEach] with the item in $_.
func (r reader) forEachInput(list value, run func(reader)) {
	r.forEach(list, func(r reader, it value) { r.with("_", it, func() { run(r) }) })
}
