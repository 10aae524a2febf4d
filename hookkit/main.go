package hookkit

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
)

// A Hook describes a hook program. Only Handle is required.
type Hook struct {
	// Handle answers one event. An error or a panic is a failure.
	Handle func(*Event) (Reply, error)

	// Name, Version and Usage answer --version and --help.
	Name, Version, Usage string

	// Flags declares the program's flags. A bad flag is reported on stderr and
	// to BadFlag; the other flags still apply, and Handle is still called.
	Flags   func(*flag.FlagSet)
	BadFlag func(error)

	// FailClosed makes a failure block. Otherwise a failure decides nothing.
	FailClosed bool

	// Timeout, if set, is how long the program may run before that is a
	// failure. Keep it below the timeout in Claude Code's settings.
	Timeout time.Duration

	// AlwaysJSON prints {} where the hook would print nothing.
	AlwaysJSON bool

	// Rewrite, if set, has the last word on the output and the exit code, those
	// of a failure too. It is for agents that want another form than Claude
	// Code does. The payload is as much as was read, and may be empty or invalid.
	Rewrite func(payload, output string, exitCode int) (string, int)
}

// Main runs the hook and exits.
func Main(hook Hook) {
	hook.Name = cmp.Or(hook.Name, filepath.Base(os.Args[0]))
	p := &program{Hook: hook}
	if !hook.FailClosed {
		// A fatal runtime error cannot be recovered, and would exit 2.
		debug.SetTraceback("crash")
	}
	defer func() { p.fail(fmt.Errorf("internal error: %v", recover())) }()
	stopWatchdog := func() bool { return false }
	if hook.Timeout > 0 {
		giveUp := func() { p.fail(fmt.Errorf("no verdict after %v", hook.Timeout)) }
		stopWatchdog = time.AfterFunc(hook.Timeout, giveUp).Stop
	}
	p.parseFlags(os.Args[1:])

	payload, err := readPayload(os.Stdin)
	if err != nil {
		p.fail(err)
	}
	p.payload.Store(payload)
	event, err := Parse(payload)
	if errors.Is(err, ErrInvalid) {
		p.exit("", Reply{})
	}
	if err != nil {
		p.fail(err)
	}
	reply, err := hook.Handle(event)
	if err != nil {
		p.fail(err)
	}
	for reply.await != nil {
		stopWatchdog()
		reply = (*reply.await)().WithWarning(reply.warning)
	}
	p.exit(event.Name, reply)
}

type program struct {
	Hook
	payload atomic.Value // a string, once it has been read
	// answering is never released: the watchdog and the handler may both
	// reach exit, and only one may print.
	answering sync.Mutex
}

// readPayload grows its buffer in large steps: spare room costs nothing until it is touched, and each copy does.
func readPayload(stdin io.Reader) (string, error) {
	var payload []byte
	for _, room := range []int{64 << 10, 1 << 20, maxPayloadBytes + 1} {
		buffer := make([]byte, room)
		kept := copy(buffer, payload)
		n, err := io.ReadFull(stdin, buffer[kept:])
		payload = buffer[:kept+n]
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			break
		} else if err != nil {
			return "", fmt.Errorf("reading the input: %w", err)
		}
	}
	return unsafe.String(unsafe.SliceData(payload), len(payload)), nil // nothing writes to it again
}

func (p *program) warn(err error) { fmt.Fprintf(os.Stderr, "%s: %v\n", p.Name, err) }

func (p *program) fail(err error) {
	if p.FailClosed {
		cause := strings.Join(strings.Fields(err.Error()), " ")
		p.exit(PreToolUse, Block(p.Name+" could not check this call, so it is blocked: "+cause))
	}
	p.warn(err)
	p.exit("", Reply{})
}

func (p *program) exit(event EventName, reply Reply) {
	p.answering.Lock()
	output := reply.encode(event)
	if output == "" && p.AlwaysJSON {
		output = "{}"
	}
	code := 0
	if reply.decision == deny && !reply.exitsZero {
		code = 2
	}
	if p.Rewrite != nil {
		payload, _ := p.payload.Load().(string)
		output, code = p.Rewrite(payload, output, code)
	}
	if output != "" {
		_, _ = os.Stdout.WriteString(output + "\n")
	}
	if code == 2 {
		_, _ = os.Stderr.WriteString(reply.reason + "\n")
	}
	os.Exit(code)
}
