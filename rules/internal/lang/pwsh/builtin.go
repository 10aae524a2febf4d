package pwsh

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/lang/pwsh/syntax"
	"example.com/hookkit/rules/internal/word"
)

// builtin returns the code for a cmdlet that works on the reader's own values, or nil.
func builtin(name string) func(reader, invocation) {
	switch name {
	case "write-output":
		return reader.writeOutput
	case "foreach-object":
		return reader.forEachObject
	case "where-object":
		return reader.whereObject
	case "invoke-expression":
		return reader.invokeExpression
	case "invoke-command":
		return reader.invokeCommand
	case "start-process":
		return reader.startProcess
	case "get-command":
		return reader.getCommand
	case "set-alias", "new-alias":
		return func(r reader, in invocation) { r.define("alias", in) }
	case "set-variable", "new-variable":
		return func(r reader, in invocation) { r.define("", in) }
	case "set-strictmode", "clear-host":
		return func(reader, invocation) {}
	}
	return locationBuiltin(name)
}

func (r reader) writeOutput(in invocation) {
	given, operands := r.parameters("inputobject -noenumerate", in.args)
	r.write(given["inputobject"])
	r.write(operands)
	r.write(in.input)
}

func (r reader) forEachObject(in invocation) {
	given, more := r.parameters("process -begin= -end= -parallel= -membername= -throttlelimit= -inputobject=", in.args)
	each, _ := firstGiven(given, "process parallel membername")
	if object, isGiven := given["inputobject"]; isGiven {
		in.input = r.likely(object)
	}
	if _, isParallel := given["parallel"]; isParallel || more.items != nil {
		r.shell.Gap("a form of ForEach-Object")
	}
	if len(each.items) == 1 && each.only().block == nil && each.known() {
		r.write(r.memberOfEach(in.input, each.name(), more))
		return
	}
	r.runEach(given["begin"])
	r.forEachInput(in.input, func(r reader) {
		r.runEach(each)
		r.runEach(more)
	})
	r.runEach(given["end"])
}

func (r reader) runEach(blocks value) {
	for _, it := range blocks.items {
		if it.block == nil {
			r.shell.Gap("a script block that is only known when it runs")
		} else {
			r.runHere(it.block, invocation{})
		}
	}
}

func (r reader) invokeExpression(in invocation) {
	given, _ := r.parameters("command", in.args)
	code, isGiven := given["command"]
	if !isGiven {
		code = in.input
	}
	for _, code := range code.choices() {
		r.evaluateText(code)
	}
}

func (r reader) evaluateText(code value) {
	if block := code.only().block; block != nil {
		code = text(r.restore(block.Source))
	}
	r.follow([]word.Word{word.Literal("invoke-expression")}, code, func(p interp.Process) {
		r.readFile(p, word.Literal(standardInput), invocation{}, reader.runHere)
	})
}

// invokeCommand runs a block with its arguments. On another machine that is only a guess at what it does.
func (r reader) invokeCommand(in invocation) {
	given, rest := bind(signatureOf("scriptblock -argumentlist= -args="), in.args)
	block := given["scriptblock"].only().block
	if block == nil || rest != nil {
		r.cmdlet("invoke-command", in, nil)
		return
	}
	args, _ := firstGiven(given, "argumentlist args")
	r.runApart(block, invocation{r.splat(args), in.input})
}

