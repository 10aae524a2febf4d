package tool

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/sh"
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

// fileCmdletFamily has the cmdlets that list, read, write and remove files.
var fileCmdletFamily = family{tools: []Tool{
	{
		Names: "get-childitem", Syntax: cmdlet,
		Takes: files, Does: looksAtItems, Prints: listsItems, WritesNothing: true,
		Options: itemParameters + `-Recurse|-s|-r|-re -Depth|-d= -Name -Attributes= -Directory|-ad -File|-af
			-Hidden|-ah|-h -ReadOnly|-ar -System|-as`,
		Opaque: "-FollowSymlink", Allows: "TOOL src -rec -Filter *.go", Asks: "TOOL Env:",
		Blocks: "TOOL ~/Documents | Remove-Item -Recurse", Passes: "TOOL -r -Filter *.pyc | Remove-Item",
	},
	{
		Names: "get-item", Syntax: cmdlet, Options: itemParameters, Opaque: credential,
		Takes: files, Does: looksAtItems,
		Prints: listsItems, WritesNothing: true, Allows: "TOOL go.mod", Blocks: "TOOL ~/Documents | Remove-Item -r",
	},
	{
		Names: "test-path get-itemproperty get-itempropertyvalue get-acl", Syntax: cmdlet,
		Takes: files, Does: looksAtItems, WritesNothing: true,
		Options: pathParameters + filterParameters +
			"-PathType|-Type= -IsValid -OlderThan= -NewerThan= -Name|-PSProperty=",
		Opaque: credential, Allows: "TOOL .env", Asks: "TOOL HKCU:Software",
	},
	{
		Names: "get-content", Syntax: cmdlet, Takes: files, Does: showsItems, Concatenates: true, WritesNothing: true,
		Options: itemParameters +
			"-ReadCount= -TotalCount|-First|-Head= -Tail|-Last= -Delimiter= -Raw -Encoding= -AsByteStream",
		Opaque: credential + "-Wait -Stream=", Computes: recallsContent,
		Allows: "TOOL README.md -Tail 5", Asks: "TOOL '.en[v]'", Blocks: "TOOL -lit .env",
	},
	{
		Names: "import-csv format-hex", Syntax: cmdlet, Takes: files, Does: showsItems, Input: effect.Print,
		Options: pathParameters + "-Delimiter= -UseCulture -Header= -Encoding= -Count= -Offset=", WritesNothing: true,
		Allows: onReadme, Blocks: onSecret,
	},
	{
		Names: "get-filehash", Syntax: cmdlet, Options: pathParameters + "-Algorithm=", Takes: files, Does: hashesItems,
		WritesNothing: true, Allows: "TOOL go.mod -a MD5", Passes: onSecret,
	},
	{
		Names: "select-string", Syntax: cmdlet, Takes: files, Does: searchesItems, WritesNothing: true,
		Options: pathParameters + `-Pattern= -Culture= -Raw -SimpleMatch -CaseSensitive -Quiet -List -NoEmphasis
			-Include= -Exclude= -NotMatch -AllMatches -Encoding= -Context=`,
		Opaque: "-InputObject=",
		Allows: "TOOL main src/*.go", Blocks: "TOOL -Pattern . .env", Passes: "TOOL KEY .env -Quiet",
	},
	{
		Names: "remove-item", Syntax: cmdlet, Options: itemParameters + "-Recurse", Opaque: credential + "-Stream=",
		Inert: whatIf, Takes: files, Does: removesItems, Prints: removedItems, Runs: forgetsFolders,
		Dangers: []Danger{{Rule: losingRegistry, When: removesSharedKey}},
		Blocks:  "TOOL -r ~/Documents -WhatIf:False", Passes: "TOOL -r ~/Documents -whatif", Asks: "TOOL notes.txt",
	},
	{
		Names: "copy-item", Syntax: cmdlet, Options: itemParameters + "-Destination= -Recurse -Container -PassThru",
		Opaque: credential + "-FromSession= -ToSession=", Inert: whatIf, Takes: files, Does: copiesItems,
		Blocks: "TOOL -Dest .env go.mod", Passes: "TOOL .env .env.bak",
	},
	{
		Names: "move-item", Syntax: cmdlet, Options: itemParameters + "-Destination= -PassThru", Opaque: credential,
		Inert: whatIf, Takes: files, Does: movesItems, Blocks: "TOOL go.mod .env -Force", Passes: "TOOL go.mod .env",
	},
	{
		Names: "rename-item", Syntax: cmdlet,
		Options: pathParameters + "-NewName= -Force -PassThru", Opaque: credential,
		Inert: whatIf, Takes: files, Does: renamesItems,
		Blocks: "TOOL .git old", Passes: "TOOL docs/guide.md manual.md",
	},
	{
		Names: "new-item", Syntax: cmdlet, Options: "-Path= -Name= -ItemType|-Type= -Value|-Target= -Force",
		Opaque: credential, Inert: whatIf, Takes: files, Does: makesItems, Runs: notesFolders,
		Blocks: "TOOL ~/.zshrc -Force", Passes: "TOOL -Type Directory -Force ~/Documents",
	},
	{
		Names: "set-content add-content", Syntax: cmdlet, Opaque: credential + "-Stream=", Inert: whatIf, Takes: files,
		Options: itemParameters + "-Value= -PassThru -NoNewline -Encoding= -AsByteStream",
		Does:    writesItems, Runs: storesValue, Blocks: "TOOL .claude/settings.json x", Passes: "TOOL a.txt ~/.zshrc",
	},
	{
		Names: "out-file export-csv export-clixml", Syntax: cmdlet, Inert: whatIf, Takes: files, Does: writesItems,
		Options: outputParameters + `-Force -NoClobber|-NoOverwrite -Width= -NoNewline -Depth= -Delimiter= -UseCulture
			-IncludeTypeInformation|-ITI -NoTypeInformation|-NTI -QuoteFields|-QF= -UseQuotes|-UQ= -NoHeader`,
		Runs: storesValue, Blocks: "ls | TOOL ~/.zshrc", Passes: "ls | TOOL ~/.zshrc -NoClobber",
	},
	{
		Names: "tee-object", Syntax: cmdlet, Options: outputParameters, Opaque: "-Variable=", Takes: files,
		Input: effect.Print, Does: writesItems, Runs: storesValue, Computes: passesInput, Blocks: "ls | TOOL ~/.zshrc",
	},
	{
		Names: "clear-content", Syntax: cmdlet, Options: itemParameters, Opaque: credential + "-Stream=", Inert: whatIf,
		Takes: files, Does: clearsItems, Blocks: "TOOL ~/.zshrc", Passes: "TOOL build/log.txt",
	},
	{
		Names: "set-acl", Syntax: cmdlet, Inert: whatIf, Does: setsAccess, Passes: "TOOL notes.txt $acl",
		Opaque: pathParameters + filterParameters + "-AclObject= -InputObject= -ClearCentralAccessPolicy -Passthru",
		Blocks: "Get-ChildItem ~ -Recurse | TOOL -AclObject $acl",
	},
	{
		Names: "compress-archive", Syntax: cmdlet, Inert: whatIf, Does: packsItems, Blocks: "TOOL ~/.ssh a.zip",
		Opaque: pathParameters + "-DestinationPath= -CompressionLevel= -Update -Force -PassThru",
		Passes: "TOOL src a.zip",
	},
	{
		Names: "expand-archive", Syntax: cmdlet, Opaque: pathParameters + "-DestinationPath= -Force -PassThru",
		Inert: whatIf, Does: unpacksItems, Passes: "TOOL a.zip build -Force", Asks: "TOOL a.zip",
	},
}}

