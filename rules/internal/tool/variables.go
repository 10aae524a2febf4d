package tool

import (
	"fmt"
	"strings"

	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

// These variables change how output looks, and never what runs.
const harmlessVariables = `LANG LANGUAGE TZ TERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE CI
	GIT_OPTIONAL_LOCKS GIT_TERMINAL_PROMPT AWS_PROFILE AWS_REGION AWS_DEFAULT_REGION NODE_ENV RUST_BACKTRACE RUST_LOG
	GOOS GOARCH CGO_ENABLED PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE`

// The shell itself obeys these, exported or not. Those in lower case are zsh's.
const shellVariables = `PATH HOME PWD OLDPWD CDPATH ENV BASH_ENV SHELLOPTS BASHOPTS GLOBIGNORE EXECIGNORE BASH_CMDS
	BASH_ALIASES BASH_XTRACEFD BASH_COMPAT PS4 PROMPT_COMMAND POSIXLY_CORRECT DIRSTACK RANDOM SRANDOM SECONDS OPTIND
	LINENO HISTCMD HISTFILE NULLCMD READNULLCMD path cdpath fpath`

// CheckVariables objects to a variable that the script sets, and that could change what runs.
func (s *Script) CheckVariables() error {
	for _, set := range s.Assignments {
		if err := CheckVariable(set); err != nil {
			return err
		}
	}
	return nil
}

// CheckVariable is [Script.CheckVariables] for one of them.
func CheckVariable(set sh.Assignment) error {
	isPlain := set.Value.Text == "" || set.Value.Text == "cat"
	noPager := strings.HasSuffix(set.Name, "PAGER") && set.Value.Known() && isPlain
	harmless := word.Listed(harmlessVariables, set.Name) || strings.HasPrefix(set.Name, "LC_") || noPager
	isExportedOrBlank := set.Exported || strings.TrimSpace(set.Value.Text) == ""
	if set.Name == "IFS" && set.Value.Known() && isExportedOrBlank {
		return nil // as in IFS=, read
	}
	if set.Exported && !harmless || word.Listed(shellVariables+" IFS", set.Name) {
		return fmt.Errorf("setting %s could change what runs", set.Name)
	}
	return nil
}
