package git

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.com/hookkit/hookkit/userfile"
)

// A Host is the computer on which a repository lies.
type Host interface {
	Lstat(path string) (fs.FileInfo, error)
	ReadDir(path string) ([]fs.DirEntry, error)
	ReadFile(path string) ([]byte, error)
	// Resolve returns what a path in one of git's files names, as seen from dir.
	Resolve(dir, path string) string
	// Git runs git in dir, and returns what it printed.
	Git(dir string, args ...string) (string, error)
}

// Local returns this computer, on which git may run until ctx ends.
func Local(ctx context.Context) Host { return local{ctx} }

type local struct{ ctx context.Context }

func (local) Lstat(path string) (fs.FileInfo, error)     { return os.Lstat(path) }
func (local) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }
func (local) ReadFile(path string) ([]byte, error)       { return userfile.Read(path, 1<<30) }

func (local) Resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

func (l local) Git(dir string, args ...string) (string, error) {
	return (&Runner{Dir: dir}).Output(l.ctx, args...)
}

// A Repo is one worktree of a repository. It reads git's own files where it can, since that is
// ten times cheaper than running git.
type Repo struct {
	Root string

	host              Host
	gitDir, commonDir string
}

// Find returns the worktree that holds the real, absolute path dir, or nil.
func Find(host Host, dir string) *Repo {
	for {
		if repo := At(host, dir); repo != nil {
			return repo
		}
		parent := filepath.Dir(dir)
		if len(parent) >= len(dir) || parent == "." {
			return nil
		}
		if filepath.VolumeName(dir) == "" {
			parent = filepath.ToSlash(parent) // a Host's paths may have slashes on Windows too
		}
		dir = parent
	}
}

// At returns the worktree whose root is dir, or nil.
func At(host Host, dir string) *Repo {
	if _, err := host.Lstat(dotGit(dir)); err != nil {
		return nil
	}
	return &Repo{Root: dir, host: host}
}

func dotGit(root string) string { return strings.TrimSuffix(root, "/") + "/.git" }

// firstLine returns "" for a file that cannot be read.
func (r *Repo) firstLine(path string) string {
	data, _ := r.host.ReadFile(path)
	line, _, _ := strings.Cut(string(data), "\n")
	return strings.TrimSpace(line)
}

// GitDir returns the folder that holds this worktree's HEAD and index.
func (r *Repo) GitDir() string {
	if r.gitDir == "" {
		r.gitDir = dotGit(r.Root)
		if linked, ok := strings.CutPrefix(r.firstLine(r.gitDir), "gitdir: "); ok {
			r.gitDir = r.host.Resolve(r.Root, linked)
		}
	}
	return r.gitDir
}

// CommonDir returns the folder that all worktrees of the repository share.
func (r *Repo) CommonDir() string {
	if r.commonDir == "" {
		r.commonDir = r.GitDir()
		if common := r.firstLine(r.commonDir + "/commondir"); common != "" {
			r.commonDir = r.host.Resolve(r.commonDir, common)
		}
	}
	return r.commonDir
}

// OtherWorktrees returns those of the repository's other worktrees that still exist.
func (r *Repo) OtherWorktrees() []*Repo {
	gitPaths := []string{r.CommonDir()}
	entries, _ := r.host.ReadDir(r.CommonDir() + "/worktrees")
	for _, entry := range entries {
		dir := r.CommonDir() + "/worktrees/" + entry.Name()
		if link := r.firstLine(dir + "/gitdir"); link != "" {
			gitPaths = append(gitPaths, r.host.Resolve(dir, link))
		}
	}
	var others []*Repo
	for _, gitPath := range gitPaths {
		if filepath.Base(gitPath) != ".git" {
			continue
		}
		root := gitPath[:max(1, len(gitPath)-len("/.git"))]
		if other := At(r.host, root); other != nil && root != r.Root {
			others = append(others, other)
		}
	}
	return others
}
