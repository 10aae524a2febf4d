// Package page renders a report as one HTML file. The page loads nothing, and its content security policy admits
// only its own style and script, so text from a run stays text even if escaping were to fail.
package page

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/history/report"
	"example.com/hookkit/cmd/internal/rescue/change"
	"example.com/hookkit/cmd/internal/rescue/repo"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/state/atomicfile"
	"example.com/hookkit/cmd/internal/terminal"
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

const (
	// mostOpen is the number of runs up to which all show their details at first.
	mostOpen = 3
	// mostListed is the number of files, and of commits, that a run lists.
	mostListed = 50
)

type view struct {
	report.Report
	Policy string
	Style  template.CSS
	Script template.JS
	Axis   axis
	Rows   []row
}

// Needs returns the rows that need a person.
func (v view) Needs() (rows []row) {
	for _, i := range v.Urgent() {
		rows = append(rows, v.Rows[i])
	}
	return rows
}

// Write replaces a file with the report's page, which only its owner may read. Times are shown in zone.
func Write(path string, r report.Report, zone *time.Location) error {
	page, err := template.New("page").Funcs(template.FuncMap{
		// Safe spells out what would be invisible, or would reorder the text around it.
		"line": terminal.Safe, "lines": terminal.SafeLines,
		"cost":   report.Dollars,
		"tokens": tokens, "duration": duration, "count": change.Count, "words": words, "patch": patchLines,
		"date": func(t time.Time) string { return t.In(zone).Format("Mon 2 Jan 15:04") },
		"zone": func(t time.Time) string { return t.In(zone).Format("MST") },
	}).Parse(markup)
	if err != nil {
		return err
	}
	v := view{
		Report: r, Style: template.CSS(style), Script: template.JS(script), Axis: axisOf(r, zone), Rows: rowsOf(r),
		Policy: fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; base-uri 'none'; form-action 'none'",
			hashSource(style), hashSource(script)),
	}
	var html bytes.Buffer
	if err := page.Execute(&html, v); err != nil {
		return err
	}
	return atomicfile.WriteDurable(path, html.Bytes(), 0o600)
}

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// A row is a run, with what the page works out about it.
type row struct {
	report.Run
	Number int
	Open   bool
	// CostShare is its cost against the dearest run's.
	CostShare     percent
	Lines         change.Lines
	ListedFiles   []change.File
	ListedCommits []repo.Commit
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

func tokens(n int64) string {
	switch {
	case n >= 999_950:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1000:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	}
	return fmt.Sprint(n)
}

func duration(seconds float64) string {
	switch s := int(seconds); {
	case s >= 3600:
		return fmt.Sprintf("%dh %02dm", s/3600, s/60%60)
	case s >= 60:
		return fmt.Sprintf("%dm", s/60)
	default:
		return fmt.Sprintf("%ds", s)
	}
}

// words writes a name such as rate_limited for people.
func words(name any) string { return strings.ReplaceAll(fmt.Sprint(name), "_", " ") }

// Tone is the class that gives the status its colour and its sign. Only a run with no concern gets
// a tick.
func (r row) Tone() string {
	switch status := r.Status; {
	case status == outcome.Completed && len(r.Concerns) == 0:
		return "good"
	case status == outcome.Completed, status == outcome.Waiting, status.Transient():
		return "wait"
	case status.Unfinished():
		return "live"
	case status == outcome.NoWork:
		return "plain"
	}
	return "bad"
}

type patchLine struct{ Class, Text string }

func patchLines(patch string) (lines []patchLine) {
	for line := range strings.Lines(terminal.SafeLines(patch)) {
		class := map[byte]string{'+': "added", '-': "removed", '@': "quiet"}[line[0]]
		switch {
		case strings.HasPrefix(line, "diff "), strings.HasPrefix(line, "Binary "):
			class = "name"
		case strings.HasPrefix(line, "--- a/"), strings.HasPrefix(line, "+++ b/"):
			continue
		}
		lines = append(lines, patchLine{class, line})
	}
	return lines
}
