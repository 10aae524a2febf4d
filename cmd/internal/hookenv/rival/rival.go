// Package rival keeps the arbiter from overriding the user's other hooks.
//
// Claude Code starts all PermissionRequest hooks together and takes the first decision. It also
// sends a call that a PreToolUse hook asked about to those hooks, where an allow runs it unasked.
// No other hook is ever run from here, since it would do its work twice.
package rival

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/shell"
	"example.com/hookkit/cmd/internal/terminal"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/host/proc"
	"example.com/hookkit/rules"
)

const (
	// patience leaves time to answer within the handler's timeout of 10 s.
	patience = 6 * time.Second
	// quietTime lets the client start a hook that is late, and read the answer of one that ended.
	quietTime = 300 * time.Millisecond
	// startSpread is how far apart the hooks of one event may start on a busy machine.
	startSpread = 2 * time.Second

	remedy = `; if it only notifies, give it "async": true`
)

// A Call is one that the arbiter is about to decide.
type Call struct {
	Event   *hookkit.Event
	Project string
	Policy  *rules.Policy
	// MergedEvents are those on which hookgen merged another hook into the --settings file.
	MergedEvents []string
	// Matches reports whether a permission rule, which is a hook's "if", may be about the call.
	Matches func(rule string) bool
}

// Yield lets the other hooks decide first. It returns nil once the arbiter can no longer override
// one, and otherwise the reason to abstain.
func (c Call) Yield() error {
	client := session.ClientPID()
	args := proc.Args(cmp.Or(client, os.Getppid()))
	sources := c.sources(args)
	if c.mayFollowAnAsk(args) {
		if asking := c.deciders(sources, hookkit.PreToolUse); len(asking) > 0 {
			return fmt.Errorf("a PreToolUse hook in %s may have asked about it", asking[0].source)
		}
	}
	racing := c.deciders(sources, hookkit.PermissionRequest)
	// An allow on PreToolUse would keep the request from being made.
	if len(racing) == 0 || c.Event.PermissionMode == "dontAsk" {
		return nil
	}
	self, _ := proc.Find(os.Getpid())
	canWatch := c.Event.Name == hookkit.PermissionRequest && isBelow(self, client)
	for _, hook := range racing {
		if !canWatch || !hook.isProcess {
			return fmt.Errorf("a PermissionRequest hook in %s may decide on it"+remedy, hook.source)
		}
	}
	if !awaitHooks(client, self) {
		return fmt.Errorf("a PermissionRequest hook in %s has not answered within %v"+remedy,
			racing[0].source, patience)
	}
	return nil
}

// mayFollowAnAsk rests on what the client is seen to do: after a hook's ask it suggests no rules,
// and under -p it refuses the call without a request, unless a program stands in for the person.
func (c Call) mayFollowAnAsk(args []string) bool {
	prints := slices.Contains(args, "-p") || slices.Contains(args, "--print")
	refusesAsks := prints && len(shell.FlagValues(args, "--permission-prompt-tool")) == 0
	return c.Event.Name == hookkit.PermissionRequest && !refusesAsks &&
		!gjson.Get(c.Event.Raw, "permission_suggestions").Exists()
}

// A decider is another hook that may answer the call.
type decider struct {
	source    string
	isProcess bool
}

func (c Call) deciders(sources []source, event hookkit.EventName) (found []decider) {
	for _, s := range sources {
		if slices.Contains(s.unread, string(event)) {
			found = append(found, decider{s.name, true})
		}
		for _, group := range s.hooks.Get(string(event)).Array() {
			for _, handler := range group.Get("hooks").Array() {
				if c.mayDecide(s, group.Get("matcher").Str, handler) {
					found = append(found, decider{s.name, handler.Get("type").Str == "command"})
				}
			}
		}
	}
	return found
}

func (c Call) mayDecide(s source, matcher string, entry gjson.Result) bool {
	handler := handlers.Handler{Command: entry.Get("command").Str}
	line := handler.Command
	if args := entry.Get("args"); args.Exists() {
		handler.Args = []string{}
		for _, arg := range args.Array() {
			handler.Args = append(handler.Args, arg.Str)
		}
		line = terminal.Quote(append([]string{handler.Command}, handler.Args...)...)
	}
	isAwaited := !entry.Get("async").Bool() && !entry.Get("asyncRewake").Bool()
	if handler.Program() != "" || !isAwaited || !maySelect(matcher, c.Event.Tool.Name) {
		return false
	}
	if rule := entry.Get("if").Str; rule != "" && !c.Matches(rule) {
		return false
	}
	isShell := entry.Get("type").Str == "command" && entry.Get("shell").Str != "powershell"
	line = strings.ReplaceAll(line, "${CLAUDE_PLUGIN_ROOT}", s.pluginRoot)
	return !isShell || entry.Get("onFailure").Str == "block" ||
		c.Policy.MayPrintDecision(line, c.Event.CWD)
}

// maySelect takes a matcher that Go cannot read to select any tool.
func maySelect(matcher, tool string) bool {
	selects, err := handlers.Selects(matcher, tool)
	selectsAsBash := tool == "Monitor" && maySelect(matcher, "Bash")
	return selects || err != nil || selectsAsBash
}

// isBelow reports whether the client started this process, by itself or through a shell.
func isBelow(self proc.Info, client int) bool {
	shell, _ := proc.Find(self.Parent)
	return client > 0 && (self.Parent == client || shell.Parent == client)
}

// awaitHooks reports whether the hooks that the client started beside this one end in time.
func awaitHooks(client int, self proc.Info) bool {
	start, lastSeen := time.Now(), time.Now()
	isRival := func(child proc.Info) bool {
		isSibling := child.Parent == client && child.PID != self.Parent
		return isSibling && child.StartTime().Sub(self.StartTime()).Abs() < startSpread &&
			isOtherHook(child)
	}
	for time.Since(start) < patience {
		lookedAt := time.Now()
		if live, err := proc.All(); err != nil || slices.ContainsFunc(live, isRival) {
			lastSeen = time.Now()
		} else if lookedAt.Sub(lastSeen) >= quietTime {
			return true
		}
		time.Sleep(quietTime / 6)
	}
	return false
}

// isOtherHook tells a hook from the client's other children: a Bash call has only the first of two
// variables, and an MCP server only the second. Arbiters must not wait for each other.
func isOtherHook(child proc.Info) bool {
	const project = "CLAUDE_PROJECT_DIR"
	environ := proc.Environ(child.PID)
	hasPID := slices.Contains(environ, "CLAUDE_PID="+strconv.Itoa(child.Parent))
	hasProject := slices.Contains(environ, project+"="+os.Getenv(project))
	isOurs := func(arg string) bool { return handlers.Handler{Command: arg}.Program() != "" }
	return hasPID == hasProject && child.Name != handlers.Arbiter &&
		!slices.ContainsFunc(proc.Args(child.PID), isOurs)
}
