//go:build bench

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/hookkit/cmd/internal/testbed"
)

// A call is one that an agent makes, and what it then does to the project.
type call struct {
	tool  string
	input map[string]string
	// asks means that Claude Code would show a dialog, and so runs the arbiter.
	asks   bool
	effect func()
}

// turnOf returns twenty calls in the mix of real sessions: half read, a fifth edit, and the rest
// run a program.
func turnOf(bed *testbed.Bed, round int) []call {
	source := fmt.Sprintf("p0/d%d/file%d.go", round%50, round%50*20)
	text := strings.Repeat(fmt.Sprintf("func f%d() {}\n", round), 100)
	file := func(tool, name string) call {
		c := call{tool: tool, input: map[string]string{"file_path": bed.Path(name)}}
		if tool != "Read" {
			c.asks, c.effect = true, func() { bed.Write(name, bed.Read(name)+text) }
		}
		return c
	}
	shell := func(command string, asks bool) call {
		return call{tool: "Bash", input: map[string]string{"command": command}, asks: asks}
	}
	generate := shell("./generate.sh", true)
	generate.effect = func() { bed.Write("src/generated.go", text) }
	grep := call{tool: "Grep", input: map[string]string{"pattern": "func", "path": bed.Path("src")}}
	return []call{
		shell("git status", false), grep, file("Read", source), file("Read", "README.md"),
		shell("ls -la src", false), file("Edit", source), shell("go build ./...", true),
		file("Read", "src/main.go"), file("Edit", "src/main.go"), grep,
		file("Write", fmt.Sprintf("src/new%d.go", round)), generate,
		shell("go test ./... 2>&1 | tail -20", true), file("Read", source), file("Edit", source),
		shell("git diff | head -50", false), shell("grep -rn TODO src | wc -l", true),
		shell("curl -s https://example.invalid/health", true), shell("git add -A src", true),
		shell("gh pr create --fill", true),
	}
}

// play returns how long all the hooks of a call take, from some folder of programs.
func play(bed *testbed.Bed, programs string, c call, id string) (total time.Duration) {
	hook := func(program, event string, more ...string) {
		more = append(more, `"tool_name":"`+c.tool+`"`, `"tool_input":`+testbed.JSON(c.input),
			`"tool_use_id":"`+id+`"`)
		began := time.Now()
		result := bed.Run(bed.Event(event, more...), filepath.Join(programs, program))
		total += time.Since(began)
		result.Want(0).Without("systemMessage")
	}
	hook("hook-guard", "PreToolUse")
	if c.asks {
		hook("hook-arbiter", "PermissionRequest")
	}
	if c.effect != nil {
		c.effect()
	}
	output := strings.Repeat("src/main.go:12: total := sum(prices) - discount\n", 40)
	hook("hook-recorder", "PostToolUse", `"tool_response":{"stdout":`+testbed.JSON(output)+"}")
	return total
}

// TestSession plays the same calls through this build and, if HOOKKIT_BENCH_AGAINST names the
// folder of another's programs, through those.
func TestSession(t *testing.T) {
	builds := []string{testbed.Bin}
	if other := os.Getenv("HOOKKIT_BENCH_AGAINST"); other != "" {
		builds = append(builds, other)
	}
	fmt.Print("\n| Files | Programs | Calls | Mean ms | After a turn | Median | 99th | Worst |\n|---|---|---|---|---|---|---|---|\n")
	for _, size := range []struct{ files, turns int }{{2000, 20}, {20_000, 10}, {200_000, 5}} {
		repository := repositoryOf(t, size.files).With("CLAUDE_PID=" + strconv.Itoa(os.Getpid()))
		times := make([][]time.Duration, len(builds))
		for turn := range size.turns * len(builds) {
			build := turn % len(builds)
			bed := repository.With("XDG_STATE_HOME=" + repository.Path(fmt.Sprint("~/state", build)))
			for i, c := range turnOf(bed, turn) {
				times[build] = append(times[build], play(bed, builds[build], c, fmt.Sprint(turn, "-", i)))
			}
		}
		for build, calls := range times {
			mean, later := meanOf(calls), meanOf(calls[len(calls)/size.turns:])
			slices.Sort(calls)
			fmt.Printf("| %d | %s | %d | %.1f | %.1f | %.1f | %.0f | %.0f |\n", size.files,
				[]string{"these", "the others"}[build], len(calls), mean, later,
				ms(calls[len(calls)/2]), ms(calls[len(calls)*99/100-1]), ms(calls[len(calls)-1]))
		}
	}
}

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }

