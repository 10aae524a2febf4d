package hookkit_test

import (
	"fmt"
	"strings"

	"example.com/hookkit/hookkit"
)

// A whole hook: it keeps the agent's Edit tool out of vendor/.
func Example() {
	hookkit.Main(hookkit.Hook{
		Handle: func(event *hookkit.Event) (hookkit.Reply, error) {
			if event.Tool.Name == "Edit" && strings.Contains(event.Tool.Path, "/vendor/") {
				return hookkit.Block("vendor/ is generated. Run go mod vendor."), nil
			}
			return hookkit.Reply{}, nil
		},
	})
}

func ExampleParse() {
	event, err := hookkit.Parse(`{"hook_event_name": "PreToolUse",
		"tool_name": "Bash", "tool_input": {"command": "ls"}}`)
	if err != nil {
		panic(err)
	}
	fmt.Println(event.Name, event.Tool.ShellCommand())
	// Output: PreToolUse ls
}
