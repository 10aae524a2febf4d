// Package task reads the files of task runners, and tells which recipes a request would run.
//
// It runs nothing and does no I/O: a [Host] supplies the files. A value that only a run
// would give is [Unknown], never empty. Any text is accepted, and the work on it is limited.
package task

import (
	"path"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/rules/internal/word"
)

// Unknown stands in a text for a stretch that is not known, and not empty.
const Unknown = word.HoleMark

// A Host answers for the machine. Paths are absolute.
type Host interface {
	// Read reports whether a file exists. One that cannot be read has no Path.
	Read(name string) (File, bool)
	Modified(name string) (time.Time, bool)
	Glob(pattern string) []string
	Getenv(name string) (string, bool)
}

// A File is a text and its real path.
type File struct{ Path, Text string }

// A Request is what a command line asks of a runner.
type Request struct {
	Host Host
	// Dir is where the runner starts, and Files are those that it is told to read.
	Dir   string
	Files []string
	// WorkDir replaces the directory in which recipes run.
	WorkDir string
	// Tasks are the names asked for. For just and mise, each is followed by its arguments.
	Tasks []string
	// Variables are NAME=value, and Args the words after "--".
	Variables, Args []string
	// Alone leaves out dependencies, and pre and post scripts.
	Alone bool
	// Workspaces selects packages by name or path in place of the nearest one, and Root adds the one above them.
	Workspaces []string
	Root       bool
	// Projects are those of Nx that it names.
	Projects []string
	// Work is how much may still be done, in bytes of text. It is counted down.
	Work *int
}

// A Recipe is one task that would run.
type Recipe struct {
	Definition
	Name string
	// Variables are the definitions in its file from which it takes text.
	Variables []string
	Dir       string
	Env       []string // NAME=value
	Steps     []Step
}

// A Definition is a part of a file, exactly as the file has it.
type Definition struct {
	File, Text string
	Line       int
}

// A Step is source for a shell of its own, or a program that starts with #!.
type Step struct {
	Source string
	Line   int
	// Params are its positional parameters.
	Params []string
}

// A Reader follows a request through the files of one runner.
type Reader func(*Plan)

// A Plan is a request that is being followed.
type Plan struct {
	Request
	recipes []Recipe
	depth   int
	// used holds the variables that were expanded since the last recipe.
	used []Definition
}

// A stop ends the reading early, by panic.
type stop uint8

const (
	overLimit stop = iota
	runnerFails
)

const maxDepth = 100

// Recipes returns what a request would run, in order. It is not complete when it met a limit.
func Recipes(read Reader, request Request) (recipes []Recipe, complete bool) {
	p := &Plan{Request: request}
	defer func() {
		cause := recover()
		if _, stopped := cause.(stop); cause != nil && !stopped {
			panic(cause)
		}
		recipes, complete = p.recipes, cause != overLimit
	}()
	read(p)
	return p.recipes, true
}

func (p *Plan) spend(bytes int) {
	const overhead = 16
	if *p.Work -= bytes + overhead; *p.Work < 0 {
		panic(overLimit)
	}
}

func (p *Plan) enter() {
	if p.spend(0); p.depth >= maxDepth {
		panic(overLimit)
	}
	p.depth++
}

func (p *Plan) leave() { p.depth-- }

// replace is strings.ReplaceAll, paid for before the text grows.
func (p *Plan) replace(text, old, with string) string {
	p.spend(len(text) + strings.Count(text, old)*len(with))
	return strings.ReplaceAll(text, old, with)
}

// fileWork is the cost of asking the host about a file.
const fileWork = 500

func (p *Plan) read(name string) (File, bool) {
	file, exists := p.Host.Read(name)
	p.spend(fileWork + len(file.Text))
	return file, exists
}

func (p *Plan) glob(pattern string) []string {
	names := p.Host.Glob(pattern)
	p.spend(fileWork * (4 + len(names)))
	return names
}

// first reads the first of some names that exists in a directory.
func (p *Plan) first(dir, names string) (File, bool) {
	for name := range strings.FieldsSeq(names) {
		if file, exists := p.read(path.Join(dir, name)); exists {
			return file, true
		}
	}
	return File{}, false
}

// nearest reads the file that the request names, or else the first of some names on the way up.
func (p *Plan) nearest(names string) (file File, dir string) {
	if len(p.Files) > 0 {
		name := under(p.Dir, p.Files[0])
		file, _ = p.read(name)
		return file, path.Dir(name)
	}
	for _, dir = range word.Upward(p.Dir) {
		if file, exists := p.first(dir, names); exists {
			return file, dir
		}
	}
	return File{}, p.Dir
}

func (p *Plan) add(recipe Recipe) {
	for _, variable := range p.used {
		if variable.File == recipe.File {
			recipe.Variables = append(recipe.Variables, variable.Text)
		}
	}
	slices.Sort(recipe.Variables)
	recipe.Variables = slices.Compact(recipe.Variables)
	if p.used = nil; len(recipe.Steps) > 0 {
		p.spend(len(recipe.Text))
		p.recipes = append(p.recipes, recipe)
	}
}

// addProgram adds a recipe whose definition is a whole file.
func (p *Plan) addProgram(file File, name, dir string, steps ...Step) {
	p.add(Recipe{Definition: p.part(file, 0, len(file.Text)), Name: name, Dir: dir, Steps: steps})
}

// including returns a list of names with those of some others that it lacks.
func (p *Plan) including(names []string, others ...string) []string {
	for _, name := range others {
		if p.spend(len(names)); !slices.Contains(names, name) {
			names = append(slices.Clip(names), name)
		}
	}
	return names
}

// capture notes a command whose output becomes a value, and returns that value.
func (p *Plan) capture(at Definition, dir, source string) string {
	if strings.TrimSpace(source) == "pwd" {
		return dir
	}
	step := Step{Source: "output=$( " + source + "\n)", Line: at.Line}
	p.recipes = append(p.recipes, Recipe{Definition: at, Name: "a variable", Dir: dir, Steps: []Step{step}})
	return Unknown
}

// part returns the definition that lies between two offsets.
func (p *Plan) part(f File, from, to int) Definition {
	p.spend(from / 64)
	return Definition{File: f.Path, Text: strings.TrimRight(f.Text[from:to], " \t\n"), Line: f.lineAt(from)}
}

func (f File) lineAt(offset int) int { return 1 + strings.Count(f.Text[:offset], "\n") }

func under(dir, name string) string {
	if path.IsAbs(name) || strings.HasPrefix(name, Unknown) {
		return name
	}
	return path.Join(dir, name)
}

func isKnown(text string) bool { return !strings.Contains(text, Unknown) }

// quoted returns words as shell source.
func quoted(words ...string) string {
	parts := make([]string, len(words))
	for i, text := range words {
		parts[i] = word.Quote(text)
	}
	return strings.Join(parts, " ")
}

// firstWord splits off the text before the first blank.
func firstWord(text string) (first, rest string) {
	text = strings.TrimLeft(text, " \t")
	end := strings.IndexAny(text+" ", " \t")
	return text[:end], strings.TrimLeft(text[end:], " \t")
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// interpolate replaces each {{ … }} of a template.
func (p *Plan) interpolate(text string, value func(action string) string) string {
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "{{")
		action, after, closed := strings.Cut(rest, "}}")
		if !closed {
			return out.String() + text
		}
		filled := value(strings.Trim(action, " \t\n-"))
		p.spend(len(before) + len(action) + len(filled))
		out.WriteString(before + filled)
		text = after
	}
}
