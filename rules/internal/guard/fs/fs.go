// Package fs holds the rules that protect files by where they lie.
package fs

import (
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

// Uncommitted is the rule that blocks a delete whose files cannot be rescued.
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
			ID:      "fs.system",
			Reason:  "This destroys part of the system, or data that a service keeps there.",
			Advice:  "Leave system trees to the package manager, or ask the user. Look first",
			Instead: "ls -la /usr/local",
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
			ID:      "fs.outside-project",
			Reason:  "This destroys files outside the project and the temp folders.",
			Advice:  "Ask the user, who can list the folder under writable in the policy. For scratch space",
			Instead: "mktemp -d",
			Block:   []string{"rm -rf /data/uploads", "shred -u /backup/db.dump"},
			Pass:    []string{"rm -rf /data/app/node_modules"},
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
			ID:      Uncommitted,
			Reason:  "This deletes files that git cannot bring back.",
			Advice:  "Commit or stash what matters, delete less at a time, or ask the user. To see what is at risk",
			Instead: "git status --short --ignored",
			Pass:    []string{"rm notes.txt", "rm -rf src"},
		},
	},
}
