package repo

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/rescue/store"
	"example.com/hookkit/cmd/internal/state/atomicfile"
	"example.com/hookkit/hookkit/host/git"
)

// A Mirror is a bare repository without refs, which holds the object files of another.
type Mirror struct {
	Dir, GitDir string
}

const (
	// sourceFile names GitDir. The time of syncedFile is when the last Sync began, if it was complete.
	sourceFile, syncedFile = "source", "synced"
	// rescuedPrefix starts the name of a pack that was made here, of objects that git may lack.
	rescuedPrefix = "rescued"
)

// Key returns a short file name that stands for a path.
func Key(path string) string { return store.Sum([]byte(path)).String()[:16] }

// MirrorOf returns a repository's mirror in a folder of mirrors.
func MirrorOf(mirrors, gitDir string) Mirror {
	if mirrors == "" {
		return Mirror{Dir: os.DevNull, GitDir: gitDir}
	}
	return Mirror{filepath.Join(mirrors, Key(gitDir)), gitDir}
}

// Mirrors lists those in a folder.
func Mirrors(mirrors string) (all []Mirror) {
	entries, _ := os.ReadDir(mirrors)
	for _, entry := range entries {
		dir := filepath.Join(mirrors, entry.Name())
		source, _ := disk.ReadFile(filepath.Join(dir, sourceFile))
		all = append(all, Mirror{dir, string(source)})
	}
	return all
}

// IsComplete reports whether the last Sync came to its end.
func (m Mirror) IsComplete() bool { return m.syncedAt() != 0 }

func (m Mirror) syncedAt() int64 {
	info, _ := disk.Lstat(filepath.Join(m.Dir, syncedFile))
	return info.Modified
}

// objectFiles lists a repository's object files from its objects folder, in the folders that have
// changed since a time. A pack comes before its index, which is what makes git read it.
func objectFiles(gitDir string, since int64) (names []string) {
	folders, _ := os.ReadDir(filepath.Join(gitDir, "objects"))
	for _, folder := range folders {
		dir := filepath.Join(gitDir, "objects", folder.Name())
		isLoose := len(folder.Name()) == 2
		info, _ := disk.Lstat(dir)
		if !isLoose && folder.Name() != "pack" || info.SettlesAt().UnixNano() < since {
			continue
		}
		files, _ := os.ReadDir(dir)
		for _, file := range slices.Backward(files) {
			isPackFile := slices.Contains([]string{".pack", ".idx", ".promisor"}, filepath.Ext(file.Name()))
			isFinished := !strings.HasPrefix(file.Name(), "tmp") && !strings.HasPrefix(file.Name(), ".")
			if isFinished && (isLoose || isPackFile) {
				names = append(names, filepath.Join("objects", folder.Name(), file.Name()))
			}
		}
	}
	return names
}

// Sync links the object files that are new. Where it cannot link, as across file systems, it copies
// while there is room, and of a pack that is too large only what no remote has. It returns the
// bytes that the mirror has come to hold alone.
func (m Mirror) Sync(ctx context.Context, room int64) (added int64, err error) {
	const largestCopiedPack = 128 << 20
	began, since := time.Now(), m.syncedAt()
	if since == 0 {
		if err := m.create(); err != nil {
			return 0, err
		}
	}
	var tooLarge []string
	cutShort := func(err error) (int64, error) {
		_ = os.Remove(filepath.Join(m.Dir, syncedFile))
		return added, err
	}
	for _, name := range objectFiles(m.GitDir, since) {
		if ctx.Err() != nil {
			return cutShort(errors.New("there was no time for all of them"))
		}
		pack := strings.TrimSuffix(name, filepath.Ext(name))
		if slices.Contains(tooLarge, pack) {
			continue
		}
		most := room - added
		if filepath.Ext(name) == ".pack" {
			most = min(most/2, largestCopiedPack)
		}
		copied, err := linkOrCopy(filepath.Join(m.GitDir, name), filepath.Join(m.Dir, name), most)
		if added += copied; errors.Is(err, store.ErrFull) && filepath.Ext(name) == ".pack" {
			tooLarge = append(tooLarge, pack)
		} else if err != nil {
			return cutShort(err)
		}
	}
	if tooLarge != nil {
		var size int64
		size, err = m.packUnpushed(ctx, room-added)
		added += size
	}
	// A pack that is too large stays so, and is not tried again.
	return added, errors.Join(err, disk.Touch(filepath.Join(m.Dir, syncedFile), began))
}

func (m Mirror) create() error {
	return errors.Join(
		os.MkdirAll(filepath.Join(m.Dir, "refs"), 0o700),
		os.MkdirAll(filepath.Join(m.Dir, "objects", "pack"), 0o700),
		atomicfile.Write(filepath.Join(m.Dir, "HEAD"), []byte("ref: refs/heads/none\n")),
		atomicfile.Write(filepath.Join(m.Dir, sourceFile), []byte(m.GitDir)),
	)
}

// linkOrCopy does nothing where the copy exists, or the original has gone.
func linkOrCopy(from, to string, most int64) (copied int64, err error) {
	if err = os.Link(from, to); errors.Is(err, fs.ErrNotExist) {
		_ = os.MkdirAll(filepath.Dir(to), 0o755)
		err = os.Link(from, to)
	}
	if err == nil || disk.Exists(to) {
		return 0, nil
	}
	info, err := disk.Lstat(from)
	if err != nil {
		return 0, nil
	} else if info.Allocated > most {
		return 0, store.ErrFull
	}
	source, err := disk.Open(from)
	if err != nil {
		return 0, err
	}
	defer source.Close()
	return info.Allocated, atomicfile.Stream(to, func(w io.Writer) error {
		_, err := io.Copy(w, source)
		return err
	})
}

