package rescue

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// NumberedFolder holds the rescues of the first release: a folder for each, named ID.BYTES,
// with a manifest and one numbered copy for each file. They are read and expire, and none is written.
const NumberedFolder = "rescues"

// expireVersion1 removes those that are too old, then the oldest past the total size, and what a crash left half built.
func (s Shelf) expireVersion1() {
	entries, _ := os.ReadDir(s.Dir.Path(NumberedFolder))
	var total int64
	for _, entry := range slices.Backward(entries) {
		name, unfinished := strings.CutPrefix(entry.Name(), ".")
		id, size, _ := strings.Cut(name, ".")
		made, err := time.Parse(idTime, id[:min(len(id), len(idTime))])
		bytes, _ := strconv.ParseInt(size, 10, 64)
		total += bytes
		expired := time.Since(made) > s.Age || total > s.Bytes
		if unfinished {
			expired = time.Since(made) > time.Hour
		}
		if err == nil && expired {
			// Renaming first keeps a half-removed rescue from being listed.
			hidden := s.Dir.Path(NumberedFolder, "."+name)
			_ = os.Rename(s.Dir.Path(NumberedFolder, entry.Name()), hidden)
			_ = os.RemoveAll(hidden)
		}
	}
}
