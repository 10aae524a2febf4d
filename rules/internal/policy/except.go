package policy

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// An Exception lifts some rules for the commands or the tool calls that fit its pattern.
type Exception struct {
	Pattern
	// Rule is an id, a pack, or a pattern for ids.
	Rule, Reason string
	Path         string
	Line         int
}

// Covers reports whether the exception is about a rule.
func (e *Exception) Covers(id string) bool { return ActionEntry{Pattern: e.Rule}.covers(id) }

func (r *reader) exception(n *node) {
	e := Exception{Path: r.file.Path, Line: r.line(n.offset)}
	for _, entry := range r.table(n, "rule reason "+patternKeys) {
		switch entry.key {
		case "rule":
			e.Rule = r.string(entry)
		case "reason":
			e.Reason = r.string(entry)
		default:
			r.patternPart(&e.Pattern, entry)
		}
	}
	words, _ := splitPattern(e.Command)
	switch complaint := e.check(); {
	case e.Rule == "":
		r.problem(n.offset, `an exception needs a rule, such as "db.drop-database" or "db.*"`)
	case complaint != "":
		r.problem(n.offset, "the exception to "+e.Rule+" "+complaint)
	case slices.Contains(words, "&&"), slices.Contains(words, "||"):
		r.problem(n.offset, fmt.Sprintf("an exception is for one command, and %q has several", e.Command))
	default:
		r.file.Exceptions = append(r.file.Exceptions, e)
	}
}

// Spares reports whether the command, or one that runs it, is exactly what the exception names.
func (e *Exception) Spares(script *tool.Script, cmd *word.Command) bool {
	words, _ := splitPattern(e.Command)
	for ; cmd != nil && len(words) > 0; cmd = cmd.Parent {
		if script.Spend(2); cmd.Remote == nil && isPipeline(script, words, cmd) {
			return true
		}
	}
	return false
}

// isPipeline matches the last stage of a pattern against cmd, and those before it against what feeds cmd.
func isPipeline(script *tool.Script, words []string, cmd *word.Command) bool {
	last := len(words)
	for last > 0 && words[last-1] != "|" {
		last--
	}
	if !isExactly(script, words[last:], cmd) {
		return false
	}
	feeders := cmd.Stdin.Producers()
	return last == 0 || len(feeders) == 1 && isPipeline(script, words[:last-1], feeders[0])
}

func isExactly(script *tool.Script, words []string, cmd *word.Command) bool {
	settings, words := cutSettings(words)
	if len(words) == 0 || !isProgram(words[0], cmd) {
		return false
	}
	words = fromHome(words, script.Places.Home)
	if !isInFolder(script, words[0], cmd) || !hasSettings(settings, cmd, fitsStrictly) {
		return false
	}
	c := comparison{script: script, cmd: cmd, strict: true, open: slices.Contains(words[1:], "*")}
	isUnnamed := func(arg word.Word) bool {
		return !fitsStrictly("*", arg) && !slices.ContainsFunc(words, func(w string) bool { return c.fits(w, arg) })
	}
	if slices.ContainsFunc(cmd.Args, isUnnamed) || isAimedElsewhere(script, settings, cmd) {
		return false
	}
	return matchWords(words[1:], cmd.Args, c.fits) || c.matches(words[1:])
}

// isInFolder holds a program that the pattern gives by a path to that path, which may start in the project.
func isInFolder(script *tool.Script, program string, cmd *word.Command) bool {
	if !strings.Contains(program, "/") {
		return true
	}
	file := cmd.Path(cmd.Program)
	if !path.IsAbs(program) {
		program = script.Places.Checkout(path.Clean(file.Text)) + "/" + program
	}
	return file.Known() && word.MatchText(path.Clean(program), path.Clean(file.Text))
}

// isAimedElsewhere reports whether the call gives cmd a variable that picks its target, and the pattern does not.
func isAimedElsewhere(script *tool.Script, settings []string, cmd *word.Command) bool {
	const aiming = "HOST PORT URL URI DSN DATABASE SERVICE ENV PROFILE CONTEXT CONFIG PROJECT REGION WORKSPACE GIT_DIR"
	script.Spend(len(script.Call.Source) / 16)
	separates := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for name := range strings.FieldsFuncSeq(script.Call.Source, separates) {
		if cmd.Exported(name).Text == "" {
			continue
		}
		isInName := func(part string) bool { return strings.Contains(name, part) }
		aims := slices.ContainsFunc(strings.Fields(aiming), isInName)
		if aims && !slices.ContainsFunc(settings, func(s string) bool { return strings.HasPrefix(s, name+"=") }) {
			return true
		}
	}
	return false
}
