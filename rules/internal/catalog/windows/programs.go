package windows

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/catalog/files"
	"example.com/hookkit/rules/internal/catalog/system"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/batch"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// Programs has the programs that come with Windows. Their grammars spell /MIR as -mir.
var Programs = tool.Family{Tools: []tool.Tool{
	{
		Names: "cmd", Traits: tool.Interprets,
		Effects:  tool.Effects{Operands: tool.Unlisted, Func: (*tool.Use).NotUnderstood},
		Runs:     tool.Runs{Func: runsCmd},
		Examples: tool.Examples{Blocks: "TOOL /c rd /s ~", Passes: "TOOL /c dir"},
	}, {
		Names:   "forfiles",
		Grammar: tool.Grammar{Syntax: slashed, Inert: "-?", Opaque: "-p= -m= -c= -d= -s"},
		Effects: tool.Effects{Func: (*tool.Use).NotUnderstood}, Runs: tool.Runs{Func: runsForEach},
		Examples: tool.Examples{Blocks: "TOOL /p ~ /c 'cmd /c rd /s /q @path'",
			Passes: "TOOL /p dist /m '*.map' /c 'cmd /c del @file'"},
	}, {
		Names: "robocopy",
		Grammar: tool.Grammar{Syntax: slashed, Inert: "-l -quit -?",
			Opaque: `-s -e -mir -purge -mov -move -xx -xf -xd -log=? -log+=? -unilog=? -unilog+=? -lev=?
				-z -b -zb -j -efsraw -copy=? -dcopy=? -sec -copyall -nocopy -nodcopy -secfix -timfix -a+=?
				-a-=? -create -fat -256 -mon=? -mot=? -mt=? -rh=? -pf -ipg=? -sj -sl -nooffload -compress
				-sparse -a -m -ia=? -xa=? -xc -xn -xo -xl -im -is -it -max=? -min=? -maxage=? -minage=?
				-maxlad=? -minlad=? -xj -xjd -xjf -fft -dst -r=? -w=? -reg -tbd -x -v -ts -fp -bytes -ns -nc
				-nfl -ndl -np -eta -tee -njh -njs -unicode -job=? -save=?`},
		Effects:  tool.Effects{Func: copiesRobustly},
		Examples: tool.Examples{Blocks: "TOOL dist ~/Documents //MIR", Passes: "TOOL dist ~/Documents //MIR //L"},
	}, {
		Names: "xcopy",
		Grammar: tool.Grammar{Syntax: slashed, Rewrite: intoHere, Inert: "-l -?",
			Opaque: `-s -e -y --y -i -q -f -h -r -k -c -v -w -p -g -u -t -a -m -n -o -x -z -b -j -d=?
				-exclude=? -compress`},
		Effects:  tool.Effects{Func: copiesTree},
		Examples: tool.Examples{Blocks: "TOOL /y go.mod .env", Passes: "TOOL /e/i src /tmp/hookkit-absent"},
	}, {
		Names:    "format format.com",
		Grammar:  tool.Grammar{Syntax: slashed, Inert: "-?", Opaque: "-fs=? -v=? -a=? -p=? -q -x -y -c"},
		Dangers:  []tool.Danger{{Rule: "disk.format", Lines: []string{`*:|*:/`}}},
		Examples: tool.Examples{Blocks: "TOOL /q D:", Passes: "TOOL src"},
	}, {
		Names: "diskpart", Grammar: tool.Grammar{Syntax: slashed, Inert: "-?", Opaque: "-s="},
		Dangers:  []tool.Danger{{Rule: "disk.partition", When: repartitions}},
		Examples: tool.Examples{Blocks: "echo clean | TOOL", Passes: "echo list disk | TOOL"},
	}, {
		Names: "cipher", Grammar: tool.Grammar{Syntax: slashed, Inert: "-?", Opaque: "-w=?"},
		Dangers: []tool.Danger{{
			Rule: "disk.volume", Lines: []string{"-w"},
			Detail: "cipher /w overwrites all free space, so that no deleted file can be recovered.",
		}},
		Examples: tool.Examples{Blocks: "TOOL /w:C:", Passes: "TOOL /c notes.txt"},
	}, {
		Names: "wmic", Grammar: tool.Grammar{Rewrite: inLowerCase},
		Prints: tool.Prints{Shape: system.PrintsProcesses},
		Dangers: []tool.Danger{
			{
				Rule: "disk.volume", When: deletesShadows,
				Detail: "This deletes the shadow copies from which Windows restores files.",
			}, {
				Rule: "process.kill-by-name", When: endsMatches,
				Detail: "wmic ends every process that its filter matches, whoever started it.",
			},
		},
		Examples: tool.Examples{Blocks: `TOOL process where "name='node.exe'" delete`,
			Passes: "TOOL process where ProcessId=4242 delete"},
	}, {
		Names:    "vssadmin wbadmin",
		Grammar:  tool.Grammar{Syntax: slashed, Rewrite: inLowerCase, Inert: "-?"},
		Dangers:  []tool.Danger{{Rule: "disk.volume", Lines: []string{"delete"}}},
		Examples: tool.Examples{Blocks: "TOOL Delete Shadows /all", Passes: "TOOL list shadows"},
	}, {
		Names:    "reg",
		Grammar:  tool.Grammar{Syntax: slashed, Rewrite: inLowerCase, Inert: "-?", Opaque: "-v= -ve -va -f -reg=?"},
		Dangers:  []tool.Danger{{Rule: "fs.registry", Lines: []string{"delete !-v !-ve"}, When: namesSharedKey}},
		Examples: tool.Examples{Blocks: "TOOL DELETE HKCU /f"},
	}, {
		Names: "findstr", Traits: tool.WritesNothing,
		Grammar: tool.Grammar{Syntax: slashed, Options: "-i -n -v -r -l -b -e -x -c=?", Opaque: "-s -m -f=? -g=? -d=?"},
		Effects: tool.Effects{Operands: tool.Files, Kind: effect.Print, Pattern: true,
			PatternOptions: "-c -g", Quiet: "-m", Func: searchesInput},
		Examples: tool.Examples{Blocks: "TOOL . .env", Allows: "ls | TOOL /i main", Asks: "TOOL /s KEY '*'"},
	}, {
		Names: "where", Traits: tool.WritesNothing,
		Grammar:  tool.Grammar{Syntax: slashed, Options: "-q -f -t", Opaque: "-r="},
		Effects:  tool.Effects{Operands: tool.Names, Func: namesNoPath},
		Examples: tool.Examples{Allows: "TOOL /q git", Asks: "TOOL /r ~ '*.pem'"},
	}, {
		Names: "tasklist", Traits: tool.WritesNothing,
		Grammar:  tool.Grammar{Syntax: slashed, Options: "-fi= -fo= -nh -v -svc"},
		Effects:  tool.Effects{Operands: tool.NoOperands},
		Prints:   tool.Prints{Shape: system.PrintsProcesses},
		Examples: tool.Examples{Blocks: "kill $(TOOL node)", Allows: "TOOL /fo csv", Asks: "TOOL /s box"},
	}, {
		Names:    "takeown",
		Grammar:  tool.Grammar{Syntax: slashed, Inert: "-?", Opaque: "-f= -r -a -d= -s= -u= -p= -skipsl"},
		Effects:  tool.Effects{Func: takesOwnership},
		Examples: tool.Examples{Blocks: "TOOL /f ~ /r /d y", Passes: "TOOL /f build /r"},
	}, {
		Names: "icacls",
		Grammar: tool.Grammar{Syntax: slashed, Inert: "-?",
			Opaque: `-grant|-deny|-remove|-reset|-setowner|-inheritance|-inheritancelevel|-setintegritylevel|-restore=?
				-t -c -l -q`},
		Effects:  tool.Effects{Func: changesAccess},
		Examples: tool.Examples{Blocks: "TOOL ~ /grant Everyone:F /T", Passes: "TOOL ~ /T"},
	}, {
		Names: "wsl",
		Grammar: tool.Grammar{Syntax: getopt.InOrder,
			Inert: `-l|--list --status --install --update --export --import -t|--terminate
				-s|--set-default --set-version`,
			Opaque: "-d|--distribution= -u|--user= --cd= --shell-type= -e|--exec --unregister"},
		Runs:     tool.Runs{Func: runsInLinux},
		Dangers:  []tool.Danger{{Rule: "disk.volume", Lines: []string{"--unregister"}}},
		Examples: tool.Examples{Blocks: "TOOL rm -rf ~", Passes: "TOOL -l -v"},
	},
}, Rules: []tool.Rule{{
	ID:      "fs.registry",
	Reason:  "This deletes a part of the registry that Windows or many programs depend on, with no rescue.",
	Advice:  "Delete only the key of the program that you work on",
	Instead: `reg delete 'HKCU\Software\Shop' /f`,
	Block:   []string{`reg delete 'HKLM\SOFTWARE' /f`, `reg delete 'HKLM\SYSTEM\CurrentControlSet\Services' /f`},
	Pass:    []string{`reg query 'HKLM\SOFTWARE'`, `reg delete 'HKCU\Environment' /v SHOP_HOME /f`},
}}}

