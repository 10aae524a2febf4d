package main

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/hookenv"
	"example.com/hookkit/cmd/internal/state/atomicfile"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/hookkit/userfile"
)

// mask returns the reply with the secrets hidden in what a tool returned. Where the client takes no
// other output, it tells the person which secrets the model has read.
func (r *recorder) mask(event *hookkit.Event, reply hookkit.Reply) hookkit.Reply {
	if !isAfterCall(event) || r.repeatsInput(event.Tool.Name) {
		return reply
	}
	result, isReplaceable := client.Named(cmp.Or(r.OtherClient(), client.Claude.Name)).Result(event)
	const longestAnswer = 4096
	known := secret.Ambient()
	if len(result.Raw) <= longestAnswer {
		printed := cmp.Or(result.Str, result.Get("stdout").Str, result.Get("output").Str)
		known = known.Answering(event.Tool.Source(), printed)
	}
	masked, names := known.MaskJSON(result.Raw)
	// Only the shells' responses are the client's own word on a path.
	if event.Tool.Source() != "" && strings.Contains(result.Raw, "persistedOutputPath") {
		r.maskFile(event, result.Get("persistedOutputPath").Str)
	}
	if names == nil || !r.masks(event) {
		return reply
	}
	if isReplaceable {
		return reply.WithOutput(masked)
	}
	slices.Sort(names)
	notice := "Rotate " + strings.Join(slices.Compact(names), ", ") +
		": Hookkit could not mask this call's output, so the model has read it."
	r.Record(event, journal.Record{Kind: journal.Warn, Rule: secret.MaskRule, Reason: notice})
	return reply.WithWarning(notice)
}

// repeatsInput reports whether the model reads no more of a tool's result than it or the person
// wrote.
func (r *recorder) repeatsInput(tool string) bool {
	switch tool {
	case "Edit", "MultiEdit", "Write", "NotebookEdit":
		return r.OtherClient() == "" // others show the lines around the change
	case "AskUserQuestion", "ExitPlanMode", "TodoWrite":
		return true
	}
	return false
}

// maskFile masks the client's copy of a long output, of which the payload has only the start.
func (r *recorder) maskFile(event *hookkit.Event, file string) {
	const largest = 32 << 20 // beyond it, each read of the file is still masked
	if data, err := userfile.Read(file, largest); err == nil && filepath.IsAbs(file) {
		if masked, names := secret.Ambient().Mask(string(data)); names != nil && r.masks(event) {
			_ = atomicfile.Write(file, []byte(masked))
		}
	}
}

// masks reports whether masking is on. One rule stands for the masks and for the block on writing
// one back, so the guard is tried with such a write: it knows the layers, the trust and the locks,
// and this program need not link them. In doubt, masking is on.
func (r *recorder) masks(event *hookkit.Event) bool {
	if r.StandsAside(event) {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	self, _ := os.Executable()
	guard := exec.CommandContext(ctx, filepath.Join(filepath.Dir(self), "hook-guard"),
		"--run", "trial", "--client", client.Claude.Name,
		"--policy", r.Policy, "--state-dir", r.StateDir)
	guard.Env = append(os.Environ(), "CLAUDE_PROJECT_DIR="+r.ProjectDir(event))
	guard.Stdin = strings.NewReader(
		client.Claude.Setup.TrialCall(hookenv.TrialSession, event.CWD, string(hookkit.PreToolUse), secret.MaskTrial))
	verdict, err := guard.Output()
	return err != nil || strings.Contains(string(verdict), secret.MaskRule)
}
