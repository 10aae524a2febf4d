package repo

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"strings"
	"sync"

	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/hookkit/host/git"
)

// A CleanFile is one that git's index proves to be unchanged since git took its content.
type CleanFile struct {
	Blob
	// IsLFS means that the blob is a pointer, from which a checkout makes the file again.
	IsLFS bool
}

// Clean returns those of some files, by their paths from the worktree's root, that are clean and
// that no other filter than LFS has changed on their way in. Their blobs may still differ from
// them in size, where git converts line endings. Whatever goes wrong, it returns fewer.
func Clean(ctx context.Context, worktree *git.Repo, wanted func(path string) bool) map[string]CleanFile {
	var group sync.WaitGroup
	var listings [4]string
	var errs [len(listings)]error
	for i, args := range [...]string{
		"ls-files -z --stage -v",
		"diff-files -z --name-only --ignore-submodules",
		"ls-files -z -- :(exclude,attr:!filter) :(exclude,attr:-filter) :(exclude,attr:filter=lfs)",
		"ls-files -z -- :(attr:filter=lfs)",
	} {
		group.Go(func() {
			listings[i], errs[i] = (&git.Runner{Dir: worktree.Root}).Output(ctx, strings.Fields(args)...)
		})
	}
	if group.Wait(); errors.Join(errs[:]...) != nil {
		return nil
	}
	clean := map[string]CleanFile{}
	for item := range strings.SplitSeq(listings[0], "\x00") {
		// Any other tag than H means that git does not look at the file.
		about, path, _ := strings.Cut(item, "\t")
		if fields := strings.Fields(about); len(fields) == 4 && fields[0] == "H" && wanted(path) {
			clean[path] = CleanFile{Blob: Blob{ID: fields[2]}}
		}
	}
	for _, path := range git.Items(listings[1] + listings[2]) {
		delete(clean, path)
	}
	ids := make([]string, 0, len(clean))
	for _, file := range clean {
		ids = append(ids, file.ID)
	}
	blobs := (&Objects{GitDirs: []string{worktree.CommonDir()}}).Lookup(ctx, ids)
	for path, file := range clean {
		clean[path] = CleanFile{Blob: blobs[file.ID]}
	}
	for _, path := range git.Items(listings[3]) {
		clean[path] = CleanFile{clean[path].Blob, true}
	}
	return clean
}

// CountTracked returns the number of files in a worktree's index, from its header.
func CountTracked(worktree *git.Repo) int {
	var header [12]byte
	if file, err := disk.Open(worktree.GitDir() + "/index"); err == nil {
		_, _ = io.ReadFull(file, header[:])
		_ = file.Close()
	}
	return int(binary.BigEndian.Uint32(header[8:]))
}

// Ignored returns those of some paths from the worktree's root that a pattern ignores.
func Ignored(ctx context.Context, root string, paths []string) (map[string]bool, error) {
	ignored := map[string]bool{}
	if len(paths) == 0 {
		return ignored, nil
	}
	listing, err := (&git.Runner{Dir: root}).Capture(ctx, git.Command{
		Args:  []string{"check-ignore", "-z", "--stdin", "--no-index"},
		Stdin: strings.NewReader("./" + strings.Join(paths, "\x00./") + "\x00"),
	})
	for _, path := range git.Items(listing) {
		ignored[strings.TrimPrefix(path, "./")] = true
	}
	if git.IsNo(err) {
		err = nil
	}
	return ignored, err
}
