// Package syntax parses PowerShell.
package syntax

import "errors"

// Parse returns the script's tree, which is never nil. With an error, it holds the statements that could be read.
func Parse(source string) (*ScriptBlock, error) {
	return &ScriptBlock{Source: source}, errors.ErrUnsupported
}
