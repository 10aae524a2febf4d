package snapshot

import (
	"bytes"
	"encoding/binary"
	"io"
	"iter"
	"os"
	"strings"

	"example.com/hookkit/cmd/internal/rescue/disk"
)

const sqliteMagic = "SQLite format 3\x00"

// DatabaseFiles returns the files that make up the SQLite database to which a path would belong,
// the main one first. They are only right together.
func DatabaseFiles(path string) []string {
	suffixes := []string{"-wal", "-shm", "-journal"}
	for _, suffix := range suffixes {
		path = strings.TrimSuffix(path, suffix)
	}
	return []string{path, path + suffixes[0], path + suffixes[1], path + suffixes[2]}
}

// IsDatabase reports whether the file at a path is SQLite's.
func IsDatabase(path string) bool {
	file, err := disk.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return string(readAt(file, 0, len(sqliteMagic))) == sqliteMagic
}

// readAt returns zeros for what is not there.
func readAt(file io.ReaderAt, offset int64, length int) []byte {
	data := make([]byte, length)
	_, _ = file.ReadAt(data, offset)
	return data
}

// A database reads pages from a SQLite file, or from its write-ahead log where that has them.
type database struct {
	main, log *os.File
	pageSize  int64
	pages     uint32
	logged    map[uint32]int64
	// visited ends a cycle in a damaged file.
	visited map[uint32]bool
}

// The kinds of page. A table WITHOUT ROWID is stored as an index is.
const (
	indexBranch = 2
	tableBranch = 5
	indexLeaf   = 10
	tableLeaf   = 13
)

const fileHeader = 100

// countRows counts the rows in the tables of the database that a file is, or is the log of. A
// database does not shrink when rows go, so its size does not tell.
func countRows(path string, file *os.File, size int64) (rows int64, isDatabase bool) {
	const smallestPage = 512
	files, db := DatabaseFiles(path), database{main: file, visited: map[uint32]bool{}}
	if path == files[1] {
		db.main, _ = disk.Open(files[0])
		defer db.main.Close()
		size, _ = db.main.Seek(0, io.SeekEnd)
	}
	if size < smallestPage || size%smallestPage != 0 {
		return 0, false
	}
	header := readAt(db.main, 0, fileHeader)
	if db.pageSize = int64(binary.BigEndian.Uint16(header[16:])); db.pageSize == 1 {
		db.pageSize = 1 << 16
	}
	if !bytes.HasPrefix(header, []byte(sqliteMagic)) || db.pageSize < smallestPage {
		return 0, false
	}
	db.pages = uint32(size / db.pageSize)
	if db.log, _ = disk.Open(files[1]); db.log != nil {
		defer db.log.Close()
		db.readLog()
	}
	count := func(_ uint32, kind byte, cells int) {
		if kind != tableBranch {
			rows += int64(cells)
		}
	}
	db.walk(1, func(number uint32, kind byte, _ int) { // the schema
		for page, cell := range db.cells(number) {
			if kind == tableLeaf {
				db.walk(rootOfTable(page[cell:]), count)
			}
		}
	})
	return rows, true
}

// walk visits the pages of one tree. Of a leaf it reads only the header.
func (db *database) walk(number uint32, visit func(number uint32, kind byte, cells int)) {
	if number == 0 || number > db.pages || db.visited[number] {
		return
	}
	db.visited[number] = true
	header := db.read(number, fileHeader+12)[headerOffset(number):]
	switch header[0] {
	case indexBranch, tableBranch:
		for page, cell := range db.cells(number) {
			db.walk(binary.BigEndian.Uint32(page[cell:]), visit)
		}
		db.walk(binary.BigEndian.Uint32(header[8:]), visit)
		fallthrough
	case indexLeaf, tableLeaf:
		visit(number, header[0], int(binary.BigEndian.Uint16(header[3:])))
	}
}

func headerOffset(number uint32) int {
	if number == 1 {
		return fileHeader
	}
	return 0
}

// cells yields a page with the offset of each of its cells.
func (db *database) cells(number uint32) iter.Seq2[[]byte, int] {
	return func(yield func([]byte, int) bool) {
		page := db.read(number, int(db.pageSize))
		header := page[headerOffset(number):]
		offsets := header[8:]
		if header[0] == indexBranch || header[0] == tableBranch {
			offsets = header[12:]
		}
		for i := range min(int(binary.BigEndian.Uint16(header[3:])), len(offsets)/2) {
			cell := int(binary.BigEndian.Uint16(offsets[2*i:]))
			if cell+4 <= len(page) && !yield(page, cell) {
				return
			}
		}
	}
}

// rootOfTable reads a row of the schema, and returns 0 unless that describes a table.
func rootOfTable(row []byte) (root uint32) {
	varint := func() (n int) {
		for i := 0; i < 4 && len(row) > 0; i++ { // nothing in a schema needs more bytes
			next := row[0]
			if n, row = n<<7|int(next&0x7f), row[1:]; next < 0x80 {
				break
			}
		}
		return n
	}
	textLength := func() int { return max(0, varint()-13) / 2 }
	_, _ = varint(), varint() // its size and its rowid
	record := row
	values := varint()
	// The columns are the type, two names and the root page.
	start := values + textLength() + textLength() + textLength()
	end := start + varint()
	if end > min(len(record), start+4) || !bytes.HasPrefix(record[values:], []byte("table")) {
		return 0
	}
	for _, digit := range record[start:end] {
		root = root<<8 | uint32(digit)
	}
	return root
}

// readLog finds the latest committed frame of each page.
func (db *database) readLog() {
	const logHeader, frameHeader = 32, 24
	salt, pending := readAt(db.log, 16, 8), map[uint32]int64{}
	size, _ := db.log.Seek(0, io.SeekEnd)
	mostPages := db.pages + uint32(size/db.pageSize)
	db.logged = map[uint32]int64{}
	for at := int64(logHeader); at+frameHeader+db.pageSize <= size; at += frameHeader + db.pageSize {
		frame := readAt(db.log, at, frameHeader)
		if !bytes.Equal(frame[8:16], salt) {
			return
		}
		pending[binary.BigEndian.Uint32(frame)] = at + frameHeader
		if pages := binary.BigEndian.Uint32(frame[4:]); pages > 0 { // the frame ends a transaction
			for page, offset := range pending {
				db.logged[page] = offset
			}
			db.pages = min(pages, mostPages)
			clear(pending)
		}
	}
}

func (db *database) read(page uint32, length int) []byte {
	if offset, isLogged := db.logged[page]; isLogged {
		return readAt(db.log, offset, length)
	}
	return readAt(db.main, int64(page-1)*db.pageSize, length)
}
