package client

// Claude describes Claude Code.
var Claude = Client{
	Name:  "claude",
	Title: "Claude Code",
}
