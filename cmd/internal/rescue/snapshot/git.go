package snapshot

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/rescue/blob"
	"example.com/hookkit/hookkit/userfile"
)

// git runs plumbing that takes no lock. None of the commands that a hook gives it runs a repository's program.
func git(ctx context.Context, dir, input string, env []string, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false"}, args...)...)
	var stderr bytes.Buffer
	command.Dir, command.Stdin, command.Stderr = dir, strings.NewReader(input), &stderr
	command.WaitDelay = 200 * time.Millisecond
	// Variables such as GIT_DIR would make git answer for another repository.
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_") && !strings.HasPrefix(entry, "GIT_CONFIG_")
	})
	command.Env = slices.Concat(inherited, []string{"GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1"}, env)
	output, err := command.Output()
	if cause, _, _ := strings.Cut(stderr.String(), "\n"); err != nil && cause != "" {
		err = fmt.Errorf("git: %s", cause)
	}
	return string(output), err
}

// Git runs such plumbing for another package.
func Git(ctx context.Context, dir, input string, args ...string) (string, error) {
	return git(ctx, dir, input, nil, args...)
}

// isNo reports whether git has answered a question with no, as it does by exiting 1 without a word.
func isNo(err error) bool {
	exit := new(exec.ExitError)
	return errors.As(err, &exit) && exit.ExitCode() == 1
}

func items(listing string) []string {
	return strings.FieldsFunc(listing, func(r rune) bool { return r == 0 })
}

// A repository is one worktree that the walk has entered.
type repository struct {
	*index
	path              string // from the root
	dir               string
	gitDir, commonDir string
	// head is the commit, and empty when git does not tell. staged holds the paths in which the index differs from it.
	head   blob.ID
	staged map[string]bool
	// filtered holds the paths of which git has only what a clean filter left, such as a notebook without its output.
	filtered map[string]bool
	// isNested means that its history lies in the worktree, and can be lost with the files.
	isNested bool
	usual    fs.FileMode // the mode of its plain files
}

func firstLine(path string) string {
	data, _ := userfile.Read(path, 1<<20)
	line, _, _ := strings.Cut(string(data), "\n")
	return strings.TrimSpace(line)
}

func resolve(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

func locate(root, path string) *repository {
	r := &repository{path: path, dir: filepath.Join(root, path)}
	r.gitDir = filepath.Join(r.dir, ".git")
	linked, isLinked := strings.CutPrefix(firstLine(r.gitDir), "gitdir: ")
	if isLinked {
		r.gitDir = resolve(r.dir, linked)
	}
	r.commonDir, r.isNested = resolve(r.gitDir, firstLine(r.gitDir+"/commondir")), !isLinked && path != Root
	return r
}

// read loads the index, and asks git how that differs from the commit only if the repository has changed.
func (r *repository) read(ctx context.Context, memo *Memo) {
	branch := strings.TrimPrefix(firstLine(r.gitDir+"/HEAD"), "ref: ")
	stamp := stampOf(0, r.gitDir+"/index", r.gitDir+"/HEAD", r.commonDir+"/"+branch, r.commonDir+"/packed-refs",
		r.gitDir+"/reftable/tables.list", r.commonDir+"/reftable/tables.list",
		r.commonDir+"/objects", r.commonDir+"/objects/pack", r.commonDir+"/config")
	answer, known := memo.recall("staged "+r.path, stamp)
	if !known {
		head, err := git(ctx, r.dir, "", nil, "rev-parse", "--verify", "--quiet", "HEAD^{commit}")
		if isNo(err) {
			// A branch without a commit has the empty tree, so all of its index is staged.
			head, err = git(ctx, r.dir, "", nil, "hash-object", "-t", "tree", "--stdin")
		}
		if head = strings.TrimSpace(head); err == nil {
			answer, err = git(ctx, r.dir, "", nil,
				"diff-index", "--cached", "-z", "--name-only", "--no-renames", "--ignore-submodules", head, "--")
		}
		if err != nil {
			head, answer = "", ""
		}
		if answer = head + "\x00" + answer; err == nil {
			memo.remember("staged "+r.path, stamp, answer)
		}
	}
	head, staged, _ := strings.Cut(answer, "\x00")
	r.head, r.staged = blob.ID(head), RegionOf(items(staged)...)
	if r.index = readIndex(r.gitDir, max(20, len(head)/2)); r.isUnreadable {
		r.head = "" // nothing tells which of the commit's files are missing
	}
	if r.head != "" && !r.isNested {
		r.filtered = r.listFiltered(ctx, memo, stamp)
	}
	if info, err := lstat(nil, r.gitDir+"/HEAD"); err == nil {
		r.usual = info.mode.Perm()
	}
	// The umask of the checkout shows best in a file of the checkout.
	if i := slices.IndexFunc(r.entries, func(e indexEntry) bool { return r.field(&e, modeAt) == 0o100644 }); i >= 0 {
		if info, err := lstat(nil, filepath.Join(r.dir, r.entries[i].name)); err == nil && info.mode&^0o666 == 0 {
			r.usual = info.mode
		}
	}
}

// listFiltered leaves out the files of LFS, which are large, and which it gives back as they were.
func (r *repository) listFiltered(ctx context.Context, memo *Memo, stamp uint64) Region {
	listing, known := memo.recall("filtered "+r.path, stamp)
	if !known {
		var err error
		listing, err = git(ctx, r.dir, "", nil,
			"ls-files", "-z", "--", ":(exclude,attr:!filter)", ":(exclude,attr:-filter)", ":(exclude,attr:filter=lfs)")
		if err == nil {
			memo.remember("filtered "+r.path, stamp, listing)
		}
	}
	return RegionOf(items(listing)...)
}

// isCommitted reports whether the index's version of a file is also the commit's.
func (r *repository) isCommitted(e *indexEntry) bool { return r.head != "" && !r.staged[e.name] }

// ignored returns those of some folders that git confirms to be ignored.
func (r *repository) ignored(ctx context.Context, memo *Memo, folders []folder) Region {
	confirmed := Region{}
	var unknown []folder
	var question strings.Builder
	for _, f := range folders {
		if answer, known := memo.recall("ignored "+f.path, f.ignores); known {
			confirmed[f.path], _ = strconv.ParseBool(answer)
		} else {
			unknown = append(unknown, f)
			question.WriteString("./" + strings.TrimSuffix(f.tracked.prefix, "/") + "\x00")
		}
	}
	if unknown == nil {
		return confirmed
	}
	listing, err := git(ctx, r.dir, question.String(), nil, "check-ignore", "-z", "--stdin", "--no-index")
	if err != nil && !isNo(err) {
		return confirmed
	}
	listed := RegionOf(items(listing)...)
	for _, f := range unknown {
		confirmed[f.path] = listed["./"+strings.TrimSuffix(f.tracked.prefix, "/")]
		memo.remember("ignored "+f.path, f.ignores, strconv.FormatBool(confirmed[f.path]))
	}
	return confirmed
}
