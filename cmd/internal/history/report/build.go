package report

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"sort"
	"time"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/history/redact"
	"example.com/hookkit/cmd/internal/history/store"
	"example.com/hookkit/cmd/internal/rescue"
	"example.com/hookkit/cmd/internal/run/changes"
	"example.com/hookkit/cmd/internal/run/launch"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/run/transcript"
	"example.com/hookkit/cmd/internal/state/versioned"
)

// A Request says what to report on.
type Request struct {
	// Shelf also names the state folder.
	Shelf rescue.Shelf
	Since time.Time
	// UndoFlags are added to each undo command.
	UndoFlags []string
	// Warn is told of what cannot be read, which the report then goes without.
	Warn func(string)
}

type builder struct {
	Request
	Report
	// states and results are in step with Runs. A result has no version when the run left none.
	states  []session.State
	results []result
	// named has the positions of each instance's runs, oldest first.
	named map[string][]int
}

// Build gathers the report.
func Build(request Request) Report {
	b := builder{Request: request, named: map[string][]int{}}
	b.Report = Report{Since: request.Since.UTC(), Until: time.Now().UTC(), Runs: []Run{}}
	states, err := session.Runs(b.Shelf.Dir, request.Since)
	b.warnOf(err)
	endResumedParts(states)
	for i := range states {
		b.addRun(&states[i])
	}
	if len(b.Runs) > 0 {
		b.addSpends()
		b.addBlocks()
		b.addCheckpoints()
	}
	for i := range b.Runs {
		b.Totals.Add(&b.Runs[i])
	}
	return b.Report
}

func (b *builder) warnOf(err error) {
	if err != nil {
		b.Warn(err.Error())
	}
}

// clean also covers what was recorded before its kind of secret was known.
func clean(text string) string {
	const longest = 4096
	return redact.Text(text, longest)
}

// endResumedParts ends a run's part of a session where a later run has resumed it.
func endResumedParts(states []session.State) {
	resumed := map[string]time.Time{}
	for i := range slices.Backward(states) {
		parts := states[i].Account.Transcripts
		for j, part := range parts {
			parts[j].To, resumed[part.Path] = resumed[part.Path], part.From
		}
	}
}

func (b *builder) addRun(state *session.State) {
	view, account := state.View(b.Until), state.Account
	atWork := view.Live && !view.Final
	if !atWork && state.UpdatedAt.Before(b.Request.Since) {
		return
	}
	run := Run{
		Instance: view.Instance, SessionID: view.SessionID, Launched: state.Run.ID != "", Task: clean(account.Task),
		Status: view.Status, Reason: view.Reason, Message: clean(view.Message), Live: view.Live, Client: view.Client,
		NeedsPerson: needsPerson(view.Status),
		Attempts:    max(1, account.Attempts, view.Attempts), StartedAt: state.Began(), EndedAt: state.UpdatedAt,
		Blocks: view.Blocks, Refusals: account.Refusals, Answers: account.Answers,
		Blocked: []Block{}, Rescues: []Rescue{},
	}
	if atWork {
		run.NeedsPerson, run.EndedAt = view.Status == outcome.Waiting, b.Until
	}
	if view.Request != nil {
		account.Enter(session.Phase{Activity: Waiting, From: view.Request.Since})
	}
	run.setTimes(account)

	var left result
	if run.Launched {
		var err error
		left, err = versioned.Read[result](resultPath(b.Shelf.Dir, state.Run.ID), resultVersion)
		if !errors.Is(err, fs.ErrNotExist) {
			b.warnOf(err)
		}
	}
	left.Changes.Worktree = cmp.Or(left.Changes.Worktree, view.CWD)
	run.setChanges(left.Changes)
	run.ChangesKnown = left.Version > 0 && !left.Changes.Partial

	if earlier := b.named[run.Instance]; len(earlier) > 0 {
		last := &b.Runs[earlier[len(earlier)-1]]
		last.NeedsPerson = false
		if run.Task == launch.ContinuePrompt && run.SessionID == last.SessionID {
			run.Task = last.Task
		}
	}
	b.named[run.Instance] = append(b.named[run.Instance], len(b.Runs))
	b.Runs, b.states, b.results = append(b.Runs, run), append(b.states, *state), append(b.results, left)
}

