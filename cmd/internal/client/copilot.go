package client

// Copilot describes Copilot CLI.
var Copilot = Client{
	Name:  "copilot",
	Title: "Copilot CLI",
}
