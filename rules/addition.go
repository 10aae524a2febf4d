package rules

import (
	"slices"

	"example.com/hookkit/rules/internal/policy"
)

// An Addition is one more entry for a policy file.
type Addition struct {
	// Rule is an entry for arbiter.allow or, with a Command, the id of the guard's rule to lift for that command.
	Rule, Command string
}

// Apply returns a policy file's content with the addition. Comments, line endings and a byte order mark stay.
// The path only names the file in errors.
func (a Addition) Apply(path string, content []byte) ([]byte, error) {
	if a.Command == "" {
		return policy.AddAllow(path, content, a.Rule)
	}
	return policy.AddException(path, content, a.Rule, a.Command)
}

// With returns the policy as it would be with an addition in force.
func (p *Policy) With(a Addition) (*Policy, error) {
	const name = "the addition"
	content, err := a.Apply(name, nil)
	if err != nil {
		return nil, err
	}
	with := *p
	with.stack.Layers = append(slices.Clip(p.stack.Layers), policy.Layer{File: policy.Parse(name, content)})
	with.settings = with.stack.Settings()
	return &with, nil
}
