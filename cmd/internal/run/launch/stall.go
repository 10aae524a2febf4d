package launch

import (
	"os"
	"slices"
	"time"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/run/transcript"
	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/hookkit"
)

// A stallWatch measures for how long a run has shown no sign of life.
type stallWatch struct {
	logSize, transcriptSize int64 // sizes and not times, since the clock may step
	working                 bool
	since                   time.Time
}

// quietFor is to be called at every look.
func (w *stallWatch) quietFor(state session.State, view session.View, logSize int64) time.Duration {
	transcriptSize := transcript.Size(view.TranscriptPath)
	changed := w.since.IsZero() || logSize != w.logSize || transcriptSize != w.transcriptSize
	if changed {
		w.logSize, w.transcriptSize = logSize, transcriptSize
		// A call that the client itself refuses fires no hook at its end.
		w.working = slices.ContainsFunc(state.OpenCalls, func(call string) bool {
			return !transcript.HasResult(view.TranscriptPath, call)
		})
	}
	if changed || w.working || view.Status == outcome.Background || awaitsPerson(view, state.Run.Print) {
		w.since = time.Now()
	}
	return time.Since(w.since)
}

func awaitsPerson(view session.View, headless bool) bool {
	switch {
	case view.Status == outcome.Waiting:
		return true
	case headless:
		return false
	case view.Status == outcome.NotStarted || view.Event == string(hookkit.SessionStart):
		return terminal.Is(os.Stdin) // a first dialog, or the empty prompt
	}
	return !view.Status.Unfinished() // between two turns
}
