package policy

import (
	"fmt"
	"slices"
)

// A Default is a rule's id, and its action before any policy changes it.
type Default struct{ ID, Action string }

// Overruled returns the entries of later layers that a lock takes the effect from, in whole or in part.
func (s *Stack) Overruled(rules []Default) []Problem {
	var found []Problem
	for _, layer := range s.Layers {
		if layer.Organisation {
			continue
		}
		if len(layer.Locked) > 0 {
			const message = "locked has an effect only in the organisation's policy"
			found = append(found, Problem{layer.Path, layer.lines[keyLocked], message})
		}
		if len(s.Locked()) == 0 {
			continue
		}
		report := func(line int, key, what string) {
			message := fmt.Sprintf("%s cannot loosen %s: it is locked by %s", key, what, s.Organisation().Path)
			found = append(found, Problem{layer.Path, line, message})
		}
		for _, key := range s.overruledKeys(layer.File) {
			report(layer.lines[key], key, "this setting")
		}
		s.overruledActions(keyRules, layer.Actions, rules, report)
		for _, role := range layer.Roles {
			key, inRole := keyRoles+"."+role.Name, Stack{Layers: s.Layers, Role: role.Name}
			inRole.overruledActions(key+".rules", role.Actions, rules, report)
			if len(role.Write) > 0 && s.LocksRole(role.Name) {
				report(layer.lines[key+".write"], key+".write", "the role")
			}
		}
		for _, e := range layer.Exceptions {
			isRefused := func(r Default) bool { return e.Covers(r.ID) && s.Refuses(&e, r.ID) }
			if i := slices.IndexFunc(rules, isRefused); i >= 0 {
				report(e.Line, keyExcept, "rule "+rules[i].ID)
			}
		}
	}
	return found
}

// overruledActions reports each entry once, with the first locked rule that it would weaken.
func (s *Stack) overruledActions(key string, entries []ActionEntry, rules []Default, report func(int, string, string)) {
	for _, entry := range entries {
		weakens := func(r Default) bool {
			decides := entry.covers(r.ID) && mostSpecific(entries, r.ID) == entry.Action
			return decides && s.LocksRule(r.ID) && Strictness(entry.Action) < Strictness(s.lockedAction(r.ID, r.Action))
		}
		if i := slices.IndexFunc(rules, weakens); i >= 0 {
			report(entry.Line, fmt.Sprintf("%s.%q", key, entry.Pattern), "rule "+rules[i].ID)
		}
	}
}

func (s *Stack) overruledKeys(file *File) (keys []string) {
	alone := s.Floor()
	floor := alone.joined()
	add := func(key string, loosens bool) {
		if loosens && s.Locks(key) {
			keys = append(keys, key)
		}
	}
	add(KeyWritable, len(file.Writable) > 0)
	add(KeyAllow, len(file.Allow) > 0)
	add(KeyReadable, len(file.Readable) > 0)
	add(keyRescueSize, file.Retention.Bytes > 0 && file.Retention.Bytes < floor.Retention.Bytes)
	add(keyRescueAge, file.Retention.Age > 0 && file.Retention.Age < floor.Retention.Age)
	add(KeyMode, floor.ArbiterOff && file.turnsArbiterOn())
	add(KeyMode, floor.ArbiterMode() == "safe" && file.ArbiterMode == "work")
	if file.Uncommitted == "rescue" && floor.BlockUncommitted && s.LocksRule("fs.uncommitted") {
		keys = append(keys, keyUncommitted)
	}
	return keys
}