// startProcess joins the arguments with no quotes, as the cmdlet does.
func (r reader) startProcess(in invocation) {
	const signature = `filepath argumentlist -args= -workingdirectory= -verb= -windowstyle= -credential= -wait
		-nonewwindow -passthru -redirectstandardoutput= -redirectstandarderror= -redirectstandardinput=`
	r.shell.Gap("Start-Process")
	given, _ := r.parameters(signature, in.args)
	line, _ := firstGiven(given, "argumentlist args")
	program := given["filepath"].word()
	args := r.commandLine(line.word(), word.ProgramName(program))
	var redirects []word.Redirect
	for _, stream := range []string{"output", "error"} {
		if file, isGiven := given["redirectstandard"+stream]; isGiven {
			redirects = append(redirects, word.Redirect{Access: word.Overwrite, File: word.WindowsPath(file.word())})
		}
	}
	dir := r.variables[locationKey]
	if other, isGiven := given["workingdirectory"]; isGiven {
		dir = r.located(other)
	}
	if _, returnsProcess := given["passthru"]; returnsProcess {
		r.write(something(r.source))
	}
	r.out, r.shell = nil, r.shell.Silent()
	r.with(locationKey, dir, func() { r.program(program, invocation{args: args}, redirects) })
}

// getCommand gives the name, which & then runs.
func (r reader) getCommand(in invocation) {
	given, _ := bind(signatureOf("name"), in.args)
	if r.out == nil || r.shell.Exact() || r.testing {
		r.cmdlet("get-command", in, nil)
	} else {
		r.write(given["name"])
	}
}

// define sets an alias or a variable by its name.
func (r reader) define(drive string, in invocation) {
	r.shell.Gap("a variable or an alias that a cmdlet sets")
	given, _ := r.parameters("name value -scope= -option= -force", in.args)
	if !given["name"].known() {
		r.ranUnread = true
		return
	}
	v, isGiven := given["value"]
	if !isGiven {
		v = in.input
	}
	if _, hasScope := given["scope"]; hasScope && drive == "" {
		drive = "script"
	}
	r.assignVariable(&syntax.Variable{Scope: drive, Name: given["name"].name()}, v)
}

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

// The location and the stack of Push-Location are kept among the variables, under keys that no script can write.
const (
	locationKey = ":Location"
	stackKey    = ":Stack"

	pathParameters = "path -literalpath= -lp= "
	pathNames      = "path literalpath lp"
)

