// Package repo keeps what only a git repository has, and asks git what it could bring back.
//
// A [State] is the refs and the index at one moment. A [Mirror] holds hard links to a repository's
// object files, which never change, so it costs no space until git drops them. [Objects] reads
// from both the repository and its mirror, and so also after a gc or the loss of .git.
package repo

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/hookkit/host/git"
)

// Objects reads the objects of some repositories, the first of which answers for refs.
type Objects struct {
	// GitDirs are the folders that hold, or held, the objects. Mirrors is where their mirrors lie.
	GitDirs []string
	Mirrors string

	batch *batch
}

// IsAlive reports whether git would take a folder for a repository's.
func IsAlive(gitDir string) bool {
	return disk.Exists(gitDir+"/HEAD") && disk.Exists(gitDir+"/objects") && disk.Exists(gitDir+"/refs")
}

// command prepares git to see all the objects.
func (o *Objects) command(input string, args ...string) (*git.Runner, git.Command) {
	var home string
	var others []string
	for _, gitDir := range o.GitDirs {
		for _, dir := range []string{gitDir, MirrorOf(o.Mirrors, gitDir).Dir} {
			if home == "" && IsAlive(dir) {
				home = dir
			} else if objects := filepath.Join(dir, "objects"); disk.Exists(objects) {
				others = append(others, quoted(objects))
			}
		}
	}
	env := []string{
		"GIT_DIR=" + home,
		"GIT_ALTERNATE_OBJECT_DIRECTORIES=" + strings.Join(others, string(os.PathListSeparator)),
	}
	return &git.Runner{Dir: home}, git.Command{Args: args, Env: env, Stdin: strings.NewReader(input)}
}

// quoted keeps git from splitting a path in a list of them.
func quoted(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(path) + `"`
}

// Ask runs git with some input, and returns what it printed.
func (o *Objects) Ask(ctx context.Context, input string, args ...string) (string, error) {
	runner, command := o.command(input, args...)
	if runner.Dir == "" {
		return "", errors.New("there is no repository")
	}
	return runner.Capture(ctx, command)
}

// A Blob is a file's content in git. Its ID is "" where git has none.
type Blob struct {
	ID   string
	Size int64
}

func parseHeader(line string) (blob Blob, isFound bool) {
	fields := strings.Fields(line)
	if len(fields) != 3 {
		return Blob{}, false
	}
	size, err := strconv.ParseInt(fields[2], 10, 64)
	return Blob{fields[0], size}, err == nil
}

// Lookup finds what some names stand for, such as ids or COMMIT:PATH. If git fails, it finds none.
func (o *Objects) Lookup(ctx context.Context, names []string) map[string]Blob {
	var input strings.Builder
	var asked []string
	found := map[string]Blob{}
	for _, name := range names {
		if _, isAsked := found[name]; !isAsked && !strings.Contains(name, "\n") {
			input.WriteString(name + "\n")
			asked, found[name] = append(asked, name), Blob{}
		}
	}
	if asked == nil {
		return found
	}
	answer, _ := o.Ask(ctx, input.String(), "cat-file", "--batch-check", "--buffer")
	for line := range strings.Lines(answer) {
		if blob, isFound := parseHeader(line); isFound && len(asked) > 0 {
			found[asked[0]] = blob
		}
		asked = asked[min(1, len(asked)):]
	}
	return found
}

// A batch is a git that waits for the next question.
type batch struct {
	questions io.WriteCloser
	answers   *bufio.Reader
	stop      context.CancelFunc
}

// Copy writes out the blob with an id.
func (o *Objects) Copy(w io.Writer, id string) error {
	if o.batch == nil {
		if err := o.startBatch(); err != nil {
			return err
		}
	}
	_, _ = io.WriteString(o.batch.questions, id+"\n") // a git that has ended shows below
	header, _ := o.batch.answers.ReadString('\n')
	blob, isFound := parseHeader(header)
	if !isFound {
		return fmt.Errorf("it was left to git, which no longer has %.12s", id)
	}
	_, err := io.CopyN(w, o.batch.answers, blob.Size)
	if _, endErr := o.batch.answers.Discard(1); err != nil || endErr != nil {
		o.Close()
		return errors.Join(err, endErr)
	}
	return nil
}

func (o *Objects) startBatch() error {
	const longestUndo = time.Hour
	stdin, questions, err := os.Pipe()
	if err != nil {
		return err
	}
	answers, stdout, err := os.Pipe()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), longestUndo)
	runner, command := o.command("", "cat-file", "--batch")
	command.Stdin, command.Stdout = stdin, stdout
	go func() {
		_ = runner.Run(ctx, command) // its reader finds that it has ended
		_, _ = stdin.Close(), stdout.Close()
	}()
	o.batch = &batch{questions, bufio.NewReader(answers), func() { cancel(); _ = answers.Close() }}
	return nil
}

// CopyCheckedOut writes out a blob as a checkout at a path would, through the user's filters.
func (o *Objects) CopyCheckedOut(w io.Writer, id, path string) error {
	ctx := context.Background()
	worktree := git.Find(git.Local(ctx), filepath.Dir(path))
	if worktree == nil {
		return errors.New("it was left to git's filters, and its repository is gone")
	}
	runner, command := o.command("",
		"cat-file", "--filters", "--path="+disk.Relative(worktree.Root, path), id)
	runner.Dir, runner.Filters, command.Stdout = worktree.Root, true, w
	command.Env = command.Env[1:] // the worktree's own repository knows its filters
	return runner.Run(ctx, command)
}

// Close ends the git that [Objects.Copy] has started.
func (o *Objects) Close() {
	if o.batch != nil {
		_ = o.batch.questions.Close()
		o.batch.stop()
		o.batch = nil
	}
}

// Commits lists the commits that lead to some tips and to none of the excluded, oldest first.
// More options go to git rev-list.
func (o *Objects) Commits(ctx context.Context, tips, excluded []string, options ...string) []Commit {
	if len(tips) == 0 {
		return nil
	}
	input := strings.Join(tips, "\n") + "\n"
	for _, tip := range excluded {
		input += "^" + tip + "\n"
	}
	args := strings.Fields("rev-list --ignore-missing --topo-order --reverse --stdin")
	listing, _ := o.Ask(ctx, input, append(append(args, "--format=%H %P%x00%s"), options...)...)
	var commits []Commit
	for line := range strings.Lines(listing) {
		if ids, subject, isCommit := strings.Cut(strings.TrimSuffix(line, "\n"), "\x00"); isCommit {
			fields := strings.Fields(ids)
			commits = append(commits, Commit{ID: fields[0], Parents: fields[1:], Subject: subject})
		}
	}
	return commits
}

// A Commit is one of git's.
type Commit struct {
	ID      string   `json:"id"`
	Subject string   `json:"subject"`
	Parents []string `json:"-"`
}

// A Difference is a file that differs between two of git's trees, or between a tree and the index.
// A mode of zeros means that the file is absent on that side.
type Difference struct{ Path, OldID, Mode, ID string }

// IsDeletion reports whether the file is absent on the new side.
func (d Difference) IsDeletion() bool { return strings.Trim(d.Mode, "0") == "" }

// ParseDifferences reads git's raw format, printed with -z and --no-renames.
func ParseDifferences(listing string) (differences []Difference) {
	items := git.Items(listing)
	for ; len(items) >= 2; items = items[2:] {
		if fields := strings.Fields(items[0]); len(fields) == 5 && fields[4] != "U" {
			differences = append(differences, Difference{items[1], fields[2], fields[1], fields[3]})
		}
	}
	return differences
}
