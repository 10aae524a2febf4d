package sh

import (
	"path"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

// LookupEnv returns a variable of the process's environment.
func (p Process) LookupEnv(name string) (Word, bool) {
	if v := p.state.get(name); v != nil && v.exported {
		return p.state.Exported(name), len(v.values) > 0
	}
	if value, ok := p.a.expander(p.scope, p.state).inherited(name); ok {
		return word.Literal(value), true
	}
	return Word{}, false
}

// Getenv returns a variable as a Windows shell sees it: by its name in any letter case,
// and with its usual value if Windows always sets it.
func (p Process) Getenv(name string) (Word, bool) {
	upper := strings.ToUpper(name)
	for _, spelling := range []string{name, upper} {
		if value, ok := p.LookupEnv(spelling); ok {
			return value, true
		}
	}
	value, ok := p.usualOnWindows(upper)
	if !ok {
		return Word{}, false
	}
	return p.a.likely(value, "$env:"+name), true
}

func (p Process) usualOnWindows(name string) (Word, bool) {
	profile, hasProfile := p.LookupEnv("USERPROFILE")
	if !hasProfile {
		profile, hasProfile = p.LookupEnv("HOME")
	}
	inProfile := func(folder string) (Word, bool) { return word.Join("", profile, word.Literal(folder)), hasProfile }
	user := path.Base(word.InnerPath(profile.String()))
	value := ""
	switch name {
	case "USERPROFILE":
		return inProfile("")
	case "APPDATA":
		return inProfile("/AppData/Roaming")
	case "LOCALAPPDATA":
		return inProfile("/AppData/Local")
	case "TEMP", "TMP":
		return inProfile("/AppData/Local/Temp")
	case "ONEDRIVE":
		return inProfile("/OneDrive")
	case "USERNAME":
		return word.Literal(user), hasProfile
	case "HOMEPATH":
		return word.Literal(`\Users\` + user), hasProfile
	case "SYSTEMDRIVE", "HOMEDRIVE":
		value = "C:"
	case "SYSTEMROOT", "WINDIR":
		value = `C:\Windows`
	case "COMSPEC":
		value = `C:\Windows\System32\cmd.exe`
	case "PROGRAMFILES", "PROGRAMW6432":
		value = `C:\Program Files`
	case "PROGRAMFILES(X86)":
		value = `C:\Program Files (x86)`
	case "COMMONPROGRAMFILES":
		value = `C:\Program Files\Common Files`
	case "PROGRAMDATA", "ALLUSERSPROFILE":
		value = `C:\ProgramData`
	case "PUBLIC":
		value = `C:\Users\Public`
	}
	return word.Literal(value), value != ""
}
