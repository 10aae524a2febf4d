//go:build bench

// Package bench times whole processes against an empty Go program. It prints
// its figures and asserts only the verdicts, never a time.
package bench

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/hookkit/cmd/internal/fixture"
	"example.com/hookkit/cmd/internal/testbed"
)

const peakVariable = "HOOKKIT_BENCH_PEAK"

// TestMain doubles as a small parent for measuring memory, since a child's peak starts at its parent's.
func TestMain(m *testing.M) {
	if os.Getenv(peakVariable) == "" {
		testbed.Main(m)
	}
	child := exec.Command(os.Args[1], os.Args[2:]...)
	child.Stdin = os.Stdin
	_ = child.Run()
	usage, _ := child.ProcessState.SysUsage().(*syscall.Rusage)
	peak := float64(usage.Maxrss) / 1024
	if runtime.GOOS == "darwin" {
		peak /= 1024 // it counts bytes
	}
	fmt.Print(peak)
}

// A trial is one row of the table.
type trial struct {
	name  string
	bed   *testbed.Bed
	argv  []string
	input func(round int) string
	code  int

	stdins []string
	times  []time.Duration
}

// writeInputs comes before any timing, so that the disk is quiet by then.
func (tr *trial) writeInputs(rounds int) {
	dir, last := tr.bed.T.TempDir(), ""
	for round := range rounds {
		if input := tr.input(round); round == 0 || input != last {
			tr.stdins, last = append(tr.stdins, tr.bed.Write(filepath.Join(dir, strconv.Itoa(round)), input)), input
		}
	}
}

func (tr *trial) start(round int, program string, args ...string) *exec.Cmd {
	command := tr.bed.Command(program, args...)
	stdin, err := os.Open(tr.stdins[round%len(tr.stdins)])
	tr.bed.Must(err)
	command.Stdin = stdin
	return command
}

func (tr *trial) measure(round int) {
	command := tr.start(round, tr.argv[0], tr.argv[1:]...)
	began := time.Now()
	_ = command.Run()
	tr.times = append(tr.times, time.Since(began))
	if stdin, ok := command.Stdin.(*os.File); ok {
		_ = stdin.Close()
	}
	if code := command.ProcessState.ExitCode(); code != tr.code {
		tr.bed.T.Fatalf("%s: exit code %d, want %d", tr.name, code, tr.code)
	}
}

func (tr *trial) median() float64 {
	slices.Sort(tr.times)
	return tr.times[len(tr.times)/2].Seconds() * 1000
}

func (tr *trial) peakMiB() float64 {
	self, _ := os.Executable()
	command := tr.start(0, self, append([]string{tr.bed.Command(tr.argv[0]).Path}, tr.argv[1:]...)...)
	command.Env = append(command.Env, peakVariable+"=1")
	output, _ := command.Output()
	peak, _ := strconv.ParseFloat(string(output), 64)
	return peak
}

// table shuffles the trials in each round, so that the machine's load and what the last one left in its caches fall on all alike.
func table(rounds int, yardstick trial, trials ...trial) {
	trials = append([]trial{yardstick}, trials...)
	for i := range trials {
		trials[i].writeInputs(rounds)
	}
	syscall.Sync()
	random := rand.New(rand.NewPCG(1, 1))
	for round := range rounds {
		for _, i := range random.Perm(len(trials)) {
			trials[i].measure(round)
		}
	}
	fmt.Printf("\n| %d rounds | Median ms | Ratio | Peak MiB |\n|---|---|---|---|\n", rounds)
	for i := range trials {
		fmt.Printf("| %s | %.2f | %.2f | %.1f |\n", trials[i].name, trials[i].median(), trials[i].median()/trials[0].median(), trials[i].peakMiB())
	}
}

func always(payload string) func(int) string { return func(int) string { return payload } }

func pipeline(commands int) string {
	stages := []string{"grep -v '^#'", "sed 's/a/b/'", "sort", "uniq -c", "awk '{print $2}'", "cut -c1-40", "tr a-z A-Z"}
	parts := []string{"cat README.md"}
	for i := range commands - 1 {
		parts = append(parts, stages[i%len(stages)])
	}
	return strings.Join(parts, " | ")
}

func heredoc(bytes int) string {
	const line = "Never run \"git push --force\" here; it is only text in a long note.\n"
	return "cat > new-note.md <<'EOF'\n" + strings.Repeat(line, bytes/len(line)) + "EOF"
}

func policyOf2KB() string {
	policy := "[guard]\nprotected_branches = ['main', 'release/*']\nwritable = ['~/scratch']\nrules = { 'git.no-verify' = 'block', 'k8s.*' = 'ask' }\n" +
		"[arbiter]\nallow = ['Bash(go test *)']\ndeny_patterns = ['(?i)prod']\n[roles.worker]\nwrite = ['{project}/**']\n"
	for i := 0; len(policy) < 2000; i++ {
		policy += fmt.Sprintf("[[guard.rule]]\nid = 'team.rule-%d'\ncommand = 'tool%[1]d publish *'\nreason = 'Releases go out from CI, after review.'\n"+
			"instead = 'tool%[1]d pack'\nexamples = { block = ['tool%[1]d publish'], pass = ['echo tool%[1]d publish'] }\n", i)
	}
	return policy
}

