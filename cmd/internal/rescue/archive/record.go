package archive

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/rescue/repo"
	"example.com/hookkit/cmd/internal/state/appendlog"
	"example.com/hookkit/cmd/internal/state/jsonline"
	"example.com/hookkit/cmd/internal/state/versioned"
	"example.com/hookkit/hookkit/host/proc"
)

// Version is that of a log's lines, and of all that they name.
const Version = 2

// A Record is one call in one worktree. A log has a line for its start, and one for its end.
type Record struct {
	Version  int    `json:"version"`
	ID       string `json:"id"`
	Kind     Kind   `json:"kind"`
	Project  string `json:"project"`
	Worktree string `json:"worktree"`
	Command  string `json:"command"`
	Agent    Agent  `json:"agent"`
	// Whole means that its snapshots tell about all of the worktree.
	Whole bool `json:"whole"`
	// Foreseen means that the call was known to delete or overwrite files that it names.
	Foreseen bool `json:"foreseen"`
	// Undoes is the id of the call that an undo went back to.
	Undoes string `json:"undoes"`

	Before Moment `json:"before"`
	// After is nil for a call whose end no recorder saw.
	After *Ending `json:"after"`
	// Began and Ended are the numbers of its lines in the log.
	Began int `json:"-"`
	Ended int `json:"-"`
}

// A Kind is what a record is of. The zero value is a command or any other tool call.
type Kind string

// The other kinds.
const (
	Edit Kind = "edit" // a tool that replaces text which the agent has quoted
	Undo Kind = "undo"
	Run  Kind = "run" // all of a hookgen run, with its calls inside
)

// A Moment is a snapshot as a log names it. Its Tree is empty once it has expired.
type Moment struct {
	// Time is when the snapshot began.
	Time time.Time `json:"time"`
	Tree string    `json:"tree"`
	// Git is the id of the repository's state, and Head the commit that was checked out.
	Git  string `json:"git"`
	Head string `json:"head"`
}

// An Ending is how things stood after a call.
type Ending struct {
	Moment Moment `json:"at"`
	// Losses holds the first few, and More counts the rest.
	Losses []Loss `json:"losses"`
	More   int    `json:"more"`
}

// A Loss is work that a call destroyed.
type Loss struct {
	Kind LossKind `json:"kind"`
	// Name is a path from the worktree as [Text] spells it, a ref, or a stash's message.
	Name string `json:"name"`
	// Amount is in lines, rows or commits, and Bytes says how large a file was.
	Amount int   `json:"amount,omitempty"`
	Bytes  int64 `json:"bytes,omitempty"`
	// IsQuiet marks what is worth a row in a list and no notice, such as the agent's own file.
	IsQuiet     bool `json:"quiet,omitempty"`
	IsUnsaved   bool `json:"unsaved,omitempty"`
	IsUncertain bool `json:"uncertain,omitempty"`
}

// A LossKind is how work was destroyed.
type LossKind string

// The kinds of loss.
const (
	Deleted      LossKind = "deleted"
	Emptied      LossKind = "emptied"
	Replaced     LossKind = "replaced"
	LinesGone    LossKind = "lines"
	RowsGone     LossKind = "rows"
	CommitsGone  LossKind = "commits"
	StashDropped LossKind = "stash"
	HistoryGone  LossKind = "repository"
)

// Text returns a file's name for JSON, which cannot hold one that is not UTF-8. Such a name, and one
// that looks like it, becomes a Go string literal.
func Text(name string) string {
	if !utf8.ValidString(name) || strings.HasPrefix(name, `"`) {
		return strconv.Quote(name)
	}
	return name
}

// FromText undoes [Text].
func FromText(text string) string {
	if name, err := strconv.Unquote(text); err == nil && text[0] == '"' {
		return name
	}
	return text
}

// IsOfFile reports whether the loss's name is a path.
func (l Loss) IsOfFile() bool { return l.Kind != CommitsGone && l.Kind != StashDropped }

// IsObserved reports whether the call's change is known, and not only inferred from what came next.
func (r *Record) IsObserved() bool { return r.After != nil }

