package filter

import (
	"slices"
	"testing"
)

func TestChecksAcceptOnlyFilters(t *testing.T) {
	for _, c := range []struct {
		check         func(string) error
		filter, other string
	}{
		{CheckSed, "s/a/b/g;1d", "w out.txt"},
		{CheckAwk, "{print $1}", `{system("id")}`},
		{CheckJq, "{env: .env}", "env.HOME"},
		{CheckYq, ".load", `load "a.yml"`},
		{CheckPerl, "s/a/b/g", "s/a/b/e"},
	} {
		if err := c.check(c.filter); err != nil {
			t.Errorf("%s is refused: %v", c.filter, err)
		}
		if c.check(c.other) == nil {
			t.Errorf("%s is accepted", c.other)
		}
	}
}

func TestSimpleProgramsAreApplied(t *testing.T) {
	for name, f := range map[string]Func{"sed": Sed("s/=.*//", false, false), "awk": Awk("/KEY/ {print $1}", "=")} {
		if got := f(1, "KEY=value"); !slices.Equal(got, []string{"KEY"}) {
			t.Errorf("%s prints %q", name, got)
		}
	}
}
