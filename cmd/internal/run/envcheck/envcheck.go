// Package envcheck finds what a run changed outside its repository: the user's
// TCP listeners, tmux sessions, and the top level of home.
package envcheck

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/run/process"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/hookkit"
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

// Take looks at the machine.
func Take() Snapshot {
	return Snapshot{Version, time.Now().UTC(), probe(listeners()), probe(tmuxSessions()), homeEntries()}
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
}

// Against reports what has changed since the baseline.
func (c Check) Against(baseline Snapshot) Report {
	now, report := Take(), Report{Violations: []string{}, Unknown: []string{}}
	states, _ := session.All(c.Dir)
	others := slices.DeleteFunc(states, func(s session.State) bool { return s.Outcome.Instance == c.Instance || !s.View(now.Time).Live })
	for _, kind := range []struct {
		name        string
		before, now Probe
		excused     func(item string) bool
	}{
		{"TCP listener", baseline.Listeners, now.Listeners, func(item string) bool { return belongsTo(others, now.Listeners.owners(item)) }},
		{"tmux session", baseline.Tmux, now.Tmux, func(item string) bool { return belongsTo(others, now.Tmux.owners(item)) }},
		{"home entry", baseline.Home, now.Home, func(item string) bool { return c.isOwnEntry(item, others) }},
	} {
		if !kind.before.Measured || !kind.now.Measured {
			report.Unknown = append(report.Unknown, fmt.Sprintf("%s: unknown: %s", kind.name, cmp.Or(kind.now.Error, kind.before.Error, "there is no baseline")))
			continue
		}
		for _, item := range kind.before.Items {
			if !slices.Contains(kind.now.Items, item) {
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

// belongsTo reports whether a process was started by one of the runs, or is the pane that one runs in.
func belongsTo(runs []session.State, pids []int) bool {
	descends := func(child, ancestor int) bool {
		return ancestor > 1 && slices.ContainsFunc(process.Ancestors(child), func(info process.Info) bool { return info.PID == ancestor })
	}
	for _, pid := range pids {
		for _, run := range runs {
			top := cmp.Or(run.Run.Launcher.PID, run.Client.PID)
			// A run that this check itself runs under is not another one.
			if !descends(os.Getpid(), top) && (descends(pid, top) || descends(top, pid) && !descends(os.Getpid(), pid) || carriesRun(pid, run.Run.ID)) {
				return true
			}
		}
	}
	return false
}

func (c Check) isOwnEntry(name string, others []session.State) bool {
	home, _ := os.UserHomeDir()
	entry := filepath.Join(home, name)
	holds := func(path string) bool {
		return path == entry || strings.HasPrefix(path, entry+string(filepath.Separator))
	}
	return slices.ContainsFunc(others, func(run session.State) bool { return holds(run.Outcome.CWD) }) || c.holdsOnlyOwn(entry, 0)
}

// holdsOnlyOwn covers folders such as .local and .cache, which either program may have been the first to make.
func (c Check) holdsOnlyOwn(path string, depth int) bool {
	const deepest = 6
	name := filepath.Base(path)
	if path == string(c.Dir) || path == hookkit.ConfigDir() || slices.Contains(c.OwnFiles, path) || name == ".claude" || name == ".claude.json" ||
		depth > 0 && slices.Contains([]string{"hookkit", "anthropic", "claude", "claude-cli-nodejs"}, name) {
		return true
	}
	entries, _ := os.ReadDir(path)
	return depth < deepest && len(entries) > 0 && !slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return !c.holdsOnlyOwn(filepath.Join(path, entry.Name()), depth+1)
	})
}
