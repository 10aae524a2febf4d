package launch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/state/versioned"
)

const recipeVersion = 1

// A Recipe is what it takes to continue an instance's latest run. It holds no prompt.
type Recipe struct {
	Version int    `json:"version"`
	Dir     string `json:"dir"`
	// Client is the program and its flags.
	Client []string `json:"client"`
	// Settings is the path of the merged file.
	Settings string `json:"settings"`
	// Flags are those of hookgen run, by name.
	Flags     map[string]string `json:"flags"`
	AutoUntil time.Time         `json:"auto_until,omitzero"`
	AutoID    string            `json:"auto_id,omitempty"`
}

func (r Recipe) save(record *Record, line CommandLine) (err error) {
	r.Version, r.Settings = recipeVersion, record.SettingsPath()
	r.Client = append([]string{line.Program}, lastingFlags(line.Args)...)
	if r.Dir, err = os.Getwd(); err != nil {
		return err
	}
	return versioned.Write(record.Log.RecipePath(), recipeVersion, r)
}

// Resumable returns the recipe and the session of an instance's finished run.
func Resumable(log session.Log) (recipe Recipe, sessionID string, err error) {
	state, stateErr := log.Read()
	recipe, err = versioned.Read[Recipe](log.RecipePath(), recipeVersion)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("no run is named %q; hookgen status lists them", log.Instance)
	case err != nil || stateErr != nil:
	case len(recipe.Client) == 0:
		err = fmt.Errorf("%s: client: it names no program", log.RecipePath())
	case state.View(time.Now()).Live:
		err = fmt.Errorf("the run %q is still going", log.Instance)
	case state.Outcome.SessionID == "":
		err = fmt.Errorf("the run %q began no session, so there is nothing to resume", log.Instance)
	}
	return recipe, state.Outcome.SessionID, cmp.Or(stateErr, err)
}

// Resume returns the command line that continues a session: the same flags, and more in the place of the prompt.
func (l CommandLine) Resume(sessionID string, more ...string) CommandLine {
	l.Args, l.Continues = slices.Concat(lastingFlags(l.Args), []string{"--resume", sessionID}, more), sessionID
	return l
}

// The client's flags, by how many values they take. Any other takes one, unless a flag follows it.
var (
	switchFlags = strings.Fields(`--allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader
		--brief --chrome --continue --dangerously-skip-permissions --debug-to-stderr --desktop
		--disable-slash-commands --enable-auto-mode --exclude-dynamic-system-prompt-sections --fork-session
		--forward-subagent-text --ide --include-hook-events --include-partial-messages --init --maintenance
		--mcp-debug --no-chrome --no-session-persistence --print --replay-user-messages --restricted
		--strict-mcp-config --tmux --verbose`)
	listFlags = strings.Fields(`--add-dir --allowedTools --allowed-tools --betas --disallowedTools
		--disallowed-tools --file --mcp-config --tools`)
	// These choose the session, or say how its first prompt arrives.
	openingFlags = strings.Fields(`-c --continue -r --resume --session-id --fork-session --from-pr --teleport
		--input-format --replay-user-messages`)
)

// splitArguments returns the client's flags, each with its values, and whether there is a prompt besides.
func splitArguments(args []string) (flags [][]string, hasPrompt bool) {
	isFlag := func(word string) bool { return len(word) > 1 && word[0] == '-' }
	for args = slices.Clone(args); len(args) > 0; {
		word, length := args[0], 1
		switch {
		case word == "--":
			return flags, hasPrompt || len(args) > 1
		case !isFlag(word):
			args, hasPrompt = args[1:], true
			continue
		case strings.HasPrefix(word, "-p"), strings.HasPrefix(word, "-c"):
			if args[0] = word[:2]; len(word) > 2 {
				args = slices.Insert(args, 1, "-"+word[2:])
			}
		case strings.Contains(word, "="), word[1] != '-' && len(word) > 2, slices.Contains(switchFlags, word):
		case slices.Contains(listFlags, word):
			for length < len(args) && !isFlag(args[length]) {
				length++
			}
		case len(args) > 1 && (!isFlag(args[1]) || slices.Contains(textFlags, word)):
			length = 2
		}
		flags, args = append(flags, args[:length]), args[length:]
	}
	return flags, hasPrompt
}

// HasPrompt reports whether a client's arguments hold more than flags.
func HasPrompt(args []string) bool {
	_, found := splitArguments(args)
	return found
}

// lastingFlags returns the arguments that hold for every turn of a session.
func lastingFlags(args []string) []string {
	flags, _ := splitArguments(args)
	return slices.Concat(slices.DeleteFunc(flags, func(flag []string) bool {
		name, _, _ := strings.Cut(flag[0], "=")
		makesAnotherWorktree := len(flag) == 1 && (flag[0] == "-w" || flag[0] == "--worktree")
		return slices.Contains(openingFlags, name) || strings.HasPrefix(name, "-r") || makesAnotherWorktree
	})...)
}
