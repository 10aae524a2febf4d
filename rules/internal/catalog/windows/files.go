package windows

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/catalog/files"
	"example.com/hookkit/rules/internal/catalog/text"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

const (
	cmdlet = getopt.Cmdlet
	whatIf = "-WhatIf|-wi"

	// A prefix is spelled out where PowerShell prefers the cmdlet's parameter to one that the file system adds.
	pathParameters   = "-Path= -LiteralPath|-PSPath|-LP= "
	filterParameters = "-Filter|-fi|-fil= -Include= -Exclude= "
	itemParameters   = pathParameters + filterParameters + "-Force|-fo "
	outputParameters = "-Path|-FilePath= -LiteralPath|-PSPath|-LP= -InputObject= -Encoding= -Append "
	credential       = "-Credential= "
)

// FileCmdlets has the cmdlets that list, read, write and remove files.
var FileCmdlets = tool.Family{Tools: []tool.Tool{
	{
		Names: "get-childitem", Traits: tool.WritesNothing,
		Grammar: tool.Grammar{Syntax: cmdlet,
			Options: itemParameters + `-Recurse|-s|-r|-re -Depth|-d= -Name -Attributes= -Directory|-ad
				-File|-af -Hidden|-ah|-h -ReadOnly|-ar -System|-as`,
			Opaque: "-FollowSymlink"},
		Effects: tool.Effects{Operands: tool.Files, Func: looksAtItems},
		Prints:  tool.Prints{Shape: listsItems},
		Examples: tool.Examples{Blocks: "TOOL ~/Documents | Remove-Item -Recurse",
			Passes: "TOOL -r -Filter *.pyc | Remove-Item", Allows: "TOOL src -rec -Filter *.go",
			Asks: "TOOL Env:"},
	}, {
		Names: "get-item", Traits: tool.WritesNothing,
		Grammar:  tool.Grammar{Syntax: cmdlet, Options: itemParameters, Opaque: credential},
		Effects:  tool.Effects{Operands: tool.Files, Func: looksAtItems},
		Prints:   tool.Prints{Shape: listsItems},
		Examples: tool.Examples{Blocks: "TOOL ~/Documents | Remove-Item -r", Allows: "TOOL go.mod"},
	}, {
		Names: "test-path get-itemproperty get-itempropertyvalue get-acl", Traits: tool.WritesNothing,
		Grammar: tool.Grammar{Syntax: cmdlet,
			Options: pathParameters + filterParameters + `-PathType|-Type= -IsValid -OlderThan=
				-NewerThan= -Name|-PSProperty=`,
			Opaque: credential},
		Effects:  tool.Effects{Operands: tool.Files, Func: looksAtItems},
		Examples: tool.Examples{Allows: "TOOL .env", Asks: "TOOL HKCU:Software"},
	}, {
		Names: "get-content", Traits: tool.WritesNothing | tool.Concatenates,
		Grammar: tool.Grammar{Syntax: cmdlet,
			Options: itemParameters + `-ReadCount= -TotalCount|-First|-Head= -Tail|-Last= -Delimiter= -Raw
				-Encoding= -AsByteStream`,
			Opaque: credential + "-Wait -Stream="},
		Effects:  tool.Effects{Operands: tool.Files, Func: showsItems},
		Prints:   tool.Prints{Text: recallsContent},
		Examples: tool.Examples{Blocks: "TOOL -lit .env", Allows: "TOOL README.md -Tail 5", Asks: "TOOL '.en[v]'"},
	}, {
		Names: "import-csv format-hex", Traits: tool.WritesNothing,
		Grammar: tool.Grammar{Syntax: cmdlet,
			Options: pathParameters + "-Delimiter= -UseCulture -Header= -Encoding= -Count= -Offset="},
		Effects:  tool.Effects{Operands: tool.Files, Input: effect.Print, Func: showsItems},
		Examples: tool.Examples{Blocks: "TOOL .env", Allows: "TOOL README.md"},
	}, {
		Names: "get-filehash", Traits: tool.WritesNothing,
		Grammar:  tool.Grammar{Syntax: cmdlet, Options: pathParameters + "-Algorithm="},
		Effects:  tool.Effects{Operands: tool.Files, Func: hashesItems},
		Examples: tool.Examples{Passes: "TOOL .env", Allows: "TOOL go.mod -a MD5"},
	}, {
		Names: "select-string", Traits: tool.WritesNothing,
		Grammar: tool.Grammar{Syntax: cmdlet,
			Options: pathParameters + `-Pattern= -Culture= -Raw -SimpleMatch -CaseSensitive -Quiet -List
				-NoEmphasis -Include= -Exclude= -NotMatch -AllMatches -Encoding= -Context=`,
			Opaque: "-InputObject="},
		Effects: tool.Effects{Operands: tool.Files, Func: searchesItems},
		Prints:  tool.Prints{Filter: filtersStrings, Seeks: seeksStrings},
		Examples: tool.Examples{Blocks: "TOOL -Pattern . .env", Passes: "TOOL KEY .env -Quiet",
			Allows: "TOOL main src/*.go"},
	}, {
		Names: "remove-item",
		Grammar: tool.Grammar{Syntax: cmdlet, Inert: whatIf, Options: itemParameters + "-Recurse",
			Opaque: credential + "-Stream="},
		Effects: tool.Effects{Operands: tool.Files, Func: removesItems},
		Runs:    tool.Runs{Func: forgetsFolders}, Prints: tool.Prints{Shape: removedItems},
		Dangers: []tool.Danger{{Rule: "fs.registry", When: removesSharedKey}},
		Examples: tool.Examples{Blocks: "TOOL -r ~/Documents -WhatIf:False",
			Passes: "TOOL -r ~/Documents -whatif", Asks: "TOOL notes.txt"},
	}, {
		Names: "copy-item",
		Grammar: tool.Grammar{Syntax: cmdlet, Inert: whatIf,
			Options: itemParameters + "-Destination= -Recurse -Container -PassThru",
			Opaque:  credential + "-FromSession= -ToSession="},
		Effects:  tool.Effects{Operands: tool.Files, Func: copiesItems},
		Examples: tool.Examples{Blocks: "TOOL -Dest .env go.mod", Passes: "TOOL .env .env.bak"},
	}, {
		Names: "move-item",
		Grammar: tool.Grammar{Syntax: cmdlet, Inert: whatIf,
			Options: itemParameters + "-Destination= -PassThru", Opaque: credential},
		Effects:  tool.Effects{Operands: tool.Files, Func: movesItems},
		Examples: tool.Examples{Blocks: "TOOL go.mod .env -Force", Passes: "TOOL go.mod .env"},
	}, {
		Names: "rename-item",
		Grammar: tool.Grammar{Syntax: cmdlet, Inert: whatIf,
			Options: pathParameters + "-NewName= -Force -PassThru", Opaque: credential},
		Effects:  tool.Effects{Operands: tool.Files, Func: renamesItems},
		Examples: tool.Examples{Blocks: "TOOL .git old", Passes: "TOOL docs/guide.md manual.md"},
	}, {
		Names: "new-item",
		Grammar: tool.Grammar{Syntax: cmdlet, Inert: whatIf,
			Options: "-Path= -Name= -ItemType|-Type= -Value|-Target= -Force", Opaque: credential},
		Effects:  tool.Effects{Operands: tool.Files, Func: makesItems},
		Runs:     tool.Runs{Func: notesFolders},
		Examples: tool.Examples{Blocks: "TOOL ~/.zshrc -Force", Passes: "TOOL -Type Directory -Force ~/Documents"},
	}, {
		Names: "set-content add-content",
		Grammar: tool.Grammar{Syntax: cmdlet, Inert: whatIf,
			Options: itemParameters + "-Value= -PassThru -NoNewline -Encoding= -AsByteStream",
			Opaque:  credential + "-Stream="},
		Effects:  tool.Effects{Operands: tool.Files, Func: writesItems},
		Runs:     tool.Runs{Func: storesValue},
		Examples: tool.Examples{Blocks: "TOOL .claude/settings.json x", Passes: "TOOL a.txt ~/.zshrc"},
	}, {
		Names: "out-file export-csv export-clixml",
		Grammar: tool.Grammar{Syntax: cmdlet, Inert: whatIf,
			Options: outputParameters + `-Force -NoClobber|-NoOverwrite -Width= -NoNewline -Depth=
				-Delimiter= -UseCulture -IncludeTypeInformation|-ITI -NoTypeInformation|-NTI
				-QuoteFields|-QF= -UseQuotes|-UQ= -NoHeader`},
		Effects:  tool.Effects{Operands: tool.Files, Func: writesItems},
		Runs:     tool.Runs{Func: storesValue},
		Examples: tool.Examples{Blocks: "ls | TOOL ~/.zshrc", Passes: "ls | TOOL ~/.zshrc -NoClobber"},
	}, {
		Names:   "tee-object",
		Grammar: tool.Grammar{Syntax: cmdlet, Options: outputParameters, Opaque: "-Variable="},
		Effects: tool.Effects{Operands: tool.Files, Input: effect.Print, Func: writesItems},
		Runs:    tool.Runs{Func: storesValue}, Prints: tool.Prints{Text: tool.PassesInput},
		Examples: tool.Examples{Blocks: "ls | TOOL ~/.zshrc"},
	}, {
		Names:    "clear-content",
		Grammar:  tool.Grammar{Syntax: cmdlet, Inert: whatIf, Options: itemParameters, Opaque: credential + "-Stream="},
		Effects:  tool.Effects{Operands: tool.Files, Func: clearsItems},
		Examples: tool.Examples{Blocks: "TOOL ~/.zshrc", Passes: "TOOL build/log.txt"},
	}, {
		Names: "set-acl",
		Grammar: tool.Grammar{Syntax: cmdlet, Inert: whatIf,
			Opaque: pathParameters + filterParameters + `-AclObject= -InputObject=
				-ClearCentralAccessPolicy -Passthru`},
		Effects: tool.Effects{Func: setsAccess},
		Examples: tool.Examples{Blocks: "Get-ChildItem ~ -Recurse | TOOL -AclObject $acl",
			Passes: "TOOL notes.txt $acl"},
	}, {
		Names: "compress-archive",
		Grammar: tool.Grammar{Syntax: cmdlet, Inert: whatIf,
			Opaque: pathParameters + "-DestinationPath= -CompressionLevel= -Update -Force -PassThru"},
		Effects:  tool.Effects{Func: packsItems},
		Examples: tool.Examples{Blocks: "TOOL ~/.ssh a.zip", Passes: "TOOL src a.zip"},
	}, {
		Names: "expand-archive",
		Grammar: tool.Grammar{Syntax: cmdlet, Inert: whatIf,
			Opaque: pathParameters + "-DestinationPath= -Force -PassThru"},
		Effects:  tool.Effects{Func: unpacksItems},
		Examples: tool.Examples{Passes: "TOOL a.zip build -Force", Asks: "TOOL a.zip"},
	},
}}

