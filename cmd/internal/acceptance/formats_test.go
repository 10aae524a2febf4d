package acceptance

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	bolt "go.etcd.io/bbolt"

	"example.com/hookkit/cmd/internal/rescue/repo"
	"example.com/hookkit/cmd/internal/testbed"
)

func fnvName(text string) string {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text))
	return fmt.Sprintf("%x", hash.Sum64())
}

// A stored is a machine on which an earlier release has been in use.
type stored struct {
	*testbed.Bed
	trust, receipt string
}

func copySample(bed *testbed.Bed, root, place string) {
	bed.Must(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			bed.Write(place+strings.TrimPrefix(path, root), bed.Rehome(bed.Read(path)))
		}
		return err
	}))
}

func receiptOf(bed *testbed.Bed, settings string) string {
	return bed.State(fmt.Sprintf("installs/%.8x.json", sha256.Sum256([]byte(bed.Path(settings)))))
}

// settingsIn returns the content of a file that a receipt holds under a key.
func settingsIn(bed *testbed.Bed, receipt, key string) string {
	content, err := base64.StdEncoding.DecodeString(gjson.Get(bed.Read(receipt), key).Str)
	bed.Must(err)
	return string(content)
}

func storedByVersion1(t *testing.T) stored {
	t.Helper()
	bed, samples := testbed.New(t), testbed.Root("fixtures", "formats", "v1")
	s := stored{
		Bed:     bed,
		trust:   bed.State("trust/" + fnvName(bed.Path(".git")) + "/" + fnvName(bed.Path(projectPolicy))),
		receipt: receiptOf(bed, userSettings),
	}
	for sample, place := range map[string]string{
		"state": bed.State(""), "policy.toml": projectPolicy, "trust": s.trust, "receipt.json": s.receipt,
	} {
		copySample(bed, filepath.Join(samples, sample), place)
	}
	bed.Write(userSettings, settingsIn(bed, s.receipt, "installed"))
	return s
}

func TestAStoredStreamKeepsItsCursors(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write(bed.State("hookkit.db"), bed.Read(testbed.Root("fixtures", "formats", "additions-v1", "hookkit.db")))
	wantEvents(t, bed.Hookgen("events", "--json", "--after", "a4s7zlnzlu-1").Stdout, "request:waiting status:running")
}

// An install that was killed leaves the replaced file beside the new receipt.
func TestAStoredReceiptTakesBackTheFileAndItsFolder(t *testing.T) {
	t.Parallel()
	const settings = ".claude/settings.json"
	for _, key := range []string{"installed", "replaced"} {
		bed := testbed.New(t)
		bed.Must(os.RemoveAll(bed.Path(".claude"))) // with a worktree in it, the folder would have to stay
		receipt := receiptOf(bed, settings)
		copySample(bed, testbed.Root("fixtures", "formats", "additions-v1", "receipt.json"), receipt)
		bed.Write(settings, settingsIn(bed, receipt, key))
		bed.Hookgen("uninstall", "--scope", "project", "--yes").Want(0)
		if _, err := os.Stat(bed.Path(".claude")); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("with the %s file, the folder stays: %v", key, err)
		}
	}
}

func TestStoredTokenCountsAreUsed(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	copySample(bed, testbed.Root("fixtures", "formats", "tokens-v1.json"), bed.State("tokens.json"))
	// It has the size that the cache knows and no usage, so only the cache can tell the count.
	transcript := bed.Write("~/s.jsonl", strings.Repeat("\n", 72))
	bed.Run(bed.Event("Stop", `"transcript_path":`+testbed.JSON(transcript)), "hook-recorder", "--instance=w").Want(0)
	bed.Hookgen("status", "--json", "w").Want(0, `"tokens":4321`)
}

