package client

// Codex describes Codex.
var Codex = Client{
	Name:  "codex",
	Title: "Codex",
}