// readsItems notes that a cmdlet reads the files among some items.
func readsItems(u *tool.Use, kind effect.Kind, named itemSet) error {
	u.Add(kind, named.files...)
	mayReachSecret := slices.ContainsFunc(named.files, mayMatchSecret)
	return cmp.Or(named.doubt(u), tool.DoubtIf(mayReachSecret, "a wildcard could match a secret"))
}

func showsItems(u *tool.Use) error {
	named := pipedItems(u, u.Operands)
	showsVariables(u, named)
	return readsItems(u, effect.Print, named)
}

func hashesItems(u *tool.Use) error { return readsItems(u, effect.Measure, pipedItems(u, u.Operands)) }

// recallsContent knows a file that the script wrote.
func recallsContent(u *tool.Use, p interp.Process) (word.Word, bool) {
	if files := itemsOf(u, u.Operands).files; len(files) == 1 && !u.Has("-TotalCount -Tail") {
		return p.Content(files[0])
	}
	return word.Word{}, false
}

// soughtPatterns returns the patterns of Select-String, and the operands that are paths.
func soughtPatterns(u *tool.Use) (patterns, positional []word.Word) {
	switch {
	case u.Has("-Pattern"):
		return u.Values("-Pattern"), u.Operands
	case namesPath(u):
		return u.Operands, nil
	}
	return u.Operands[:min(1, len(u.Operands))], u.After(1)
}

