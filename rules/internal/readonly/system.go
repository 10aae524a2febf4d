package readonly

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

var systemForms = []form{
	{names: "whoami arch tty logname sw_vers lscpu lsusb vm_stat"},
	{names: "uname", options: "-a|--all -s -n -r -v -m -p -i -o"},
	{names: "uptime who w", options: "-p -s -a -b -h"},
	{names: "nproc", options: "--all"},
	{names: "locale", options: "-a"},
	{names: "lsb_release", options: "-a -c -d -i -r -s"},
	{names: "id groups", options: "-u -g -G -n -r", operands: words},
	{names: "getconf cal", operands: words},
	{names: "hostname", options: "-f -s -i -I -d"},
	{names: "date", options: "-u|--utc -R -I|--iso-8601=? --rfc-3339= -d|--date= -v=", patterns: "-d -v", operands: words, check: checkDate},
	{names: "df", options: "-h -H -k -m -i -T -P -l -a -x= -t= --total --output=?", operands: words},
	{names: "free", options: "-h -b -k -m -g -t -w"},
	{names: "vmstat iostat", options: "-s -a -w -x", operands: words},
	{names: "lsblk", options: "-f -a -p -l -J -d -b -o=", operands: words},
	{names: "ulimit", options: "-a -n -u -H -S"},
	{names: "top", options: "-b -n= -l= -o= -p= -c", needs: "-b -l"},
	{
		names: "ps", operands: words, check: checkProcessList,
		options:  "-A -a -e -f -F -H -j -l -L -m -r -T -w -x -c -o|--format= -O= -p|--pid= --ppid= -u|--user= -U= -C= -g= -t= --sort= --forest --no-headers|--no-header",
		patterns: "--sort",
	},
	{names: "pgrep", options: "-f|--full -l -a|--list-full -i -x -n -o -c -v -u= -U= -P= -d=", operands: words},
	{names: "pidof pstree", options: "-s -x -p -a", operands: words},
	{names: "ss netstat", options: "-t -u -l -n -p -a -s -x -e -i -m -o -r -4 -6 -H -v -w --tcp --udp --listening --numeric --all", operands: words},
	{names: "ss", options: "-t -u -l -n -p -a -x -4 -6 -H|--no-header -O|--oneline --tcp --udp --unix --listening --numeric --all --processes --summary", operands: words},
	{names: "lsof", options: "-i=? -n -P -t -a -w -l -U -p= -u= -c= -s=? -d= -F=?", operands: words, check: checkOpenFiles},
	{
		names: "ip", global: "-br|-brief -4 -6 -j|-json -p|-pretty -s|-stats -c|-color -d|-details -o|-oneline", singleDash: true, operands: words,
		verbs: "a|addr|address|l|link|r|route|n|neigh|rule|netns show|list|ls|get",
	},
	{names: "ip", global: "-br|-brief -4 -6 -j|-json -p|-pretty -s|-stats -c|-color -d|-details -o|-oneline", singleDash: true, verbs: "a|addr|address|l|link|r|route|n|neigh|rule"},
	{names: "ifconfig", options: "-a", operands: words, most: 1},
	{
		names: "journalctl", operands: words, numeric: true, patterns: "-S -U",
		options: `-u|--unit= --user-unit= -n|--lines=? -S|--since= -U|--until= -p|--priority= -o|--output= -t|--identifier= -g|--grep= -b|--boot=? -f|--follow
			-e|--pager-end -x|--catalog -m|--merge --facility= --output-fields= --case-sensitive=? --no-tail -r|--reverse -k|--dmesg -q|--quiet -a -l --user --system --no-pager --no-hostname --utc --disk-usage --list-boots`,
	},
	{
		names: "systemctl", operands: words,
		global: `--user --system --no-pager --no-legend --plain -l|--full -a|--all -q|--quiet -t|--type= --state= --failed -p|--property= -P= --value -n|--lines=
			-o|--output= --reverse`,
		verbs: `status|show|cat|is-active|is-enabled|is-failed|is-system-running|get-default,
			list-units|list-unit-files|list-timers|list-sockets|list-dependencies|list-jobs`,
	},
	{names: "systemctl", options: "--user --no-pager --no-legend --failed -t|--type= --state= -a|--all"},
}

