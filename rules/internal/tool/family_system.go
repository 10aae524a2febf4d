package tool

import (
	"slices"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/word"
)

const (
	shuttingDown = "process.shutdown"
	ipObjects    = "a|addr|address|l|link|r|route|n|neigh|rule"
)

var endingSessions = []Danger{{Rule: shuttingDown, Lines: []string{
	"reboot|poweroff|halt|kexec|soft-reboot|emergency|rescue|terminate-user|kill-user",
	"start|isolate reboot.target|poweroff.target|halt.target|rescue.target",
}}}

// systemFamily has the programs that report on the machine or manage it, its users and their keys.
var systemFamily = family{tools: []Tool{
	{Names: "whoami", Takes: nothing, Prints: printsName, Allows: "id $(TOOL)"},
	{Names: "tty logname sw_vers lscpu lsusb vm_stat", Takes: nothing, Allows: "TOOL"},
	{Names: "uname", Options: "-a|--all -s -n -r -v -m -p -i -o", Takes: nothing, Allows: "TOOL -a"},
	{Names: "uptime who w", Options: "-p -s -a -b -h", Takes: nothing, Allows: "TOOL"},
	{Names: "nproc", Options: "--all", Takes: nothing, Prints: printsProcessors, Allows: "head -n $(TOOL) go.mod"},
	{Names: "locale", Options: "-a", Takes: nothing, Allows: "TOOL -a"},
	{Names: "lsb_release", Options: "-a -c -d -i -r -s", Takes: nothing, Allows: "TOOL -a"},
	{Names: "id groups getconf cal", Options: "-u -g -G -n -r", Takes: names, Allows: "TOOL"},
	{Names: "hostname", Options: "-f -s -i -I -d", Takes: nothing, Allows: "TOOL -f", Asks: "TOOL box"},
	{
		Names: "date", Options: "-u|--utc -R -I|--iso-8601=? --rfc-3339= -d|--date= -v=", Opaque: "-f|--file=",
		Syntax: gnu, Dashed: "-d -v", Takes: names, Values: []Value{{"-f", effect.Print}}, Does: keepsClock,
		Prints: printsSeconds, Allows: "TOOL +%F", Asks: "TOOL 01010000", Blocks: "TOOL -f .env",
	},
	{
		Names: "df", Options: "-h -H -k -m -i -T -P -l -a -x= -t= --total --output=?", Takes: names,
		Allows:        "TOOL -h /",
		WritesNothing: true,
	},
	{Names: "free", Options: "-h -b -k -m -g -t -w", Takes: nothing, Allows: "TOOL -h"},
	{Names: "vmstat iostat", Options: "-s -a -w -x", Takes: names, Allows: "TOOL 1 2"},
	{Names: "lsblk", Options: "-f -a -p -l -J -d -b -o=", Takes: names, Allows: "TOOL -f"},
	{Names: "ulimit", Options: "-a -n -u -H -S", Takes: nothing, Allows: "TOOL -n", Asks: "TOOL -n 8"},
	{Names: "ifconfig", Options: "-a", Takes: names, Most: 1, Allows: "TOOL en0", Asks: "TOOL en0 down"},
	{
		Names: "ip", Options: "-br|-brief -4 -6 -j|-json -p|-pretty -s|-stats -c|-color -d|-details -o|-oneline",
		Syntax: getopt.SingleDash, OptionsFirst: true, Allows: "TOOL -br a show eth0", Asks: "TOOL a flush eth0",
		Subcommands: []Tool{
			{Verbs: []string{ipObjects + "|netns show|list|ls|get"}, Takes: names},
			{Verbs: []string{ipObjects}, Takes: nothing},
		},
	},
	{
		Names: "journalctl", Syntax: getopt.Numeric, Dashed: "-S -U", Takes: names,
		Options: `-u|--unit= --user-unit= -n|--lines=? -S|--since= -U|--until= -p|--priority= -o|--output=
			-t|--identifier= -g|--grep= -b|--boot=? -f|--follow -e|--pager-end -x|--catalog -m|--merge --facility=
			--output-fields= --case-sensitive=? --no-tail -r|--reverse -k|--dmesg -q|--quiet -a -l --user --system
			--no-pager --no-hostname --utc --disk-usage --list-boots`,
		Allows: "TOOL -u nginx --since -1h", Asks: "TOOL --vacuum-time=1s",
	},
	{
		Names: "systemctl", Opaque: "-H|--host= -M|--machine= -f|--force --now", Inert: "--dry-run -h", Takes: nothing,
		Options: `--user --system --no-pager --no-legend --plain -l|--full -a|--all -q|--quiet -t|--type= --state=
			--failed -p|--property= -P= --value -n|--lines= -o|--output= --reverse`,
		Subcommands: []Tool{{Takes: names, Verbs: []string{
			"status|show|cat|is-active|is-enabled|is-failed|is-system-running|get-default",
			"list-units|list-unit-files|list-timers|list-sockets|list-dependencies|list-jobs",
		}}},
		Dangers: endingSessions, Queries: usual, HelpAfter: []string{"*"},
		Allows: "TOOL --failed", Asks: "TOOL stop nginx", Blocks: "TOOL --job-mode fail reboot",
	},
	{
		Names: "loginctl launchctl", Opaque: "-H|--host= -M|--machine=", Inert: "--dry-run -h", Dangers: endingSessions,
		Blocks: "TOOL reboot",
	},
	{
		Names: "shutdown reboot halt poweroff", Opaque: "-h -r -f -p", Inert: "-c -k -w|--wtmp-only --show",
		Dangers: []Danger{{Rule: shuttingDown, When: endsSession}}, Blocks: "TOOL", Passes: "TOOL -w",
	},
	{Names: "init telinit", Dangers: []Danger{{Rule: shuttingDown, Lines: []string{"0|1|6"}}}, Blocks: "TOOL 6"},
	{
		Names: "crontab", Opaque: "-u= -r -l -e -i", Dangers: []Danger{{Rule: "fs.crontab", Lines: []string{"-r"}}},
		Blocks: "TOOL -ir", Passes: "TOOL -ur -l",
	},
	{
		Names: "userdel deluser", Opaque: "-r|--remove|--remove-home|--remove-all-files -f|--force",
		Dangers: []Danger{{Rule: "fs.home", Lines: []string{"-r"}}}, Blocks: "TOOL -rf dev", Passes: "TOOL dev",
	},
	{
		Names: "gpg gpg2", Opaque: "--export-secret-keys|--export-secret-key|--export-secret-subkeys -a|--armor",
		Dangers: []Danger{{Rule: "secrets.print", Lines: []string{"--export-secret-keys"}}},
		Blocks:  "TOOL -a --export-secret-key dev", Passes: "TOOL -a --export dev",
	},
	{
		Names: "security", Secrets: "-p=",
		Dangers: []Danger{{Rule: "secrets.print", Lines: []string{"dump-keychain"}}},
		Reveals: []Danger{{Lines: []string{"find-generic-password|find-internet-password -w|-g"}}},
		Opaque:  "-a= -s= -l= -w -g", Blocks: "TOOL dump-keychain -d", Passes: "TOOL list-keychains",
	},
	{
		Names: "ssh-keygen", Secrets: "-N= -P=",
		Opaque: "-f= -t= -b= -C= -N= -P= -R= -F= -m= -E= -Y= -s= -q -y -l -e -p -c -H -B -L -i",
		Does:   generatesKey, Blocks: "TOOL -f ~/.ssh/id_ed25519", Passes: "TOOL -lf ~/.ssh/id_ed25519",
	},
	{
		Names: "openssl", Secrets: "-k= -K=",
		Opaque: "-in= -out= -keyout= -pubout -pubin -noout -text -nokeys", Syntax: getopt.SingleDash,
		Values: []Value{{"-out -keyout", effect.Overwrite}}, Does: reencodes, Queries: "version",
		Blocks: "TOOL base64 -in .env", Passes: "TOOL pkey -in ~/.ssh/id_ed25519 -pubout", Allows: "TOOL version",
	},
	{
		Names: "pbcopy xsel wl-copy clip set-clipboard sendmail", Input: effect.Copy,
		Blocks: "TOOL < .env", Passes: "TOOL < go.mod",
	},
	{Names: "xclip", Syntax: getopt.SingleDash, Effect: effect.Copy, Input: effect.Copy, Blocks: "TOOL -i .env"},
	{
		Names: "mail mailx mutt", Opaque: "-s= -a|-A|--attach=", Input: effect.Copy,
		Values: []Value{{"-a", effect.Copy}}, Blocks: "TOOL -a .env dev", Passes: "TOOL -s .env dev",
	},
}, rules: []Rule{
	{
		ID:     shuttingDown,
		Reason: "This ends every process on the machine, and unsaved work with them.",
		Advice: "Ask the user, or restart only the service that needs it", Instead: "systemctl restart nginx",
		Block: []string{"sudo reboot", "shutdown -h now", "systemctl poweroff", "ssh db1 sudo init 6"},
		Pass:  []string{"shutdown -c", "last reboot", "shutdown() { echo bye; }; shutdown"},
	},
	{
		ID:     "fs.crontab",
		Reason: "This deletes all of the user's scheduled jobs, of which there is no copy.",
		Advice: "Remove only the line you mean", Instead: "crontab -l | grep -v old-job | crontab -",
		Block: []string{"crontab -r", "sudo crontab -u deploy -r"},
		Pass:  []string{"crontab -l"},
	},
}}

