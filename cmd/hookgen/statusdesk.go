package main

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/desk"
	"example.com/hookkit/cmd/internal/history/redact"
	"example.com/hookkit/cmd/internal/history/store"
	"example.com/hookkit/cmd/internal/run/answer"
	"example.com/hookkit/cmd/internal/run/launch"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/run/transcript"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/rules"
)

// A deskFleet is the instances that status was asked about.
type deskFleet struct {
	c   *cli.Context
	dir state.Dir
}

func (f deskFleet) Agents() ([]desk.Agent, error) {
	var unreadable error
	rows, err := statusRows(f.c, func(err error) { unreadable = err })
	grants, _ := consent.Grants(f.dir) // one in a newer format gives nothing here either
	var agents []desk.Agent
	for _, row := range rows {
		if row.hidden {
			continue
		}
		agent := desk.Agent{View: row.View, Tokens: row.tokensText(), Run: row.run}
		if row.Active() && len(grants) > 0 {
			agent.GrantedUntil = f.grantedUntil(row.View, grants)
		}
		if row.Status == outcome.Running {
			if call, found := transcript.CurrentCall(row.TranscriptPath); found {
				agent.Tool = strings.TrimSuffix(call.Tool+": "+redact.Text(call.Subject, 2000), ": ")
				agent.ToolSince = call.Since
			}
		}
		agents = append(agents, agent)
	}
	return agents, cmp.Or(err, unreadable)
}

func (f deskFleet) grantedUntil(view session.View, grants []consent.Grant) time.Time {
	agent := consent.GrantIn(rules.Load(rules.Options{ProjectDir: view.CWD}))
	agent.Instance = view.Instance
	for _, g := range grants {
		if g.AutoYes != "" && g.Instance == view.Instance && g.Until.After(agent.Until) && !runHasEnded(f.dir, g) {
			agent.Until = g.Until
		}
	}
	return consent.GrantedUntil(f.dir, agent)
}

func (f deskFleet) Answer(instance string, request session.Request, given answer.Answer) error {
	return answer.Send(session.Log{Dir: f.dir, Instance: instance}, request, given)
}

func (f deskFleet) Stop(instance, run string) error {
	log := session.Log{Dir: f.dir, Instance: instance}
	current, err := log.Read()
	if err != nil {
		return err
	}
	if current.Run.ID != run {
		return errors.New("that run has ended, and another has its name")
	}
	return launch.Stop(log)
}

func (f deskFleet) Log(instance string) ([]string, error) {
	var lines []string
	query := store.Query{Limit: 500, Wants: func(label store.Label) bool { return label.Instance == instance }}
	records, older, err := store.Newest(f.dir, query, func(warning string) { lines = append(lines, warning) })
	if older > 0 {
		lines = append(lines, "hookgen log has the earlier records.")
	}
	for _, r := range records {
		lines = append(lines, terminal.Safe(strings.Join(logRow(r.Redacted()), "  ")))
	}
	return lines, err
}
