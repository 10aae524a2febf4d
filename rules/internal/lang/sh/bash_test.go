package sh_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var filler = strings.Repeat(": a line of a long body\n", 200)

// In these, @ stands for a piece of script. The only program that they can run is the marker, which
// keeps a log.
var (
	// running places run their piece, or at least may.
	running = []string{
		"@", ": a; @", "true && {\n@\n}", "(\n@\n)", ": $(\n@\n)", ": \"a $(\n@\n) b\"", "v=$(\n@\n)",
		": ${u:-$(\n@\n)}", ": $(( $(\n@\n) + 1 ))",
		"if true; then\n@\nfi", "for i in 1; do\n@\ndone", "case a in a)\n@\n;; esac", ": <<E#\n'$(\n@\n)'\nE#",
		"f#() {\n@\n}; f#", "eval QUOTED", "bash -c QUOTED",
		"bash <<'E#'\n@\nE#", "echo QUOTED | bash", "trap QUOTED EXIT", "((: a) ;\n@\n)", ": $((: a) |\n{ @\n})",
		": # a \\\n@", ": a\\\\\n@", ": \\\r\n@", ": a\r# b; @", "(( 1 << 2 ))\n@", ": $((1 << 2))\n@", ": <<< a\n@",
		"# : <<E\n@", ": a#b '#' \"#\"; @", ": $'\\''; @",
		": <<E#\na\nE#\n@", ": <<-E#\n\ta\n\tE#\n@", ": <<E#\na\\\nE#\nE#\n@", ": <<E#\nE\\\n#\n@\nE#",
		": <<'E#'\na\\\nE#\n@", ": <<E#\r\nE#\r\n@", ": <<E#\n${a.b}\nE#\n@",
		": <<A# <<'B#'\nA#\n$(\nB#\n@", "v=$(: <<E#\na\nE#)\n@", ": \"$\\\n(\n@\n)\"", "@\nif then",
		"bash <<'E#'\nFILLER@\nE#", ": <<E#\nFILLER$(\n@\n)\nE#", ": <<E#\nFILLERE#\n@\n: <<E#\nE#",
		"# <<'E#'\nFILLER@\nE#", ": <<-E#\nFILLER\tE#\n@\nE#",
	}
	runningInZsh = []string{
		"if [[ -n a ]] {\n@\n}", "if (( 0 )) { : } else {\n@\n}", "for i (1 2) {\n@\n}", "repeat 1 {\n@\n}",
		"{ : } always {\n@\n}", "() {\n@\n}", ": ${(f)\"$(\n@\n)\"}", "print -r -- QUOTED | bash", ": | {\n@\n}",
	}
	// Only the marker itself goes into these.
	runningMarker = []string{
		": `@`", ": \"${u:-'$(@)'}\"", ": $(( '$(@)' ))", "!(@)", "time -- @", "ma\\\nrker", "m'ar'\"ker\"",
		"v=marker; $v", "$'\\x6darker'", "{marker,a}", "\\marker",
	}
	dataMarker = []string{
		": @", "# @", ": a # b; @", ": '$(@)'", ": \"\\$(@)\"", ": \"; @\"", ": \\; @", ": a \\\n@",
		": <<E#\n@\n\\$(@)\nE#", ": <<\\E#\n`@`\nE#", ": $'\\'; @'", ": ${u:-@}",
	}
	// data places keep any piece from running.
	data = []string{
		": QUOTED", "v=QUOTED", ": <<'E#'\n@\nE#", ": <<\"E#\"\nE#\r\n E#\n@\nE#", ": <<< QUOTED", "bash -n -c QUOTED",
		": <<'E#'\nFILLER@\nE#",
	}
)

// generate returns a script, and whether the marker stands only in data.
func generate(random *rand.Rand, running []string) (script string, isData bool) {
	pick := func(places []string) string { return places[random.IntN(len(places))] }
	script = "marker"
	for depth := range 1 + random.IntN(4) {
		place := pick(running)
		switch roll := random.IntN(6); {
		case depth == 0 && roll < 2:
			place = pick(runningMarker)
		case depth == 0 && roll == 2:
			place, isData = pick(dataMarker), true
		case roll == 3:
			place, isData = pick(data), true
		}
		number := strconv.Itoa(depth)
		script = strings.NewReplacer(
			"QUOTED", "'"+strings.ReplaceAll(script, "'", `'\''`)+"'", "@", script, "FILLER", filler,
			"E#", "E"+number, "A#", "A"+number, "B#", "B"+number, "f#", "f"+number, "\\\n#", "\\\n"+number,
		).Replace(place)
	}
	return script, isData
}

func TestAgreementWithBash(t *testing.T) { testAgreement(t, "bash", running) }

func TestAgreementWithZsh(t *testing.T) {
	testAgreement(t, "zsh", slices.Concat(running, runningInZsh))
}

func testAgreement(t *testing.T, name string, running []string) {
	t.Helper()
	t.Parallel()
	shell := newRealShell(t, name)
	const scripts = 2000
	random, runs, quiet := rand.New(rand.NewPCG(1, 2)), 0, 0
	for range scripts {
		source, isData := generate(random, running)
		source = strings.ReplaceAll(source, "bash", name)
		shellRanIt := len(shell.markerRuns(source)) > 0
		reported := len(shell.reportedRuns(source, false)) > 0
		switch shown := strings.ReplaceAll(source, filler, "FILLER"); {
		case shellRanIt && !reported:
			t.Errorf("the shell runs the marker, and the analysis misses it: %q", shown)
		case shellRanIt:
			runs++
		case isData && reported && !strings.Contains(source, "if then"):
			// Around a syntax error, judging too much is the safe side.
			t.Errorf("the marker is only data, and the analysis reports it: %q", shown)
		case isData:
			quiet++
		}
	}
	if runs < scripts/4 || quiet < scripts/4 {
		t.Errorf("the generator is lopsided: %d scripts ran the marker, and %d held it as data", runs, quiet)
	}
}
