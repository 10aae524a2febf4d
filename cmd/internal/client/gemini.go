package client

// Gemini describes Gemini CLI.
var Gemini = Client{
	Name:  "gemini",
	Title: "Gemini CLI",
}
