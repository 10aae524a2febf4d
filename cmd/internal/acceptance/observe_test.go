package acceptance

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/testbed"
	"example.com/hookkit/hookkit/host/hosttest"
)

// A worker is an agent whose calls really run in a throwaway repository, between the two hooks.
type worker struct {
	site
	name string
}

var callCount atomic.Int64

// newWorker starts in a repository in which a person has left work that git lacks.
func newWorker(t *testing.T) worker {
	t.Helper()
	s := newSite(t).newRepository("~/repo", "--initial-branch=main")
	s.Write("cart.py", functions("total", "tax"))
	s.Write(".gitignore", "dist/\n*.log\n*.db*\nout/\n")
	s.commit()
	s.Write("cart.py", functions("total", "discount", "tax"))
	s.Write("notes.md", prose("plan", 8))
	return worker{s, "w1"}
}

// functions returns source in which no two functions share a line.
func functions(names ...string) (source string) {
	for _, name := range names {
		source += fmt.Sprintf("def %[1]s(%[1]s_items):\n    %[1]s_sum = load_%[1]s(%[1]s_items)\n"+
			"    check_%[1]s(%[1]s_sum, '%[1]s')\n    return round_%[1]s(%[1]s_sum)\n\n", name)
	}
	return source
}

func prose(word string, lines int) (text string) {
	for i := range lines {
		text += fmt.Sprintf("%[1]s%[2]d needs %[1]s_part%[2]d by %[1]s_day%[2]d\n", word, i)
	}
	return text
}

// begin tells the guard of a call, and returns what reports its end to the recorder.
func (w worker) begin(tool string, input map[string]string) (end func(event string) notice) {
	w.T.Helper()
	id := "toolu_" + strconv.FormatInt(callCount.Add(1), 10)
	hook := func(program, event string) testbed.Result {
		payload := w.Event(event, `"tool_name":"`+tool+`"`, `"tool_input":`+testbed.JSON(input),
			`"tool_use_id":"`+id+`"`)
		payload = strings.Replace(payload, `"s1"`, `"of-`+w.name+`"`, 1)
		return w.Run(payload, program, "--instance="+w.name)
	}
	hook("hook-guard", "PreToolUse").Want(0)
	return func(event string) notice { return notice{hook("hook-recorder", event).Want(0), w} }
}

func (w worker) shell(script string) (event string) {
	w.T.Helper()
	if result := w.Run("", "bash", "-ec", script); result.Code != 0 {
		if !strings.HasSuffix(script, "false") {
			w.T.Fatalf("%s: %s", script, result.Stderr)
		}
		return "PostToolUseFailure"
	}
	return "PostToolUse"
}

// runs makes a call that the guard can read.
func (w worker) runs(command string) notice {
	w.T.Helper()
	return w.begin("Bash", map[string]string{"command": command})(w.shell(command))
}

// hides makes a call to a program that the guard cannot read.
func (w worker) hides(script string) notice {
	w.T.Helper()
	return w.begin("Bash", map[string]string{"command": opaque})(w.shell(script))
}

func (w worker) writes(name, content string) notice {
	w.T.Helper()
	end := w.begin("Write", map[string]string{"file_path": w.Path(name), "content": content})
	w.Write(name, content)
	return end("PostToolUse")
}

func (w worker) edits(name, old, replacement string) notice {
	w.T.Helper()
	end := w.begin("Edit", map[string]string{
		"file_path": w.Path(name), "old_string": old, "new_string": replacement,
	})
	w.Write(name, strings.Replace(w.Read(name), old, replacement, 1))
	return end("PostToolUse")
}

// lastCall returns the id of the worker's latest call that changed something.
func (w worker) lastCall() string {
	rows := strings.Split(strings.TrimSpace(w.undo("--list", "--json", "--run", w.name).Stdout), "\n")
	return gjson.Get(rows[len(rows)-1], "id").Str
}

// A notice is what the recorder said after a call.
type notice struct {
	testbed.Result
	worker worker
}

// tells checks that the person and the model hear the same, and returns the id to undo.
func (n notice) tells(texts ...string) string {
	n.worker.T.Helper()
	message := gjson.Get(n.Want(0, texts...).Stdout, "systemMessage").Str
	id := regexp.MustCompile(`hookgen undo (\S+)`).FindStringSubmatch(message)
	context := gjson.Get(n.Stdout, "hookSpecificOutput.additionalContext").Str
	if id == nil || context != message || strings.Count(message, "\n") > 1 {
		n.worker.T.Fatalf("the recorder said %q", n.Stdout)
	}
	return id[1]
}