// reads notes that a cmdlet reads the files among some items.
func (u *Use) reads(kind effect.Kind, named itemSet) error {
	u.add(kind, named.files...)
	mayReachSecret := slices.ContainsFunc(named.files, mayMatchSecret)
	return cmp.Or(named.doubt(u), doubtIf(mayReachSecret, "a wildcard could match a secret"))
}

func showsItems(u *Use) error {
	named := u.pipedItems(u.Operands)
	u.showsVariables(named)
	return u.reads(effect.Print, named)
}

func hashesItems(u *Use) error { return u.reads(effect.Measure, u.pipedItems(u.Operands)) }

// recallsContent knows a file that the script wrote.
func recallsContent(u *Use, p sh.Process) (Word, bool) {
	if files := u.items(u.Operands).files; len(files) == 1 && !u.Has("-TotalCount -Tail") {
		return p.Content(files[0])
	}
	return Word{}, false
}

// soughtPatterns returns the patterns of Select-String, and the operands that are paths.
func (u *Use) soughtPatterns() (patterns, positional []Word) {
	switch {
	case u.Has("-Pattern"):
		return u.Values("-Pattern"), u.Operands
	case u.namesPath():
		return u.Operands, nil
	}
	return u.Operands[:min(1, len(u.Operands))], u.After(1)
}

