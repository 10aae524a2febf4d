package rules

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/outside"
)

// An Action is what the guard does with a call.
type Action string

// The actions.
const (
	Pass  Action = "pass"
	Warn  Action = "warn" // it passes, and the user is told
	Ask   Action = "ask"
	Block Action = "block"
	// Off is the action of a rule that does not apply. No verdict has it.
	Off Action = "off"
)

// A Verdict is the guard's answer. For [Pass] the text fields are empty.
type Verdict struct {
	Action Action
	Rule   string // the rule's id
	Part   string // the offending command, as written
	Chain  string // the way to it through scripts and tasks, with files and lines
	Reason string // what would be lost
	Advice string // a way forward

	// Excepted lists the exceptions that lifted a rule for some part of the call.
	Excepted []Exception

	// LockedBy is the organisation's policy file when it locks this block, which no person can then lift.
	LockedBy string

	// Denied means that one of [Policy.DenyEntries] stops the call too.
	Denied bool

	// Outside lists what a call that is not blocked does beyond this machine.
	Outside []OutsideAction

	// Rescue lists the files to copy before a call that is not blocked goes on.
	Rescue []RescueFile
	// Worktree is the root of the agent's own checkout, or of its project outside git, or empty.
	Worktree string
	// Changes lists the real paths of the files and folders that such a call may make, change or remove.
	Changes []string
	// Destroys lists the files and folders that it names to delete or overwrite them.
	Destroys []string
	// Checkpoints lists the worktrees in which it may change any file: those that it stands in when
	// its effects are not all known, and one that it removes.
	Checkpoints []string
	// CheckpointReason names the first part of the call whose effects are not all known.
	CheckpointReason string

	withoutCopies func(paths []string, cause string) Verdict
}

// An OutsideAction is a push, a release, a deployment or another change to another host.
type OutsideAction = outside.Action

// A RescueFile is one that the call destroys and git could not bring back, or one that it edits.
type RescueFile struct {
	Path string
	// Required means that it is deleted or overwritten, so the call needs a copy to go on.
	Required bool
}

// Unrescued returns the verdict that stands when the files could not be copied: those at and below
// some paths, or with none all of them.
func (v Verdict) Unrescued(cause error, paths ...string) Verdict {
	if v.withoutCopies == nil {
		return v
	}
	var inner []string
	for _, path := range paths {
		inner = append(inner, machine.Inner(path))
	}
	if stricter := v.withoutCopies(inner, cause.Error()); stricter.Action != Pass {
		return stricter
	}
	return v
}

// Message returns the verdict in three lines.
func (v Verdict) Message() string {
	opening := map[Action]string{Warn: "Warning from", Ask: "Question from", Block: "Blocked by"}[v.Action]
	part := oneLine(v.Part, 200)
	if v.Chain != "" {
		part = oneLine(v.Chain, 400) + ": " + part
	}
	return fmt.Sprintf("%s Hookkit rule %s: %s\n%s\nInstead: %s",
		opening, oneLine(v.Rule, 100), part, oneLine(v.Reason, 600), oneLine(v.Advice, 400))
}

// oneLine makes text safe to show as a line of at most limit characters.
func oneLine(text string, limit int) string {
	text = text[:min(len(text), 8*limit)]
	line, length := make([]byte, 0, len(text)), 0
	parts := func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }
	for field := range strings.FieldsFuncSeq(text, parts) {
		if length > 0 && length < limit {
			line, length = append(line, ' '), length+1
		}
		for _, r := range field {
			if length++; length > limit {
				return string(line) + "…"
			}
			line = utf8.AppendRune(line, r)
		}
	}
	return string(line)
}
