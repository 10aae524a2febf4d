package rescue

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/rescue/blob"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/cmd/internal/run/process"
	"example.com/hookkit/cmd/internal/state/appendlog"
)

// The ledger's first line says when the store was last swept, and the others add up to its size.
const sweptAt = "swept "

func (s Shelf) count(added int64) {
	if added > 0 {
		_, _ = appendlog.Append(s.path("ledger"), strconv.AppendInt(nil, added, 10))
	}
}

// isDue reads the ledger, which a sweep keeps short.
func (s Shelf) isDue() bool {
	const mostLines = 2000
	lines, _ := appendlog.Read(s.path("ledger"))
	var size, swept int64
	for _, line := range lines {
		text, isTime := strings.CutPrefix(string(line), sweptAt)
		if number, _ := strconv.ParseInt(text, 10, 64); isTime {
			swept = number
		} else {
			size += number
		}
	}
	isStale := time.Since(time.Unix(0, swept)) > min(s.Age/4, 6*time.Hour)
	return len(lines) > 0 && (isStale || size > s.Bytes || len(lines) > mostLines)
}

// Tidy drops what is too old or too much, when that is due. It spares the record with an id.
func (s Shelf) Tidy(spared string) {
	s.expireVersion1()
	// Of many that find it due, the one that takes the ledger sweeps.
	if !s.isDue() || os.Remove(s.path("ledger")) != nil {
		return
	}
	_, _ = appendlog.Append(s.path("ledger"), strconv.AppendInt([]byte(sweptAt), time.Now().UnixNano(), 10))
	// The writers come before the logs, so that a record is either read or still protected.
	since := s.oldestWriter()
	records, err := s.All()
	if err != nil {
		return // what a later release wrote may name any content
	}
	use := usage{store: s.Store(), nodes: map[blob.ID]*node{}}
	s.drop(records, s.choose(records, spared, &use))
	if records, err = s.All(); err != nil {
		return
	}
	for _, n := range use.nodes {
		n.holders = 0
	}
	for _, r := range records {
		use.hold(r.Tree, 1)
	}
	s.holdMemos(records, &use)
	if use.unreadable == nil {
		s.count(
			s.Store().Sweep(func(id blob.ID) bool { return use.nodes[id] != nil && use.nodes[id].holders > 0 }, since),
		)
	}
}

// oldestWriter returns the time since which content may be wanted by a record that is not written yet.
func (s Shelf) oldestWriter() time.Time {
	const clockTick = 20 * time.Millisecond // a file's time lags behind the clock
	oldest := time.Now().Add(-clockTick)
	marks, _ := os.ReadDir(s.path("writers"))
	for _, mark := range marks {
		text, _, _ := strings.Cut(mark.Name(), "-")
		pid, _ := strconv.Atoi(text)
		switch info, err := mark.Info(); {
		case err != nil:
		// A writer in a container has a pid of its own, so it gets the time that a hook can take.
		case time.Since(info.ModTime()) > time.Hour,
			time.Since(info.ModTime()) > time.Minute && (process.ID{PID: pid}).Dead():
			_ = os.Remove(s.path("writers", mark.Name()))
		case info.ModTime().Before(oldest):
			oldest = info.ModTime()
		}
	}
	return oldest
}

// holdMemos keeps each worktree's latest tree, on which a writer may be building, and retires unused memos.
func (s Shelf) holdMemos(records []Record, use *usage) {
	inUse := map[string]bool{}
	for _, r := range records {
		inUse[key(r.Worktree)] = true
	}
	memos, _ := os.ReadDir(s.path("memos"))
	for _, memo := range memos {
		path := s.path("memos", memo.Name())
		latest := snapshot.LoadMemo(path).Latest()
		if latest != "" {
			use.hold(latest, 1)
		}
		if !inUse[memo.Name()] {
			_ = os.Remove(path)
		}
	}
}

// choose returns the ids of the records to drop.
func (s Shelf) choose(records []Record, spared string, use *usage) map[string]bool {
	dropped := map[string]bool{}
	var kept []Record
	for i, r := range records {
		// Between two equal trees of one turn, a third tells nothing.
		isIdle := i > 0 && i+1 < len(records) && r.Whole && !r.Foreseen && r.Agent == records[i-1].Agent &&
			r.Tree == records[i-1].Tree && r.Tree == records[i+1].Tree
		dropped[r.ID] = r.ID != spared && (isIdle || time.Since(r.Time) > s.Age)
		if !dropped[r.ID] {
			kept = append(kept, r)
			use.hold(r.Tree, 1)
		}
	}
	if use.bytes <= s.Bytes {
		return dropped
	}
	slices.SortStableFunc(kept, func(a, b Record) int { return a.Time.Compare(b.Time) })
	precious := use.lastCopies(kept)
	// The bulky go first, so that repeated dumps do not push out small rescues,
	// and the last copies of missing files last.
	for _, pass := range []struct {
		frees    int64
		precious bool
	}{{s.Bytes / 100, false}, {0, false}, {s.Bytes / 100, true}, {0, true}} {
		for _, r := range kept {
			before := use.bytes
			if before <= s.Bytes/10*9 || dropped[r.ID] || r.ID == spared || precious[r.ID] != pass.precious {
				continue
			}
			use.hold(r.Tree, -1)
			if dropped[r.ID] = before-use.bytes >= pass.frees; !dropped[r.ID] {
				use.hold(r.Tree, 1)
			}
		}
	}
	return dropped
}

func (s Shelf) drop(records []Record, dropped map[string]bool) {
	logs := map[string]bool{}
	for _, r := range records {
		logs[r.Worktree] = logs[r.Worktree] || dropped[r.ID]
	}
	for worktree, shrinks := range logs {
		if shrinks {
			_ = appendlog.Compact(s.logPath(worktree), func(lines [][]byte) ([]byte, error) {
				isDropped := func(line []byte) bool { return dropped[gjson.GetBytes(line, "id").Str] }
				return bytes.Join(slices.DeleteFunc(lines, isDropped), []byte("\n")), nil
			})
		}
	}
}