// searchesItems reads the files that come down the pipeline as items. Any other input is the text to search.
func searchesItems(u *Use) error {
	_, positional := u.soughtPatterns()
	named := u.items(positional)
	lister, _ := u.Script.Producer(u.Stdin.TrimRight("\n").Only())
	getsItems := lister != nil && lister.Is(itemListers) && !lister.Has("-Name")
	if getsItems {
		named = u.pipedItems(positional)
	}
	u.list.Input = effect.Print
	doubt := u.reads(effect.Print, named)
	if u.Has("-Quiet") {
		u.hideContent()
	}
	isLister := func(source *Use) bool { return source.Is(itemListers) }
	mayGetItems := !getsItems && u.Script.upstreamHas([]Word{u.Stdin}, isLister)
	return cmp.Or(doubt, doubtIf(mayGetItems, "which files Select-String gets is unknown"))
}

// asGrep returns the search of Select-String as the ripgrep that selects the same lines.
func (u *Use) asGrep() *Use {
	var args []Word
	patterns, _ := u.soughtPatterns()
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
	return u.Script.Use(&Command{Name: "rg", Program: word.Literal("rg"), Args: args})
}

func removesItems(u *Use) error {
	named := u.pipedItems(u.Operands)
	files := named.files
	if removedItems(u).Kind == Paths {
		files = []Word{u.eachPath()}
	}
	for _, file := range files {
		isWalked := u.Script.upstreamHas([]Word{file}, func(source *Use) bool { return source.Has("-Recurse") })
		u.addLike(effect.Effect{Kind: effect.Delete, Recursive: u.Has("-Recurse") || isWalked}, file)
	}
	return named.doubt(u)
}

