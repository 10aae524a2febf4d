package launch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/shell"
	"example.com/hookkit/hookkit/host/proc"
	"example.com/hookkit/hookkit/secret"
)

// A Verifier tells whether a completed turn did its work.
type Verifier struct {
	// Command is shell source.
	Command string
	// Retries is how often the agent gets a failure back.
	Retries int
}

// ChangedCheck names the parts of the verify command that the agent has changed.
func (j *Job) ChangedCheck() []string { return slices.Sorted(maps.Keys(j.altered)) }

// watchCheck is called before an attempt, and what it returns after it. So what the command does to
// its own files is not taken for the agent's doing.
func (j *Job) watchCheck() func() {
	if j.Verifier.Command == "" {
		return func() {}
	}
	before := definitionOf(j.Verifier.Command)
	return func() {
		after := definitionOf(j.Verifier.Command)
		for _, name := range before.differences(after) {
			part, isKnown := j.altered[name]
			if !isKnown {
				part.original = before[name]
			}
			if !part.isEvasion {
				part.failed, part.isEvasion = before[name], j.hasFailedCheck()
			} else if after[name] == part.failed {
				part.isEvasion = false
			}
			if j.altered[name] = part; after[name] == part.original {
				delete(j.altered, name)
			}
		}
	}
}

const evaded = "The check was changed after it had failed, and proves nothing until this is as it was: "

// hasFailedCheck counts the failure that a run resumes, unless it is to put the check back.
func (j *Job) hasFailedCheck() bool {
	previous := j.Record.previous
	resumesFailure := previous.Status == outcome.Unverified && previous.SessionID == j.Line.Continues &&
		!strings.HasPrefix(previous.Message, evaded)
	return j.amended > 0 || resumesFailure
}

// An alteration is that of one part of the check's definition.
type alteration struct {
	// isEvasion means that it came after a failure, when the text was the one in failed.
	isEvasion        bool
	original, failed string
}

// verify leaves the latest outcome as it is only if the command succeeds.
func (j *Job) verify() {
	evasions := slices.DeleteFunc(j.ChangedCheck(), func(name string) bool { return !j.altered[name].isEvasion })
	if len(evasions) > 0 {
		j.last = restate(j.last, outcome.Unverified, evaded+strings.Join(evasions, ", "))
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	var output tail
	argv := shell.Local().Argv(j.Verifier.Command)
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	// A server that the command leaves running must not hold up its verdict.
	command.Stdout, command.Stderr, command.WaitDelay = &output, &output, time.Second
	proc.EndWithChildren(command)
	var err error
	done := make(chan struct{})
	go func() {
		err = command.Run()
		close(done)
	}()
	if !j.await(done, "being verified") {
		cancel()
		<-done
	} else if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		message := fmt.Sprintf("`%s` failed with %v.\n%s", secret.Redact(j.Verifier.Command, shownBytes), err, output)
		j.last = restate(j.last, outcome.Unverified, strings.TrimSpace(message))
	}
}

const (
	shownBytes = 4 << 10
	// More is kept than shown, so that a secret is still known for one where the cut goes through it.
	keptBytes = 4 * shownBytes
)

// A tail is the end of what has been written to it.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	*t = append(*t, data...)
	*t = (*t)[max(0, len(*t)-keptBytes):]
	return len(data), nil
}

// String is fit to be an argument, which cannot hold a NUL.
func (t tail) String() string {
	text := secret.Redact(strings.ReplaceAll(string(t), "\x00", ""), 4*keptBytes)
	if len(text) > shownBytes {
		text = "…" + text[len(text)-shownBytes:]
	}
	return strings.ToValidUTF8(text, "")
}
