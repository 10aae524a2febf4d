package acceptance

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestUndoKeepsWhatCameLater(t *testing.T) {
	t.Parallel()
	w := newWorker(t)
	id := w.hides("git archive HEAD | tar x; seq 3 > made.txt").tells("cart.py")
	w.writes("cart.py", functions("total", "tax", "refund")).Silent()
	w.Write("mine.txt", "by the person")
	before := w.picture()

	done := w.undo(id[len(id)-6:]).Want(0, "keeping its later changes", "removed "+w.Path("made.txt"))
	w.wantFile("cart.py", functions("total", "discount", "tax", "refund"))
	w.wantFile("mine.txt", "by the person")

	w.Write("later.txt", "after the undo")
	before["later.txt"] = w.picture()["later.txt"]
	w.undo(regexp.MustCompile(`to go back: hookgen undo (\S+)`).FindStringSubmatch(done.Stdout)[1]).Want(0)
	w.wantPicture(before)
}

func TestUndoFollowsAFileThatWasRenamedSince(t *testing.T) {
	t.Parallel()
	for name, rename := range map[string]func(worker){
		"by the agent": func(w worker) { w.runs("mkdir shop && git mv cart.py shop/basket.py").Silent() },
		"by the person": func(w worker) {
			w.Write("shop/basket.py", w.Read("cart.py"))
			w.remove("cart.py")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorker(t)
			w.hides("git archive HEAD | tar x").tells("cart.py")
			rename(w)
			w.Write("shop/basket.py", functions("total", "tax", "refund"))
			w.Write("shop/other.py", functions("one", "two"))
			w.undo().Want(0, "basket.py, keeping its later changes")
			w.wantFile("shop/basket.py", functions("total", "discount", "tax", "refund"))
			w.wantFile("cart.py", "")
		})
	}
}

func TestUndoDoesNotGuessBetweenTwoCopies(t *testing.T) {
	t.Parallel()
	w := newWorker(t)
	id := w.hides("git checkout -q cart.py").tells("cart.py")
	w.runs("cp cart.py one.py && mv cart.py two.py").Silent()
	before := w.picture()
	w.undo(id).Want(1, "cart.py has been deleted since")
	w.wantPicture(before)
}

func TestUndoOfARunFollowsAFileThatThePersonRenamed(t *testing.T) {
	t.Parallel()
	w := newWorker(t)
	w.hides("sed -i s/plan3/first/ notes.md").Silent()
	w.edits("notes.md", "plan6 ", "second ").Silent()
	w.Write("plan.md", w.Read("notes.md"))
	w.remove("notes.md")
	w.undo("--run", "w1").Want(0)
	w.wantFile("plan.md", prose("plan", 8))
}

func TestAConflictIsShownAndLeftAlone(t *testing.T) {
	t.Parallel()
	w := newWorker(t)
	w.hides("sed -i s/plan3/first/ notes.md; echo more >> a.txt").Silent()
	id := w.lastCall()
	w.edits("notes.md", "first", "second").Silent()
	w.undo(id).Want(1, "notes.md now differs", "now:    second needs", "before: plan3 needs")
	w.wantFile("a.txt", "committed a.txt\n")
	w.undo(id, "--force").Want(0)
	w.wantFile("notes.md", prose("plan", 8))
}

func TestAConflictsLinesAreMaskedByTheirOwnFile(t *testing.T) {
	t.Parallel()
	const oldValue = "zq81Kd7mPx4Vb2Nw9Ls5"
	for _, folder := range []string{"api", "my api"} {
		w := newWorker(t)
		w.Write(folder+"/.env", "MAILER="+oldValue+"\n")
		w.hides("sed -i s/=.*/=first/ '" + folder + "/.env'")
		id := w.lastCall()
		w.Write(folder+"/.env", "MAILER=second\n")
		for _, args := range [][]string{{id}, {id, "--json"}} {
			shown := w.undo(args...)
			if shown.Want(1, "MAILER is set but hidden"); strings.Contains(shown.Stdout+shown.Stderr, oldValue) {
				t.Errorf("undo %v shows the old value of %s/.env", args, folder)
			}
		}
	}
}

