package page

import (
	"example.com/hookkit/cmd/internal/history/report"
	"example.com/hookkit/cmd/internal/run/changes"
)

// A row is a run, with what the page works out about it.
type row struct {
	report.Run
	Number int
	Open   bool
	// CostShare is its cost against the dearest run's.
	CostShare     percent
	Lines         changes.Lines
	ListedFiles   []changes.File
	ListedCommits []changes.Commit
}

func rowsOf(r report.Report) []row {
	var dearest float64
	for _, run := range r.Runs {
		if run.CostUSD != nil {
			dearest = max(dearest, *run.CostUSD)
		}
	}
	rows := make([]row, len(r.Runs))
	for i, run := range r.Runs {
		rows[i] = row{
			Run: run, Number: i + 1, Open: len(r.Runs) <= mostOpen,
			ListedFiles:   run.Diff[:min(len(run.Diff), mostListed)],
			ListedCommits: run.Commits[:min(len(run.Commits), mostListed)],
		}
		if run.CostUSD != nil {
			rows[i].CostShare = share(*run.CostUSD, dearest)
		}
		for _, file := range run.Diff {
			if file.Lines != nil {
				rows[i].Lines.Added += file.Lines.Added
				rows[i].Lines.Removed += file.Lines.Removed
			}
		}
	}
	return rows
}