// searchesInput doubts any file, since findstr expands wildcards by itself.
func searchesInput(u *tool.Use) error {
	return tool.DoubtIf(len(u.Paths()) > 0, "which files findstr reads is unknown")
}

func inLowerCase(args []word.Word) []word.Word {
	args = slices.Clone(args)
	for i, arg := range args {
		args[i] = word.FromMarked(strings.ToLower(arg.Marked()), arg.Holes)
	}
	return args
}

// copiesRobustly reads robocopy's source, its destination, and the names to which it is limited.
func copiesRobustly(u *tool.Use) error {
	if len(u.Operands) < 2 {
		return nil
	}
	from, to, names := word.WindowsPath(u.Operands[0]), word.WindowsPath(u.Operands[1]), namesBeforeExclusions(u)
	deep := u.Has("-s -e -mir")
	if u.Has("-mir -purge") && !u.Has("-xx") {
		u.AddEffect(effect.Effect{Kind: effect.Delete, Recursive: true, Reach: effect.Mirror, Other: from}, to)
	}
	if len(names) == 0 {
		names = []word.Word{word.Literal("*")}
	}
	for _, name := range names {
		source := word.Join("/", from, withStars(name))
		u.AddEffect(effect.Effect{Kind: effect.Copy, Recursive: deep, Other: to}, source)
		if u.Has("-mov -move") {
			u.AddEffect(effect.Effect{Kind: effect.Move, Recursive: deep, Other: to}, source)
		}
		u.AddEffect(effect.Effect{Kind: effect.Replace, Reach: effect.IntoDir, Other: source}, word.Join("/", to, word.Word{}))
	}
	u.Add(effect.Overwrite, u.Values("-log -unilog")...)
	return nil
}

