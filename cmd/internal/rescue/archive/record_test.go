package archive

import (
	"bytes"
	"errors"
	"testing"

	"example.com/hookkit/cmd/internal/state/versioned"
)

func TestALogJoinsEachCallsLines(t *testing.T) {
	first, _ := (&Record{Version: Version, ID: "a"}).Lines()
	second, end := (&Record{Version: Version, ID: "b", After: &Ending{More: 3}}).Lines()
	calls, err := ParseLog("log", [][]byte{second, first[:20], first, end}, Filter{})
	if err != nil || len(calls) != 2 || calls[0].After.More != 3 || calls[1].IsObserved() {
		t.Errorf("got %+v, %v", calls, err)
	}
	_, err = ParseLog("log", [][]byte{[]byte(`{"version":3}`)}, Filter{})
	if !errors.As(err, new(versioned.NewerError)) {
		t.Errorf("a newer version gives %v", err)
	}
}

func FuzzLog(f *testing.F) {
	start, end := (&Record{Version: Version, ID: "a", After: &Ending{Losses: []Loss{{}}}}).Lines()
	f.Add(string(start) + "\n" + string(end))
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = ParseLog("log", bytes.Split([]byte(text), []byte("\n")), Filter{})
		if FromText(Text(text)) != text {
			t.Errorf("the name %q does not come back", text)
		}
	})
}
