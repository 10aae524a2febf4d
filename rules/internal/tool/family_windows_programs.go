package tool

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/batch"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

const losingRegistry = "fs.registry"

// windowsFamily has the programs that come with Windows. Their grammars spell /MIR as -mir.
var windowsFamily = family{tools: []Tool{
	{Names: "cmd", Takes: unlisted, Does: notListed, Runs: runsCmd, Blocks: "TOOL /c rd /s ~", Passes: "TOOL /c dir"},
	{
		Names: "forfiles", Syntax: slashed, Opaque: "-p= -m= -c= -d= -s", Inert: "-?",
		Does: notListed, Runs: runsForEach,
		Blocks: "TOOL /p ~ /c 'cmd /c rd /s /q @path'", Passes: "TOOL /p dist /m '*.map' /c 'cmd /c del @file'",
	},
	{
		Names: "robocopy", Syntax: slashed, Inert: "-l -quit -?", Does: copiesRobustly,
		Opaque: `-s -e -mir -purge -mov -move -xx -xf -xd -log=? -log+=? -unilog=? -unilog+=? -lev=? -z -b -zb -j
			-efsraw -copy=? -dcopy=? -sec -copyall -nocopy -nodcopy -secfix -timfix -a+=? -a-=? -create -fat
			-256 -mon=? -mot=? -mt=? -rh=? -pf -ipg=? -sj -sl -nooffload -compress -sparse -a -m -ia=? -xa=? -xc
			-xn -xo -xl -im -is -it -max=? -min=? -maxage=? -minage=? -maxlad=? -minlad=? -xj -xjd -xjf -fft
			-dst -r=? -w=? -reg -tbd -x -v -ts -fp -bytes -ns -nc -nfl -ndl -np -eta -tee -njh -njs -unicode
			-job=? -save=?`,
		Blocks: "TOOL dist ~/Documents //MIR", Passes: "TOOL dist ~/Documents //MIR //L",
	},
	{
		Names: "xcopy", Syntax: slashed, Inert: "-l -?", Rewrite: intoHere, Does: copiesTree,
		Opaque: "-s -e -y --y -i -q -f -h -r -k -c -v -w -p -g -u -t -a -m -n -o -x -z -b -j -d=? -exclude=? -compress",
		Blocks: "TOOL /y go.mod .env", Passes: "TOOL /e/i src /tmp/hookkit-absent",
	},
	{
		Names: "format format.com", Syntax: slashed, Opaque: "-fs=? -v=? -a=? -p=? -q -x -y -c", Inert: "-?",
		Dangers: []Danger{{Rule: "disk.format", Lines: []string{`*:|*:/`}}}, Blocks: "TOOL /q D:", Passes: "TOOL src",
	},
	{
		Names: "diskpart", Syntax: slashed, Opaque: "-s=", Inert: "-?",
		Dangers: []Danger{{partitioning, nil, repartitions}},
		Blocks:  "echo clean | TOOL", Passes: "echo list disk | TOOL",
	},
	{
		Names: "cipher", Syntax: slashed, Opaque: "-w=?", Inert: "-?", Does: wipesFreeSpace,
		Blocks: "TOOL /w:C:", Passes: "TOOL /c notes.txt",
	},
	{
		Names: "wmic", Rewrite: inLowerCase, Does: managesWindows, Prints: printsProcesses,
		Blocks: `TOOL process where "name='node.exe'" delete`, Passes: "TOOL process where ProcessId=4242 delete",
	},
	{
		Names: "vssadmin wbadmin", Syntax: slashed, Rewrite: inLowerCase, Inert: "-?", Passes: "TOOL list shadows",
		Dangers: []Danger{{Rule: losingVolume, Lines: []string{"delete"}}}, Blocks: "TOOL Delete Shadows /all",
	},
	{
		Names: "reg", Syntax: slashed, Rewrite: inLowerCase, Opaque: "-v= -ve -va -f -reg=?", Inert: "-?",
		Dangers: []Danger{{losingRegistry, []string{"delete !-v !-ve"}, namesSharedKey}}, Blocks: "TOOL DELETE HKCU /f",
	},
	{
		Names: "findstr", Syntax: slashed, Options: "-i -n -v -r -l -b -e -x -c=?", Opaque: "-s -m -f=? -g=? -d=?",
		Takes: files, Program: true, ProgramOptions: "-c -g", Effect: effect.Print, Quiet: "-m", Does: searchesInput,
		WritesNothing: true, Allows: "ls | TOOL /i main", Asks: "TOOL /s KEY '*'", Blocks: "TOOL . .env",
	},
	{
		Names: "where", Syntax: slashed, Options: "-q -f -t", Opaque: "-r=", Takes: names, Does: namesNoPath,
		WritesNothing: true, Allows: "TOOL /q git", Asks: "TOOL /r ~ '*.pem'",
	},
	{
		Names: "tasklist", Syntax: slashed, Options: "-fi= -fo= -nh -v -svc", Takes: nothing, Prints: printsProcesses,
		WritesNothing: true, Allows: "TOOL /fo csv", Asks: "TOOL /s box", Blocks: killingFound,
	},
	{
		Names: "takeown", Syntax: slashed, Opaque: "-f= -r -a -d= -s= -u= -p= -skipsl", Inert: "-?",
		Does: takesOwnership, Blocks: "TOOL /f ~ /r /d y", Passes: "TOOL /f build /r",
	},
	{
		Names: "icacls", Syntax: slashed, Inert: "-?", Does: changesAccess,
		Opaque: `-grant|-deny|-remove|-reset|-setowner|-inheritance|-inheritancelevel|-setintegritylevel|-restore=?
			-t -c -l -q`,
		Blocks: "TOOL ~ /grant Everyone:F /T", Passes: "TOOL ~ /T",
	},
	{
		Names: "wsl", Syntax: getopt.InOrder, Runs: runsInLinux,
		Opaque: "-d|--distribution= -u|--user= --cd= --shell-type= -e|--exec --unregister",
		Inert: `-l|--list --status --install --update --export --import -t|--terminate -s|--set-default
			--set-version`,
		Dangers: []Danger{{Rule: losingVolume, Lines: []string{"--unregister"}}},
		Blocks:  wipingHome, Passes: "TOOL -l -v",
	},
}, rules: []Rule{{
	ID:     losingRegistry,
	Reason: "This deletes a part of the registry that Windows or many programs depend on, with no rescue.",
	Advice: "Delete only the key of the program that you work on", Instead: `reg delete 'HKCU\Software\Shop' /f`,
	Block: []string{`reg delete 'HKLM\SOFTWARE' /f`, `reg delete 'HKLM\SYSTEM\CurrentControlSet\Services' /f`},
	Pass:  []string{`reg query 'HKLM\SOFTWARE'`, `reg delete 'HKCU\Environment' /v SHOP_HOME /f`},
}}}

