package rules

import (
	"fmt"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/policy"
)

// Withheld describes each way in which the project's policy would loosen the guard or the arbiter if it were trusted.
func (p *Policy) Withheld() []string {
	i := slices.IndexFunc(p.stack.Layers, func(layer policy.Layer) bool { return layer.Untrusted && layer.MayLoosen() })
	if i < 0 {
		return nil
	}
	trusting := *p
	trusting.stack.Layers = slices.Clone(p.stack.Layers)
	trusting.stack.Layers[i].Untrusted = false
	file, then := p.stack.Layers[i].File, trusting.stack.Settings()

	var changes []string
	add := func(applies bool, change string) {
		if applies {
			changes = append(changes, change)
		}
	}
	for r, builtIn := range p.rules() {
		now, trusted := p.stack.Action(r.ID, string(builtIn)), trusting.stack.Action(r.ID, string(builtIn))
		if policy.Strictness(trusted) < policy.Strictness(now) {
			add(true, fmt.Sprintf("rule %s: %s becomes %s", r.ID, now, trusted))
		}
	}
	for i := range file.Exceptions {
		add(true, "exception: "+describeException(&file.Exceptions[i]).String())
	}
	addList := func(key string, items []string, meaning string) {
		add(len(items) > 0 && !p.stack.Locks(key), meaning+": "+strings.Join(items, ", "))
	}
	addList(policy.KeyWritable, file.Writable, "writable, where deletes are free")
	addList(policy.KeyReadable, file.Readable, "readable, where reads need no dialog")
	addList(policy.KeyAllow, file.Allow, "allow, which is approved without a dialog")
	add(p.settings.BlockUncommitted && !then.BlockUncommitted, "uncommitted: block becomes rescue")
	kept, less := p.settings.Retention, then.Retention
	add(less.Bytes < kept.Bytes, fmt.Sprintf("rescue_size: %d bytes become %d", kept.Bytes, less.Bytes))
	add(less.Age < kept.Age, fmt.Sprintf("rescue_age: %v becomes %v", kept.Age, less.Age))
	mode := p.settings.ArbiterMode()
	add(mode != then.ArbiterMode(), "arbiter mode: "+mode+" becomes "+then.ArbiterMode())
	for _, role := range file.Roles {
		add(!p.stack.LocksRole(role.Name), fmt.Sprintf("role %s may write: %q", role.Name, role.Write))
		for _, entry := range role.Actions {
			add(true, fmt.Sprintf("role %s: rule %s becomes %s", role.Name, entry.Pattern, entry.Action))
		}
	}
	return changes
}
