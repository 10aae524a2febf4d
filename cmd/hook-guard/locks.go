package main

import (
	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules"
)

// keepLocks is all that a guard does while another covers the call. The environment
// says that one does, and the organisation's locks must not rest on that.
func (g *guard) keepLocks(event *hookkit.Event) (hookkit.Reply, error) {
	policy := rules.Load(g.leastOptions(event))
	if len(policy.Organisation().Locked) == 0 {
		return hookkit.Reply{}, nil
	}
	switch verdict, err := policy.Guard(event); {
	case err != nil:
		return hookkit.Reply{}, err
	case verdict.LockedBy != "":
		return hookkit.Block(lockedMessage(verdict)), nil
	}
	return hookkit.Reply{}, nil
}

func lockedMessage(verdict rules.Verdict) string {
	return verdict.Message() + "\nThe organisation locks this rule in " + verdict.LockedBy + "."
}
