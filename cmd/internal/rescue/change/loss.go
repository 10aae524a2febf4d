package change

import (
	"bytes"
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/rescue/repo"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/cmd/internal/rescue/store"
	"example.com/hookkit/hookkit/host/generated"
	"example.com/hookkit/hookkit/secret"
)

// A suspect is a file whose earlier content is not all there any more.
type suspect struct {
	snapshot.Change
	archive.Loss
	// text is the earlier content, and gone the indexes of its lines that the file no longer has.
	text wording
	gone []int
	// isSlight means that so little has gone that it only counts if the file is back as committed.
	isSlight bool
	// holdsSecrets means that the lines which are gone had some, so that each counts.
	holdsSecrets bool
	versions     []version
}

func (s *suspect) isWiped() bool { return s.Kind == archive.Deleted || s.Kind == archive.Emptied }

// An inquiry finds out whether what a call destroyed was somebody else's work that git lacks.
type inquiry struct {
	*Change
	ctx context.Context
	git repo.Change
	own *authorship
	// arrived holds the content that the call left in files, and elsewhere the lines that it added.
	arrived   map[store.ID]bool
	elsewhere *pool
}

// MayHaveLost reports whether [Change.Losses] could find any. It needs none of the other calls.
func (c *Change) MayHaveLost() bool {
	git := c.Git()
	hasMoved := slices.ContainsFunc(git.Moves(), func(move repo.Move) bool { return move.From != "" })
	hasLeft := git.Before.Head.Ref == "" && git.Before.Head != git.After.Head
	return hasMoved || hasLeft || len(git.Dropped()) > 0 || len(c.inquire(context.Background()).suspects()) > 0
}

func (c *Change) inquire(ctx context.Context) *inquiry {
	q := &inquiry{Change: c, ctx: ctx, git: c.Git(), arrived: map[store.ID]bool{}}
	for _, file := range c.Files {
		if file.After.HasContent() && !file.After.SameContent(file.Before) {
			q.arrived[file.After.ID] = true
		}
	}
	agents := []archive.Agent{c.Agent}
	if len(c.Uncertain) > 0 { // either agent may have removed its own work
		agents = c.History.AgentsDuring(c.Record)
	}
	q.own = c.History.authorshipOf(agents, c.Ended)
	return q
}

// Losses returns the work that an observed call destroyed. What is not quiet, git cannot bring back
// and the agent did not make. When the context ends, only deleted files are still looked into.
func (c *Change) Losses(ctx context.Context) []archive.Loss {
	q := c.inquire(ctx)
	losses := q.lostCommits()
	suspects := q.withoutOwnScratch(q.suspects())
	committed, ignored := q.committed(suspects), q.ignoredOutput(suspects)
	for _, s := range suspects {
		if !q.isLoss(s, committed) {
			continue
		}
		if ignored[s.Path] && !q.Foreseen {
			continue
		}
		s.IsQuiet, s.IsUncertain = s.IsQuiet || ignored[s.Path], c.Uncertain[s.Path]
		s.Name = archive.Text(s.Name)
		losses = append(losses, s.Loss)
	}
	slices.SortStableFunc(losses, func(a, b archive.Loss) int { return rankOf(a) - rankOf(b) })
	return losses
}

func rankOf(loss archive.Loss) int {
	switch {
	case loss.IsQuiet:
		return 2
	case loss.Kind == archive.HistoryGone, loss.IsUnsaved:
		return 0
	}
	return 1
}

func (q *inquiry) suspects() (suspects []*suspect) {
	h := q.History
	for _, file := range slices.Concat(q.Files, q.stagedOnly()) {
		s := &suspect{Change: file}
		s.Name, s.Bytes = h.Relative(file.Path), file.Before.Size
		s.IsUnsaved = file.Before.Kind == snapshot.LeftOut
		hadContent := file.Before.IsFile() && file.Before.Size > 0 || s.IsUnsaved
		switch {
		case !hadContent, file.Before.SameContent(file.After), q.arrived[file.Before.ID]:
		case filepath.Base(file.Path) == ".git": // a worktree's pointer to its repository
		case q.InGitDir(file.Path):
			if gitDir, isLost := q.lostRepository(file); isLost {
				s.Loss = archive.Loss{Kind: archive.HistoryGone, Name: h.Relative(gitDir)}
			}
		case generated.Byproduct(s.Name) && !q.Foreseen, q.wasSeenByAnother(file):
		default:
			q.examine(s)
		}
		if s.Kind != "" {
			suspects = append(suspects, s)
		}
	}
	return suspects
}

