// Package doctor proves that the hooks work, or says why they do not.
package doctor

import (
	"path/filepath"
	"slices"
	"strings"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/setup/install"
	"example.com/hookkit/cmd/internal/setup/locate"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/rules"
)

// A Level is how bad a finding is. Only Failure means that the hooks do not work.
type Level string

// The levels.
const (
	OK      Level = "ok"
	Warning Level = "warning"
	Failure Level = "error"
)

// A Finding is the result of one check.
type Finding struct {
	Level   Level  `json:"level"`
	Check   string `json:"check"`
	Message string `json:"message"`
	Fix     string `json:"fix,omitempty"`
	// Client is empty for what all clients share.
	Client string `json:"client,omitempty"`
}

// An Exam says what to examine.
type Exam struct {
	// SettingsFile is one that will be passed with --settings, if any.
	SettingsFile string
	Dir          state.Dir
	// ClaudeVersion is called only if Claude Code is examined.
	ClaudeVersion func() handlers.ClientVersion

	client   *client.Client // under examination, or nil
	project  string
	scopes   []layer
	findings []Finding
}

func (e *Exam) report(level Level, check, message, fix string) {
	finding := Finding{Level: level, Check: check, Message: message, Fix: fix}
	if e.client != nil {
		finding.Client = e.client.Name
	}
	if !slices.Contains(e.findings, finding) {
		e.findings = append(e.findings, finding)
	}
}

// Run makes every check. It records nothing and changes nothing.
func (e Exam) Run(clients []*client.Client) []Finding {
	policy := consent.Load(e.Dir, rules.Options{})
	e.project = policy.Project()
	for _, e.client = range clients {
		if e.scopes = nil; e.client != &client.Claude {
			e.checkSite(install.Site{Client: e.client, Project: e.project})
			continue
		}
		version := e.ClaudeVersion()
		e.readScopes()
		e.readPlugin(version)
		e.checkSwitches()
		e.checkHandlers()
		e.checkReach()
		e.checkSandbox()
		e.checkClient(version)
	}
	e.client = nil
	e.checkPath()
	e.checkPolicy(policy)
	e.checkState()
	return e.findings
}

func (e *Exam) checkPath() {
	if hookgen := locate.HookgenOffPath(); hookgen != "" {
		e.report(Warning, "path", "hookgen is not on PATH, so it has to be typed with its folder",
			"add "+filepath.Dir(hookgen)+" to PATH")
	}
}

func (e *Exam) checkPolicy(policy *rules.Policy) {
	if organisation := policy.Organisation(); len(organisation.Locked) > 0 {
		e.report(OK, "policy", organisation.Path+" locks "+strings.Join(organisation.Locked, ", "), "")
	}
	for _, warning := range policy.Warnings() {
		e.report(Warning, "policy", warning, "change or remove that entry")
	}
	if err := policy.Err(); err != nil {
		for problem := range strings.Lines(err.Error()) {
			e.report(Failure, "policy", strings.TrimSpace(problem),
				"mend that line; until then only what tightens applies, and the arbiter decides nothing")
		}
	} else if withheld := policy.Withheld(); len(withheld) > 0 {
		message := "the project's policy is not trusted, so this does not apply: " +
			strings.Join(withheld, "; ")
		e.report(Warning, "policy", message, "read it, then run hookgen trust")
	} else {
		e.report(OK, "policy", "no mistakes", "")
	}
}
