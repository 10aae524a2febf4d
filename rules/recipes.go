package rules

import (
	"strings"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/machine"
)

// A Recipe names a script, or one task in a file of tasks.
type Recipe struct{ File, Task string }

// Recipes returns the text of each script and task that a call runs. A task's includes the
// variables that it uses.
func (p *Policy) Recipes(event *hookkit.Event) map[Recipe]string {
	recipes := map[Recipe]string{}
	script, err := p.analyze(event, false)
	if err != nil {
		return recipes
	}
	for _, cmd := range script.Commands {
		if origin := cmd.Origin; origin != nil {
			text := origin.Text + strings.Join(origin.Variables, "\n")
			recipes[Recipe{machine.Native(origin.File), origin.Task}] = text
		}
	}
	return recipes
}
