package sh_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/hookkit/hookkit/host/hosttest"
	"example.com/hookkit/rules/internal/word"
)

// In these, X and Y stand for two variables, VALUE for a word, and SHOW for runs of the marker
// with the variables as its arguments. Beside the shell and env, they can run nothing else.
var (
	assignments = []string{
		"X=VALUE", "X=VALUE Y=$X", "X=$Y Y=$X", "X+=VALUE", "X=", "X=~/m:~/n",
		"unset X", "unset -v X Y",
		"X=(VALUE n)", "X+=(VALUE)", "X=(m n); X[1]=VALUE", "X=()", `X=("$Y" "$X")`,

		"export X=VALUE Y=$X", "declare X=VALUE Y=$X", "typeset X=VALUE Y=$X", "export X",
		"declare -x X=VALUE Y=$X", "declare X+=VALUE Y=$X", "declare -a X=(VALUE n) Y=($X)",
		"export X=VALUE X=$X$X", "export X; declare +x X", "export -- X=VALUE",
		`export "X=m" "Y=$X"`, `declare "X=m n"`, "N=X; declare $N=m", "N=X; export $N",
		"command export X=m", `builtin declare X=m "Y=$X"`, `\export X=m`, "N=export; $N X=m",
		"Y=m export X=n", "local X=VALUE Y=$X", "(unset X; declare -u X=m; SHOW)",
		"(unset X; declare -l X; X=MN; SHOW)", "(unset X; declare -i X=1+2; SHOW)",
		"(readonly X=VALUE Y=$X; SHOW)", "(declare -r X=m; read X <<< n; SHOW)",

		"f() { local X=VALUE Y=$X; SHOW; }; f", "f() { local X; SHOW; X=m; }; f",
		"f() { declare X=VALUE; }; f", "f() { declare -g X=VALUE; }; f", "f() { X=VALUE; }; f",
		"f() { export X=VALUE; }; f", "f() { local -x X=VALUE; SHOW; }; f",
		"f() { local X=m; g; SHOW; }; g() { X=VALUE; }; f", "f() { local X=m; local X; SHOW; }; f",
		`f() { local "X=m"; }; f`, "f() { local X=m; unset X; SHOW; }; f", "f() ( X=VALUE ); f",
		"f() { X=$1; shift; Y=$1; }; f VALUE n", "f() { X=m; return; X=n; }; f",
		"f() { (local X=m); X=VALUE; }; f", "f() { false && local X; X=VALUE; }; f",

		"X=VALUE marker $X", "X=VALUE Y=$X THIS -c 'SHOW'", "X=VALUE true", "X=VALUE :",
		"f() { SHOW; }; X=VALUE f", "X=VALUE eval 'SHOW'", "X=m eval 'Y=$X'", "X=m read Y <<< n",
		"env X=m Y=n THIS -c 'SHOW'", "set -a; X=VALUE; set +a", "X=$(X=m; echo $X)",

		"read X <<< VALUE", "read X Y <<< 'm n o'", "read -r X <<< '  m  '", `read X <<< 'm\n'`,
		"IFS=: read X Y <<< m:n", "read X < /dev/null", "read <<< m; X=$REPLY",
		"echo m | read X", "printf -v X %s VALUE", "getopts m X -m",
		"getopts m: X -m n; Y=$OPTARG", `eval "X=m"`, "eval 'X=VALUE; Y=$X'",
		"source /dev/stdin <<< X=m",

		"for X in m n; do :; done", "for X in m n; do break; done", "for X in; do :; done",
		"for X in m n; do Y=$X; continue; Y=o; done", "for ((X=0; X<1; X++)); do :; done",
		"for N in 1; do for X in m n; do break 2; done; X=o; done",
		"while X=m; false; do X=n; done", "until X=m; do X=n; done",
		"case m in m) X=VALUE ;& n) Y=$X ;; esac", "if X=m; then Y=$X; else Y=n; fi",

		": ${X:=m}", ": ${X=m}", "X=; : ${X:=m} ${Y:=$X}", "marker ${X:=m} $X", "Y=${X:=m}",
		": ${X:-${Y:=m}}", ": ${X:+${Y:=m}}", "unset Y; : ${X:-${Y:=m}}", "(( X = 3 ))",
		": $(( X = 3 ))", "let X=3", ": <<E\n${X:=m}\nE\n:",

		"(X=VALUE)", "{ X=VALUE; }", "X=VALUE | :", ": | X=VALUE", "X=VALUE & wait", "! X=VALUE",
		"true || X=VALUE", "false && X=VALUE", ": $(X=VALUE)", "X=VALUE > /dev/null",
		"trap 'SHOW' EXIT", "set -- VALUE n; X=$2", `set -- m n o; shift 2; X="$*"`,
		"set -- m; shift 2; X=$1", "set -- m n; set -e +e; X=$1", "set m n; set --; X=$1",
		"cd /; X=$PWD", "cd /; cd /usr; X=$OLDPWD", "PWD=m; cd /; X=$PWD", "HOME=/m; X=~",

		"IFS=:", "IFS=", "IFS=': '", "IFS=:; unset IFS", `IFS=:; set -- m n; X="$*"`,
	}
	bashAssignments = []string{
		"X[0]=VALUE", "X=(m n); X[0]+=o",
		"declare -n N=X; N=VALUE; unset -n N", "declare -n N=X; Y=$N; unset -n N",
		"export X; export -n X", "read -a X <<< 'm n'", "mapfile -t X <<< m",
		"mapfile -t <<< m; X=$MAPFILE", "printf -v 'X[0]' m",
		"printf -v X '%s-' m n", "read 'X[0]' <<< m",
		"[[ m =~ m ]]; X=$BASH_REMATCH", "shopt -s lastpipe; echo m | read X",
	}
	zshAssignments = []string{
		"set -A X m n", "print -v X m", "read -A X <<< 'm n'", "(unset X; integer X=1+2; SHOW)",
		"() { local X=m; Y=$X }",
	}
	// These are not followed, so each must be a gap.
	unfollowedAssignments = []string{
		"let 'X = 3'", "N='X=3'; : $(( N ))", "X=([1]=m [0]=n)", "unset 'X[1]'", "export X={m,n}",
		": ${X::=m}", "() { X=$1 } m", "export -x X=m", "for X in {1..5..2}; do :; done",
		"exec {X}< /dev/null", "coproc X { :; }", "declare $(marker)", "unset $(marker)",
	}
	values = []string{
		"v", "'v w'", "$Y", `"$X$Y"`, "${Y}v", "v:w::x", "''", "~/v", `"${Y[@]}"`, "' v '",
	}
)

