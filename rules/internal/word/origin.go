package word

import "strings"

// An Origin is the script or the task in which a command stands.
type Origin struct {
	File string // a real path
	// Task is its name in a file of tasks, and empty for a whole file.
	Task string
	// Text is the script, or the task's definition, exactly as the file has it. It starts at Line.
	Text string
	Line int
	// Variables are the other definitions in the file from which a task takes text.
	Variables []string
	// Caller is the command that runs it.
	Caller *Command
}

// MayHold reports whether a command may be the origin's own, and not one that its caller handed in.
func (o *Origin) MayHold(cmd *Command) bool {
	if cmd.Name == "" || strings.Contains(strings.ToLower(o.Text), cmd.Name) {
		return true
	}
	for caller := o.Caller; caller != nil; caller = caller.Parent {
		if caller.Origin == nil && strings.Contains(strings.ToLower(caller.Source), cmd.Name) {
			return false
		}
	}
	return true
}