// searchesInput doubts any file, since findstr expands wildcards by itself.
func searchesInput(u *Use) error {
	return doubtIf(len(u.paths()) > 0, "which files findstr reads is unknown")
}

func notListed(u *Use) error { return u.notUnderstood() }

func inLowerCase(args []Word) []Word {
	args = slices.Clone(args)
	for i, arg := range args {
		args[i] = word.FromMarked(strings.ToLower(arg.Marked()), arg.Holes)
	}
	return args
}

// copiesRobustly reads robocopy's source, its destination, and the names to which it is limited.
func copiesRobustly(u *Use) error {
	if len(u.Operands) < 2 {
		return nil
	}
	from, to, names := word.WindowsPath(u.Operands[0]), word.WindowsPath(u.Operands[1]), u.namesBeforeExclusions()
	deep := u.Has("-s -e -mir")
	if u.Has("-mir -purge") && !u.Has("-xx") {
		u.addLike(effect.Effect{Kind: effect.Delete, Recursive: true, Reach: effect.Mirror, Other: from}, to)
	}
	if len(names) == 0 {
		names = []Word{word.Literal("*")}
	}
	for _, name := range names {
		source := word.Join("/", from, withStars(name))
		u.addLike(effect.Effect{Kind: effect.Copy, Recursive: deep, Other: to}, source)
		if u.Has("-mov -move") {
			u.addLike(effect.Effect{Kind: effect.Move, Recursive: deep, Other: to}, source)
		}
		u.addLike(effect.Effect{Kind: effect.Replace, Reach: effect.IntoDir, Other: source}, word.Join("/", to, Word{}))
	}
	u.add(effect.Overwrite, u.Values("-log -unilog")...)
	return nil
}

// namesBeforeExclusions leaves out the operands that follow /XF and /XD.
func (u *Use) namesBeforeExclusions() []Word {
	end := slices.IndexFunc(u.Args, func(arg Word) bool {
		return word.Listed("xf xd", strings.ToLower(strings.TrimLeft(arg.Text, "/-")))
	})
	if end < 0 {
		return u.After(2)
	}
	return getopt.Parse(u.tool.grammar(nil), u.Args[:end]).After(2)
}

func copiesTree(u *Use) error {
	if len(u.Operands) == 2 {
		from, to := u.Operands[0], u.Operands[1]
		u.addLike(effect.Effect{Kind: effect.Copy, Recursive: u.Has("-s -e"), Other: to}, from)
		u.addLike(effect.Effect{Kind: effect.Replace, Reach: effect.IntoDir, Other: from}, to)
	}
	return nil
}

