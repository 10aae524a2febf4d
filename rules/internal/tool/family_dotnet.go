package tool

import (
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/lang/pwsh"
)

// dotNetFamily has the static methods of .NET that PowerShell calls on files. Their arguments are the operands.
var dotNetFamily = family{tools: []Tool{
	{
		Names: "[io.file]::exists [io.directory]::exists", Takes: ownSyntax, Does: checksPath, Allows: "'TOOL' go.mod",
	},
	{
		Names: "[io.file]::readalltext [io.file]::readalllines [io.file]::readlines [io.file]::readallbytes",
		Takes: ownSyntax, Does: readsPath, Allows: "'TOOL' go.mod", Blocks: "'TOOL' .env",
	},
	{
		Names: "[io.file]::writealltext [io.file]::writealllines [io.file]::writeallbytes [io.file]::create " +
			"[io.file]::createtext",
		Takes: ownSyntax, Does: writesPath, Blocks: "'TOOL' ~/.zshrc x", Passes: "'TOOL' a.txt ~/.zshrc",
	},
	{
		Names: "[io.file]::appendalltext [io.file]::appendalllines", Takes: ownSyntax, Does: appendsToPath,
		Blocks: "'TOOL' .claude/settings.json x", Passes: "'TOOL' notes.txt x",
	},
	{
		Names: pwsh.LineEditor, Takes: ownSyntax, Input: effect.Print, WritesNothing: true,
		Blocks: "cat .env | 'TOOL' '.*=' ''", Passes: "cat .env | 'TOOL' '=.*' ''",
	},
	{Names: "[io.directory]::createdirectory", Takes: ownSyntax, Does: makesPath, Passes: "'TOOL' ~/Documents"},
	{Names: "[io.file]::delete", Takes: ownSyntax, Does: deletesPath, Blocks: "'TOOL' .env", Passes: "'TOOL' build/a"},
	{
		Names: "[io.directory]::delete", Takes: ownSyntax, Does: deletesFolder,
		Blocks: "'TOOL' ~/Documents True", Passes: "'TOOL' ~/Documents",
	},
	{
		Names: "[microsoft.visualbasic.fileio.filesystem]::deletedirectory", Takes: ownSyntax, Does: deletesTree,
		Blocks: "'TOOL' ~/Documents DeleteAllContents", Passes: "'TOOL' build DeleteAllContents",
	},
	{
		Names: "[io.file]::copy [io.file]::move [io.directory]::move", Takes: ownSyntax, Does: carriesPath,
		Blocks: "'TOOL' go.mod .env True", Passes: "'TOOL' go.mod .env",
	},
}}

// pathArgument returns a method's argument as a path, in which nothing is a wildcard.
func (u *Use) pathArgument(i int) Word {
	if i >= len(u.Operands) {
		return Word{}
	}
	return u.Inner(unmarked(u.Operands[i]))
}

// mayBeTrue reports whether a method is given a flag that is not known to be off.
func (u *Use) mayBeTrue(i int) bool {
	flag := u.Operand(i)
	return flag != "" && flag != "0" && !strings.EqualFold(flag, "false")
}

// affectsPath is complete only for a path from the root, since .NET's working directory does not follow Set-Location.
func (u *Use) affectsPath(e effect.Effect) error {
	file := u.pathArgument(0)
	u.addLike(e, file)
	mayBeElsewhere := !strings.HasPrefix(file.Text, "/") && u.Dir.Text != u.Script.Call.Dir
	return doubtIf(mayBeElsewhere, ".NET has its own working directory")
}

func checksPath(u *Use) error    { return u.affectsPath(effect.Effect{Kind: effect.Look}) }
func readsPath(u *Use) error     { return u.affectsPath(effect.Effect{Kind: effect.Print}) }
func appendsToPath(u *Use) error { return u.affectsPath(effect.Effect{Kind: effect.Append}) }
func makesPath(u *Use) error     { return u.affectsPath(effect.Effect{Kind: effect.MakeDir}) }
func deletesPath(u *Use) error   { return u.affectsPath(effect.Effect{Kind: effect.Delete}) }

func writesPath(u *Use) error {
	if u.Operand(1) == "" {
		return u.affectsPath(effect.Effect{Kind: effect.Empty})
	}
	return u.affectsPath(effect.Effect{Kind: effect.Overwrite})
}

func deletesTree(u *Use) error {
	return u.affectsPath(effect.Effect{Kind: effect.Delete, Recursive: true})
}

// deletesFolder is like rmdir unless its second argument asks for all that is inside.
func deletesFolder(u *Use) error {
	if u.mayBeTrue(1) {
		return deletesTree(u)
	}
	return u.affectsPath(effect.Effect{Kind: effect.Create})
}

func carriesPath(u *Use) error {
	leave, arrive := effect.Effect{Kind: effect.Copy}, effect.Effect{Kind: effect.Create}
	if strings.HasSuffix(u.Name, "move") {
		leave, arrive.Arrival = effect.Effect{Kind: effect.Move, Recursive: true}, effect.Moved
	}
	if u.mayBeTrue(2) {
		arrive.Kind = effect.Replace
	}
	u.carries([]Word{u.pathArgument(0)}, u.pathArgument(1), leave, arrive)
	return doubtIf(u.Dir.Text != u.Script.Call.Dir, ".NET has its own working directory")
}
