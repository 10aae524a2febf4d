package sh_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"example.com/hookkit/rules/internal/lang/interp"
)

// doubled sets a to a value that is doubled so many times.
func doubled(value string, times int) string {
	return "a=" + value + "; " + strings.Repeat(`a="$a$a"; `, times)
}

// looped runs a body 2,704 times, which alone takes a small part of the budget.
func looped(body string) string { return "for i in {a..z}{a..z}{1..4}; do " + body + "\ndone" }

// Each source has few statements and words, so only counting its real work can stop it.
func TestShortSourceCannotHideItsWork(t *testing.T) {
	text, holes := doubled("a", 16), doubled("$(x)", 14)
	array := "a=(1); " + strings.Repeat(`a=("${a[@]}" "${a[@]}"); `, 12)
	for name, source := range map[string]string{
		"a long value in arithmetic":  text + looped(": $((a))"),
		"a long home":                 text + "HOME=$a; " + looped(": ~/*"),
		"a long directory":            text + "cd $a; " + looped("x"),
		"a long input":                text + looped("read b") + ` <<< "$a"`,
		"many separators":             text + "IFS=${a//a/b}; : $a",
		"many holes in a value":       holes + looped("b=${a/a/b}"),
		"many holes in an input":      holes + looped(": <&3") + ` <<< "$a"`,
		"many holes in a file":        holes + `echo "$a" > f; ` + looped("echo >> f"),
		"a late element":              array + looped(": ${a[4000]}"),
		"all elements":                array + looped(": ${#a[@]}"),
		"a pattern that nearly fits":  doubled("a", 7) + looped(": ${a##*"+strings.Repeat("a", 60)+"b}"),
		"open brackets":               looped("eval '" + strings.Repeat("(", 40) + "'"),
		"code that is only parsed":    doubled("'x;'", 10) + looped(`eval "f() { $a }"`),
		"code in another language":    doubled("'1;'", 11) + `echo "$a" > f; ` + looped("python3 f"),
		"a heredoc with tabs to drop": looped(": <<-'E'\n" + strings.Repeat("a\n", 2000) + "E"),
	} {
		if _, err := analyze(source, reading{}); !errors.Is(err, interp.ErrWork) {
			t.Errorf("%s: got %v, want the limit for work", name, err)
		}
	}
}

func TestLargeOrdinarySourceIsWithinTheBudget(t *testing.T) {
	lines := strings.Repeat("some words on a line of a generated file\n", 6000)
	for _, source := range []string{
		looped(`f=/home/dev/project/src/$i.go; b=${f##*/}; x "${b%.go}" "${f#/home/dev/project/}" >> log`),
		"set -- {a..z}{a..z}{1..4}; " + looped(`x "$1"`),
		fmt.Sprintf("bash <<'A'\ncat > f <<'B'\n%sB\nA", lines),
		fmt.Sprintf("%s <<'E'\n%sE", looped("x"), lines),
		fmt.Sprintf("while read -r a; do x \"$a\"; done <<'E'\n%sE", lines),
	} {
		if _, err := analyze(source, reading{}); err != nil {
			t.Errorf("%.80q: %v", source, err)
		}
	}
}
