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
	"syscall"
	"testing"
	"time"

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
	program := tr.argv[0]
	if _, err := os.Stat(copyOf(program, round)); err == nil {
		program = copyOf(program, round)
	}
	command := tr.start(round, program, tr.argv[1:]...)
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

// table shuffles the trials in each round, so that the machine's load and what the last one left in its caches
// fall on all alike.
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
	for _, tr := range trials {
		fmt.Printf("| %s | %.2f | %.2f | %.1f |\n", tr.name, tr.median(), tr.median()/trials[0].median(), tr.peakMiB())
	}
}

func always(payload string) func(int) string { return func(int) string { return payload } }

// fixed returns a trial that gets the same input in every round.
func fixed(name string, bed *testbed.Bed, input string, argv ...string) trial {
	return trial{name: name, bed: bed, argv: argv, input: always(input)}
}

// guard returns a trial of the guard on a command, which must exit with code.
func guard(name string, bed *testbed.Bed, command string, code int) trial {
	tr := fixed("guard, "+name, bed, bed.Bash("PreToolUse", command), "hook-guard")
	tr.code = code
	return tr
}

// copies is how many of each program take turns, since where the kernel caches a copy can move its time by a tenth.
const copies = 8

func copyOf(program string, round int) string {
	return filepath.Join(testbed.Bin, "copy"+strconv.Itoa(round%copies), program)
}

// prepareCopies builds the empty program, and copies each program, as users do.
func prepareCopies(bed *testbed.Bed) {
	output := filepath.Join(testbed.Bin, "empty")
	empty := exec.Command("go", "build", "-trimpath", "-ldflags", "-s -w", "-o", output, "./testdata/empty")
	empty.Env = append(os.Environ(), "CGO_ENABLED=0")
	bed.Must(empty.Run())
	for round := range copies {
		const script = `mkdir -p "$1" && cd "$0" && cp empty hook-guard hook-arbiter hook-recorder hookgen "$1"`
		bed.Run("", "sh", "-c", script, testbed.Bin, copyOf("", round)).Want(0)
	}
}
