package tidy

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/cmd/internal/rescue/store"
	"example.com/hookkit/cmd/internal/state/appendlog"
	"example.com/hookkit/cmd/internal/state/jsonline"
	"example.com/hookkit/cmd/internal/state/versioned"
)

// The folders of the state in which version 1 kept copies: first a folder for each call, with a
// manifest and numbered files, and later a log for each worktree, with content under its hash.
const rescuesFolder, checkpointsFolder = "rescues", "checkpoints"

// HasOldFormats reports whether anything waits to be migrated.
func HasOldFormats(a archive.Archive) bool {
	return disk.Exists(a.Dir.Path(checkpointsFolder)) || disk.Exists(a.Dir.Path(rescuesFolder))
}

// An oldRecord is a manifest, or a line of a log.
type oldRecord struct {
	Version  int           `json:"version"`
	ID       string        `json:"id"`
	Time     time.Time     `json:"time"`
	Project  string        `json:"project"`
	Worktree string        `json:"worktree"`
	Command  string        `json:"command"`
	Agent    archive.Agent `json:"agent"`
	Tree     string        `json:"tree"`
	Whole    bool          `json:"whole"`
	Foreseen bool          `json:"foreseen"`
	Files    []struct {
		Path     string      `json:"path"`
		Mode     fs.FileMode `json:"mode"`
		DirMode  fs.FileMode `json:"dir_mode"`
		Modified time.Time   `json:"modified_at"`
		Link     string      `json:"link"`
	} `json:"files"`
}

type migration struct {
	archive.Archive
	*snapshot.Trees
	// lines holds the new ones of each worktree's log.
	lines     map[string][][]byte
	commits   map[string]snapshot.Entry
	converted map[string]archive.Moment
}

// migrate takes the old formats over. The old files go last, and a call that the new log has already
// is not added again, so after a kill it simply runs once more.
func migrate(a archive.Archive) error {
	if !HasOldFormats(a) {
		return nil
	}
	objects, err := store.Join(a.Path(archive.Objects))
	if err != nil {
		return err
	}
	defer objects.Close()
	m := migration{
		Archive: a, Trees: &snapshot.Trees{Store: objects}, lines: map[string][][]byte{},
		commits: map[string]snapshot.Entry{}, converted: map[string]archive.Moment{},
	}
	if err = errors.Join(m.readRescues(), m.readCheckpoints(), objects.Flush()); err != nil {
		return err
	}
	for worktree, lines := range m.lines {
		if err := prepend(a.LogPath(worktree), lines); err != nil {
			return err
		}
	}
	if err := objects.Sync(); err != nil {
		return err
	}
	// Content that no log names is never read, so the logs go before it.
	return errors.Join(os.RemoveAll(a.Dir.Path(checkpointsFolder, "logs")),
		os.RemoveAll(a.Dir.Path(checkpointsFolder)), os.RemoveAll(a.Dir.Path(rescuesFolder)))
}

func prepend(path string, earlier [][]byte) error {
	if _, err := appendlog.Append(path, nil); err != nil {
		return err
	}
	return replaceLines(path, func(lines [][]byte) [][]byte {
		known := map[string]bool{}
		for _, line := range lines {
			known[gjson.GetBytes(line, "id").Str] = true
		}
		isKnown := func(line []byte) bool { return known[gjson.GetBytes(line, "id").Str] }
		return append(slices.DeleteFunc(earlier, isKnown), lines...)
	})
}

func (m *migration) add(old oldRecord, moment archive.Moment) {
	moment.Time = old.Time
	line, _ := (&archive.Record{
		Version: archive.Version, ID: old.ID, Project: old.Project, Worktree: old.Worktree, Command: old.Command,
		Agent: old.Agent, Whole: old.Whole, Foreseen: old.Foreseen, Before: moment,
	}).Lines()
	m.lines[old.Worktree] = append(m.lines[old.Worktree], line)
}

// keep stores the content of an entry from a file. If that has gone, the entry says so.
func (m *migration) keep(e *snapshot.Entry, path string) {
	if !e.ID.IsZero() && m.Store.Has(e.ID) {
		return
	}
	file, err := disk.Open(path)
	var id store.ID
	if err == nil {
		info, _ := disk.Lstat(path)
		id, err = m.Store.Put(context.Background(), file, info.Size)
		e.Size, _ = info.Size, file.Close()
	}
	if isDamaged := !e.ID.IsZero() && id != e.ID; err != nil || isDamaged {
		e.Kind, e.Reason = snapshot.LeftOut, snapshot.Unreadable
	}
	e.ID = id
}

func (m *migration) readRescues() error {
	folders, _ := os.ReadDir(m.Dir.Path(rescuesFolder))
	for _, folder := range folders {
		dir := m.Dir.Path(rescuesFolder, folder.Name())
		manifest, _ := disk.ReadFile(filepath.Join(dir, "manifest.json"))
		old := oldRecord{Foreseen: true}
		// A folder whose name starts with a dot was not finished.
		if !jsonline.Decode(manifest, &old) || strings.HasPrefix(folder.Name(), ".") {
			continue
		} else if err := versioned.Check(filepath.Join(dir, "manifest.json"), old.Version, 1); err != nil {
			return err
		}
		saved := snapshot.Snapshot{Tops: map[string]snapshot.Entry{}}
		for i, file := range old.Files {
			e := snapshot.Entry{
				Name: archive.FromText(file.Path), Kind: snapshot.Stored, Mode: file.Mode,
				ParentMode: fs.ModeDir | file.DirMode, Modified: file.Modified.UnixNano(),
			}
			if target := []byte(archive.FromText(file.Link)); len(target) > 0 {
				e.Mode, e.Size = fs.ModeSymlink|fs.ModePerm, int64(len(target))
				e.ID, _ = m.Store.Put(context.Background(), bytes.NewReader(target), e.Size) // Flush tells
			} else {
				m.keep(&e, filepath.Join(dir, strconv.Itoa(i)))
			}
			saved.Tops[e.Name] = e
		}
		tree, err := saved.Save(m.Store)
		if err != nil {
			return err
		}
		old.Worktree = old.Project
		m.add(old, archive.Moment{Tree: tree.String()})
	}
	return nil
}

func (m *migration) readCheckpoints() error {
	logs, _ := os.ReadDir(m.Dir.Path(checkpointsFolder, "logs"))
	for _, entry := range logs {
		log := m.Dir.Path(checkpointsFolder, "logs", entry.Name())
		lines, err := appendlog.Read(log)
		if err != nil {
			return err
		}
		for _, line := range lines {
			var old oldRecord
			isWhole := jsonline.Decode(line, &old)
			if err := versioned.Check(log, old.Version, 1); err != nil {
				return err
			} else if !isWhole {
				continue
			}
			moment, isConverted := m.converted[old.Worktree+old.Tree]
			if !isConverted {
				if moment, err = m.convert(old); err != nil {
					return err
				}
				m.converted[old.Worktree+old.Tree] = moment
			}
			m.add(old, moment)
		}
	}
	return nil
}
