package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/userfile"
	"example.com/hookkit/rules/internal/word"
)

// A Layer is a file, and how far it is believed.
type Layer struct {
	*File
	// Untrusted layers can only tighten.
	Untrusted bool
	// Organisation marks the first layer as the one whose locks hold.
	Organisation bool
}

// A Stack is the layers in force, earliest first, for one role.
type Stack struct {
	Layers []Layer
	Role   string
	// Instance fills the role's placeholder.
	Instance string
	// onlyLocked turns off every rule that is not locked.
	onlyLocked bool
}

// Problems returns the mistakes in all layers.
func (s *Stack) Problems() []Problem {
	var problems []Problem
	for _, layer := range s.Layers {
		problems = append(problems, layer.Problems...)
	}
	return problems
}

// mayLoosen is false for every layer once any is broken, since its author's intent is then unknown.
func (s *Stack) mayLoosen(layer Layer) bool {
	return !layer.Untrusted && !slices.ContainsFunc(s.Layers, func(l Layer) bool { return len(l.Problems) > 0 })
}

func (e ActionEntry) covers(id string) bool {
	pack, _, _ := strings.Cut(id, ".")
	return e.Pattern == pack || word.MatchText(e.Pattern, id)
}

// Strictness orders the actions.
func Strictness(action string) int { return strings.Index(actions, action) }

// Action returns what becomes of a rule whose own action is given.
func (s *Stack) Action(id, action string) string {
	switch {
	case s.LocksRule(id):
		return stricter(s.layered(id, action), s.lockedAction(id, action))
	case s.onlyLocked:
		return "off"
	}
	return s.layered(id, action)
}

func (s *Stack) layered(id, action string) string {
	for _, layer := range s.Layers {
		chosen := mostSpecific(layer.Actions, id)
		if role := s.roleIn(layer); role != nil {
			chosen = cmp.Or(mostSpecific(role.Actions, id), chosen)
		}
		if chosen != "" && (Strictness(chosen) > Strictness(action) || s.mayLoosen(layer)) {
			action = chosen
		}
	}
	return action
}

// TurnsOn reports whether any layer or role gives a rule an action other than off.
func (s *Stack) TurnsOn(id string) bool {
	isOn := func(entries []ActionEntry) bool { return Strictness(mostSpecific(entries, id)) > 0 }
	return slices.ContainsFunc(s.Layers, func(layer Layer) bool {
		return isOn(layer.Actions) || slices.ContainsFunc(layer.Roles, func(r Role) bool { return isOn(r.Actions) })
	})
}

// mostSpecific lets a rule's own entry beat its pack's, whichever is written first.
func mostSpecific(entries []ActionEntry, id string) string {
	best := ActionEntry{}
	for _, entry := range entries {
		if entry.Pattern == id {
			return entry.Action
		}
		if entry.covers(id) && len(entry.Pattern) >= len(best.Pattern) {
			best = entry
		}
	}
	return best.Action
}

func (s *Stack) roleIn(layer Layer) *Role {
	i := slices.IndexFunc(layer.Roles, func(role Role) bool { return role.Name == s.Role })
	if i < 0 || s.Role == "" || layer.Untrusted {
		return nil
	}
	return &layer.Roles[i]
}

func (f *File) turnsArbiterOn() bool { return f.ArbiterMode == "safe" || f.ArbiterMode == "work" }

// MayLoosen reports whether the file holds anything that trust could put in force.
func (f *File) MayLoosen() bool {
	opensUp := len(f.Writable)+len(f.Allow)+len(f.Readable)+len(f.Roles)+len(f.Exceptions) > 0
	setsRescue := f.Uncommitted == "rescue" || f.Retention != Retention{}
	softens := slices.ContainsFunc(f.Actions, func(entry ActionEntry) bool { return entry.Action != "block" })
	return opensUp || setsRescue || softens || f.turnsArbiterOn()
}

// Settings is what the layers add up to, beside the actions.
type Settings struct {
	Writable, ProtectedBranches, NeverPush []string
	BlockUncommitted                       bool
	Retention                              Retention
	Exceptions                             []Exception

	ArbiterOff          bool
	ArbiterWork         bool
	Allow, DenyPatterns []string
	Readable            []string
	// WorkIsBarred means that a lock keeps a flag from choosing work mode.
	WorkIsBarred bool

	Role      string
	RoleWrite []string
	// RoleProblem says why the role is unknown or cannot be used, if so.
	RoleProblem string
}

// Settings returns what the layers add up to, within the organisation's locks.
func (s *Stack) Settings() Settings {
	all := s.joined()
	if len(s.Locked()) > 0 {
		s.holdToLocks(&all)
	}
	all.fillInstance(s.Instance)
	return all
}

