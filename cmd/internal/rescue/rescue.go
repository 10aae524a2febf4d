// Package rescue keeps what a call is about to change: the files that it names, or all of a worktree.
//
// Content and trees lie in one store, and each worktree has a log with a line for each
// call. The line is written last, so a rescue is whole or absent. No writer waits for another.
package rescue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"time"

	"example.com/hookkit/cmd/internal/history/redact"
	"example.com/hookkit/cmd/internal/rescue/blob"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/cmd/internal/run/process"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/appendlog"
	"example.com/hookkit/cmd/internal/state/jsonline"
	"example.com/hookkit/rules"
)

// Version is that of a log's lines and of the trees that they name.
const Version = 1

const idTime = "20060102-150405"

// A Record is one rescue or checkpoint.
type Record struct {
	Version  int       `json:"version"`
	ID       string    `json:"id"`
	Time     time.Time `json:"time"`
	Project  string    `json:"project"`
	Worktree string    `json:"worktree"`
	Command  string    `json:"command"`
	Agent    Agent     `json:"agent,omitzero"`
	Tree     blob.ID   `json:"tree"`
	// Whole means that the tree tells about all of the worktree.
	Whole bool `json:"whole,omitempty"`
	// Foreseen means that the call was known to destroy uncommitted files that it names.
	Foreseen bool `json:"foreseen,omitempty"`
}

// An Agent is who made a call.
type Agent struct {
	Instance string     `json:"instance"`
	Session  string     `json:"session_id,omitempty"`
	Prompt   string     `json:"prompt_id,omitempty"`
	Run      string     `json:"run,omitempty"`
	Client   process.ID `json:"client,omitzero"`
}

// Is reports whether two calls come from one agent, which keeps its run or its process through /clear and retries.
func (a Agent) Is(other Agent) bool {
	switch {
	case a.Run != "" || other.Run != "":
		return a.Run == other.Run
	case a.Client.PID != 0 && a.Client == other.Client:
		return true
	}
	return a.Session == other.Session && a.Instance == other.Instance
}

// A Shelf is the rescues in a state folder.
type Shelf struct {
	Dir state.Dir
	// Bytes and Age say how much is kept, and for how long.
	Bytes int64
	Age   time.Duration
}

// ShelfOf returns the shelf with a policy's limits.
func ShelfOf(dir state.Dir, policy *rules.Policy) Shelf {
	bytes, age := policy.Retention()
	return Shelf{dir, bytes, age}
}

func (s Shelf) path(elements ...string) string {
	return s.Dir.Path("checkpoints", filepath.Join(elements...))
}

// Store returns where content and trees lie.
func (s Shelf) Store() *blob.Store { return &blob.Store{Dir: s.path("content")} }

func key(worktree string) string { return string(blob.SumBytes([]byte(worktree)))[:16] }

func (s Shelf) logPath(worktree string) string { return s.path("logs", key(worktree)+".jsonl") }

// Memo returns what is cached about a worktree.
func (s Shelf) Memo(worktree string) *snapshot.Memo {
	return snapshot.LoadMemo(s.path("memos", key(worktree)))
}

// Before keeps what a verdict says that a call may change. It returns the record of the agent's
// own worktree, and fails only when a required file could not be kept.
func (s Shelf) Before(verdict rules.Verdict, call Record) (Record, error) {
	// The guard's watchdog must never fire for a checkpoint. The next one goes on where this one ends.
	const patience = 3 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()

	request := snapshot.Request{
		Root: verdict.Worktree, Whole: slices.Contains(verdict.Checkpoints, verdict.Worktree), Named: verdict.Changes,
	}
	for _, file := range verdict.Rescue {
		if file.Required {
			request.Required = append(request.Required, file.Path)
		}
	}
	named := snapshot.RegionOf(request.Named...)
	for _, file := range verdict.Rescue {
		if !named.Holds(file.Path) {
			request.Named = append(request.Named, file.Path)
		}
	}
	for _, other := range verdict.Checkpoints {
		if other != verdict.Worktree {
			_, _ = s.Save(ctx, call, snapshot.Request{Root: other, Whole: true})
		}
	}
	var err error
	call.Foreseen = len(verdict.Rescue) > 0
	if request.Whole || len(request.Named) > 0 {
		call, err = s.Save(ctx, call, request)
	}
	s.Tidy(call.ID)
	if err != nil && request.Required == nil {
		return Record{}, nil
	}
	return call, err
}

// Save takes a snapshot and records it for a call.
func (s Shelf) Save(ctx context.Context, call Record, request snapshot.Request) (Record, error) {
	const longestCommand = 500
	r := call
	r.Version, r.Time, r.Worktree = Version, time.Now().UTC(), request.Root
	r.ID = fmt.Sprintf("%s-%06x", r.Time.Format(idTime), rand.N(1<<24))
	r.Command = redact.Text(call.Command, longestCommand)
	done, err := s.announceWriter()
	if err != nil {
		return r, err
	}
	defer done()
	// A walk makes garbage in step with the worktree.
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(48 << 20))

	request.Store, request.Memo, request.Bytes = s.Store(), s.Memo(request.Root), s.Bytes/2
	defer func() { s.count(request.Store.Added) }()
	tree, err := snapshot.Take(ctx, request)
	if err != nil {
		return r, err
	}
	if r.Tree, err = tree.Save(request.Store); err != nil {
		return r, err
	}
	r.Whole = tree.Region()[snapshot.Root]
	r.Foreseen = r.Foreseen && keepsNamed(tree, request)
	line := jsonline.Encode(&r)
	if _, err = appendlog.Append(s.logPath(r.Worktree), line); err == nil && r.Whole {
		request.Memo.SetLatest(r.Tree)
	}
	request.Memo.Save()
	return r, err
}

// keepsNamed reports whether any of the named files had content that git lacks.
func keepsNamed(tree snapshot.Tree, request snapshot.Request) bool {
	named := snapshot.RegionOf(request.Named...)
	return slices.ContainsFunc(tree, func(e snapshot.Entry) bool {
		return e.Kind == snapshot.Stored && named.Holds(snapshot.Absolute(request.Root, e.Path))
	})
}

// announceWriter leaves a mark, so that a sweep spares all that is stored or renewed from now on.
func (s Shelf) announceWriter() (done func(), err error) {
	mark := s.path("writers", strconv.Itoa(os.Getpid())+"-"+strconv.FormatUint(rand.Uint64(), 36))
	if err = os.WriteFile(mark, nil, 0o600); errors.Is(err, fs.ErrNotExist) {
		err = cmp.Or(os.MkdirAll(filepath.Dir(mark), 0o700), os.WriteFile(mark, nil, 0o600))
	}
	return func() { _ = os.Remove(mark) }, err
}
