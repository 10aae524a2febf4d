package pwsh

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/lang/pwsh/syntax"
	"example.com/hookkit/rules/internal/word"
)

// pipeline runs each stage to its end before the next.
func (r reader) pipeline(stages []syntax.Stage) {
	run := func(r reader) {
		var input value
		for _, stage := range stages[:len(stages)-1] {
			input = r.capture(func(r reader) { r.stage(stage, input) })
		}
		r.stage(stages[len(stages)-1], input)
	}
	if len(stages) > 1 && r.shell.Exact() {
		r.repeatedly(run) // the real stages take turns, so each sees what a later one sets
	} else {
		run(r)
	}
}

func (r reader) stage(stage syntax.Stage, input value) {
	node, isCommand := stage.Node.(*syntax.Command)
	if !isCommand {
		r.redirected(r.redirects(stage.Redirects), func(r reader) { r.run(stage.Node) })
		return
	}
	r = r.at(node.Source, node.Offset)
	programs := r.evaluate(node.Name)
	if programs.shape == array {
		programs = text(programs.word())
	}
	in := invocation{r.arguments(node.Args, word.ProgramName(programs.word())), input}
	redirects, run := r.redirects(stage.Redirects), runner(reader.runApart)
	if node.Operator == "." {
		run = reader.runHere
	}
	for _, program := range programs.items {
		r.command(program, in, redirects, run)
	}
}

func (r reader) command(program item, in invocation, redirects []word.Redirect, run runner) {
	targets := single(program)
	if alias, isAlias := r.variables["alias:"+targets.name()]; isAlias {
		targets = alias
	}
	name := resolve(targets.word().Text, in)
	if function, isFunction := r.variables["function:"+name]; isFunction && function.shape == choice {
		targets.items = slices.Concat(function.items, targets.items) // it may not have been defined
	} else if isFunction {
		targets = function
	} else if function, isFunction = r.variables["function:"+targets.name()]; isFunction {
		// A function is found after a built-in alias of its name, which only Windows may have. Both count.
		for _, it := range function.items {
			r.command(it, in, redirects, run)
		}
	}
	for _, target := range targets.items {
		switch own := builtin(name); {
		case target.block != nil:
			r.redirected(redirects, func(r reader) { run(r, target.block, in) })
		case own != nil:
			r.note(name, in)
			r.redirected(redirects, func(r reader) { own(r, in) })
		case IsFile(name):
			r.redirected(redirects, func(r reader) { r.script(r.fromHome(target.Word), in, run) })
		case isCmdlet(name):
			r.cmdlet(name, in, redirects)
		default:
			r.program(r.fromHome(target.Word), in, redirects)
		}
	}
}

// note tells the arbiter of a cmdlet that the reader runs by itself, since a rule of the user's may name it.
func (r reader) note(name string, in invocation) {
	if r.shell.Exact() {
		r.shell.Note(r.source, word.Argv(name, r.cmdletWords(in.args)...))
	}
}

// script lists a script file as a program that nothing describes, and runs its text.
func (r reader) script(file word.Word, in invocation, run runner) {
	r.follow(append([]word.Word{file}, r.programWords(in.args)...), value{}, func(p interp.Process) {
		r.readFile(p, p.Inner(file), in, run)
	})
}

// follow lists a command whose work the reader goes on with.
func (r reader) follow(argv []word.Word, input value, run func(interp.Process)) {
	r.out = nil // what it writes reaches the sink by itself
	r.invoke(interp.Invocation{Argv: argv, Runs: func(p interp.Process) {
		run(p)
		p.Wraps = false
	}}, input)
}

func (r reader) program(program word.Word, in invocation, redirects []word.Redirect) {
	for _, args := range r.variants(in.args) {
		argv := append([]word.Word{program}, r.programWords(args)...)
		r.invoke(interp.Invocation{Argv: argv, Redirects: redirects}, in.input)
	}
}

// shapers use a script block only to compute a column or a key.
const shapers = "select-object sort-object group-object measure-object format-table format-list format-wide"

func (r reader) cmdlet(name string, in invocation, redirects []word.Redirect) {
	args := slices.Clone(in.args)
	if name == "mkdir" {
		name, args = "new-item", append(args, argument{name: "-ItemType", value: literal("Directory"), attached: true})
	}
	r.ranUnread = r.ranUnread || word.Listed("import-module set-item", name)
	for i, arg := range args {
		r.runBlocksIn(arg.value, in.input)
		args[i].value.items = slices.Clone(arg.value.items)
		for j, it := range arg.value.items {
			if isFollowed(it) && word.Listed(shapers, name) {
				args[i].value.items[j] = item{Word: word.Literal("computed")}
			}
		}
	}
	for _, args := range r.variants(args) {
		argv := word.Argv(name, r.cmdletWords(args)...)
		r.invoke(interp.Invocation{Argv: argv, Redirects: redirects}, in.input)
	}
}

// isFollowed reports whether an item is a script block, or a table that holds nothing else that is unknown.
func isFollowed(it item) bool {
	isUnknown := func(e entry) bool { return !e.value.known() && e.value.only().block == nil }
	isKnownTable := it.kind == table && !slices.ContainsFunc(it.entries, isUnknown)
	return it.block != nil || isKnownTable
}