// repartitions looks for a destructive command in diskpart's script. One that cannot be read counts.
func repartitions(u *Use) bool {
	file, isNamed := u.Last("-s")
	if file = word.WindowsPath(file); !isNamed {
		file = stdin
	}
	script, _ := u.Script.Content(u.Command, file)
	if origins := u.Script.sourcesOf(u.Command, file); len(origins) == 1 {
		script = word.Literal(origins[0].Text)
	}
	return script.Text == "" || !script.Known() || slices.ContainsFunc(script.Fields("\n"), func(line Word) bool {
		verb, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(line.Text)), " ")
		return word.Listed("clean delete del format convert", verb)
	})
}

// runsForEach reads forfiles's command once, with a wildcard for all that it selects.
func runsForEach(u *Use, p sh.Process) {
	if dir, ok := u.Last("-p"); ok {
		p = p.In(word.WindowsPath(dir))
	}
	selected := word.Literal(`"` + cmp.Or(u.Text("-m"), "*") + `"`)
	line, _ := u.Last("-c")
	for name := range strings.FieldsSeq("@path @PATH @file @FILE @relpath @RELPATH") {
		line = line.Replace(name, selected)
	}
	batch.Line(p.Repeating(), line, false)
}

// managesWindows reads wmic's class, its filter and its verb.
func managesWindows(u *Use) error {
	has := func(texts string) bool {
		return slices.ContainsFunc(u.Operands, func(w Word) bool { return word.Listed(texts, w.Text) })
	}
	namesPID := slices.ContainsFunc(u.Operands, func(w Word) bool {
		return strings.Contains(w.Text, "processid") || strings.Trim(w.Text, "0123456789") == ""
	})
	switch {
	case !has("delete terminate"):
	case has("shadowcopy"):
		u.harm(losingVolume, "This deletes the shadow copies from which Windows restores files.")
	case has("process win32_process") && !namesPID:
		u.harm(killByName, "wmic ends every process that its filter matches, whoever started it.")
	}
	return nil
}

func wipesFreeSpace(u *Use) error {
	if u.Has("-w") {
		u.harm(losingVolume, "cipher /w overwrites all free space, so that no deleted file can be recovered.")
	}
	return nil
}

func namesSharedKey(u *Use) bool { return len(u.Operands) > 1 && isSharedKey(u.Operands[1]) }

// isSharedKey reports whether a key is a hive, lies right below one, or holds Windows's own settings.
func isSharedKey(key Word) bool {
	const shared = `microsoft windows classes policies wow6432node currentversion currentcontrolset services control`
	parts := strings.FieldsFunc(key.Text, func(r rune) bool { return r == '\\' })
	if len(parts) == 2 && word.Listed("hkcr hkey_classes_root", parts[0]) {
		return word.Listed("* clsid directory exefile .exe", parts[1]) // the others are single programs' file types
	}
	isNearHive := len(parts) <= 2 && key.Known()
	return len(parts) > 0 && (isNearHive || word.Listed(shared, parts[len(parts)-1]))
}

func takesOwnership(u *Use) error {
	u.addLike(effect.Effect{Kind: effect.Permissions, Recursive: u.Has("-r")}, u.Values("-f")...)
	return nil
}

func changesAccess(u *Use) error {
	if u.Has("-grant") && len(u.Operands) > 0 {
		u.addLike(effect.Effect{Kind: effect.Permissions, Recursive: u.Has("-t")}, u.Operands[0])
	}
	return nil
}

// runsInLinux hands the line to the distribution's shell, with the quotes that Windows puts around a space.
func runsInLinux(u *Use, p sh.Process) {
	if dir, ok := u.Last("--cd"); ok {
		p = p.In(word.WindowsPath(dir))
	}
	if u.Has("-e") {
		p.Launch(u.Operands...)
		return
	}
	if len(u.Operands) == 0 {
		p.Launch(word.Literal("sh")) // which reads the standard input
		return
	}
	line, quote := slices.Clone(u.Operands), word.Literal(`"`)
	for i, arg := range line {
		if strings.ContainsAny(arg.Text, " \t\n") {
			line[i] = word.Join("", quote, arg.Replace(`"`, word.Literal(`\"`)), quote)
		}
	}
	p.Shell(word.Join(" ", line...))
}

// endsSession is false for what Windows's shutdown does besides: abort one, or show its help.
func endsSession(u *Use) bool {
	return len(u.Args) != 1 || !word.Listed("/a //a -a /? //?", strings.ToLower(u.Args[0].Text))
}
