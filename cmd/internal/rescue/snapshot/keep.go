package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/bits"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/rescue/blob"
)

// A keeper stores the candidates of a walk.
type keeper struct {
	*walk
	known    map[string]Entry // from the latest whole tree
	required Region
	began    int64
	files    int
	bytes    int64
}

// addMissed adds the required files that lie where the walk did not go.
func (k *keeper) addMissed() {
	passedOver := RegionOf(k.tree.Of(LeftOut, Foreign).Paths()...)
	for name := range k.required {
		isMissed := passedOver.Holds(name) || k.Whole && strings.HasPrefix(name, ".git/")
		if info, err := lstat(nil, Absolute(k.Root, name)); err == nil && isMissed {
			k.candidates = append(k.candidates, candidate{path: name, stat: info})
		}
	}
}

// rank orders the files by worth: the required, the named, and then the small, the recent and the written by hand.
func (k *keeper) rank(c candidate, named Region) int {
	const smallest, step = 16 << 10, 1000
	rank := 2*bits.Len64(uint64(c.size/smallest)) + bits.Len64(uint64(max(0, k.began-c.modified)/int64(time.Hour)))/2
	if strings.Contains(generatedExtensions, " "+strings.ToLower(path.Ext(c.path))+" ") {
		rank += 12
	}
	switch {
	case k.required[c.path]:
		return rank - 2*step
	case named.Holds(c.path):
		return rank - step
	case c.isSpare:
		return rank + step
	case c.committed != "":
		return rank - 4 // git tracks it, so it is source
	}
	return rank
}

const generatedExtensions = " .log .tmp .cache .map .o .a .so .class .jar .pyc" +
	" .bin .exe .wasm .zip .gz .tgz .tar .pack .lock "

func (k *keeper) keepAll(named Region) (err error) {
	ranks := make(map[string]int, len(k.candidates))
	for _, c := range k.candidates {
		ranks[c.path] = k.rank(c, named)
	}
	slices.SortFunc(k.candidates, func(a, b candidate) int {
		return cmp.Or(ranks[a.path]-ranks[b.path], cmp.Compare(b.modified, a.modified), strings.Compare(a.path, b.path))
	})
	for _, c := range k.candidates {
		e, keepErr := k.keep(c)
		switch {
		case errors.Is(keepErr, fs.ErrNotExist) && !exists(Absolute(k.Root, c.path)):
			continue
		case keepErr != nil && c.isFiltered && !k.required[c.path]:
			continue
		case keepErr != nil:
			e = Entry{Path: c.path, Kind: LeftOut, Mode: c.mode, Size: c.size, ModTime: c.modified}
			if k.required[c.path] {
				err = cmp.Or(err, fmt.Errorf("%s: %w", c.path, keepErr))
			}
		}
		k.tree = append(k.tree, e)
	}
	return err
}

var errOverLimit = errors.New("it is over a limit")

func (k *keeper) keep(c candidate) (Entry, error) {
	e := Entry{Path: c.path, Kind: Stored, Mode: c.mode, Size: c.size, ModTime: c.modified, Stamp: c.stamp(0)}
	known := k.known[c.path]
	isKnown := known.Stamp == e.Stamp
	if isKnown && known.ID == c.committed {
		e.Kind, e.ID = InGit, known.ID
		return e, nil
	}
	fits := k.files < MostFiles && c.size <= MostFileBytes &&
		k.bytes+c.size <= min(cmp.Or(k.Bytes, MostBytes), MostBytes)
	var err error
	switch {
	case !fits && !k.required[c.path]:
		return e, errOverLimit
	case isKnown && known.Kind == Stored:
		e.ID = known.ID
	case k.ctx.Err() != nil && !k.required[c.path]:
		return e, errOverLimit
	default:
		err = k.store(&e, c)
	}
	if err == nil && e.Kind == Stored {
		k.files, k.bytes = k.files+1, k.bytes+c.size
	}
	return e, err
}

func (k *keeper) store(e *Entry, c candidate) (err error) {
	// The file may change again within the clock's tick, which some file systems count in seconds.
	tick := int64(20 * time.Millisecond)
	if c.changed%1e9 == 0 {
		tick = int64(2 * time.Second)
	}
	if c.changed > k.began-tick {
		e.Stamp = 0
	}
	name, target := Absolute(k.Root, c.path), ""
	if e.IsLink() {
		target, err = os.Readlink(name)
		e.ID = blob.SumBytes([]byte(target))
	} else {
		e.ID, e.Size, err = blob.SumFile(name)
	}
	switch {
	case err == nil && c.committed.Matches(e.ID, name):
		e.Kind, e.ID = InGit, c.committed
	case err != nil, k.OnlyLook, k.Store.Renew(e.ID, e.Size):
	case e.IsLink():
		_, err = k.Store.Put([]byte(target))
	default:
		e.ID, e.Size, err = k.Store.PutFile(name)
	}
	return err
}

// keepStaged copies what only the index holds, which a reset leaves to git's garbage collection.
func (k *keeper) keepStaged() {
	var inWorktree map[string]blob.ID
	for _, repo := range k.repositories {
		for name := range repo.staged {
			if inWorktree == nil {
				inWorktree = map[string]blob.ID{}
				for _, e := range k.tree.Of(Stored) {
					inWorktree[e.Path] = e.ID
				}
			}
			tracked, full := span{entries: repo.entries}.find(name), path.Join(repo.path, name)
			if tracked == nil || !k.scope.Holds(full) {
				continue
			}
			if repo.id(tracked).Matches(inWorktree[full], Absolute(k.Root, full)) {
				continue
			}
			e := Entry{Path: full, Kind: Staged, ID: repo.id(tracked), Size: int64(repo.field(tracked, sizeAt))}
			e.Mode = gitMode(repo.field(tracked, modeAt), repo.usual)
			if k.fetch(repo, &e) && e.Size > 0 {
				k.tree = append(k.tree, e)
			}
		}
	}
}

func (k *keeper) fetch(repo *repository, e *Entry) bool {
	if info, err := os.Stat(k.Store.Path(e.ID)); err == nil && k.Store.Renew(e.ID, info.Size()) {
		e.Size = info.Size()
		return true
	}
	if e.Size > MostFileBytes {
		return false
	}
	content, err := git(k.ctx, repo.dir, "", nil, "cat-file", "blob", string(e.ID))
	if e.ID = blob.SumBytes([]byte(content)); err == nil && !k.OnlyLook {
		_, err = k.Store.Put([]byte(content))
	}
	e.Size = int64(len(content))
	return err == nil
}
