package loss

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

// listing returns how the program that feeds an effect its paths goes through a target, or nil when that is not known.
func listing(call *rule.Call, e effect.Effect, t place.Target) *effect.Walk {
	hole := e.File.Only()
	if hole == nil {
		return nil
	}
	_, output := call.Producer(hole)
	if output.Search != nil && t.Extent == place.Some {
		return nil // find's matches are targets of their own, and this stands for what was not searched
	}
	return output.Walk
}

// mayPrint reports whether a candidate's lister can print a file or folder that git could not bring back.
func (c candidate) mayPrint(x *index, name string, isDir bool) bool {
	walk, relative := c.listing, machine.Relative(x.root, name)
	switch {
	case walk == nil:
		return false
	case name == c.path:
		return true
	case walk.SkipsHidden && path.Base(name)[0] == '.', walk.Skips != nil && walk.Skips(path.Base(name), isDir):
		return false
	case walk.Tracked, walk.ObeysIgnore && !x.outsideGit:
		isLeftOut := walk.Tracked && !walk.Untracked && !isDir && !x.modified[relative]
		if isLeftOut || !x.isWork(relative) {
			return false
		}
	}
	return isDir || selects(walk.Pathspecs, machine.Relative(c.path, name))
}

// selects reports whether git's pathspecs may select a file. One that is unknown or has magic may select any.
func selects(pathspecs []word.Word, file string) bool {
	return len(pathspecs) == 0 || slices.ContainsFunc(pathspecs, func(w word.Word) bool {
		spec := path.Clean(w.Text)
		isOpen := !w.Known() || spec == "." || strings.ContainsAny(spec, ":?[") || path.IsAbs(spec)
		return isOpen || word.MatchText(spec, file) || word.MatchText(spec+"/*", file)
	})
}
