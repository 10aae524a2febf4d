// Package rescue keeps copies of files that a command is about to destroy, and puts them back.
//
// A rescue is a folder with a manifest and one numbered copy for each file. It
// is built under a hidden name and renamed, so it is whole or absent.
package rescue

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"example.com/hookkit/cmd/internal/history/redact"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/rules"
)

const (
	version      = 1
	folder       = "rescues"
	manifestName = "manifest.json"
	idTime       = "20060102-150405"
)

// A Rescue is the manifest of one command's copies.
type Rescue struct {
	Version int       `json:"version"`
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Project string    `json:"project"`
	Command string    `json:"command"`
	Bytes   int64     `json:"bytes"`
	Files   []File    `json:"files"`
}

// A File is one rescued file or symbolic link. Its copy is named by its index.
type File struct {
	Path Text        `json:"path"`
	Mode fs.FileMode `json:"mode"`
	// DirMode is that of the folder that held it.
	DirMode fs.FileMode `json:"dir_mode"`
	ModTime time.Time   `json:"modified_at"`
	Link    Text        `json:"link,omitempty"`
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

// Save copies the files. It fails only when a required one could not be kept,
// and returns no rescue when nothing was.
func Save(dir state.Dir, project, command string, files []rules.RescueFile) (*Rescue, error) {
	r := newRescue(project, command)
	err := r.save(dir, files)
	switch {
	case err == nil && len(r.Files) > 0:
		expire(dir, r.ID)
		return r, nil
	case files[0].Required: // required files come first
		return nil, err
	}
	return nil, nil
}

func newRescue(project, command string) *Rescue {
	const longestCommand = 500
	now := time.Now().UTC()
	return &Rescue{
		Version: version, ID: fmt.Sprintf("%s-%06x", now.Format(idTime), rand.N(1<<24)),
		Time: now, Project: project, Command: redact.Text(command, longestCommand),
	}
}

func (r *Rescue) save(dir state.Dir, files []rules.RescueFile) error {
	staging := dir.Path(folder, "."+r.ID)
	if err := os.MkdirAll(staging, 0o700); err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	for _, file := range files {
		if err := r.add(staging, file.Path); err != nil && file.Required && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	manifest, err := json.Marshal(r)
	if err != nil || len(r.Files) == 0 {
		return err
	}
	if err := os.WriteFile(filepath.Join(staging, manifestName), manifest, 0o600); err != nil {
		return err
	}
	// The size is in the name, so that expiry reads no manifest.
	return os.Rename(staging, dir.Path(folder, r.folderName()))
}

func (r *Rescue) folderName() string { return r.ID + "." + strconv.FormatInt(r.Bytes, 10) }

func (r *Rescue) add(staging, path string) error {
	info, err := os.Lstat(path)
	parent, parentErr := os.Stat(filepath.Dir(path))
	if err := cmp.Or(err, parentErr); err != nil {
		return err
	}
	file := File{Path: Text(path), Mode: info.Mode().Perm(), DirMode: parent.Mode().Perm(), ModTime: info.ModTime().UTC()}
	if info.Mode()&fs.ModeSymlink != 0 {
		var target string
		target, err = os.Readlink(path)
		file.Link = Text(target)
	} else {
		err = copyFile(path, filepath.Join(staging, strconv.Itoa(len(r.Files))))
	}
	if err == nil {
		r.Files, r.Bytes = append(r.Files, file), r.Bytes+info.Size()
	}
	return err
}

func copyFile(from, to string) error {
	source, err := os.OpenFile(from, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	destination, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(destination, source)
	return errors.Join(err, destination.Close())
}
