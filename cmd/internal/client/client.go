// Package client describes the coding agents that run Hookkit's hooks, each in one file.
//
// The hooks think in Claude Code's events and tools. [Recognise] tells whose a payload is,
// [Client.Translate] puts it in those terms, and [Client.Answer] puts the reply in the client's.
// A block stays a block in every client, and no reply approves anything outside Claude Code.
package client

import (
	"slices"
	"strings"

	"example.com/hookkit/hookkit/scope"
)

// A Client is one coding agent.
type Client struct {
	Name  string // the value of --client
	Title string // as its maker writes it
	Setup *Setup
	// Protection has no Homes, which follow from Setup.
	Protection *scope.Protection

	Protocol Protocol
}

// All lists the clients.
func All() []*Client { return []*Client{&Claude, &Codex, &Gemini, &Copilot, &OpenCode, &Cursor} }

// Named returns the client with that name, or nil.
func Named(name string) *Client {
	for _, c := range All() {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// Names lists the values of --client for a message.
func Names() string {
	var names []string
	for _, c := range All() {
		names = append(names, c.Name)
	}
	return strings.Join(names, ", ")
}

// OffVariables lists the environment variables that turn every hook off.
func (c *Client) OffVariables() []string { return strings.Fields(c.Protection.OffVariables) }

func listed(list, word string) bool { return slices.Contains(strings.Fields(list), word) }
