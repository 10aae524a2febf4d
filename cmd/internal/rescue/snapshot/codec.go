package snapshot

import (
	"fmt"
	"hash/fnv"
	"io/fs"
	"strconv"
	"strings"

	"example.com/hookkit/cmd/internal/rescue/blob"
)

// encode writes an entry a line: its kind, numbers, id and quoted names.
func (t Tree) encode() []byte {
	data := make([]byte, 0, 128*len(t))
	for _, e := range t {
		data = append(data, byte(e.Kind))
		for _, number := range [...]int64{int64(e.Mode), e.Size, e.ModTime, int64(e.Stamp)} {
			data = strconv.AppendInt(append(data, '\t'), number, 10)
		}
		data = append(append(data, '\t'), e.ID...)
		data = strconv.AppendQuote(append(data, '\t'), e.Path)
		data = append(strconv.AppendQuote(append(data, '\t'), e.GitDir), '\n')
	}
	return data
}

// Save stores a tree. A long one is cut into parts where its paths' hashes say, so that
// the next tree shares all parts but those in which something has changed.
func (t Tree) Save(store *blob.Store) (blob.ID, error) {
	const usualPart = 512
	if len(t) <= usualPart {
		return store.Put(t.encode())
	}
	var parts Tree
	start := 0
	for i, e := range t {
		hash := fnv.New32a()
		if _, _ = hash.Write([]byte(e.Path)); hash.Sum32()%usualPart != 0 && i < len(t)-1 {
			continue
		}
		data := t[start : i+1].encode()
		id, err := store.Put(data)
		if err != nil {
			return "", err
		}
		parts, start = append(parts, Entry{Kind: Part, ID: id, Size: int64(len(data))}), i+1
	}
	return store.Put(parts.encode())
}

// Load reads a whole tree from the store.
func Load(store *blob.Store, id blob.ID) (Tree, error) {
	top, err := LoadPart(store, id)
	if len(top) == 0 || top[0].Kind != Part {
		return top, err
	}
	var tree Tree
	for _, part := range top {
		entries, err := LoadPart(store, part.ID)
		if err != nil {
			return nil, err
		}
		tree = append(tree, entries...)
	}
	return tree, nil
}

// LoadPart reads the entries that are stored under one id, which may be parts themselves.
func LoadPart(store *blob.Store, id blob.ID) (Tree, error) {
	data, err := store.Read(id)
	var tree Tree
	for line := range strings.Lines(string(data)) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		if len(fields) != 8 || len(fields[0]) != 1 {
			return nil, fmt.Errorf("%s: line %d is not an entry", store.Path(id), len(tree)+1)
		}
		// The store has checked the hash, so the fields are as they were written.
		number := func(i int) int64 { n, _ := strconv.ParseInt(fields[i], 10, 64); return n }
		text := func(i int) string { s, _ := strconv.Unquote(fields[i]); return s }
		tree = append(tree, Entry{
			Kind: Kind(
				line[0],
			),
			Mode:    fs.FileMode(number(1)),
			Size:    number(2),
			ModTime: number(3),
			Stamp:   uint64(number(4)),
			ID:      blob.ID(fields[5]),
			Path:    text(6),
			GitDir:  text(7),
		})
	}
	return tree, err
}
