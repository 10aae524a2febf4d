package undo

import (
	"strings"
	"testing"
)

func TestMerge(t *testing.T) {
	lines := strings.NewReplacer(" ", "\n").Replace
	for _, c := range []struct{ base, wanted, now, merged string }{
		{"a b c d ", "a X b c d ", "a b c d e ", "a X b c d e "},
		{"a b c d ", "b c d ", "a b c D ", "b c D "},
		{"a b c ", "A b c ", "a B c ", "A B c "},
		{"a b c ", "a X c ", "a X c ", "a X c "},
		{"a b c", "A b c", "a b c d", "A b c d"},
		{"a b c", "a b c ", "A b c", "A b c "},
		{"a b c ", "a X c ", "a Y c ", ""},
		{"a b ", "a X b ", "a Y b ", ""},
		{"a b c d ", "a d ", "a b Y c d ", ""},
	} {
		merged, conflicts := Merge(lines(c.base), lines(c.wanted), lines(c.now))
		if (conflicts != "") != (c.merged == "") || conflicts == "" && merged != lines(c.merged) {
			t.Errorf("%+v: got %q, with conflicts %q", c, merged, conflicts)
		}
	}
}

func FuzzMerge(f *testing.F) {
	f.Add("a\nb\nc", "a\nx\nc\n", "a\n")
	f.Fuzz(func(t *testing.T, base, one, other string) {
		Merge(base, one, other)
		for _, sides := range [][2]string{{one, base}, {base, one}, {one, one}} {
			if merged, conflicts := Merge(base, sides[0], sides[1]); merged != one || conflicts != "" {
				t.Errorf("%q gives %q, %q", sides, merged, conflicts)
			}
		}
	})
}
