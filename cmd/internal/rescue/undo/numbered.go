package undo

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"example.com/hookkit/cmd/internal/rescue"
	"example.com/hookkit/cmd/internal/rescue/blob"
	"example.com/hookkit/cmd/internal/rescue/snapshot"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/versioned"
)

// numbered reads the rescues in [rescue.NumberedFolder] as records with trees.
type numbered struct {
	manifests map[string]manifest
	// copies and links say where the content of those trees is, since the store lacks it.
	copies, links map[blob.ID]string
}

type manifest struct {
	Listing
	folder string
}

func (n *numbered) read(dir state.Dir) (records []rescue.Record, err error) {
	n.manifests, n.copies, n.links = map[string]manifest{}, map[blob.ID]string{}, map[blob.ID]string{}
	entries, _ := os.ReadDir(dir.Path(rescue.NumberedFolder))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		folder := dir.Path(rescue.NumberedFolder, entry.Name())
		m, readErr := versioned.Read[Listing](filepath.Join(folder, "manifest.json"), 1)
		if err = errors.Join(err, readErr); readErr == nil {
			n.manifests[m.ID] = manifest{m, folder}
			records = append(records, rescue.Record{
				Version:  m.Version,
				ID:       m.ID,
				Time:     m.Time,
				Project:  m.Project,
				Worktree: m.Project,
				Command:  m.Command,
				Foreseen: true,
			})
		}
	}
	return records, err
}

func (n *numbered) tree(id string) snapshot.Tree {
	m := n.manifests[id]
	tree := snapshot.Tree{{Path: snapshot.Root, Kind: snapshot.Folder, Mode: fs.ModeDir | 0o755}}
	for i, file := range m.Files {
		name := snapshot.Relative(m.Project, string(file.Path))
		e := snapshot.Entry{Path: name, Kind: snapshot.Stored, Mode: file.Mode, ModTime: file.ModTime.UnixNano()}
		if saved := filepath.Join(m.folder, strconv.Itoa(i)); file.Link == "" {
			e.ID, e.Size, _ = blob.SumFile(saved)
			n.copies[e.ID] = saved
		} else {
			e.ID, e.Size, e.Mode = blob.SumBytes([]byte(file.Link)), int64(len(file.Link)), fs.ModeSymlink|fs.ModePerm
			n.links[e.ID] = string(file.Link)
		}
		tree = append(tree, e, snapshot.Entry{Path: name, Kind: snapshot.Scope})
		if dir := path.Dir(name); dir != snapshot.Root {
			tree = append(tree, snapshot.Entry{Path: dir, Kind: snapshot.Folder, Mode: fs.ModeDir | file.DirMode})
		}
	}
	return tree
}
