package client

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/hookkit"
)

// A Protocol is how a client's payloads and replies differ from Claude Code's.
type Protocol struct {
	// process lists how the name of the client's process may start. Newer versions of Node.js call theirs MainThread.
	process string
	// Borrows means that it runs Claude Code's entries beside its own, so that one call may arrive several times.
	Borrows bool
	// asks means that it puts a hook's ask to a person, and refuses the call when there is none.
	asks bool

	// sent reports whether a payload is this client's. At most one client claims a payload.
	sent func(payload members) bool
	// events gives Claude Code's name for each of the client's, as OURS=THEIRS.
	events string
	// read corrects what [hookkit.Parse] made of a payload, after the event has been renamed.
	// It leaves the tool as the client spells it, and returns the folder in which the agent started.
	read func(payload members, event *hookkit.Event) (project string)
	// tools are the known ones. Any other keeps its name and input, and so gets a checkpoint.
	tools []tool
	// spell returns the output for exit code 0. Without it, the client gets Claude Code's output and exit code.
	spell func(r reply) string
	// decides is the key under which spell puts the decision.
	decides string
}

// RunsAs reports whether a process with that name, which has started a hook, is the client itself.
func (p *Protocol) RunsAs(name string) bool {
	starts := func(start string) bool { return strings.HasPrefix(name, start) }
	return slices.ContainsFunc(strings.Fields(p.process), starts)
}

// Recognise returns the client that sent a payload, which is Claude Code unless another's marks are on it.
func Recognise(payload string) *Client {
	if top := membersOf(payload); !top.has("prompt_id") {
		for _, c := range All() {
			if c.Protocol.sent != nil && c.Protocol.sent(top) {
				return c
			}
		}
	}
	return &Claude
}

// Translate rewrites another client's event as Claude Code would have sent it, but for Raw.
// It returns the folder in which the agent started.
func (c *Client) Translate(event *hookkit.Event) (project string, err error) {
	p := &c.Protocol
	for pair := range strings.FieldsSeq(p.events) {
		if ours, theirs, _ := strings.Cut(pair, "="); theirs == string(event.Name) {
			event.Name = hookkit.EventName(ours)
		}
	}
	project = p.read(membersOf(event.Raw), event)
	if event.CWD = cmp.Or(event.CWD, project); event.CWD == "" {
		event.CWD, _ = os.Getwd()
	}
	if !p.asks {
		event.PermissionMode = "dontAsk"
	}
	project = cmp.Or(project, event.CWD)
	if event.Tool.Name != "" {
		err = translateTool(p.tools, event)
	}
	return project, err
}

// failTurn makes the event the end of a turn that did not succeed.
func failTurn(event *hookkit.Event, kind, details string) {
	event.Name, event.Error, event.ErrorDetails = hookkit.StopFailure, kind, details
}

// Decision returns what this client finds decided in a hook's output before a tool call, or "".
func (c *Client) Decision(output string) string {
	return gjson.Get(output, cmp.Or(c.Protocol.decides, "hookSpecificOutput.permissionDecision")).Str
}

// A reply is what a hook has to say. Its decision is deny, ask or empty.
type reply struct{ decision, reason, warning string }

// Answer turns the output and the exit code that are meant for Claude Code into this client's.
func (c *Client) Answer(output string, code int) (string, int) {
	if c.Protocol.spell == nil {
		return output, code
	}
	said := gjson.Parse(output)
	r := reply{warning: said.Get("systemMessage").Str}
	if decided := said.Get("hookSpecificOutput"); listed("deny ask", decided.Get("permissionDecision").Str) {
		r.decision, r.reason = decided.Get("permissionDecision").Str, decided.Get("permissionDecisionReason").Str
	}
	spelled := c.Protocol.spell(r)
	if output != "" {
		spelled = cmp.Or(spelled, "{}")
	}
	return spelled, 0
}
