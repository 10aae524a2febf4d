package secrets

import (
	"path"
	"slices"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/secret"
	"example.com/hookkit/rules/internal/word"
)

// named returns the secret that a read names, or "".
func named(call *rule.Call, e effect.Effect) string {
	name := path.Clean(e.Command.Path(e.File).Text)
	isSecret := func(name string, whole bool) bool {
		if secret.IsFile(name, call.Places.Home) {
			return !isOrdinary(call, e.Command, name)
		}
		return whole && secret.IsDir(name)
	}
	written, ok := call.Content(e.Command, e.File)
	if ok && written.Known() && !machine.Exists(call.Places.Facts, name) {
		return "" // the command itself supplies all that is in it
	}
	if !e.File.Wild() && isSecret(name, e.Recursive) {
		return name
	}
	var listerArgs []word.Word
	if lister, _ := call.Producer(e.File.Only()); lister != nil {
		listerArgs = lister.Args
		if slices.ContainsFunc(listerArgs, func(arg word.Word) bool { return secret.IsDir(path.Clean(arg.Text)) }) {
			return lister.String()
		}
	}
	isAimed := slices.ContainsFunc(listerArgs, func(arg word.Word) bool { return secret.MatchedBy(arg.Text) })
	if !e.File.Wild() && !isAimed && !call.MakesLinks() {
		return ""
	}
	for _, target := range call.Targets(e) {
		if isSecret(target.Path, e.Recursive || target.Extent != place.Itself) {
			return target.Path
		}
	}
	if e.File.Wild() && e.File.Known() && e.Command.Remote == nil {
		// A glob that takes all of a folder has the folder for its target.
		matches, _ := call.Places.Expand(e.Command.Path(e.File))
		i := slices.IndexFunc(matches, func(match string) bool { return isSecret(match, false) })
		if i >= 0 && e.Kind == effect.Print {
			return matches[i]
		}
	}
	if e.File.Wild() && secret.MatchedBy(name) && !isOrdinary(call, e.Command, name) {
		return name
	}
	return ""
}