// prepareCopies builds the empty program, and makes each program a copy of itself.
func prepareCopies(bed *testbed.Bed) {
	empty := exec.Command("go", "build", "-trimpath", "-ldflags", "-s -w", "-o", filepath.Join(testbed.Bin, "empty"), "./testdata/empty")
	empty.Env = append(os.Environ(), "CGO_ENABLED=0")
	bed.Must(empty.Run())
	// A file fresh from the linker starts slower than a copy of it, and users run copies.
	for _, program := range []string{"empty", "hook-guard", "hook-arbiter", "hook-recorder", "hookgen"} {
		bed.Run("", "sh", "-c", `cp "$0" "$0.new" && mv "$0.new" "$0"`, filepath.Join(testbed.Bin, program)).Want(0)
	}
}

func TestSpeed(t *testing.T) {
	bed := testbed.New(t).With("CLAUDE_PID=" + strconv.Itoa(os.Getpid()))
	prepareCopies(bed)
	yardstick := trial{name: "empty program", bed: bed, argv: []string{"empty"}, input: always("")}
	guard := func(name string, bed *testbed.Bed, command string, code int) trial {
		return trial{name: "guard, " + name, bed: bed, argv: []string{"hook-guard"}, input: always(bed.Bash("PreToolUse", command)), code: code}
	}
	withPolicy := testbed.New(t)
	withPolicy.Write(".claude/hookkit.toml", policyOf2KB())

	table(1000, yardstick,
		guard("`git status`", bed, "git status", 0),
		guard("`git status`, 2 KB policy", withPolicy, "git status", 0),
		guard("15-command pipeline", bed, pipeline(15), 0),
		guard("260 KB heredoc", bed, heredoc(260_000), 0),
		guard("a block, recorded", bed, "git push --force", 2),
		trial{name: "arbiter, an allow, recorded", bed: bed, argv: []string{"hook-arbiter"}, input: always(bed.Bash("PermissionRequest", "cd src && git diff | head"))},
		trial{name: "recorder, a tool's end", bed: bed, argv: []string{"hook-recorder"}, input: always(bed.Bash("PostToolUse", "ls"))},
		trial{name: "recorder, a prompt", bed: bed, argv: []string{"hook-recorder", "--instance=prompts"}, input: func(round int) string {
			return bed.Event("UserPromptSubmit", fmt.Sprintf(`"prompt_id":"p%d"`, round))
		}},
		trial{name: "recorder, a Stop", bed: bed, argv: []string{"hook-recorder", "--instance=stops"}, input: func(round int) string {
			return bed.Event("Stop", fmt.Sprintf(`"prompt_id":"p%d"`, round))
		}})

	world := &fixture.World{Committed: map[string]string{}, Files: map[string]string{"d0/0.go": "changed"}}
	for i := range 3000 {
		world.Committed[fmt.Sprintf("d%d/%d.go", i%50, i)] = strconv.Itoa(i)
	}
	large := testbed.In(t, world)
	for i := range 1000 {
		for _, event := range []string{"SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"} {
			large.Run(large.Event(event), "hook-recorder", "--instance", strconv.Itoa(i))
		}
	}
	large.Git("status")
	table(15, yardstick,
		guard("150-command pipeline", bed, pipeline(150), 0),
		guard("1,500-command pipeline", bed, pipeline(1500), 0),
		guard("2.6 MB heredoc", bed, heredoc(2_600_000), 0),
		guard("10 MB heredoc", bed, heredoc(10_000_000), 0),
		guard("26 MB heredoc, refused", bed, heredoc(26_000_000), 2),
		guard("`git checkout .`, 3,000 files", large, "git checkout .", 2),
		guard("`rm -r d0`, rescued, 3,000 files", large, "rm -r d0", 0),
		trial{name: "`hookgen status`, 1,000 runs", bed: large, argv: []string{"hookgen", "status"}, input: always("")})

	var hard []trial
	for _, input := range bed.HardInputs() {
		hard = append(hard, guard(input.Name, bed, input.Command, input.Code))
	}
	table(3, yardstick, hard...)

	var transcript strings.Builder
	for i := 0; transcript.Len() < 200<<20; i++ {
		fmt.Fprintf(&transcript, `{"type":"assistant","message":{"id":"m%d","content":[{"text":"%s"}],"usage":{"output_tokens":1}}}`+"\n", i, strings.Repeat("x", 1000))
	}
	bed.Write("~/.claude/projects/p/large.jsonl", transcript.String())
	table(1, yardstick, trial{name: "`hookgen whoami`, 200 MB transcript", bed: bed.With("CLAUDE_PID="), argv: []string{"hookgen", "whoami", "--state-dir=none"}, input: always("")})
}
