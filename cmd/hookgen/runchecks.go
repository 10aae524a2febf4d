package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/history/concern"
	"example.com/hookkit/cmd/internal/history/report"
	"example.com/hookkit/cmd/internal/rescue"
	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/run/envcheck"
	"example.com/hookkit/cmd/internal/run/launch"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/transcript"
	"example.com/hookkit/hookkit/host/spelling"
	"example.com/hookkit/hookkit/scope"
	"example.com/hookkit/rules"
)

// A worktreeWatch tells what a run has changed.
type worktreeWatch struct {
	job     *launch.Job
	archive archive.Archive
	project string
}

// begin takes a checkpoint, by which even a run whose calls no hook saw is told.
func (w *worktreeWatch) begin() {
	log := w.job.Record.Log
	policy := consent.Load(log.Dir, rules.Options{})
	w.archive, w.project = archive.In(log.Dir, policy), policy.Project()
	if w.project != "" && w.project != filepath.Clean(os.TempDir()) {
		run := archive.Record{Kind: archive.Run, Project: w.project, Command: "hookgen run"}
		run.Agent = archive.Agent{Instance: log.Instance, Run: w.job.Record.Run.ID}
		rescue.Before(w.archive, rescue.Call{Record: run, Checkpoints: []string{w.project}})
	}
}

// inspect passes on the run's work so far, and why it may not be all.
func (w *worktreeWatch) inspect(use func(*report.Work, error)) {
	histories, calls, err := rescue.EndRun(w.archive, w.job.Record.Run.ID)
	work := report.WorkOf(histories, calls, w.isNoise)
	defer histories.Close()
	defer work.Close()
	work.Summary.Worktree = cmp.Or(work.Summary.Worktree, w.project)
	use(work, err)
}

// isNoise knows the files that this program and the client write in every run.
func (w *worktreeWatch) isNoise(path string) bool {
	holds := func(name string) bool { return name != "" && disk.Holds(spelling.Entry(name), path) }
	info, err := os.Lstat(path)
	goesThere := func(stream *os.File) bool {
		target, streamErr := stream.Stat()
		return err == nil && streamErr == nil && os.SameFile(info, target)
	}
	own := []string{w.job.OutcomeFile, scope.ConfigDir(scope.OS{}), scope.StateFile(scope.OS{})}
	return slices.ContainsFunc(own, holds) || goesThere(os.Stdout) || goesThere(os.Stderr)
}

// requireChanges takes success from a run that left its worktree as it was.
func (w *worktreeWatch) requireChanges(final outcome.Outcome) outcome.Outcome {
	if final.Status != outcome.Completed {
		return final
	}
	w.inspect(func(work *report.Work, err error) {
		summary := work.Summary
		finding := "The run changed no file and made no commit in " + summary.Worktree + "."
		switch {
		case !summary.Empty():
			return
		case err != nil:
			finding = fmt.Sprintf("What the run changed in %s cannot be told: %v.", summary.Worktree, err)
		case summary.Partial:
			finding += " Not all that was saved of it can be read."
		}
		final.Status, final.Message = outcome.NoWork, strings.TrimSpace(finding+" "+final.Message)
	})
	return final
}

// leaveResult keeps for the report what only the run's end can tell.
func (w *worktreeWatch) leaveResult(final outcome.Outcome) error {
	state, err := w.job.Record.Log.Read()
	w.inspect(func(work *report.Work, incomplete error) {
		result := work.Result(state.Account)
		result.Changes.Partial = result.Changes.Partial || incomplete != nil
		result.Spend = transcript.NewMeter("").Spend(state.Account.Transcripts...)
		if last := state.Outcome; last.Status == outcome.Completed && !strings.Contains(final.Message, last.Message) {
			result.Said = last.Message
		}
		if parts := w.job.ChangedCheck(); len(parts) > 0 {
			detail := "changed " + concern.Some(parts) + ", which --verify uses"
			result.Concerns = append(concern.Of(concern.CheckChanged, detail), result.Concerns...)
		}
		w.job.Record.Result = result.Encode()
	})
	return err
}

// envCheck never hides why a run failed, since that decides whether it is tried again.
func envCheck(record *launch.Record, outcomeFile string) launch.Check {
	check := envcheck.Check{
		Dir: record.Log.Dir, Instance: record.Log.Instance, OwnFiles: []string{outcomeFile},
		Run: record.Family(),
	}
	baseline := check.Baseline()
	return func(final outcome.Outcome) outcome.Outcome {
		switch found := check.Against(baseline); {
		case found.Clean:
		case final.Status == outcome.Completed:
			final.Status, final.Message = outcome.EnvDirty, fmt.Sprintf("%s. The run itself ended as completed.", found)
		default:
			final.Message = strings.TrimSpace(fmt.Sprintf("%s\nAlso left dirty: %s.", final.Message, found))
		}
		return final
	}
}
