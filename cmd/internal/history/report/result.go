package report

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/history/concern"
	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/change"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/cmd/internal/rescue/undo"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/run/transcript"
	"example.com/hookkit/hookkit/host/git"
	"example.com/hookkit/hookkit/secret"
)

// Version 1 had only Changes and Spend.
const resultVersion = 2

// A Result is what a run did, as its end can tell. It is kept, since it is slow to work out, the
// snapshots expire, and the worktree and the session may be used again.
type Result struct {
	Version int `json:"version"`
	// AsOf is the run's latest event, in a result that hookgen run did not leave as it ended.
	AsOf    time.Time        `json:"as_of,omitzero"`
	Changes change.Summary   `json:"changes"`
	Spend   transcript.Spend `json:"spend"`
	// Said is the agent's last message, where the outcome has another.
	Said     string            `json:"said,omitempty"`
	Concerns []concern.Concern `json:"concerns,omitempty"`
	Edits    []concern.Edit    `json:"edits,omitempty"`
	// Repository is the folder that its worktrees share, and Project is the same for its clones too.
	Repository string `json:"repository,omitempty"`
	Project    string `json:"project,omitempty"`
	// Tip is the commit that it left checked out. Theirs are the branches that it pushed, and
	// neither made nor began on.
	Tip    string   `json:"tip,omitempty"`
	Theirs []string `json:"theirs,omitempty"`
	// FirstCall is its first in the worktree, and Unobserved means that its last has no known end.
	FirstCall  string `json:"first_call,omitempty"`
	Unobserved bool   `json:"unobserved,omitempty"`
	// Rescues have only the call's id for their Undo.
	Rescues []Rescue `json:"rescues,omitempty"`
}

// A Work is the calls of one run, and what they changed.
type Work struct {
	// calls has the oldest first, and changes the latest of each worktree.
	calls   []*archive.Record
	changes []*change.Change
	opened  []*change.History
	// main is the worktree in which it last changed something, and net what it changed there.
	main *change.History
	net  []snapshot.Change
	// Summary is that of main.
	Summary change.Summary
}

// WorkOf reads the changes of some calls, less the files that are none of their doing.
func WorkOf(histories change.Histories, calls []*archive.Record, isNoise func(path string) bool) *Work {
	w, own := &Work{calls: calls}, map[*archive.Record]bool{}
	for _, call := range calls {
		own[call] = true
	}
	isOwn := func(call *archive.Record) bool { return own[call] }
	for _, call := range slices.Backward(calls) {
		if change.Histories(w.opened).Of(call.Worktree) != nil {
			continue
		}
		isElsewhere := func(other *archive.Record) bool { return other.Worktree != call.Worktree }
		h := histories.Of(call.Worktree).Around(slices.DeleteFunc(slices.Clone(calls), isElsewhere))
		changes := h.OfAgent(isOwn)
		w.opened, w.changes = append(w.opened, h), append(w.changes, changes...)
		if call.Worktree != "" && w.Summary.Empty() {
			w.net = slices.DeleteFunc(h.Net(context.Background(), changes), func(file snapshot.Change) bool {
				return isNoise != nil && isNoise(file.Path)
			})
			w.main, w.Summary = h, h.Summarize(context.Background(), changes, w.net)
		}
	}
	return w
}

// Close ends what was started to read git's objects.
func (w *Work) Close() {
	for _, h := range w.opened {
		h.Git.Close()
	}
}

// Result tells all that the work can.
func (w *Work) Result(account session.Account) Result {
	r := Result{Version: resultVersion, Changes: w.Summary}
	r.Concerns = concern.OfLosses(context.Background(), w.changes)
	for _, call := range w.calls {
		if call.Foreseen {
			r.Rescues = append(r.Rescues, Rescue{call.Before.Time, call.Command, call.ID})
		}
		if w.main != nil && call.Worktree == w.main.Worktree {
			r.FirstCall, r.Unobserved, r.Tip = cmp.Or(r.FirstCall, call.ID), !call.IsObserved(), cmp.Or(call.Before.Head, r.Tip)
		}
	}
	if w.main == nil {
		return r
	}
	r.Concerns = append(concern.OfTests(w.main, w.net), r.Concerns...)
	r.Edits, r.Theirs = concern.Edits(w.main, w.net), w.theirs(account.Outside)
	if commits := w.Summary.Commits; len(commits) > 0 {
		r.Tip = commits[len(commits)-1].ID
	}
	r.locate(w.main.Worktree)
	return r
}

func (w *Work) theirs(actions []session.Action) (branches []string) {
	first := slices.IndexFunc(w.calls, func(call *archive.Record) bool { return call.Before.Git != "" })
	for _, action := range actions {
		if action.Own && first >= 0 {
			found, ref := w.main.State(w.calls[first].Before.Git), branchPrefix+action.Target
			if found.Refs[ref] != "" && found.Head.Ref != ref {
				branches = append(branches, action.Target)
			}
		}
	}
	return branches
}

func (r *Result) locate(worktree string) {
	r.Project = worktree
	if found := git.At(git.Local(context.Background()), worktree); found != nil {
		r.Repository = found.CommonDir()
		settings, _ := os.ReadFile(filepath.Join(r.Repository, "config"))
		_, origin, _ := strings.Cut(string(settings), `[remote "origin"]`)
		_, origin, _ = strings.Cut(origin, "url = ")
		origin, _, _ = strings.Cut(origin, "\n")
		r.Project = clean(strings.TrimRight(strings.TrimSuffix(cmp.Or(origin, r.Repository), ".git"), `/\`))
	}
}

// Encode returns the result as it is stored, without secrets.
func (r Result) Encode() json.RawMessage {
	r.Changes, r.Said = redacted(r.Changes), clean(r.Said)
	for i := range r.Concerns {
		r.Concerns[i].Detail = clean(r.Concerns[i].Detail)
	}
	for i := range r.Edits {
		r.Edits[i].Path = clean(r.Edits[i].Path)
	}
	encoded, _ := json.Marshal(r) // JSON can hold all of it
	return encoded
}

func redacted(changed change.Summary) change.Summary {
	changed.Branch = clean(changed.Branch)
	for i := range changed.Commits {
		changed.Commits[i].Subject = clean(changed.Commits[i].Subject)
	}
	for i := range changed.Files {
		changed.Files[i].Path = clean(changed.Files[i].Path)
	}
	return changed
}

// patch returns the diff of some of the work's files, masked, and cut after about so many bytes.
func (w *Work) patch(files []string, most int) (patch string, isCut bool) {
	if len(w.net) == 0 {
		return "", false
	}
	var text strings.Builder
	known := secret.InProject(w.main.Worktree)
	for _, file := range w.net {
		if _, isListed := slices.BinarySearch(files, clean(w.main.Relative(file.Path))); !isListed {
			continue
		} else if text.Len() > most {
			break
		}
		for _, version := range []snapshot.Entry{file.Before, file.After} {
			content, _ := w.main.Text(file.Path, version)
			known = known.Learn(file.Path, content)
		}
		text.WriteString(undo.Patch(w.main, file))
	}
	if patch, _ = known.Mask(text.String()); len(patch) > most {
		return patch[:strings.LastIndexByte(patch[:most], '\n')+1], true
	}
	return patch, false
}
