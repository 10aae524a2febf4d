package self

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/scope"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

// Locate finds the clients' files on this machine.
func Locate(places *place.Map, clients []scope.Protection) (files []rule.ClientFile) {
	for _, client := range clients {
		for i := range client.Files {
			for name := range strings.FieldsSeq(client.Files[i].Paths) {
				file := rule.ClientFile{ProtectedFile: &client.Files[i], Path: name}
				roots, rest := "", name
				if name[0] != '/' {
					roots, rest, _ = strings.Cut(name, "/")
				}
				switch roots {
				case "":
					roots = "/"
				case "{project}":
					file.InAnyProject = rest
				case "{home}":
					roots = client.Homes
				}
				for root := range strings.FieldsSeq(roots) {
					if dir := expand(places, root); path.IsAbs(dir) {
						file.Names = append(file.Names, spellings(places.Facts, path.Join(dir, rest))...)
					}
				}
				files = append(files, file)
			}
		}
	}
	return files
}

// expand returns "" for a folder whose first part is not set.
func expand(places *place.Map, dir string) string {
	first, rest, _ := strings.Cut(dir, "/")
	switch first {
	case "":
		return dir
	case "~":
		first = places.Home
	case "{project}":
		first = places.Project
	default:
		first = machine.GetPath(places.Facts, strings.TrimPrefix(first, "$"))
	}
	if first == "" {
		return ""
	}
	return path.Join(first, rest)
}

// spellings returns a name, the files that it matches, and where links lead from them.
func spellings(facts machine.Facts, name string) []string {
	dir, base := path.Dir(name), path.Base(name)
	// Most clients are absent, and every write pays for this.
	if !machine.Exists(facts, dir) {
		return []string{name}
	}
	dir = machine.RealPath(facts, dir)
	names, bases := []string{name, path.Join(dir, base)}, []string{base}
	if strings.Contains(base, "*") {
		entries, _ := facts.ReadDir(dir)
		for _, entry := range entries {
			bases = append(bases, entry.Name())
		}
	}
	for _, found := range bases {
		if file := path.Join(dir, found); word.MatchText(base, found) && machine.Exists(facts, file) {
			names = append(names, file, machine.RealPath(facts, file))
		}
	}
	return names
}

// names reports whether a path is the client's file, or lies in it.
func names(file rule.ClientFile, name string, zone place.Zone) bool {
	dir, base := path.Split(name)
	if inProject, pattern := path.Split(file.InAnyProject); pattern != "" && zone != place.Free {
		if strings.HasSuffix(dir, "/"+inProject) && word.MatchText(pattern, base) {
			return true
		}
	}
	return slices.ContainsFunc(file.Names, func(protected string) bool {
		folder, pattern := path.Split(protected)
		return machine.Within(protected, name) || folder == dir && word.MatchText(pattern, base)
	})
}

// clientFiles returns those that an effect changes or takes away.
func clientFiles(call *rule.Call, e effect.Effect, t place.Target) (files []rule.ClientFile) {
	spelled := path.Clean(e.Command.Path(e.File).Text)
	for _, file := range call.Own().Clients {
		isReached := slices.ContainsFunc(file.Names, func(name string) bool { return reaches(call, e, t, name) })
		if isReached || names(file, t.Path, t.Zone) || names(file, spelled, t.Zone) {
			files = append(files, file)
		}
	}
	return files
}

// Concerns reports whether an effect changes a client's file in any way, or a folder that could bring one.
func Concerns(call *rule.Call, e effect.Effect, t place.Target) bool {
	isOwnFolder := e.Kind != effect.MakeDir && t.Extent == place.Itself &&
		!machine.Within(t.Path, call.Places.Project) && !machine.Within(t.Path, call.Places.Home)
	holds := func(file rule.ClientFile) bool {
		return slices.ContainsFunc(file.Names, func(name string) bool { return machine.Within(t.Path, name) })
	}
	return clientFiles(call, e, t) != nil || isOwnFolder && slices.ContainsFunc(call.Own().Clients, holds)
}
