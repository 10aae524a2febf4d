package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/rescue"
	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/rules"
)

func (g *guard) sessions(event *hookkit.Event) rules.Sessions {
	agent := func() archive.Agent { return g.agent(event) }
	return rescue.Sessions{Archive: archive.Archive{Dir: g.Dir()}, Agent: agent}
}

func (g *guard) agent(event *hookkit.Event) archive.Agent {
	return archive.Agent{
		Instance: g.Log(event).Instance, Session: event.SessionID, Run: g.Run, Client: g.Process(),
	}
}

// rescue saves what the call may change. It returns the verdict that then stands, and what the person
// has to be told.
func (g *guard) rescue(
	event *hookkit.Event, policy *rules.Policy, verdict rules.Verdict,
) (rules.Verdict, string) {
	if verdict.CheckpointReason != "" {
		verdict.Checkpoints = append(verdict.Checkpoints, g.AddedFolders(event)...)
	}
	// The client waits for the entry that saves these same files, and obeys it if that fails.
	isEcho := func() bool {
		return g.OtherClient() != "" && g.IsEcho(event, "keep", fmt.Sprint(verdict.Changes, verdict.Checkpoints))
	}
	if len(verdict.Changes)+len(verdict.Destroys)+len(verdict.Checkpoints) == 0 || isEcho() {
		return verdict, ""
	}
	a, call := archive.In(g.Dir(), policy), g.describe(event, verdict)
	call.Project = policy.Project()
	saved := rescue.Before(a, call)
	if paths := slices.Sorted(maps.Keys(saved.Unsaved)); paths != nil {
		verdict = verdict.Unrescued(errors.New(saved.Unsaved[paths[0]]), paths...)
		if verdict.Action == rules.Block {
			return verdict, ""
		}
	}
	if saved.HasCopy {
		g.Record(event, journal.Record{Kind: journal.Rescue, Reason: "hookgen undo " + saved.ID})
	}
	return verdict, saved.Warning(a, call)
}

func (g *guard) describe(event *hookkit.Event, verdict rules.Verdict) rescue.Call {
	const longestCommand = 500
	call := rescue.Call{
		Checkpoints: verdict.Checkpoints, Changes: slices.Concat(verdict.Changes, verdict.Destroys),
		Destroys: verdict.Destroys,
	}
	tool := event.Tool
	call.Worktree, call.Agent, call.Foreseen = verdict.Worktree, g.agent(event), verdict.Destroys != nil
	if slices.Contains([]string{"Edit", "MultiEdit", "NotebookEdit", "apply_patch"}, tool.Name) {
		call.Kind = archive.Edit
	}
	// What goes on in the background does its work after its end is reported.
	if tool.Name != "Monitor" && !gjson.Get(tool.Input, "run_in_background").Bool() {
		call.Key = g.CallKey(event)
	}
	words := []string{tool.Name}
	for _, path := range verdict.Changes { // a patch names its files only in its text
		words = append(words, disk.Relative(verdict.Worktree, path))
	}
	if tool.Path != "" {
		words = []string{tool.Name, tool.Path}
	}
	call.Command = secret.Redact(cmp.Or(tool.Source(), strings.Join(words, " ")), longestCommand)
	return call
}
