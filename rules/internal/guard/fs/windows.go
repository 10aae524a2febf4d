package fs

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

// Under WSL, bash can hand a command line to Windows, whose paths can only be judged by name.
var windowsDelete = rule.Rule{
	ID:       "fs.windows-delete",
	Reason:   "This has Windows delete a tree outside the working directory, with no rescue.",
	Advice:   "Delete it from bash, where the guard can tell whose it is",
	Instead:  "rm -rf ./build",
	Programs: "cmd powershell pwsh",
	Command: func(_ *rule.Call, cmd *word.Command) rule.Finding {
		line := strings.ToLower(word.Join(" ", cmd.Args...).String())
		return rule.When(slices.ContainsFunc(strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(";&|\n", r) }), deletesWindowsTree))
	},
	Block: []string{`cmd.exe /c 'rmdir /s /q C:\Users\dev'`, `cmd //c 'rd /s /q "D:\"'`, `powershell.exe -Command 'Remove-Item -Recurse -Force $env:USERPROFILE\Documents'`},
	Pass:  []string{"cmd.exe /c 'rmdir /s /q build'", `pwsh -c 'Remove-Item -Recurse C:\shop\node_modules'`, `cmd.exe /c 'echo rd /s /q C:\'`},
}

func deletesWindowsTree(statement string) bool {
	words := strings.Fields(strings.NewReplacer(`"`, " ", "'", " ", `\`, "/").Replace(statement))
	// The first words may be options of the shell itself.
	if start := slices.IndexFunc(words, func(w string) bool { return word.Listed("/c //c -c -command", w) }); start >= 0 {
		words = words[start+1:]
	}
	recursive := slices.ContainsFunc(words, func(w string) bool {
		return word.Listed("/s //s /s/q /q/s -r -re", w) || strings.HasPrefix(w, "-rec")
	})
	if !recursive || !word.Listed("rd rmdir del erase remove-item ri rm", words[0]) || slices.Contains(words, "-whatif") {
		return false
	}
	return slices.ContainsFunc(words[1:], func(name string) bool {
		top, _, _ := strings.Cut(name, "/")
		absolute := name == "/" || len(top) == 2 && top[1] == ':' || word.Listed("~ %userprofile% %systemroot% $home $env:userprofile $env:systemroot", top)
		return absolute && !place.Generated(name) && !place.BuildOutput(name) && !strings.Contains(name, "/temp/")
	})
}
