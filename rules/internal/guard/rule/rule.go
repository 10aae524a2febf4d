// Package rule defines what a guard rule is and what it can see.
package rule

import (
	"slices"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

// A Rule is one reason to stop a tool call. Its examples are its tests and its
// documentation; they assume the machine of fixtures/cases/README.md.
type Rule struct {
	ID string // pack.name
	// Reason says what would be lost.
	Reason string
	// Advice says what to do, and Instead is a command for it that the guard passes.
	Advice, Instead string
	// Off rules apply only when a policy turns them on.
	Off bool

	// A rule matches in any of four ways. Uses lists command lines as data.
	// Command is asked about each run of Programs, or of every program when
	// that is empty. File is asked about each file that a call changes, and
	// Read about each that it prints or copies, before the name is resolved.
	Uses     []Use
	Programs string
	Command  func(*Call, *word.Command) Finding
	File     func(*Call, effect.Effect, place.Target) Finding
	Read     func(*Call, effect.Effect) Finding

	Block, Pass []string
}

// A Finding is a rule's answer. The zero value means that it has no objection.
type Finding struct {
	Matched bool
	// Detail is a sentence about this case, such as which files are at risk.
	Detail string
}

// When returns a finding with no detail.
func When(matched bool) Finding { return Finding{Matched: matched} }

// Because returns a match.
func Because(detail string) Finding { return Finding{Matched: true, Detail: detail} }

// Concerns reports whether Judge can match a program at all.
func (r *Rule) Concerns(program string) bool {
	return r.Command != nil && (r.Programs == "" || word.Listed(r.Programs, program)) ||
		slices.ContainsFunc(r.Uses, func(use Use) bool { return word.Listed(use.Tool.Names, program) })
}

// Judge applies the parts of the rule that look at commands.
func (r *Rule) Judge(call *Call, cmd *word.Command) Finding {
	for i := range r.Uses {
		if r.Uses[i].Matches(cmd) {
			return When(true)
		}
	}
	if r.Command != nil && (r.Programs == "" || cmd.Is(r.Programs)) {
		return r.Command(call, cmd)
	}
	return Finding{}
}
