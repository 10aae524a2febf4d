package sh_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/hookkit/rules/internal/word"
)

func TestWhatMustHaveSucceeded(t *testing.T) {
	for source, want := range map[string]string{
		"a; x":                              "",
		"a && b && x":                       "a b",
		"a && b; x":                         "",
		"a && b || x":                       "",
		"a || b && x":                       "",
		"a && { b || c; } && x":             "a",
		"a && (b; sh -c x)":                 "a",
		"! a && x":                          "",
		"a | b && x":                        "",
		"a & x":                             "",
		"a $(b) && x":                       "a",
		"a || exit; x":                      "a",
		"if a; then b; x; fi":               "a",
		"if a; then b; else x; fi":          "",
		"if ! a; then exit; fi; x":          "a",
		"f() { a && b; }; f && x":           "a b",
		"set -e; a; b || c; x":              "a",
		"set -e; { a && b; }; x":            "",
		"set -e; v=$(a; x)":                 "",
		"trap x EXIT; set -e; a":            "",
		"for i in *; do a || break; done;x": "",
	} {
		script, err := analyze(source, reading{})
		if err != nil {
			t.Fatal(err)
		}
		x := script.Commands[slices.IndexFunc(script.Commands, func(cmd *word.Command) bool { return cmd.Name == "x" })]
		var got []string
		for _, cmd := range x.Succeeded {
			if cmd.Is("a b c") {
				got = append(got, cmd.Name)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}
