package pwsh

import (
	"example.com/hookkit/rules/internal/lang/pwsh/syntax"
	"example.com/hookkit/rules/internal/lang/sh"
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
	r.follow([]word.Word{word.Literal("invoke-expression")}, code, func(p sh.Process) {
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
	var args []argument
	for _, field := range splitCommandLine(line.word(), word.ProgramName(program) == "cmd") {
		args = append(args, argument{value: text(field), quoted: true})
	}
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
		r.borrowed = true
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