// joined joins the lists; otherwise the later layer wins.
func (s *Stack) joined() Settings {
	all := Settings{Role: s.Role, Retention: Retention{defaultBytes, defaultAge}}
	defined := false
	for _, layer := range s.Layers {
		all.ProtectedBranches = append(all.ProtectedBranches, layer.ProtectedBranches...)
		all.NeverPush = append(all.NeverPush, layer.NeverPush...)
		all.DenyPatterns = append(all.DenyPatterns, layer.DenyPatterns...)
		all.BlockUncommitted = all.BlockUncommitted || layer.Uncommitted == "block"
		all.ArbiterOff = all.ArbiterOff || layer.ArbiterMode == "off"
		all.ArbiterWork = all.ArbiterWork && layer.ArbiterMode != "safe"
		all.Retention = all.Retention.under(layer.Retention, s.mayLoosen(layer))
		if s.mayLoosen(layer) {
			all.Writable, all.Allow = append(all.Writable, layer.Writable...), append(all.Allow, layer.Allow...)
			all.Readable = append(all.Readable, layer.Readable...)
			all.Exceptions = append(all.Exceptions, layer.Exceptions...)
			all.BlockUncommitted = all.BlockUncommitted && layer.Uncommitted != "rescue"
			all.ArbiterOff = all.ArbiterOff && !layer.turnsArbiterOn()
			all.ArbiterWork = all.ArbiterWork || layer.ArbiterMode == "work"
		}
		if role := s.roleIn(layer); role != nil {
			all.RoleWrite = append(all.RoleWrite, role.Write...)
			all.NeverPush = append(all.NeverPush, role.NeverPush...)
			defined = true
		}
	}
	if s.Role != "" && !defined {
		all.RoleProblem = s.whyUnknown()
	}
	return all
}

// ArbiterMode returns off, safe or work.
func (s Settings) ArbiterMode() string {
	switch {
	case s.ArbiterOff:
		return "off"
	case s.ArbiterWork:
		return "work"
	}
	return "safe"
}

func (s *Stack) whyUnknown() string {
	var names []string
	for _, layer := range s.Layers {
		for _, role := range layer.Roles {
			if role.Name == s.Role {
				const message = "the role %q is unknown until a person runs hookgen trust on %s, which defines it"
				return fmt.Sprintf(message, s.Role, layer.Path)
			}
			names = append(names, role.Name)
		}
	}
	if names == nil {
		return fmt.Sprintf("the role %q is unknown: no policy defines any role", s.Role)
	}
	return fmt.Sprintf("the role %q is unknown; the nearest is %q", s.Role, userfile.Nearest(s.Role, names))
}

const instancePlaceholder = "{instance}"

// fillInstance puts the agent's name into the role's globs. A name that cannot stand there leaves no glob at all.
func (s *Settings) fillInstance(name string) {
	for i, glob := range s.RoleWrite {
		if !strings.Contains(glob, instancePlaceholder) {
			continue
		}
		if problem := checkInstance(name); problem != "" {
			s.RoleWrite = nil
			s.RoleProblem = fmt.Sprintf("the role %q uses %s, and %s", s.Role, instancePlaceholder, problem)
			return
		}
		s.RoleWrite[i] = strings.ReplaceAll(glob, instancePlaceholder, name)
	}
}

// checkInstance refuses what could widen a glob, or lead out of its folder.
func checkInstance(name string) string {
	switch {
	case name == "":
		return "no --instance is given"
	case strings.Trim(name, ".") == "", name[0] == '~', strings.ContainsAny(name, `/\*?[]{},`):
		return fmt.Sprintf("the instance's name %q is not a plain file name", name)
	}
	return ""
}

// CheckIDs adds a problem for each action, exception or lock that names no rule.
func (s *Stack) CheckIDs(builtIn []string) {
	ids := slices.Clip(builtIn)
	for _, layer := range s.Layers {
		for _, own := range layer.Rules {
			if slices.Contains(builtIn, own.ID) {
				message := "the id " + own.ID + " belongs to a built-in rule"
				layer.Problems = append(layer.Problems, Problem{Path: layer.Path, Message: message})
			}
			ids = append(ids, own.ID)
		}
		layer.checkLocks(ids)
	}
	for _, layer := range s.Layers {
		entries := slices.Clip(layer.Actions)
		for _, role := range layer.Roles {
			entries = append(entries, role.Actions...)
		}
		for _, e := range layer.Exceptions {
			entries = append(entries, ActionEntry{Pattern: e.Rule, Line: e.Line})
		}
		for _, entry := range entries {
			if len(layer.Problems) < mostProblems && !slices.ContainsFunc(ids, entry.covers) {
				nearest := nearestID(entry.Pattern, ids)
				message := fmt.Sprintf("unknown rule %q; the nearest is %q", entry.Pattern, nearest)
				layer.Problems = append(layer.Problems, Problem{layer.Path, entry.Line, message})
			}
		}
	}
}

func nearestID(pattern string, ids []string) string {
	var candidates []string
	for _, id := range ids {
		pack, _, _ := strings.Cut(id, ".")
		candidates = append(candidates, id, pack+".*")
	}
	return userfile.Nearest(pattern, candidates)
}
