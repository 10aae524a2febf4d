package policy

import (
	"fmt"
	"slices"
)

// A policy's keys, by the dotted names that an entry of locked gives them.
const (
	keyRules       = "guard.rules"
	keyOwnRules    = "guard.rule"
	keyExcept      = "guard.except"
	KeyWritable    = "guard.writable"
	keyProtected   = "guard.protected_branches"
	keyNeverPush   = "guard.never_push"
	keyUncommitted = "guard.uncommitted"
	keyRescueSize  = "guard.rescue_size"
	keyRescueAge   = "guard.rescue_age"
	KeyMode        = "arbiter.mode"
	KeyAllow       = "arbiter.allow"
	KeyReadable    = "arbiter.readable"
	keyRoles       = "roles"
	keyLocked      = "locked"
)

const writeFence = "role.write-fence"

func lockableKeys() []string {
	return []string{
		keyRules, keyOwnRules, keyExcept, KeyWritable, keyProtected, keyNeverPush, keyUncommitted, keyRescueSize,
		keyRescueAge, KeyMode, KeyAllow, KeyReadable, "arbiter.deny_patterns", keyRoles,
	}
}

// Organisation returns the organisation's policy, or nil.
func (s *Stack) Organisation() *File {
	if len(s.Layers) == 0 || !s.Layers[0].Organisation {
		return nil
	}
	return s.Layers[0].File
}

// Locked returns the organisation's locks. A broken file locks everything, since what it meant to lock is unknown.
func (s *Stack) Locked() []string {
	switch file := s.Organisation(); {
	case file == nil:
		return nil
	case len(file.Problems) > 0:
		return []string{"*"}
	default:
		return file.Locked
	}
}

// Locks reports whether an entry of locked covers a name.
func (s *Stack) Locks(name string) bool {
	return slices.ContainsFunc(s.Locked(), func(lock string) bool { return ActionEntry{Pattern: lock}.covers(name) })
}

// LocksRule reports whether a rule is locked, by its id or by a key that would mean nothing without it.
func (s *Stack) LocksRule(id string) bool {
	if len(s.Locked()) == 0 {
		return false
	}
	defines := func(layer Layer) bool {
		return slices.ContainsFunc(layer.Rules, func(own OwnRule) bool { return own.ID == id })
	}
	isOwn := defines(s.Layers[0])
	if !isOwn && slices.ContainsFunc(s.Layers[1:], defines) {
		return false // a later layer's rule is that layer's business
	}
	if role := s.roleIn(s.Layers[0]); role != nil && s.Locks(keyRoles) && role.reliesOn(id) {
		return true
	}
	switch {
	case s.Locks(id), s.Locks(keyRules):
		return true
	case isOwn:
		return s.Locks(keyOwnRules)
	case id == "git.protected-branch":
		return s.Locks(keyProtected)
	case id == "git.never-push":
		return s.Locks(keyNeverPush)
	}
	return id == "fs.uncommitted" && s.Locks(keyUncommitted)
}

func (r *Role) reliesOn(id string) bool {
	limitsPushes := id == "git.never-push" && len(r.NeverPush) > 0
	return id == writeFence || limitsPushes || mostSpecific(r.Actions, id) != ""
}

// LocksRole reports whether later layers can add nothing to what a role may write.
func (s *Stack) LocksRole(name string) bool {
	isLocked := s.Locks(keyRoles) || s.Locks(writeFence) || s.Locks(keyRules)
	return isLocked && slices.ContainsFunc(s.Organisation().Roles, func(role Role) bool { return role.Name == name })
}

// Refuses reports whether a lock keeps an exception from lifting a rule. The organisation's own exceptions stand.
func (s *Stack) Refuses(e *Exception, id string) bool {
	return (s.LocksRule(id) || s.Locks(keyExcept)) && e.Path != s.Organisation().Path
}

// Floor returns the organisation's layer alone, with every rule off that it does not lock. There must be one.
func (s *Stack) Floor() Stack {
	floor := Stack{Layers: s.Layers[:1:1], Instance: s.Instance, onlyLocked: true}
	if s.roleIn(s.Layers[0]) != nil {
		floor.Role = s.Role
	}
	return floor
}

// lockedAction returns the least that becomes of a locked rule. Anyone can pick a role, so a role only tightens it.
func (s *Stack) lockedAction(id, action string) string {
	floor := s.Floor()
	inRole := floor.layered(id, action)
	floor.Role = ""
	return stricter(inRole, floor.layered(id, action))
}

func stricter(a, b string) string {
	if Strictness(a) > Strictness(b) {
		return a
	}
	return b
}

// holdToLocks takes back what later layers have loosened of the locked keys.
func (s *Stack) holdToLocks(all *Settings) {
	alone := s.Floor()
	floor := alone.joined()
	// The organisation's items come first in each list.
	cut := func(isLocked bool, list *[]string, own []string) {
		if isLocked {
			*list = (*list)[:min(len(*list), len(own))]
		}
	}
	cut(s.Locks(KeyWritable), &all.Writable, floor.Writable)
	cut(s.Locks(KeyAllow), &all.Allow, floor.Allow)
	cut(s.Locks(KeyReadable), &all.Readable, floor.Readable)
	cut(s.LocksRole(s.Role), &all.RoleWrite, floor.RoleWrite)
	if s.LocksRule("fs.uncommitted") {
		all.BlockUncommitted = all.BlockUncommitted || floor.BlockUncommitted
	}
	if s.Locks(keyRescueSize) {
		all.Retention.Bytes = max(all.Retention.Bytes, floor.Retention.Bytes)
	}
	if s.Locks(keyRescueAge) {
		all.Retention.Age = max(all.Retention.Age, floor.Retention.Age)
	}
	if s.Locks(KeyMode) {
		all.ArbiterOff = all.ArbiterOff || floor.ArbiterOff
		all.ArbiterWork = all.ArbiterWork && floor.ArbiterWork
		all.WorkIsBarred = !floor.ArbiterWork
	}
}

// checkLocks adds a problem for each entry of locked that names neither a key nor a rule.
func (f *File) checkLocks(ids []string) {
	for _, lock := range f.Locked {
		names := slices.Concat(ids, lockableKeys())
		if !slices.ContainsFunc(names, ActionEntry{Pattern: lock}.covers) {
			message := fmt.Sprintf("locked: unknown key or rule %q; the nearest is %q", lock, nearestID(lock, names))
			f.Problems = append(f.Problems, Problem{f.Path, f.lines[keyLocked], message})
		}
	}
}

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