// result returns what a command writes.
func (r reader) result(name string, args ...word.Word) value {
	argv := word.Argv(name, args...)
	return r.capture(func(r reader) { r.invoke(interp.Invocation{Argv: argv}, value{}) })
}

// invoke hands a command to the shell, in each place where the script may stand.
func (r reader) invoke(in interp.Invocation, input value) {
	if in.Source = r.source; in.Source == "" {
		in.Source = word.Join(" ", in.Argv...).String()
	}
	r.spendOn(input)
	shell, _ := r.shell.Reading(input.stream()).Exporting(r.environment())
	for _, dir := range r.variables[locationKey].words() {
		here, run := shell.In(dir), func(p interp.Process) { p.Invoke(in) }
		switch {
		case r.out == nil:
			run(here)
		case neverSilent(in.Argv[0].Text):
			r.write(lines(here.Capture(run)).each(word.Word.NonEmpty))
		default:
			r.write(lines(here.Capture(run)))
		}
	}
}

func neverSilent(name string) bool {
	return strings.HasPrefix(name, "new-") || word.Listed("get-date get-random read-host", name)
}

// aliases has a line for each cmdlet: its name, and then PowerShell's own aliases for it.
const aliases = `add-content ac
clear-content clc
clear-host clear cls
compare-object compare diff
convert-path cvpa
copy-item copy cp cpi
export-csv epcsv
foreach-object % foreach
format-hex fhx
format-list fl
format-table ft
format-wide fw
get-alias gal
get-childitem dir gci ls
get-ciminstance gcim
get-command gcm
get-content cat gc type
get-item gi
get-itemproperty gp
get-location gl pwd
get-member gm
get-process gps ps
get-psdrive gdr
get-service gsv
get-unique gu
get-wmiobject gwmi
group-object group
import-csv ipcsv
import-module ipmo
invoke-command icm
invoke-expression iex
invoke-restmethod irm
invoke-webrequest iwr curl wget
measure-object measure
mkdir md
move-item mi move mv
new-alias nal
new-item ni
new-variable nv
out-host oh
pop-location popd
push-location pushd
remove-item del erase rd ri rm rmdir
rename-item ren rni
resolve-path rvpa
select-object select
select-string sls
set-alias sal
set-item si
set-location cd chdir sl
set-variable set sv
sort-object sort
start-job sajb
start-process saps start
start-sleep sleep
stop-process kill spps
tee-object tee
where-object ? where
write-output echo write`