func TestVersion1Opens(t *testing.T) {
	t.Parallel()
	s := storedByVersion1(t)
	wantEvents(t, s.Hookgen("events", "--json").Stdout, "block block outcome:interrupted outcome:rate_limited rescue")
	s.Hookgen("log").Want(0, "block ×2", "git.force-push", "rate_limited", "rm -r work").Without("damaged")
	s.Hookgen("outcome", "--json", s.State("outcomes/w1.json")).
		Want(2, `"resets_at":"2126-12-25T17:00:00Z"`, `"denied":1`)
	s.Hookgen("status", "--json", "w1").Want(2, `"blocks":1`, `"approvals":1`, `"session_id":"s1"`)
	s.Hookgen("env", "check").Want(20, "listener removed: 127.0.0.1:8080")

	s.Hookgen("undo").Want(0, "2 restored")
	if s.Read("work/link") != "#!/bin/sh\n" {
		t.Error("the rescued files did not come back")
	}

	s.Guard("npm publish").Want(2, "team.no-publish")
	s.Guard("rm -r ~/Pictures/cat.jpg").Silent()
	s.Guard("touch docs/x", "--role=worker").Want(2, "role")
	if !s.Approves("go test ./...") || !s.Approves("make", "--instance=w1") || s.Approves("make", "--instance=w2") {
		t.Error("the trusted allow rule and the grant do not hold as they did")
	}

	push := s.Event("PreToolUse", `"cwd":"/srv/shop"`, `"tool_name":"Bash"`, `"tool_input":{"command":"git push -f"}`)
	s.Run(push, "hook-guard").Silent()
	s.Hookgen("allow-once", "ab34049c").Want(0, "git push -f")

	if s.Hookgen("uninstall", "--yes").Want(0); s.Read(userSettings) != `{"model": "opus"}`+"\n" {
		t.Errorf("uninstall left:\n%s", s.Read(userSettings))
	}
}

func TestNewerVersionsAreRefusedAndLeftUntouched(t *testing.T) {
	t.Parallel()
	s := storedByVersion1(t)
	newer := strings.NewReplacer(`"version":1`, `"version":99`, "version = 1", "version = 2",
		"hookkit-trust 1", "hookkit-trust 2")
	refuses := func(path string, meet func() testbed.Result) {
		t.Helper()
		paths, _ := filepath.Glob(s.Path(path))
		old := s.Read(paths[0])
		s.Write(paths[0], newer.Replace(old))
		result := meet()
		if !strings.Contains(result.Stdout+result.Stderr, "upgrade Hookkit") || s.Read(paths[0]) != newer.Replace(old) {
			t.Errorf("%s is now %q, after: %s%s", path, s.Read(paths[0]), result.Stdout, result.Stderr)
		}
		s.Write(paths[0], old)
	}
	for path, commands := range map[string][]string{
		projectPolicy: {"rules"}, s.trust: {"trust --yes"}, s.receipt: {"install --yes", "uninstall --yes"},
		s.State("runs/*"):           {"status", "status w1"},
		s.State("rescues/*/*.json"): {"undo", "undo --list"},
		s.State("offered/*"):        {"allow-once ab34049c"},
		s.State("grants/*"):         {"grant --instance w1", "revoke --all"},
		s.State("baselines/*"):      {"env snapshot", "env check"},
	} {
		for _, command := range commands {
			refuses(path, func() testbed.Result { return s.Hookgen(strings.Fields(command)...) })
		}
	}
	for _, path := range []string{"outcomes/*", "runs/*"} {
		refuses(s.State(path), func() testbed.Result {
			return s.Run(s.Event("Stop", `"last_assistant_message":"`+path+`"`), "hook-recorder", "--instance=w1").
				Want(0)
		})
	}

	s.Must(os.Remove(s.State("journal.jsonl")))
	segment := s.Write(s.State("journal-1-1.jsonl"), `{"version":1}`)
	refuses(segment, func() testbed.Result { return s.Hookgen("log").Want(64) })

	db, err := bolt.Open(s.State("hookkit.db"), 0o600, nil)
	s.Must(err)
	raiseVersion := func(tx *bolt.Tx) error { return tx.Bucket([]byte("meta")).Put([]byte("version"), []byte("99")) }
	s.Must(errors.Join(db.Update(raiseVersion), db.Close()))
	newer = strings.NewReplacer()
	refuses(s.State("hookkit.db"), func() testbed.Result { return s.Hookgen("log").Want(64) })
}