func locationBuiltin(name string) func(reader, invocation) {
	switch name {
	case "set-location":
		return reader.setLocation
	case "cd..", `cd\`, "cd~":
		return func(r reader, _ invocation) { r.changeTo(literal(name[len("cd"):]), false) }
	case "push-location":
		return reader.pushLocation
	case "pop-location":
		return reader.popLocation
	case "get-location":
		return reader.getLocation
	case "join-path":
		return reader.joinPath
	case "split-path":
		return reader.splitPath
	case "resolve-path", "convert-path":
		return reader.resolvePath
	}
	return nil
}

// paths returns the paths that a cmdlet gets by a parameter or from the pipeline.
func paths(given map[string]value, in invocation) value {
	if v, isGiven := firstGiven(given, pathNames); isGiven {
		return v
	}
	return in.input
}

func (r reader) setLocation(in invocation) {
	given, _ := r.parameters(pathParameters+"-passthru", in.args)
	target := paths(given, in)
	if len(given) == 0 && target.items == nil {
		target = literal("~")
	}
	onError, isGiven := firstGiven(given, "erroraction ea")
	if !isGiven {
		onError = r.variables["erroractionpreference"]
	}
	r.changeTo(target, r.mustSucceed || onError.name() == "stop")
}

// changeTo knows that the script goes on in the old place when the new one is missing.
func (r reader) changeTo(target value, stopsOnError bool) {
	if target.items == nil {
		return
	}
	before, after := r.variables[locationKey], r.located(target)
	isOtherProvider := strings.Index(target.word().Text, ":") > 1
	if isOtherProvider || word.Listed("- +", target.name()) || strings.ContainsAny(target.name(), "*?[") {
		after = something(r.source)
	}
	for _, dir := range after.words() {
		r.result("cd", dir)
		mayFail := dir.Known() && !r.shell.HasDirectory(dir)
		if mayGoOn := !stopsOnError || r.shell.Exact(); mayFail && mayGoOn {
			after = r.likely(r.either(after, before))
		}
	}
	r.set(locationKey, after)
}

// located returns paths as seen from the root.
func (r reader) located(files value) value {
	if files.shape == array && len(files.items) > 0 {
		files.shape = choice
	}
	return r.combine(r.variables[locationKey], files, func(dir, file value) value {
		here := word.Command{Dir: dir.word(), Backslashes: true}
		return text(r.shell.In(here.Path(r.fromHome(file.word()))).Directory())
	})
}

func (r reader) pushLocation(in invocation) {
	top := item{Word: word.Derived("$PWD"), kind: table, entries: []entry{
		{locationKey, r.variables[locationKey]}, {stackKey, r.variables[stackKey]},
	}}
	if r.set(stackKey, single(top)); in.args != nil || in.input.items != nil {
		r.setLocation(in)
	}
}

func (r reader) popLocation(in invocation) {
	r.parameters("-passthru", in.args)
	stack := r.variables[stackKey]
	if stack.items == nil {
		return
	}
	if stack.only().kind != table {
		r.set(locationKey, something("$PWD"))
	}
	for _, e := range stack.only().entries {
		r.set(e.key, e.value)
	}
}

func (r reader) getLocation(in invocation) {
	r.parameters("", in.args)
	r.write(r.variables[locationKey])
}

// joinPath never starts at the root by mistake, since the cmdlet refuses an empty first part.
func (r reader) joinPath(in invocation) {
	given, more := r.parameters("path childpath -additionalchildpath= -resolve", in.args)
	joined := paths(given, in)
	if joined.word().Text == "" {
		joined = unknown(r.source)
	}
	parts := slices.Concat(given["additionalchildpath"].items, more.items)
	joined = r.below(joined.each(word.Word.NonEmpty), given["childpath"])
	for _, part := range parts {
		joined = r.below(joined, single(part))
	}
	if _, resolves := given["resolve"]; resolves {
		r.shell.Gap("Join-Path -Resolve")
	}
	r.write(joined)
}

func (r reader) below(dirs, name value) value {
	if name.shape == array {
		name = r.likely(text(word.Join("/", name.words()...)))
	}
	return r.combine(dirs, name, func(dirs, name value) value {
		return dirs.each(func(dir word.Word) word.Word {
			r.spendOn(name)
			rest := name.word()
			return word.Join("/", dir.TrimRight(`/\`), rest.Tail(len(rest.Text)-len(strings.TrimLeft(rest.Text, `/\`))))
		})
	})
}

func (r reader) splitPath(in invocation) {
	const parts = "-parent -leaf -leafbase -extension -qualifier -noqualifier -isabsolute"
	given, _ := r.parameters(pathParameters+parts, in.args)
	files := paths(given, in)
	if _, isOther := firstGiven(given, "leafbase extension qualifier noqualifier isabsolute"); isOther {
		r.write(something(r.source, files))
	} else if _, isLeaf := given["leaf"]; isLeaf {
		r.write(r.likely(files.each(leaf)))
	} else {
		r.write(r.likely(files.each(parent)))
	}
}

func parent(file word.Word) word.Word {
	file = file.TrimRight(`/\`)
	cut := strings.LastIndexAny(file.Text, `/\`)
	if strings.Contains(file.Text[cut+1:], word.HoleMark) {
		return word.Derived(file.String(), file).NonEmpty()
	}
	if cut == 0 {
		cut++
	}
	return file.Slice(0, max(0, cut))
}

func leaf(file word.Word) word.Word {
	if !file.Known() {
		return word.Derived(file.String(), file).NonEmpty()
	}
	return word.Literal(path.Base(strings.ReplaceAll(file.Text, `\`, "/")))
}

func (r reader) resolvePath(in invocation) {
	given, _ := r.parameters(pathParameters+"-relative", in.args)
	files := paths(given, in)
	r.result("test-path", r.cmdletWords([]argument{{value: files}})...)
	r.write(r.likely(r.located(files.each(word.Word.NonEmpty))))
}
