package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"example.com/hookkit/cmd/internal/history/report"
	"example.com/hookkit/cmd/internal/run/changes"
	"example.com/hookkit/cmd/internal/run/envcheck"
	"example.com/hookkit/cmd/internal/run/launch"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules"
)

// A worktreeWatch tells what a run has changed.
type worktreeWatch struct {
	log         session.Log
	outcomeFile string
	baseline    *changes.Baseline
}

func (w *worktreeWatch) begin() {
	project := rules.Load(rules.Options{SkipUserPolicy: true, SkipProjectPolicy: true}).Project()
	home, _ := os.UserHomeDir()
	w.baseline = changes.Take(cmp.Or(project, "."),
		w.outcomeFile, string(w.log.Dir), hookkit.ConfigDir(), filepath.Join(home, ".claude.json"))
}

func (w *worktreeWatch) summary(final outcome.Outcome) (changes.Summary, error) {
	summary, err := w.baseline.Since()
	if entered := w.baseline.Follow(final.CWD); err == nil && summary.Empty() && entered != w.baseline {
		return entered.Since()
	}
	return summary, err
}

// requireChanges takes success from a run that left its worktree as it was.
func (w *worktreeWatch) requireChanges(final outcome.Outcome) outcome.Outcome {
	if final.Status != outcome.Completed {
		return final
	}
	summary, err := w.summary(final)
	finding := "The run changed no file and made no commit in " + summary.Worktree + "."
	switch {
	case !summary.Empty():
		return final
	case err != nil:
		finding = fmt.Sprintf("What the run changed in %s cannot be told: %v.", summary.Worktree, err)
	case summary.Partial:
		finding += " Not all of its folders could be read."
	}
	final.Status, final.Message = outcome.NoWork, strings.TrimSpace(finding+" "+final.Message)
	return final
}

// leaveResult keeps the changes for hookgen report.
func (w *worktreeWatch) leaveResult(final outcome.Outcome) error {
	summary, err := w.summary(final)
	summary.Partial = summary.Partial || err != nil
	return report.Leave(w.log, summary)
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