const showVariables = `marker "$A" "$B" / $A ${B}z / "${A[@]}" / "${B[*]}"`

// fillIn makes a statement of a way to assign.
func fillIn(random *rand.Rand, way, shell string) string {
	x, y := "A", "B"
	if random.IntN(2) == 0 {
		x, y = y, x
	}
	way = strings.ReplaceAll(way, "VALUE", values[random.IntN(len(values))])
	names := strings.NewReplacer("EXIT", "EXIT", "REPLY", "REPLY", "X", x, "Y", y)
	return strings.NewReplacer("SHOW", showVariables, "THIS", shell).Replace(names.Replace(way))
}

func TestArgumentsAgreeWithBash(t *testing.T) {
	testArguments(t, "bash", slices.Concat(assignments, bashAssignments))
}

func TestArgumentsAgreeWithZsh(t *testing.T) {
	testArguments(t, "zsh", slices.Concat(assignments, zshAssignments))
}

func TestAssignmentThatIsNotFollowedIsAGap(t *testing.T) {
	for _, source := range unfollowedAssignments {
		for _, zsh := range []bool{false, true} {
			script, err := analyze(source, reading{exact: true, zsh: zsh})
			if err != nil || len(script.Gaps) == 0 {
				t.Errorf("%s (zsh: %t): no gap, %v", source, zsh, err)
			}
		}
	}
}

