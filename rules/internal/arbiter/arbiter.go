// Package arbiter decides whether a call can run without a dialog.
//
// It relies only on complete effects, on the user's own rules and, in work mode, on the kind of work
// that a description claims. It never approves what those rules, read as the client reads them, would hold.
package arbiter

import (
	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/arbiter/permission"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/policy"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// A Request is one call that waits for permission.
type Request struct {
	// Likely is the call as the guard reads it, and Exact has a hole for every guess.
	Likely, Exact *tool.Script
	// Tool is the call as the client sent it, which the user's rules are about.
	Tool        hookkit.Tool
	Permissions permission.Set
	Policy      *policy.Settings
	// Planning means that nothing may change, whatever the user has allowed.
	Planning bool
	// Waived means that a person has let this very call through.
	Waived bool
	// ConcernsHooks reports whether a write may change a file that registers hooks with a client, or switches them.
	ConcernsHooks func(effect.Effect, place.Target) bool
}

// An Examination answers questions about a request.
type Examination struct {
	Request
	places                  *place.Map
	shell                   permission.Shell
	heldReads, allowedReads permission.PathRules
	dependencies            []place.Pattern // resolved when a read first leaves the project
	inWorkMode              bool
	// judged is the part that was looked at last, and so the one that an objection is about.
	judged *word.Command
	// These count what a rescue would have to keep.
	keptFiles int
	keptBytes int64
}

// Examine starts on a request.
func Examine(r Request) *Examination {
	places := r.Exact.Places
	return &Examination{
		Request: r, places: places, shell: permission.ShellOf(r.Tool),
		heldReads:    r.Permissions.Hold.Paths(places, permission.ReadTools),
		allowedReads: r.Permissions.Allow.Paths(places, permission.ReadTools),
	}
}
