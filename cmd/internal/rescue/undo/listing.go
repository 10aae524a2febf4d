package undo

import (
	"io/fs"
	"path"
	"strconv"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/rescue/snapshot"
)

// A Listing is a loss as hookgen undo --list prints it, and as a numbered rescue's manifest holds it.
type Listing struct {
	Version int       `json:"version"`
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Project string    `json:"project"`
	Command string    `json:"command"`
	Bytes   int64     `json:"bytes"`
	Files   []File    `json:"files"`

	Worktree   string `json:"worktree"`
	Instance   string `json:"instance"`
	SessionID  string `json:"session_id"`
	Checkpoint bool   `json:"checkpoint"`
	LeftOut    []Text `json:"left_out,omitempty"`
}

// A File is one file or symbolic link of a listing.
type File struct {
	Path Text        `json:"path"`
	Mode fs.FileMode `json:"mode"`
	// DirMode is that of the folder that held it.
	DirMode fs.FileMode `json:"dir_mode"`
	ModTime time.Time   `json:"modified_at"`
	Link    Text        `json:"link,omitempty"`
}

// Listing describes a loss.
func (h *History) Listing(loss Loss) Listing {
	l := Listing{
		Version:    loss.Version,
		ID:         loss.ID,
		Time:       loss.Time,
		Project:    loss.Project,
		Command:    loss.Command,
		Files:      []File{},
		Worktree:   loss.Worktree,
		Instance:   loss.Agent.Instance,
		SessionID:  loss.Agent.Session,
		Checkpoint: loss.Whole,
	}
	for _, e := range loss.Files.Sorted().Of(snapshot.Stored, snapshot.InGit) {
		file := File{
			Path:    Text(snapshot.Absolute(loss.Worktree, e.Path)),
			Mode:    e.Mode.Perm(),
			ModTime: loss.Time,
			DirMode: 0o755,
		}
		if folder, ok := loss.Files[path.Dir(e.Path)]; ok {
			file.DirMode = folder.Mode.Perm()
		}
		if e.ModTime != 0 {
			file.ModTime = time.Unix(0, e.ModTime).UTC()
		}
		if e.IsLink() {
			target, _ := h.link(e)
			file.Link = Text(target)
		}
		l.Files, l.Bytes = append(l.Files, file), l.Bytes+e.Size
	}
	for _, name := range loss.LeftOut {
		l.LeftOut = append(l.LeftOut, Text(snapshot.Absolute(loss.Worktree, name)))
	}
	return l
}

// Text is a file name. JSON cannot hold one that is not UTF-8, so such a name
// is stored as a Go string literal.
type Text string

// MarshalText implements encoding.TextMarshaler.
func (t Text) MarshalText() ([]byte, error) {
	if text := string(t); strings.ToValidUTF8(text, "") != text || strings.HasPrefix(text, `"`) {
		return []byte(strconv.Quote(text)), nil
	}
	return []byte(t), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Text) UnmarshalText(data []byte) (err error) {
	text := string(data)
	if strings.HasPrefix(text, `"`) {
		text, err = strconv.Unquote(text)
	}
	*t = Text(text)
	return err
}
