package hookkit

import (
	"strings"

	"github.com/tidwall/gjson"
)

type decision string

const (
	allow decision = "allow"
	ask   decision = "ask"
	deny  decision = "deny"
)

// A Reply is a hook's answer. The zero value decides nothing.
type Reply struct {
	decision  decision
	reason    string
	warning   string
	input     string
	output    string
	context   string
	exitsZero bool
	await     *func() Reply // a pointer, so that replies stay comparable
}

// Block refuses a tool call or a prompt and tells the model why. On Stop it
// makes the model continue.
func Block(reason string) Reply { return Reply{decision: deny, reason: reason} }

// Deny is Block with exit code 0, for a PermissionRequest, where only the JSON counts.
func Deny(reason string) Reply { return Reply{decision: deny, reason: reason, exitsZero: true} }

// Await stands for the reply that wait returns.
// [Hook.Timeout] does not apply to wait, so that it can wait for a person.
func Await(wait func() Reply) Reply { return Reply{await: &wait} }

// WithInput returns the reply with a JSON object in the place of the tool's input. It applies to
// allowing a PermissionRequest, and is how a question is answered or a plan approved.
func (r Reply) WithInput(object string) Reply {
	r.input = object
	return r
}

// WithOutput returns the reply with JSON in the place of the tool's response, whose shape it must
// have. It applies to PostToolUse, and is what the model then reads.
func (r Reply) WithOutput(response string) Reply {
	r.output = response
	return r
}

// WithContext returns the reply with one more line for the model to read after a tool call.
func (r Reply) WithContext(text string) Reply {
	r.context = strings.TrimSpace(r.context + "\n" + text)
	return r
}

// Ask puts a tool call to a person. Only PreToolUse and PreSkillShellCommand can ask.
func Ask(reason string) Reply { return Reply{decision: ask, reason: reason} }

// Allow approves a tool call without a dialog.
func Allow(reason string) Reply { return Reply{decision: allow, reason: reason} }

// WithWarning returns the reply with one more line shown to the user.
func (r Reply) WithWarning(text string) Reply {
	r.warning = strings.TrimSpace(r.warning + "\n" + text)
	return r
}

// encode returns the JSON for stdout, or "" when there is nothing to say.
func (r Reply) encode(event EventName) string {
	var members []string
	if decided := r.decisionMembers(event); decided != "" {
		members = append(members, decided)
	}
	if r.warning != "" {
		members = append(members, `"systemMessage":`+quote(r.warning))
	}
	if members == nil {
		return ""
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (r Reply) decisionMembers(event EventName) string {
	if r.decision == "" && r.output == "" && r.context == "" {
		return ""
	}
	if event == "" {
		event = PreToolUse
	}
	specific := `"hookSpecificOutput":{"hookEventName":` + quote(string(event))
	switch {
	case r.decision == "":
		if r.output != "" {
			specific += `,"updatedToolOutput":` + r.output
		}
		if r.context != "" {
			specific += `,"additionalContext":` + quote(r.context)
		}
		return specific + "}"
	case event == PreToolUse || event == PreSkillShellCommand:
		return specific + `,"permissionDecision":"` + string(r.decision) +
			`","permissionDecisionReason":` + quote(r.reason) + "}"
	case event == PermissionRequest && r.decision == allow && r.input != "":
		return specific + `,"decision":{"behavior":"allow","updatedInput":` + r.input + "}}"
	case event == PermissionRequest && r.decision == allow:
		return specific + `,"decision":{"behavior":"allow"}}`
	case event == PermissionRequest && r.decision == deny:
		return specific + `,"decision":{"behavior":"deny","message":` + quote(r.reason) + "}}"
	case r.decision == deny:
		return `"decision":"block","reason":` + quote(r.reason)
	}
	return ""
}

func quote(text string) string { return string(gjson.AppendJSONString(nil, text)) }
