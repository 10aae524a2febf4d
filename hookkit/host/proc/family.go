package proc

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// A Family is the processes that one run has started, however far they have detached themselves.
// It never holds this process.
type Family struct {
	// Mark is an environment entry, NAME=VALUE, that the run's first process was given.
	Mark string

	known  map[ID]bool
	adopts bool
}

// Outsider is the environment entry for a child of this process that is none of the run's.
func Outsider() string { return "HOOKKIT_OUTSIDER=" + strconv.Itoa(os.Getpid()) }

// AdoptOrphans makes this process the parent of its descendants' orphans, and counts all its
// children as members. That finds even one that has emptied its environment. It does nothing where
// a child could be somebody else's.
func (f *Family) AdoptOrphans() {
	self := os.Getpid()
	all, _ := All()
	hasChildren := slices.ContainsFunc(all, func(info Info) bool { return info.Parent == self })
	f.adopts = f.adopts || self != 1 && !hasChildren && becomeReaper()
}

// Members returns the live processes that carry the mark, were members at an earlier call, or
// descend from a member.
func (f *Family) Members() []Info {
	self := os.Getpid()
	var members []Info
	children := map[int][]Info{}
	all, _ := All()
	for _, info := range all {
		switch {
		case info.PID == self:
		case info.Parent == self && carries(info.PID, Outsider()):
		case f.known[info.ID], f.adopts && info.Parent == self, carries(info.PID, f.Mark):
			members = append(members, info)
		default:
			children[info.Parent] = append(children[info.Parent], info)
		}
	}
	f.known = map[ID]bool{}
	for i := 0; i < len(members); i++ {
		f.known[members[i].ID] = true
		members = append(members, children[members[i].PID]...)
	}
	return members
}

// CollectOrphans frees the adopted processes that have ended, but for those that the caller waits
// for itself.
func (f *Family) CollectOrphans(awaited ...int) {
	if f.adopts {
		collectChildren(awaited)
	}
}

// End sends each member SIGTERM, and SIGKILL after grace. It returns those that it found.
func (f *Family) End(grace time.Duration) []Info {
	var found []Info
	for start := time.Now(); time.Since(start) < 2*grace; time.Sleep(20 * time.Millisecond) {
		members := f.Members()
		if len(members) == 0 {
			break
		}
		for _, member := range members {
			if !slices.ContainsFunc(found, func(info Info) bool { return info.ID == member.ID }) {
				found = append(found, member)
				if errors.Is(member.Signal(syscall.SIGTERM), errors.ErrUnsupported) { // as on Windows
					_ = member.Signal(syscall.SIGKILL)
				}
			} else if time.Since(start) > grace {
				_ = member.Signal(syscall.SIGKILL)
			}
		}
	}
	return found
}

// carries reports whether a process was started with an environment entry, NAME=VALUE.
func carries(pid int, entry string) bool {
	return entry != "" && slices.Contains(Environ(pid), entry)
}
