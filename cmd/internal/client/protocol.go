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
	// result is the path of a tool's result in a payload, with | between other spellings.
	result string
	// keepsResult means that no hook can change what the model reads of a result.
	keepsResult bool
	// spellAfter returns the output that gives the model another result, or more context, after a call.
	spellAfter func(r reply) string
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

// Result returns what a tool returned, and whether the client lets a hook replace it.
func (c *Client) Result(event *hookkit.Event) (result gjson.Result, isReplaceable bool) {
	if event.Name == hookkit.PostToolUseFailure {
		return gjson.Parse(quote(event.Error)), false
	}
	for path := range strings.SplitSeq(c.Protocol.result, "|") {
		if !result.Exists() {
			result = gjson.Get(event.Raw, path)
		}
	}
	return result, !c.Protocol.keepsResult
}

// WithPass completes a guard's answer that decides nothing. Cursor's reply on preToolUse needs a
// permission, or it may count as a failure and block. On its later events an "allow" would skip
// the user's prompt.
func (c *Client) WithPass(payload, output string) string {
	isRequired := c == &Cursor && gjson.Get(payload, "hook_event_name").Str == c.Setup.GuardEvent
	if !isRequired || c.Decision(output) != "" {
		return output
	}
	return c.Protocol.spell(reply{decision: "allow", warning: gjson.Get(output, "user_message").Str})
}

// A reply is what a hook has to say. Its decision is deny, ask or empty. The warning is for the
// person; the context, and the result in the place of the tool's own, are for the model.
type reply struct{ decision, reason, warning, context, result string }

// refusingResult is for the clients that can only refuse a result, and then give the model the reason.
func refusingResult(event string, r reply) string {
	if r.result != "" {
		// Gemini drops the context of a result that is refused.
		const lead = "The call ran. This is its result, with secrets masked:\n"
		reason := strings.TrimSuffix(lead+r.result+"\n"+r.context, "\n")
		return object("decision", "block", "reason", reason, "systemMessage", r.warning)
	}
	specific := object("hookEventName", event, "additionalContext", r.context)
	return withMember(object("systemMessage", r.warning), "hookSpecificOutput", specific)
}

// Answer turns the output and the exit code that are meant for Claude Code into this client's.
func (c *Client) Answer(output string, code int) (string, int) {
	if c == &Claude {
		return output, code
	}
	said := gjson.Get(output, "hookSpecificOutput")
	r := reply{
		warning: gjson.Get(output, "systemMessage").Str,
		context: said.Get("additionalContext").Str,
		result:  said.Get("updatedToolOutput").String(),
	}
	if r.context != "" || r.result != "" {
		return c.Protocol.spellAfter(r), 0
	} else if c.Protocol.spell == nil {
		return output, code
	}
	if decision := said.Get("permissionDecision").Str; listed("deny ask", decision) {
		r.decision, r.reason = decision, said.Get("permissionDecisionReason").Str
	}
	spelled := c.Protocol.spell(r)
	if output != "" {
		spelled = cmp.Or(spelled, "{}")
	}
	return spelled, 0
}
