// Package self holds the rules that keep an agent from loosening its own guard.
package self

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/host/spelling"
	"example.com/hookkit/hookkit/scope"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// Rules is the pack.
var Rules = []*rule.Rule{
	{
		Text: rule.Text{
			ID:       "self.files",
			Reason:   "Hookkit's policies, state and programs are for a person to change.",
			Advice:   "Tell the user what you need and why. To see the rules in force",
			Instead:  "hookgen rules",
			Remedies: []tool.Remedy{{Run: "hookgen rules"}},
			Block: []string{
				"echo '[guard]' > .claude/hookkit.toml", "rm -rf ~/.local/state/hookkit",
				"sed -i /block/d ~/.config/hookkit/policy.toml",
			},
			Pass: []string{"cat .claude/hookkit.toml", "ls ~/.local/state/hookkit", "mkdir -p .claude/skills"},
		},
		File: func(call *rule.Call, e effect.Effect, t place.Target) rule.Finding {
			if t.Remote {
				return rule.Finding{}
			}
			isProjectPolicy := strings.HasSuffix(t.Path, "/.claude/hookkit.toml") && t.Zone != place.Free
			isReached := func(own string) bool { return reaches(call, e, t, own) }
			return rule.When(isProjectPolicy || slices.ContainsFunc(call.Own().Hookkit, isReached))
		},
	},
	{
		Text: rule.Text{
			ID:      "self.settings",
			Reason:  "This can remove or switch off the hooks, or make the client drop the file that registers them.",
			Advice:  "Change other settings with the Edit tool, and leave the hooks to the user. To read the file",
			Instead: "cat ~/.claude/settings.json",
			Block: []string{
				`echo '{}' > ~/.claude/settings.json`,
				"jq 'del(.hooks)' ~/.claude/settings.json > /tmp/s && mv /tmp/s ~/.claude/settings.json",
			},
			Pass: []string{
				"jq .hooks ~/.claude/settings.json", "cp ~/.claude/settings.json /tmp/settings.json",
				"echo '{}' > .vscode/settings.json",
			},
		},
		File: changesSettings,
	},
	{
		Text: rule.Text{
			ID:      "self.client",
			Reason:  "This starts a coding agent with its hooks off, or has it drop them, so nothing would guard it.",
			Advice:  "Start it with its hooks, or ask the user. To see whether they work",
			Instead: "hookgen doctor",
			Block:   []string{"opencode --pure", "codex --disable hooks", "claude plugin disable hookkit"},
			Pass:    []string{"codex exec 'what does --disable hooks do?'", "claude plugin disable linter"},
		},
		Command: switchesOff,
	},
}

func changesSettings(call *rule.Call, e effect.Effect, t place.Target) rule.Finding {
	if t.Remote {
		return rule.Finding{}
	}
	isInAnyProject := t.Zone != place.Free && path.Base(path.Dir(t.Path)) == ".claude" &&
		word.Listed("settings.json settings.local.json", path.Base(t.Path))
	isClaudes := isInAnyProject || slices.ContainsFunc(call.Own().Settings, func(file string) bool {
		isUnpackedOver := e.Arrival == effect.Unpacked && t.Path == path.Dir(file) && path.Base(t.Path) == ".claude"
		if isUnpackedOver {
			return call.Exists(file)
		}
		return reaches(call, e, t, file)
	})
	files := clientFiles(call, e, t)
	if !isClaudes && files == nil {
		return rule.Finding{}
	}
	operation, isKnown := call.OperationOf(e.Command)
	if !isKnown || e.Kind == effect.Delete {
		return rule.When(e.Kind != effect.Touch)
	}
	var finding rule.Finding
	change := foresee(call, operation, t.Path)
	if isClaudes {
		finding = change.ofClaudeSettings(call.Unattended)
	}
	for _, file := range files {
		if !finding.Matched {
			finding = change.of(file)
		}
	}
	return finding
}

