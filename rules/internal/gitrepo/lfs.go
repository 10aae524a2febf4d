package gitrepo

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"slices"
	"strconv"
	"strings"
)

// Past these limits a file counts as changed.
const (
	mostLFSFiles = 1000
	mostLFSBytes = 512 << 20
)

// A pointer is what the index holds in the place of a file of Git LFS.
type pointer struct {
	sum  string
	size int64
}

// clearTouchedLFS unmarks the files that only seem edited since git, with its filters off, compares
// their content with their pointer.
func (r *Repo) clearTouchedLFS(changes []Change) error {
	if !slices.Contains(r.filters, "filter.lfs") {
		return nil
	}
	var pathspecs []string
	for _, change := range changes {
		isEdited := change.Unstaged || change.Assumed || change.Skipped
		if isEdited && len(pathspecs) < mostLFSFiles {
			pathspecs = append(pathspecs, ":(literal,attr:filter=lfs)"+change.Path)
		}
	}
	if pathspecs == nil {
		return nil
	}
	pointers, err := r.pointers(pathspecs)
	budget := int64(mostLFSBytes)
	for i := range changes {
		change := &changes[i]
		if p, ok := pointers[change.Path]; ok && p.size <= budget {
			if budget -= p.size; r.matches(change.Path, p) {
				change.Unstaged, change.Assumed, change.Skipped = false, false, false
			}
		}
	}
	return err
}

func (r *Repo) pointers(pathspecs []string) (map[string]pointer, error) {
	listing, err := r.git(r.Root, append([]string{
		"grep", "--cached", "-z", "--text", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules",
		"-E", "^(oid sha256:[0-9a-f]{64}|size [0-9]+)$", "--",
	}, pathspecs...)...)
	if foundNothing(err) {
		return nil, nil
	}
	pointers := map[string]pointer{}
	for listing != "" {
		name, rest, _ := strings.Cut(listing, "\x00")
		line, rest, _ := strings.Cut(rest, "\n")
		p := pointers[name]
		if size, ok := strings.CutPrefix(line, "size "); ok {
			p.size, _ = strconv.ParseInt(size, 10, 64)
		} else {
			p.sum = strings.TrimPrefix(line, "oid sha256:")
		}
		pointers[name], listing = p, rest
	}
	return pointers, err
}

func (r *Repo) matches(name string, p pointer) bool {
	info, err := r.facts.Lstat(r.Root + "/" + name)
	if err != nil || !info.Mode().IsRegular() || info.Size() != p.size {
		return false
	}
	file, err := r.facts.Open(r.Root + "/" + name)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return err == nil && hex.EncodeToString(sum.Sum(nil)) == p.sum
}
