package handlers

import (
	"context"
	"fmt"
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

// newEvents returns the events at which a client before Current stops with a dialog, and what their lack costs.
func newEvents() []struct{ name, cost string } {
	return []struct{ name, cost string }{
		{"PreSkillShellCommand", "inline shell commands in skills go unguarded"},
		{"Interrupt", "a turn that Esc ends is noticed only later"},
	}
}

// HasNewEvents reports whether a client before Current would stop at a dialog over these settings.
func (s *Settings) HasNewEvents() bool {
	for _, event := range newEvents() {
		if len(s.Hooks[event.name]) > 0 {
			return true
		}
	}
	return false
}

// FitTo removes the events that a client lacks, and returns a warning about what that costs, or "".
func (s *Settings) FitTo(client ClientVersion) string {
	if !client.Before(Current) || !s.HasNewEvents() {
		return ""
	}
	return fmt.Sprintf("the Claude Code version is %s: %s. For %s or later, pass --client-version",
		client, s.dropNewEvents(), Current)
}

// FitToTeam is FitTo for a file that clients of any version read.
func (s *Settings) FitToTeam() string {
	if !s.HasNewEvents() {
		return ""
	}
	return "a teammate's Claude Code may be older: " + s.dropNewEvents() +
		". Your own hookgen install adds what is missing"
}

func (s *Settings) dropNewEvents() string {
	var costs []string
	for _, event := range newEvents() {
		if s.Hooks[event.name] != nil {
			delete(s.Hooks, event.name)
			costs = append(costs, fmt.Sprintf("%s is left out, so %s", event.name, event.cost))
		}
	}
	return strings.Join(costs, "; ")
}
