package handlers

import (
	"os/exec"
	"slices"
	"strings"
)

// Starts reports whether the settings are sure to run a program, and wait for it, on an event about a tool or none.
func (s *Settings) Starts(program, event, tool string) bool {
	return slices.ContainsFunc(s.Hooks[event], func(group Group) bool {
		return group.selects(tool) && slices.ContainsFunc(group.Hooks, func(handler Handler) bool {
			isUnconditional := handler.If == "" && !handler.Async
			return handler.Program() == program && isUnconditional && handler.exists()
		})
	})
}

// selects understands the matchers that Hookkit writes, and takes any other pattern to select nothing.
func (g Group) selects(tool string) bool {
	if g.Matcher == "" || g.Matcher == "*" {
		return true
	}
	isMalformed := strings.ContainsAny(g.Matcher, `()[]\`)
	return tool != "" && !isMalformed && slices.ContainsFunc(strings.Split(g.Matcher, "|"), func(choice string) bool {
		prefix, isOpen := strings.CutSuffix(choice, ".*")
		if isOpen {
			return strings.HasPrefix(tool, prefix)
		}
		return choice == tool
	})
}

func (h Handler) exists() bool {
	_, err := exec.LookPath(h.executable())
	return err == nil
}