func TestALossIsToldAndTakenBack(t *testing.T) {
	t.Parallel()
	const topic = `git switch -qc topic; echo "idea one" > idea; git add idea; git commit -qm Idea
		git switch -q main`
	for _, c := range []struct{ setup, script, told string }{
		{"", "rm notes.md", "deleted notes.md (8 uncommitted lines)"},
		{"", ": > notes.md; false", "emptied notes.md"},
		{"", "git archive HEAD | tar x", "dropped 4 uncommitted lines from cart.py"},
		{"", "git reset -q --hard; git clean -qfd", "cart.py"},
		{"mkdir data; seq 500 > data/rows.csv", "rm -r data", "deleted data/rows.csv"},
		{topic, "git branch -qD topic; git reflog expire --expire=now --all; git gc -q --prune=now",
			"dropped 1 unpushed commit of branch topic"},
		{"git stash -q", "git stash clear; git gc -q --prune=now", "dropped the stash"},
		{"git commit -qam Discount", "git reset -q --hard HEAD~", "unpushed commit of branch main"},
		{topic, "rm -rf .git", "deleted the repository .git"},
	} {
		t.Run(c.script, func(t *testing.T) {
			t.Parallel()
			w := newWorker(t)
			w.shell(c.setup)
			const state = "git fsck --strict --no-dangling; git show-ref --head; git status --porcelain"
			files, repository := w.picture(), w.Run("", "sh", "-c", state).Stdout
			id := w.hides(c.script).tells(c.told)
			w.undo("--list").Want(0, id, c.told)
			w.undo().Want(0, "taking back "+id)
			w.wantPicture(files)
			if now := w.Run("", "sh", "-c", state); now.Stdout+now.Stderr != repository {
				t.Errorf("git has\n%s%swant\n%s", now.Stdout, now.Stderr, repository)
			}
		})
	}
}

func TestANamedLossIsToldToo(t *testing.T) {
	t.Parallel()
	w := newWorker(t)
	w.writes("cart.py", functions("total", "tax", "refund")).tells("4 uncommitted lines from cart.py")
	w.runs("rm notes.md").tells("deleted notes.md")
}

func TestADatabaseThatShrankIsToldAndComesBackWithItsLog(t *testing.T) {
	t.Parallel()
	w, sqlite := newWorker(t), hosttest.Program(t, "sqlite3")
	query := func(sql string) string {
		// It leaves its log behind, as a program does that is still running.
		return sqlite + ` shop.db '.dbconfig no_ckpt_on_close on' "` + sql + `"`
	}
	w.shell(query(`PRAGMA journal_mode = WAL; CREATE TABLE orders (n);
		INSERT INTO orders SELECT value FROM generate_series(1, 500)`))
	w.hides(query("INSERT INTO orders VALUES (501)")).Silent()
	w.hides(query("UPDATE orders SET n = 0 WHERE n < 9")).Silent()
	id := w.hides(query("DELETE FROM orders")).tells("removed 501 rows from the database shop.db")
	w.undo(id).Want(0)
	w.Run("", sqlite, "shop.db", "PRAGMA integrity_check; SELECT count(*) FROM orders").
		Want(0, "ok\n501\n")
}

func TestRowsAreCountedInEveryKindOfTable(t *testing.T) {
	t.Parallel()
	w, sqlite := newWorker(t), hosttest.Program(t, "sqlite3")
	query := func(sql string) string { return sqlite + ` shop.db "` + sql + `"` }
	schema := "PRAGMA page_size = 512;"
	for i := range 200 { // so that the schema needs several pages
		schema += fmt.Sprintf("CREATE TABLE filler%d (n);", i)
	}
	w.shell(query("BEGIN;" + schema + `CREATE TABLE keyed (n PRIMARY KEY, m) WITHOUT ROWID;
		INSERT INTO keyed SELECT value, value FROM generate_series(1, 5000);
		CREATE INDEX by_m ON keyed (m); COMMIT`))
	w.hides(query("DROP INDEX by_m; VACUUM")).Silent()
	w.hides(query("DELETE FROM keyed WHERE n > 1000")).tells("removed 4000 rows")
}

