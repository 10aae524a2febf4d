package pwsh

import (
	"slices"

	"example.com/hookkit/rules/internal/lang/pwsh/syntax"
	"example.com/hookkit/rules/internal/word"
)

// whereObject leaves a filter in the list of commands, so that what follows is known to get only some of the items.
func (r reader) whereObject(in invocation) {
	given, rest := bind(signatureOf("filterscript"), in.args)
	block := given["filterscript"].only().block
	if block != nil {
		r.runBlocksIn(given["filterscript"], in.input)
		in.args = rest
	}
	switch {
	case r.shell.Exact():
		r.cmdlet("where-object", in, nil)
	case in.input.known():
		r.write(in.input)
	case block != nil && len(block.End) == 1 && rest == nil:
		r.filter(block.End[0], in.input)
	default:
		r.cmdlet("where-object", in, nil)
	}
}

// filter lists a script block's condition in the form that has none, as in Where-Object Name -ne dist.
func (r reader) filter(condition syntax.Node, input value) {
	test, isBinary := unwrapped(condition).(*syntax.Binary)
	switch {
	case isBinary && test.Op == "-and":
		r.shell.Nest(func() { r.filter(test.Right, r.capture(func(r reader) { r.filter(test.Left, input) })) })
	case isBinary && test.Op == "-match" && isCurrentItem(test.Left) && isConstant(test.Right) && holdsLines(input):
		pattern := argument{name: "-Pattern", value: r.evaluate(test.Right), attached: true}
		r.cmdlet("select-string", invocation{[]argument{pattern}, input}, nil)
	default:
		r.cmdlet("where-object", invocation{r.comparison(unwrapped(condition)), input}, nil)
	}
}

// comparison returns the arguments for a test of one property against a constant, and none for any other.
func (r reader) comparison(condition syntax.Node) []argument {
	if property := propertyOfCurrentItem(condition); property != nil {
		return []argument{{value: r.evaluate(property)}}
	}
	test, isBinary := condition.(*syntax.Binary)
	if !isBinary {
		return nil
	}
	subject, op, other := test.Left, test.Op, test.Right
	switch op {
	case "-contains":
		subject, op, other = other, "-in", subject
	case "-notcontains":
		subject, op, other = other, "-notin", subject
	}
	property := propertyOfCurrentItem(subject)
	if property == nil || !isConstant(other) || !word.Listed("-eq -ne -in -notin -like -notlike -match -notmatch", op) {
		return nil
	}
	constant := r.evaluate(other)
	if !constant.known() {
		return nil
	}
	return []argument{{value: r.evaluate(property)}, {name: op}, {value: constant}}
}

// unwrapped returns what stands in parentheses.
func unwrapped(node syntax.Node) syntax.Node {
	if block, isBlock := node.(*syntax.Block); isBlock && len(block.Statements) == 1 {
		return unwrapped(block.Statements[0])
	}
	return node
}

func isCurrentItem(node syntax.Node) bool {
	variable, isVariable := node.(*syntax.Variable)
	return isVariable && keyOf(variable) == "_"
}

// propertyOfCurrentItem returns the name in $_.Name, or nil.
func propertyOfCurrentItem(node syntax.Node) syntax.Node {
	member, isMember := node.(*syntax.Member)
	if !isMember || member.Call || !isCurrentItem(member.Of) || !isConstant(member.Name) {
		return nil
	}
	return member.Name
}

// isConstant reports whether an expression runs nothing, and is the same for each item.
func isConstant(node syntax.Node) bool {
	switch node := unwrapped(node).(type) {
	case *syntax.String:
		return true
	case *syntax.Expandable:
		return areConstant(node.Parts)
	case *syntax.Variable:
		return !isCurrentItem(node) && !isFileItem(node)
	case *syntax.Array:
		return areConstant(node.Elements)
	case *syntax.Unary:
		return node.Op == "@" && isConstant(node.Value)
	}
	return false
}

func areConstant(nodes []syntax.Node) bool {
	return !slices.ContainsFunc(nodes, func(node syntax.Node) bool { return !isConstant(node) })
}
