package snapshot

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/hookkit/cmd/internal/rescue/blob"
)

// Files maps paths to what stood there: files, links and folders, and what was left out or foreign.
type Files map[string]Entry

// Sorted returns the entries in the order of their paths, so each folder before what it holds.
func (f Files) Sorted() Tree {
	tree := Tree(slices.Collect(maps.Values(f)))
	tree.sort()
	return tree
}

// Unknown returns the paths of which the files do not tell what was there.
func (f Files) Unknown() Region { return RegionOf(f.Sorted().Of(LeftOut, Foreign).Paths()...) }

// A Lister lists commits, and remembers the latest answers since neighbouring trees share their commit.
type Lister struct{ listings map[string]string }

// Files spells a tree out within a region, with the files that it leaves to git and the folders above them all.
// If git fails, it returns what the tree itself holds, and the error.
func (l *Lister) Files(tree Tree, region Region) (files Files, err error) {
	region = region.Within(tree.Region())
	files = Files{}
	open := maps.Clone(region)
	for _, e := range tree.Of(Stored) {
		delete(open, e.Path)
	}
	for _, repo := range tree.Of(Repository) {
		if listErr := l.addCommit(files, &repo, open); listErr != nil {
			err = fmt.Errorf("the files that were clean are only in commit %.12s of %s, which cannot be read: %w",
				repo.ID, repo.GitDir, listErr)
		}
	}
	folders := map[string]os.FileMode{}
	for _, e := range tree {
		if e.Kind == Folder {
			folders[e.Path] = e.Mode
		}
		switch committed, isCommitted := files[e.Path]; {
		case !region.Holds(e.Path), e.Kind == Staged, e.Kind == Filtered, e.Kind == Repository, e.Kind == Scope:
		case e.Kind == Absent && committed.Kind == InGit, e.Kind == InGit && !isCommitted:
			delete(files, e.Path)
		case e.Kind != Absent:
			e.From = committed.From
			files[e.Path] = e
		}
	}
	for _, name := range slices.Collect(maps.Keys(files)) {
		for name = path.Dir(name); name != Root && files[name].Kind == 0; name = path.Dir(name) {
			mode, isListed := folders[name]
			if !isListed && filepath.IsAbs(name) {
				break
			} else if !isListed {
				mode = folders[Root]
			}
			files[name] = Entry{Path: name, Kind: Folder, Mode: mode}
		}
	}
	delete(files, Root)
	return files, err
}

func (l *Lister) addCommit(files Files, repo *Entry, region Region) error {
	const mostPathspecs, mostRemembered = 100, 8
	var inside []string
	for name := range region.Within(RegionOf(repo.Path)) {
		inside = append(inside, Relative(repo.Path, name))
	}
	if len(inside) == 0 {
		return nil
	}
	args := append(strings.Fields("--literal-pathspecs --work-tree=. --git-dir=. ls-tree -r -z --full-tree"),
		string(repo.ID))
	if slices.Sort(inside); len(inside) <= mostPathspecs && !slices.Contains(inside, Root) {
		args = append(append(args, "--"), inside...)
	}
	key := strings.Join(args, "\x00")
	listing, known := l.listings[key]
	if !known {
		var err error
		if listing, err = git(context.Background(), repo.GitDir, "", nil, args...); err != nil {
			return err
		}
		if l.listings == nil || len(l.listings) >= mostRemembered {
			l.listings = map[string]string{}
		}
		l.listings[key] = listing
	}
	for _, item := range items(listing) {
		about, name, _ := strings.Cut(item, "\t")
		name = path.Join(repo.Path, name)
		if fields := strings.Fields(about); fields[1] == "blob" && region.Holds(name) {
			mode, _ := strconv.ParseUint(fields[0], 8, 32)
			files[name] = Entry{
				Path: name,
				Kind: InGit,
				ID:   blob.ID(fields[2]),
				Mode: gitMode(uint32(mode), repo.Mode),
				From: repo,
			}
		}
	}
	return nil
}

// CheckOut has git write its files below a scratch folder, each at its path, through the filters of any checkout.
func CheckOut(files Tree, scratch string) error {
	names := map[Entry]string{}
	for _, e := range files.Of(InGit) {
		names[*e.From] += Relative(e.From.Path, e.Path) + "\x00"
	}
	for repo, input := range names {
		dir := filepath.Join(scratch, repo.Path)
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		env := []string{"GIT_DIR=" + repo.GitDir, "GIT_WORK_TREE=" + dir, "GIT_INDEX_FILE=" + scratch + ".index"}
		quiet := []string{
			"-c",
			"core.hooksPath=" + os.DevNull,
			"-c",
			"core.sparseCheckout=false",
			"-c",
			"core.splitIndex=false",
		}
		_, err := git(context.Background(), dir, "", env, append(quiet, "read-tree", string(repo.ID))...)
		if err == nil {
			_, err = git(
				context.Background(),
				dir,
				input,
				env,
				append(quiet, "checkout-index", "--force", "-z", "--stdin")...)
		}
		if _ = os.Remove(scratch + ".index"); err != nil {
			return err
		}
	}
	return nil
}

// Look describes the file at a path now. Its Kind is 0 when there is none.
func Look(root, name string) Entry {
	full := Absolute(root, name)
	info, err := lstat(nil, full)
	e := Entry{Path: name, Kind: Stored, Mode: info.mode, Size: info.size, ModTime: info.modified}
	switch {
	case err != nil:
		return Entry{}
	case info.mode.IsDir():
		e.Kind = Folder
	case e.IsLink():
		target, _ := os.Readlink(full)
		e.ID = blob.SumBytes([]byte(target))
	default:
		if e.ID, _, err = blob.SumFile(full); err != nil {
			e.Kind = LeftOut
		}
	}
	return e
}
