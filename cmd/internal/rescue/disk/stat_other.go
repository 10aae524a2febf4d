//go:build unix && !(linux && (amd64 || arm64))

package disk

import "golang.org/x/sys/unix"

func openFolder(path string, flags int) (int, error) { return unix.Open(path, flags|unix.O_RDONLY, 0) }

func statIn(folder Folder, name string, raw *unix.Stat_t) error {
	return unix.Fstatat(int(folder), name, raw, unix.AT_SYMLINK_NOFOLLOW)
}
