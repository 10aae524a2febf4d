package git

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// A selection is what a command overwrites or deletes.
type selection struct {
	pathspecs []word.Word // none means all
	loses     kinds       // none for a command that discards nothing
	// source is the commit that the files come from. It is empty for the index.
	source     word.Word
	submodules fate
	// orBranch means that the one operand switches branches instead, if it names one.
	orBranch bool
}

// A fate is what happens to the submodules in a selection.
type fate uint8

const (
	spared     fate = iota
	configured      // they are overwritten with --recurse-submodules or submodule.recurse
	overwritten
	removed
)

func fromIndex(pathspecs []word.Word) selection {
	return selection{pathspecs: pathspecs, loses: unstaged | assumed, submodules: configured}
}

// fromCommit selects from the first of some commits, or from HEAD.
func fromCommit(commits, pathspecs []word.Word) selection {
	s := fromIndex(pathspecs)
	if s.loses, s.source = s.loses|staged, word.Literal("HEAD"); len(commits) > 0 {
		s.source = commits[0]
	}
	if s.source.Text == "-" {
		s.source = word.Literal("@{-1}")
	}
	return s
}

func (s selection) when(discards bool) selection {
	if !discards {
		return selection{}
	}
	return s
}

func (in invocation) selection() selection {
	hasPaths := len(in.Operands) > 0 || in.Has("--pathspec-from-file")
	switch in.Verb {
	case "reset":
		s := fromCommit(in.Operands, nil)
		s.loses |= unmerged
		return s
	case "clean":
		return selection{pathspecs: in.Operands, loses: untracked | ignored | nested}.when(in.CleansForReal())
	case "restore":
		s := fromIndex(in.Operands)
		if in.Has("-S") {
			s = fromCommit(nil, in.Operands)
		}
		if source, ok := in.Last("-s"); ok {
			s.source = source
		}
		return s.when(hasPaths && !in.SparesGitFiles())
	case "rm":
		s := selection{pathspecs: in.Operands, loses: tracked | assumed, submodules: removed}
		return s.when(hasPaths && in.Has("-f") && !in.SparesGitFiles())
	case "switch":
		return fromCommit(in.Operands, nil).when(in.Has("-f --discard-changes"))
	case "checkout-index":
		return selection{pathspecs: in.Operands, loses: unstaged | assumed}.when(in.Has("-f"))
	case "read-tree":
		return fromCommit(in.Operands, nil).when(in.Has("--reset") && in.Has("-u"))
	case "submodule":
		args := in.SubmoduleArgs()
		s := selection{pathspecs: args.Operands, loses: nested, submodules: overwritten}
		if in.Operand(0) == "deinit" {
			s.submodules = removed
		}
		return s.when(word.Listed("deinit update", in.Operand(0)) && args.Has("-f"))
	}
	return in.checkedOut()
}

func (in invocation) checkedOut() selection {
	switch {
	case in.DashDash == 0 && len(in.Operands) > 0:
		return fromIndex(in.Operands)
	case in.DashDash > 0 && in.DashDash < len(in.Operands):
		return fromCommit(in.Operands, in.After(in.DashDash))
	case in.Has("--pathspec-from-file") && len(in.Operands) == 0:
		return fromIndex(nil)
	case in.Has("--pathspec-from-file"):
		return fromCommit(in.Operands, nil)
	case in.Has("-b -B --orphan") || len(in.Operands) == 0 || in.DashDash >= 0:
		return fromCommit(in.Operands, nil).when(in.Has("-f"))
	case in.looksLikePath(in.Operands[0]):
		s := fromIndex(in.Operands)
		s.orBranch = len(in.Operands) == 1
		return s
	case len(in.Operands) > 1:
		return fromCommit(in.Operands, in.After(1))
	}
	return fromCommit(in.Operands, nil).when(in.Has("-f"))
}

// looksLikePath spares a run of git for the everyday `git checkout BRANCH`.
func (in invocation) looksLikePath(operand word.Word) bool {
	if hole := operand.Only(); hole != nil {
		return slices.ContainsFunc(word.Upstream(operand), func(source *word.Command) bool {
			return in.call.Use(source).Output().Kind == tool.Paths
		})
	}
	if strings.IndexAny(operand.Text, ".:") == 0 || strings.Contains(operand.Text, "*") {
		return true
	}
	return in.Remote == nil && machine.Exists(in.call.Places.Facts, word.Under(in.GitDir(), in.Inner(operand)).Text)
}

// innerPaths reads pathspecs as git does on Windows, where the command is written for it.
func (in invocation) innerPaths(pathspecs []word.Word) (inner []word.Word) {
	for _, pathspec := range pathspecs {
		inner = append(inner, in.Inner(pathspec))
	}
	return inner
}

// texts returns pathspecs for git. If one is unknown it returns none, which selects all.
func texts(pathspecs []word.Word) []string {
	var known []string
	for _, pathspec := range pathspecs {
		if !pathspec.Known() {
			return nil
		}
		known = append(known, pathspec.Text)
	}
	return known
}

// plainPaths returns the real paths that pathspecs name from dir. It fails for a pattern or an unknown word.
func (in invocation) plainPaths(dir string, pathspecs []word.Word) (paths []string, ok bool) {
	for _, pathspec := range pathspecs {
		name := word.Under(word.Literal(dir), pathspec).Text
		isPattern := strings.ContainsAny(pathspec.Text, "*?[\\") && !machine.Exists(in.call.Places.Facts, name)
		if !pathspec.Known() || isPattern || strings.HasPrefix(pathspec.Text, ":") {
			return nil, false
		}
		paths = append(paths, machine.RealPath(in.call.Places.Facts, name))
	}
	return paths, true
}