// resolve returns the full name of a cmdlet, and any other name in lower case.
func resolve(written string, in invocation) string {
	name := strings.ToLower(written)
	if module, cmdlet, found := strings.Cut(name, `\`); found && strings.HasPrefix(module, "microsoft.powershell.") {
		return cmdlet
	}
	if names := Names(name); names != nil && !meansProgram(name, in) {
		return names[0]
	}
	return name
}

// Names returns the full name and then the aliases of the cmdlet that has this name in lower case, or nil.
func Names(name string) []string {
	for line := range strings.Lines(aliases) {
		if word.Listed(line, name) {
			return strings.Fields(line)
		}
	}
	return nil
}

// meansProgram tells by its arguments whether a name that is an alias only on Windows is used as on Unix.
func meansProgram(name string, in invocation) bool {
	hasParameter := func(matches func(string) bool) bool {
		return slices.ContainsFunc(in.args, func(arg argument) bool { return arg.name != "" && matches(arg.name) })
	}
	hasOperand := func(matches func(string) bool) bool {
		return slices.ContainsFunc(in.args, func(arg argument) bool {
			return arg.name == "" && matches(arg.value.word().Text)
		})
	}
	switch name {
	case "curl", "wget":
		return !hasParameter(func(p string) bool {
			return word.Listed("-uri -outfile -method -usebasicparsing", strings.ToLower(p))
		})
	case "diff":
		return !hasParameter(func(p string) bool { return len(p) > len("-Naur") })
	case "sort":
		if in.input.items == nil || hasOperand(func(s string) bool { return strings.ContainsAny(s, `./\_*?`) }) {
			return true
		}
	case "ps":
		if hasOperand(func(s string) bool { return strings.Trim(s, "auxewf") == "" }) {
			return true
		}
	case "ls", "cat", "cp", "mv", "rm", "rmdir", "kill", "tee":
	default:
		return false
	}
	return hasParameter(isUnixOption) || hasOperand(func(s string) bool { return strings.HasPrefix(s, "-") })
}

func isUnixOption(option string) bool {
	const parameters = ` -recurse -force -path -literalpath -lp -filter -include -exclude -name -file -directory -hidden
		-depth -tail -raw -totalcount -head -first -last -wait -encoding -destination -id -unique -descending -property
		-append -whatif -confirm -verbose -erroraction -ea -passthru -filepath -attributes -processname -top`
	isLetters := len(option) <= len("-rfvi") && !strings.Contains(parameters, strings.ToLower(option))
	return option == "-f" || isLetters
}

// isCmdlet tells Verb-Noun from a program such as docker-compose.
func isCmdlet(name string) bool {
	const verbs = `add clear compare compress convert convertfrom convertto copy disable dismount enable expand export
		foreach format get group import initialize install invoke join measure mount move new out publish read receive
		register remove rename reset resolve restart select send set sort split start stop tee test trace unblock
		uninstall unregister update wait where write`
	verb, noun, _ := strings.Cut(name, "-")
	isNoun := noun != "" && !strings.ContainsAny(noun, `-./\`+word.HoleMark)
	isVerbNoun := isNoun && word.Listed(verbs, verb)
	return name == "mkdir" || isVerbNoun
}

// An argument is an operand, -Name or -Name:value.
type argument struct {
	name     string // with its dash; empty for an operand
	value    value
	attached bool
	quoted   bool // a program gets it with no wildcard and no ~ expanded
	joined   bool // it is one string, whatever its holes hold
}

func (r reader) arguments(nodes []syntax.Arg, program string) (args []argument) {
	for _, node := range nodes {
		arg := argument{name: r.restore(node.Parameter).String(), value: r.evaluate(node.Value)}
		arg.attached = node.Parameter != "" && node.Value != nil
		switch written := node.Value.(type) {
		case *syntax.String:
			arg.quoted = !written.Bare
		case *syntax.Expandable:
			arg.joined = true
		}
		switch r.spendOn(arg.value); {
		case node.Splat:
			args = append(args, r.splat(arg.value)...)
		case node.Verbatim:
			r.shell.Gap("arguments after --%")
			args = append(args, r.commandLine(arg.value.word(), program)...)
		default:
			args = append(args, arg)
		}
	}
	return args
}

func (r reader) splat(v value) (args []argument) {
	if !v.known() && v.only().kind != table {
		r.shell.Gap("splatting of an unknown value")
	}
	for _, it := range v.items {
		switch it.kind {
		case table:
			for _, e := range it.entries {
				r.spendOn(e.value)
				name := "-" + strings.ReplaceAll(e.key, word.HoleMark, "…")
				args = append(args, argument{name: name, value: e.value, attached: true})
			}
		case parameterName:
			args = append(args, argument{name: it.Text})
		default:
			args = append(args, argument{value: single(it)})
		}
	}
	return args
}

// commandLine splits a line as the program that gets it will. cmd reads the quotes by itself.
func (r reader) commandLine(line word.Word, program string) (args []argument) {
	for _, field := range word.SplitQuoted(r.shell.Encode(line), " ", false) {
		if program != "cmd" {
			field = strings.ReplaceAll(field, `"`, "")
		}
		args = append(args, argument{value: text(r.shell.Decode(field)), quoted: true})
	}
	return args
}

// variants returns the lists of arguments that the choices among them make.
func (r reader) variants(args []argument) [][]argument {
	all := [][]argument{args}
	for i, arg := range args {
		if arg.value.shape != choice || len(all)*len(arg.value.items) > mostChoices {
			continue // the choices then stand side by side
		}
		var more [][]argument
		for _, variant := range all {
			for _, v := range arg.value.choices() {
				r.shell.Spend(len(variant))
				variant = slices.Clone(variant)
				variant[i].value = v
				more = append(more, variant)
			}
		}
		all = more
	}
	return all
}

// cmdletWords repeats a parameter for each item of an array.
func (r reader) cmdletWords(args []argument) (words []word.Word) {
	for i, arg := range args {
		follows := arg.name == "" && i > 0 && args[i-1].name != "" && !args[i-1].attached
		values := arg.value.words()
		switch {
		case arg.name != "" && !arg.attached:
			words = append(words, word.Literal(arg.name))
		case len(values) == 0 && arg.attached:
			values = boolean(false).words()
		case len(values) == 0 && follows:
			values = []word.Word{{}}
		}
		for n, w := range values {
			w = r.fromHome(w.Globbing("*?"))
			switch {
			case arg.attached:
				w = word.Join(":", word.Literal(arg.name), w)
			case getopt.IsParameter(w.Text):
				w = word.Join("", word.Literal("./"), w) // a string is never a parameter
			}
			if follows && n > 0 {
				words = append(words, word.Literal(args[i-1].name))
			}
			words = append(words, w)
		}
	}
	return words
}

func (r reader) programWords(args []argument) (words []word.Word) {
	for _, arg := range args {
		if arg.name != "" && !arg.attached {
			words = append(words, word.Literal(arg.name))
		}
		for _, it := range arg.value.items {
			w := it.Word
			switch {
			case arg.attached:
				w = word.Join(":", word.Literal(arg.name), w)
			case it.block != nil:
				w = r.likely(text(r.restore(it.block.Source))).word()
			case !arg.quoted:
				w = r.fromHome(w.Globbing("*?["))
				w.Splits = w.Only() != nil && !arg.joined
			}
			words = append(words, w)
		}
	}
	return words
}

func (r reader) fromHome(w word.Word) word.Word {
	if w.Text == "~" || strings.HasPrefix(w.Text, "~/") || strings.HasPrefix(w.Text, `~\`) {
		return word.Join("", r.home(), w.Tail(1))
	}
	return w
}