func (m Mirror) packUnpushed(ctx context.Context, room int64) (size int64, err error) {
	objects := Objects{GitDirs: []string{m.GitDir}}
	listing, err := objects.Ask(ctx, "", "rev-list", "--objects", "--all", "--reflog", "--not", "--remotes")
	if err != nil {
		return 0, err
	}
	pack, err := m.pack(ctx, listing)
	info, _ := disk.Lstat(pack + ".pack")
	if info.Allocated > room {
		return 0, errors.Join(store.ErrFull, os.Remove(pack+".idx"), os.Remove(pack+".pack"))
	}
	return info.Allocated, err
}

// pack makes a pack in the mirror of some objects, a line each, and returns its path without ending.
func (m Mirror) pack(ctx context.Context, listing string) (string, error) {
	prefix := filepath.Join(m.Dir, "objects", "pack", rescuedPrefix)
	objects := Objects{GitDirs: []string{m.GitDir}, Mirrors: filepath.Dir(m.Dir)}
	runner, command := objects.command(listing, "pack-objects", "-q", "--non-empty", "--window=0", prefix)
	// Git builds the pack in its own objects folder, which has to be on the mirror's file system.
	command.Env = append(command.Env, "GIT_OBJECT_DIRECTORY="+filepath.Join(m.Dir, "objects"),
		"GIT_ALTERNATE_OBJECT_DIRECTORIES="+quoted(filepath.Join(m.GitDir, "objects")))
	name, err := runner.Capture(ctx, command)
	return prefix + "-" + strings.TrimSpace(name), err
}

// Restore gives the repository the object files that only the mirror has.
func (m Mirror) Restore() error {
	err := os.MkdirAll(filepath.Join(m.GitDir, "objects", "pack"), 0o755)
	for _, name := range objectFiles(m.Dir, 0) {
		_, linkErr := linkOrCopy(filepath.Join(m.Dir, name), filepath.Join(m.GitDir, name), 1<<62)
		err = errors.Join(err, linkErr)
	}
	return err
}

// A Remnant is an object file that git has dropped, or that was made here.
type Remnant struct {
	Path string
	disk.Info
}

// IsCompact reports whether it is what [Mirror.Compact] left.
func (r Remnant) IsCompact() bool { return strings.HasPrefix(filepath.Base(r.Path), rescuedPrefix) }

// Survey returns the remnants, and the bytes that the folders take, and the files that are copies.
func (m Mirror) Survey() (remnants []Remnant, copies int64) {
	const folderSize, otherEntries = 4096, 5
	folders, _ := os.ReadDir(filepath.Join(m.Dir, "objects"))
	copies = int64(len(folders)+otherEntries) * folderSize
	for _, name := range objectFiles(m.Dir, 0) {
		info, _ := disk.Lstat(filepath.Join(m.Dir, name))
		if !disk.Exists(filepath.Join(m.GitDir, name)) {
			remnants = append(remnants, Remnant{filepath.Join(m.Dir, name), info})
		} else if info.Links == 1 {
			copies += info.Allocated
		}
	}
	return remnants, copies
}

// HasDroppedPacks reports whether git has repacked, so that the mirror may hold much alone.
func (m Mirror) HasDroppedPacks() bool {
	packs, _ := os.ReadDir(filepath.Join(m.Dir, "objects", "pack"))
	return slices.ContainsFunc(packs, func(pack fs.DirEntry) bool {
		return strings.HasPrefix(pack.Name(), "pack-") &&
			!disk.Exists(filepath.Join(m.GitDir, "objects", "pack", pack.Name()))
	})
}

// Compact replaces the files that git has dropped by one pack of the objects that git now lacks.
// After a gc that is little or nothing.
func (m Mirror) Compact(ctx context.Context, room int64) error {
	remnants, _ := m.Survey()
	if remnants = slices.DeleteFunc(remnants, Remnant.IsCompact); len(remnants) == 0 || !IsAlive(m.GitDir) {
		return nil
	}
	// The files that hold those objects now must be here before the old ones go.
	if _, err := m.Sync(ctx, room); err != nil {
		return err
	}
	objects := Objects{GitDirs: []string{m.GitDir}}
	var ids []string
	for _, remnant := range remnants {
		held, err := objectsIn(ctx, m.GitDir, remnant.Path)
		if ids = append(ids, held...); err != nil {
			return err
		}
	}
	answer, err := objects.Ask(ctx, strings.Join(ids, "\n")+"\n", "cat-file", "--batch-check", "--buffer")
	var lacking strings.Builder
	for line := range strings.Lines(answer) {
		if id, isMissing := strings.CutSuffix(line, " missing\n"); isMissing && id != "" {
			lacking.WriteString(id + "\n")
		}
	}
	if err == nil && lacking.Len() > 0 {
		_, err = m.pack(ctx, lacking.String())
	}
	for _, remnant := range slices.Backward(remnants) {
		if err == nil {
			err = os.Remove(remnant.Path)
		}
	}
	return err
}

// objectsIn returns the ids that a loose object's name or a pack's index tells.
func objectsIn(ctx context.Context, gitDir, path string) (ids []string, err error) {
	if folder := filepath.Base(filepath.Dir(path)); folder != "pack" {
		return []string{folder + filepath.Base(path)}, nil
	} else if filepath.Ext(path) != ".idx" {
		return nil, nil
	}
	index, err := disk.Open(path)
	if err != nil {
		return nil, err
	}
	defer index.Close()
	command := git.Command{Args: []string{"show-index"}, Env: []string{"GIT_DIR=" + gitDir}, Stdin: index}
	listing, err := (&git.Runner{Dir: gitDir}).Capture(ctx, command)
	for line := range strings.Lines(listing) {
		ids = append(ids, strings.Fields(line)[1])
	}
	return ids, err
}