func TestAShortFunctionAndALongLineAreBlocksToo(t *testing.T) {
	t.Parallel()
	const add, scale = "def add(a, b):\n    return a + b\n", "def scale(a):\n    return a * rate\n"
	w := newWorker(t)
	w.Write("math.py", "# Sums\n# To do\n"+add+scale)
	w.writes("math.py", add+scale).Silent()
	w.writes("math.py", strings.Replace(add, "add", "plus", 1)+scale).Silent()
	w.writes("math.py", add).tells("2 uncommitted lines from math.py")

	rows := func(count int) (line string) {
		for i := range count {
			line += fmt.Sprintf(`{"id":%[1]d,"name":"user%[1]d"},`, i)
		}
		return line
	}
	w.Write("users.json", rows(200))
	w.writes("users.json", rows(199)).Silent()
	w.writes("users.json", rows(3)).tells("from users.json")
}

func TestAnEmptyFileIsNobodysWork(t *testing.T) {
	t.Parallel()
	w := newWorker(t)
	w.Write("scratch.py", "")
	w.writes("scratch.py", functions("attempt")).Silent()
	w.runs("rm scratch.py").Silent()
}

func TestOneLostSecretIsTold(t *testing.T) {
	t.Parallel()
	w := newWorker(t)
	w.Write(".env", "PORT=80\nDEBUG=1\nHOST=here\nAPP_KEY=q7Lm2xVb9RtK4wZp\n")
	w.hides("sed -i s/80/81/ .env; sort -o .env .env").Silent()
	told := w.hides("sed -i s/=q7.*/=changeme/ .env")
	told.Without("q7Lm")
	w.undo(told.tells("dropped 1 uncommitted line from .env")).Want(0)
	w.hides("grep KEY .env > .env.local; sed -i /KEY/d .env").Silent()
}

func TestALostRepositoryIsListedAsKept(t *testing.T) {
	t.Parallel()
	w := newWorker(t)
	w.undo(w.hides("rm -rf .git").tells("deleted the repository")).Want(0)
	w.undo("--list").Want(0, ".git").Without("no longer kept")
}

func TestRoutineWorkGivesNoNotice(t *testing.T) {
	long(t)
	for name, session := range map[string][]string{
		"scratch files": {
			"seq 100 > try.txt", "cp try.txt try2.txt; seq 5 > try.txt", "rm try.txt", ": > try2.txt",
			"mkdir -p tmp/a; seq 9 > tmp/a/x", "mv tmp scratch", "rm -r scratch try2.txt",
		},
		"builds and logs": {
			"rm -rf dist; mkdir dist; seq 70 > dist/app.js", ": > server.log", "rm server.log",
			"seq 3 > coverage.xml", "rm -r __pycache__", "rm -r dist", "rm -r logs",
			"sh -c 'for f in $(ls | grep lock); do echo new > $f; done'",
		},
		"formatters": {
			`sed -i "s/'/\"/g; s/    /\t/" cart.py`, `sed -i 's/(/(\n    /' cart.py`,
			"tr '\\n' ' ' < notes.md > n; mv n notes.md", "sed -i 's/$/\\r/' cart.py",
			"sed -i s/discount_sum/rebate/g cart.py",
		},
		"moves": {
			"mkdir docs; mv notes.md docs/plan.md", "git mv cart.py basket.py",
			"cp docs/plan.md plan.md", "rm -r docs",
			"sed -n 6,10p basket.py > discount.py", "sed -i 6,10d basket.py",
			"gzip discount.py basket.py", "gzip -d basket.py.gz",
		},
		"history": {
			"git stash -qu", "git stash pop -q", "git switch -qc topic", "git add -A", "git reset -q",
			"git add -A; git commit -qm Work", "git commit -q --amend -m Better",
			"seq 4 > more; git add more; git commit -q --amend --no-edit", "git reset -q --soft HEAD~",
			"git commit -qm Again", "git switch -q main", "echo fix >> a.txt; git commit -qam Fix",
			"git switch -q topic; git rebase -q main", "git switch -q main; git merge -q --squash topic",
			"git commit -qm Squashed; git branch -qD topic", "git rm -q lib/b.txt; git commit -qm Drop",
			"git revert --no-edit HEAD", "git tag v1; git gc -q", "git tag -d v1",
			"git worktree add -q ../side", "git worktree remove ../side; git branch -qd side",
		},
	} {
		for _, isHidden := range []bool{true, false} {
			t.Run(fmt.Sprint(name, " hidden=", isHidden), func(t *testing.T) {
				t.Parallel()
				w := newWorker(t)
				w.shell(`mkdir dist __pycache__ logs; echo logs >> .git/info/exclude
					seq 50 | tee dist/app.js server.log coverage.xml __pycache__/cart.pyc logs/today \
					package-lock.json Cargo.lock`)
				for _, command := range session {
					call := w.runs
					if isHidden || w.Hookgen("explain", command).Code != 0 {
						call = w.hides
					}
					if said := call(command).Stdout; said != "" {
						t.Errorf("%s: %s", command, said)
					}
				}
			})
		}
	}
}

