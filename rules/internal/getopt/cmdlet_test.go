package getopt

import (
	"strings"
	"testing"
)

func TestCmdletParameters(t *testing.T) {
	grammar := Grammar{
		Options: "-Path= -LiteralPath|-LP= -Filter= -Force -Recurse -Depth= -Name -NameOnly", Syntax: Cmdlet,
	}
	for line, want := range map[string]string{
		"-REC a -fo":                 "-Recurse -Force a",
		"-lp a -pa:b -Path: c":       "-LiteralPath=a -Path=b -Path=c",
		"-Path:C:/a=b":               "-Path=C:/a=b",
		"-Recurse:False -Force:True": "-Force",
		"-Recurse: False a":          "a",
		"-f a":                       "a",
		"-name":                      "-Name",
		"-d 2":                       "-Depth=2",
		"-ea Stop a":                 "-ErrorAction=Stop a",
		"-1 --all -- -Force":         "-1 --all -Force",
	} {
		var words []word
		for field := range strings.FieldsSeq(line) {
			words = append(words, word(field))
		}
		args := Parse(grammar, words)
		var got []string
		for name := range strings.FieldsSeq("-Recurse -Force -Name -NameOnly") {
			if args.Has(name) {
				got = append(got, name)
			}
		}
		for name := range strings.FieldsSeq("-LiteralPath -Path -Filter -Depth -ErrorAction") {
			for _, value := range args.Values(name) {
				got = append(got, name+"="+value.Value())
			}
		}
		for _, operand := range args.Operands {
			got = append(got, operand.Value())
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s is read as %q, want %s", line, got, want)
		}
	}
}
