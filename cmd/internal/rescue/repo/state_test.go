package repo

import (
	"bytes"
	"slices"
	"testing"

	"example.com/hookkit/hookkit/host/git"
)

func TestMovesLeaveOutAnotherWorktreesBranch(t *testing.T) {
	state := func(refs map[string]string) State {
		return State{Head: git.Head{Ref: "main"}, Refs: refs, Elsewhere: []string{"theirs"}}
	}
	c := Change{
		Before: state(map[string]string{"main": "1", "gone": "2", "theirs": "3"}),
		After:  state(map[string]string{"main": "4", "theirs": "5"}),
	}
	if moves := c.Moves(); !slices.Equal(moves, []Move{{"gone", "2", ""}, {"main", "1", "4"}}) {
		t.Errorf("got %v", moves)
	}
}

func FuzzState(f *testing.F) {
	f.Add(State{
		Stashes: []git.Stash{{ID: "1", Message: "two\nlines\t\xff"}}, Staged: []Difference{{Path: `"a`}},
	}.Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		ParseDifferences(string(data))
		encoded := DecodeState(data).Encode()
		if again := DecodeState(encoded).Encode(); !bytes.Equal(again, encoded) {
			t.Errorf("%q came back as %q", encoded, again)
		}
	})
}
