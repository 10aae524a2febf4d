package change

import (
	"slices"
	"strings"

	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/rescue/repo"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/cmd/internal/rescue/store"
)

// An abandonedTip is a commit that a ref, a detached HEAD or the stash has let go of.
type abandonedTip struct {
	archive.Loss
	commit string
	// isReplaced means that the ref has moved on to another commit, as after an amend.
	isReplaced bool
}

func abandonedTips(git repo.Change) (tips []abandonedTip) {
	moves := git.Moves()
	if left := git.Before.Head; left.Ref == "" && git.After.Head.Ref != "" {
		moves = append(moves, repo.Move{Ref: "HEAD", From: left.ID})
	}
	for _, move := range moves {
		if move.From != "" {
			loss := archive.Loss{Kind: archive.CommitsGone, Name: repo.ShortName(move.Ref)}
			tips = append(tips, abandonedTip{loss, move.From, move.To != ""})
		}
	}
	for _, stash := range git.Dropped() {
		loss := archive.Loss{Kind: archive.StashDropped, Name: stash.Message}
		tips = append(tips, abandonedTip{Loss: loss, commit: stash.ID})
	}
	return tips
}

// unreachable returns those of the commits behind some tips that no other tip or remote reaches.
func (q *inquiry) unreachable(tips []abandonedTip) []repo.Commit {
	ids := make([]string, len(tips))
	for i, tip := range tips {
		ids[i] = tip.commit
	}
	return q.History.Git.Commits(q.ctx, ids, q.git.After.Tips(), "--not", "--remotes")
}

// lostCommits returns the commits and stashes that no ref reaches, and whose changes are nowhere
// else. So an amend, a rebase, a soft reset and a pop are no loss.
func (q *inquiry) lostCommits() (losses []archive.Loss) {
	tips := abandonedTips(q.git)
	if len(tips) > 1 && len(q.unreachable(tips)) == 0 {
		return nil
	}
	for _, tip := range tips {
		commits := q.unreachable([]abandonedTip{tip})
		if len(commits) == 0 {
			continue
		}
		if tip.Kind == archive.CommitsGone {
			tip.Amount = len(commits)
		}
		files := q.filesOf(commits, tip)
		isLost, isForeign := q.judgeVersions(files)
		if len(files) == 0 { // it holds no text, and is lost unless another took its place
			isLost = !tip.isReplaced || len(q.History.Git.Commits(q.ctx, q.newTips(), []string{tip.commit})) == 0
			isForeign = true
		}
		if tip.IsQuiet = !isForeign; isLost && (isForeign || !tip.isReplaced) {
			losses = append(losses, tip.Loss)
		}
	}
	return losses
}

// filesOf returns the files that some commits, the oldest first, add or change together.
func (q *inquiry) filesOf(commits []repo.Commit, tip abandonedTip) []repo.Difference {
	const mostFiles = 100
	var input strings.Builder
	for _, commit := range commits {
		isStash := tip.Kind == archive.StashDropped && commit.ID == tip.commit
		if len(commit.Parents) < 2 || isStash {
			againstFirstParent := append([]string{commit.ID}, commit.Parents[:min(len(commit.Parents), 1)]...)
			input.WriteString(strings.Join(againstFirstParent, " ") + "\n")
		}
	}
	listing, _ := q.History.Git.Ask(q.ctx, input.String(),
		"diff-tree", "--stdin", "-r", "-z", "--root", "--no-renames", "--no-commit-id")
	var files []repo.Difference
	index := map[string]int{}
	for _, file := range repo.ParseDifferences(listing) {
		if i, isKnown := index[file.Path]; isKnown {
			files[i].Mode, files[i].ID = file.Mode, file.ID
		} else {
			index[file.Path], files = len(files), append(files, file)
		}
	}
	files = slices.DeleteFunc(files, func(file repo.Difference) bool {
		return file.IsDeletion() || file.ID == file.OldID
	})
	return files[:min(len(files), mostFiles)]
}

// judgeVersions reports whether what some lost commits added to files is gone from the worktree and
// from the commits that may have taken it over, and whether somebody else had written that.
func (q *inquiry) judgeVersions(files []repo.Difference) (isLost, isForeign bool) {
	h := q.History
	heirs := append(q.newTips(), q.newHead, "refs/heads/main", "refs/heads/master", "refs/remotes/origin/HEAD")
	var names []string
	for _, file := range files {
		names = append(names, file.ID, file.OldID)
		for _, heir := range heirs {
			names = append(names, h.NameIn(heir, file.Path))
		}
	}
	found := h.Git.Lookup(q.ctx, names)
	for _, file := range files {
		path, blob := disk.Absolute(h.Worktree, file.Path), found[file.ID]
		base, now := found[file.OldID], h.Lookup(q.New, path)
		var survivors []repo.Blob
		for _, heir := range heirs {
			if survivor := found[h.NameIn(heir, file.Path)]; !slices.Contains(survivors, survivor) {
				survivors = append(survivors, survivor)
			}
		}
		entry := snapshot.Entry{Kind: snapshot.InGit, ID: store.ParseID(blob.ID), Size: blob.Size}
		survives := slices.Contains(survivors, blob) || now.SameContent(entry) || q.arrived[entry.ID]
		if survives || q.ctx.Err() != nil || !q.isGone(path, blob, base, now, survivors) {
			continue
		}
		isLost = true
		onlyBase := func(string) []repo.Blob { return []repo.Blob{base} }
		if hasForeign(h.sinceCommit(q.own.lineage(path, entry), onlyBase)) {
			return true, true
		}
	}
	return isLost, false
}

// isGone reports whether the lines that a blob adds to its base are in none of a file's versions.
func (q *inquiry) isGone(path string, blob, base repo.Blob, now snapshot.Entry, survivors []repo.Blob) bool {
	h := q.History
	text, old := h.blobText(blob), wordingOf(h.blobText(base))
	added := wordingOf(text).without(old)
	if len(added) == 0 || strings.Contains(text, "\x00") {
		return base.ID == "" || strings.Contains(text, "\x00")
	}
	var kept pool
	current, _ := h.Text(path, now)
	kept.add(wordingOf(current).without(old))
	for _, survivor := range survivors {
		kept.add(wordingOf(h.blobText(survivor)).without(old))
	}
	var gone []int
	for i, line := range added {
		if !kept.has(line) && !q.movedLines().has(line) {
			gone = append(gone, i)
		}
	}
	return added.hasBlock(gone) || len(gone) == len(added)
}
