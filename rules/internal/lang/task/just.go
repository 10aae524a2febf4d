package task

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

const justfileNames = "justfile Justfile .justfile JUSTFILE"

// A justfile is a module with all that it imports.
type justfile struct {
	*Plan
	dir      string
	recipes  []*justRecipe
	vars     map[string]*justVar
	aliases  map[string]string
	settings map[string]tokens
	// modules holds, for each name, the paths at which its file may lie.
	modules map[string][]string
	started map[string]bool
}

type justVar struct {
	expression  tokens
	at          Definition
	value       string
	isEvaluated bool
	exports     bool
}

type justRecipe struct {
	Definition
	name       string
	attributes tokens
	// header holds the parameters, the colon and the dependencies.
	header tokens
	body   []string
	// bodyLine is the number of the body's first line.
	bodyLine int
}

// Just reads justfiles.
func Just(p *Plan) {
	file, dir := p.nearest(justfileNames)
	j := p.newJustfile(file, cmp.Or(p.WorkDir, dir))
	for _, variable := range p.Variables {
		if name, value, _ := strings.Cut(variable, "="); j.vars[name] != nil {
			j.vars[name].value, j.vars[name].isEvaluated = value, true
		}
	}
	for words := j.invoke(p.Tasks); len(words) > 0; {
		words = j.invoke(words)
	}
}

func (p *Plan) newJustfile(file File, dir string) *justfile {
	j := &justfile{
		Plan: p, dir: dir, vars: map[string]*justVar{}, aliases: map[string]string{}, settings: map[string]tokens{},
		modules: map[string][]string{}, started: map[string]bool{},
	}
	j.parse(file)
	return j
}

func (j *justfile) parse(file File) {
	j.enter()
	defer j.leave()
	var attributes tokens
	var imports []string
	for offset := 0; offset < len(file.Text); {
		start := offset
		line, length := tokenize(file.Text[offset:])
		offset += length
		exports := line.at(0) == "export" && line.at(2) == ":=" && line.take("export")
		here := path.Dir(file.Path)
		switch isRecipe := slices.Contains(line, ":"); {
		case len(line) == 0:
			continue
		case line[0] == "[":
			attributes = append(attributes, line...)
			continue
		case line.at(1) == ":=":
			j.vars[line[0]] = &justVar{expression: line[2:], at: j.part(file, start, offset), exports: exports}
		case isRecipe:
			recipe := &justRecipe{attributes: attributes}
			line.take("@")
			recipe.name, recipe.header = line.next(), line
			recipe.body, length = indentedLines(file.Text[offset:])
			recipe.Definition, recipe.bodyLine = j.part(file, start, offset+length), file.lineAt(offset)
			isForOthers := slices.Contains(attributes, "windows") && !slices.Contains(attributes, "unix") &&
				!slices.Contains(attributes, "linux") && !slices.Contains(attributes, "macos")
			if offset += length; !isForOthers {
				j.recipes = append(j.recipes, recipe)
			}
		case line.take("alias"):
			j.aliases[line.at(0)] = line.at(2)
		case line.take("set") && line.at(2) != "false":
			j.settings[line.at(0)] = line
		case line.take("import"):
			line.take("?")
			imports = append(imports, under(here, unquoteJust(line.at(0))))
		case line.take("mod"):
			line.take("?")
			j.modules[line.at(0)] = modulePaths(here, line.at(0), unquoteJust(line.at(1)))
		}
		attributes = nil
	}
	for _, name := range imports {
		imported, _ := j.read(name)
		j.parse(imported)
	}
}

func modulePaths(dir, name, given string) []string {
	file, folder := path.Join(dir, name+".just"), path.Join(dir, name)
	if given != "" {
		file, folder = under(dir, given), under(dir, given)
	}
	return []string{file, folder + "/mod.just", folder + "/justfile", folder + "/Justfile", folder + "/.justfile"}
}

// indentedLines returns the lines that lead a text and are blank or indented, and their length.
func indentedLines(text string) (lines []string, length int) {
	for line := range strings.Lines(text) {
		if indentOf(line) == 0 && line != "\n" {
			break
		}
		lines, length = append(lines, strings.TrimSuffix(line, "\n")), length+len(line)
	}
	return lines, length
}

// invoke follows the recipe that the first word names, and returns the words that it does not take.
func (j *justfile) invoke(words []string) []string {
	j.enter()
	defer j.leave()
	j.spend(8 * (len(j.recipes) + len(words)))
	if len(words) == 0 {
		isDefault := func(r *justRecipe) bool { return slices.Contains(r.attributes, "default") }
		if len(j.recipes) > 0 {
			j.run(j.recipes[max(0, slices.IndexFunc(j.recipes, isDefault))], nil)
		}
		return nil
	}
	name, inner, _ := strings.Cut(cmp.Or(j.aliases[words[0]], words[0]), "::")
	for _, candidate := range j.modules[name] {
		if file, _ := j.read(candidate); file.Path != "" {
			return j.newJustfile(file, path.Dir(candidate)).invoke(append(strings.Fields(inner), words[1:]...))
		}
	}
	if i := slices.IndexFunc(j.recipes, func(r *justRecipe) bool { return r.name == name }); i >= 0 {
		return j.run(j.recipes[i], words[1:])
	}
	return nil
}

