package snapshot

import (
	"io/fs"
	"os"
)

// A stat is what the walk needs to know of a file. Its times are in Unix nanoseconds.
type stat struct {
	mode                    fs.FileMode
	size, modified, changed int64
	inode                   uint64
}

// stamp mixes all that changes with a file into what is known already.
func (s stat) stamp(seed uint64) uint64 {
	for _, part := range [...]uint64{uint64(s.mode), uint64(s.size), uint64(s.modified), uint64(s.changed), s.inode} {
		seed = (seed ^ part) * 0x9E3779B97F4A7C15
		seed ^= seed >> 29
	}
	return seed
}

// stampOf stamps files by their absolute paths, whether or not they exist.
func stampOf(seed uint64, paths ...string) uint64 {
	for _, path := range paths {
		info, _ := lstat(nil, path)
		seed = info.stamp(seed + 1)
	}
	return seed
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
