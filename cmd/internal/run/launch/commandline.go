package launch

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/terminal"
)

var (
	hooksOffFlags  = strings.Fields("--bare --safe-mode")
	printOnlyFlags = strings.Fields(`--output-format --input-format --include-partial-messages --include-hook-events
		--max-budget-usd --no-session-persistence --json-schema`)
	// The word after one of these is text, whatever it looks like.
	textFlags = strings.Fields("--system-prompt --append-system-prompt --agents --json-schema --name -n")
)

// A CommandLine is the client's, less its --settings flags.
type CommandLine struct {
	Program  string
	Args     []string
	Settings []string // the values of --settings: files or JSON
	Print    bool
	// Continues is the session that Resume has chosen.
	Continues string
	// SkippedScopes are those that --setting-sources leaves out.
	SkippedScopes []string
}

// ParseCommandLine refuses what would switch hooks off, and flags that the client would ignore.
func ParseCommandLine(argv []string) (CommandLine, error) {
	line := CommandLine{Program: argv[0]}
	printOnly := ""
	for i := 1; i < len(argv); i++ {
		name, value, attached := strings.Cut(argv[i], "=")
		takesNext := !attached && i+1 < len(argv)
		switch {
		case argv[i] == "--":
			line.Args, i = append(line.Args, argv[i:]...), len(argv)
			continue
		case name == "--settings" && attached:
			line.Settings = append(line.Settings, value)
			continue
		case name == "--settings" && takesNext:
			line.Settings, i = append(line.Settings, argv[i+1]), i+1
			continue
		case name == "--settings":
			return line, errors.New("--settings needs a file or JSON")
		case name == "--setting-sources":
			if takesNext {
				value = argv[i+1]
			}
			named := func(scope string) bool { return strings.Contains(value, scope) }
			line.SkippedScopes = slices.DeleteFunc([]string{"user", "project", "local"}, named)
		case slices.Contains(hooksOffFlags, name):
			return line, fmt.Errorf("%s turns every hook off, so the run would be neither guarded nor recorded", name)
		case name == "--bg" || name == "--background":
			const advice = "put hookgen run itself in the background"
			return line, fmt.Errorf("%s makes the session outlive the run; %s", name, advice)
		case slices.Contains(printOnlyFlags, name):
			printOnly = name
			// With no terminal to draw on, the client is in print mode without -p.
			line.Print = line.Print || name == "--output-format" && !terminal.Is(os.Stdout)
		case name == "--print", holdsShortPrint(name):
			line.Print = true
		}
		if line.Args = append(line.Args, argv[i]); slices.Contains(textFlags, name) && takesNext {
			line.Args, i = append(line.Args, argv[i+1]), i+1
		}
	}
	if printOnly != "" && !line.Print {
		return line, fmt.Errorf("%s works only with -p", printOnly)
	}
	for _, name := range client.Claude.OffVariables() {
		if handlers.IsOn(os.Getenv(name)) {
			return line, fmt.Errorf("%s is set, which turns every hook off; unset it", name)
		}
	}
	return line, nil
}

// With returns the command line with one settings file, right after the program.
func (l CommandLine) With(settings string) []string {
	return append([]string{l.Program, "--settings", settings}, l.Args...)
}

// holdsShortPrint reports whether a word is -p, alone or joined with -c and -d.
func holdsShortPrint(word string) bool {
	letters, isFlag := strings.CutPrefix(word, "-")
	return isFlag && strings.Contains(letters, "p") && strings.Trim(letters, "cpd") == ""
}
