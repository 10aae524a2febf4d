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
	"time"

	"example.com/hookkit/cmd/internal/history/report"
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

// Needs returns the rows that need a person. Those that wait come first, since they are losing time now.
func (v view) Needs() []row {
	var waiting, ended []row
	for _, r := range v.Rows {
		if r.NeedsPerson && r.Status == outcome.Waiting {
			waiting = append(waiting, r)
		} else if r.NeedsPerson {
			ended = append(ended, r)
		}
	}
	return append(waiting, ended...)
}

// Write replaces a file with the report's page, which only its owner may read. Times are shown in zone.
func Write(path string, r report.Report, zone *time.Location) error {
	page, err := template.New("page").Funcs(template.FuncMap{
		// Safe spells out what would be invisible, or would reorder the text around it.
		"line": terminal.Safe, "lines": terminal.SafeLines,
		"cost":   report.Dollars,
		"tokens": tokens, "duration": duration, "count": count, "words": words, "tone": tone,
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