func (j *justfile) run(r *justRecipe, words []string) (rest []string) {
	j.spend(len(r.Text))
	header := r.header
	e := &justScope{justfile: j, at: r.Definition, params: map[string]string{}}
	recipe := Recipe{Definition: r.Definition, Name: r.name, Dir: j.dirOf(r)}
	var positional []string
	for len(header) > 0 && !header.take(":") {
		mayBeEmpty := header.take("*")
		takesAll := mayBeEmpty || header.take("+")
		exports := header.take("$") || j.settings["export"] != nil
		name := header.next()
		count := min(1, len(words))
		if takesAll {
			count = len(words)
		}
		given := words[:count]
		if header.take("=") {
			if fallback := e.term(&header); count == 0 {
				given = []string{fallback}
			}
		} else if count == 0 && !mayBeEmpty {
			panic(runnerFails)
		}
		e.params[name], positional, words = strings.Join(given, " "), append(positional, given...), words[count:]
		if exports {
			recipe.Env = append(recipe.Env, name+"="+e.params[name])
		}
	}
	call := quoted(append([]string{r.name}, positional...)...)
	if j.started[call] {
		return words
	}
	j.started[call] = true
	e.dependencies(&header)
	for _, name := range slices.Sorted(maps.Keys(j.vars)) {
		if j.spend(0); j.vars[name].exports || j.settings["export"] != nil {
			recipe.Env = append(recipe.Env, name+"="+e.variable(name))
		}
	}
	if j.settings["positional-arguments"] == nil && !slices.Contains(r.attributes, "positional-arguments") {
		positional = nil
	}
	recipe.Steps = e.steps(r, positional)
	j.add(recipe)
	e.dependencies(&header)
	return words
}

func (j *justfile) dirOf(r *justRecipe) string {
	if slices.Contains(r.attributes, "no-cd") {
		return j.Dir
	}
	dir := under(j.dir, unquoteJust(j.settings["working-directory"].at(2)))
	if i := slices.Index(r.attributes, "working-directory"); i >= 0 {
		return under(dir, unquoteJust(r.attributes.at(i+2)))
	}
	return dir
}

// dependencies follows those up to the "&&" that stands for the recipe itself.
func (e *justScope) dependencies(header *tokens) {
	for len(*header) > 0 && !header.take("&&") {
		hasArguments := header.take("(")
		words := []string{header.next()}
		for hasArguments && len(*header) > 0 && !header.take(")") {
			words = append(words, e.expression(header))
		}
		if !e.Alone {
			e.invoke(words)
		}
	}
}

func (e *justScope) steps(r *justRecipe, params []string) (steps []Step) {
	fill := func(text string) string {
		const brace = "\x02"
		filled := e.interpolate(strings.ReplaceAll(text, "{{{{", brace), func(action string) string {
			expression, _ := tokenize(action)
			return e.expression(&expression)
		})
		return strings.ReplaceAll(filled, brace, "{{")
	}
	body := dedent(r.body)
	if i := slices.Index(r.attributes, "script"); i >= 0 {
		program := "sh"
		if r.attributes.at(i+1) == "(" {
			program = unquoteJust(r.attributes.at(i + 2))
		}
		return []Step{{Source: "#!/usr/bin/env " + program + "\n" + fill(body), Line: r.bodyLine - 1, Params: params}}
	}
	if strings.HasPrefix(body, "#!") {
		return []Step{{Source: fill(body), Line: r.bodyLine, Params: params}}
	}
	for _, line := range logicalLines(body) {
		if source := strings.TrimLeft(line.text, "@- \t"); source != "" && source[0] != '#' {
			steps = append(steps, Step{Source: fill(source), Line: r.bodyLine + line.number - 1, Params: params})
		}
	}
	return steps
}

// tokens is what is left of a justfile's line. A string keeps its quotes.
type tokens []string

func (t tokens) at(i int) string {
	if i < len(t) {
		return t[i]
	}
	return ""
}

func (t *tokens) next() string {
	token := t.at(0)
	*t = (*t)[min(1, len(*t)):]
	return token
}

func (t *tokens) take(token string) bool { return t.at(0) == token && t.next() != "" }

