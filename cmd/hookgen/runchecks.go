package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"example.com/hookkit/cmd/internal/run/changes"
	"example.com/hookkit/cmd/internal/run/envcheck"
	"example.com/hookkit/cmd/internal/run/launch"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules"
)

// changesCheck takes success from a run that left its worktree as it was.
func changesCheck(log session.Log, outcomeFile string) launch.Check {
	project := rules.Load(rules.Options{SkipUserPolicy: true, SkipProjectPolicy: true}).Project()
	home, _ := os.UserHomeDir()
	baseline := changes.Take(cmp.Or(project, "."),
		outcomeFile, string(log.Dir), hookkit.ConfigDir(), filepath.Join(home, ".claude.json"))
	return func(final outcome.Outcome) outcome.Outcome {
		if final.Status != outcome.Completed {
			return final
		}
		summary, err := baseline.Since()
		if entered := baseline.Follow(final.CWD); err == nil && summary.Empty() && entered != baseline {
			summary, err = entered.Since()
		}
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
}

// envCheck never hides why a run failed, since that decides whether it is tried again.
func envCheck(record *launch.Record, outcomeFile string) launch.Check {
	check := envcheck.Check{
		Dir: record.Log.Dir, Instance: record.Log.Instance, OwnFiles: []string{outcomeFile},
		Run: record.Family(),
	}
	baseline := check.Baseline()
	return func(final outcome.Outcome) outcome.Outcome {
		switch report := check.Against(baseline); {
		case report.Clean:
		case final.Status == outcome.Completed:
			final.Status, final.Message = outcome.EnvDirty, fmt.Sprintf("%s. The run itself ended as completed.", report)
		default:
			final.Message = strings.TrimSpace(fmt.Sprintf("%s\nAlso left dirty: %s.", final.Message, report))
		}
		return final
	}
}
