package undo

import (
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"example.com/hookkit/cmd/internal/rescue/change"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
)

// A Report says what became of each file, or in a dry run what would.
type Report struct {
	ID       string   `json:"id"`
	Restored []string `json:"restored"`
	// Merged are those of the restored files that keep later changes.
	Merged    []string `json:"merged"`
	Unchanged []string `json:"unchanged"`
	// Differing files were left as they are.
	Differing []string `json:"differing"`
	Removed   []string `json:"removed"`
	// LeftOut files were not saved, or are no longer, and are left as they are too.
	LeftOut []string `json:"left_out"`
	// Refs says what was put back in the repository, such as "branch main at 1a2b3c4".
	Refs []string `json:"refs"`
	// Problems has a sentence for all that was not taken back, with the lines of a conflict.
	Problems []string `json:"problems"`
	// SavedAs is the id of this undo, which another takes back.
	SavedAs string `json:"saved_as,omitempty"`

	// quoted holds the file whose lines a problem shows, by the problem's index.
	quoted map[int]string
}

// NewReport returns one of nothing.
func NewReport(id string) *Report {
	none := []string{}
	return &Report{id, none, none, none, none, none, none, none, none, "", map[int]string{}}
}

// MaskProblems hides the secrets in each problem. The path is "" where one quotes no file.
func (r *Report) MaskProblems(mask func(path, text string) string) {
	for i, problem := range r.Problems {
		r.Problems[i] = mask(r.quoted[i], problem)
	}
}

// Preview adds to a report what the plan would do.
func (p *Plan) Preview(r *Report) {
	var refs []string
	for _, step := range p.git.steps() {
		if step.says != "" {
			refs = append(refs, step.says)
		}
	}
	p.report(r, refs)
}

func (p *Plan) report(r *Report, refs []string) {
	for _, t := range p.targets() {
		switch {
		case t.conflict != "":
			r.Differing, r.quoted[len(r.Problems)] = append(r.Differing, t.path), t.path
			r.Problems = append(r.Problems, strings.TrimSpace(t.path+" "+t.conflict+"\n"+t.lines))
		case t.lack != "":
			r.LeftOut = append(r.LeftOut, t.path)
			r.Problems = append(r.Problems, t.path+" cannot be taken back: "+t.lack)
		case t.want.IsFile() && !t.isChanged():
			r.Unchanged = append(r.Unchanged, t.path)
		case t.want.IsFile():
			if r.Restored = append(r.Restored, t.path); t.merged != nil {
				r.Merged = append(r.Merged, t.path)
			}
		case t.now.IsFile():
			r.Removed = append(r.Removed, t.path)
		}
	}
	r.Refs, r.Problems = append(r.Refs, refs...), append(r.Problems, p.notes...)
}

// Patches visits the way from each file as it is to what the plan wants, or would want by force.
func (p *Plan) Patches(visit func(path, patch string)) {
	for _, t := range p.targets() {
		file, merged := snapshot.Change{Path: t.path, Before: t.now, After: t.want}, t.merged
		if t.conflict != "" {
			file.After, merged = t.refused, nil
		}
		if t.lack == "" && !file.Before.SameContent(file.After) {
			visit(t.path, patch(p.history, file, merged))
		}
	}
}

// Patch returns a change to one file as a unified diff.
func Patch(h *change.History, file snapshot.Change) string { return patch(h, file, nil) }

// patch takes the new text, where that is in no store.
func patch(h *change.History, file snapshot.Change, merged *string) string {
	text := func(e snapshot.Entry) (string, bool) {
		var target strings.Builder
		if e.Mode.IsDir() || e.IsLink() && h.Copy(&target, file.Path, e) == nil {
			return target.String(), true
		}
		return h.Text(file.Path, e)
	}
	before, wasText := text(file.Before)
	after, isText := "", true
	if merged != nil {
		after = *merged
	} else {
		after, isText = text(file.After)
	}
	name := h.Relative(file.Path)
	if !wasText || !isText {
		return "Binary file " + name + " differs\n"
	}
	return string(diff.Diff("a/"+name, []byte(before), "b/"+name, []byte(after)))
}
