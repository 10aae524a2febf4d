package arbiter

import (
	"fmt"
	"slices"

	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/secret"
	"example.com/hookkit/rules/internal/tool"
)

// variables objects to a variable that changes what runs, or that may hold a secret.
func (x *Examination) variables() error {
	for _, set := range x.Exact.Assignments {
		if err := x.variable(set); err != nil {
			return err
		}
	}
	if i := slices.IndexFunc(x.Exact.Inherited, secret.IsVariable); i >= 0 {
		return fmt.Errorf("$%s may hold a secret", x.Exact.Inherited[i])
	}
	return nil
}

func (x *Examination) variable(set sh.Assignment) error {
	if x.tunesWork(set) {
		return nil
	}
	return tool.CheckVariable(set)
}
