package tool

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// The functions here tell when a read prints only numbers or ids, so that another command may take them as arguments.

// hasOnly reports whether every option that is given is in a list.
func (u *Use) hasOnly(options string) bool {
	return !slices.ContainsFunc(u.Options, func(o getopt.Option[Word]) bool { return !o.Is(options) })
}

// readsNumbers reports whether its input is nothing but numbers.
func (u *Use) readsNumbers() bool {
	hole := u.Stdin.TrimRight("\n").Only()
	return hole != nil && hole.Kind == word.Number
}

// onlyNumbersUnknown reports whether each hole in a word is a number.
func onlyNumbersUnknown(w Word) bool {
	return !slices.ContainsFunc(w.Holes, func(hole *word.Hole) bool { return hole.Kind != word.Number })
}

// matchNumbers describes the counts or the line numbers from a search of one file, whose name is then not printed.
func matchNumbers(u *Use) (output Output, ok bool) {
	paths := u.paths()
	isOneFile := len(paths) == 1 && u.Path(paths[0]).Exact() && u.Remote == nil &&
		!machine.IsDir(u.Script.Places.Facts, u.Path(paths[0]).Text)
	isPiped := len(paths) == 0 && u.Stdin.Text != ""
	spills := slices.ContainsFunc(u.Args, func(arg Word) bool { return arg.Wild() || arg.Splits })
	switch {
	case !isOneFile && !isPiped, spills, !u.hasOnly("-n -c -m -i -w -x -v -e -F -P -a --extended-regexp"):
		return Output{}, false
	case u.Has("-c"):
		return Output{Kind: Numbers}, true
	}
	return Output{Some: true, AfterNumber: ":"}, u.Has("-n")
}

// firstField describes the first column of its input, as a delimiter splits it.
func (u *Use) firstField(delimiter string) Output {
	_, input := u.Script.Producer(u.Stdin.TrimRight("\n").Only())
	return outputIf(delimiter != "" && input.AfterNumber == delimiter && len(u.paths()) == 0, Numbers)
}

func cutOutput(u *Use) Output {
	if len(u.Options) != 2 || u.Text("-f") != "1" {
		return Output{}
	}
	return u.firstField(u.Text("-d"))
}

func awkOutput(u *Use) Output {
	program := strings.Join(strings.Fields(u.Operand(0)), "")
	if !word.Listed("{print$1} {print$1;exit} NR==1{print$1}", program) || !u.hasOnly("-F") {
		return Output{}
	}
	return u.firstField(cmp.Or(u.Text("-F"), " "))
}

func printsContainerIDs(u *Use) Output {
	lists := word.Listed("ps images ls list", path.Base(strings.ReplaceAll(u.Verb, " ", "/")))
	areIDs := u.Has("--quiet") && !u.Has("--format") || word.Listed("{{.ID}} {{.Names}}", u.Text("--format"))
	return outputIf(lists && areIDs, IDs)
}

// printsForgeField describes a jq query that picks items, and then one field that the forge itself assigns.
func printsForgeField(u *Use) Output {
	const pathCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.[]"
	query := strings.TrimSuffix(strings.TrimSpace(u.Text("-q")), " // empty")
	for stage := range strings.SplitSeq(query, "|") {
		stage = strings.TrimSpace(stage)
		condition, selects := strings.CutPrefix(stage, "select(")
		onlySelects := selects && strings.IndexAny(condition, "()#") == len(condition)-1 &&
			strings.Count(condition, `"`)%2 == 0
		isPath := strings.HasPrefix(stage, ".") && strings.Trim(stage, pathCharacters) == ""
		if !onlySelects && !isPath && !word.Listed("first last", stage) {
			return Output{}
		}
	}
	field := path.Ext(query)
	if word.Listed(".number .databaseId", field) {
		return Output{Kind: Numbers}
	}
	return outputIf(word.Listed(".headRefOid .baseRefOid .headSha .oid .nameWithOwner", field), IDs)
}

// findsGoFolder gives the exact reading a folder of Go's where it usually lies. Wherever it does, it holds the same.
func findsGoFolder(u *Use, _ sh.Process) (Word, bool) {
	name := u.Operand(0)
	if !u.Script.exact || u.Remote != nil || len(u.Args) != 2 || !word.Listed("GOROOT GOPATH GOMODCACHE", name) {
		return Word{}, false
	}
	places := u.Script.Places
	dir := cmp.Or(machine.Getenv(places.Facts, "GOPATH"), places.Home+"/go")
	switch name {
	case "GOROOT":
		dir = "/usr/local/go"
	case "GOMODCACHE":
		dir += "/pkg/mod"
	}
	return asLine(word.Literal(cmp.Or(machine.Getenv(places.Facts, name), dir))), true
}
