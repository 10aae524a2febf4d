package machine

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

const onWindows = runtime.GOOS == "windows"

// Native returns a path of the inner form as this computer's programs need it.
func Native(name string) string {
	if !onWindows {
		return name
	}
	return word.NativePath(name)
}

// NativeAll returns the [Native] form of each path.
func NativeAll(names []string) []string {
	if !onWindows {
		return names
	}
	var native []string
	for _, name := range names {
		native = append(native, Native(name))
	}
	return native
}

// Inner returns the inner form of a path that this computer gave.
func Inner(name string) string { return filepath.ToSlash(word.InnerPath(name)) }

// lstatOnWindows follows a link before a final slash or dot, as Unix does, and takes a junction for a link.
func lstatOnWindows(name string) (fs.FileInfo, error) {
	if strings.HasSuffix(name, "/") || strings.HasSuffix(name, "/.") {
		return os.Stat(Native(name))
	}
	info, err := os.Lstat(Native(name))
	if err == nil && info.Mode()&fs.ModeIrregular != 0 {
		if _, err := os.Readlink(Native(name)); err == nil {
			return linkInfo{info}, nil
		}
	}
	return info, err
}
