// Package policy reads policy files, and lays them over the built-in rules.
//
// A mistake in a file never stops the reading: it becomes a [Problem] with its line, and the entry is left out.
// An untrusted layer can only tighten, and so can every layer while any has a problem.
package policy

import "fmt"

// A File is one policy file, less the entries that have a problem.
type File struct {
	Path string

	Actions           []ActionEntry
	Writable          []string
	ProtectedBranches []string
	NeverPush         []string
	Uncommitted       string
	Retention         Retention
	Rules             []OwnRule
	Exceptions        []Exception

	ArbiterMode  string
	Allow        []string
	Readable     []string
	DenyPatterns []string

	Roles []Role

	// Locked names the rules and keys that later layers cannot loosen.
	Locked []string
	// lines tells where each key stands, by its dotted name.
	lines map[string]int

	Problems []Problem
	// Unparsable means that it could not be read, or is not TOML.
	Unparsable bool
}

// An ActionEntry sets the action of a rule, or of those that a pattern such as k8s.* covers.
type ActionEntry struct {
	Pattern, Action string
	Line            int
}

// An OwnRule is a rule that a policy defines.
type OwnRule struct {
	Pattern
	ID, Reason, Instead, Action string
	Block, Pass                 []string
	Line                        int
}

// A Role is what one kind of agent may do.
type Role struct {
	Name      string
	Write     []string
	Actions   []ActionEntry
	NeverPush []string
}

// A Problem is a mistake in a policy file.
type Problem struct {
	Path    string
	Line    int
	Message string
}

func (p Problem) Error() string {
	if p.Line == 0 {
		return p.Path + ": " + p.Message
	}
	return fmt.Sprintf("%s:%d: %s", p.Path, p.Line, p.Message)
}
