package answer

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/state"
)

func TestChoose(t *testing.T) {
	options := []session.Option{{Label: "Cache"}, {Label: "Yes, all"}, {Label: "1"}, {Label: "Redis (Recommended)"}}
	for _, c := range []struct {
		text    string
		several bool
		want    []int
	}{
		{"Cache", false, []int{1}}, {"cache", false, []int{1}}, {"2", false, []int{2}}, {"1", false, []int{3}},
		{"Yes, all", true, []int{2}}, {"Cache, 2,2", true, []int{1, 2}}, {"redis", false, []int{4}},
		{"Cache,2", false, nil}, {"0", false, nil}, {"5", false, nil}, {"", true, nil}, {"Cache,Disk", true, nil},
	} {
		got, err := Choose(session.Question{Options: options, MultiSelect: c.several}, c.text)
		if !slices.Equal(got.Options, c.want) || errors.As(err, new(MisfitError)) != (c.want == nil) {
			t.Errorf("%q: got %v, %v; want %v", c.text, got.Options, err, c.want)
		}
	}
}

func TestASlotTakesOneAnswer(t *testing.T) {
	s := slotOf(state.Dir(t.TempDir()), NewID())
	if err := s.open(); err != nil {
		t.Fatal(err)
	}
	var taken atomic.Int32
	var senders sync.WaitGroup
	for range 16 {
		senders.Go(func() {
			if s.fill(Answer{Allow: true}) == nil {
				taken.Add(1)
			}
		})
	}
	senders.Wait()
	if got, filled := s.close(); taken.Load() != 1 || !filled || !got.Allow {
		t.Errorf("%d answers were taken, and the slot held %v", taken.Load(), got)
	}
	if err := s.fill(Answer{}); !errors.Is(err, ErrTooLate) {
		t.Errorf("a closed slot gave %v", err)
	}
}

func TestTheFirstFormatOpens(t *testing.T) {
	s := slotOf(state.Dir(t.TempDir()), NewID())
	sample, err := os.ReadFile("../../../../fixtures/formats/answer-v1.json")
	err = errors.Join(err, s.open(), os.WriteFile(filepath.Join(string(s), answerFile), sample, 0o600))
	if err != nil {
		t.Fatal(err)
	}
	request := session.Request{
		Questions: []session.Question{{Options: []session.Option{{Label: "A"}, {Label: "B"}}}, {}},
	}
	if got, _ := s.close(); got.Describe(request) != "answered: A, B; Ask me tomorrow" {
		t.Errorf("got %+v", got)
	}
}
