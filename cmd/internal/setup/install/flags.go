package install

import (
	"slices"
	"strings"

	"example.com/hookkit/cmd/internal/setup/handlers"
)

const unattendedFlag = "--unattended"

func isUnattendedFlag(arg string) bool { return arg == unattendedFlag }

// keptArguments returns the flags that the user has added to installed handlers, less those that are replaced.
func keptArguments(present handlers.Settings, template *handlers.Settings) map[string][]string {
	args := map[string][]string{}
	present.Each(func(event string, _ *handlers.Group, handler *handlers.Handler) {
		if isInstalled(event, *handler) {
			args[handler.Program()] = slices.DeleteFunc(slices.Clone(handler.Args), isUnattendedFlag)
		}
	})
	template.Each(func(_ string, _ *handlers.Group, handler *handlers.Handler) {
		if slices.Contains(handler.Args, "--arbiter") {
			args[handlers.Arbiter] = without("--arbiter", args[handlers.Arbiter])
		}
		if slices.Contains(handler.Args, "--on-prompt") {
			args[handlers.Arbiter] = without("--on-prompt", without("--prompt-timeout", args[handlers.Arbiter]))
		}
	})
	return args
}

func without(flag string, args []string) []string {
	args = slices.DeleteFunc(args, func(arg string) bool { return strings.HasPrefix(arg, flag+"=") })
	if i := slices.Index(args, flag); i >= 0 {
		return slices.Delete(args, i, min(i+2, len(args)))
	}
	return args
}

func isUnattended(template *handlers.Settings) (found bool) {
	template.Each(func(_ string, _ *handlers.Group, handler *handlers.Handler) {
		found = found || slices.Contains(handler.Args, unattendedFlag)
	})
	return found
}
