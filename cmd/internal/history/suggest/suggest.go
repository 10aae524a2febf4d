// Package suggest turns past dialogs and blocks into entries for a policy. Every count comes from judging the
// calls again with that one entry in force, against the files as they are now.
package suggest

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"example.com/hookkit/cmd/internal/history/redact"
	"example.com/hookkit/rules"
)

// A Kind is the part of a policy that a suggestion is for.
type Kind string

// The kinds.
const (
	Allow  Kind = "allow"
	Except Kind = "except"
	Mode   Kind = "mode"
)

// A Suggestion is an entry for a policy, and the dialogs or blocks that it would have saved.
type Suggestion struct {
	Kind Kind `json:"kind"`
	// Rule is an allow rule, the id of the rule that an exception lifts for Command, or the setting of work mode.
	Rule    string `json:"rule"`
	Command string `json:"command,omitempty"`
	Count   int    `json:"count"`
	Shape   string `json:"shape,omitempty"`
}

// Addition returns the entry of an allow rule or an exception.
func (s Suggestion) Addition() rules.Addition {
	return rules.Addition{Rule: s.Rule, Command: s.Command}
}

// From returns what would have saved more than one of the dialogs, or of the blocks that a person let through,
// most frequent first. What work mode would have saved comes last.
func From(dialogs, letThrough []Call) []Suggestion {
	rulesOffered, stillAsked := allowRules(dialogs)
	all := slices.DeleteFunc(append(rulesOffered, exceptions(letThrough)...), func(s Suggestion) bool {
		return s.Count < 2 || !isFitToKeep(s.Rule+" "+s.Command)
	})
	slices.SortFunc(all, func(a, b Suggestion) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Command, b.Command))
	})
	if n := count(stillAsked, func(c Call) bool { return c.decide(rules.ArbiterOptions{Work: true}).Allow }); n > 0 {
		all = append(all, Suggestion{Kind: Mode, Rule: `mode = "work"`, Count: n})
	}
	return all
}

// isFitToKeep is false for text that is long, holds a secret, or would not show as it is.
func isFitToKeep(text string) bool {
	const longest = 300
	isUnprintable := func(r rune) bool { return !unicode.IsPrint(r) }
	return redact.Text(text, longest) == text && !strings.ContainsFunc(text, isUnprintable)
}

func allowRules(dialogs []Call) (offered []Suggestion, stillAsked []Call) {
	type group struct {
		shape, rule string
		calls       []Call
	}
	groups := map[string]group{}
	for _, call := range dialogs {
		decision := call.decide(rules.ArbiterOptions{})
		if decision.Allow {
			continue
		}
		stillAsked = append(stillAsked, call)
		// A call that its own rule would not save must not widen the rule of the others.
		if own := decision.NarrowestRule; own != "" && saved([]Call{call}, rules.Addition{Rule: own}, isApproved) > 0 {
			g := groups[decision.WidestRule]
			groups[decision.WidestRule] = group{
				decision.Shape, covering(cmp.Or(g.rule, own), own), append(g.calls, call),
			}
		}
	}
	for _, g := range groups {
		s := Suggestion{Kind: Allow, Rule: g.rule, Shape: g.shape}
		// The rule may also save a call that runs its program twice, or under another spelling.
		program, _, _ := strings.Cut(g.shape, " ")
		candidates := slices.DeleteFunc(slices.Clone(stillAsked), func(c Call) bool {
			return !strings.Contains(c.Event.Tool.Name+" "+c.Event.Tool.Command, program)
		})
		s.Count = saved(candidates, s.Addition(), isApproved)
		offered = append(offered, s)
	}
	return offered, stillAsked
}

func isApproved(c Call) bool { return c.decide(rules.ArbiterOptions{}).Allow }

// covering returns the narrowest rule that covers two rules for one shape.
func covering(a, b string) string {
	if a == b {
		return a
	}
	first, second := strings.Fields(strings.TrimSuffix(a, ")")), strings.Fields(strings.TrimSuffix(b, ")"))
	same := 0
	for same < min(len(first), len(second)) && first[same] == second[same] {
		same++
	}
	return strings.Join(first[:same], " ") + " *)"
}

func exceptions(letThrough []Call) (offered []Suggestion) {
	groups := map[rules.Addition][]Call{}
	for _, call := range letThrough {
		verdict, err := call.Policy.Guard(call.Event)
		// A star would be a wildcard, and lifting self-protection would hand the agent every other rule.
		isFit := verdict.Part != "" && !strings.Contains(verdict.Part, "*") && !strings.HasPrefix(verdict.Rule, "self.")
		if err == nil && verdict.Action == rules.Block && isFit {
			addition := rules.Addition{Rule: verdict.Rule, Command: verdict.Part}
			groups[addition] = append(groups[addition], call)
		}
	}
	for addition, calls := range groups {
		n := saved(calls, addition, func(c Call) bool {
			verdict, err := c.Policy.Guard(c.Event)
			return err == nil && verdict.Action != rules.Block
		})
		offered = append(offered, Suggestion{Kind: Except, Rule: addition.Rule, Command: addition.Command, Count: n})
	}
	return offered
}