// setTimes does not count the time for which a client stood open after its last turn.
func (r *Run) setTimes(account session.Account) {
	account.Enter(session.Phase{Activity: Ended, From: r.EndedAt})
	r.Spans = []Span{}
	for i, next := range account.Phases[1:] {
		r.Spans = append(r.Spans, Span{account.Phases[i].Activity, account.Phases[i].From, next.From})
	}
	r.EndedAt = account.Phases[len(account.Phases)-1].From
	seconds := func(d time.Duration) float64 { return float64(max(0, d.Milliseconds())) / 1000 }
	r.DurationSeconds = seconds(r.EndedAt.Sub(r.StartedAt))
	r.WaitingSeconds, r.RateLimitedSeconds = seconds(account.Waited), seconds(account.Limited)
}

func (r *Run) setChanges(changed changes.Summary) {
	changed = redacted(changed)
	r.Worktree, r.Branch, r.FilesChanged = clean(changed.Worktree), changed.Branch, []string{}
	r.Commits, r.Diff = append([]changes.Commit{}, changed.Commits...), append([]changes.File{}, changed.Files...)
	for _, file := range changed.Files {
		r.FilesChanged = append(r.FilesChanged, file.Path)
	}
}

func (b *builder) addSpends() {
	meter := transcript.NewMeter(b.Shelf.Dir.Path("tokens.json"))
	defer meter.Save()
	for i := range b.Runs {
		spend, parts := b.results[i].Spend, b.states[i].Account.Transcripts
		if len(parts) == 0 { // an older log
			parts = []transcript.Part{{Path: b.states[i].Outcome.TranscriptPath}}
		}
		if spend.Tokens == nil && b.Runs[i].Client == "" { // only Claude Code's transcripts can be read
			spend = meter.Spend(parts...)
		}
		b.Runs[i].Tokens, b.Runs[i].CostUSD = spend.Tokens, spend.CostUSD
	}
}

// holder returns the position of the run that had an instance's name at a time.
func (b *builder) holder(instance string, at time.Time) (position int, found bool) {
	runs := b.named[instance]
	later := sort.Search(len(runs), func(i int) bool { return b.Runs[runs[i]].StartedAt.After(at) })
	if later == 0 {
		return 0, false
	}
	return runs[later-1], true
}

func (b *builder) addBlocks() {
	first := slices.IndexFunc(b.Runs, func(run Run) bool { return run.Blocks > 0 })
	if first < 0 {
		return
	}
	records, err := store.Records(b.Shelf.Dir, b.Runs[first].StartedAt, b.Warn)
	b.warnOf(err)
	for _, r := range records {
		if i, found := b.holder(r.Instance, r.Time); found && r.Kind == journal.Block {
			block := Block{r.Time, r.Rule, r.Tool, clean(r.Command), clean(r.Reason)}
			b.Runs[i].Blocked = append(b.Runs[i].Blocked, block)
		}
	}
}

// Add counts a run in.
func (t *Totals) Add(run *Run) {
	t.Runs++
	if run.NeedsPerson {
		t.NeedsPerson++
	}
	if run.Tokens == nil {
		t.UnknownTokens++
	} else {
		t.Tokens += *run.Tokens
	}
	if run.CostUSD == nil {
		t.UnknownCosts++
	} else {
		t.CostUSD = cmp.Or(t.CostUSD, new(0.0))
		*t.CostUSD += *run.CostUSD
	}
	t.DurationSeconds += run.DurationSeconds
	t.WaitingSeconds += run.WaitingSeconds
	t.Commits += len(run.Commits)
	t.FilesChanged += len(run.FilesChanged)
	t.Blocks += run.Blocks
	t.Refusals += run.Refusals
	t.Answers += run.Answers
	t.Rescues += len(run.Rescues)
}

func needsPerson(status outcome.Status) bool {
	endedBadly := status != outcome.Completed && !status.Unfinished()
	return status == outcome.Waiting || endedBadly
}
