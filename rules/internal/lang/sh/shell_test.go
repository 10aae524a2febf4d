package sh_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/hookkit/rules/internal/catalog"
	"example.com/hookkit/rules/internal/machine/machinetest"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// A reading is how a test wants source to be read.
type reading struct{ exact, zsh bool }

// analyze interprets source in /p, with the real descriptions of programs such as bash and xargs.
func analyze(source string, how reading) (*tool.Script, error) {
	return analyzeOn(newMachine(how.zsh), source, how.exact)
}

func analyzeOn(m *machinetest.Machine, source string, exact bool) (*tool.Script, error) {
	return catalog.All.Analyze(tool.Call{Source: source, Dir: "/p"}, place.NewMap(m, "/p"), exact)
}

func newMachine(zsh bool) *machinetest.Machine {
	m := machinetest.New()
	if m.Env = map[string]string{"HOME": "/h"}; zsh {
		m.Env["SHELL"] = "zsh"
	}
	return m
}

// runsOfX lists each run of the program x as its arguments, with ? for a hole and @ before a changed directory.
func runsOfX(t *testing.T, source string, env reading) string {
	t.Helper()
	script, err := analyze(source, env)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	var runs []string
	for _, cmd := range script.Commands {
		if cmd.Name != "x" {
			continue
		}
		run := ""
		for _, arg := range cmd.Args {
			run += "<" + arg.Pattern() + ">"
		}
		if cmd.Dir.Text != "/p" {
			run += "@" + cmd.Dir.Text
		}
		if run = strings.ReplaceAll(run, word.HoleMark, "?"); !slices.Contains(runs, run) {
			runs = append(runs, run)
		}
	}
	return strings.Join(runs, " ")
}

func TestResolvedCommands(t *testing.T) {
	for source, want := range map[string]string{
		`x a\ b 'c d' "e"f "" $'\t'`:                    "<a b><c d><ef><><\t>",
		`v='a  b'; x $v "$v"`:                           "<a><b><a  b>",
		`v=; x $v "$v"`:                                 "<>",
		`x ~ ~/a "~" of=~/b a~`:                         "</h></h/a><~><of=/h/b><a~>",
		`x a{b,c{d,e}} {1..3} {a} {1..99}`:              "<ab><acd><ace><1><2><3><{a}><?>",
		`x **/a b/**; shopt -s globstar; x **/a`:        "<*/a><b/*> <**/a>",
		`x *.go '*' \? "a"*`:                            `<*.go><\*><\?><a*>`,
		`x $UNSET/a "$(date)" $((1+2))`:                 "<?/a><?><?>",
		`v=a/b.tar.gz; x ${v%.*} ${v##*/} ${v/b/c}`:     "<a/b.tar><b.tar.gz><a/c.tar.gz>",
		`a=(1 "2 3"); a+=(4); x "${a[@]}" ${a[2]}`:      "<1><2 3><4><4>",
		`IFS=:; v=a:b; x $v`:                            "<a><b>",
		`f() { local v=$2; x "$v"; }; v=o; f a b; x $v`: "<b> <o>",
		`v=1 true; x $v`:                                "<?>",
		`v=1; export w=2; sh -c 'x $v $w $1' _ 3`:       "<?><2><3>",
		`if t; then v=a; else v=b; fi; x $v`:            "<a> <b>",
		`for v in a b; do x $v; done`:                   "<a> <b>",
		`v=a; while t; do x $v; v=b; done`:              "<a> <b>",
		`cd a && x 1; x 2`:                              "<1>@/p/a <2>@/p/a <2>",
		`cd a || exit; (cd /b); x`:                      "@/p/a",
		`printf '%s\n' a b | xargs -I{} x {}.c`:         "<a.c> <b.c>",
		`sudo -u r env -C /d A=1 nice -n 5 x -n`:        "<-n>@/d",
		`ssh -p 2 h x '~' $HOME`:                        "</home/remote-user></h>@/home/remote-user",
		"cat <<E | sh\nx $HOME \\$HOME\nE":              "</h></h>",
		": <<E\n$(\n: # a \\\n: '\nx 1\n)\nE":           "<1>",
		"v=$(: <<E\na\nE)\n: '$(\nx'":                   "",
		`eval "x '$UNSET'"`:                             "<?>",
		`echo x; : 'x'; cat <<< x # x`:                  "",
	} {
		if got := runsOfX(t, source, reading{}); got != want {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestExactAnalysisDoesNotGuess(t *testing.T) {
	for source, likely := range map[string]string{
		`x ${UNSET:-a}`:            "<a>",
		`x "$(true && echo a)"`:    "<a>",
		`x "$(echo a || echo b)"`:  "<a>",
		`x "$(printf '%5s' a)"`:    "<a>",
		`x "$(realpath a)"`:        "</p/a>",
		`read v <<< a; x "$v"`:     "<a>",
		`x "$(echo a 2>&1 >&2)/b"`: "</b>",
	} {
		if got := runsOfX(t, source, reading{}); got != likely {
			t.Errorf("%s: the likely reading is %s, want %s", source, got, likely)
		}
		if got := runsOfX(t, source, reading{exact: true}); !strings.HasPrefix(got, "<?") {
			t.Errorf("%s: the exact reading is %s, want a hole", source, got)
		}
	}
}
