package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"sort"
	"time"

	"example.com/hookkit/cmd/internal/history/concern"
	"example.com/hookkit/cmd/internal/history/store"
	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/change"
	"example.com/hookkit/cmd/internal/rescue/repo"
	"example.com/hookkit/cmd/internal/run/launch"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/run/transcript"
	"example.com/hookkit/cmd/internal/state/versioned"
	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/hookkit/secret"
)

// A Request says what to report on.
type Request struct {
	// Archive also names the state folder.
	Archive archive.Archive
	Since   time.Time
	// Name keeps, of the runs with that name or id, the latest session's and those that need a person.
	Name string
	// Detailed is how many runs get a merge command, the most urgent and then the newest. PatchBytes
	// is the most that each of them gets of its patch.
	Detailed, PatchBytes int
	// Flags are added to each command of hookgen's.
	Flags []string
	// Warn is told of what cannot be read, which the report then goes without.
	Warn func(string)
	// Progress may be nil.
	Progress func(string)
}

type builder struct {
	Request
	Report
	// named has the positions of each instance's runs, oldest first.
	named        map[string][]int
	repositories map[string]*repository
	undos        map[string][]*archive.Record
}

// Build gathers the report.
func Build(request Request) Report {
	b := builder{
		Request: request, named: map[string][]int{},
		repositories: map[string]*repository{}, undos: map[string][]*archive.Record{},
	}
	b.Report = Report{Since: request.Since.UTC(), Until: time.Now().UTC(), Runs: []Run{}}
	stories, err := store.Runs(b.Archive.Dir, request.Since, b.Warn)
	b.warnOf(err)
	endResumedParts(stories)
	b.Runs = slices.Grow(b.Runs, len(stories))
	for i := range stories {
		b.addRun(&stories[i])
	}
	b.completeResults()
	meter := transcript.NewMeter(b.Archive.Dir.Path("tokens.json"))
	defer meter.Save()
	for i := range b.Runs {
		b.show("counting tokens", i, len(b.Runs))
		b.Runs[i].addSpend(meter)
		b.addResult(&b.Runs[i])
	}
	b.judge()
	shown := b.chosen()
	b.addDetails(shown)
	if b.Name != "" {
		all := b.Runs
		b.Runs = []Run{}
		for _, i := range shown {
			b.Runs = append(b.Runs, all[i])
		}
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

func (b *builder) show(doing string, done, all int) {
	if b.Progress != nil {
		b.Progress(fmt.Sprintf("%s: run %d of %d", doing, done+1, all))
	}
}

// clean also covers what was recorded before its kind of secret was known.
func clean(text string) string {
	const longest = 16 << 10
	return secret.Redact(text, longest)
}

// endResumedParts ends a run's part of a session where a later run has resumed it.
func endResumedParts(stories []session.Story) {
	resumed := map[string]time.Time{}
	for i := range slices.Backward(stories) {
		parts := stories[i].State.Account.Transcripts
		for j, part := range parts {
			parts[j].To, resumed[part.Path] = resumed[part.Path], part.From
		}
	}
}

func (b *builder) addRun(story *session.Story) {
	state := &story.State
	view, account := state.View(b.Until), state.Account
	run := Run{
		Instance: view.Instance, SessionID: view.SessionID, Client: view.Client,
		Launched: state.Run.ID != "", Task: clean(account.Task), Live: view.Live,
		Status: view.Status, Reason: view.Reason, Message: clean(view.Message),
		Attempts:  max(1, account.Attempts, view.Attempts),
		StartedAt: state.Began(), EndedAt: state.UpdatedAt,
		Blocks: view.Blocks, Refusals: account.Refusals, Answers: account.Answers,
		Blocked: []Block{}, state: state, isAtWork: view.Live && !view.Final,
	}
	if run.isAtWork {
		run.EndedAt = b.Until
	} else if state.UpdatedAt.Before(b.Request.Since) {
		return
	}
	if view.Request != nil {
		account.Enter(session.Phase{Activity: Waiting, From: view.Request.Since})
	}
	run.setTimes(account)
	for _, r := range story.Blocks {
		run.Blocked = append(run.Blocked, Block{r.Time, r.Rule, r.Tool, clean(r.Command), clean(r.Reason)})
	}
	if story.Result != nil {
		var err error
		run.result, err = versioned.Decode[Result]("the result of "+run.Instance, story.Result, resultVersion)
		b.warnOf(err)
	}
	if earlier := b.named[run.Instance]; len(earlier) > 0 {
		last := &b.Runs[earlier[len(earlier)-1]]
		if last.isReplaced = true; run.SessionID == last.SessionID {
			last.state.Account.Refused = "" // it has gone on
			if run.Task == launch.ContinuePrompt {
				run.Task = last.Task
			}
		}
	}
	b.named[run.Instance] = append(b.named[run.Instance], len(b.Runs))
	b.Runs = append(b.Runs, run)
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

// eachWork visits some runs with what the checkpoints tell of them.
func (b *builder) eachWork(positions []int, visit func(*Run, *Work)) error {
	const mostMarks = 20 // with more, to search a log takes longer than to read it
	if len(positions) == 0 {
		return nil
	}
	var marks []string
	for _, i := range positions {
		marks = append(marks, archive.Mark("instance", b.Runs[i].Instance))
	}
	if len(marks) > mostMarks {
		marks = nil
	}
	histories, err := change.Open(b.Archive, marks...)
	calls := map[int][]*archive.Record{}
	defer histories.Close()
	for _, call := range histories.Calls() {
		// A call belongs to the run that had its agent's name at the time.
		runs := b.named[call.Agent.Instance]
		later := sort.Search(len(runs), func(i int) bool { return b.Runs[runs[i]].StartedAt.After(call.Before.Time) })
		if later > 0 {
			calls[runs[later-1]] = append(calls[runs[later-1]], call)
		}
	}
	for done, i := range positions {
		b.show("reading changes", done, len(positions))
		work := WorkOf(histories, calls[i], nil)
		visit(&b.Runs[i], work)
		work.Close()
	}
	b.warnOf(err)
	return err
}

// completeResults works out those that no hookgen run has left, and keeps them for the next report.
func (b *builder) completeResults() {
	var lacking []int
	for i := range b.Runs {
		run := &b.Runs[i]
		isStale := !run.result.AsOf.IsZero() && !run.result.AsOf.Equal(run.state.UpdatedAt)
		if run.result.Version < resultVersion || isStale {
			lacking = append(lacking, i)
		}
	}
	settled := map[string]json.RawMessage{}
	err := b.eachWork(lacking, func(run *Run, work *Work) {
		left := run.result
		if run.result = work.Result(run.state.Account); left.Version == 1 {
			run.result.Changes, run.result.Spend = left.Changes, left.Spend
		} else {
			run.result.AsOf = run.state.UpdatedAt
		}
		if encoded := run.result.Encode(); !run.isAtWork {
			settled[run.state.ID()] = encoded
		}
	})
	if err == nil && len(settled) > 0 {
		_ = store.KeepResults(b.Archive.Dir, settled) // losing them costs only time
	}
}

func (r *Run) addSpend(meter *transcript.Meter) {
	spend, parts := r.result.Spend, r.state.Account.Transcripts
	if len(parts) == 0 { // an older log
		parts = []transcript.Part{{Path: r.state.Outcome.TranscriptPath}}
	}
	if spend.Tokens == nil && r.Client == "" { // only Claude Code's transcripts can be read
		spend = meter.Spend(parts...)
	}
	r.Tokens, r.CostUSD = spend.Tokens, spend.CostUSD
}

func (b *builder) addResult(r *Run) {
	changed := redacted(r.result.Changes)
	r.Worktree, r.Branch = clean(cmp.Or(changed.Worktree, r.state.Outcome.CWD)), changed.Branch
	r.Commits, r.Diff = append([]repo.Commit{}, changed.Commits...), append([]change.File{}, changed.Files...)
	r.FilesChanged, r.Rescues = []string{}, []Rescue{}
	for _, file := range changed.Files {
		r.FilesChanged = append(r.FilesChanged, file.Path)
	}
	r.ChangesKnown, r.Said = r.result.AsOf.IsZero() && !changed.Partial, r.result.Said
	hookgen := func(command string, args ...string) string {
		return terminal.Quote(slices.Concat([]string{"hookgen", command}, b.Flags, args)...)
	}
	for _, rescue := range r.result.Rescues {
		r.Rescues = append(r.Rescues, Rescue{rescue.Time, clean(rescue.Command), hookgen("undo", rescue.Undo)})
	}
	switch isOnlyOfItsName := len(b.named[r.Instance]) == 1 && !r.state.Run.Follows; {
	case r.result.FirstCall == "":
	case r.result.Unobserved:
		r.Undo = hookgen("undo", "--to", r.result.FirstCall)
	case r.Launched && !isOnlyOfItsName:
		r.Undo = hookgen("undo", "--run", r.state.Run.ID)
	default:
		r.Undo = hookgen("undo", "--run", r.Instance)
	}
	switch {
	case r.Live || r.SessionID == "" || r.Client != "":
	case r.Launched && !r.isReplaced:
		r.Resume = hookgen("resume", r.Instance)
	default:
		r.Resume = terminal.Quote("cd", r.Worktree) + " && " + terminal.Quote("claude", "--resume", r.SessionID)
	}
}

// judge gives each run its concerns, and says which need a person.
func (b *builder) judge() {
	overlaps, hasGone := b.overlaps(), false
	for i := range b.Runs {
		run := &b.Runs[i]
		run.addConcerns()
		isInDoubt := len(run.Concerns)+len(overlaps[i]) > 0 || run.endedBadly()
		// Finding out takes git, which most runs can be spared.
		if isAsked := run.Instance == b.Name; !run.isAtWork && (isInDoubt || isAsked) {
			run.Fate = b.fateOf(run)
			hasGone = hasGone || run.Fate == Gone
		}
	}
	if hasGone {
		overlaps = b.overlaps()
	}
	for i := range b.Runs {
		run := &b.Runs[i]
		run.Concerns = append(run.Concerns, overlaps[i]...)
		isInDoubt := len(run.Concerns) > 0 || run.endedBadly()
		isOpen := isInDoubt && run.Fate == ""
		run.NeedsPerson = isOpen || run.Status == outcome.Waiting
	}
}

func (r *Run) endedBadly() bool {
	return r.Status != outcome.Completed && !r.Status.Unfinished() && !r.isAtWork && !r.isReplaced
}

// overlaps leaves out the work that is gone.
func (b *builder) overlaps() [][]concern.Concern {
	footprints := make([]concern.Footprint, len(b.Runs))
	for i := range b.Runs {
		if run := &b.Runs[i]; run.Fate != Gone {
			footprints[i] = concern.Footprint{
				Name: run.Instance, Project: run.result.Project, Worktree: run.Worktree,
				From: run.StartedAt, To: run.EndedAt, Edits: run.result.Edits,
			}
		}
	}
	return concern.Overlaps(footprints)
}

// addConcerns adds all but the overlaps.
func (r *Run) addConcerns() {
	var outside []string
	r.Outside = []session.Action{}
	for _, action := range r.state.Account.Outside {
		if !action.Ran {
			continue
		}
		action.Own = action.Own && !slices.Contains(r.result.Theirs, action.Target)
		action.Command, action.Subject, action.Ran = clean(action.Command), "", false
		if r.Outside = append(r.Outside, action); !action.Own {
			outside = append(outside, action.String())
		}
	}
	r.Concerns = slices.Concat(concern.Of(concern.SecretShown, r.state.Account.Leaks...),
		concern.Of(concern.OutsideAction, outside...), r.result.Concerns)
	if refused := r.state.Account.Refused; refused != "" && !r.isAtWork && !r.Status.Unfinished() {
		r.Concerns = append(r.Concerns, concern.Concern{Kind: concern.Refused, Detail: "ended right after " + clean(refused)})
	}
	r.Concerns = append([]concern.Concern{}, r.Concerns...)
}

// chosen returns the positions of the runs to show in detail.
func (b *builder) chosen() (positions []int) {
	if b.Name == "" {
		positions = b.Urgent()
		for i := len(b.Runs) - 1; i >= 0 && len(positions) < b.Detailed; i-- {
			if !b.Runs[i].NeedsPerson {
				positions = append(positions, i)
			}
		}
		return positions
	}
	if i := slices.IndexFunc(b.Runs, func(run Run) bool { return run.state.Run.ID == b.Name }); i >= 0 {
		return []int{i}
	}
	named := b.named[b.Name]
	return slices.DeleteFunc(slices.Clone(named), func(i int) bool {
		return !b.Runs[i].NeedsPerson && b.Runs[i].SessionID != b.Runs[named[len(named)-1]].SessionID
	})
}

func (b *builder) addDetails(positions []int) {
	positions = slices.Clone(positions[:min(len(positions), b.Detailed)])
	for _, i := range positions {
		b.Runs[i].Merge = b.mergeCommand(&b.Runs[i])
	}
	hasNoPatch := func(i int) bool { return b.PatchBytes == 0 || len(b.Runs[i].Diff) == 0 }
	_ = b.eachWork(slices.DeleteFunc(positions, hasNoPatch), func(run *Run, work *Work) {
		run.Patch, run.PatchCut = work.patch(run.FilesChanged, b.PatchBytes)
	})
}