// wasSeenByAnother reports whether an overlapping call has ended since the change, and has told.
func (q *inquiry) wasSeenByAnother(file snapshot.Change) bool {
	h := q.History
	hasSeen := func(other *archive.Record) bool {
		return other.IsObserved() && other.Ended < q.Ended &&
			h.Lookup(h.Snapshot(other.Before), file.Path).SameContent(file.Before) &&
			h.Lookup(h.Snapshot(other.After.Moment), file.Path).SameContent(file.After)
	}
	return q.Uncertain[file.Path] && slices.ContainsFunc(h.overlapping(q.Record), hasSeen)
}

// examine says how a file's content was destroyed, if it was.
func (q *inquiry) examine(s *suspect) {
	const mostReadAtOnce = 32 // for more, it is quicker to ask git first
	files := snapshot.DatabaseFiles(s.Path)
	switch isOfDatabase := q.History.Lookup(q.Old, files[0]).IsDatabase; {
	case isOfDatabase && q.History.Lookup(q.New, files[0]).IsDatabase:
		q.examineDatabase(s, files)
	case isOfDatabase && s.Path != files[0]:
	case !s.After.IsFile():
		if !q.wasPackedOrUnpacked(s.Path) {
			s.Kind = archive.Deleted
		}
	case q.Kind == archive.Edit, generated.Maintained(s.Name) && !q.Foreseen && s.After.Size > 0:
	case s.After.Size == 0 && s.After.HasContent():
		s.Kind = archive.Emptied
	case s.IsUnsaved && s.After.Size > s.Before.Size: // most likely it has only grown
	case s.IsUnsaved:
		s.Kind = archive.Replaced
	case s.Before.Kind != snapshot.Stored, len(q.Files) > mostReadAtOnce:
		s.Kind, s.isSlight = archive.LinesGone, true // it is read only if git's version is not it
	case q.ctx.Err() == nil:
		q.examineContent(s)
	}
}

// wasPackedOrUnpacked reports whether a file has made way for its other form, as under gzip.
func (q *inquiry) wasPackedOrUnpacked(path string) bool {
	h := q.History
	return slices.ContainsFunc([]string{".gz", ".bz2", ".xz", ".zst", ".lz4"}, func(suffix string) bool {
		other, wasPacked := strings.CutSuffix(path, suffix)
		if !wasPacked {
			other += suffix
		}
		return q.touches(other) && !h.Lookup(q.Old, other).IsFile() && h.Lookup(q.New, other).Size > 0
	})
}

func (q *inquiry) examineDatabase(s *suspect, files []string) {
	const fewRows = 10
	rows := func(at snapshot.Snapshot) int64 {
		main, log := q.History.Lookup(at, files[0]), q.History.Lookup(at, files[1])
		if log.IsDatabase && log.Modified >= main.Modified {
			return log.Rows
		}
		return main.Rows
	}
	// It is told once, of the main file or else of the log.
	hasMainChanged := !q.History.Lookup(q.Old, files[0]).SameContent(q.History.Lookup(q.New, files[0]))
	isTold := s.Path == files[0] || s.Path == files[1] && !hasMainChanged
	if gone := rows(q.Old) - rows(q.New); isTold && gone > 0 {
		s.Kind, s.Name, s.Amount = archive.RowsGone, q.History.Relative(files[0]), int(gone)
		s.IsQuiet = gone < fewRows && gone*fewRows < rows(q.Old)
		s.Path, s.Before = files[0], q.History.Lookup(q.Old, files[0])
	}
}

