package word_test

import (
	"fmt"
	"testing"

	"example.com/hookkit/rules/internal/word"
)

func TestListed(t *testing.T) {
	for name, want := range map[string]bool{
		"rm": true, "rmdir": true, "cp": true, "dir": false, "": false, "rmdir rm": false,
	} {
		if word.Listed("rmdir rm\n\tcp", name) != want {
			t.Errorf("%q: want %v", name, want)
		}
	}
}

func TestMatchText(t *testing.T) {
	for pattern, want := range map[string]bool{
		"a/b.go": true, "*": true, "a*o": true, "*/*.go": true, "a/b.go*": true,
		"a": false, "?/b.go": false, "a/b*b.go": false,
	} {
		if word.MatchText(pattern, "a/b.go") != want {
			t.Errorf("%q: want %v", pattern, want)
		}
	}
}

func TestHolesAndWildcardsSurviveEditing(t *testing.T) {
	a, b := word.Unknown(word.Hole{Source: "$A"}), word.Unknown(word.Hole{Source: "$B"})
	whole := word.Join("/", a, word.FromMarked(word.WildMark+"*.[c]", nil), b)
	dir := word.Literal("/p")
	for _, c := range []struct{ got, want string }{
		{whole.String(), "$A/*.[c]/$B"},
		{whole.Tail(2).String(), "*.[c]/$B"},
		{whole.Slice(2, 7).Pattern(), `*.\[c]`},
		{whole.Tail(3).Slice(0, 4).Marked(), ".[c]"},
		{fmt.Sprint(whole.Fields("/")), "[$A *.[c] $B]"},
		{whole.Replace(".[c]", b).String(), "$A/*$B/$B"},
		{whole.Replace("/", word.Literal("-")).Slice(1, 8).Pattern(), `-*.\[c]-`},
		{whole.Replace("/*", word.Word{}).String(), "$A.[c]/$B"},
		{word.Under(dir, word.Literal("x")).String(), "/p/x"},
		{word.Under(dir, word.Literal("/x")).String(), "/x"},
		{word.Under(dir, a).String(), "$A"},
		{word.Under(dir, word.Digits("$$")).String(), "/p/$$"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestProgramName(t *testing.T) {
	for program, want := range map[string]string{
		"/bin/RM": "rm", `C:\Git\git.exe`: "git", "=rm": "rm", word.HoleMark + "/rm": "rm", word.WildMark + "[": "[",
		"r" + word.HoleMark: "", "/bin/r" + word.WildMark + "?": "",
	} {
		if got := word.ProgramName(word.FromMarked(program, nil)); got != want {
			t.Errorf("%q is named %q, want %q", program, got, want)
		}
	}
}

func TestUpstreamFollowsPipesAndSubstitutions(t *testing.T) {
	output := func(cmd *word.Command) word.Word {
		return word.Unknown(word.Hole{Kind: word.Output, From: []*word.Command{cmd}})
	}
	curl := &word.Command{Program: word.Literal("curl")}
	echo := &word.Command{Program: word.Literal("echo"), Args: []word.Word{output(curl)}}
	tee := &word.Command{Program: word.Literal("tee"), Stdin: output(echo)}
	if got := word.Upstream(output(tee), output(tee)); len(got) != 3 || got[0] != tee || got[2] != curl {
		t.Errorf("got %v", got)
	}
}
