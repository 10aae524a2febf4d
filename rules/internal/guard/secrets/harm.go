package secrets

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/secret"
	"example.com/hookkit/rules/internal/word"
)

// staysPut reports whether a copy or a move keeps the secret as safe as it was.
func staysPut(call *rule.Call, e effect.Effect, source string) bool {
	if e.Other.Text == "" || strings.Contains(e.Other.Text, ":") {
		return false
	}
	inRepository := func(zone place.Zone) bool {
		return zone == place.InProject || zone == place.ProjectRoot || zone == place.OtherWorktree
	}
	addsWorktree := slices.ContainsFunc(call.Search(), func(cmd *word.Command) bool {
		return call.Use(cmd).AddsWorktree()
	})
	resolved := machine.RealPath(call.Places.Facts, source)
	return !slices.ContainsFunc(call.Resolve(e.Command, e.Other, true), func(t place.Target) bool {
		arrival := t.Path
		if strings.HasSuffix(e.Other.Text, "/") || machine.IsDir(call.Places.Facts, t.Path) {
			arrival = path.Join(t.Path, path.Base(source))
		}
		beside := path.Dir(arrival) == path.Dir(resolved)
		isBackup := beside && word.Listed(".bak .backup .old .orig", strings.TrimPrefix(arrival, resolved))
		keepsName := isBackup || secret.IsFile(arrival, call.Places.Home)
		staysInRepository := inRepository(call.Places.Zone(resolved)) && (inRepository(t.Zone) || addsWorktree)
		staysNear := beside || staysInRepository
		return !keepsName || !staysNear
	})
}

func destroys(call *rule.Call, e effect.Effect, t place.Target) bool {
	keepsContent := e.Kind <= effect.Append || e.Kind == effect.Permissions
	if keepsContent || t.Zone == place.Free || t.Possible || !secret.IsFile(t.Path, call.Places.Home) {
		return false
	}
	facts := call.Places.Facts
	isFolder := !t.Remote && machine.IsDir(facts, t.Path) // such as a virtual environment called .env
	isBuildsCopy := t.Zone == place.InProject && place.BuildOutput(path.Dir(call.Places.Show(t.Path)))
	if isFolder || isBuildsCopy || call.Made(t) || isOrdinary(call, e.Command, t.Path) {
		return false
	}
	switch e.Kind {
	case effect.Move:
		return !staysPut(call, e, t.Path)
	case effect.Delete, effect.Edit:
		return true
	default:
		return !t.Remote && machine.Exists(facts, t.Path) && !call.IsTested(e.File)
	}
}
