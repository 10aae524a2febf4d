// Package suggest turns past dialogs and blocks into entries for a policy. Every count comes from judging the
// calls again with that one entry in force, against the files as they are now.
package suggest

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/rules"
)

// A Kind is the part of a policy that a suggestion is for.
type Kind string

// The kinds.
const (
	Allow    Kind = "allow"
	Readable Kind = "readable"
	Except   Kind = "except"
	Mode     Kind = "mode"
)

// A Suggestion is an entry for a policy, and the dialogs or blocks that it would have saved.
type Suggestion struct {
	Kind Kind `json:"kind"`
	// Rule is an allow rule, a readable glob, the id of the rule that an exception lifts
	// for Command, or the setting of work mode.
	Rule    string `json:"rule"`
	Command string `json:"command,omitempty"`
	Count   int    `json:"count"`
	Shape   string `json:"shape,omitempty"`
}

// Addition returns the entry of any kind but Mode.
func (s Suggestion) Addition() rules.Addition {
	if s.Kind == Readable {
		return rules.Addition{Readable: s.Rule}
	}
	return rules.Addition{Rule: s.Rule, Command: s.Command}
}

// From returns what would have saved more than one of the dialogs, or of the blocks that a person let through,
// most frequent first. What work mode would have saved comes last.
// It judges each call at most four times, and tells progress how many are done.
func From(dialogs, letThrough []Call, progress func(done int)) []Suggestion {
	groups, savedByWork := map[string]*group{}, 0
	for i, call := range dialogs {
		progress(i)
		decision := call.Policy.Arbitrate(call.Event, rules.ArbiterOptions{})
		if decision.Allow {
			continue
		}
		if call.Policy.Arbitrate(call.Event, rules.ArbiterOptions{Work: true}).Allow {
			savedByWork += call.Count
		}
		own := Suggestion{Kind: Allow, Rule: decision.NarrowestRule, Shape: decision.Shape}
		widest := decision.WidestRule
		if decision.Readable != "" {
			own, widest = Suggestion{Kind: Readable, Rule: decision.Readable}, decision.Readable
		}
		if own.Rule != "" {
			groups[widest] = cmp.Or(groups[widest], &group{})
			groups[widest].add(call, own)
		}
	}
	var offered []Suggestion
	for _, g := range groups {
		progress(len(dialogs))
		if g.Rule != "" {
			g.Count += saved(g.unsaved, g.Addition(), isApproved)
			offered = append(offered, g.Suggestion)
		}
	}
	all := slices.DeleteFunc(append(offered, exceptions(letThrough)...), func(s Suggestion) bool {
		return s.Count < 2 || !isFitToKeep(s.Rule+" "+s.Command)
	})
	slices.SortFunc(all, func(a, b Suggestion) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Command, b.Command))
	})
	if savedByWork > 0 {
		all = append(all, Suggestion{Kind: Mode, Rule: `mode = "work"`, Count: savedByWork})
	}
	return all
}

// isFitToKeep is false for text that is long, holds a secret, or would not show as it is.
func isFitToKeep(text string) bool {
	const longest = 300
	isUnprintable := func(r rune) bool { return !unicode.IsPrint(r) }
	return secret.Redact(text, longest) == text && !strings.ContainsFunc(text, isUnprintable)
}

// A group is the dialogs that one entry could save, and the narrowest such entry.
type group struct {
	Suggestion
	// unsaved are those that their own entry does not save, such as a call that runs the program
	// twice. The group's may, but they must not widen it.
	unsaved []Call
}

func (g *group) add(call Call, own Suggestion) {
	if saved([]Call{call}, own.Addition(), isApproved) == 0 {
		g.unsaved = append(g.unsaved, call)
		return
	}
	own.Rule, own.Count = covering(cmp.Or(g.Rule, own.Rule), own.Rule), g.Count+call.Count
	g.Suggestion = own
}

func isApproved(c Call) bool { return c.Policy.Arbitrate(c.Event, rules.ArbiterOptions{}).Allow }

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

// A Call is a tool call of the past, and how often it was made.
type Call struct {
	Event  *hookkit.Event
	Policy *rules.Policy
	Count  int
}

// Event rebuilds a record's request, as far as the record keeps it.
func Event(r journal.Record) *hookkit.Event {
	tool := hookkit.Tool{Name: r.Tool}
	switch {
	case r.Tool == "Bash" || r.Tool == "Monitor" || r.Tool == "PowerShell":
		tool.Command = r.Command
	case r.Tool == "WebFetch":
		tool.URL = r.Command
	case strings.HasPrefix(r.Command, "{"):
		tool.Input = r.Command
	default:
		tool.Path = r.Command
	}
	return &hookkit.Event{Name: hookkit.PreToolUse, PermissionMode: "default", CWD: r.CWD, Tool: tool}
}

// saved counts the calls that would get through with an addition to their policy.
func saved(calls []Call, addition rules.Addition, getsThrough func(Call) bool) (total int) {
	for _, call := range calls {
		var err error
		if call.Policy, err = call.Policy.With(addition); err == nil && getsThrough(call) {
			total += call.Count
		}
	}
	return total
}
