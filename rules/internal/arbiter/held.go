package arbiter

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// heldBy returns an ask or deny rule that matches any part of the request, or "".
func (x *Examination) heldBy() string {
	hold, tool := x.Permissions.Hold, x.Tool
	if len(hold) == 0 {
		return ""
	}
	held := hold.ForTool(tool, true)
	for _, cmd := range slices.Concat(x.Exact.Commands, x.Exact.Noted) {
		held = cmp.Or(held, hold.Holding(x.shell, cmd))
	}
	if held != "" || len(x.heldReads) == 0 {
		return held
	}
	if tool.Path != "" {
		held = x.heldReads.Covering(x.toolPath(tool.Path))
	}
	for _, file := range x.Exact.Call.Files {
		if file.Kind.Writes() {
			held = cmp.Or(held, x.heldReads.Covering(x.toolPath(file.Path)))
		}
	}
	// Any argument of a program that is not known may be a file that it reads.
	for _, cmd := range x.ownCommands() {
		words, isRead := slices.Clone(cmd.Args), cmd.Remote == nil && !x.Likely.Use(cmd).TakesText()
		for _, redirect := range cmd.Redirects {
			words = append(words, redirect.File)
		}
		for _, word := range words {
			if isRead {
				held = cmp.Or(held, x.heldPath(cmd, word.Tail(strings.LastIndexAny(word.Text, "=:@")+1), false))
			}
		}
	}
	for _, e := range x.effects() {
		if !e.Kind.Writes() && e.Recursive {
			held = cmp.Or(held, x.heldPath(e.Command, e.File, true))
		}
	}
	return held
}

func (x *Examination) heldPath(cmd *word.Command, w word.Word, recursive bool) string {
	if !cmd.Path(w).Known() || w.Text == "" {
		return ""
	}
	places := x.Likely.Places
	names, _ := places.Expand(cmd.Path(w))
	for _, name := range names {
		resolved := machine.RealPath(places.Facts, name)
		if held := x.heldReads.Covering(resolved); held != "" {
			return held
		}
		if held := x.heldReads.Below(places.Facts, resolved); held != "" && recursive {
			return held
		}
	}
	return ""
}
