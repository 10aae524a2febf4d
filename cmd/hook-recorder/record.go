package main

import (
	"errors"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/hookenv"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/hookkit"
)

func (r *recorder) record(payload *hookkit.Event) error {
	if payload.Name == "" || payload.SessionID == hookenv.TrialSession || r.StandsAside(payload) {
		return nil
	}
	log, event := r.Log(payload), r.Event(payload.Name, payload)
	state, readErr := log.Read()
	if payload.Name == hookkit.SessionStart {
		event.Succeeds = state.Gone(r.Run != "")
	}
	before, stood := state.Recorded(), state.Standing()
	state.Apply(event)
	now := state.Recorded()
	changed := now.Status != "" && now != before

	// The outcome goes first, since the process may be killed at any moment.
	errs := []error{readErr}
	if changed {
		errs = append(errs, log.Publish(now, r.out))
	}
	if readErr == nil {
		errs = append(errs, log.Append(event), log.Announce(stood, &state))
	}
	if payload.Name == hookkit.SessionStart && r.Run != "" && state.Client == event.Client {
		session.Claim()
	}
	// Not every other client tells of a session's start.
	mayBeFirst := payload.Name == hookkit.UserPromptSubmit && r.OtherClient() != ""
	isStart := payload.Name == hookkit.SessionStart || mayBeFirst
	if isStart && log.Dir.PruneIsDue() {
		errs = append(errs, journal.Tidy(log.Dir))
	}
	if !changed || now.Status == outcome.Running || now.Status == outcome.Waiting {
		return errors.Join(errs...)
	}

	// StopFailure and SessionEnd run side by side. Whichever appends last sees both, and has the last word.
	latest, err := log.Read()
	hasMovedOn := latest.Ended != state.Ended || latest.Outcome.Status != now.Status
	if err == nil && latest.Outcome.Status != "" && hasMovedOn {
		now = latest.Recorded()
		errs = append(errs, log.Publish(now, r.out))
	}
	if now.Status != before.Status || now.Message != before.Message || now.PromptID != before.PromptID {
		r.Record(payload, now.Entry(r.Run))
	}
	return errors.Join(errs...)
}
