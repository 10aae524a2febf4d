package fs

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/secret"
	"example.com/hookkit/rules/internal/word"
)

const (
	// A server does not start, or lets nobody in, without what lies in these. The last holds its services' data.
	vitalTrees = `/bin /sbin /lib /lib64 /boot /dev /proc /sys /usr/bin /usr/sbin /usr/lib /usr/lib64 /etc/ssh
		/etc/pam.d /etc/sudoers.d /etc/security /etc/netplan /etc/network /var/lib`
	databaseExtensions = ".db .sqlite .sqlite3 .duckdb .rdb .aof .ibd .mdb .mdf .ldf .wt .dump"
)

// isServerChore reports whether an effect removes, renames or empties one named, ordinary file on a remote side.
func isServerChore(call *rule.Call, e effect.Effect, t place.Target) bool {
	isNamed := t.Extent == place.Itself && e.Reach == effect.Named && e.Command.Path(e.File).Exact()
	if !t.Remote || !isNamed || t.Zone == place.Home || isVital(call, t) || isPrecious(t.Path) {
		return false
	}
	switch e.Kind {
	case effect.Delete:
		return !e.Recursive
	case effect.Move:
		// Nothing says whether it is a folder, so it must be named as files are, or stay where it is.
		isRenamed := path.Dir(e.Command.Path(e.Other).Text) == path.Dir(t.Path) && strings.Count(t.Path, "/") > 2
		extension := path.Ext(strings.TrimPrefix(path.Base(t.Path), "."))
		isNamedAsFile := extension != "" && extension != ".d"
		return isNamedAsFile || isRenamed && t.Zone != place.Dotfile
	case effect.Empty, effect.Wipe:
		return path.Ext(t.Path) == ".log"
	default:
		return false
	}
}

func isPrecious(name string) bool {
	parts := strings.Split(strings.ToLower(name), "/")
	base := parts[len(parts)-1]
	isKept := func(part string) bool { return word.Listed(".git .ssh backup backups pgdata pg_wal", part) }
	isDatabase := func(part string) bool {
		part, _, _ = strings.Cut(part, "-") // as in app.db-wal
		return word.Listed(databaseExtensions, "."+part)
	}
	isInTree := func(tree string) bool { return machine.Within(tree, name) }
	return word.Listed("/ /etc /usr /var /home", path.Dir(name)) || slices.ContainsFunc(parts, isKept) ||
		slices.ContainsFunc(strings.Fields(vitalTrees), isInTree) || secret.IsFile(name, word.RemoteHome) ||
		slices.ContainsFunc(strings.Split(base, ".")[1:], isDatabase) || place.IsStartUpFile(base)
}
