package launch

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/history/redact"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/procgroup"
	"example.com/hookkit/cmd/internal/shell"
)

// A Verifier tells whether a completed turn did its work.
type Verifier struct {
	// Command is shell source.
	Command string
	// Retries is how often the agent gets a failure back.
	Retries int
}

// verify leaves the latest outcome as it is only if the command succeeds.
func (j *Job) verify() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	var output tail
	argv := shell.Local().Argv(j.Verifier.Command)
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	// A server that the command leaves running must not hold up its verdict.
	command.Stdout, command.Stderr, command.WaitDelay = &output, &output, time.Second
	procgroup.EndWithChildren(command)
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
		message := fmt.Sprintf("`%s` failed with %v.\n%s", redact.Text(j.Verifier.Command, shownBytes), err, output)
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
	text := redact.Text(strings.ReplaceAll(string(t), "\x00", ""), 4*keptBytes)
	if len(text) > shownBytes {
		text = "…" + text[len(text)-shownBytes:]
	}
	return strings.ToValidUTF8(text, "")
}
