package rules

import "example.com/hookkit/hookkit"

// A Command is one that a tool call would run, with its variables and wrappers resolved.
type Command struct {
	// Args starts with the program. A part that is not known stands as it was written.
	Args   []string `json:"args"`
	Dir    string   `json:"dir"`
	Remote string   `json:"remote,omitempty"`
	// From is the way to a command that stands in a script or a task.
	From string `json:"from,omitempty"`
}

// Resolve returns the commands in a tool call, and what the analysis could not follow.
func (p *Policy) Resolve(event *hookkit.Event) (commands []Command, gaps []string, err error) {
	script, err := p.analyze(event, false)
	if err != nil {
		return nil, nil, err
	}
	for _, cmd := range script.Commands {
		if cmd.Program.Text == "" || !script.Possible(cmd) {
			continue
		}
		resolved := Command{Args: []string{cmd.Program.String()}, Dir: cmd.Dir.String()}
		resolved.From = chain(script.Places, cmd)
		for _, arg := range cmd.Args {
			resolved.Args = append(resolved.Args, arg.String())
		}
		if cmd.Remote != nil {
			resolved.Remote = cmd.Remote.Name
		}
		commands = append(commands, resolved)
	}
	return commands, script.Gaps, nil
}
