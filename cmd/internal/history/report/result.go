package report

import (
	"example.com/hookkit/cmd/internal/run/changes"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/run/transcript"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/versioned"
)

const resultVersion = 1

// A result is what only the end of a run can tell, since its worktree and its session may be used again.
type result struct {
	Version int              `json:"version"`
	Changes changes.Summary  `json:"changes"`
	Spend   transcript.Spend `json:"spend"`
}

func resultPath(dir state.Dir, run string) string { return dir.Path("results", run+".json") }

// Leave keeps what an instance's run has changed and spent.
func Leave(log session.Log, changed changes.Summary) error {
	run, err := log.Read()
	if err != nil || run.Run.ID == "" {
		return err
	}
	spend := transcript.NewMeter("").Spend(run.Account.Transcripts...)
	return versioned.Write(resultPath(log.Dir, run.Run.ID), resultVersion,
		result{resultVersion, redacted(changed), spend})
}

func redacted(changed changes.Summary) changes.Summary {
	changed.Branch = clean(changed.Branch)
	for i := range changed.Commits {
		changed.Commits[i].Subject = clean(changed.Commits[i].Subject)
	}
	for i := range changed.Files {
		changed.Files[i].Path = clean(changed.Files[i].Path)
	}
	return changed
}
