package interp

import (
	"errors"
	"slices"
	"testing"

	"example.com/hookkit/rules/internal/word"
)

func newAnalysis() *Analysis { return &Analysis{Script: &Script{}} }

func TestEndlessWorkMeetsALimit(t *testing.T) {
	for want, step := range map[LimitError]func(*Analysis){
		ErrWork:    func(a *Analysis) { a.Spend(1) },
		ErrNesting: func(a *Analysis) { a.Enter() },
	} {
		a := newAnalysis()
		err := WithinLimits(func() {
			for range maxSteps + 1 {
				step(a)
			}
		})
		if !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestALongFileIsAGapAndCostsItsCallNothing(t *testing.T) {
	a := newAnalysis()
	err := WithinLimits(func() {
		a.Within(Scope{}, word.Origin{File: "long.sh"}, func(Scope) { a.Spend(maxOriginSteps + 1) })
		a.Spend(maxSteps)
	})
	if err != nil || !slices.Equal(a.Gaps, []string{UnreadGap}) {
		t.Errorf("got %v, with the gaps %q", err, a.Gaps)
	}
}

func TestAFileThatRunsItselfIsEnteredOnce(t *testing.T) {
	a := newAnalysis()
	var run func(Scope)
	run = func(sc Scope) {
		sc.Parent = a.List(sc, &Command{}, []Word{word.Literal("./again.sh")})
		a.Within(sc, word.Origin{File: "again.sh"}, run)
	}
	if run(Scope{}); len(a.Commands) != 2 || a.Gaps != nil {
		t.Errorf("got %d commands, with the gaps %q", len(a.Commands), a.Gaps)
	}
}

func TestASecretVariableBecomesAHoleWithoutItsValue(t *testing.T) {
	a := newAnalysis()
	a.Env.Lookup = func(string) (string, bool) { return "blue-Otter-42", true }
	if _, isSecret := a.NoteInherited(Scope{}, "EDITOR"); isSecret {
		t.Error("EDITOR is a secret")
	}
	hidden, isSecret := a.NoteInherited(Scope{}, "SMTP_PW")
	if !isSecret || hidden.Text != word.HoleMark || hidden.Holes[0].Secret != "SMTP_PW" {
		t.Errorf("got %+v", hidden)
	}
	if decoded := a.Decode("-p" + a.Encode(hidden)); decoded.Text != "-p"+word.HoleMark ||
		decoded.Holes[0].Secret != "SMTP_PW" {
		t.Errorf("it is decoded as %+v", decoded)
	}
}
