// Package envcheck finds what a run changed outside its repository: the user's
// TCP listeners, tmux sessions, and the top level of home.
package envcheck

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/hookkit/host/proc"
)

// Version is the format of a snapshot.
const Version = 1

// A Snapshot is the result of every probe at one time.
type Snapshot struct {
	Version   int       `json:"version"`
	Time      time.Time `json:"time"`
	Listeners Probe     `json:"listeners"`
	Tmux      Probe     `json:"tmux"`
	Home      Probe     `json:"home"`
}

// A Probe is what one look found. Unless Measured, it found out nothing.
type Probe struct {
	Measured bool     `json:"measured"`
	Error    string   `json:"error,omitempty"`
	Items    []string `json:"items"`
	// Passing lists the items of a baseline whose end is not the checked run's doing.
	Passing []string `json:"passing,omitempty"`

	// owners returns the processes behind an item.
	owners func(item string) []int
}

func probe(items []string, owners func(string) []int, err error) Probe {
	if err != nil {
		return Probe{Error: err.Error()}
	}
	slices.Sort(items)
	return Probe{Measured: true, Items: append([]string{}, slices.Compact(items)...), owners: owners}
}

func probeListeners() Probe { return probe(listeners()) }

func probeTmux() Probe { return probe(tmuxSessions()) }

func take() Snapshot {
	return Snapshot{Version, time.Now().UTC(), probeListeners(), probeTmux(), homeEntries()}
}

// A Report is the difference between two snapshots.
type Report struct {
	Clean      bool     `json:"clean"`
	Violations []string `json:"violations"`
	// Unknown lists what could not be compared, which never passes.
	Unknown []string `json:"unknown"`
}

func (r Report) String() string { return strings.Join(slices.Concat(r.Violations, r.Unknown), "; ") }

// A Check compares the machine with a baseline, for one instance.
type Check struct {
	Dir      state.Dir
	Instance string
	// OwnFiles are those that Hookkit writes for the run, beside the state folder.
	OwnFiles []string
	// Run holds the processes of the run that is checked, where they are known.
	Run *proc.Family
}

// Baseline looks at the machine.
func (c Check) Baseline() Snapshot {
	// A run that ends meanwhile must still be known.
	others, baseline := c.otherRuns(), take()
	others = append(others, c.otherRuns()...)
	baseline.Listeners.markPassing(others, probeListeners)
	baseline.Tmux.markPassing(others, probeTmux)
	return baseline
}

// Against reports what has changed since the baseline.
func (c Check) Against(baseline Snapshot) Report {
	others, now, report := c.otherRuns(), take(), Report{Violations: []string{}, Unknown: []string{}}
	for _, kind := range []struct {
		name        string
		before, now Probe
		excused     func(item string) bool
	}{
		{"TCP listener", baseline.Listeners, now.Listeners, func(item string) bool {
			return c.isAnothersListener(item, now.Listeners.owners(item), others)
		}},
		{"tmux session", baseline.Tmux, now.Tmux, func(item string) bool {
			return belongsTo(others, now.Tmux.owners(item))
		}},
		{"home entry", baseline.Home, now.Home, func(item string) bool {
			return isToolCache(item) || c.isOwnEntry(item, others)
		}},
	} {
		if !kind.before.Measured || !kind.now.Measured {
			why := cmp.Or(kind.now.Error, kind.before.Error, "there is no baseline")
			report.Unknown = append(report.Unknown, kind.name+": unknown: "+why)
			continue
		}
		for _, item := range kind.before.Items {
			if kind.now.lacks(item) && !slices.Contains(kind.before.Passing, item) {
				report.Violations = append(report.Violations, kind.name+" removed: "+item)
			}
		}
		for _, item := range kind.now.Items {
			if !slices.Contains(kind.before.Items, item) && !kind.excused(item) {
				report.Violations = append(report.Violations, kind.name+" added: "+item)
			}
		}
	}
	report.Clean = len(report.Violations)+len(report.Unknown) == 0
	return report
}
