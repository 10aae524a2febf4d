package envcheck

import (
	"cmp"
	"os"
	"slices"
	"time"

	"example.com/hookkit/cmd/internal/run/process"
	"example.com/hookkit/cmd/internal/run/session"
)

func (c Check) otherRuns() []session.State {
	states, _ := session.All(c.Dir)
	return slices.DeleteFunc(states, func(s session.State) bool {
		return s.Outcome.Instance == c.Instance || !s.View(time.Now()).Live
	})
}

// markPassing notes the items that may go without blame: another run's, and those that are gone already.
func (p *Probe) markPassing(others []session.State, again func() Probe) {
	for _, item := range p.Items {
		owners := p.owners(item)
		isGone := len(owners) == 0 && again().lacks(item)
		if isGone || belongsTo(others, owners) {
			p.Passing = append(p.Passing, item)
		}
	}
}

func (p Probe) lacks(item string) bool { return p.Measured && !slices.Contains(p.Items, item) }

// isAnothersListener reports whether a new listener is not the checked run's doing, or has closed since.
func (c Check) isAnothersListener(address string, owners []int, others []session.State) bool {
	switch {
	case len(owners) == 0:
		return probeListeners().lacks(address)
	case c.Run == nil:
		return belongsTo(others, owners)
	}
	return !slices.ContainsFunc(c.Run.Members(), func(p process.Info) bool { return slices.Contains(owners, p.PID) })
}

func descends(child, ancestor int) bool {
	return ancestor > 1 &&
		slices.ContainsFunc(process.Ancestors(child), func(info process.Info) bool { return info.PID == ancestor })
}

// belongsTo reports whether a process was started by one of the runs, or is the pane that one runs in.
func belongsTo(runs []session.State, pids []int) bool {
	for _, pid := range pids {
		for _, run := range runs {
			top := cmp.Or(run.Run.Launcher.PID, run.Client.PID)
			isItsPane := descends(top, pid) && !descends(os.Getpid(), pid)
			// A run that this check itself runs under is not another one.
			if !descends(os.Getpid(), top) && (descends(pid, top) || isItsPane || carriesRun(pid, run.Run.ID)) {
				return true
			}
		}
	}
	return false
}
