// Command hookgen writes the settings that register Hookkit's hooks, and is the
// command line for everything that they record.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"example.com/hookkit/cmd/internal/rescue/tidy"
	"example.com/hookkit/cmd/internal/state/versioned"
	"example.com/hookkit/cmd/internal/terminal"
)

const (
	exitCheckFailed = 1
	exitUsage       = 64
	exitInternal    = 70
)

var errNoProject = errors.New("home and the root directory are no project; go to one")

// An exitCode ends the program with nothing more to say.
type exitCode int

func (e exitCode) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

// A usageError is one that the user can mend.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// usage marks an error, or nil, as the user's to mend.
func usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

func main() {
	tidy.Serve()
	os.Exit(run(os.Args))
}

func run(args []string) (code int) {
	defer func() {
		// Go would exit 2, which wrapper scripts read as rate_limited.
		if cause := recover(); cause != nil {
			warn(fmt.Sprintf("internal error: %v", cause))
			code = exitInternal
		}
	}()
	app := newApp()
	err := app.Run(flagsFirst(app, args))
	var exit exitCode
	switch {
	case err == nil:
		return 0
	case errors.As(err, &exit):
		return int(exit)
	}
	warn(err.Error())
	isBadCommandLine := errors.As(err, new(usageError)) || errors.As(err, new(cli.ExitCoder))
	if isBadCommandLine || errors.As(err, new(versioned.NewerError)) {
		return exitUsage
	}
	return exitInternal
}

func warn(message string) {
	eraseProgress()
	fmt.Fprintln(os.Stderr, "hookgen:", terminal.SafeLines(message))
}