func TestTheFileToolsRoutineGivesNoNotice(t *testing.T) {
	t.Parallel()
	w := newWorker(t)
	w.edits("notes.md", prose("plan", 5), "").Silent()
	w.writes("cart.py", functions("total", "refund", "discount", "tax")).Silent()
	w.writes("cart.py", functions("tax", "discount", "total")).Silent()
	w.writes("new.py", functions("first")).Silent()
	w.edits("new.py", "first", "third").Silent()
	w.writes("new.py", functions("second")).Silent()
	w.writes("a.txt", prose("rewritten", 3)).Silent()
	w.begin("Bash", map[string]string{"command": "rm notes.md"}) // which the person refuses
	w.undo("--list").Want(0, "no rescues")
}

func TestWhatThePersonAddsToTheAgentsFileIsTheirs(t *testing.T) {
	t.Parallel()
	w := newWorker(t)
	w.writes("new.py", functions("first")).Silent()
	w.Write("new.py", functions("first", "persons"))
	w.writes("new.py", functions("second")).tells("4 uncommitted lines from new.py")
}

func TestOverlappingCallsAreUncertain(t *testing.T) {
	t.Parallel()
	w := newWorker(t)
	other := worker{w.site, "w2"}
	end := other.begin("Bash", map[string]string{"command": "./slow"})
	w.hides("rm notes.md").tells("or another that ran beside it")
	end("PostToolUse").Silent()
	w.undo("--list").Want(0, "uncertain")
}

func TestTwentyAgentsInOneWorktreeAreToldOnlyOfLosses(t *testing.T) {
	long(t)
	first := newWorker(t)
	const agents = 20
	for agent := range agents {
		first.Write(fmt.Sprint("persons", agent), prose(fmt.Sprint("mine", agent, "x"), 5))
	}
	before := first.picture()
	var group sync.WaitGroup
	for agent := range agents {
		group.Go(func() {
			w, own := worker{first.site, fmt.Sprint("w", agent)}, fmt.Sprint("own", agent)
			for _, said := range []notice{
				w.writes(own, functions(own)), w.hides("echo try_" + own + " > " + own + ".try"),
				w.hides("rm " + own + " " + own + ".try"), w.hides(fmt.Sprint("rm persons", agent)),
			} {
				said.Without(" own")
			}
		})
	}
	group.Wait()
	listing := first.undo("--list", "--json").Stdout
	for agent := range agents {
		if name := fmt.Sprint("persons", agent); !strings.Contains(listing, `"name":"`+name+`"`) {
			t.Errorf("the loss of %s is not listed", name)
		} else {
			first.undo(name).Want(0)
		}
	}
	first.wantPicture(before)
}

func TestOnlyOwnWorkMayBeDiscarded(t *testing.T) {
	t.Parallel()
	w := newWorker(t)
	w.commit()
	w.hides("sed -i s/total/sum/ cart.py; seq 9 > made.txt").Silent()
	w.edits("notes.md", "plan1", "step1").Silent()
	w.as("w2", "git checkout .").Want(2, "git.discard")
	w.runs("git reset -q --hard && git clean -qfd").Silent()
	w.undo(w.lastCall()).Want(0, "3 restored")

	w.Write("notes.md", w.Read("notes.md")+"by the person\n")
	w.edits("notes.md", "plan2", "step2").Silent()
	w.as("w1", "git restore notes.md").Want(2, "git.discard")
	w.as("w1", "git reset --hard").Want(2, "git.reset-hard")
}

func TestTheLastEditOutlivesItsWorktree(t *testing.T) {
	t.Parallel()
	w := newWorker(t)
	w.Git("worktree", "add", "--quiet", "../side")
	side := worker{w.in("~/side"), "w1"}
	side.writes("last.py", functions("last")).Silent()
	w.Git("worktree", "remove", "--force", "../side")
	w.undo("--path", side.Path("last.py")).Want(0, "1 restored")
	side.wantFile("last.py", functions("last"))
}
