package getopt

import (
	"slices"
	"strings"
	"testing"
)

type word string

func (w word) Value() string        { return string(w) }
func (w word) Tail(offset int) word { return w[offset:] }

func words(line string) []word {
	var all []word
	for field := range strings.FieldsSeq(line) {
		all = append(all, word(field))
	}
	return all
}

const options = "-f|--force --force-with-lease=? -o|--output= -v --arg== -name="

// describe writes each option by its first name, with ? for one that is not understood, and then the operands.
func describe(args Args[word]) string {
	var parts []string
	for _, option := range args.Options {
		name, _, _ := strings.Cut(option.names, "|")
		if option.HasValue {
			name += "=" + string(option.Value)
		}
		if !option.Understood {
			name += "?"
		}
		parts = append(parts, name)
	}
	for _, operand := range args.Operands {
		parts = append(parts, "<"+string(operand)+">")
	}
	return strings.Join(parts, " ")
}

func TestParse(t *testing.T) {
	gnu := Grammar{Options: options, Syntax: Abbreviated}
	for _, test := range []struct {
		grammar    Grammar
		line, want string
	}{
		{gnu, "-vfo x a", "-v -f -o=x <a>"},
		{gnu, "-vof a", "-v -o=f <a>"},
		{gnu, "a --output=x=y - --output -f", "-o=x=y -o=-f <a> <->"},
		{gnu, "a -- -f", "<a> <-f>"},
		{gnu, "--force-with-lease a --force-with-lease=b", "--force-with-lease --force-with-lease=b <a>"},
		{gnu, "--out x --forc --force", "-o=x? --forc? -f"},
		{gnu, "--arg a b c -z", "--arg=b -z? <c>"},
		{gnu, "-o", "-o"},
		{Grammar{Options: options}, "--out x", "--out? <x>"},
		{Grammar{Options: options, Syntax: InOrder}, "-v rm -f", "-v <rm> <-f>"},
		{Grammar{Options: options, Syntax: SingleDash}, "--name a -name=b -vf", "-name=a -name=b -vf?"},
	} {
		if got := describe(Parse(test.grammar, words(test.line))); got != test.want {
			t.Errorf("%s: got %s, want %s", test.line, got, test.want)
		}
	}
}

func TestHas(t *testing.T) {
	for line, want := range map[string]bool{
		"-f": true, "--no-force -f": true, "--force=true": true,
		"": false, "-f --no-force": false, "--force=false": false, "--force-with-lease": false, "-o -f": false,
	} {
		if got := Parse(Grammar{Options: options}, words(line)).Has("--force"); got != want {
			t.Errorf("%q: Has is %v", line, got)
		}
	}
}

func TestReadings(t *testing.T) {
	for line, want := range map[string]string{
		"-v a":         "-v <a>",
		"--new=1 a":    "--new=1? <a>",
		"--new -f a":   "--new? -f <a>",
		"--new a b":    "--new? <a> <b>, --new=a? <b>",
		"--new --help": "--new? --help?, --new=--help?",
		"-zf":          "-z? -f, -z=f?",
		"-y a -z b":    "-y? -z? <a> <b>, -y=a? -z=b?, -y? -z=b? <a>, -y=a? -z? <b>",
	} {
		readings := Readings(func(guess *Guess) string {
			return describe(ParseWith(Grammar{Options: options}, words(line), guess))
		})
		if got := strings.Join(readings, ", "); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

// FuzzParse checks that no word is invented, and that none after "--" is lost.
func FuzzParse(f *testing.F) {
	f.Add("-vfo x a --output=y --no-force -- -f", uint8(2))
	f.Add("--arg a -name b --out --", uint8(5))
	f.Fuzz(func(t *testing.T, line string, modes uint8) {
		given := words(line)
		args := Parse(Grammar{Options: options, Syntax: Syntax(modes)}, given)
		rest := given
		for _, operand := range args.Operands {
			i := slices.Index(rest, operand)
			if i < 0 {
				t.Fatalf("the operand %q is out of order, or was never given", operand)
			}
			rest = rest[i+1:]
		}
		if tail := args.After(max(0, args.DashDash)); args.DashDash >= 0 && given[len(given)-len(tail)-1] != "--" {
			t.Fatalf("%q is not all that follows --", tail)
		}
		for _, option := range args.Options {
			if !strings.Contains(line, string(option.Value)) {
				t.Fatalf("the value %q was never given", option.Value)
			}
		}
	})
}
