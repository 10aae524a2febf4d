package snapshot

import (
	"encoding/binary"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/rescue/store"
	"example.com/hookkit/cmd/internal/state/atomicfile"
)

// A Cache is how a worktree stood at its last checkpoint, by the stamps of its files. It spares the
// next one the listing of folders and the reading of files that have not changed. Losing it costs
// time, and nothing else.
type Cache struct {
	// Tree and Git are the checkpoint's.
	Tree, Git store.ID
	// gitStamp stands for all the files that Git was read from, and stagedStamp for the index and HEAD.
	gitStamp, stagedStamp uint64
	folders               map[string]*cachedFolder
}

type cachedFolder struct {
	kind Kind
	id   store.ID
	size int64
	// stamp is the folder's own, or 0 if it was too young to tell.
	stamp uint64
	// names has a NUL after each name, and stamps eight bytes for each.
	names  string
	stamps []byte
}

const stampSize = 8

// LoadCache reads a cache. One that cannot be read is empty.
func LoadCache(path string) *Cache {
	c := &Cache{}
	data, _ := disk.ReadFile(path)
	if len(data) < stampSize || binary.LittleEndian.Uint64(data) != xxhash.Sum64(data[stampSize:]) {
		return c
	}
	data = data[stampSize:]
	take := func(n int) (taken []byte) {
		taken, data = data[:n:n], data[n:]
		return taken
	}
	number := func() uint64 { return binary.LittleEndian.Uint64(take(stampSize)) }
	text := func() string { // the data is never written, and copying it would take as long as reading it
		taken := take(int(number()))
		return unsafe.String(unsafe.SliceData(taken), len(taken))
	}
	c.Tree, c.Git = store.ID(take(len(c.Tree))), store.ID(take(len(c.Git)))
	c.gitStamp, c.stagedStamp = number(), number()
	folders := make([]cachedFolder, number())
	c.folders = make(map[string]*cachedFolder, len(folders))
	for i := range folders {
		f := &folders[i]
		c.folders[text()] = f
		f.kind, f.id, f.size, f.stamp = Kind(take(1)[0]), store.ID(take(len(f.id))), int64(number()), number()
		f.names, f.stamps = text(), take(int(number()))
	}
	return c
}

func (c *Cache) encode(folders []*folder) []byte {
	size := 0
	for _, f := range folders {
		size += len(f.path) + len(f.names) + len(f.stamps) + 64
	}
	data := make([]byte, stampSize, size+128)
	number := func(n uint64) { data = binary.LittleEndian.AppendUint64(data, n) }
	text := func(s string) {
		number(uint64(len(s)))
		data = append(data, s...)
	}
	data = append(append(data, c.Tree[:]...), c.Git[:]...)
	number(c.gitStamp)
	number(c.stagedStamp)
	number(uint64(len(folders)))
	for _, f := range folders {
		text(f.path)
		data = append(append(data, byte(f.entry.Kind)), f.entry.ID[:]...)
		number(uint64(f.entry.Size))
		number(f.stamp)
		text(f.names)
		number(uint64(len(f.stamps)))
		data = append(data, f.stamps...)
	}
	binary.LittleEndian.PutUint64(data, xxhash.Sum64(data[stampSize:]))
	return data
}

// verdicts remembers whether git confirmed folders to be generated, each under a stamp of what that
// depends on. It is apart from the [Cache], so that a call that names one folder need not read that.
type verdicts struct {
	path      string
	known     map[string]bool
	isChanged bool
}

func loadVerdicts(path string) *verdicts {
	v := &verdicts{path: path, known: map[string]bool{}}
	data, _ := disk.ReadFile(path)
	for line := range strings.Lines(string(data)) {
		key, answer, _ := strings.Cut(strings.TrimSpace(line), " ")
		if isGenerated, err := strconv.ParseBool(answer); err == nil {
			v.known[key] = isGenerated
		}
	}
	return v
}

func (v *verdicts) remember(key string, isGenerated bool) {
	const mostKept = 4000
	if len(v.known) >= mostKept && !v.isChanged {
		clear(v.known)
	}
	v.known[key], v.isChanged = isGenerated, true
}

func (v *verdicts) save() {
	if v == nil || !v.isChanged {
		return
	}
	var data []byte
	for _, key := range slices.Sorted(maps.Keys(v.known)) {
		data = append(strconv.AppendBool(append(data, key+" "...), v.known[key]), '\n')
	}
	replace(v.path, data)
}

// replace writes a cache. One that is out of date is still right, since it goes by stamps.
func replace(path string, data []byte) {
	if atomicfile.Write(path, data) != nil {
		_ = os.Remove(path)
	}
}
