package client

// OpenCode describes OpenCode.
var OpenCode = Client{
	Name:  "opencode",
	Title: "OpenCode",
}