// storedCheckpoints returns a project outside git whose files are gone, and the path of its log.
func storedCheckpoints(t *testing.T) (s site, log string) {
	t.Helper()
	s = newSite(t).in("~/plain")
	samples := testbed.Root("fixtures", "formats", "checkpoints-v1")
	log = s.State("checkpoints/logs/" + repo.Key(s.Project) + ".jsonl")
	copySample(s.Bed, filepath.Join(samples, "content"), s.State("checkpoints/content"))
	copySample(s.Bed, filepath.Join(samples, "log.jsonl"), log)
	return s, log
}

func TestCheckpointsOfVersion1Open(t *testing.T) {
	t.Parallel()
	s, _ := storedCheckpoints(t)
	s.undo("--list").Want(0, "w1", "rm notes.txt", "./tidy-up", "work/run.sh")
	s.undo("--to", "start").Want(1, "3 restored", "huge.img cannot be taken back: it was not saved")
	s.wantPicture(map[string]string{
		"notes.txt": "-rw-r--r-- notes\n", "work": "drwx------ ", "work/empty": "drwxr-xr-x ",
		"work/link": "Lrwxrwxrwx run.sh", "work/run.sh": "-rwxr-xr-x #!/bin/sh\n",
	})
}

func TestNewerCheckpointsAreRefusedAndLeftUntouched(t *testing.T) {
	t.Parallel()
	s, log := storedCheckpoints(t)
	s.Write(log, strings.ReplaceAll(s.Read(log), `"version":1`, `"version":2`))
	// A sweep is due, and to this release nothing holds the content.
	s.Write(s.State("checkpoints/ledger"), "1\n")
	newer, content := s.Read(log), s.in(s.State("checkpoints/content"))
	before := content.picture()
	for name := range before {
		s.Must(os.Chtimes(content.Path(name), time.Unix(1, 0), time.Unix(1, 0)))
	}
	s.undo().Want(64, "upgrade Hookkit")
	s.undo("--list").Want(0, "upgrade Hookkit")
	s.undo("--to", "start").Want(1, "upgrade Hookkit")
	s.in("~/project").Guard("rm notes.txt").Silent()
	s.wantFile(log, newer)
	for name, want := range before {
		if content.picture()[name] != want {
			t.Errorf("%s was touched", name)
		}
	}
}

func TestTheLogOfVersion2Opens(t *testing.T) {
	t.Parallel()
	for _, sample := range []string{"log-v2", "index-v2"} {
		bed := testbed.New(t)
		if sample == "log-v2" {
			copySample(bed, testbed.Root("fixtures", "formats", sample), bed.State(""))
		} else {
			bed.Write(bed.State("hookkit.db"), bed.Read(testbed.Root("fixtures", "formats", "index-v2.db")))
		}
		wantEvents(t, bed.Hookgen("events", "--json").Stdout,
			"status:running block outcome:completed status:running block outcome:completed")
		wantRuns(bed, "task,blocked.#.rule,files_changed",
			`[["First",["git.force-push"],["First"]],["Second",["git.force-push"],["Second"]]]`)
	}
}

func TestTheArchiveOfVersion2Opens(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.Must(os.CopyFS(s.State("undo"), os.DirFS(testbed.Root("fixtures", "formats", "undo-v2"))))
	s.undo("--list", "--all").Want(0, "./tidy-up", "deleted large.txt", "rm later.txt")
	for name, want := range map[string]string{
		"notes.txt": "notes\n", "work/40": "40\n",
		"large.txt": strings.Repeat("a line that repeats\n", 20_000),
	} {
		if got := s.undo("49305f", "--print", "--path", "/home/dev/plain/"+name).Want(0); got.Stdout != want {
			t.Errorf("%s holds %.80q", name, got.Stdout)
		}
	}
	s.undo("6dd0f4", "--print", "--path", "/home/dev/plain/later.txt").Want(0, "later")
}
