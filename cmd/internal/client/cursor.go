package client

// Cursor describes Cursor.
var Cursor = Client{
	Name:  "cursor",
	Title: "Cursor",
}