// tokenize reads a line, which brackets, strings and backslashes may carry on, and returns its length.
func tokenize(text string) (line tokens, end int) {
	for depth := 0; end < len(text); {
		rest := text[end:]
		length := 1
		switch c := rest[0]; {
		case c == '\n' && depth <= 0:
			return line, end + 1
		case c == '\n', c == ' ', c == '\t':
		case c == '\\':
			length = min(2, len(rest))
		case c == '#':
			comment, _, _ := strings.Cut(rest, "\n")
			length = len(comment)
		default:
			length = tokenLength(rest)
			line = append(line, rest[:length])
			depth += strings.Count("([{", rest[:1]) - strings.Count(")]}", rest[:1])
		}
		end += length
	}
	return line, end
}

func tokenLength(text string) int {
	if quote := quoteOf(text); quote != "" {
		for i := len(quote); i < len(text); i++ {
			if strings.HasPrefix(text[i:], quote) {
				return i + len(quote)
			} else if text[i] == '\\' && quote[0] == '"' {
				i++
			}
		}
		return len(text)
	}
	if length := word.NameLength(text, "_-"); length > 0 {
		for strings.HasPrefix(text[length:], "::") {
			length += 2 + word.NameLength(text[length+2:], "_-")
		}
		return length
	}
	if len(text) > 1 && slices.Contains([]string{":=", "==", "!=", "=~", "&&", "||"}, text[:2]) {
		return 2
	}
	return 1
}

func quoteOf(text string) string {
	for _, quote := range [...]string{`"""`, "'''", "```", `"`, "'", "`"} {
		if strings.HasPrefix(text, quote) {
			return quote
		}
	}
	return ""
}

func unquoteJust(token string) string {
	quote := quoteOf(token)
	if quote == `"` {
		text, _ := unquoteYAML(token)
		return text
	}
	return strings.TrimSuffix(strings.TrimPrefix(token, quote), quote)
}

// A justScope evaluates expressions in a recipe or in an assignment.
type justScope struct {
	*justfile
	at     Definition
	params map[string]string
}

func (e *justScope) variable(name string) string {
	if value, isParameter := e.params[name]; isParameter {
		return value
	}
	v := e.vars[name]
	if v == nil {
		return Unknown
	}
	if e.used = append(e.used, v.at); !v.isEvaluated {
		v.value, v.isEvaluated = Unknown, true // for one that refers to itself
		expression := v.expression
		v.value = (&justScope{justfile: e.justfile, at: v.at}).expression(&expression)
	}
	return v.value
}

func (e *justScope) expression(t *tokens) string {
	value := ""
	if t.at(0) != "/" {
		value = e.term(t)
	}
	for {
		switch e.spend(len(value)); {
		case t.take("+"):
			value += e.term(t)
		case t.take("/"):
			value += "/" + e.term(t)
		case t.take("||"):
			value = cmp.Or(value, e.term(t))
		default:
			return value
		}
	}
}

func (e *justScope) term(t *tokens) string {
	e.enter()
	defer e.leave()
	switch token := t.next(); {
	case token == "(", token == "{":
		defer t.next()
		return e.expression(t)
	case token == "if":
		return e.conditional(t)
	case strings.HasPrefix(token, "`"):
		return e.capture(e.at, e.dir, unquoteJust(token))
	case quoteOf(token) != "":
		return unquoteJust(token)
	case e.isFunction(token) && t.take("("):
		var args tokens
		for len(*t) > 0 && !t.take(")") {
			args = append(args, e.expression(t))
			t.take(",")
		}
		return e.call(token, args)
	default:
		return e.variable(token)
	}
}

func (e *justScope) isFunction(name string) bool {
	_, isParameter := e.params[name]
	return !isParameter && e.vars[name] == nil
}

func (e *justScope) conditional(t *tokens) string {
	left, operator, right := e.expression(t), t.next(), e.expression(t)
	then := e.term(t)
	t.take("else")
	otherwise := e.term(t)
	switch {
	case !isKnown(left + right), operator != "==" && operator != "!=":
		return Unknown
	case (left == right) == (operator == "=="):
		return then
	}
	return otherwise
}

func (e *justScope) call(function string, args tokens) string {
	switch strings.Replace(function, "_directory", "_dir", 1) {
	case "justfile_dir", "source_dir":
		return path.Dir(e.at.File)
	case "justfile":
		return e.at.File
	case "invocation_dir", "invocation_dir_native":
		return e.Dir
	case "just_executable":
		return "just"
	case "home_dir":
		return e.call("env", tokens{"HOME"})
	case "env", "env_var", "env_var_or_default":
		if value, isSet := e.Host.Getenv(args.at(0)); isSet {
			return value
		} else if len(args) > 1 {
			return args[1]
		}
	case "quote":
		return quoted(args.at(0))
	case "join":
		return path.Join(args...)
	case "absolute_path":
		return under(e.dir, args.at(0))
	case "shell":
		return e.capture(e.at, e.dir, args.at(0))
	}
	return Unknown
}
