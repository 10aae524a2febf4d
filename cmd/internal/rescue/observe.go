package rescue

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/change"
	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/rescue/repo"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/cmd/internal/rescue/tidy"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/jsonline"
)

// A pending is what the guard leaves for the recorder, which loads no policy and judges no call.
type pending struct {
	Limits  archive.Limits   `json:"limits"`
	Records []archive.Record `json:"records"`
}

// pendingName starts with the session's part of a call's key, which ends at a NUL.
func pendingName(key string) (name, ofSession string) {
	session, _, _ := strings.Cut(key, "\x00")
	ofSession = repo.Key(session) + "-"
	return ofSession + repo.Key(key), ofSession
}

// leavePending fails in silence: the call then counts as one whose end was not seen.
func leavePending(a archive.Archive, key string, records []archive.Record) {
	name, ofSession := pendingName(key)
	data := jsonline.Encode(&pending{a.Limits, records})
	if err := os.WriteFile(a.Path(archive.Calls, name), data, 0o600); errors.Is(err, fs.ErrNotExist) {
		_ = os.Mkdir(a.Path(archive.Calls), 0o700)
		_ = os.WriteFile(a.Path(archive.Calls, name), data, 0o600)
	}
	// With no recorder nothing takes them away, and each costs a block.
	const mostUnderWay = 16
	entries, _ := os.ReadDir(a.Path(archive.Calls))
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool {
		return !strings.HasPrefix(e.Name(), ofSession)
	})
	if len(entries) <= 2*mostUnderWay {
		return
	}
	times := map[string]int64{}
	for _, entry := range entries {
		info, _ := disk.Lstat(a.Path(archive.Calls, entry.Name()))
		times[entry.Name()] = info.Modified
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return int(times[b.Name()] - times[a.Name()]) })
	for _, entry := range entries[mostUnderWay:] {
		_ = os.Remove(a.Path(archive.Calls, entry.Name()))
	}
}

// An Observation is what a call has lost.
type Observation struct {
	ID     string
	Losses []archive.Loss
}

// After records what the call with a key has changed. For one that only read, it costs one failed
// open. Of two recorders that get the same call, one does it.
func After(dir state.Dir, key string) (seen Observation) {
	// The recorder has less time than the guard. What is left out here, the next call saves.
	const patience, patienceInAll = 2200 * time.Millisecond, 2600 * time.Millisecond
	a := archive.Archive{Dir: dir}
	name, _ := pendingName(key)
	data, err := disk.ReadFile(a.Path(archive.Calls, name))
	var call pending
	if err != nil || os.Remove(a.Path(archive.Calls, name)) != nil || !jsonline.Decode(data, &call) {
		return seen
	}
	a.Limits = call.Limits
	saving, cancelSaving := context.WithTimeout(context.Background(), patience)
	defer cancelSaving()
	judging, cancelJudging := context.WithTimeout(context.Background(), patienceInAll)
	defer cancelJudging()
	for i := range call.Records {
		record := &call.Records[i]
		losses, _ := end(saving, judging, a, record) // the next call tells if nothing can be saved
		for _, loss := range losses {
			if loss.IsOfFile() && i > 0 {
				loss.Name = disk.Absolute(record.Worktree, loss.Name)
			}
			seen.Losses = append(seen.Losses, loss)
		}
		seen.ID = record.ID
	}
	return seen
}

// end takes the snapshot after a call and logs it, with what the call has lost.
func end(saving, judging context.Context, a archive.Archive, call *archive.Record) ([]archive.Loss, error) {
	const mostLogged = 20
	s, err := a.Join()
	if err != nil {
		return nil, err
	}
	defer s.Close()
	if err = s.TakeAgain(saving, call); err != nil {
		return nil, err
	}
	var losses []archive.Loss
	if call.After = s.Ending(); !call.IsIdle() && call.Kind != archive.Run {
		losses = lossesOf(judging, a, &snapshot.Trees{Store: s.Store}, call)
	}
	call.After.Losses = losses[:min(len(losses), mostLogged)]
	call.After.More = len(losses) - len(call.After.Losses)
	err = s.End(call)
	tidy.StartIfDue(a, s)
	return losses, err
}

// EndRun logs how a hookgen run has left its worktree. It returns the histories that the run has
// calls in, and those calls.
func EndRun(a archive.Archive, run string) (change.Histories, []*archive.Record, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	isOthers := func(call *archive.Record) bool { return call.Agent.Run != run }
	histories, err := change.Open(a, archive.Mark("run", run))
	for _, call := range histories.Calls() {
		if call.Kind == archive.Run && !isOthers(call) {
			_, err = end(ctx, ctx, a, call)
		}
	}
	histories.Close()
	histories, _ = change.Open(a, archive.Mark("run", run))
	return histories, slices.DeleteFunc(histories.Calls(), isOthers), err
}

func lossesOf(
	ctx context.Context, a archive.Archive, trees *snapshot.Trees, call *archive.Record,
) []archive.Loss {
	alone := change.New(a, trees, call.Worktree, nil)
	defer alone.Git.Close()
	if !alone.Observed(call).MayHaveLost() {
		return nil
	}
	around := func(agents ...archive.Agent) *change.History {
		h := historyOf(a, trees, call.Worktree, agents...)
		i := slices.IndexFunc(h.Calls, func(r *archive.Record) bool { return r.ID == call.ID })
		if i < 0 {
			i, h.Calls = len(h.Calls), append(h.Calls, call)
		}
		call.Began, call.Ended, h.Calls[i] = h.Calls[i].Began, math.MaxInt32, call
		return h
	}
	h := around(call.Agent)
	if h.IsShared(call) { // any of those agents may have removed its own work
		h = around(h.AgentsDuring(call)...)
	}
	defer h.Git.Close()
	return h.Observed(call).Losses(ctx)
}

// historyOf reads some agents' calls in a worktree, and the latest of the others.
func historyOf(
	a archive.Archive, trees *snapshot.Trees, worktree string, agents ...archive.Agent,
) *change.History {
	const latestLines = 200
	filter := archive.Filter{Last: latestLines}
	for _, agent := range agents {
		filter.Marks = append(filter.Marks, agent.Marks()...)
	}
	calls, _ := archive.ReadLog(a.LogPath(worktree), filter)
	return change.New(a, trees, worktree, calls)
}
