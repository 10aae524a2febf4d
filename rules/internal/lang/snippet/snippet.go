// Package snippet finds the shell calls, deletes, writes and printed files in a short program, and
// writes them as shell source. It reads only literal arguments: a string that
// is printed, stored or matched stays data.
package snippet

import (
	"slices"
	"strings"
)

// A Language is one that an interpreter runs.
type Language uint8

// The languages.
const (
	Python Language = iota
	JavaScript
	Ruby
	Perl
	PHP
)

const (
	home = "\uFDD0" // a noncharacter, so no real text holds it
	// unknown stands for a computed value. As a path it is harmless.
	unknown = "/tmp/unknown"
)

// maxWork bounds the tokens, and the looks at them.
const maxWork = 1_000_000

func listed(list, word string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}

// calls lists, for one language, the functions that matter.
type calls struct {
	shell, deleteTree, deleteFile string
	// needs is the text without which a name as common as run or exec is something else.
	needs string
}

func callsOf(language Language) calls {
	return [...]calls{
		Python:     {"system popen run call check_call check_output Popen getoutput getstatusoutput", "rmtree", "os.remove os.unlink", "subprocess"},
		JavaScript: {"exec execSync spawn spawnSync execFile execFileSync execa", "rmSync rm rmdirSync rmdir removeSync emptyDirSync rimraf rimrafSync", "unlinkSync unlink", "child_process"},
		Ruby:       {"system exec spawn popen popen3 capture2 capture2e capture3", "rm_rf rm_r remove_dir remove_entry remove_entry_secure rmtree", "File.delete rm_f", ""},
		Perl:       {"system exec", "rmtree remove_tree", "unlink", ""},
		PHP:        {"system exec shell_exec passthru popen proc_open", "", "unlink", ""},
	}[language]
}

// Shell returns shell source that does what the program's shell calls, deletes and writes do.
// It reports false for a program that is too much work to read.
func Shell(language Language, code string) (source string, read bool) {
	r := reader{language: language, tokens: tokenize(language, code), variables: map[string]value{}}
	known := callsOf(language)
	canRun := strings.Contains(code, known.needs)
	var lines []string
	for i, t := range r.tokens {
		if r.work+len(r.tokens) > maxWork {
			return "", false
		}
		if t.kind == backticks {
			lines = append(lines, runs([]value{{words: []string{t.value}}}))
		}
		if r.position = i + 1; t.kind != name || i > 0 && r.tokens[i-1].kind == name && listed("def function sub", r.tokens[i-1].value) {
			continue
		}
		qualified := t.value
		if i >= 2 && r.tokens[i-1].is(".") {
			qualified = r.tokens[i-2].value + "." + t.value
		}
		switch {
		case r.peek(0).is("=") && !r.peek(1).is("=>~") && (i == 0 || !r.tokens[i-1].is("(,")):
			r.position++
			r.variables[t.value] = r.expression()
		case listed(known.shell, t.value) && (canRun || listed("system popen", t.value)):
			lines = append(lines, runs(r.arguments()))
		case listed(known.deleteTree, t.value):
			lines = append(lines, withPath("rm -rf --", r.arguments()))
		case listed(known.deleteFile, qualified):
			lines = append(lines, withPath("rm -f --", r.arguments()))
		case listed("open writeFileSync writeFile appendFileSync file_put_contents", t.value) || qualified == "File.write":
			lines = append(lines, r.opens(t.value))
		case listed("print puts log", t.value):
			if args := r.arguments(); len(args) > 0 && args[0].readFrom != "" {
				lines = append(lines, "cat -- "+quote(args[0].readFrom))
			}
		case t.value == "Path":
			if file := r.apply(t.value, str(unknown)); r.peek(0).is(".") && listed("write_text write_bytes", r.peek(1).value) {
				lines = append(lines, withPath("tee -a --", []value{file}))
			}
		case t.value == "chdir":
			lines = append(lines, withPath("cd", r.arguments())+" || exit")
		case listed("exec eval", t.value):
			lines = append(lines, r.evaluatedDownload())
		}
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" || line[0] == ' ' }), "\n"), true
}

// opens returns the write that a call makes. Of `open(FILE) as f` it notes what f reads.
func (r *reader) opens(function string) string {
	args := r.arguments()
	if function != "open" || len(args) > 1 && strings.Trim(args[1].text(), "wax+bt") == "" {
		return withPath("tee -a --", args)
	}
	if len(args) > 0 && r.peek(0).value == "as" {
		r.variables[r.peek(1).value] = content(args[0].text())
	}
	return ""
}

// quote returns a shell word for text, in which home is $HOME.
func quote(text string) string {
	return "'" + strings.NewReplacer("'", `'\''`, home, `'"$HOME"'`).Replace(text) + "'"
}

func withPath(command string, args []value) string {
	if len(args) == 0 || len(args[0].words) == 0 {
		return ""
	}
	for _, path := range args[0].words {
		command += " " + quote(path)
	}
	return command
}

func runs(args []value) string {
	var words []string
	prefix := ""
	for _, arg := range args {
		if arg.keyword == "cwd" {
			prefix = withPath("cd", []value{arg}) + " && "
		} else if arg.keyword == "" && (len(words) == 0 || !slices.Equal(arg.words, []string{unknown})) {
			words = append(words, arg.words...)
		}
	}
	switch {
	case len(words) == 0 || strings.HasPrefix(words[0], unknown):
		return ""
	case len(words) == 1 || strings.Contains(words[0], " "):
		words = []string{"sh", "-c", words[0]}
	}
	return "(" + strings.TrimPrefix(prefix, " && ") + withPath("command", []value{{words: words}}) + ")"
}

// evaluatedDownload returns a command that runs a download or stdin, when the call's argument reads one.
func (r *reader) evaluatedDownload() string {
	const lookahead = 16
	for i := 0; i < lookahead && !r.peek(i).is(";\n"); i++ {
		switch t := r.peek(i); {
		case t.kind == name && listed("urlopen requests fetch", t.value):
			return "curl download | sh"
		case t.kind == name && listed("stdin STDIN", t.value):
			return "sh"
		}
	}
	return ""
}