func meanOf(calls []time.Duration) float64 {
	var total time.Duration
	for _, took := range calls {
		total += took
	}
	return ms(total) / float64(len(calls))
}

// TestUndo times each form of undo after a month of calls, of which one in ten lost a file.
func TestUndo(t *testing.T) {
	bed, yardstick := againstEmpty(t)
	bed = bed.With("CLAUDE_PID=")
	for i := range 5000 {
		name := fmt.Sprintf("work/%d/%d.go", i%20, i%400)
		c := call{tool: "Bash", input: map[string]string{"command": "./step " + strconv.Itoa(i)}}
		c.effect = func() { bed.Write(name, bed.Read(name)+fmt.Sprintf("func step%d() {}\n", i)) }
		if i%10 == 9 && i > 400 {
			c.effect = func() { _ = os.Remove(bed.Path(fmt.Sprintf("work/%d/%d.go", (i-1)%20, (i-1)%400))) }
		}
		play(bed, testbed.Bin, c, strconv.Itoa(i))
	}
	bed.AwaitHousekeeping()
	var trials []trial
	for _, form := range []string{
		"--list", "--list --path work/0/0.go", "--path work/0/0.go --dry-run", "--dry-run",
		"--to start --dry-run", "--run claude-s1 --dry-run", "--path work --dry-run",
	} {
		argv := append([]string{"hookgen", "undo"}, strings.Fields(form)...)
		trials = append(trials, fixed("`hookgen undo "+form+"`, 5,000 calls", bed, "", argv...))
	}
	table(5, yardstick, trials...)
}

// TestGrowth measures the store in disk blocks, after a first checkpoint.
func TestGrowth(t *testing.T) {
	measure := func(name string, bed *testbed.Bed, edits int, edit func(i int)) {
		megabytes := func() float64 {
			bed.AwaitHousekeeping()
			kib, _ := strconv.Atoi(strings.Fields(bed.Run("", "du", "-sk", bed.State("undo")).Stdout)[0])
			return float64(kib) * 1024 / 1e6
		}
		bed.Guard("./first").Silent()
		first := megabytes()
		for i := range edits {
			c := call{tool: "Bash", input: map[string]string{"command": "./edit"}, effect: func() { edit(i) }}
			play(bed, testbed.Bin, c, strconv.Itoa(i))
		}
		fmt.Printf("| %s | %.1f | %.1f |\n", name, first, megabytes()-first)
	}
	fmt.Print("\n| The store | At first, MB | Growth, MB |\n|---|---|---|\n")
	sqlite, err := exec.LookPath("sqlite3")
	bed := testbed.New(t)
	bed.Must(err)
	query := func(sql string) { bed.Run("", sqlite, "app.db", sql).Want(0) }
	query("CREATE TABLE t AS SELECT hex(randomblob(100)) AS a FROM generate_series(1, 140000)")
	measure("50 one-row edits of a 30 MB SQLite file", bed, 50, func(i int) {
		query(fmt.Sprintf("UPDATE t SET a = hex(randomblob(100)) WHERE rowid = %d", i*2777+1))
	})

	bed = testbed.New(t)
	goroot, _ := exec.Command("go", "env", "GOROOT").Output()
	sources, _ := filepath.Glob(strings.TrimSpace(string(goroot)) + "/src/[c-o]*/*.go")
	for i, source := range sources[:400] {
		bed.Write(fmt.Sprintf("work/%d.go", i), bed.Read(source))
	}
	measure("200 one-line edits in 400 source files", bed, 200, func(i int) {
		name := fmt.Sprintf("work/%d.go", i*7%400)
		bed.Write(name, strings.Replace(bed.Read(name), "\n\n", fmt.Sprintf("\n// edit %d\n", i), 1))
	})
}
