// Package client describes the coding agents that run Hookkit's hooks, each in one file.
package client

// A Client is one coding agent.
type Client struct {
	Name  string // the value of --client
	Title string // as its maker writes it
	Setup *Setup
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