func (q *inquiry) examineContent(s *suspect) {
	before, wasText := q.History.Text(s.Path, s.Before)
	after, isText := q.History.Text(s.Path, s.After)
	if !wasText || !isText {
		if s.Kind = ""; !s.Before.IsLink() && !q.History.hasOnlyGrown(s.Change) {
			s.Kind, s.IsQuiet = archive.Replaced, !wasText && 2*s.After.Size > s.Before.Size
		}
		return
	}
	if s.Kind = ""; strings.HasPrefix(after, before) || isGeneratedText(before) {
		return
	}
	s.text = wordingOf(before)
	left := wordingOf(after)
	s.gone = goneLines(s.text, left)
	s.isSlight = !s.text.hasBlock(s.gone) && len(s.gone) < len(s.text)
	if lines := linesOfLostSecrets(s.Name, before, after); s.isSlight && lines != nil {
		s.text, s.gone, s.isSlight, s.holdsSecrets = lines, lines.indexes(), false, true
	}
	mayBeReverted := (q.Whole || q.Foreseen) && len(s.text.without(left)) > 0
	if len(s.text) > 0 && (!s.isSlight || mayBeReverted) {
		s.Kind = archive.LinesGone
	}
}

// linesOfLostSecrets finds what a count of lines would miss: one key that nobody can make again.
func linesOfLostSecrets(name, before, after string) (lines wording) {
	for _, value := range secret.Known(nil).Learn(name, before) {
		if i := strings.Index(before, value.Text); i >= 0 && !strings.Contains(after, value.Text) {
			line, _, _ := strings.Cut(before[strings.LastIndexByte(before[:i], '\n')+1:], "\n")
			lines = append(lines, wordingOf(line)...)
		}
	}
	return slices.Compact(lines)
}

func isGeneratedText(text string) bool {
	head := text[:min(len(text), 1000)]
	return strings.Contains(head, "DO NOT EDIT") || strings.Contains(head, "@generated")
}

// hasOnlyGrown reports whether a file still starts with all that it held, as a log does.
func (h *History) hasOnlyGrown(file snapshot.Change) bool {
	if !file.After.HasContent() || file.After.Size <= file.Before.Size {
		return false
	}
	digest := store.NewHash(file.Before.Size)
	_ = h.Copy(&headWriter{digest.Write, file.Before.Size}, file.Path, file.After)
	return store.ID(digest.Sum(nil)) == file.Before.ID
}

// A headWriter passes on the first bytes, and then ends the copy.
type headWriter struct {
	write func([]byte) (int, error)
	rest  int64
}

func (w *headWriter) Write(data []byte) (int, error) {
	n, _ := w.write(data[:min(int64(len(data)), w.rest)])
	if w.rest -= int64(n); w.rest == 0 {
		return n, errors.New("that is enough")
	}
	return n, nil
}

// withoutOwnScratch drops what the agent made from nothing and then removed or rewrote on purpose,
// which is most of all suspects, before git is asked anything.
func (q *inquiry) withoutOwnScratch(suspects []*suspect) []*suspect {
	first := slices.IndexFunc(q.History.Calls, func(call *archive.Record) bool { return call.Agent.Is(q.Agent) })
	started := q.Before.Time.UnixNano()
	if first >= 0 {
		started = q.History.Calls[first].Before.Time.UnixNano()
	}
	return slices.DeleteFunc(suspects, func(s *suspect) bool {
		if filepath.IsAbs(s.Name) && s.Before.Modified > started {
			return true // no checkpoint sees who makes a file out there, and this one is new
		}
		s.versions = q.own.lineage(s.Path, s.Before)
		return !hasForeign(s.versions) && (!q.Whole || q.Foreseen || !s.isWiped())
	})
}

