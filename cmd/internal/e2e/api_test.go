//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/testbed"
)

// A step is one answer of the scripted model.
type step struct {
	text, tool, input string
	freeForm          bool // the input is text, not JSON
	status            int  // an HTTP error
	hangs             bool // it never answers
}

func say(text string) step        { return step{text: text} }
func use(tool, input string) step { return step{tool: tool, input: input} }
func fail(status int) step        { return step{status: status} }

func bash(command string) step {
	return use("Bash", testbed.JSON(map[string]string{"command": command, "description": "Run a command"}))
}

// An api is a model API on loopback that plays a script. The last step
// repeats, since the client sends some requests again.
type api struct {
	*httptest.Server
	mu             sync.Mutex
	main, subagent []step
	requests       int
	toolResults    []string
	bodies         []string // of every request
}

func newAPI(t *testing.T, steps []step) *api {
	a := &api{main: steps, subagent: []step{say("Subtask finished.")}}
	a.Server = httptest.NewServer(a)
	t.Cleanup(func() {
		a.CloseClientConnections()
		a.Close()
	})
	return a
}

// told returns the tool results that the model has been sent.
func (a *api) told() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return strings.Join(a.toolResults, "\n")
}

func (a *api) asked() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.requests > 0
}

func (a *api) next(r *http.Request, spoken dialect, body gjson.Result) (step, int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.requests++
	a.bodies = append(a.bodies, body.Raw)
	if len(body.Get("tools").Array()) == 0 {
		return say("A title"), a.requests
	}
	for _, result := range body.Get(spoken.toolResults).Array() {
		a.toolResults = append(a.toolResults, result.String())
	}
	script := &a.main
	if r.Header.Get("X-Claude-Code-Agent-Id") != "" {
		script = &a.subagent
	}
	next := (*script)[0]
	if len(*script) > 1 {
		*script = (*script)[1:]
	}
	return next, a.requests
}

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	spoken, known := dialects[path.Base(r.URL.Path)]
	if err != nil || !known {
		http.NotFound(w, r)
		return
	}
	next, id := a.next(r, spoken, gjson.ParseBytes(body))
	switch {
	case next.hangs:
		<-r.Context().Done()
	case next.status != 0:
		kind := map[int]string{
			401: "authentication_error", 429: "rate_limit_error", 529: "overloaded_error",
		}[next.status]
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(next.status)
		_, _ = fmt.Fprintf(w, `{"type":"error","error":{"type":%q,"message":"Scripted error"}}`, kind)
	default:
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, spoken.stream(next, id))
	}
}
