package pwsh

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

// aliases has a line for each cmdlet: its name, and then PowerShell's own aliases for it.
const aliases = `add-content ac
clear-content clc
clear-host clear cls
compare-object compare diff
convert-path cvpa
copy-item copy cp cpi
export-csv epcsv
foreach-object % foreach
format-hex fhx
format-list fl
format-table ft
format-wide fw
get-alias gal
get-childitem dir gci ls
get-ciminstance gcim
get-command gcm
get-content cat gc type
get-item gi
get-itemproperty gp
get-location gl pwd
get-member gm
get-process gps ps
get-psdrive gdr
get-service gsv
get-unique gu
get-wmiobject gwmi
group-object group
import-csv ipcsv
import-module ipmo
invoke-command icm
invoke-expression iex
invoke-restmethod irm
invoke-webrequest iwr curl wget
measure-object measure
mkdir md
move-item mi move mv
new-alias nal
new-item ni
new-variable nv
out-host oh
pop-location popd
push-location pushd
remove-item del erase rd ri rm rmdir
rename-item ren rni
resolve-path rvpa
select-object select
select-string sls
set-alias sal
set-item si
set-location cd chdir sl
set-variable set sv
sort-object sort
start-job sajb
start-process saps start
start-sleep sleep
stop-process kill spps
tee-object tee
where-object ? where
write-output echo write`

// resolve returns the full name of a cmdlet, and any other name in lower case.
func resolve(written string, in invocation) string {
	name := strings.ToLower(written)
	if module, cmdlet, found := strings.Cut(name, `\`); found && strings.HasPrefix(module, "microsoft.powershell.") {
		return cmdlet
	}
	if names := Names(name); names != nil && !meansProgram(name, in) {
		return names[0]
	}
	return name
}

// Names returns the full name and then the aliases of the cmdlet that has this name in lower case, or nil.
func Names(name string) []string {
	for line := range strings.Lines(aliases) {
		if word.Listed(line, name) {
			return strings.Fields(line)
		}
	}
	return nil
}

// meansProgram tells by its arguments whether a name that is an alias only on Windows is used as on Unix.
func meansProgram(name string, in invocation) bool {
	hasParameter := func(matches func(string) bool) bool {
		return slices.ContainsFunc(in.args, func(arg argument) bool { return arg.name != "" && matches(arg.name) })
	}
	hasOperand := func(matches func(string) bool) bool {
		return slices.ContainsFunc(in.args, func(arg argument) bool {
			return arg.name == "" && matches(arg.value.word().Text)
		})
	}
	switch name {
	case "curl", "wget":
		return !hasParameter(func(p string) bool {
			return word.Listed("-uri -outfile -method -usebasicparsing", strings.ToLower(p))
		})
	case "diff":
		return !hasParameter(func(p string) bool { return len(p) > len("-Naur") })
	case "sort":
		if in.input.items == nil || hasOperand(func(s string) bool { return strings.ContainsAny(s, `./\_*?`) }) {
			return true
		}
	case "ps":
		if hasOperand(func(s string) bool { return strings.Trim(s, "auxewf") == "" }) {
			return true
		}
	case "ls", "cat", "cp", "mv", "rm", "rmdir", "kill", "tee":
	default:
		return false
	}
	return hasParameter(isUnixOption) || hasOperand(func(s string) bool { return strings.HasPrefix(s, "-") })
}

func isUnixOption(option string) bool {
	const parameters = ` -recurse -force -path -literalpath -lp -filter -include -exclude -name -file -directory -hidden
		-depth -tail -raw -totalcount -head -first -last -wait -encoding -destination -id -unique -descending -property
		-append -whatif -confirm -verbose -erroraction -ea -passthru -filepath -attributes -processname -top`
	isLetters := len(option) <= len("-rfvi") && !strings.Contains(parameters, strings.ToLower(option))
	return option == "-f" || isLetters
}

// isCmdlet tells Verb-Noun from a program such as docker-compose.
func isCmdlet(name string) bool {
	const verbs = `add clear compare compress convert convertfrom convertto copy disable dismount enable expand export
		foreach format get group import initialize install invoke join measure mount move new out publish read receive
		register remove rename reset resolve restart select send set sort split start stop tee test trace unblock
		uninstall unregister update wait where write`
	verb, noun, _ := strings.Cut(name, "-")
	isNoun := noun != "" && !strings.ContainsAny(noun, `-./\`+word.HoleMark)
	isVerbNoun := isNoun && word.Listed(verbs, verb)
	return name == "mkdir" || isVerbNoun
}