// committed returns, by path, the versions that git can bring back: that of the commit before the
// call first, and then those that the call left in a commit, the stash or the index.
func (q *inquiry) committed(suspects []*suspect) func(path string) []repo.Blob {
	commits := append([]string{q.Before.Head}, q.newTips()...)
	var names []string
	for _, s := range suspects {
		for _, v := range s.versions {
			for _, commit := range commits {
				names = append(names, q.History.NameIn(commit, v.path))
			}
		}
		if len(q.Old.GitDirs) > 1 && s.Before.HasContent() {
			names = append(names, s.Before.ID.String())
		}
	}
	found := q.History.Git.Lookup(context.WithoutCancel(q.ctx), names)
	return func(path string) (blobs []repo.Blob) {
		for i, commit := range commits {
			if blob := found[q.History.NameIn(commit, path)]; blob.ID != "" || i == 0 {
				blobs = append(blobs, blob)
			}
		}
		for _, staged := range q.git.After.Staged {
			if !staged.IsDeletion() && disk.Absolute(q.History.Worktree, staged.Path) == path {
				blobs = append(blobs, repo.Blob{ID: staged.ID})
			}
		}
		// Of a repository inside this one, it is only known whether it has the blob.
		if blob := found[q.History.Lookup(q.Old, path).ID.String()]; blob.ID != "" && q.isNested(path) {
			blobs = append([]repo.Blob{blob}, blobs...)
		}
		return blobs
	}
}

func (q *inquiry) isNested(path string) bool {
	h := q.History
	for dir := filepath.Dir(path); len(dir) > len(h.Worktree); dir = filepath.Dir(dir) {
		if h.Lookup(q.Old, filepath.Join(dir, ".git")).Mode != 0 {
			return true
		}
	}
	return false
}

// newTips returns the commits that the call checked out, gave a ref to, or stashed.
func (q *inquiry) newTips() (tips []string) {
	if q.newHead != q.Before.Head {
		tips = append(tips, q.newHead)
	}
	for _, move := range q.git.Moves() {
		tips = append(tips, move.To)
	}
	for _, stash := range q.git.Stashed() {
		tips = append(tips, stash.ID, stash.ID+"^3") // its third parent has the untracked files
	}
	const mostTips = 10
	slices.Sort(tips)
	tips = slices.DeleteFunc(slices.Compact(tips), func(tip string) bool { return tip == "" })
	return tips[:min(len(tips), mostTips)]
}

// ignoredOutput returns the files that are a build's: by their name, or by their folder's, unless
// git would take them in.
func (q *inquiry) ignoredOutput(suspects []*suspect) map[string]bool {
	output, doubtful := map[string]bool{}, []string{}
	for _, s := range suspects {
		switch {
		case generated.Byproduct(s.Name), s.text == nil && q.isProgram(s):
			output[s.Path] = true
		case filepath.IsAbs(s.Name):
		case generated.Usually(s.Name), slices.Contains([]string{"log", "logs"}, path.Base(path.Dir(s.Name))):
			doubtful = append(doubtful, s.Name)
		}
	}
	ignored, err := repo.Ignored(q.ctx, q.History.Worktree, doubtful)
	for _, name := range doubtful {
		output[disk.Absolute(q.History.Worktree, name)] = err != nil || ignored[name]
	}
	return output
}

func (q *inquiry) isProgram(s *suspect) bool {
	if s.Before.Kind != snapshot.Stored || s.Before.Mode&0o100 == 0 || s.Before.IsLink() {
		return false
	}
	var head bytes.Buffer
	_ = q.History.Copy(&headWriter{head.Write, 512}, s.Path, s.Before)
	return bytes.IndexByte(head.Bytes(), 0) >= 0
}

