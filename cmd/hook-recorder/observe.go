package main

import (
	"example.com/hookkit/cmd/internal/rescue"
	"example.com/hookkit/cmd/internal/rescue/change"
	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/hookkit"
)

// observe records what a call has changed, and tells the person and the model of a loss.
func (r *recorder) observe(event *hookkit.Event, reply hookkit.Reply) hookkit.Reply {
	if !isAfterCall(event) || event.Tool.Name == "" {
		return reply
	}
	seen := rescue.After(r.Dir(), r.CallKey(event))
	if len(change.Told(seen.Losses)) == 0 {
		return reply
	}
	notice := terminal.SafeLines(change.Notice(seen.Losses, r.Dir().Hookgen("undo", seen.ID)))
	return reply.WithWarning(notice).WithContext(notice)
}
