package policy

import (
	"fmt"
	"strings"
)

const instancePlaceholder = "{instance}"

// fillInstance puts the agent's name into the role's globs. A name that cannot stand there leaves no glob at all.
func (s *Settings) fillInstance(name string) {
	for i, glob := range s.RoleWrite {
		if !strings.Contains(glob, instancePlaceholder) {
			continue
		}
		if problem := checkInstance(name); problem != "" {
			s.RoleWrite = nil
			s.RoleProblem = fmt.Sprintf("the role %q uses %s, and %s", s.Role, instancePlaceholder, problem)
			return
		}
		s.RoleWrite[i] = strings.ReplaceAll(glob, instancePlaceholder, name)
	}
}

// checkInstance refuses what could widen a glob, or lead out of its folder.
func checkInstance(name string) string {
	switch {
	case name == "":
		return "no --instance is given"
	case strings.Trim(name, ".") == "", name[0] == '~', strings.ContainsAny(name, `/\*?[]{},`):
		return fmt.Sprintf("the instance's name %q is not a plain file name", name)
	}
	return ""
}
