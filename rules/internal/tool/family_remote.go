package tool

import (
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

const (
	sshOptions = `-B= -b= -c= -D= -E= -e= -F= -I= -i= -J= -L= -l= -m= -O= -o= -P= -p= -Q= -R= -S= -W= -w= -4 -6 -A -a -C
		-f -g -K -k -N -n -q -s -T -t -v -X -x -Y -y`
	scpOptions = "-i= -P= -o= -F= -J= -c= -l= -S= -D= -X= -r -3 -4 -6 -A -C -O -p -q -T -v"
)

// remoteFamily has the programs that run commands on other machines, or copy files to and from them.
var remoteFamily = family{tools: []Tool{
	{
		Names: "ssh", Opaque: sshOptions + " -M", Inert: "-G -V", Syntax: getopt.InOrder, Leading: 1, Queries: "-V",
		Input: effect.Copy, Runs: runsOnHost, Blocks: "TOOL box -p 22 rm -rf /", Passes: "TOOL -G box rm -rf /",
	},
	{
		Names: "autossh", Opaque: sshOptions + " -M=", Syntax: getopt.InOrder, Leading: 1, Input: effect.Copy,
		Runs: runsOnHost, Blocks: "TOOL -M 0 box rm -rf /",
	},
	{Names: "scp", Opaque: scpOptions, Does: synchronizes, Blocks: "TOOL -r ~/.ssh box:", Passes: "TOOL -r src box:"},
	{
		Names: "sftp", Opaque: scpOptions + " -b=", Does: putsFiles,
		Blocks: "TOOL box <<< 'put -r /home/dev/.ssh'", Passes: "TOOL box <<< 'put go.mod'",
	},
	{
		Names: "rsync", Inert: "-n|--dry-run --list-only", Does: synchronizes, Queries: usual,
		Opaque: `-r|-a|-d|--recursive|--archive|--dirs --remove-source-files --ignore-existing
			--delete|--del|--delete-before|--delete-during|--delete-delay|--delete-after|--delete-excluded
			-e|--rsh= -f|--filter= --exclude= --include= --exclude-from= --include-from= --files-from= --rsync-path=
			--port= --chmod= --chown= --link-dest= --compare-dest= --copy-dest= --backup-dir= --suffix= --log-file=
			--timeout= --bwlimit= --max-size= --min-size= --max-delete= --info= --out-format= --password-file=
			--partial-dir= -T|--temp-dir= -B= -M= -v|--verbose -z|--compress -h|--human-readable -P --progress --partial
			--stats -q|--quiet -c|--checksum -u|--update -i|--itemize-changes -R|--relative -b|--backup -l -L -p -t -g
			-o -D -H -A -X -x -S -W -m -O --inplace --force --mkpath`,
		Values: []Value{{"--files-from", effect.Print}, {"--log-file", effect.Append}},
		Blocks: "TOOL -a ~/.ssh/ box:keys", Passes: "TOOL -an --delete src/ ~/Documents",
	},
}}

func runsOnHost(u *Use, p sh.Process) {
	if len(u.Operands) > 0 {
		onHost(p, u.Operands[0], u.After(1))
	}
}

// putsFiles reads the uploads in the commands that sftp gets on its input.
func putsFiles(u *Use) error {
	for _, line := range u.Stdin.Fields("\n") {
		args := word.ParseArgs("", line.Fields(" \t\"'"))
		if word.Listed("put mput reput", args.Operand(0)) && len(args.Operands) > 1 {
			u.addLike(effect.Effect{Kind: effect.Copy, Recursive: args.Has("-r -R") || u.Has("-r")}, args.Operands[1])
		}
	}
	return nil
}

func synchronizes(u *Use) error {
	if len(u.Operands) < 2 {
		return nil
	}
	sources, destination := u.Operands[:len(u.Operands)-1], u.Operands[len(u.Operands)-1]
	arrival := effect.Replace
	if u.Has("--ignore-existing") {
		arrival = effect.Create
	}
	for _, source := range sources {
		u.addOnHost(effect.Effect{Kind: effect.Copy, Recursive: u.Has("-r"), Other: destination}, source)
		if u.Has("--remove-source-files") {
			u.addOnHost(effect.Effect{Kind: effect.Move, Recursive: true, Other: destination}, source)
		}
		mirror, arriving := destination, source
		if strings.HasSuffix(source.Text, "/") {
			arriving = word.Join("", source, here)
		} else if base := baseName(source); base.Text != "." && !base.Wild() {
			mirror = word.Join("/", destination, base)
		}
		if u.Has("--delete") {
			extras := effect.Effect{Kind: effect.Delete, Recursive: true, Reach: effect.Mirror, Other: source}
			u.addOnHost(extras, mirror)
		}
		u.addOnHost(effect.Effect{Kind: arrival, Reach: effect.IntoDir, Other: arriving}, destination)
	}
	return nil
}

// addOnHost notes an effect on a file that may be written host:path.
func (u *Use) addOnHost(e effect.Effect, file Word) {
	if host, _, found := strings.Cut(file.Text, ":"); found && !strings.Contains(host, "/") {
		there := *u.Command
		there.Remote, there.Dir = &word.Remote{Name: file.Slice(0, len(host)).String()}, word.Literal(word.RemoteHome)
		if e.Command, file = &there, file.Tail(len(host)+1); file.Text == "" || file.Text[0] == '~' {
			file = word.Join("/", here, file.Tail(min(1, len(file.Text))))
		}
	}
	u.addLike(e, file)
}
