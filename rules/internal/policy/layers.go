package policy

import (
	"cmp"
	"slices"
	"strings"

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
