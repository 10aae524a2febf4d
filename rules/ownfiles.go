package rules

import (
	"os"
	"path"
	"strings"

	"example.com/hookkit/hookkit/scope"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/guard/self"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
)

// ownFiles returns what the self pack protects, each by the path that names it and the one that it leads to.
func (p *Policy) ownFiles(places *place.Map) rule.OwnFiles {
	facts := machine.Remembering(places.Facts)
	locating := *places
	locating.Facts = facts
	own := rule.OwnFiles{Clients: self.Locate(&locating, p.options.Clients)}
	add := func(list *[]string, name string) {
		if name = machine.Inner(name); path.IsAbs(name) {
			named := path.Join(machine.RealPath(facts, path.Dir(name)), path.Base(name))
			*list = append(*list, named, machine.RealPath(facts, named))
		}
	}
	add(&own.Hookkit, organisationPath())
	add(&own.Hookkit, p.userPolicyPath())
	add(&own.Hookkit, p.projectPolicyPath())
	add(&own.Hookkit, p.options.StateDir)
	if p.options.PolicyFile != "" {
		add(&own.Hookkit, absolute(p.options.PolicyFile))
	}
	if program, err := os.Executable(); err == nil {
		suffix := ""
		if strings.HasSuffix(program, ".exe") {
			suffix = ".exe"
		}
		for _, name := range []string{"hook-guard", "hook-arbiter", "hook-recorder", "hookgen"} {
			own.Hookkit = append(own.Hookkit, path.Join(path.Dir(machine.Inner(program)), name+suffix))
		}
		// The client names the folder of the plugin that it started this program from.
		root, _ := facts.LookupEnv("CLAUDE_PLUGIN_ROOT")
		if root != "" && machine.Within(machine.RealPath(facts, machine.Inner(root)), machine.Inner(program)) {
			add(&own.Hookkit, root)
		}
	}
	for _, file := range scope.Files(facts, p.places.Project) {
		add(&own.Settings, file.Path)
	}
	return own
}