func printsName(u *Use) Output       { return outputIf(len(u.Args) == 0, IDs) }
func printsProcessors(u *Use) Output { return outputIf(!u.AsksForHelp(), Count) }
func printsSeconds(u *Use) Output    { return outputIf(len(u.Args) == 1 && u.Operand(0) == "+%s", Count) }

func keepsClock(u *Use) error {
	isFormat := len(u.Operands) == 1 && u.hasOperand("+")
	return doubtIf(len(u.Operands) > 0 && !isFormat, "date with an operand sets the clock")
}

func generatesKey(u *Use) error {
	if !u.Has("-y -l -R -F -e -p -c -H -B -L -Y -i -s") {
		u.add(effect.Overwrite, u.Values("-f")...)
	}
	return nil
}

// reencodes covers the commands of openssl that give their input back, in another form.
func reencodes(u *Use) error {
	hidesKey := u.Has("-noout") && !u.Has("-text")
	switch {
	case !word.Listed("base64 enc rsa dsa ec pkey pkcs8 pkcs12 asn1parse", u.Operand(0)):
	case hidesKey || u.Has("-pubout -pubin -nokeys"):
	case !u.Has("-out"):
		u.list.Input = effect.Print
	case u.Operand(0) == "base64":
		u.list.Input = effect.Copy
	}
	u.add(u.list.Input, u.Values("-in")...)
	return nil
}

func printsVariables(u *Use) error {
	if len(u.Operands) == 0 {
		u.list.Reveals = effect.Environment
	} else if u.Is("printenv") && slices.ContainsFunc(u.Operands, u.inheritsSecret) {
		u.list.Reveals = effect.Secret
	}
	if u.Is("env") {
		return nil
	}
	return namesVariables(u)
}
