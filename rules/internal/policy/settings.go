package policy

import (
	"fmt"

	"example.com/hookkit/hookkit/userfile"
)

// Settings is what the layers add up to, beside the actions.
type Settings struct {
	Writable, ProtectedBranches, NeverPush []string
	BlockUncommitted                       bool
	Retention                              Retention
	Exceptions                             []Exception

	ArbiterOff          bool
	ArbiterWork         bool
	Allow, DenyPatterns []string
	Readable            []string
	// WorkIsBarred means that a lock keeps a flag from choosing work mode.
	WorkIsBarred bool

	Role      string
	RoleWrite []string
	// RoleProblem says why the role is unknown or cannot be used, if so.
	RoleProblem string
}

// Settings returns what the layers add up to, within the organisation's locks.
func (s *Stack) Settings() Settings {
	all := s.joined()
	if len(s.Locked()) > 0 {
		s.holdToLocks(&all)
	}
	all.fillInstance(s.Instance)
	return all
}

// joined joins the lists; otherwise the later layer wins.
func (s *Stack) joined() Settings {
	all := Settings{Role: s.Role, Retention: Retention{defaultBytes, defaultAge}}
	defined := false
	for _, layer := range s.Layers {
		all.ProtectedBranches = append(all.ProtectedBranches, layer.ProtectedBranches...)
		all.NeverPush = append(all.NeverPush, layer.NeverPush...)
		all.DenyPatterns = append(all.DenyPatterns, layer.DenyPatterns...)
		all.BlockUncommitted = all.BlockUncommitted || layer.Uncommitted == "block"
		all.ArbiterOff = all.ArbiterOff || layer.ArbiterMode == "off"
		all.ArbiterWork = all.ArbiterWork && layer.ArbiterMode != "safe"
		all.Retention = all.Retention.under(layer.Retention, s.mayLoosen(layer))
		if s.mayLoosen(layer) {
			all.Writable, all.Allow = append(all.Writable, layer.Writable...), append(all.Allow, layer.Allow...)
			all.Readable = append(all.Readable, layer.Readable...)
			all.Exceptions = append(all.Exceptions, layer.Exceptions...)
			all.BlockUncommitted = all.BlockUncommitted && layer.Uncommitted != "rescue"
			all.ArbiterOff = all.ArbiterOff && !layer.turnsArbiterOn()
			all.ArbiterWork = all.ArbiterWork || layer.ArbiterMode == "work"
		}
		if role := s.roleIn(layer); role != nil {
			all.RoleWrite = append(all.RoleWrite, role.Write...)
			all.NeverPush = append(all.NeverPush, role.NeverPush...)
			defined = true
		}
	}
	if s.Role != "" && !defined {
		all.RoleProblem = s.whyUnknown()
	}
	return all
}

// ArbiterMode returns off, safe or work.
func (s Settings) ArbiterMode() string {
	switch {
	case s.ArbiterOff:
		return "off"
	case s.ArbiterWork:
		return "work"
	}
	return "safe"
}

func (s *Stack) whyUnknown() string {
	var names []string
	for _, layer := range s.Layers {
		for _, role := range layer.Roles {
			if role.Name == s.Role {
				const message = "the role %q is unknown until a person runs hookgen trust on %s, which defines it"
				return fmt.Sprintf(message, s.Role, layer.Path)
			}
			names = append(names, role.Name)
		}
	}
	if names == nil {
		return fmt.Sprintf("the role %q is unknown: no policy defines any role", s.Role)
	}
	return fmt.Sprintf("the role %q is unknown; the nearest is %q", s.Role, userfile.Nearest(s.Role, names))
}
