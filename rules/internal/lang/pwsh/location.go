package pwsh

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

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
			r.weigh(name)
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
