// Casefold runs a command whose TMPDIR is a file system like APFS: it keeps a name as it was
// given, and finds it in any case and Unicode form. Start it in a private mount namespace.
package main

import (
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"
	"github.com/hanwen/go-fuse/v2/fuse/nodefs"
	"github.com/hanwen/go-fuse/v2/fuse/pathfs"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

func main() {
	scratch, err := os.MkdirTemp("", "casefold-")
	check(err)
	store, mount := filepath.Join(scratch, "store"), filepath.Join(scratch, "mount")
	check(os.Mkdir(store, 0o700))
	check(os.Mkdir(mount, 0o700))
	files := pathfs.NewPathNodeFs(folding{pathfs.NewLoopbackFileSystem(store), store}, nil)
	// Without time-outs the kernel remembers no name, which another spelling could make stale.
	connector := nodefs.NewFileSystemConnector(files.Root(), &nodefs.Options{})
	server, err := fuse.NewServer(connector.RawFS(), mount, &fuse.MountOptions{DirectMount: true})
	check(err)
	go server.Serve()
	check(server.WaitMount())
	check(os.Mkdir(filepath.Join(mount, "T"), 0o700))
	_, err = os.Stat(filepath.Join(mount, "t")) // the tests would pass without folding, too
	check(err)

	command := exec.Command(os.Args[1], os.Args[2:]...)
	command.Env = append(os.Environ(), "TMPDIR="+filepath.Join(mount, "T"))
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	err = command.Run()
	if server.Unmount() == nil {
		_ = os.RemoveAll(scratch)
	}
	check(err)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// folding passes each request on to a folder, with the path as it is stored there.
type folding struct {
	pathfs.FileSystem
	root string
}

func (f folding) stored(name string) string {
	if _, err := os.Lstat(filepath.Join(f.root, name)); err == nil {
		return name
	}
	fold := func(name string) string { return cases.Fold().String(norm.NFD.String(name)) }
	dir, base := f.stored(filepath.Dir(name)), filepath.Base(name)
	entries, _ := os.ReadDir(filepath.Join(f.root, dir))
	for _, entry := range entries {
		if fold(entry.Name()) == fold(base) {
			base = entry.Name()
		}
	}
	return filepath.Join(dir, base)
}

type (
	call   = *fuse.Context
	status = fuse.Status
)

func (f folding) GetAttr(name string, c call) (*fuse.Attr, status) {
	return f.FileSystem.GetAttr(f.stored(name), c)
}

func (f folding) Chmod(name string, mode uint32, c call) status {
	return f.FileSystem.Chmod(f.stored(name), mode, c)
}

func (f folding) Utimens(name string, read, written *time.Time, c call) status {
	return f.FileSystem.Utimens(f.stored(name), read, written, c)
}

func (f folding) Truncate(name string, size uint64, c call) status {
	return f.FileSystem.Truncate(f.stored(name), size, c)
}

func (f folding) Access(name string, mode uint32, c call) status {
	return f.FileSystem.Access(f.stored(name), mode, c)
}

func (f folding) Link(from, to string, c call) status {
	return f.FileSystem.Link(f.stored(from), f.stored(to), c)
}

func (f folding) Mkdir(name string, mode uint32, c call) status {
	return f.FileSystem.Mkdir(f.stored(name), mode, c)
}

func (f folding) Rename(from, to string, c call) status {
	source, target := f.stored(from), f.stored(to)
	if isRespelling := source == target; isRespelling {
		target = filepath.Join(filepath.Dir(target), filepath.Base(to))
	}
	return f.FileSystem.Rename(source, target, c)
}

func (f folding) Rmdir(name string, c call) status  { return f.FileSystem.Rmdir(f.stored(name), c) }
func (f folding) Unlink(name string, c call) status { return f.FileSystem.Unlink(f.stored(name), c) }

func (f folding) Open(name string, flags uint32, c call) (nodefs.File, status) {
	return f.FileSystem.Open(f.stored(name), flags, c)
}

func (f folding) Create(name string, flags, mode uint32, c call) (nodefs.File, status) {
	return f.FileSystem.Create(f.stored(name), flags, mode, c)
}

func (f folding) OpenDir(name string, c call) ([]fuse.DirEntry, status) {
	return f.FileSystem.OpenDir(f.stored(name), c)
}

func (f folding) Symlink(target, name string, c call) status {
	return f.FileSystem.Symlink(target, f.stored(name), c)
}

func (f folding) Readlink(name string, c call) (string, status) {
	return f.FileSystem.Readlink(f.stored(name), c)
}
