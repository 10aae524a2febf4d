package scope

// A Protection says how a coding agent's hooks can be removed or switched off, so that the guard
// can object. Its strings are lists separated by white space, and in their patterns * stands for
// any text.
type Protection struct {
	// Homes are the folders that {home} stands for in a path.
	Homes string
	Files []ProtectedFile

	// Programs are the names under which the agent starts.
	Programs string
	// OffArguments are runs of arguments that switch its hooks off.
	// In one, a|b gives a choice and ... skips any number.
	OffArguments []string
	// OffVariables switch them off unless they are empty, 0 or false.
	OffVariables string
}

// A ProtectedFile may only be changed by a file tool or a patch, which must leave Hookkit's
// handlers as they are.
type ProtectedFile struct {
	// Paths start with {home}, {project}, ~, $VARIABLE or a slash. Their last part may be a pattern.
	Paths string
	// Forbidden settings may not be added, and Kept ones may not be changed. Both are patterns for
	// dotted.key=value.
	Forbidden, Kept string
	// Ordered means that a handler loses the agent's trust when it moves in the file.
	Ordered bool
	// Whole means that nothing in the file or folder may change.
	Whole bool
}
