package sh_test

import (
	"strings"
	"testing"

	"example.com/hookkit/rules/internal/word"
)

// FuzzAnalyze checks that no source panics, and that every word keeps its holes in step with its text.
// Run it as `make fuzz` does: without -fuzzminimizetime, Go shrinks each new input for up to a minute, and counts no
// executions meanwhile.
func FuzzAnalyze(f *testing.F) {
	for _, seed := range []string{
		"cd a && x \"$(y | z)\" ${v:-~/*} {a,b}{1..3} > f 2>&1",
		"cat <<E <<-'F' | sh\n$(x) \\\nE\n\tF",
		"f() { local a=$1; shift; eval \"x '$a'\"; }; f $U b",
		"for i in $(ls) *; do ((i++)); [[ -v i ]] || continue; done",
		"find . -exec sh -c 'x {}' \\; | xargs -I{} env -S 'x {}' a",
		"((a) ; b) # c \\\n'",
		"printf '%s\\0%b' $U $'\\x41' | while read -r a; do trap \"$a\" EXIT; done",
		"ssh h docker run -v a:/b --mount src=c,dst=d i git -c alias.a='!x' a",
		"python3 -c \"os.system(f'{a}' + Path.home())\"; perl -e 's/a/`b`/; qx{c}'",
		"a=(1 $U); a[1]=2; x ${a[@]%/} ${!a} ${a/1/2}; tmux new x \\; send x Enter",
		"parallel x ::: a; fd -x y; timeout 1 sudo -u a npx b@1; case a in *) source <(x);; esac; echo a > s; ./s",
	} {
		f.Add(seed, false)
	}
	machine := newMachine(false) // made once: it costs as much as reading a short input
	f.Fuzz(func(t *testing.T, source string, exact bool) {
		script, err := analyzeOn(machine, source, exact)
		if err != nil {
			return
		}
		for _, cmd := range script.Commands {
			for _, w := range append([]word.Word{cmd.Program, cmd.Dir, cmd.Stdin}, cmd.Args...) {
				if strings.Count(w.Text, word.HoleMark) != len(w.Holes) {
					t.Fatalf("%q has %d holes", w.Text, len(w.Holes))
				}
				w.Tail(len(w.Text) / 2).Pattern()
			}
		}
	})
}
