package plugin

import (
	"maps"

	"example.com/hookkit/cmd/internal/setup/handlers"
)

const (
	rootVariable = "${CLAUDE_PLUGIN_ROOT}"
	hooksFile    = "./hooks/hooks.json"
	// An older client drops a whole file for one event that it lacks, so those events have a file to themselves.
	newerHooksFile = "./hooks/newer-events.json"
)

// hooks returns the default template's handlers: those for every client, and those for a current one.
func hooks() (common, newer handlers.Settings, err error) {
	template, err := handlers.Template("default")
	if err != nil {
		return common, newer, err
	}
	template.Each(func(_ string, _ *handlers.Group, handler *handlers.Handler) {
		handler.Command = rootVariable + "/" + programFolder + "/" + handler.Command
		handler.Args = append(handler.Args, "--plugin")
	})
	common.Hooks, newer.Hooks = maps.Clone(template.Hooks), template.Hooks
	common.FitTo(nil)
	maps.DeleteFunc(newer.Hooks, func(event string, _ []handlers.Group) bool { return common.Hooks[event] != nil })
	return common, newer, nil
}
