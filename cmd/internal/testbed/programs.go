package testbed

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"example.com/hookkit/rules"
)

// Bin is the folder with the four programs, once Main has built them.
var Bin string

// OrganisationPolicy is where these programs look for the organisation's policy, from the folder in which
// they run, so that no test meets this machine's.
const OrganisationPolicy = ".organisation/policy.toml"

// tools are all that a test's PATH holds beside Bin, so no claude of this machine is on it.
const tools = `awk base64 basename bash cat chmod cmp cp cut date diff dirname du echo env file find git grep
		gzip head id jq kill ln ls mkdir mkfifo mktemp mv nl od printf ps pwd readlink realpath rg rm sed seq sh
		sleep sort stat tac tail tar tee test tmux touch tr true uname uniq wc which xargs`

// checkout is found by its go.mod, since a build with -trimpath does not know where its source lies.
var checkout = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// Root returns a path in the checkout.
func Root(elements ...string) string { return filepath.Join(checkout, filepath.Join(elements...)) }

// Path returns the PATH of every test process.
func Path() string { return Bin + string(os.PathListSeparator) + filepath.Join(Bin, "tools") }

// Main builds the programs and runs a package's tests.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "hookkit-bin-")
	if err == nil {
		Bin, err = filepath.EvalSymlinks(dir)
	}
	if err == nil {
		err = build()
	}
	code := 1
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	} else {
		code = m.Run()
	}
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

func build() error {
	rulesPackage := reflect.TypeFor[rules.Policy]().PkgPath()
	linking := "-s -w -X " + rulesPackage + ".linkedOrganisationPath=" + OrganisationPolicy
	compile := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-tags", "urfave_cli_no_docs",
		"-ldflags", linking, "-o", Bin+"/")
	compile.Dir, compile.Env = Root(), append(os.Environ(), "CGO_ENABLED=0")
	if os.Getenv("HOOKKIT_TEST_RACE") != "" {
		compile.Args, compile.Env = append(compile.Args, "-race"), os.Environ()
	}
	compile.Args = append(compile.Args, "./cmd/...")
	if output, err := compile.CombinedOutput(); err != nil {
		return fmt.Errorf("building the programs: %w\n%s", err, output)
	}
	err := os.Mkdir(filepath.Join(Bin, "tools"), 0o755)
	for tool := range strings.FieldsSeq(tools) {
		if path, missing := exec.LookPath(tool); missing == nil {
			err = errors.Join(err, os.Symlink(path, filepath.Join(Bin, "tools", tool)))
		}
	}
	return err
}
