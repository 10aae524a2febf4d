package rules

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/catalog"
	"example.com/hookkit/rules/internal/guard/fs"
	"example.com/hookkit/rules/internal/guard/git"
	"example.com/hookkit/rules/internal/guard/role"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/guard/secrets"
	"example.com/hookkit/rules/internal/guard/self"
	"example.com/hookkit/rules/internal/policy"
)

// An ownRule is a rule from a policy file.
type ownRule struct {
	rule.Text
	defined *policy.OwnRule
	source  string
}

func (p *Policy) addOwnRules() {
	for _, layer := range p.stack.Layers {
		for i := range layer.Rules {
			own := &layer.Rules[i]
			r := rule.Text{
				ID: own.ID, Reason: cmp.Or(own.Reason, "The policy forbids this command."), Instead: own.Instead,
				Action: own.Action, Block: own.Block, Pass: own.Pass,
			}
			if own.Instead == "" {
				r.Advice = "Ask the user"
			}
			p.own = append(p.own, ownRule{r, own, layer.Path})
		}
	}
}

// checks yields the built-in rules that have code to run. Of two that match, the earlier is reported.
func checks(yield func(*rule.Rule) bool) {
	for _, pack := range [...][]*rule.Rule{self.Rules, secrets.Rules, fs.Rules, git.Rules, role.Rules} {
		for _, r := range pack {
			if !yield(r) {
				return
			}
		}
	}
}

// rules returns every rule: the own ones, the checks, and those that the descriptions name.
func (p *Policy) rules() []*rule.Text {
	all := make([]*rule.Text, 0, len(p.own)+80)
	for i := range p.own {
		all = append(all, &p.own[i].Text)
	}
	for r := range checks {
		all = append(all, &r.Text)
	}
	return append(all, catalog.All.Rules()...)
}

func builtInIDs() (ids []string) {
	for _, r := range new(Policy).rules() {
		ids = append(ids, r.ID)
	}
	return ids
}

// ownAction is a rule's action before any layer changes it.
func ownAction(r *rule.Text) string { return cmp.Or(r.Action, string(Block)) }

func (p *Policy) action(r *rule.Text) Action { return Action(p.stack.Action(r.ID, ownAction(r))) }

// A Rule describes one of the guard's rules.
type Rule struct {
	ID     string `json:"id"`
	Action Action `json:"action"`
	Reason string `json:"reason"`
	Advice string `json:"advice"`
	// Instead is a command for the advice, which the guard passes.
	Instead string `json:"instead"`
	// Block and Pass are examples.
	Block []string `json:"block"`
	Pass  []string `json:"pass"`
	// Source is the policy file that defines it, or "" for a built-in rule.
	Source string `json:"source,omitempty"`
	// Tool is set for a rule about named tools. Each of its examples is a tool's name, a space and the input as JSON.
	Tool string `json:"tool,omitempty"`
	// Locked means that the organisation's policy lets no later layer loosen it.
	Locked bool `json:"locked,omitempty"`
	// Exceptions are those in force.
	Exceptions []Exception `json:"exceptions,omitempty"`
}

// Rules returns the rules, grouped by pack.
func (p *Policy) Rules() []Rule {
	var all []Rule
	for _, r := range p.rules() {
		described := Rule{
			ID: r.ID, Action: p.action(r), Reason: r.Reason, Advice: r.Advice, Instead: r.Instead,
			Block: append([]string{}, r.Block...), Pass: append([]string{}, r.Pass...),
			Exceptions: p.exceptionsTo(r.ID), Locked: p.stack.LocksRule(r.ID),
		}
		if len(all) < len(p.own) {
			described.Source, described.Tool = p.own[len(all)].source, p.own[len(all)].defined.Tool
		}
		all = append(all, described)
	}
	slices.SortStableFunc(all, func(a, b Rule) int { return strings.Compare(pack(a.ID), pack(b.ID)) })
	return all
}

func pack(id string) string {
	name, _, _ := strings.Cut(id, ".")
	return name
}