func TestUndoOfAFormatterRestoresCleanFiles(t *testing.T) {
	t.Parallel()
	w := newWorker(t)
	w.Write(".gitattributes", "* text=auto\n")
	for i := range 400 { // enough to be left to git
		w.Write(fmt.Sprintf("src/%d.txt", i), strconv.Itoa(i)+[]string{" a\n", " a\r\n"}[i%2])
	}
	w.commit()
	before := w.picture()
	w.hides("sed -i s/a/A/ src/*").Silent()
	w.undo(w.lastCall()).Want(0, "400 restored")
	w.wantPicture(before)
}

func TestABareUndoPassesOverWhatWasReplacedAndCommitted(t *testing.T) {
	t.Parallel()
	w := newWorker(t)
	first := w.hides("git checkout -q cart.py").tells("cart.py")
	w.hides("rm notes.md").tells("notes.md")
	w.writes("notes.md", prose("final", 5)).Silent()
	w.runs("git add notes.md && git commit -qm Final").Silent()
	w.undo().Want(0, "passing over", "taking back "+first)
	w.wantFile("notes.md", prose("final", 5))
}

func TestUndoOfARun(t *testing.T) {
	t.Parallel()
	w := newWorker(t)
	other, head := worker{w.site, "w2"}, w.Git("rev-parse", "HEAD")
	w.writes("feature.py", functions("feature")).Silent()
	other.writes("other.py", functions("other")).Silent()
	w.edits("notes.md", "plan1 ", "step1 ").Silent()
	w.Write("notes.md", w.Read("notes.md")+"by the person\n")
	w.runs("git add feature.py && git commit -qm Feature").Silent()

	w.undo("--to", "start", "--instance", "w1").Want(1, "somebody else's work", "other.py", "notes.md")
	w.undo("--run", "w1").Want(0)
	w.wantFile("notes.md", prose("plan", 8)+"by the person\n")
	status := w.Git("status", "--porcelain")
	if w.Git("rev-parse", "HEAD") != head || status != "M cart.py\n?? notes.md\n?? other.py" {
		t.Errorf("HEAD is %s, with\n%s", w.Git("log", "-1", "--oneline"), status)
	}
}

func TestUndoOfARunLeavesPushedCommits(t *testing.T) {
	t.Parallel()
	w := newWorker(t)
	w.shell("git init -q --bare ../remote; git remote add origin ../remote")
	w.hides("git switch -qc topic; seq 3 > f; git add f; git commit -qm F; git push -q origin topic")
	head := w.Git("rev-parse", "topic")
	w.undo("--run", "w1").Want(1, "branch topic was left as it is", "on a remote")
	if w.Git("rev-parse", "topic") != head {
		t.Error("undo moved a branch that was pushed")
	}
}

func TestAFilesHistory(t *testing.T) {
	t.Parallel()
	w := newWorker(t)
	for _, lines := range []int{10, 13, 12} {
		w.hides("echo " + strconv.Itoa(lines) + " >> other; printf '" + prose("plan", lines) + "' > notes.md")
	}
	rows := gjson.Get(w.undo("--list", "--path", "notes.md", "--json").Stdout, "..#.[added,removed,id]")
	if got := rows.Get("#.[0,1]").Raw; got != "[[2,0],[3,0],[0,1]]" {
		t.Fatalf("the history is %s", rows.Raw)
	}
	second := rows.Get("1.2").Str
	if got := w.undo(second, "--path", "notes.md", "--print").Want(0).Stdout; got != prose("plan", 10) {
		t.Errorf("it printed %q", got)
	}
	for _, lines := range []int{13, 10, 8} {
		w.undo("notes.md").Want(0, "1 restored")
		w.wantFile("notes.md", prose("plan", lines))
	}
	w.undo(second, "--path", "other").Want(1, "other now differs")
	w.undo("--to", second, "--path", "other").Want(0, "1 restored")
	w.wantFile("other", "10\n")
	w.wantFile("notes.md", prose("plan", 8))
}

