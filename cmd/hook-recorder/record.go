package main

import (
	"errors"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/hookenv"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/userfile"
)

func (r *recorder) record(payload *hookkit.Event) error {
	if payload.Name == "" || payload.SessionID == hookenv.TrialSession || r.StandsAside(payload) {
		return nil
	}
	log, event := r.Log(payload), r.Event(payload.Name, payload)
	if isRoutine(log, event) {
		return log.Append(event)
	}
	state, readErr := log.Read()
	if payload.Name == hookkit.SessionStart {
		event.Succeeds = state.Gone(r.Run != "")
	}
	before := state.Recorded()
	state.Apply(event)
	now := state.Recorded()
	changed := now.Status != "" && now != before

	// The outcome goes first, since the process may be killed at any moment.
	errs := []error{readErr}
	if changed {
		errs = append(errs, log.Publish(now, r.out))
	}
	if readErr == nil {
		errs = append(errs, log.Append(event))
	}
	if payload.Name == hookkit.SessionStart && r.Run != "" && state.Client == event.Client {
		session.Claim()
	}
	if !changed || now.Status == outcome.Running || now.Status == outcome.Waiting {
		return errors.Join(errs...)
	}

	// StopFailure and SessionEnd run side by side. Whichever appends last sees both, and has the last word.
	latest, err := log.Read()
	hasMovedOn := latest.Ended != state.Ended || latest.Outcome.Status != now.Status
	if err == nil && latest.Outcome.Status != "" && hasMovedOn {
		errs = append(errs, log.Publish(latest.Recorded(), r.out))
	}
	log.Dir.Expire()
	return errors.Join(errs...)
}

// isRoutine reports whether an event is of a tool call in a turn that the outcome file already
// shows as running. It cannot change that file, so nobody need read the log.
func isRoutine(log session.Log, event session.Event) bool {
	if event.Subject == "" {
		return false
	}
	const enough = 1 << 20
	data, _ := userfile.Read(log.OutcomePath(), enough)
	shown := gjson.GetManyBytes(data, "status", "session_id")
	return shown[0].Str == string(outcome.Running) && shown[1].Str == event.Report.SessionID &&
		event.Kind != hookkit.PermissionDenied
}
