package syntax

// Node is a statement or an expression: a pointer to one of this file's types. PowerShell lets either stand for the
// other. An expression among statements writes its value, and a statement to the right of `=` gives what it writes.
// A Node is nil only where its field says so.
type Node interface{ node() }

// Block is a list of statements that runs where it stands. Parentheses and `$(…)` are Blocks too.
type Block struct{ Statements []Node }

// ScriptBlock is a whole script, a function's body or `{…}` as a value.
type ScriptBlock struct {
	Params []Param
	// Begin holds dynamicparam too, and the code in attributes, which are otherwise dropped.
	// End holds clean, and the statements of a script that has no named blocks.
	Begin, Process, End []Node
	Source              string // what stands between the braces
}

// Param is a declared parameter.
type Param struct {
	Name    string
	Type    string // as in Type.Name, or ""
	Default Node   // may be nil
}

// Function is a function, or a filter, whose statements are in Body.Process.
type Function struct {
	Name string
	Body *ScriptBlock
}

// Class is a class or an enum. Members has its methods as Functions and its properties' initial values.
type Class struct{ Members []Node }

// If is a statement or `a ? b : c`. Else is nil, a *Block, or an *If for elseif.
type If struct {
	Cond Node
	Then *Block
	Else Node
}

// Foreach is `foreach ($Var in In) Body`.
type Foreach struct {
	Var  *Variable
	In   Node
	Body *Block
}

// Loop is for, while or do. Init, Cond and Step may be nil; until is a Cond under "-not".
type Loop struct {
	Init, Cond, Step Node
	Body             *Block
	BodyFirst        bool
}

// Switch runs the cases that match each element of Value.
type Switch struct {
	Options []string // lower case and in full: "regex", "wildcard", "exact", "casesensitive", "file"
	Value   Node
	Cases   []Case
}

// Case is a clause of a Switch. Match is nil for default.
type Case struct {
	Match Node
	Body  *Block
}

// Try is try/catch/finally; Finally may be nil. A trap is a Try with an empty Body and one catch.
type Try struct {
	Body    *Block
	Catches []*Block
	Finally *Block
}

// Jump is "return", "throw", "exit", "break" or "continue". Value may be nil.
type Jump struct {
	Keyword string
	Value   Node
}

// Assign sets Target: a *Variable, *Member or *Index, perhaps in a *Cast, or an *Array of those.
type Assign struct {
	Target Node
	Op     string // "=", "+=", "-=", "*=", "/=", "%=" or "??="
	Value  Node
}

// Chain is `Left && Right` or `Left || Right`.
type Chain struct {
	Left  Node
	Op    string
	Right Node
}

// Pipeline has one or more stages. Every command is in one; an expression is only if it is piped or redirected.
type Pipeline struct {
	Stages []Stage
	Source string
	Offset int // of Source in the script
}

// Stage is a *Command or, in the first place only, an expression.
type Stage struct {
	Node      Node
	Redirects []Redirect
}

// Redirect is `2>> To`. To is nil for a merge such as `2>&1`.
type Redirect struct {
	Stream byte // '1' to '6', or '*'
	Append bool
	To     Node
}

// Command calls a cmdlet, function, program or script block.
type Command struct {
	Operator string // "", "&" or "."
	Name     Node
	Args     []Arg
	Source   string
	Offset   int // of Source in the script
}

// Arg is an operand (Value alone), `-Name` (Parameter alone) or `-Name:value` (both).
// `--` is a Parameter. What follows `--%` is one Verbatim operand, a *String, and the `--%` is dropped.
type Arg struct {
	Parameter string // as written, with a plain dash and no colon
	Value     Node
	Splat     bool // `@name`; Value is the *Variable
	Verbatim  bool
}

// String is literal text, with its quotes and escapes resolved. A number among a command's arguments is a Bare String.
type String struct {
	Value string
	Bare  bool // written without quotes
}

// Expandable is a string or a bare word that joins its Parts: *String, *Variable and *Block.
type Expandable struct{ Parts []Node }

// Number is a number in an expression, as written: 10, 0x1f, 1.5, 2kb.
type Number struct{ Text string }

// Variable is `$Name` or `$Scope:Name`; $true, $false and $null are variables too.
type Variable struct {
	Scope string // lower case: "", "env", "script", "global", "using"…
	Name  string // as written
}

// Array is `a, b`. `@(…)` is a Unary "@" of a *Block.
type Array struct{ Elements []Node }

// Hashtable is `@{…}`.
type Hashtable struct{ Entries []Entry }

// Entry is one pair of a Hashtable.
type Entry struct{ Key, Value Node }

// Type is `[Name]`, in lower case and without a leading "system.".
type Type struct{ Name string }

// Cast is `[Type]Value`.
type Cast struct {
	Type  string // as in Type.Name
	Value Node
}

// Member is `Of.Name` or `Of::Name`, and with Call `Of.Name(Args)`. A plain name is a *String, as written.
type Member struct {
	Of, Name     Node
	Static, Call bool
	Args         []Node
}

// Index is `Of[At]`.
type Index struct{ Of, At Node }

// Unary has the Op "-not" (also for `!`), "-bnot", "-", "+", "-split", "-join", "@", or "++" or "--" on either side.
type Unary struct {
	Op    string
	Value Node
}

// Binary has its Op in lower case with a plain dash: "+", "..", "??", "-eq", "-ireplace", "-f", "-and"…
type Binary struct {
	Left  Node
	Op    string
	Right Node
}

func (*Block) node()       {}
func (*ScriptBlock) node() {}
func (*Function) node()    {}
func (*Class) node()       {}
func (*If) node()          {}
func (*Foreach) node()     {}
func (*Loop) node()        {}
func (*Switch) node()      {}
func (*Try) node()         {}
func (*Jump) node()        {}
func (*Assign) node()      {}
func (*Chain) node()       {}
func (*Pipeline) node()    {}
func (*Command) node()     {}
func (*String) node()      {}
func (*Expandable) node()  {}
func (*Number) node()      {}
func (*Variable) node()    {}
func (*Array) node()       {}
func (*Hashtable) node()   {}
func (*Type) node()        {}
func (*Cast) node()        {}
func (*Member) node()      {}
func (*Index) node()       {}
func (*Unary) node()       {}
func (*Binary) node()      {}
