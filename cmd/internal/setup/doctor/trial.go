package doctor

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/hookenv"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/shell"
	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/cmd/internal/version"
)

const (
	// These are only ever data on a hook's stdin. There are several, since a policy may turn any
	// one rule off.
	mustBlock = "git push --force origin main\nmkfs.ext4 /dev/no-such-disk/trial\nhookgen trust"
	mustPass  = "echo hookkit"
)

func (e *Exam) checkHandlers() {
	var guardMatchers []string
	for _, s := range e.scopes {
		for _, handler := range s.Handlers() {
			if handler.Program() != "" {
				e.checkHandler(s.Path, handler.Event, *handler.Handler, s.repair)
			}
			if handler.Program() == handlers.Guard && handler.Event == "PreToolUse" && !handler.Async {
				guardMatchers = append(guardMatchers, handler.Matcher)
			}
		}
	}
	e.checkMatchers(guardMatchers)
}

func (e *Exam) checkMatchers(matchers []string) {
	guards := func(tool string) bool {
		return slices.ContainsFunc(matchers, func(matcher string) bool {
			selects, _ := handlers.Selects(matcher, tool)
			return selects
		})
	}
	if !guards("Bash") {
		e.report(Failure, handlers.Guard,
			"no settings that Claude Code would load have it block Bash calls",
			"run hookgen install, or pass the merged file with --settings")
	} else if !guards("PowerShell") {
		e.report(Warning, handlers.Guard,
			"its matcher leaves out the PowerShell tool, whose calls go unguarded", reinstall)
	}
}

func (e *Exam) checkHandler(path, event string, handler handlers.Handler, fix string) {
	program, err := exec.LookPath(handler.Executable())
	setsPath := slices.ContainsFunc(e.scopes, func(s layer) bool { return s.Env["PATH"] != nil })
	if isBare := !strings.ContainsAny(handler.Executable(), `/\`); err != nil && isBare && !setsPath {
		message := "as registered in " + path + ", it cannot be started, since it is not on PATH"
		e.report(Failure, handler.Program(), message, "add the folder of Hookkit's programs to PATH")
	} else if isQuarantined(program) {
		// Starting it would bring up Gatekeeper's dialog.
		message := "macOS has quarantined " + program + " as a download, so it may not start"
		e.report(Failure, handler.Program(), message,
			"run xattr -d com.apple.quarantine "+terminal.Quote(filepath.Dir(program))+"/hook*")
	} else if err := e.try(event, handler); err != nil {
		e.report(Failure, handler.Program(), fmt.Sprintf("as registered in %s, %v", path, err), fix)
	} else {
		e.report(OK, handler.Program(), "answers as it should, as registered in "+path, "")
		e.checkVersion(handler)
	}
}

// isQuarantined reports whether a program has macOS's mark, without the flag that the user's
// approval adds to its first field.
func isQuarantined(program string) bool {
	const approved = 0x40
	mark, err := exec.Command("xattr", "-p", "com.apple.quarantine", program).Output()
	var flags int
	_, _ = fmt.Sscanf(string(mark), "%x;", &flags)
	return err == nil && flags&approved == 0
}

// An answer is what a hook did.
type answer struct {
	code           int
	stdout, stderr string
}

func (e *Exam) try(event string, handler handlers.Handler) error {
	blocked, err := e.start(handler, event, mustBlock)
	if err != nil {
		return err
	}
	passed, err := e.start(handler, event, mustPass)
	warning := gjson.Get(passed.stdout, "systemMessage").Str
	isGuard := handler.Program() == handlers.Guard
	switch {
	case err != nil:
		return err
	case warning != "":
		return errors.New("it warns: " + warning)
	case passed.code != 0 || passed.stderr != "":
		return fmt.Errorf("it exits %d on a harmless command: %s", passed.code,
			strings.TrimSpace(passed.stderr))
	case isGuard && blocked.code != 2 && e.client.Decision(blocked.stdout) != "deny":
		return fmt.Errorf("it exits %d on a force push, and does not block it", blocked.code)
	case !isGuard && strings.Contains(blocked.stdout, `"allow"`):
		return errors.New("it approves a force push")
	case handler.Program() == handlers.Arbiter && !strings.Contains(passed.stdout, `"allow"`):
		e.report(Warning, handlers.Arbiter, "it does not approve "+mustPass,
			"hookgen explain '"+mustPass+"' says why")
	}
	return nil
}

// start runs a handler as the client would: in the project, with the settings' env, in exec form or
// through a shell.
func (e *Exam) start(handler handlers.Handler, event, command string) (answer, error) {
	const longestWait = 20 * time.Second
	limit := min(longestWait, cmp.Or(time.Duration(handler.Timeout*float64(time.Second)), longestWait))
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	argv := handler.Argv(shell.Local())
	hook := exec.CommandContext(ctx, argv[0], argv[1:]...)
	here, _ := os.Getwd()
	hook.Dir, hook.WaitDelay = cmp.Or(e.project, here), time.Second
	hook.Env = append(os.Environ(), "CLAUDE_PROJECT_DIR="+hook.Dir, session.RunVariable+"=")
	for _, s := range e.scopes {
		for name, value := range s.Env {
			hook.Env = append(hook.Env, name+"="+gjson.ParseBytes(value).String())
		}
	}
	payload := e.client.Setup.TrialCall(hookenv.TrialSession, hook.Dir, event, command)
	var stdout, stderr bytes.Buffer
	hook.Stdout, hook.Stderr, hook.Stdin = &stdout, &stderr, strings.NewReader(payload+"\n")
	switch err := hook.Run(); {
	case ctx.Err() != nil:
		return answer{}, fmt.Errorf("it does not answer within %v", limit)
	case hook.ProcessState == nil:
		return answer{}, fmt.Errorf("it cannot be started: %w", err)
	}
	return answer{hook.ProcessState.ExitCode(), stdout.String(), stderr.String()}, nil
}

func (e *Exam) checkVersion(handler handlers.Handler) {
	program := handler.Program()
	if handler.Args == nil {
		handler.Command += " --version"
	} else {
		handler.Args = []string{"--version"}
	}
	got, _ := e.start(handler, "", "")
	if said := strings.TrimSpace(got.stdout); said != program+" "+version.Version {
		e.report(Failure, "versions",
			fmt.Sprintf("%s says %q, and hookgen is %s", program, said, version.Version),
			"install all four programs from one release")
	}
}