// testArguments tries each way to assign alone, and then in rows. Each argument list that the
// marker really gets must be in the analysis, where a hole stands for anything.
func testArguments(t *testing.T, name string, ways []string) {
	t.Helper()
	t.Parallel()
	shell, random := newRealShell(t, name), rand.New(rand.NewPCG(3, 4))
	const rounds = 6
	runs, spelledOut := 0, 0
	for i := range rounds * len(ways) {
		start := []string{"A=a B=b", "export A=a; B=(b c)", "A=; unset B"}[random.IntN(3)]
		lines := []string{start, fillIn(random, ways[i%len(ways)], name)}
		for range i / len(ways) / 2 {
			lines = append(lines, fillIn(random, ways[random.IntN(len(ways))], name))
		}
		source := strings.Join(append(lines, showVariables, name+` -c 'marker "${A:-}" "${B:-}"'`),
			"\n")
		ran := shell.markerRuns(source)
		for _, exact := range []bool{true, false} {
			reported := shell.reportedRuns(source, exact)
			for _, args := range ran {
				isRun := func(cmd *word.Command) bool { return matchesArguments(cmd.Args, args) }
				found := slices.IndexFunc(reported, isRun)
				if runs++; found < 0 {
					shown := strings.ReplaceAll(strings.Join(lines, "\n"), showVariables, "SHOW")
					t.Errorf("%q (exact: %t): the analysis misses %q", shown, exact, args)
					break
				} else if word.Join("", reported[found].Args...).Known() {
					spelledOut++
				}
			}
		}
	}
	if spelledOut < runs/2 || runs < rounds*len(ways) {
		t.Errorf("only %d of %d argument lists have no hole", spelledOut, runs)
	}
}

// matchesArguments reports whether words may turn out to be these arguments.
func matchesArguments(words []word.Word, args []string) bool {
	if len(words) == 0 {
		return len(args) == 0
	}
	// A hole in a joined list may be no item at all, and then has no separator.
	const hole = word.HoleMark
	pattern := strings.NewReplacer(" "+hole, "*", ":"+hole, "*", hole, "*").Replace(words[0].Text)
	for n := range len(args) + 1 {
		mayBeSoMany := n == 1 || words[0].Splits
		matches := mayBeSoMany && word.MatchText(pattern, strings.Join(args[:n], ""))
		if matches && matchesArguments(words[1:], args[n:]) {
			return true
		}
	}
	return false
}

// A realShell can start only itself, env, and a marker that logs its arguments.
type realShell struct {
	t         *testing.T
	name, dir string
}

func newRealShell(t *testing.T, name string) realShell {
	t.Helper()
	const marker = `#!/bin/sh
for arg; do printf '%s\1' "$arg"; done >> "${0%/*}/ran"
printf '\2' >> "${0%/*}/ran"
`
	dir := t.TempDir()
	err := os.WriteFile(filepath.Join(dir, "marker"), []byte(marker), 0o700)
	for _, program := range []string{name, "env"} {
		err = errors.Join(err, os.Symlink(hosttest.Program(t, program),
			filepath.Join(dir, program)))
	}
	if err != nil {
		t.Fatal(err)
	}
	return realShell{t, name, dir}
}

// markerRuns runs source, and returns the arguments of each run of the marker.
func (s realShell) markerRuns(source string) (runs [][]string) {
	shell := exec.Command(filepath.Join(s.dir, s.name), "-c", source)
	shell.Dir, shell.Env = s.dir, []string{"HOME=" + s.dir, "PATH=" + s.dir}
	_, _ = shell.CombinedOutput()
	log, _ := os.ReadFile(filepath.Join(s.dir, "ran"))
	_ = os.Remove(filepath.Join(s.dir, "ran"))
	logged := strings.Split(strings.ReplaceAll(string(log), s.dir, "/h"), "\x02")
	for _, run := range logged[:len(logged)-1] {
		args := strings.Split(run, "\x01")
		runs = append(runs, args[:len(args)-1])
	}
	return runs
}

func (s realShell) reportedRuns(source string, exact bool) []*word.Command {
	script, err := analyze(source, reading{exact: exact, zsh: s.name == "zsh"})
	if err != nil {
		s.t.Fatalf("%q: %v", source, err)
	}
	isOther := func(cmd *word.Command) bool { return cmd.Name != "marker" }
	return slices.DeleteFunc(script.Commands, isOther)
}
