// Package system describes the programs that manage a machine, its processes, devices and keys.
package system

import (
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

const ipObjects = "a|addr|address|l|link|r|route|n|neigh|rule"

var endingSessions = []tool.Danger{{
	Rule: "process.shutdown",
	Lines: []string{
		"reboot|poweroff|halt|kexec|soft-reboot|emergency|rescue|terminate-user|kill-user",
		"start|isolate reboot.target|poweroff.target|halt.target|rescue.target",
	},
}}

// Machine has the programs that report on the machine or manage it, its users and their keys.
var Machine = tool.Family{Tools: []tool.Tool{
	{
		Names: "whoami", Effects: tool.Effects{Operands: tool.NoOperands},
		Prints: tool.Prints{Shape: printsName}, Examples: tool.Examples{Allows: "id $(TOOL)"},
	},
	{Names: "tty logname sw_vers lscpu lsusb vm_stat", Effects: tool.Effects{Operands: tool.NoOperands}},
	{
		Names: "uname", Grammar: tool.Grammar{Options: "-a|--all -s -n -r -v -m -p -i -o"},
		Effects: tool.Effects{Operands: tool.NoOperands},
	}, {
		Names: "uptime who w", Grammar: tool.Grammar{Options: "-p -s -a -b -h"},
		Effects: tool.Effects{Operands: tool.NoOperands},
	}, {
		Names: "nproc", Grammar: tool.Grammar{Options: "--all"},
		Effects: tool.Effects{Operands: tool.NoOperands}, Prints: tool.Prints{Shape: printsProcessors},
		Examples: tool.Examples{Allows: "head -n $(TOOL) go.mod"},
	},
	{Names: "locale", Grammar: tool.Grammar{Options: "-a"}, Effects: tool.Effects{Operands: tool.NoOperands}},
	{
		Names: "lsb_release", Grammar: tool.Grammar{Options: "-a -c -d -i -r -s"},
		Effects: tool.Effects{Operands: tool.NoOperands},
	}, {
		Names: "id groups getconf cal", Grammar: tool.Grammar{Options: "-u -g -G -n -r"},
		Effects: tool.Effects{Operands: tool.Names},
	}, {
		Names: "hostname", Grammar: tool.Grammar{Options: "-f -s -i -I -d"},
		Effects: tool.Effects{Operands: tool.NoOperands}, Examples: tool.Examples{Asks: "TOOL box"},
	}, {
		Names: "date",
		Grammar: tool.Grammar{Syntax: getopt.GNU, Dashed: "-d -v",
			Options: "-u|--utc -R -I|--iso-8601=? --rfc-3339= -d|--date= -v=", Opaque: "-f|--file="},
		Effects:  tool.Effects{Operands: tool.Names, Values: tool.Values{effect.Print: "-f"}, Func: keepsClock},
		Prints:   tool.Prints{Shape: printsSeconds},
		Examples: tool.Examples{Blocks: "TOOL -f .env", Allows: "TOOL +%F", Asks: "TOOL 01010000"},
	}, {
		Names: "df", Traits: tool.WritesNothing,
		Grammar: tool.Grammar{Options: "-h -H -k -m -i -T -P -l -a -x= -t= --total --output=?"},
		Effects: tool.Effects{Operands: tool.Names}, Examples: tool.Examples{Allows: "TOOL -h /"},
	}, {
		Names: "free", Grammar: tool.Grammar{Options: "-h -b -k -m -g -t -w"},
		Effects: tool.Effects{Operands: tool.NoOperands},
	}, {
		Names: "vmstat iostat", Grammar: tool.Grammar{Options: "-s -a -w -x"},
		Effects: tool.Effects{Operands: tool.Names}, Examples: tool.Examples{Allows: "TOOL 1 2"},
	}, {
		Names: "lsblk", Grammar: tool.Grammar{Options: "-f -a -p -l -J -d -b -o="},
		Effects: tool.Effects{Operands: tool.Names},
	}, {
		Names: "ulimit", Grammar: tool.Grammar{Options: "-a -n -u -H -S"},
		Effects: tool.Effects{Operands: tool.NoOperands}, Examples: tool.Examples{Asks: "TOOL -n 8"},
	}, {
		Names: "ifconfig", Grammar: tool.Grammar{Options: "-a"},
		Effects:  tool.Effects{Operands: tool.Names, Max: 1},
		Examples: tool.Examples{Allows: "TOOL en0", Asks: "TOOL en0 down"},
	}, {
		Names: "ip",
		Grammar: tool.Grammar{Syntax: getopt.SingleDash, OptionsFirst: true,
			Options: "-br|-brief -4 -6 -j|-json -p|-pretty -s|-stats -c|-color -d|-details -o|-oneline"},
		Subcommands: []tool.Tool{
			{Verbs: []string{ipObjects + "|netns show|list|ls|get"}, Effects: tool.Effects{Operands: tool.Names}},
			{Verbs: []string{ipObjects}, Effects: tool.Effects{Operands: tool.NoOperands}},
		},
		Examples: tool.Examples{Allows: "TOOL -br a show eth0", Asks: "TOOL a flush eth0"},
	}, {
		Names: "journalctl",
		Grammar: tool.Grammar{Syntax: getopt.Numeric, Dashed: "-S -U",
			Options: `-u|--unit= --user-unit= -n|--lines=? -S|--since= -U|--until= -p|--priority=
				-o|--output= -t|--identifier= -g|--grep= -b|--boot=? -f|--follow -e|--pager-end -x|--catalog
				-m|--merge --facility= --output-fields= --case-sensitive=? --no-tail -r|--reverse -k|--dmesg
				-q|--quiet -a -l --user --system --no-pager --no-hostname --utc --disk-usage --list-boots`},
		Effects:  tool.Effects{Operands: tool.Names},
		Examples: tool.Examples{Allows: "TOOL -u nginx --since -1h", Asks: "TOOL --vacuum-time=1s"},
	}, {
		Names: "systemctl", Traits: tool.OwnDangers,
		Grammar: tool.Grammar{Help: tool.Usual, HelpAfter: []string{"*"}, Inert: "--dry-run -h",
			Options: `--user --system --no-pager --no-legend --plain -l|--full -a|--all -q|--quiet
				-t|--type= --state= --failed -p|--property= -P= --value -n|--lines= -o|--output= --reverse`,
			Opaque: "-H|--host= -M|--machine= -f|--force --now"},
		Effects: tool.Effects{Operands: tool.NoOperands}, Dangers: endingSessions,
		Subcommands: []tool.Tool{{
			Verbs: []string{
				"status|show|cat|is-active|is-enabled|is-failed|is-system-running|get-default",
				"list-units|list-unit-files|list-timers|list-sockets|list-dependencies|list-jobs",
			},
			Effects: tool.Effects{Operands: tool.Names},
		}},
		Examples: tool.Examples{Blocks: "TOOL --job-mode fail reboot", Allows: "TOOL --failed",
			Asks: "TOOL stop nginx"},
	}, {
		Names: "loginctl launchctl", Traits: tool.OwnDangers,
		Grammar: tool.Grammar{Inert: "--dry-run -h", Opaque: "-H|--host= -M|--machine="},
		Dangers: endingSessions,
	}, {
		Names:    "shutdown reboot halt poweroff",
		Grammar:  tool.Grammar{Inert: "-c -k -w|--wtmp-only --show", Opaque: "-h -r -f -p"},
		Dangers:  []tool.Danger{{Rule: "process.shutdown", When: endsSession}},
		Examples: tool.Examples{Blocks: "TOOL", Passes: "TOOL -w"},
	},
	{Names: "init telinit", Dangers: []tool.Danger{{Rule: "process.shutdown", Lines: []string{"0|1|6"}}}},
	{
		Names: "crontab", Traits: tool.Interprets | tool.Outward,
		Grammar:  tool.Grammar{Opaque: "-u= -r -l -e -i"},
		Dangers:  []tool.Danger{{Rule: "fs.crontab", Lines: []string{"-r"}}},
		Examples: tool.Examples{Blocks: "TOOL -ir", Passes: "TOOL -ur -l"},
	}, {
		Names:    "userdel deluser",
		Grammar:  tool.Grammar{Opaque: "-r|--remove|--remove-home|--remove-all-files -f|--force"},
		Dangers:  []tool.Danger{{Rule: "fs.home", Lines: []string{"-r"}}},
		Examples: tool.Examples{Blocks: "TOOL -rf dev", Passes: "TOOL dev"},
	}, {
		Names:    "gpg gpg2",
		Grammar:  tool.Grammar{Opaque: "--export-secret-keys|--export-secret-key|--export-secret-subkeys -a|--armor"},
		Dangers:  []tool.Danger{{Rule: "secrets.print", Lines: []string{"--export-secret-keys"}}},
		Examples: tool.Examples{Blocks: "TOOL -a --export-secret-key dev", Passes: "TOOL -a --export dev"},
	}, {
		Names: "security", Grammar: tool.Grammar{Opaque: "-a= -s= -l= -w -g"},
		Dangers: []tool.Danger{
			{Rule: "secrets.print", Lines: []string{"dump-keychain"}},
			{Rule: tool.PrintsSecret, Lines: []string{"find-generic-password|find-internet-password -w|-g"}},
		},
		Examples: tool.Examples{Blocks: "TOOL dump-keychain -d", Passes: "TOOL list-keychains"},
	}, {
		Names:    "ssh-keygen",
		Grammar:  tool.Grammar{Opaque: "-f= -t= -b= -C= -N= -P= -R= -F= -m= -E= -Y= -s= -q -y -l -e -p -c -H -B -L -i"},
		Effects:  tool.Effects{Func: generatesKey},
		Examples: tool.Examples{Blocks: "TOOL -f ~/.ssh/id_ed25519", Passes: "TOOL -lf ~/.ssh/id_ed25519"},
	}, {
		Names: "openssl",
		Grammar: tool.Grammar{Syntax: getopt.SingleDash, Help: "version",
			Opaque: "-in= -out= -keyout= -pubout -pubin -noout -text -nokeys"},
		Effects:  tool.Effects{Values: tool.Values{effect.Overwrite: "-out -keyout"}, Func: reencodes},
		Examples: tool.Examples{Blocks: "TOOL base64 -in .env", Passes: "TOOL pkey -in ~/.ssh/id_ed25519 -pubout"},
	}, {
		Names: "pbcopy xsel wl-copy clip set-clipboard sendmail", Traits: tool.Outward,
		Effects:  tool.Effects{Input: effect.Copy},
		Examples: tool.Examples{Blocks: "TOOL < .env", Passes: "TOOL < go.mod"},
	}, {
		Names: "xclip", Grammar: tool.Grammar{Syntax: getopt.SingleDash},
		Effects:  tool.Effects{Kind: effect.Copy, Input: effect.Copy},
		Examples: tool.Examples{Blocks: "TOOL -i .env"},
	}, {
		Names: "mail mailx mutt", Traits: tool.Outward,
		Grammar:  tool.Grammar{Opaque: "-s= -a|-A|--attach="},
		Effects:  tool.Effects{Input: effect.Copy, Values: tool.Values{effect.Copy: "-a"}},
		Examples: tool.Examples{Blocks: "TOOL -a .env dev", Passes: "TOOL -s .env dev"},
	},
}, Rules: []tool.Rule{
	{
		ID:      "process.shutdown",
		Reason:  "This ends every process on the machine, and unsaved work with them.",
		Advice:  "Ask the user, or restart only the service that needs it",
		Instead: "systemctl restart nginx",
		Block:   []string{"sudo reboot", "shutdown -h now", "systemctl poweroff", "ssh db1 sudo init 6"},
		Pass:    []string{"shutdown -c", "last reboot", "shutdown() { echo bye; }; shutdown"},
	}, {
		ID:     "fs.crontab",
		Reason: "This deletes all of the user's scheduled jobs, of which there is no copy.",
		Advice: "Remove only the line you mean", Instead: "crontab -l | grep -v old-job | crontab -",
		Block: []string{"crontab -r", "sudo crontab -u deploy -r"}, Pass: []string{"crontab -l"},
	},
}}

func printsName(u *tool.Use) tool.Output       { return tool.OutputIf(len(u.Args) == 0, tool.IDs) }
func printsProcessors(u *tool.Use) tool.Output { return tool.OutputIf(!u.AsksForHelp(), tool.Count) }
func printsSeconds(u *tool.Use) tool.Output {
	return tool.OutputIf(len(u.Args) == 1 && u.Operand(0) == "+%s", tool.Count)
}

func keepsClock(u *tool.Use) error {
	isFormat := len(u.Operands) == 1 && u.HasOperand("+")
	return tool.DoubtIf(len(u.Operands) > 0 && !isFormat, "date with an operand sets the clock")
}

func generatesKey(u *tool.Use) error {
	if !u.Has("-y -l -R -F -e -p -c -H -B -L -Y -i -s") {
		u.Add(effect.Overwrite, u.Values("-f")...)
	}
	return nil
}

// reencodes covers the commands of openssl that give their input back, in another form.
func reencodes(u *tool.Use) error {
	hidesKey := u.Has("-noout") && !u.Has("-text")
	switch {
	case !word.Listed("base64 enc rsa dsa ec pkey pkcs8 pkcs12 asn1parse", u.Operand(0)):
	case hidesKey || u.Has("-pubout -pubin -nokeys"):
	case !u.Has("-out"):
		u.List.Input = effect.Print
	case u.Operand(0) == "base64":
		u.List.Input = effect.Copy
	}
	u.Add(u.List.Input, u.Values("-in")...)
	return nil
}

// endsSession is false for what Windows's shutdown does besides: abort one, or show its help.
func endsSession(u *tool.Use) bool {
	return len(u.Args) != 1 || !word.Listed("/a //a -a /? //?", strings.ToLower(u.Args[0].Text))
}

// Credentials has the programs whose job is to hand out secrets.
var Credentials = tool.Family{Tools: []tool.Tool{
	{
		Names: "vault bao",
		Grammar: tool.Grammar{Syntax: getopt.SingleDash, Inert: "-h",
			Opaque: "-field= -format= -mount= -address= -namespace="},
		Dangers: []tool.Danger{{
			Rule: tool.PrintsSecret, Lines: []string{"kv get", "print token", "read secret/*|*/creds/*"},
		}},
		Examples: tool.Examples{Blocks: "TOOL kv get -field=password secret/db", Passes: "TOOL kv list secret"},
	}, {
		Names: "pass gopass", Grammar: tool.Grammar{Opaque: "-c|--clip"},
		Dangers:  []tool.Danger{{Rule: tool.PrintsSecret, Lines: []string{"show * !-c"}}},
		Examples: tool.Examples{Passes: "TOOL ls"},
	}, {
		Names:    "secret-tool bw",
		Dangers:  []tool.Danger{{Rule: tool.PrintsSecret, Lines: []string{"lookup", "get password|item|totp"}}},
		Examples: tool.Examples{Passes: "TOOL lookup a b | wc -c"},
	}, {
		Names: "sops", Grammar: tool.Grammar{Opaque: "-d|--decrypt -i|--in-place --output="},
		Dangers: []tool.Danger{{
			Rule: tool.PrintsSecret, Lines: []string{"decrypt * !--output|-i", "-d !--output|-i"},
		}},
	},
	{Names: "ansible-vault", Dangers: []tool.Danger{{Rule: tool.PrintsSecret, Lines: []string{"view"}}}},
}, Rules: []tool.Rule{{
	ID:      tool.PrintsSecret,
	Reason:  "This puts a secret into the transcript, where it stays and is sent to the model.",
	Advice:  "Hand it to the program that needs it, in a variable or a pipe. To see whether one is set",
	Instead: `echo "${GITHUB_TOKEN:+set}"`,
	Block: []string{
		`echo "$GITHUB_TOKEN"`, "printenv AWS_SECRET_ACCESS_KEY", "env | grep -i token", "gh auth token",
		"kubectl get secret db -o yaml",
	},
	Pass: []string{
		`echo "${#GITHUB_TOKEN} ${GITHUB_TOKEN:0:4}"`, "env | grep -i token | cut -d= -f1",
		`echo "$MAX_TOKENS"`, "GH_TOKEN=$(gh auth token) npm run release",
		`echo "$NPM_TOKEN" | docker login --password-stdin`,
	},
}}}
