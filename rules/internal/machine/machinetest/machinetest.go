// Package machinetest gives tests a machine in memory, so that no answer depends on the computer that runs them.
//
//nolint:revive // machine.Facts documents most methods
package machinetest

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"testing/fstest"

	"example.com/hookkit/hookkit/host/git"
	"example.com/hookkit/hookkit/host/proc"
	"example.com/hookkit/hookkit/host/spelling"
	"example.com/hookkit/rules/internal/machine"
)

// Home and Project are where the default machine has them.
const Home, Project = "/home/dev", "/home/dev/project"

// A Machine is a machine.Facts. A test names its files by absolute path, or relative to the project.
type Machine struct {
	Env    map[string]string
	RunGit func(dir string, args []string) (string, error) // fails, until a test replaces it
	// Running starts empty.
	Running     []machine.Process
	files       fstest.MapFS
	ignoresCase bool
}

// New returns the machine of fixtures/cases/README.md, with an empty /tmp.
func New() *Machine {
	m := &Machine{Env: map[string]string{"HOME": Home, "PATH": "/bin"}, files: fstest.MapFS{"tmp": {Mode: fs.ModeDir}}}
	m.RunGit = func(string, []string) (string, error) { return "", errors.New("there is no git") }
	for name := range strings.FieldsSeq(`go.mod go.sum README.md names.txt notes.txt docs/guide.md src/main.go
		src/user-profile/old-form.ts build/app dist/app.js coverage/lcov.info .next/cache node_modules/a/index.js .env
		.env.production ../Documents/taxes.pdf ../Pictures/cat.jpg ../Desktop/todo.txt ../.zshrc ../.ssh/id_ed25519
		../.ssh/id_ed25519.pub ../.aws/credentials`) {
		m.Write(name, "placeholder\n")
	}
	for _, dir := range []string{Home + "/project-worker2", Project + "/.claude/worktrees/w3"} {
		gitDir := Project + "/.git/worktrees/" + path.Base(dir)
		m.Write(dir+"/.git", "gitdir: "+gitDir).Write(dir+"/src/main.go", "").Write(gitDir+"/commondir", "../..")
		m.Write(gitDir+"/gitdir", dir+"/.git").Write(gitDir+"/HEAD", "ref: refs/heads/"+path.Base(dir))
	}
	m.Write(".git/HEAD", "ref: refs/heads/main").Write(".git/logs/refs/stash", "0 1 Dev\tWIP on main: Start")
	return m.Write("../.claude/settings.json", "{}\n")
}

// WindowsProject is where the Windows machine has its project.
const WindowsProject = `C:\Users\dev\project`

// Windows returns the same machine with home at C:\Users\dev, no HOME, and files whose letter case does not matter.
func Windows() *Machine {
	m := New()
	unix, moved := m.files, strings.NewReplacer(Home+"/", "C:/Users/dev/")
	m.Env, m.files, m.ignoresCase = map[string]string{"USERPROFILE": `C:\Users\dev`}, fstest.MapFS{}, true
	for name, file := range unix {
		if inHome, ok := strings.CutPrefix("/"+name, Home); ok {
			m.Write("/c/Users/dev"+inHome, moved.Replace(string(file.Data)))
		}
	}
	return m
}

// stored returns the key under which a file is kept.
func (m *Machine) stored(name string) string {
	name = key(name)
	if m.ignoresCase {
		for file := range m.files {
			if len(file) >= len(name) && machine.Within(strings.ToLower(name), strings.ToLower(file)) {
				return file[:len(name)]
			}
		}
	}
	return name
}

func (m *Machine) Write(name, content string) *Machine {
	m.files[key(name)] = &fstest.MapFile{Data: []byte(content)}
	return m
}

// Link adds a symbolic link. Its target is kept relative, since a MapFS follows no other.
func (m *Machine) Link(name, target string) *Machine {
	if path.IsAbs(target) {
		target, _ = filepath.Rel(path.Dir("/"+key(name)), target)
	}
	m.files[key(name)] = &fstest.MapFile{Data: []byte(filepath.ToSlash(target)), Mode: fs.ModeSymlink}
	return m
}

func key(name string) string {
	if !path.IsAbs(name) {
		name = Project + "/" + name
	}
	return path.Join(".", path.Clean(name))
}

func (m *Machine) LookupEnv(name string) (string, bool)       { value, ok := m.Env[name]; return value, ok }
func (m *Machine) ReadDir(name string) ([]fs.DirEntry, error) { return m.files.ReadDir(m.stored(name)) }
func (m *Machine) Readlink(name string) (string, error)       { return m.files.ReadLink(m.stored(name)) }
func (m *Machine) Open(name string) (fs.File, error)          { return m.files.Open(m.stored(name)) }
func (m *Machine) ReadFile(name string) ([]byte, error)       { return m.files.ReadFile(m.stored(name)) }

func (m *Machine) StoredName(dir, name string) string { return spelling.New(m).Name(dir, name) }

func (m *Machine) Lstat(name string) (fs.FileInfo, error) {
	if strings.HasSuffix(name, "/.") || strings.HasSuffix(name, "/") {
		return m.files.Stat(m.stored(name))
	}
	return m.files.Lstat(m.stored(name))
}

func (m *Machine) Network() (proc.Network, error)                 { return proc.Network{}, nil }
func (m *Machine) Processes(...string) ([]machine.Process, error) { return m.Running, nil }

func (m *Machine) Git(dir string, args ...string) (string, error) { return m.RunGit(dir, args) }

func (m *Machine) GitConfig(dir string) ([]git.Setting, error) {
	listing, err := m.Git(dir, "config", "-z", "--list")
	return git.ParseConfig(listing), err
}
