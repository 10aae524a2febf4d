package tool

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/lang/pwsh"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

// Where a prefix fits several of these, PowerShell means the first.
const (
	powerShellOptions = `-command -executionpolicy|-ep= -encodedcommand|-ec= -file -noprofile -nologo -noninteractive
		-outputformat|-of= -inputformat|-if= -windowstyle= -workingdirectory|-wd= -sta -mta`
	powerShellOpaque = `-commandwithargs|-cwa -noexit -login -version= -settingsfile= -configurationname=
		-configurationfile= -psconsolefile= -custompipename= -encodedarguments|-ea=`
)

// spellOutPowerShell gives each option its full name, and ends the options where the script starts.
func spellOutPowerShell(args []Word) (words []Word) {
	for i := 0; i < len(args); i++ {
		name, takesValue := powerShellOption(args[i].Text)
		switch {
		case name == "" && strings.HasPrefix(args[i].Text, "-") && args[i].Text != "-":
			words = append(words, args[i])
		case name == "":
			return slices.Concat(words, []Word{word.Literal("--")}, args[i:])
		case word.Listed("-command -commandwithargs -file", name):
			return slices.Concat(words, []Word{word.Literal(name), word.Literal("--")}, args[i+1:])
		case takesValue && i+1 < len(args):
			i++
			words = append(words, word.Literal(name), args[i])
		default:
			words = append(words, word.Literal(name))
		}
	}
	return words
}

func powerShellOption(written string) (name string, takesValue bool) {
	bare := strings.TrimLeft(written, "-/")
	if bare == written || bare == "" {
		return "", false
	}
	if written = "-" + strings.ToLower(bare); written == "-e" {
		written = "-ec"
	}
	for entry := range strings.FieldsSeq(powerShellOptions + " " + powerShellOpaque) {
		spellings, takesValue := strings.CutSuffix(entry, "=")
		if name, short, _ := strings.Cut(spellings, "|"); strings.HasPrefix(name, written) || written == short {
			return name, takesValue
		}
	}
	return "", false
}

func runsPowerShell(u *Use, p sh.Process) {
	if dir, ok := u.Last("-workingdirectory"); ok {
		p = p.In(word.WindowsPath(dir))
	}
	// With no option, Windows PowerShell takes a command and its successor a file.
	isCommand := u.Has("-command") || u.Name == "powershell" && !u.Has("-file")
	switch encoded, isEncoded := u.Last("-encodedcommand"); {
	case isEncoded:
		source := word.Derived(encoded.String(), encoded)
		if text, ok := pwsh.FromBase64(encoded.Text, true); ok {
			source = p.Text(text)
		}
		pwsh.Command(p, source)
	case len(u.Operands) == 0 || u.Operand(0) == "-":
		pwsh.File(p, stdin)
	case u.Has("-commandwithargs"):
		pwsh.Command(p, u.Operands[0])
	case isCommand:
		pwsh.Command(p, word.Join(" ", u.Operands...))
	default:
		pwsh.File(p, word.WindowsPath(u.Operands[0]), u.After(1)...)
	}
}