func removesSharedKey(u *Use) bool {
	return slices.ContainsFunc(u.pipedItems(u.Operands).others, func(item Word) bool {
		name := strings.TrimSuffix(strings.ReplaceAll(strings.ToLower(item.Text), "/", `\`), `\*`)
		if _, key, hasProvider := strings.Cut(name, "registry::"); hasProvider {
			name = key
		}
		registryPath := word.FromMarked(strings.Replace(name, ":", `\`, 1), item.Holes)
		return strings.HasPrefix(name, "hk") && isSharedKey(registryPath)
	})
}

// removedItems lists what Remove-Item selects below its paths, as find does for -delete.
func removedItems(u *Use) Output {
	if files := u.items(u.Operands).files; files != nil && u.Has(itemFilters) {
		if u.Has("-Include -Filter") || slices.ContainsFunc(files, Word.Wild) {
			return u.selects(files, nil)
		}
	}
	return Output{Kind: Nothing}
}

func forgetsFolders(u *Use, p sh.Process) {
	if !u.Has(itemFilters) {
		for _, dir := range u.items(u.Operands).files {
			p.MarkDirectory(dir, false)
		}
	}
}

// route returns the sources of a cmdlet whose second parameter by position says where they go.
func (u *Use) route(parameter string) (sources itemSet, destination Word) {
	operands := u.Operands
	destination, isNamed := u.Last(parameter)
	hasSources := len(operands) > 1 || u.namesPath() || u.Stdin.Text != ""
	if !isNamed && hasSources && len(operands) > 0 {
		operands, destination = operands[:len(operands)-1], operands[len(operands)-1]
	}
	return u.pipedItems(operands), u.Inner(lastGiven(here, destination))
}

func copiesItems(u *Use) error {
	sources, destination := u.route("-Destination")
	arrive := effect.Effect{Kind: effect.Replace, Recursive: u.Has("-Recurse"), Reach: effect.IntoDir}
	u.carries(sources.files, destination, effect.Effect{Kind: effect.Copy, Recursive: arrive.Recursive}, arrive)
	return sources.doubt(u)
}

func movesItems(u *Use) error {
	sources, destination := u.route("-Destination")
	arrive := effect.Effect{Kind: effect.Create, Arrival: effect.Moved, Reach: effect.IntoDir}
	if u.Has("-Force") {
		arrive.Kind = effect.Replace
	}
	u.carries(sources.files, destination, effect.Effect{Kind: effect.Move, Recursive: true}, arrive)
	return sources.doubt(u)
}

// renamesItems knows that the new name is in the old one's folder, and that even -Force replaces nothing.
func renamesItems(u *Use) error {
	sources, name := u.route("-NewName")
	for _, source := range sources.files {
		u.carries([]Word{source}, word.Join("", folderOf(source), baseName(name)),
			effect.Effect{Kind: effect.Move, Recursive: true},
			effect.Effect{Kind: effect.Create, Arrival: effect.Moved})
	}
	return sources.doubt(u)
}

func (u *Use) newItems() itemSet {
	named := u.items(u.Operands)
	if name, isNamed := u.Last("-Name"); isNamed && named.others == nil {
		named.files = orHere(named.files)
		for i, dir := range named.files {
			named.files[i] = word.Join("/", dir, u.Inner(name))
		}
	}
	return named
}

// makesType reports whether New-Item makes this type of item, whose name may be cut short.
func (u *Use) makesType(name string) bool {
	given := strings.ToLower(u.Text("-ItemType"))
	return given != "" && strings.HasPrefix(name, given)
}

func makesItems(u *Use) error {
	named, e := u.newItems(), effect.Effect{Kind: effect.Create}
	switch {
	case u.makesType("directory") || u.makesType("container"):
		e.Kind = effect.MakeDir
	case u.makesType("symboliclink") || u.makesType("junction") || u.makesType("hardlink"):
		if e.Other, e.Arrival = u.Inner(u.value("-Value")), effect.Symlinked; u.makesType("hardlink") {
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
	u.addLike(e, named.files...)
	return cmp.Or(named.doubt(u), doubtIf(!u.value("-ItemType").Exact(), "what New-Item makes is unknown"))
}

func notesFolders(u *Use, p sh.Process) {
	if u.makesType("directory") {
		for _, dir := range u.newItems().files {
			p.MarkDirectory(dir, true)
		}
	}
}

// written returns the files that a cmdlet writes, and the text for them.
func (u *Use) written() (named itemSet, content Word) {
	positional, rest := u.splitPath()
	values := u.Values("-Value -InputObject")
	switch takesValue := u.Is("set-content add-content"); {
	case takesValue && values != nil:
		return u.pipedItems(u.Operands), asLine(word.Join("\n", values...))
	case takesValue && len(rest) > 0:
		values = rest
	case values == nil:
		return u.items(positional), u.Stdin
	}
	return u.items(positional), asLine(word.Join("\n", values...))
}

func (u *Use) appends() bool { return u.Is("add-content") || u.Has("-Append") }

func writesItems(u *Use) error {
	named, content := u.written()
	switch {
	case u.appends():
		u.add(effect.Append, named.files...)
	case u.Has("-NoClobber"):
		u.add(effect.Create, named.files...)
	case strings.TrimSpace(content.Text) == "":
		u.add(effect.Empty, named.files...)
	default:
		u.add(effect.Overwrite, named.files...)
	}
	return named.doubt(u)
}

func storesValue(u *Use, p sh.Process) {
	named, content := u.written()
	if u.Is("export-csv export-clixml") {
		content = word.Derived(u.Source, content)
	}
	for _, file := range named.files {
		p.Write(file, unmarked(content), u.appends())
	}
}

func clearsItems(u *Use) error {
	named := u.pipedItems(u.Operands)
	u.add(effect.Wipe, named.files...)
	return named.doubt(u)
}

func setsAccess(u *Use) error {
	positional, _ := u.splitPath()
	isWalked := u.Script.upstreamHas([]Word{u.Stdin}, func(source *Use) bool { return source.Has("-Recurse") })
	u.addLike(effect.Effect{Kind: effect.Permissions, Recursive: isWalked}, u.pipedItems(positional).files...)
	return nil
}

func packsItems(u *Use) error {
	sources, archive := u.route("-DestinationPath")
	if u.Has("-Force") {
		u.add(effect.Overwrite, archive)
	} else {
		u.add(effect.Append, archive)
	}
	u.pack(archive, true, false, sources.files...)
	return nil
}

func unpacksItems(u *Use) error {
	archives, dir := u.route("-DestinationPath")
	u.add(effect.Load, archives.files...)
	u.unpacksInto(dir, u.Has("-Force"))
	return nil
}