// searchesItems reads the files that come down the pipeline as items. Any other input is the text to search.
func searchesItems(u *tool.Use) error {
	_, positional := soughtPatterns(u)
	named := itemsOf(u, positional)
	lister, _ := u.Script.Producer(u.Stdin.TrimRight("\n").Only())
	getsItems := lister != nil && lister.Is(itemListers) && !lister.Has("-Name")
	if getsItems {
		named = pipedItems(u, positional)
	}
	if !u.Has("-Quiet") {
		u.List.Input = effect.Print
	}
	doubt := readsItems(u, u.List.Input, named)
	isLister := func(source *tool.Use) bool { return source.Is(itemListers) }
	mayGetItems := !getsItems && u.Script.UpstreamHas([]word.Word{u.Stdin}, isLister)
	return cmp.Or(doubt, tool.DoubtIf(mayGetItems, "which files Select-String gets is unknown"))
}

// asGrep returns the search of Select-String as the ripgrep that selects the same lines.
func asGrep(u *tool.Use) *tool.Use {
	var args []word.Word
	patterns, _ := soughtPatterns(u)
	for _, pattern := range patterns {
		args = append(args, word.Literal("-e"), pattern)
	}
	for _, same := range [...][2]string{{"-SimpleMatch", "-F"}, {"-NotMatch", "-v"}} {
		if u.Has(same[0]) {
			args = append(args, word.Literal(same[1]))
		}
	}
	if !u.Has("-CaseSensitive") {
		args = append(args, word.Literal("-i"))
	}
	if u.Has("-Context") {
		args = append(args, word.Literal("--passthru")) // how much is shown around a match is left open
	}
	return u.Script.Use(&word.Command{Name: "rg", Program: word.Literal("rg"), Args: args})
}

