package hookenv

import (
	"cmp"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/host/proc"
	"example.com/hookkit/hookkit/secret"
)

// A caller is the agent that started this hook.
type caller struct {
	// known is set by --client or by the payload. The watchdog reads it too.
	known atomic.Pointer[client.Client]
	// other is nil for Claude Code. Any other agent may have inherited Claude Code's variables, which are not about it.
	other   *client.Client
	project string
}

func (c *caller) setName(name string) error {
	named := client.Named(name)
	if named == nil {
		return fmt.Errorf("the clients are %s", client.Names())
	}
	c.known.Store(named)
	return nil
}

func (c *caller) identify(payload string) *client.Client {
	if c.known.Load() == nil {
		c.known.Store(client.Recognise(payload))
	}
	return c.known.Load()
}

// Main runs a hook for whichever agent calls it. The handler gets Claude Code's events, and gives its replies.
func (f *Flags) Main(hook hookkit.Hook) {
	handle := hook.Handle
	hook.Handle = func(event *hookkit.Event) (hookkit.Reply, error) {
		if err := f.translate(event); err != nil {
			return hookkit.Reply{}, err
		}
		secret.Ambient = sync.OnceValue(func() secret.Known { return f.knownSecrets(event) })
		return handle(event)
	}
	hook.Rewrite = func(payload, output string, code int) (string, int) {
		caller := f.identify(payload)
		if output, code = caller.Answer(output, code); hook.Name == handlers.Guard {
			output = caller.WithPass(payload, output)
		}
		return output, code
	}
	hookkit.Main(hook)
}

func (c *caller) translate(event *hookkit.Event) (err error) {
	if event.PromptID != "" {
		c.known.CompareAndSwap(nil, &client.Claude) // which spares its calls a second look at the payload
	}
	if sender := c.identify(event.Raw); sender != &client.Claude {
		c.other = sender
		c.project, err = sender.Translate(event)
	}
	return err
}

// OtherClient returns the name of the agent that calls, or "" for Claude Code.
func (c *caller) OtherClient() string {
	if c.other == nil {
		return ""
	}
	return c.other.Name
}

// ProjectDir returns where the agent behind an event started.
func (c *caller) ProjectDir(event *hookkit.Event) string {
	return cmp.Or(c.project, os.Getenv("CLAUDE_PROJECT_DIR"), event.CWD)
}

// Process returns the agent's process, or the zero value when that is not known.
func (c *caller) Process() proc.ID {
	if c.other == nil {
		if pid := session.ClientPID(); pid > 0 {
			return proc.Identify(pid)
		}
		return proc.ID{}
	}
	// At most one shell stands between a client and its hook.
	pid := os.Getppid()
	for range 2 {
		info, _ := proc.Find(pid)
		if c.other.Protocol.RunsAs(info.Name) {
			return info.ID
		}
		pid = info.Parent
	}
	return proc.ID{}
}

// defaultName takes the end of another client's session id, since some start with the time.
func (c *caller) defaultName(event *hookkit.Event) string {
	if c.other == nil {
		return session.DefaultName(event)
	}
	return c.other.Name + "-" + cmp.Or(event.SessionID[max(0, len(event.SessionID)-8):], "unknown")
}
