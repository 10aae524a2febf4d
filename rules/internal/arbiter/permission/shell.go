package permission

import "example.com/hookkit/hookkit"

// A Shell is the name under which rules speak of commands.
type Shell string

// The shells.
const (
	Bash       Shell = "Bash"
	PowerShell Shell = "PowerShell"
)

// ShellOf returns the shell whose rules are about a call. Monitor's commands fall under Bash's.
func ShellOf(tool hookkit.Tool) Shell {
	if Shell(tool.Name) == PowerShell {
		return PowerShell
	}
	return Bash
}

// Rule returns the entry for a pattern.
func (s Shell) Rule(pattern string) string { return string(s) + "(" + pattern + ")" }