// IsExpired reports whether the record only marks where calls were that are no longer kept.
func (r *Record) IsExpired() bool { return r.Before.Tree == "" }

// IsIdle reports whether the call is known to have changed nothing.
func (r *Record) IsIdle() bool { return r.IsObserved() && r.After.Moment.Tree == r.Before.Tree }

// NewID returns an id for a call.
func NewID() string {
	return fmt.Sprintf("%s-%06x", time.Now().UTC().Format("20060102-150405"), rand.N(1<<24))
}

// An Agent is who made a call.
type Agent struct {
	Instance string  `json:"instance"`
	Session  string  `json:"session_id"`
	Run      string  `json:"run"`
	Client   proc.ID `json:"client"`
}

// Is reports whether two calls come from one agent, which keeps its run or its process through
// /clear and retries, and its session through a resume.
func (a Agent) Is(other Agent) bool {
	switch {
	case a.Session != "" && a.Session == other.Session && a.Instance == other.Instance:
		return true
	case a.Run != "" || other.Run != "":
		return a.Run == other.Run
	}
	return a.Client.PID != 0 && a.Client == other.Client
}

// Mark returns the text that a log's line holds where a key has a value, for a [Filter].
func Mark(key, value string) string {
	return `"` + key + `":` + string(gjson.AppendJSONString(nil, value))
}

// Marks returns some texts of which each line of this agent's holds at least one.
func (a Agent) Marks() []string {
	marks := []string{Mark("session_id", a.Session)}
	if a.Run != "" {
		marks = append(marks, Mark("run", a.Run))
	}
	if a.Client.PID != 0 {
		marks = append(marks, `"pid":`+strconv.Itoa(a.Client.PID))
	}
	return marks
}

// LogPath returns where a worktree's log lies.
func (a Archive) LogPath(worktree string) string { return a.Path(Logs, repo.Key(worktree)+".jsonl") }

// LogPaths lists the logs of all worktrees.
func (a Archive) LogPaths() []string { return appendlog.List(a.Path(Logs)) }

// A Filter picks the calls that are worth decoding. The zero value picks all.
type Filter struct {
	// Marks picks the calls whose first line holds one of these texts, and Last the latest lines too.
	Marks []string
	Last  int
	// OrNone means all of a log in which any line is picked.
	OrNone bool
}

// ReadLog returns a log's records in the order in which they began.
func ReadLog(path string, filter Filter) ([]*Record, error) {
	lines, err := appendlog.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return ParseLog(path, lines, filter)
}

// ParseLog is [ReadLog] for the lines of a log.
func ParseLog(path string, lines [][]byte, filter Filter) (records []*Record, err error) {
	isPicked := func(i int) bool {
		for _, mark := range filter.Marks {
			if bytes.Contains(lines[i], []byte(mark)) {
				return true
			}
		}
		return filter.Marks == nil || i >= len(lines)-filter.Last
	}
	for i := 0; filter.OrNone && filter.Marks != nil; i++ {
		if i == len(lines) {
			return nil, nil
		} else if isPicked(i) {
			filter.Marks = nil
		}
	}
	byID := map[string]*Record{}
	for i, line := range lines {
		if !isPicked(i) && byID[gjson.GetBytes(line, "id").Str] == nil {
			continue
		}
		r := &Record{Began: i}
		isWhole := jsonline.Decode(line, r)
		if err := versioned.Check(path, r.Version, Version); err != nil {
			return nil, err
		}
		switch begun := byID[r.ID]; {
		case !isWhole:
		case begun == nil && r.After == nil:
			byID[r.ID], records = r, append(records, r)
		case begun != nil && r.After != nil: // a run may end once for each attempt
			begun.After, begun.Ended = r.After, i
		}
	}
	return records, nil
}

// Lines returns what a log holds of the record. The second is nil for a call that was not observed.
func (r *Record) Lines() (start, end []byte) {
	begun := *r
	if begun.After = nil; r.After != nil {
		end = jsonline.Encode(&Record{Version: Version, ID: r.ID, After: r.After})
	}
	return jsonline.Encode(&begun), end
}
