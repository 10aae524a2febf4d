package snapshot

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"example.com/hookkit/cmd/internal/rescue/blob"
	"example.com/hookkit/cmd/internal/state/atomicfile"
	"example.com/hookkit/hookkit/userfile"
)

// A Memo keeps git's answers about one worktree while the files that they depend on stay the same,
// and names its latest whole tree. It is a cache: losing it costs time, and nothing else.
type Memo struct {
	path    string
	mutex   sync.Mutex
	answers map[string]answer
	changed bool
}

type answer struct {
	stamp uint64
	text  string
	used  bool
}

const latestTree = "latest"

// LoadMemo reads a memo. One that cannot be read is empty.
func LoadMemo(path string) *Memo {
	m := &Memo{path: path, answers: map[string]answer{}}
	data, _ := userfile.Read(path, 64<<20)
	for line := range strings.Lines(string(data)) {
		if fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t"); len(fields) == 3 {
			question, _ := strconv.Unquote(fields[0])
			stamp, _ := strconv.ParseUint(fields[1], 10, 64)
			if text, err := strconv.Unquote(fields[2]); err == nil {
				m.answers[question] = answer{stamp: stamp, text: text}
			}
		}
	}
	return m
}

func (m *Memo) recall(question string, stamp uint64) (text string, known bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	a, known := m.answers[question]
	if !known || a.stamp != stamp {
		return "", false
	}
	m.answers[question] = answer{stamp, a.text, true}
	return a.text, true
}

func (m *Memo) remember(question string, stamp uint64, text string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	old, known := m.answers[question]
	m.changed = m.changed || !known || old.stamp != stamp || old.text != text
	m.answers[question] = answer{stamp, text, true}
}

// Latest returns the latest whole tree, whose stamps spare the next snapshot the reading of unchanged files.
func (m *Memo) Latest() blob.ID {
	id, _ := m.recall(latestTree, 0)
	return blob.ID(id)
}

// SetLatest names a new whole tree, and forgets the answers that it had no use for.
func (m *Memo) SetLatest(id blob.ID) {
	m.remember(latestTree, 0, string(id))
	maps.DeleteFunc(m.answers, func(_ string, a answer) bool { return !a.used })
}

// Save writes the memo if it has changed.
func (m *Memo) Save() {
	if !m.changed {
		return
	}
	var data []byte
	for _, question := range slices.Sorted(maps.Keys(m.answers)) {
		data = append(strconv.AppendQuote(data, question), '\t')
		data = append(strconv.AppendUint(data, m.answers[question].stamp, 10), '\t')
		data = append(strconv.AppendQuote(data, m.answers[question].text), '\n')
	}
	_ = atomicfile.Write(m.path, data)
}
