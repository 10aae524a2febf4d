package envcheck

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/hookkit/host/proc"
	"example.com/hookkit/hookkit/scope"
)

func (c Check) otherRuns() []session.State {
	states, _ := session.All(c.Dir)
	return slices.DeleteFunc(states, func(s session.State) bool {
		return s.Outcome.Instance == c.Instance || !s.View(time.Now()).Live
	})
}

// markPassing notes the items that may go without blame: another run's, and those that are gone
// already.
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

// isAnothersListener reports whether a new listener is not the checked run's doing, or has closed
// since.
func (c Check) isAnothersListener(address string, owners []int, others []session.State) bool {
	switch {
	case len(owners) == 0:
		return probeListeners().lacks(address)
	case c.Run == nil:
		return belongsTo(others, owners)
	}
	return !slices.ContainsFunc(c.Run.Members(), func(p proc.Info) bool { return slices.Contains(owners, p.PID) })
}

func descends(child, ancestor int) bool {
	return ancestor > 1 &&
		slices.ContainsFunc(proc.Ancestors(child), func(info proc.Info) bool { return info.PID == ancestor })
}

// belongsTo reports whether a process was started by one of the runs, or is the pane that one runs
// in.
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

// carriesRun recognises a daemon that has left its run's process tree, by a variable that it
// inherited.
func carriesRun(pid int, run string) bool {
	namesRun := func(entry string) bool { return strings.HasSuffix(entry, "/"+run) }
	return run != "" && slices.ContainsFunc(proc.Environ(pid), namesRun)
}

// toolCaches are the entries of home that a tool makes by itself when it is first used.
const toolCaches = `.cache .npm .pnpm-store .yarn .bun .deno .node-gyp .cargo .rustup .gradle .m2 .ivy2 .sbt
	.nuget .dotnet .gem .bundle .composer .pub-cache .dart-tool .ccache .cocoapods .conda .mix .hex
	.cabal .stack .terraform.d`

func isToolCache(name string) bool {
	if name == "go" {
		// It is a cache only while it holds the module cache alone.
		home, _ := os.UserHomeDir()
		entries, _ := os.ReadDir(filepath.Join(home, name))
		return len(entries) == 1 && entries[0].Name() == "pkg"
	}
	return slices.Contains(strings.Fields(toolCaches), name)
}

func (c Check) isOwnEntry(name string, others []session.State) bool {
	home, _ := os.UserHomeDir()
	entry := filepath.Join(home, name)
	worksThere := func(run session.State) bool { return disk.Holds(entry, run.Outcome.CWD) }
	return slices.ContainsFunc(others, worksThere) || c.holdsOnlyOwn(entry, 0)
}

// holdsOnlyOwn covers folders such as .local and .cache, which either program may have been the
// first to make.
func (c Check) holdsOnlyOwn(path string, depth int) bool {
	const deepest = 6
	name := filepath.Base(path)
	isHookkits := path == string(c.Dir) || slices.Contains(c.OwnFiles, path)
	isClaudes := path == scope.ConfigDir(scope.OS{}) || name == ".claude" || name == ".claude.json"
	isNamedForEither := depth > 0 && slices.Contains(strings.Fields("hookkit anthropic claude claude-cli-nodejs"), name)
	if isHookkits || isClaudes || isNamedForEither {
		return true
	}
	entries, _ := os.ReadDir(path)
	return depth < deepest && len(entries) > 0 && !slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return !c.holdsOnlyOwn(filepath.Join(path, entry.Name()), depth+1)
	})
}