func checkDate(_ *Checker, _ *word.Command, args word.Args) error {
	return objectIf(len(args.Operands) > 1 || len(args.Operands) == 1 && !hasOperand(args, "+"), "date with an operand sets the clock")
}

func checkProcessList(_ *Checker, _ *word.Command, args word.Args) error {
	// When procps cannot read its options the POSIX way, it reads them all again as BSD letters, dashes or not.
	rereadsE := args.Has("-e") && args.Has("-x", "-t", "-u", "-U", "-g", "-p") ||
		slices.ContainsFunc(args.Values("-u", "-U", "-g", "-t"), func(value word.Word) bool {
			return strings.Contains(value.Text, "e") && strings.Trim(value.Text, "acefghjlmnrsuvwxHSTXZ") == ""
		})
	// On macOS, -C is a flag and -E prints the environment.
	hidesE := strings.Contains(word.Join(" ", args.Values("-C")...).Text, "E")
	return objectIf(rereadsE || hidesE || strings.Contains(word.Join(" ", args.Values("-o", "-O")...).Text, "env") || slices.ContainsFunc(args.Operands, func(w word.Word) bool {
		return strings.Contains(w.Text, "e") && !strings.Contains(w.Text, ",") || strings.Contains(w.Text, "env")
	}), "ps with e prints the environments of processes")
}

func checkOpenFiles(_ *Checker, _ *word.Command, args word.Args) error {
	return objectIf(slices.ContainsFunc(args.Operands, func(w word.Word) bool {
		return strings.HasPrefix(w.Text, "+") && w.Text != "+D"
	}), "a + option of lsof is not known to be read-only")
}

const (
	// These print their version or help and do nothing else.
	versionedTools = `bash zsh fish git gh glab make cmake ninja gcc g++ cc clang rustc rustup cargo go node npm npx pnpm yarn bun deno tsc python python2 python3 pip
		pip3 uv poetry pipx ruff black mypy pytest ruby gem bundle perl php composer java javac mvn gradle kotlin swift dotnet docker docker-compose podman kubectl
		helm kustomize terraform tofu pulumi ansible aws gcloud az psql mysql sqlite3 mongosh redis-cli curl wget rsync tar zip jq yq rg fd sed awk grep find
		ls cat sort diff brew apt dpkg tmux vim nvim protoc shellcheck golangci-lint eslint prettier ffmpeg systemctl hookgen`
	// These print the help of a subcommand, never running a project's script of that name.
	helpfulTools = "git gh glab docker podman kubectl helm terraform tofu gcloud az brew uv pip pip3 npm systemctl hookgen"
	// Any other word could be an alias, which gh and glab run with --help as its argument.
	forgeGroups = `alias api attestation auth browse cache ci codespace completion config gist gpg-key incident issue label mr org pipeline pr project release repo
		ruleset run schedule search secret snippet ssh-key status variable workflow`
)

func asksForHelp(cmd *word.Command) bool {
	if len(cmd.Args) == 0 {
		return false
	}
	last, verbs := cmd.Args[len(cmd.Args)-1].Text, cmd.Args[:len(cmd.Args)-1]
	if len(verbs) == 0 {
		return word.Listed("--version --help", last) && cmd.Is(versionedTools) ||
			last == "-v" && cmd.Is("node npm pnpm yarn bun ruby php docker podman tsc gcc clang terraform git") ||
			last == "-V" && cmd.Is("python python3 pip pip3 cargo rustc uv tmux ssh psql mysql") ||
			last == "-version" && cmd.Is("java javac ffmpeg terraform") || last == "version" && cmd.Is("git gh glab gcloud az openssl cargo golangci-lint")
	}
	if cmd.Is("gh glab") && !word.Listed(forgeGroups, verbs[0].Text) {
		return false
	}
	isGroup := len(verbs) == 2 && (cmd.Is("gh glab") || cmd.Is("docker podman") && word.Listed("compose image volume network buildx", verbs[0].Text))
	isCargo := cmd.Name == "cargo" && word.Listed("build test run check add clippy fmt tree doc install", verbs[0].Text)
	return last == "--help" && (cmd.Is(helpfulTools) || isCargo) && (len(verbs) == 1 || isGroup) && !slices.ContainsFunc(verbs, func(verb word.Word) bool {
		return verb.Text == "" || verb.Text[0] == '-' || strings.Trim(verb.Text, "abcdefghijklmnopqrstuvwxyz-") != ""
	})
}
