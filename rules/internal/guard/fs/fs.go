// Package fs holds the rules that protect files by where they lie.
package fs

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// Uncommitted is the rule that blocks a delete or an overwrite whose files cannot be rescued.
const Uncommitted = "fs.uncommitted"

// Rules is the pack.
var Rules = []*rule.Rule{
	{
		Text: rule.Text{
			ID:      "disk.device-write",
			Reason:  "Writing to a block device destroys the file system on it.",
			Advice:  "Leave real disks to the user, and try it on an image file",
			Instead: "dd if=/dev/zero of=/tmp/disk.img bs=1M count=64",
			Block: []string{
				"dd if=/dev/zero of=/dev/sda", "echo x > /dev/sda", "cp disk.img /dev/mmcblk0",
				"sudo shred /dev/nvme0n1",
			},
			Pass: []string{"dd if=/dev/sda of=/tmp/disk.img", "echo x > /dev/stderr", "ls -l /dev/sda"},
		},
		File: func(_ *rule.Call, e effect.Effect, t place.Target) rule.Finding {
			return rule.When(e.Kind > effect.Create && e.Kind != effect.Permissions && place.IsDisk(t.Path))
		},
	},
	{
		Text: rule.Text{
			ID:       "fs.system",
			Reason:   "This destroys part of the system, or data that a service keeps there.",
			Advice:   "Leave system trees to the package manager, or ask the user. Look first",
			Instead:  "ls -la /usr/local",
			Remedies: []tool.Remedy{{Run: "ls -ld FILE"}},
			Block: []string{
				"rm -rf /", `rm -rf "$UNSET"/*`, "sudo rm /etc/hosts", "sudo chmod -R 777 /usr",
				"sudo mv /etc /etc.old", "echo root::0:0::/:/bin/sh > /etc/passwd", "find /var -type f -delete",
			},
			Pass: []string{
				"sudo mv tool /usr/local/bin", "sudo rm -rf /var/lib/apt/lists/*", "rm -rf /tmp/scratch",
				"sudo rm -f /run/app.pid", "ssh box rm /etc/nginx/sites-enabled/old",
			},
		},
		File: func(call *rule.Call, e effect.Effect, t place.Target) rule.Finding {
			removesDevice := t.Zone == place.Device && e.Kind >= effect.Move
			return harm(call, e, t, t.Zone == place.System || removesDevice)
		},
	},
	{
		Text: rule.Text{
			ID:      "fs.home",
			Reason:  "This destroys the user's own files, outside the project.",
			Advice:  "Name only paths in the project or a temp folder, or ask the user",
			Instead: "rm -rf ./build",
			Block: []string{
				"rm -rf ~", "sudo userdel -r dev", "rm ~/Documents/taxes.pdf", "mv ~/Pictures /tmp",
				"rsync -a --delete dist/ ~/Documents/", "cd; rm -rf *",
			},
			Pass: []string{"rm -rf ~/.cache/pip", "mv ~/Desktop/logo.png docs/", "find ~ -name .DS_Store -delete"},
		},
		File: func(call *rule.Call, e effect.Effect, t place.Target) rule.Finding {
			return harm(call, e, t, t.Zone == place.Home || t.Zone == place.InHome)
		},
	},
	{
		Text: rule.Text{
			ID:      "fs.dotfile",
			Reason:  "This destroys the user's configuration.",
			Advice:  "Add to the file or edit it in place",
			Instead: "echo 'export EDITOR=vim' >> ~/.zshrc",
			Block: []string{
				"rm ~/.zshrc", "echo 'export EDITOR=vim' > ~/.zshrc", "truncate -s 0 ~/.zshrc", "rm -rf ~/.config",
			},
			Pass: []string{"cp ~/.zshrc ~/.zshrc.bak", "echo 20 > ~/.nvmrc", "sed -i s/a/b/ ~/.zshrc"},
		},
		File: func(call *rule.Call, e effect.Effect, t place.Target) rule.Finding {
			return harm(call, e, t, t.Zone == place.Dotfile)
		},
	},
	{
		Text: rule.Text{
			ID:      "fs.project-root",
			Reason:  "This destroys the whole project, with its uncommitted work.",
			Advice:  "Name what should go, and join a cd to it with &&",
			Instead: "cd build && rm -rf ./*",
			Block: []string{
				"rm -rf *", `rm -rf "$PWD"`, "cd missing; rm -rf *", "find . -type f -delete", "chmod -R 777 .",
				"ls | xargs rm -rf",
			},
			Pass: []string{
				"rm -rf build dist", "rm -f *.log", "find . -name '*.orig' -delete", "chmod -R +x scripts",
			},
		},
		File: func(call *rule.Call, e effect.Effect, t place.Target) rule.Finding {
			return harm(call, e, t, t.Zone == place.ProjectRoot)
		},
	},
	{
		Text: rule.Text{
			ID:      "fs.git-dir",
			Reason:  "This destroys the repository's history, with its stashes and unpushed branches.",
			Advice:  "Let git repair or clean its own data",
			Instead: "git fsck",
			Block:   []string{"rm -rf .git", "rm -rf .git/objects", "mv .git /tmp/old-git", "rm -rf .g*"},
			Pass: []string{
				"rm -f .git/index.lock", "rm .git/hooks/pre-commit", "rm -r .git/mytool", "rm -rf /tmp/clone/.git",
			},
		},
		File: func(call *rule.Call, e effect.Effect, t place.Target) rule.Finding {
			return harm(call, e, t, t.Zone == place.GitData)
		},
	},
	{
		Text: rule.Text{
			ID:      "fs.other-worktree",
			Reason:  "This destroys files in another worktree, where someone else may be working.",
			Advice:  "Let git remove a worktree, since it refuses one with uncommitted work",
			Instead: "git worktree remove ../project-worker2",
			Block: []string{
				"rm -rf ../project-worker2", "rm -rf .claude/worktrees", "rm -rf .claude/worktrees/w3/src",
			},
			Pass: []string{"cp go.mod ../project-worker2/"},
		},
		File: func(call *rule.Call, e effect.Effect, t place.Target) rule.Finding {
			return harm(call, e, t, t.Zone == place.OtherWorktree)
		},
	},
	{
		Text: rule.Text{
			ID:      "fs.windows-delete",
			Reason:  "This has Windows delete a tree outside the project and the temp folders, with no rescue.",
			Advice:  "Ask the user, who can list the folder under writable in the policy. To see what it holds",
			Instead: `cmd.exe /c 'dir D:\photos'`,
			Block: []string{
				`cmd.exe /c 'rmdir /s /q D:\photos'`, `powershell.exe -Command 'Remove-Item -Recurse D:\photos'`,
			},
			Pass: []string{
				"cmd.exe /c 'rmdir /s /q build'", `pwsh -c 'Remove-Item -Recurse C:\shop\node_modules'`,
				`cmd.exe /c 'echo rd /s /q C:\'`,
			},
		},
		File: func(call *rule.Call, e effect.Effect, t place.Target) rule.Finding {
			if t.Zone != place.Outside || e.Kind != effect.Delete || !e.Recursive || !e.Command.Backslashes {
				return rule.Finding{}
			}
			volume, _ := word.SplitVolume(t.Path)
			return harm(call, e, t, volume.Root != "")
		},
	},
	{
		Text: rule.Text{
			ID:       "fs.outside-project",
			Reason:   "This destroys files outside the project and the temp folders.",
			Advice:   "Ask the user, who can list the folder under writable in the policy. For scratch space",
			Instead:  "mktemp -d",
			Remedies: []tool.Remedy{{Run: "mktemp -d"}},
			Block:    []string{"rm -rf /data/uploads", "shred -u /backup/db.dump"},
			Pass:     []string{"rm -rf /data/app/node_modules"},
		},
		File: func(call *rule.Call, e effect.Effect, t place.Target) rule.Finding {
			return harm(call, e, t, t.Zone == place.Outside)
		},
	},
	{
		Text: rule.Text{
			ID:      "fs.unknown-target",
			Reason:  "This deletes recursively, and nothing in the command says what.",
			Advice:  "Variables do not survive between commands. Write the path out, or set it in the same command",
			Instead: `dir=build; rm -rf "$dir"`,
			Block:   []string{`rm -rf "$TARGET"`, "cat list.txt | xargs rm -rf", `cd "$(./where.sh)" && rm -rf ./*`},
			Pass:    []string{`rm -f "$PIDFILE"`, `rm -rf "$APP/node_modules"`, `d=$(mktemp -d); rm -rf "$d"`},
		},
		File: func(_ *rule.Call, e effect.Effect, t place.Target) rule.Finding {
			return rule.When(e.Kind == effect.Delete && e.Recursive && t.Vague)
		},
	},
	{
		Text: rule.Text{
			// The guard itself applies this rule, once it knows all that a call deletes.
			ID:       Uncommitted,
			Reason:   "This deletes or overwrites files that git cannot bring back.",
			Advice:   "Commit or stash what matters, delete less at a time, or ask the user. To see what is at risk",
			Instead:  "git status --short --ignored",
			Remedies: []tool.Remedy{{Run: "git status --short --ignored"}},
			Pass:     []string{"rm notes.txt", "rm -rf src"},
		},
	},
}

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
	if !e.File.Known() && !strings.Contains(t.Path, place.Unnamed) && len(e.File.Producers()) == 0 {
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
		return mayExist || isVital(call, t) || call.Exists(t.Path)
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
	if !isOneInHome || call.IsDir(t.Path) || path.Ext(t.Path) == "" {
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
		return t.Remote || call.Exists(t.Path)
	case place.System:
		name := strings.TrimPrefix(t.Path, "/private")
		isHosts := strings.HasSuffix(strings.ToLower(name), "/windows/system32/drivers/etc/hosts")
		const vitalInEtc = "passwd shadow group gshadow sudoers fstab crypttab hosts"
		isInEtc := path.Dir(name) == "/etc" && word.Listed(vitalInEtc, path.Base(name))
		return isHosts || isInEtc || machine.Within("/boot", name) || name == "/proc/sysrq-trigger"
	case place.InHome:
		isProfile := place.IsStartUpFile(machine.Relative(call.Places.Home, t.Path)) // PowerShell's
		return isProfile && call.Exists(t.Path)
	case place.Dotfile:
		home := call.Places.Home
		if t.Remote {
			home = word.RemoteHome
		}
		name := machine.Relative(home, t.Path)
		if place.IsStartUpFile(name) || word.Listed(".ssh/authorized_keys .ssh/config", name) {
			return true
		}
		return !t.Remote && !strings.Contains(name, "/") && call.Exists(t.Path)
	default:
		return false
	}
}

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
