package compose

import (
	"slices"
	"time"

	"example.com/hookkit/cmd/internal/setup/handlers"
)

// arguments returns each program's flags. They are not variables, which a project's env could override.
func (r Request) arguments(permissions handlers.Permissions, ownDeny []string) map[string][]string {
	args := map[string][]string{}
	add := func(flag, value string, programs ...string) {
		for _, program := range programs {
			if value != "" {
				args[program] = append(args[program], flag, value)
			}
		}
	}
	add("--policy", r.Policy, handlers.Guard, handlers.Arbiter)
	add("--role", r.Role, handlers.Guard, handlers.Arbiter)
	add("--instance", r.Instance, handlers.Programs...)
	add("--state-dir", r.StateDir, handlers.Programs...)
	add("--run", r.Run, handlers.Programs...)
	add("--out", r.Outcome, handlers.Recorder)
	if r.Prompting.Patience() > 0 {
		add("--out", r.Outcome, handlers.Arbiter)
	}
	usersDeny := slices.DeleteFunc(permissions.Deny, func(entry string) bool { return slices.Contains(ownDeny, entry) })
	for _, list := range []struct {
		flag   string
		values []string
	}{
		{"--allow", permissions.Allow}, {"--ask", permissions.Ask}, {"--add-dir", permissions.AdditionalDirectories},
		{"--skip-scope", r.SkippedScopes},
		{"--deny", slices.Concat(ownDeny, usersDeny)},
	} {
		for _, value := range list.values {
			add(list.flag, value, handlers.Arbiter)
		}
	}
	if !r.AutoUntil.IsZero() {
		add("--auto-until", r.AutoUntil.UTC().Format(time.RFC3339), handlers.Arbiter)
		add("--auto-id", r.AutoID, handlers.Arbiter)
	}
	return args
}
