package disk

import (
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"
)

// Detached starts a process that outlives this one's console.
func Detached() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}

// A Folder is one whose files are looked at.
type Folder string

// OpenFolder opens a folder.
func OpenFolder(path string) (Folder, error) { return Folder(path), nil }

// Close closes the folder.
func (Folder) Close() {}

// Lstat describes a file in the folder.
func (f Folder) Lstat(name string) (Info, error) { return Lstat(filepath.Join(string(f), name)) }

// Lstat describes the file at a path. It does not tell the number of links.
func Lstat(path string) (Info, error) {
	const cluster = 4096
	info, err := os.Lstat(path)
	if err != nil {
		return Info{}, err
	}
	modified := info.ModTime().UnixNano()
	return Info{
		Mode: info.Mode(), Size: info.Size(), Modified: modified, Changed: modified,
		Allocated: (info.Size() + cluster - 1) / cluster * cluster,
	}, nil
}

// Free returns the bytes that a user can still write to the volume that holds a folder.
func Free(path string) (int64, error) {
	var free uint64
	name, err := windows.UTF16PtrFromString(path)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	}
	return int64(free), err
}
