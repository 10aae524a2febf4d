package client

import (
	"path"

	"example.com/hookkit/hookkit/scope"
)

// Protections returns what the guard protects of every client. One agent can start another, so all count in each.
func Protections() []scope.Protection {
	clients := All()
	list := make([]scope.Protection, len(clients))
	for i, c := range clients {
		home := c.Setup.Home
		list[i] = *c.Protection
		list[i].Homes = path.Join("~", home.Default, home.Below)
		if home.Variable != "" {
			list[i].Homes += " " + path.Join("$"+home.Variable, home.Below)
		}
	}
	return list
}
