package place

import (
	"path"
	"strings"

	"example.com/hookkit/hookkit/host/generated"
	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// A Zone says what a path is to the person whose machine this is.
type Zone uint8

// The zones.
const (
	Unknown       Zone = iota // the path is only known when the command runs
	Free                      // temp folders, caches, and what the policy calls writable
	Device                    // below /dev
	InProject                 // below the project's root
	ProjectRoot               // the root itself, or a folder that holds it
	GitData                   // the project's history
	OtherWorktree             // another agent's checkout, or a folder that holds one
	Home                      // home itself, or a folder that holds it
	Dotfile                   // in home, with a leading dot
	InHome                    // anything else in home
	System                    // the root directory and the system's trees
	Outside                   // the rest of the machine
)

const (
	systemTrees = `bin boot dev etc lib lib32 lib64 libx32 media mnt nix opt private proc root run
		sbin snap srv sys usr var home Users Applications Library System Volumes`
	systemTemps  = "/tmp /var/tmp /dev/shm /private/tmp /private/var/tmp"
	systemCaches = "/var/cache /var/lib/apt/lists /Library/Caches"
	homeCaches   = `.cache .npm .pnpm-store .yarn/cache .yarn/berry/cache .bun/install/cache
		.node-gyp .local/share/pnpm/store .gradle/caches .gradle/daemon .gradle/wrapper
		.gradle/native .gradle/.tmp .m2/repository .ivy2/cache .cargo/registry .cargo/git
		.rustup/downloads .rustup/tmp go/pkg .nuget/packages .composer/cache .pub-cache .ccache
		.cocoapods/repos .terraform.d/plugin-cache .kube/cache .kube/http-cache .conda/pkgs
		.android/cache .android/build-cache .nvm/.cache .pip/cache .expo/cache Library/Caches
		Library/pnpm/store Library/Developer/Xcode/DerivedData
		Library/Developer/CoreSimulator/Caches`
)

// Zone returns the zone of a real path.
func (m *Map) Zone(name string) Zone {
	onVolume, isOnVolume := m.onVolume(name)
	switch {
	case name == "/", isOnVolume && onVolume == "" && name != m.Home:
		return System
	case machine.Within(name, m.Home):
		return Home
	case machine.Within(name, m.Project) && !m.IsTempRoot(m.Project):
		return ProjectRoot
	}
	if zone, ok := m.zoneInRepository(name); ok && (zone != InProject || !m.IsWritable(name)) {
		return zone
	}
	if m.IsWritable(name) || m.inTemp(name) && !m.IsTempRoot(name) {
		return Free
	}
	cache := machine.GetPath(m.Facts, "XDG_CACHE_HOME")
	if path.IsAbs(cache) && machine.Within(cache, name) && !machine.Within(cache, m.Home) {
		return Free
	}
	if isOnVolume && !machine.Within(m.Home, name) {
		return zoneOnVolume(onVolume)
	}
	return zoneByName(m.Home, name)
}

func zoneInHome(relative string) Zone {
	if withinAny(homeCaches, relative) || generated.Always(relative) {
		return Free
	} else if zone, ok := zoneInAppData(relative); ok {
		return zone
	} else if relative[0] == '.' {
		return Dotfile
	}
	return InHome
}

// zoneByName needs no facts, so it also serves a remote side.
func zoneByName(home, name string) Zone {
	top, _, _ := strings.Cut(name[1:], "/")
	switch {
	case name == "/":
		return System
	case machine.Within(name, home):
		return Home
	case machine.Within(home, name):
		return zoneInHome(machine.Relative(home, name))
	case withinAny(systemCaches, name), isInMacTemp(name),
		withinAny(systemTemps, name) && !word.Listed(systemTemps, name):
		return Free
	case top == "dev" && name != "/dev":
		return Device
	case word.Listed(systemTrees, top) || top == "tmp":
		return System
	case generated.Always(name):
		return Free
	}
	return Outside
}

// isInMacTemp reports whether a path lies in /var/folders/XX/USER/T, which is TMPDIR on macOS, or
// in the cache folder beside it. All of a user's programs share those folders themselves.
func isInMacTemp(name string) bool {
	below, ok := strings.CutPrefix(strings.TrimPrefix(name, "/private"), "/var/folders/")
	return ok && strings.Count(below, "/") > strings.Count("XX/USER/T", "/")
}

func withinAny(dirs, name string) bool {
	for dir := range strings.FieldsSeq(dirs) {
		if machine.Within(dir, name) {
			return true
		}
	}
	return false
}

// worktrees sorts the checkouts of the project's repository by owner.
type worktrees struct {
	own, others []string
	commonDir   string
}

func (m *Map) checkouts() *worktrees {
	if m.worktrees != nil {
		return m.worktrees
	}
	m.worktrees = &worktrees{}
	if m.Project == "" || m.IsTempRoot(m.Project) {
		return m.worktrees
	}
	m.worktrees.own = []string{m.Project}
	repo := gitrepo.Find(m.Facts, m.Project)
	if repo == nil || repo.Root != m.Project {
		return m.worktrees
	}
	m.worktrees.commonDir = repo.CommonDir()
	for _, other := range repo.OtherWorktrees() {
		// An agent that has entered a worktree works there.
		if machine.Within(other.Root, m.Dir) && !machine.Within(other.Root, m.Project) {
			m.worktrees.own = append(m.worktrees.own, other.Root)
		} else {
			m.worktrees.others = append(m.worktrees.others, other.Root)
		}
	}
	return m.worktrees
}

// Checkout returns the root of the agent's own worktree that holds name, or "".
func (m *Map) Checkout(name string) string { return deepest(m.checkouts().own, name) }

// OtherCheckout returns the root of another worktree of the repository that holds name, or "".
func (m *Map) OtherCheckout(name string) string { return deepest(m.checkouts().others, name) }

// InSharedGitDir reports whether name lies in the folder that all worktrees of the repository
// share.
func (m *Map) InSharedGitDir(name string) bool {
	return machine.Within(m.checkouts().commonDir, name)
}

func deepest(roots []string, name string) string {
	found := ""
	for _, root := range roots {
		if machine.Within(root, name) && len(root) > len(found) {
			found = root
		}
	}
	return found
}

func (m *Map) zoneInRepository(name string) (Zone, bool) {
	trees := m.checkouts()
	own, other := deepest(trees.own, name), deepest(trees.others, name)
	for _, root := range trees.others {
		if machine.Within(name, root) {
			return OtherWorktree, true
		}
	}
	for _, root := range trees.own {
		if machine.Within(name, root) {
			return ProjectRoot, true
		}
	}
	gitDir := deepest([]string{trees.commonDir, own + "/.git"}, name)
	switch {
	case gitDir != "" && gitDir != "/.git":
		if isGitScratch(machine.Relative(gitDir, name)) {
			return InProject, true
		}
		return GitData, true
	case len(other) > len(own):
		return OtherWorktree, true
	}
	return InProject, own != ""
}

// isGitScratch reports whether a path in .git holds no history: a stale lock, a
// hook, the state of an operation, or what another tool keeps there.
func isGitScratch(relative string) bool {
	top, below, _ := strings.Cut(relative, "/")
	if _, inWorktree, ok := strings.Cut(below, "/"); ok && top == "worktrees" {
		return isGitScratch(inWorktree)
	}
	const passingState = `rebase-merge rebase-apply sequencer rr-cache gc.log gc.pid description
		MERGE_HEAD MERGE_MSG MERGE_MODE CHERRY_PICK_HEAD REVERT_HEAD ORIG_HEAD FETCH_HEAD
		COMMIT_EDITMSG`
	isLeftOver := path.Ext(relative) == ".lock" || path.Ext(top) == ".swp"
	isLocalSetup := below != "" && word.Listed("hooks info", top)
	return !isGitsOwn(top) || isLeftOver || isLocalSetup || word.Listed(passingState, top)
}

// isGitsOwn reports whether a name at the top of .git is git's, may be, or holds the content or
// keys of an extension.
func isGitsOwn(name string) bool {
	const own = `. objects refs logs head index config config.worktree packed-refs reftable shallow
		worktrees modules branches remotes hooks info common commondir gitdir locked lost-found svn
		lfs annex git-crypt`
	isState := name == strings.ToUpper(name) && strings.Contains(name, "_") // as BISECT_LOG is
	return word.Listed(own, strings.ToLower(name)) || isState ||
		strings.HasPrefix(name, "sharedindex.") ||
		strings.ContainsAny(name, Unnamed+"*?[")
}