func TestUndoRunsNoneOfTheRepositorysHooks(t *testing.T) {
	t.Parallel()
	w := newWorker(t)
	w.shell("git commit -qam Discount; git stash -qu")
	w.hides("git reset -q --hard HEAD~; git stash clear").tells("main")
	for _, hook := range []string{"reference-transaction", "post-index-change", "post-checkout"} {
		w.Write(".git/hooks/"+hook, "#!/bin/sh\ntouch ~/ran\n")
	}
	w.Git("config", "core.fsmonitor", w.Path(".git/hooks/post-checkout"))
	w.undo().Want(0, "branch main", "stash")
	if _, hasRun := w.in("~/").picture()["ran"]; hasRun {
		t.Error("a hook ran")
	}
}

// A step changes one line of a file, which it knows by its number, or makes or removes a file.
type step struct {
	file, text string
	line       int
}

// A draft maps each file to its numbered lines.
type draft map[string]map[int]string

func replay(steps []step) (files map[string]string) {
	d := draft{}
	for _, s := range steps {
		switch {
		case s.line < 0:
			delete(d, s.file)
		case s.text == "":
			delete(d[s.file], s.line)
		case d[s.file] == nil:
			d[s.file] = map[int]string{s.line: s.text}
		default:
			d[s.file][s.line] = s.text
		}
	}
	files = map[string]string{}
	for name, lines := range d {
		files[name] = ""
		for _, number := range slices.Sorted(maps.Keys(lines)) {
			files[name] += lines[number] + "\n"
		}
	}
	return files
}

func TestUndoOfAnyCallGivesWhatTheOthersMadeOrAConflict(t *testing.T) {
	long(t)
	for seed := range uint64(24) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			t.Parallel()
			w, random := worker{newSite(t).newRepository("~/repo"), "w1"}, rand.New(rand.NewPCG(seed, 24))
			var steps []step
			for i := range 120 {
				steps = append(steps, step{fmt.Sprint("f", i%3), fmt.Sprint("first ", i), i})
			}
			play := func() {
				files := replay(steps)
				for _, s := range steps {
					if text, exists := files[s.file]; !exists {
						w.remove(s.file)
					} else if w.Read(s.file) != text {
						w.Write(s.file, text)
					}
				}
			}
			if play(); seed%2 == 0 {
				w.commit()
			}
			var id string
			var from, to int
			for turn, picked := 0, random.IntN(8); turn < 8; turn++ {
				isPerson, end, start := turn != picked && random.IntN(3) == 0, (func(string) notice)(nil), len(steps)
				if !isPerson {
					end = w.begin("Bash", map[string]string{"command": opaque})
				}
				steps = append(steps, step{fmt.Sprint("made", turn), "new", 0})
				for i := range 3 {
					s := step{fmt.Sprint("f", random.IntN(3)), fmt.Sprint("turn ", turn, i), random.IntN(120)}
					if kind := random.IntN(6); kind == 0 {
						s.text = ""
					} else if kind == 1 && turn > 0 {
						s = step{file: fmt.Sprint("made", random.IntN(turn)), line: -1}
					}
					steps = append(steps, s)
				}
				if play(); !isPerson {
					end("PostToolUse")
				}
				if turn == picked {
					id, from, to = w.lastCall(), start, len(steps)
				}
			}
			all, others := replay(steps), replay(slices.Delete(slices.Clone(steps), from, to))
			result := w.undo(id)
			for _, s := range steps {
				isNamed := result.Code == 1 && strings.Contains(result.Stderr, w.Path(s.file)+" ")
				isUnchanged := w.Read(s.file) == all[s.file]
				// A later step that found nothing to remove has left no trace.
				isRepeated := slices.ContainsFunc(steps[to:], func(later step) bool {
					return later.text == "" && slices.Contains(steps[from:to], later) && later.file == s.file
				})
				if isNamed && !isUnchanged || !isNamed && !isRepeated && w.Read(s.file) != others[s.file] {
					t.Fatalf("%s is\n%s\nwant\n%s\n%s", s.file, w.Read(s.file), others[s.file], result.Stderr)
				}
			}
		})
	}
}
