package find

import (
	"strings"
	"testing"

	"example.com/hookkit/rules/internal/word"
)

func parse(line string) *Command { return Parse(word.Literal(line).Fields(" ")) }

// describe writes the roots, and then each primary with its arguments in brackets.
func describe(f *Command) string {
	text := word.Join(" ", f.Roots...).Text
	for _, p := range f.Primaries {
		text += " [" + strings.TrimSpace(p.Name+" "+word.Join(" ", p.Args...).Text) + "]"
	}
	return text
}

func TestParseTellsRootsFromPrimaries(t *testing.T) {
	for line, want := range map[string]string{
		"-name a":                     ". [-name a]",
		"-L src -name a docs -rm":     "src docs [-name a] [-delete]",
		"src -name -delete":           "src [-name -delete]",
		"src -name":                   "src [-name]",
		"src -fprintf out %p":         "src [-fprintf out %p]",
		"src -depth -print":           "src [-depth] [-print]",
		"src -depth 2":                "src [-depth= 2]",
		"src -exec rm {} + -print":    "src [-exec rm {}] [-print]",
		"src -exec expr 1 + 2 ; docs": "src docs [-exec expr 1 + 2]",
	} {
		if got := describe(parse(line)); got != want {
			t.Errorf("find %s: got %s, want %s", line, got, want)
		}
	}
}

func TestParseNoticesThatLinksAreFollowed(t *testing.T) {
	for line, want := range map[string]bool{"-L a": true, "-H a": true, "a -follow": true, "-P a": false} {
		if got := parse(line).FollowsLinks; got != want {
			t.Errorf("find %s: got %t, want %t", line, got, want)
		}
	}
}
