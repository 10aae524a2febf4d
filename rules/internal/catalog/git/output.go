package git

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

func findsTopLevel(u *tool.Use, p interp.Process) (word.Word, bool) {
	if u.Verb != "rev-parse" || len(u.Rest) != 1 || !u.Has("--show-toplevel") || u.Global.Has("-c --config-env") {
		return word.Word{}, false
	}
	dir := RealDir(u)
	root := worktreeRoot(u, dir)
	if root != "" && !u.Script.IsDir(dir) {
		return word.Line(p.Likely(word.Literal(root))), true // the script may make it as a repository of its own
	}
	return word.Line(word.Literal(root)), root != ""
}

func printsRevisions(u *tool.Use) tool.Output {
	areRevisions := word.Listed("merge-base describe symbolic-ref rev-parse rev-list", u.Verb) && u.DashDash < 0 &&
		!u.Has("--format --oneline --objects --show-cdup --git-dir --git-common-dir --git-path --show-toplevel")
	areHashes := u.Verb == "log" && word.Listed("%H %h", strings.TrimPrefix(u.Text("--format"), "format:")) &&
		u.HasOnly("--format -n --max-count --grep --author --since --reverse --all --no-merges --diff-filter "+
			"-S -1 -2 -3 -5")
	return tool.OutputIf(areRevisions || areHashes || u.Has("--show-current"), tool.IDs)
}

func printsSomeFiles(u *tool.Use) tool.Output {
	return tool.Output{Kind: tool.Paths, Some: true, Roots: []word.Word{Dir(u)}}
}

// trackedFiles describes a list of some tracked files, with nothing else on a line if arePaths.
func trackedFiles(u *tool.Use, arePaths bool) tool.Output {
	list := printsSomeFiles(u)
	if arePaths && !u.Has("--format --pretty --line-prefix") {
		list.Walk = &effect.Walk{Tracked: true}
	}
	return list
}

func printsChangedFiles(u *tool.Use) tool.Output {
	return trackedFiles(u, u.Verb == "diff" && u.Has("--name-only"))
}

func printsMatchingFiles(u *tool.Use) tool.Output { return trackedFiles(u, u.Has("-l")) }

func printsIndex(u *tool.Use) tool.Output {
	list := trackedFiles(u, !u.Has("-s -u -t -v --eol"))
	list.Some = slices.ContainsFunc(u.Rest, func(arg word.Word) bool { return arg.Text != "-z" })
	switch {
	case list.Walk == nil:
	case u.Has("-i"), u.Has("-o") && !u.Has("--exclude-standard"):
		list.Walk = &effect.Walk{Pathspecs: u.Operands}
	default:
		list.Walk.Untracked, list.Walk.Pathspecs = u.Has("-o"), u.Operands
	}
	return list
}
