package word

import "strings"

// Inside the rules, a Windows path has the form that Git Bash gives it: C:\Users\dev is /c/Users/dev.
// A share, \\server\share, is /unc/server/share.

const shares = "/unc"

// WindowsPath returns the inner form of a path in which a backslash separates folders.
// A relative path stays relative, and the inner form stays as it is.
func WindowsPath(w Word) Word {
	name := strings.ReplaceAll(w.Marked(), `\`, "/")
	if strings.HasPrefix(w.Text, `\\`) {
		name = withoutNamespace(name[len("//"):])
	}
	if startsWithDrive(name) {
		name = strings.TrimSuffix("/"+strings.ToLower(name[:1])+"/"+strings.TrimPrefix(name[2:], "/"), "/")
	} else if strings.EqualFold(name, "nul") {
		name = "/dev/null"
	}
	if strings.Count(name, HoleMark) != len(w.Holes) {
		return Derived(w.String(), w)
	}
	inner := FromMarked(UsualCase(name), w.Holes)
	inner.Splits = w.Splits
	return inner
}

// withoutNamespace reads what follows two backslashes: a long path, a device or a share.
func withoutNamespace(name string) string {
	host, rest, _ := strings.Cut(name, "/")
	first, below, isFolder := strings.Cut(rest, "/")
	isNamespace := host == "?" || host == WildMark+"?" || host == "."
	isOwnDrive := len(first) == 2 && first[1] == '$' && Listed("localhost 127.0.0.1", strings.ToLower(host))
	switch {
	case isOwnDrive:
		return first[:1] + ":/" + below
	case !isNamespace:
		return shares + "/" + name
	case strings.EqualFold(first, "unc"):
		return shares + "/" + below
	case startsWithDrive(rest) && (isFolder || host != "."):
		return rest
	case Listed("nul pipe con", strings.ToLower(first)):
		return "/dev/" + strings.Replace(strings.ToLower(first), "nul", "null", 1)
	}
	return "/dev/disk/" + rest
}

// UsualCase gives each part of a path its [UsualName].
func UsualCase(name string) string {
	parts, folder := strings.Split(name, "/"), ""
	for i, part := range parts {
		folder = UsualName(folder, part)
		parts[i] = folder
	}
	return strings.Join(parts, "/")
}

// UsualName spells a name that rules look for as the rules do, for a folder that ignores case.
func UsualName(folder, name string) string {
	names := ".git .claude .ssh .aws .env .config node_modules"
	if folder == ".claude" {
		names = "settings.json settings.local.json hookkit.toml worktrees"
	}
	if lower := strings.ToLower(name); lower != name && Listed(names, lower) {
		return lower
	}
	return name
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }

func startsWithDrive(name string) bool { return len(name) >= 2 && name[1] == ':' && isLetter(name[0]) }

// IsWindowsPath reports whether a path starts at a drive's root or at a share, and so is Windows's in any shell.
func IsWindowsPath(name string) bool {
	if startsWithDrive(name) {
		return len(name) == 2 || name[2] == '/' || name[2] == '\\'
	}
	return len(name) > 2 && name[:2] == `\\` && strings.IndexByte(name[2:], '\\') > 0
}

// InnerPath returns the inner form of a path that [IsWindowsPath], and any other as it is.
func InnerPath(name string) string {
	if IsWindowsPath(name) {
		return WindowsPath(Literal(name)).Text
	}
	return name
}

// Inner returns a path that the command is given in the inner form.
func (c *Command) Inner(file Word) Word {
	if !c.Backslashes && !IsWindowsPath(file.Text) {
		return file
	}
	here, _ := SplitVolume(c.Dir.Text)
	isCurrentDrive := func(drive string) bool { return here.Root == "" || strings.EqualFold(here.Name, drive) }
	switch {
	case IsWindowsPath(file.Text):
	case startsWithDrive(file.Text) && isCurrentDrive(file.Text[:2]):
		file = file.Tail(2) // C:name lies in the current folder
	case strings.HasPrefix(file.Text, `\`) && !strings.Contains(here.Root, HoleMark):
		file = Join("", Literal(here.Root), file)
	}
	return WindowsPath(file)
}

// A Volume is a drive or a share.
type Volume struct {
	Root string // such as /c, /mnt/c or /unc/server/share
	Name string // such as C: or \\server\share
}

// SplitVolume cuts a path after its volume, as the inner form, WSL or Cygwin spells that.
// The rest is empty or starts with a slash. For a path on no volume, it is the whole path.
func SplitVolume(name string) (volume Volume, rest string) {
	if below, isShare := strings.CutPrefix(name, shares+"/"); isShare {
		parts := strings.SplitN(below, "/", 3)
		parts = parts[:min(2, len(parts))]
		volume = Volume{shares + "/" + strings.Join(parts, "/"), `\\` + strings.Join(parts, `\`)}
		return volume, name[len(volume.Root):]
	}
	rest, isMounted := strings.CutPrefix(name, "/mnt")
	if !isMounted {
		rest = strings.TrimPrefix(name, "/cygdrive")
	}
	startsWithLetter := len(rest) >= 2 && rest[0] == '/' && isLetter(rest[1])
	nameGoesOn := len(rest) > 2 && rest[2] != '/'
	if !startsWithLetter || nameGoesOn {
		return Volume{}, name
	}
	return Volume{name[:len(name)-len(rest)+2], strings.ToUpper(rest[1:2]) + ":"}, rest[2:]
}

// NativePath returns a path on a volume as Windows spells it, and any other as it is.
func NativePath(name string) string {
	volume, rest := SplitVolume(name)
	if volume.Root == "" {
		return name
	}
	return volume.Name + `\` + strings.ReplaceAll(strings.TrimPrefix(rest, "/"), "/", `\`)
}

// SplitQuoted splits text at the separators that are not quoted, and keeps the quotes.
// With escapes it reads as a program does, to which \" is no quote. To cmd itself it is one.
func SplitQuoted(text, separators string, escapes bool) (all []string) {
	start, quoted := 0, false
	for i := 0; i <= len(text); i++ {
		switch {
		case i == len(text), !quoted && strings.IndexByte(separators, text[i]) >= 0:
			if i > start {
				all = append(all, text[start:i])
			}
			start = i + 1
		case escapes && (strings.HasPrefix(text[i:], `\"`) || strings.HasPrefix(text[i:], `\\`)):
			i++
		case text[i] == '"':
			quoted = !quoted
		}
	}
	return all
}
