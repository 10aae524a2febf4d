package sh

// subshell runs code whose changes do not outlive it, and then its traps.
func (a *analyzer) subshell(sc scope, run func(scope) flow) {
	sc.loopExits = nil
	if sc.function != nil {
		sc.function = &frame{name: sc.function.name, caller: sc.function}
	}
	a.withTraps(sc, run)
}

// A trap is code that runs when its shell ends.
type trap struct {
	code Word
	position
}

func (a *analyzer) withTraps(sc scope, run func(scope) flow) flow {
	var traps []trap
	sc.traps = &traps
	result := run(sc)
	if len(traps) == 0 {
		return result
	}
	end := a.after(result)
	if len(end) == 0 {
		end = a.lastAlive
	}
	end = end.sureOnlyOf(&state{})    // a trap runs however far the script got
	for i := 0; i < len(traps); i++ { //nolint:intrange // a trap may set another
		sc.position = traps[i].position
		a.nested(sc, end, traps[i].code)
	}
	return result
}
