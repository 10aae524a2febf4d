// Package doctor proves that the hooks work, or says why they do not.
package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/history/store"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/setup/registration"
	"example.com/hookkit/cmd/internal/shell"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/versioned"
	"example.com/hookkit/cmd/internal/terminal"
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
	scopes   []scope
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
			e.checkSite(registration.Site{Client: e.client, Project: e.project})
			continue
		}
		version := e.ClaudeVersion()
		e.readScopes()
		e.readPlugin(version)
		e.checkSwitches()
		e.checkHandlers()
		e.checkReach()
		e.checkClient(version)
	}
	e.client = nil
	e.checkPath()
	e.checkPolicy(policy)
	e.checkState()
	return e.findings
}

// checkPath looks for hookgen by name, which is how the hooks' messages tell a person to run it.
func (e *Exam) checkPath() {
	if _, err := shell.Local().LookPath(shell.Local().Executable("hookgen")); err != nil {
		self, _ := os.Executable()
		e.report(Warning, "path", "hookgen is not on PATH, so hookgen undo will not work as the hooks' messages give it",
			"add "+filepath.Dir(self)+" to PATH")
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
			e.report(Failure, "policy", strings.TrimSpace(problem), "mend that line; until then only what tightens applies, and the arbiter decides nothing")
		}
	} else if withheld := policy.Withheld(); len(withheld) > 0 {
		e.report(Warning, "policy", "the project's policy is not trusted, so this does not apply: "+strings.Join(withheld, "; "), "read it, then run hookgen trust")
	} else {
		e.report(OK, "policy", "no mistakes", "")
	}
}

func (e *Exam) checkState() {
	const fix = "make it a folder that only you can write (mode 700), or set XDG_STATE_HOME"
	dir := e.Dir.Path()
	info, err := os.Stat(dir)
	for existing := dir; errors.Is(err, fs.ErrNotExist) && existing != filepath.Dir(existing); dir = existing {
		existing = filepath.Dir(existing)
		info, err = os.Stat(existing)
	}
	if err == nil {
		err = tryWriting(dir)
	}
	switch {
	case err != nil:
		e.report(Failure, "state", fmt.Sprintf("nothing can be recorded or rescued in %s: %v", e.Dir, err), fix)
		return
	case dir == e.Dir.Path() && info.Mode().Perm()&0o077 != 0 && !shell.Local().IsWindows(): // which has no modes
		e.report(Warning, "state", fmt.Sprintf("others can look into %s", e.Dir), fix)
	default:
		e.report(OK, "state", fmt.Sprintf("%s is writable", e.Dir), "")
	}
	if err := store.Verify(e.Dir); errors.As(err, new(versioned.NewerError)) {
		e.report(Failure, "store", err.Error(), "install the newer Hookkit again")
	} else if err != nil {
		e.report(Warning, "store", err.Error(), "run hookgen log, which sets it aside and starts a new one")
	}
	if last := e.lastFired(); last.IsZero() {
		e.report(Warning, "activity", "no hook has fired yet", "start a new session, and run hookgen doctor again")
	} else {
		e.report(OK, "activity", "a hook last fired "+terminal.Age(time.Since(last))+" ago", "")
	}
}

func tryWriting(dir string) error {
	file, err := os.CreateTemp(dir, ".hookkit-doctor-")
	if err != nil {
		return err
	}
	_, err = file.WriteString("test")
	return errors.Join(err, file.Close(), os.Remove(file.Name()))
}

func (e *Exam) lastFired() (last time.Time) {
	states, _ := session.All(e.Dir)
	for _, state := range states {
		if state.Outcome.Event != "" && state.UpdatedAt.After(last) {
			last = state.UpdatedAt
		}
	}
	return last
}

func (e *Exam) checkClient(version handlers.ClientVersion) {
	const reinstall = "run hookgen install or hookgen merge again"
	hasNewEvents := slices.ContainsFunc(e.scopes, func(s scope) bool { return s.HasNewEvents() })
	switch older := version.Before(handlers.Current); {
	case version == nil:
		e.report(Warning, "client", "no claude on PATH told its version", "put Claude Code on PATH, or pass --client-version")
	case older && hasNewEvents:
		e.report(Failure, "client", fmt.Sprintf("Claude Code %s stops at a dialog, because the settings name events that it lacks", version), reinstall)
	case older:
		e.report(Warning, "client", fmt.Sprintf("Claude Code %s may run a command when the guard fails to start, and skills' inline commands go unguarded", version), "upgrade to "+handlers.Current.String()+" or later")
	case !hasNewEvents:
		e.report(Warning, "client", fmt.Sprintf("Claude Code %s can guard skills' inline commands, but no hook is registered for them", version),
			reinstall+", in any scope but project")
	default:
		e.report(OK, "client", "Claude Code "+version.String(), "")
	}
}
