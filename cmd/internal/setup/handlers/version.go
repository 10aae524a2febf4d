package handlers

import (
	"context"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// A ClientVersion is a version of Claude Code. It is nil when unknown.
type ClientVersion []int

// ParseClientVersion reads a version such as 2.1.358 from the start of text.
func ParseClientVersion(text string) (ClientVersion, error) {
	v := make(ClientVersion, 3)
	numbers := strings.TrimPrefix(strings.TrimSpace(text), "v")
	if _, err := fmt.Sscanf(numbers, "%d.%d.%d", &v[0], &v[1], &v[2]); err != nil {
		return nil, fmt.Errorf("%q is not a Claude Code version such as 2.1.358", text)
	}
	return v, nil
}

// AskClientVersion runs program --version.
func AskClientVersion(program string) ClientVersion {
	ctx, cancel := context.WithTimeout(context.Background(), 15*time.Second)
	defer cancel()
	client := exec.CommandContext(ctx, program, "--version")
	client.WaitDelay = time.Second
	output, _ := client.Output()
	version, _ := ParseClientVersion(string(output))
	return version
}

func (v ClientVersion) String() string {
	if v == nil {
		return "unknown"
	}
	return fmt.Sprintf("%d.%d.%d", v[0], v[1], v[2])
}

// Current is the oldest client known to have every event that the templates use.
var Current = ClientVersion{2, 1, 358}

// Before reports whether v is older than other, or unknown.
func (v ClientVersion) Before(other ClientVersion) bool { return slices.Compare(v, other) < 0 }

// newEvents are those at which a client before Current stops with a dialog, with what their lack
// costs.
var newEvents = [...]struct{ name, cost string }{
	{"PreSkillShellCommand", "inline shell commands in skills go unguarded"},
	{"Interrupt", "a turn that Esc ends is noticed only later"},
}

// HasNewEvents reports whether a client before Current would stop at a dialog over these settings.
func (s *Settings) HasNewEvents() bool {
	return (&Settings{Hooks: maps.Clone(s.Hooks)}).DropNewEvents() != ""
}

// FitTo removes the events that a client lacks, and returns a warning about what that costs, or "".
func (s *Settings) FitTo(client ClientVersion) string {
	if !client.Before(Current) || !s.HasNewEvents() {
		return ""
	}
	const warning = "the Claude Code version is %s: %s. For %s or later, pass --client-version"
	return fmt.Sprintf(warning, client, s.DropNewEvents(), Current)
}

// DropNewEvents removes the events that an older client lacks, and says what that costs.
func (s *Settings) DropNewEvents() string {
	var costs []string
	for _, event := range newEvents {
		if len(s.Hooks[event.name]) > 0 {
			delete(s.Hooks, event.name)
			costs = append(costs, fmt.Sprintf("%s is left out, so %s", event.name, event.cost))
		}
	}
	return strings.Join(costs, "; ")
}
