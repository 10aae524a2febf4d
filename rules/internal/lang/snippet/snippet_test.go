package snippet

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestStepsHaveTheirLinesAndValues(t *testing.T) {
	for _, c := range []struct {
		language   Language
		code, want string
	}{
		{Python, "'''a\nb'''\ndef f(d):\n  rmtree(d)\n\nf('x')\nf(d=g())", "3:x 3:?"},
		{Python, "def f():\n  d = 'x'\nf()\nrmtree(d)", "3:?"},
		{Python, "def f():\n  f()\n  rmtree(f'{sys.argv[1]}/{b}')\nf()", "2:first/?"},
		{Python, "rmtree(Path(__file__).parent.parent / 'x')", "0:/project/x"},
		{Python, "d: str = 'x'\ng(\n  d='y')\nrmtree('%s/z' % d)", "3:x/z"},
		{JavaScript, "/* a\n*/ let d = 'x'\nfunction f() { d = `${__dirname}/y` }\nf()\nrmSync(d)", "4:/project/bin/y"},
		{JavaScript, "const o = { f() { rmSync('x') }, g: () => rmSync('y') }\no.g()", "0:y"},
		{Ruby, "a = <<~TEXT\n  system('x')\nTEXT\ndef f; rm_rf 'y'; end\nrm_rf ARGV[0] if a", "4:first"},
		{Perl, "my $d = 'x';\n=pod\n\nunlink 'y';\n=cut\nunlink \"$d/z\";", "5:x/z"},
		{PHP, "<?php\nunlink(__DIR__ . '/' . $argv[1]);", "1:/project/bin/first"},
	} {
		steps, _ := Read(Program{Language: c.language, Code: c.code, File: "/project/bin/a", Args: []string{"first"}})
		var got []string
		for _, step := range steps {
			got = append(got, fmt.Sprintf("%d:%s", step.Line, strings.ReplaceAll(step.Words[0], Unknown, "?")))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%q: got %q, want %q", c.code, got, c.want)
		}
	}
}

func TestALongProgramGivesItsFirstSteps(t *testing.T) {
	steps, isWhole := Read(Program{Language: Python, Code: "rmtree('x')\n" + strings.Repeat("a=b(c(d))\n", 60_000)})
	if isWhole || len(steps) != 1 {
		t.Errorf("got %d steps, whole: %t", len(steps), isWhole)
	}
}

func TestBrokenCodeIsRead(t *testing.T) {
	pieces := strings.Split("( ) [ ] { } . , ; : = => == \n \n\t ' \" ` ${ #{ {$ $a[ f\" \\ / % + "+
		"<<A A def class function sub if for in as case switch const end a 1 argv "+
		"delete query execute fetch use connect rmtree join add_argument @", " ")
	random := rand.New(rand.NewPCG(1, 2))
	for range 30_000 {
		var code strings.Builder
		for range random.IntN(24) {
			code.WriteString(pieces[random.IntN(len(pieces))] + " "[:random.IntN(2)])
		}
		program := Program{Language: Language(random.IntN(5)), Code: code.String(), ArgsAreKnown: true}
		if _, isWhole := Read(program); !isWhole {
			t.Fatalf("%q is too much work", program.Code)
		}
	}
}
