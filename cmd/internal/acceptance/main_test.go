// Package acceptance tests the four built programs from outside, as their users meet them.
package acceptance

import (
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"example.com/hookkit/cmd/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

// TestScripts runs the terminal transcripts in testdata.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", testbed.Path())
			env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Setenv("BIN", testbed.Bin)
			env.Setenv("FIXTURES", testbed.Root("fixtures"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits is the script command `exits CODE PROGRAM ARGS…`.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		code = -1
		if exit, ok := err.(*exec.ExitError); ok { //nolint:errorlint // Exec does not wrap
			code = exit.ExitCode()
		}
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// long marks a test of thousands of processes or huge inputs, which the race detector makes ten times slower.
func long(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("long")
	}
	t.Parallel()
}

func TestFixtures(t *testing.T) {
	long(t)
	result := testbed.New(t).Hookgen("test", testbed.Root("fixtures"))
	if result.Code != 0 {
		t.Error(result.Stdout, result.Stderr)
	}
}

func TestHooksLinkNothingSlow(t *testing.T) {
	t.Parallel()
	list := exec.Command("go", "list", "-deps", "./cmd/hook-guard", "./cmd/hook-arbiter", "./cmd/hook-recorder")
	list.Dir = testbed.Root()
	packages, err := list.Output()
	if err != nil || !strings.Contains(string(packages), "mvdan.cc/sh/v3/syntax") {
		t.Fatalf("go list: %v\n%s", err, packages)
	}
	for _, slow := range []string{"urfave/cli", "charm", "bbolt", "net/", "os/user", "opentelemetry", "protobuf"} {
		if strings.Contains(string(packages), slow) {
			t.Errorf("a hook links %s", slow)
		}
	}
}

// A table that refers to another package's variable is built each time that a hook starts.
func TestRulesComputeNothingAtStart(t *testing.T) {
	t.Parallel()
	trace := testbed.New(t).With("GODEBUG=inittrace=1").Guard("ls").Stderr
	if !strings.Contains(trace, "init runtime") || strings.Contains(trace, "hookkit/rules") {
		t.Errorf("the guard starts with:\n%s", trace)
	}
}
