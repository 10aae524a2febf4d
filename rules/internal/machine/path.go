package machine

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"example.com/hookkit/hookkit/host/spelling"
	"example.com/hookkit/rules/internal/word"
)

// RealPath resolves the symbolic links and dots of an absolute path, as far as it exists, and
// spells each part as [Child] does.
func RealPath(facts Facts, name string) string {
	const mostLinks, longest = 40, 4096
	if len(name) > longest {
		return path.Clean(name)
	}
	resolved, rest, missing := "/", name, 0
	for links := 0; rest != ""; {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		next := resolved
		switch {
		case part == "" || part == ".":
		case part == "..":
			next, missing = path.Dir(resolved), max(0, missing-1)
		case missing > 0:
			next = usualChild(facts, resolved, part)
			missing++
		default:
			next = Child(facts, resolved, part)
			info, err := facts.Lstat(next)
			if err != nil {
				missing = 1
			} else if info.Mode()&fs.ModeSymlink != 0 && links < mostLinks {
				target, _ := facts.Readlink(next)
				links, next, rest = links+1, resolved, target+"/"+rest
				if path.IsAbs(target) {
					next = "/"
				}
			}
		}
		resolved = next
	}
	return resolved
}

// Child returns the one path by which the rules know a file in a real folder: the name under which
// it is stored, or the usual name if that reaches it too.
func Child(facts Facts, dir, name string) string {
	return usualChild(facts, dir, facts.StoredName(dir, name))
}

// usualChild counts for a file that is yet to be made: a new .Claude can be the client's .claude.
func usualChild(facts Facts, dir, name string) string {
	usual := word.UsualName(path.Base(dir), name)
	if usual != name && spelling.IgnoresCase(facts, dir) {
		name = usual
	}
	return path.Join(dir, name)
}

// Exists reports whether there is anything at name.
func Exists(facts Facts, name string) bool {
	_, err := facts.Lstat(name)
	return err == nil
}

// IsDir reports whether name is a directory or a link to one.
func IsDir(facts Facts, name string) bool {
	info, err := facts.Lstat(name + "/.")
	return err == nil && info.IsDir()
}

// Within reports whether name is dir or lies below it. Nothing is within "".
func Within(dir, name string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return dir != "" && ok && (rest == "" || rest[0] == '/' || dir == "/")
}

// Relative returns name as seen from dir, when it lies below it.
func Relative(dir, name string) string {
	if name == dir {
		return "."
	}
	if Within(dir, name) {
		return strings.TrimPrefix(name[len(dir):], "/")
	}
	return name
}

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
