package arbiter

import (
	"fmt"
	"slices"

	"example.com/hookkit/rules/internal/secret"
)

// variables objects to a variable that changes what runs, or that may hold a secret.
func (x *Examination) variables() error {
	if err := x.Exact.CheckVariables(); err != nil {
		return err
	}
	if i := slices.IndexFunc(x.Exact.Inherited, secret.IsVariable); i >= 0 {
		return fmt.Errorf("$%s may hold a secret", x.Exact.Inherited[i])
	}
	return nil
}