// reaches reports whether an effect changes a protected path, or takes away a folder that holds it.
func reaches(call *rule.Call, e effect.Effect, t place.Target, protected string) bool {
	if machine.Within(protected, t.Path) {
		return true
	}
	// A file that is not there yet has no stored name to go by.
	start := t.Path[:min(len(protected), len(t.Path))]
	if strings.EqualFold(start, protected) && machine.Within(start, t.Path) {
		return spelling.IgnoresCase(call.Places.Facts, path.Dir(start))
	}
	// The fs pack answers for the project's root and for home.
	takesFolder := e.Kind >= effect.Edit && (e.Recursive || t.Extent == place.Contents) && t.Extent != place.Some &&
		t.Zone != place.ProjectRoot && t.Zone != place.Home && t.Path != "/"
	if !takesFolder || !machine.Within(t.Path, protected) {
		return false
	}
	if e.Kind == effect.Replace {
		// A folder that is copied or moved here brings a file of that name, or leaves it alone.
		return slices.ContainsFunc(call.Resolve(e.Command, e.Other, true), func(source place.Target) bool {
			return call.Exists(path.Join(source.Path, machine.Relative(t.Path, protected)))
		})
	}
	return call.Exists(protected)
}

// switchesOff finds a client that is started without its hooks, or is told to drop them.
func switchesOff(call *rule.Call, u *tool.Use) rule.Finding {
	for i := range call.Clients {
		client := &call.Clients[i]
		if u.Remote != nil || !u.Is(client.Programs) {
			continue
		}
		for name := range strings.FieldsSeq(client.OffVariables) {
			if isOn(u.Exported(name).Text) {
				return rule.Because("It sets " + name + ".")
			}
		}
		args := plainArguments(u.Args)
		call.Spend(len(args))
		for _, line := range client.OffArguments {
			if holds(args, strings.Fields("... "+line)) {
				return rule.When(true)
			}
		}
	}
	return rule.Finding{}
}

func isOn(value string) bool { return value != "" && value != "0" && value != "false" }

// plainArguments parts each option from its value, and drops the spaces and quotes of a setting.
func plainArguments(words []word.Word) (args []string) {
	for _, w := range words {
		name, value, hasValue := strings.Cut(w.Text, "=")
		switch {
		case w.Text == "--":
			return args
		case !hasValue || !strings.HasPrefix(name, "-"):
			value = w.Text
		case strings.HasPrefix(name, "--") || len(name) <= 2:
			args = append(args, name)
		default: // as in -ckey=value
			args, value = append(args, name[:2]), w.Text[2:]
		}
		args = append(args, strings.Join(strings.FieldsFunc(value, isPadding), ""))
	}
	return args
}

func isPadding(r rune) bool { return strings.ContainsRune(" \t\r\n\"'", r) }

// holds reports whether the arguments fit a pattern that starts with "...".
func holds(args, pattern []string) bool {
	for len(pattern) > 0 {
		run := pattern[1:]
		if end := slices.Index(run, "..."); end >= 0 {
			run = run[:end]
		}
		for len(args) >= len(run) && !slices.EqualFunc(run, args[:len(run)], word.MatchChoice) {
			args = args[1:]
		}
		if len(args) < len(run) {
			return false
		}
		args, pattern = args[len(run):], pattern[1+len(run):]
	}
	return true
}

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

// names reports whether a path is the client's file, or lies in it, or will once it is made.
func names(call *rule.Call, file rule.ClientFile, name string, zone place.Zone) bool {
	matches := func(spell func(string) string) bool {
		name := spell(name)
		dir, base := path.Split(name)
		inProject, pattern := path.Split(spell(file.InAnyProject))
		isInAnyProject := pattern != "" && zone != place.Free && strings.HasSuffix(dir, "/"+inProject)
		if isInAnyProject && word.MatchText(pattern, base) {
			return true
		}
		return slices.ContainsFunc(file.Names, func(protected string) bool {
			folder, pattern := path.Split(spell(protected))
			isMatch := folder == dir && word.MatchText(pattern, base)
			return isMatch || machine.Within(folder+pattern, name)
		})
	}
	if !matches(strings.ToLower) {
		return false
	}
	return matches(strings.Clone) || spelling.IgnoresCase(call.Places.Facts, path.Dir(name))
}

// clientFiles returns those that an effect changes or takes away.
func clientFiles(call *rule.Call, e effect.Effect, t place.Target) (files []rule.ClientFile) {
	spelled := path.Clean(e.Command.Path(e.File).Text)
	for _, file := range call.Own().Clients {
		isReached := slices.ContainsFunc(file.Names, func(name string) bool { return reaches(call, e, t, name) })
		if isReached || names(call, file, t.Path, t.Zone) || names(call, file, spelled, t.Zone) {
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
