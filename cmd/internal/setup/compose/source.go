package compose

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/hookkit/host/proc"
	"example.com/hookkit/hookkit/settings"
)

// A Loader fetches settings when their turn comes.
type Loader func() ([]settings.Source, error)

// ExpandHome replaces a leading ~ by the home directory.
func ExpandHome(path string) string {
	home, err := os.UserHomeDir()
	if err == nil && strings.HasPrefix(filepath.ToSlash(path)+"/", "~/") {
		return filepath.Join(home, path[1:])
	}
	return path
}

// File loads a file, or stdin for "-".
func File(path string) Loader {
	return func() ([]settings.Source, error) {
		name, data, err := readFile(path)
		return []settings.Source{{Name: name, Data: data}}, err
	}
}

// readFile accepts a pipe, as in --file <(…), since a person named it.
func readFile(path string) (name string, data []byte, err error) {
	name, input := "stdin", os.Stdin
	if path != "-" {
		name = ExpandHome(path)
		if input, err = os.Open(name); err != nil {
			return name, nil, err
		}
		defer input.Close()
	}
	var text cappedBuffer
	if _, err = io.Copy(&text, input); text.overflowed {
		err = fmt.Errorf("%s is over the limit of 16 MiB", name)
	}
	return name, text.data, err
}

// Inline loads JSON that was given as text.
func Inline(name, text string) Loader {
	return func() ([]settings.Source, error) {
		return []settings.Source{{Name: name, Data: []byte(text)}}, nil
	}
}

// Command loads what a program prints. It runs in dir, or here when dir is empty.
func Command(name, dir string, limit time.Duration, argv ...string) Loader {
	return func() ([]settings.Source, error) {
		ctx, cancel := context.WithTimeout(context.Background(), limit)
		defer cancel()
		stdout := &cappedBuffer{}
		program := exec.CommandContext(ctx, argv[0], argv[1:]...)
		program.Dir, program.Stdout, program.Stderr, program.WaitDelay = dir, stdout, relay{}, time.Second
		proc.EndWithChildren(program)
		switch err := program.Run(); {
		case ctx.Err() != nil:
			return nil, fmt.Errorf("%s did not finish within %v", name, limit)
		case stdout.overflowed:
			return nil, fmt.Errorf("%s printed over the limit of 16 MiB", name)
		case err != nil && !errors.Is(err, exec.ErrWaitDelay):
			return nil, fmt.Errorf("%s failed: %w", name, err)
		case len(bytes.TrimSpace(stdout.data)) == 0:
			return nil, fmt.Errorf("%s printed nothing; it must print a JSON object", name)
		}
		return []settings.Source{{Name: name, Data: stdout.data}}, nil
	}
}

type cappedBuffer struct {
	data       []byte
	overflowed bool
}

func (b *cappedBuffer) Write(data []byte) (int, error) {
	if b.overflowed = len(b.data)+len(data) > handlers.MaxSettingsBytes; b.overflowed {
		return 0, io.ErrShortWrite
	}
	b.data = append(b.data, data...)
	return len(data), nil
}

// relay passes a command's messages on. Handing over stderr itself would let a
// process that the command left behind hold the caller's pipe open.
type relay struct{}

func (relay) Write(data []byte) (int, error) {
	_, err := os.Stderr.WriteString(terminal.SafeLines(string(data)))
	return len(data), err
}

func load(loaders []Loader) ([]settings.Source, error) {
	var all []settings.Source
	for _, loader := range loaders {
		sources, err := loader()
		if err != nil {
			return nil, err
		}
		all = append(all, sources...)
	}
	return all, nil
}