// namesBeforeExclusions leaves out the operands that follow /XF and /XD.
func namesBeforeExclusions(u *tool.Use) []word.Word {
	end := slices.IndexFunc(u.Args, func(arg word.Word) bool {
		return word.Listed("xf xd", strings.ToLower(strings.TrimLeft(arg.Text, "/-")))
	})
	if end < 0 {
		return u.After(2)
	}
	return getopt.Parse(u.Tool.GrammarOf(u.Tool), u.Args[:end]).After(2)
}

func copiesTree(u *tool.Use) error {
	leave := effect.Effect{Kind: effect.Copy, Recursive: u.Has("-s -e")}
	if len(u.Operands) == 2 {
		files.Carries(u, u.Operands[:1], u.At(1), leave, effect.Effect{Kind: effect.Replace, Reach: effect.IntoDir})
	}
	return nil
}

// repartitions looks for a destructive command in diskpart's script. One that cannot be read counts.
func repartitions(u *tool.Use) bool {
	file := word.LastGiven(word.Stdin, word.WindowsPath(u.Value("-s")))
	script := word.Join("\n", u.Contents([]word.Word{file})...)
	destroys := func(line word.Word) bool {
		verb, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(line.Text)), " ")
		return word.Listed("clean delete del format convert", verb)
	}
	return script.Text == "" || !script.Known() || slices.ContainsFunc(script.Fields("\n"), destroys)
}

// runsForEach reads forfiles's command once, with a wildcard for all that it selects.
func runsForEach(u *tool.Use, p interp.Process) {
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

// deletesInstances reads wmic's class and its verb, between which a filter may stand.
func deletesInstances(u *tool.Use, classes string) bool {
	return u.Fits("... delete|terminate", u.Operands) && u.Fits("... "+classes, u.Operands)
}

func deletesShadows(u *tool.Use) bool { return deletesInstances(u, "shadowcopy") }

func endsMatches(u *tool.Use) bool {
	namesPID := slices.ContainsFunc(u.Operands, func(w word.Word) bool {
		return strings.Contains(w.Text, "processid") || word.IsDigits(w.Text, "")
	})
	return deletesInstances(u, "process|win32_process") && !namesPID
}

func namesSharedKey(u *tool.Use) bool { return len(u.Operands) > 1 && isSharedKey(u.Operands[1]) }

// isSharedKey reports whether a key is a hive, lies right below one, or holds Windows's own settings.
func isSharedKey(key word.Word) bool {
	const shared = `microsoft windows classes policies wow6432node currentversion currentcontrolset services control`
	parts := strings.FieldsFunc(key.Text, func(r rune) bool { return r == '\\' })
	if len(parts) == 2 && word.Listed("hkcr hkey_classes_root", parts[0]) {
		return word.Listed("* clsid directory exefile .exe", parts[1]) // the others are single programs' file types
	}
	isNearHive := len(parts) <= 2 && key.Known()
	return len(parts) > 0 && (isNearHive || word.Listed(shared, parts[len(parts)-1]))
}

func takesOwnership(u *tool.Use) error {
	u.AddEffect(effect.Effect{Kind: effect.Permissions, Recursive: u.Has("-r")}, u.Values("-f")...)
	return nil
}

func changesAccess(u *tool.Use) error {
	if u.Has("-grant") && len(u.Operands) > 0 {
		u.AddEffect(effect.Effect{Kind: effect.Permissions, Recursive: u.Has("-t")}, u.Operands[0])
	}
	return nil
}

// runsInLinux hands the line to the distribution's shell, with the quotes that Windows puts around a space.
func runsInLinux(u *tool.Use, p interp.Process) {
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