func removesItems(u *tool.Use) error {
	named := pipedItems(u, u.Operands)
	files := named.files
	if removedItems(u).Kind == tool.Paths {
		files = []word.Word{u.EachPath()}
	}
	for _, file := range files {
		isWalked := u.Script.UpstreamHas([]word.Word{file}, recurses)
		u.AddEffect(effect.Effect{Kind: effect.Delete, Recursive: u.Has("-Recurse") || isWalked}, file)
	}
	return named.doubt(u)
}

func removesSharedKey(u *tool.Use) bool {
	return slices.ContainsFunc(pipedItems(u, u.Operands).others, func(item word.Word) bool {
		name := strings.TrimSuffix(strings.ReplaceAll(strings.ToLower(item.Text), "/", `\`), `\*`)
		if _, key, hasProvider := strings.Cut(name, "registry::"); hasProvider {
			name = key
		}
		registryPath := word.FromMarked(strings.Replace(name, ":", `\`, 1), item.Holes)
		return strings.HasPrefix(name, "hk") && isSharedKey(registryPath)
	})
}

// removedItems lists what Remove-Item selects below its paths, as find does for -delete.
func removedItems(u *tool.Use) tool.Output {
	if files := itemsOf(u, u.Operands).files; files != nil && u.Has(itemFilters) {
		if u.Has("-Include -Filter") || slices.ContainsFunc(files, word.Word.Wild) {
			return selects(u, files, nil)
		}
	}
	return tool.Output{Kind: tool.Nothing}
}

func forgetsFolders(u *tool.Use, p interp.Process) {
	if !u.Has(itemFilters) {
		for _, dir := range itemsOf(u, u.Operands).files {
			p.MarkDirectory(dir, false)
		}
	}
}

// route returns the sources of a cmdlet whose second parameter by position says where they go.
func route(u *tool.Use, parameter string) (sources itemSet, destination word.Word) {
	operands := u.Operands
	destination, isNamed := u.Last(parameter)
	hasSources := len(operands) > 1 || namesPath(u) || u.Stdin.Text != ""
	if !isNamed && hasSources && len(operands) > 0 {
		operands, destination = operands[:len(operands)-1], operands[len(operands)-1]
	}
	return pipedItems(u, operands), u.Inner(word.LastGiven(word.Here, destination))
}

func copiesItems(u *tool.Use) error {
	sources, destination := route(u, "-Destination")
	arrive := effect.Effect{Kind: effect.Replace, Recursive: u.Has("-Recurse"), Reach: effect.IntoDir}
	files.Carries(u, sources.files, destination, effect.Effect{Kind: effect.Copy, Recursive: arrive.Recursive}, arrive)
	return sources.doubt(u)
}

func movesItems(u *tool.Use) error {
	sources, destination := route(u, "-Destination")
	arrive := effect.Effect{Kind: effect.Create, Arrival: effect.Moved, Reach: effect.IntoDir}
	if u.Has("-Force") {
		arrive.Kind = effect.Replace
	}
	files.Carries(u, sources.files, destination, effect.Effect{Kind: effect.Move, Recursive: true}, arrive)
	return sources.doubt(u)
}

// renamesItems knows that the new name is in the old one's folder, and that even -Force replaces nothing.
func renamesItems(u *tool.Use) error {
	sources, name := route(u, "-NewName")
	for _, source := range sources.files {
		files.Carries(u, []word.Word{source}, word.Join("", folderOf(source), word.Base(name)),
			effect.Effect{Kind: effect.Move, Recursive: true},
			effect.Effect{Kind: effect.Create, Arrival: effect.Moved})
	}
	return sources.doubt(u)
}

func newItems(u *tool.Use) itemSet {
	named := itemsOf(u, u.Operands)
	if name, isNamed := u.Last("-Name"); isNamed && named.others == nil {
		named.files = word.OrHere(named.files)
		for i, dir := range named.files {
			named.files[i] = word.Join("/", dir, u.Inner(name))
		}
	}
	return named
}

// makesType reports whether New-Item makes this type of item, whose name may be cut short.
func makesType(u *tool.Use, name string) bool {
	given := strings.ToLower(u.Text("-ItemType"))
	return given != "" && strings.HasPrefix(name, given)
}

func makesItems(u *tool.Use) error {
	named, e := newItems(u), effect.Effect{Kind: effect.Create}
	switch {
	case makesType(u, "directory") || makesType(u, "container"):
		e.Kind = effect.MakeDir
	case makesType(u, "symboliclink") || makesType(u, "junction") || makesType(u, "hardlink"):
		if e.Other, e.Arrival = u.Inner(u.Value("-Value")), effect.Symlinked; makesType(u, "hardlink") {
			e.Arrival = effect.HardLinked
		}
		if u.Has("-Force") {
			e.Kind = effect.Replace
		}
	case u.Has("-Force") && u.Text("-Value")+u.Stdin.Text == "":
		e.Kind = effect.Empty
	case u.Has("-Force"):
		e.Kind = effect.Overwrite
	}
	u.AddEffect(e, named.files...)
	return cmp.Or(named.doubt(u), tool.DoubtIf(!u.Value("-ItemType").Exact(), "what New-Item makes is unknown"))
}

func notesFolders(u *tool.Use, p interp.Process) {
	if makesType(u, "directory") {
		for _, dir := range newItems(u).files {
			p.MarkDirectory(dir, true)
		}
	}
}

// writtenItems returns the files that a cmdlet writes, and the text for them.
func writtenItems(u *tool.Use) (named itemSet, content word.Word) {
	positional, rest := splitPath(u)
	values := u.Values("-Value -InputObject")
	switch takesValue := u.Is("set-content add-content"); {
	case takesValue && values != nil:
		return pipedItems(u, u.Operands), word.Line(word.Join("\n", values...))
	case takesValue && len(rest) > 0:
		values = rest
	case values == nil:
		return itemsOf(u, positional), u.Stdin
	}
	return itemsOf(u, positional), word.Line(word.Join("\n", values...))
}

func appends(u *tool.Use) bool { return u.Is("add-content") || u.Has("-Append") }

func writesItems(u *tool.Use) error {
	named, content := writtenItems(u)
	switch {
	case appends(u):
		u.Add(effect.Append, named.files...)
	case u.Has("-NoClobber"):
		u.Add(effect.Create, named.files...)
	case strings.TrimSpace(content.Text) == "":
		u.Add(effect.Empty, named.files...)
	default:
		u.Add(effect.Overwrite, named.files...)
	}
	return named.doubt(u)
}

func storesValue(u *tool.Use, p interp.Process) {
	named, content := writtenItems(u)
	if u.Is("export-csv export-clixml") {
		content = word.Derived(u.Source, content)
	}
	for _, file := range named.files {
		p.Write(file, unmarked(content), appends(u))
	}
}

func clearsItems(u *tool.Use) error {
	named := pipedItems(u, u.Operands)
	u.Add(effect.Wipe, named.files...)
	return named.doubt(u)
}

func setsAccess(u *tool.Use) error {
	positional, _ := splitPath(u)
	isWalked := u.Script.UpstreamHas([]word.Word{u.Stdin}, recurses)
	u.AddEffect(effect.Effect{Kind: effect.Permissions, Recursive: isWalked}, pipedItems(u, positional).files...)
	return nil
}

func packsItems(u *tool.Use) error {
	sources, archive := route(u, "-DestinationPath")
	if u.Has("-Force") {
		u.Add(effect.Overwrite, archive)
	} else {
		u.Add(effect.Append, archive)
	}
	files.Pack(u, archive, true, false, sources.files...)
	return nil
}

func unpacksItems(u *tool.Use) error {
	archives, dir := route(u, "-DestinationPath")
	u.Add(effect.Load, archives.files...)
	files.UnpacksInto(u, dir, u.Has("-Force"))
	return nil
}

func filtersStrings(u *tool.Use, lines []tool.Row) ([]tool.Row, bool) { return asGrep(u).Sift(lines) }
func seeksStrings(u *tool.Use) string                                 { return text.SeeksPatterns(asGrep(u)) }

func recurses(u *tool.Use) bool { return u.Has("-Recurse") }