// isLoss settles a suspect, and marks it quiet unless somebody else's uncommitted work is gone.
func (q *inquiry) isLoss(s *suspect, committed func(string) []repo.Blob) bool {
	h := q.History
	uncommitted := h.sinceCommit(s.versions, committed)
	isWiped := s.isWiped()
	if len(uncommitted) == 0 {
		// A checkout, a commit and a delete by name all mean it.
		s.IsQuiet = true
		return isWiped && q.Whole && !q.Foreseen && q.git.IsEmpty()
	}
	if s.Kind == archive.LinesGone && s.text == nil && q.ctx.Err() == nil {
		q.examineContent(s)
	}
	isReverted := h.IsBlob(s.Path, s.After, committed(s.Path)[0]) && s.After.IsFile()
	switch {
	case s.Kind == "", s.Kind == archive.LinesGone && s.isSlight && !isReverted:
		return false
	case !hasForeign(uncommitted):
		s.IsQuiet = true
		return isReverted || isWiped && q.Whole && !q.Foreseen
	case q.ctx.Err() != nil:
		return isWiped
	}
	if text, isText := h.Text(s.Path, s.Before); isText && (isWiped || isReverted) {
		s.text = wordingOf(text)
		s.gone = s.text.indexes()
	}
	if s.text == nil {
		return !q.wasCopied(s.Before)
	}
	foreign, gone := q.foreignLines(s, uncommitted, committed(s.Path))
	s.Amount = len(gone)
	switch {
	case isWiped:
		return 2*len(gone) > foreign || foreign == 0 && committed(s.Path)[0].ID == ""
	case isReverted:
		return len(gone) > 0
	}
	return s.text.hasBlock(gone) || len(gone) > 0 && len(s.gone) == len(s.text)
}

// foreignLines counts those of a file's lost lines that somebody else wrote and git lacks, and
// returns the indexes of those among them that have not turned up in another file.
func (q *inquiry) foreignLines(s *suspect, versions []version, committed []repo.Blob) (foreign int, gone []int) {
	h := q.History
	wordingAt := func(i int) wording {
		if i == len(versions) {
			return wordingOf(h.blobText(committed[0]))
		}
		text, _ := h.Text(versions[i].path, versions[i].entry)
		return wordingOf(text)
	}
	var others pool
	for i, v := range versions {
		if v.isForeign {
			others.add(wordingAt(i).without(wordingAt(i + 1)))
		}
	}
	lacked := s.text
	for _, blob := range committed {
		lacked = lacked.without(wordingOf(h.blobText(blob)))
	}
	var uncommitted pool
	uncommitted.add(lacked)
	for _, i := range s.gone {
		if line := s.text[i]; uncommitted.lines[line] && others.has(line) {
			isMoved := q.movedLines().lines[line] || !s.holdsSecrets && q.movedLines().has(line)
			if foreign++; !isMoved {
				gone = append(gone, i)
			}
		}
	}
	return foreign, gone
}

// recentFiles returns the files that the agent's last few calls wrote.
func (q *inquiry) recentFiles() []string {
	const mostFiles = 12
	for len(q.own.written) < mostFiles && q.own.readCall() { //nolint:revive // the condition reads
	}
	return q.own.written[:min(len(q.own.written), mostFiles)]
}

// wasCopied reports whether the agent made a copy of some content in an earlier call.
func (q *inquiry) wasCopied(e snapshot.Entry) bool {
	return e.HasContent() && slices.ContainsFunc(q.recentFiles(), func(path string) bool {
		return q.own.steps[path][0].After.SameContent(e) && disk.Exists(path) && !q.touches(path)
	})
}

func (q *inquiry) touches(path string) bool {
	_, found := slices.BinarySearchFunc(q.Files, path, func(file snapshot.Change, path string) int {
		return strings.Compare(file.Path, path)
	})
	return found
}

// movedLines returns the lines that the call added to files, or that the agent did just before.
// A move often takes two calls: one writes the new file, and one takes the lines from the old.
func (q *inquiry) movedLines() *pool {
	const mostFiles = 200
	if q.elsewhere != nil {
		return q.elsewhere
	}
	files := slices.DeleteFunc(slices.Clone(q.Files), func(file snapshot.Change) bool {
		return !file.After.HasContent() || q.InGitDir(file.Path) ||
			generated.Byproduct(q.History.Relative(file.Path))
	})
	files = files[:min(len(files), mostFiles)]
	for _, path := range q.recentFiles() {
		if !q.touches(path) && disk.Exists(path) {
			files = append(files, q.own.steps[path][0].Change)
		}
	}
	q.elsewhere = &pool{}
	for _, file := range files {
		before, _ := q.History.Text(file.Path, file.Before)
		after, _ := q.History.Text(file.Path, file.After)
		q.elsewhere.add(wordingOf(after).without(wordingOf(before)))
	}
	return q.elsewhere
}
