package fs

import (
	"fmt"
	"path"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

// harm matches an effect that destroys a target in a protected zone.
func harm(call *rule.Call, e effect.Effect, t place.Target, protected bool) rule.Finding {
	if !protected || !destroys(call, e, t) || call.Made(t) || isServerChore(call, e, t) {
		return rule.Finding{}
	}
	verb := map[effect.Kind]string{
		effect.Permissions: "change the mode or owner of", effect.Overwrite: "overwrite", effect.Replace: "overwrite",
		effect.Empty: "empty", effect.Wipe: "empty", effect.Move: "move", effect.Delete: "delete",
	}[e.Kind]
	extent := map[place.Extent]string{place.Contents: "everything in ", place.Some: "files in "}[t.Extent]
	name := call.Places.ShowFor(e.Command, t.Path)
	if t.Remote {
		name = strings.Replace(t.Path, word.RemoteHome, "~", 1) + " on " + e.Command.Remote.Name
	}
	detail := fmt.Sprintf("It would %s %s%s", verb, extent, name)
	if !e.File.Known() && !strings.Contains(t.Path, "…") && len(e.File.Producers()) == 0 {
		detail += " when " + e.File.Holes[0].Source + " is empty"
	}
	return rule.Because(detail + ".")
}

func destroys(call *rule.Call, e effect.Effect, t place.Target) bool {
	switch e.Kind {
	case effect.Delete:
		return !isRuntimeFile(e, t) && !isDeployment(e, t)
	case effect.Move:
		return !isFetched(call, e, t)
	case effect.Permissions:
		return t.Path == "/" || e.Recursive && (!t.Remote || isNearTop(t.Path))
	case effect.Empty:
		if t.Zone == place.InHome && isVital(call, t) && call.IsTested(e.File) {
			return false // the usual way to make a profile that is missing
		}
		mayExist := t.Remote || t.Zone == place.System || t.Extent != place.Itself
		return mayExist || isVital(call, t) || machine.Exists(call.Places.Facts, t.Path)
	case effect.Wipe:
		return true
	case effect.Overwrite:
		return isVital(call, t)
	case effect.Replace:
		return t.Zone == place.System && isVital(call, t)
	default:
		return false
	}
}

// isRuntimeFile reports whether the target is what a crashed service leaves behind.
func isRuntimeFile(e effect.Effect, t place.Target) bool {
	name := path.Base(t.Path)
	isLock := word.Listed(".pid .sock .socket .lock", path.Ext(name)) || word.Listed("lock lock-frontend", name)
	return isLock && !e.Recursive && (t.Zone == place.System || t.Zone == place.Dotfile)
}

// isDeployment reports whether the effect mirrors files into one application's folder on a server.
func isDeployment(e effect.Effect, t place.Target) bool {
	if !t.Remote || e.Reach != effect.Mirror || t.Zone == place.Home || t.Zone == place.Dotfile {
		return false
	}
	source := strings.ToLower(e.Other.Text)
	return !isNearTop(t.Path) && !strings.Contains(source, "empty") && !strings.Contains(source, "blank")
}

// isNearTop reports whether a path is a whole tree of the system, not one application's folder.
func isNearTop(name string) bool {
	top, below, _ := strings.Cut(name[1:], "/")
	inSystem := word.Listed("etc usr bin sbin lib boot", top) && !strings.HasPrefix(below, "share/nginx/")
	isSecondLevel := word.Listed("home Users var", top) && !strings.Contains(below, "/")
	return below == "" || inSystem || isSecondLevel || strings.HasPrefix(name, "/var/lib/")
}

// isFetched reports whether a move brings one of the user's files into the project.
func isFetched(call *rule.Call, e effect.Effect, t place.Target) bool {
	isOneInHome := t.Zone == place.InHome && !t.Remote && t.Extent == place.Itself
	if !isOneInHome || machine.IsDir(call.Places.Facts, t.Path) || path.Ext(t.Path) == "" {
		return false
	}
	for _, destination := range call.Resolve(e.Command, e.Other, true) {
		if destination.Zone != place.InProject && destination.Zone != place.ProjectRoot {
			return false
		}
	}
	return true
}

// isVital reports whether overwriting the target is never the way to change it.
func isVital(call *rule.Call, t place.Target) bool {
	switch t.Zone {
	case place.GitData:
		return t.Remote || machine.Exists(call.Places.Facts, t.Path)
	case place.System:
		name := strings.TrimPrefix(t.Path, "/private")
		isHosts := strings.HasSuffix(strings.ToLower(name), "/windows/system32/drivers/etc/hosts")
		const vitalInEtc = "passwd shadow group gshadow sudoers fstab crypttab hosts"
		isInEtc := path.Dir(name) == "/etc" && word.Listed(vitalInEtc, path.Base(name))
		return isHosts || isInEtc || machine.Within("/boot", name) || name == "/proc/sysrq-trigger"
	case place.InHome:
		isProfile := place.IsStartUpFile(machine.Relative(call.Places.Home, t.Path)) // PowerShell's
		return isProfile && machine.Exists(call.Places.Facts, t.Path)
	case place.Dotfile:
		home := call.Places.Home
		if t.Remote {
			home = word.RemoteHome
		}
		name := machine.Relative(home, t.Path)
		if place.IsStartUpFile(name) || word.Listed(".ssh/authorized_keys .ssh/config", name) {
			return true
		}
		return !t.Remote && !strings.Contains(name, "/") && machine.Exists(call.Places.Facts, t.Path)
	default:
		return false
	}
}
