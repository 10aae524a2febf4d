package pwsh_test

import (
	"errors"
	"strings"
	"testing"

	"example.com/hookkit/rules/internal/catalog"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/machine/machinetest"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/tool"
)

func analyze(source string, exact bool) (*tool.Script, error) {
	call := tool.Call{Source: source, Language: tool.PowerShell, Dir: machinetest.Project}
	return catalog.All.Analyze(call, place.NewMap(machinetest.New(), machinetest.Project), exact)
}

// readings pairs a script with its commands.
var readings = [][2]string{
	{`RI a,b -Rec -Confirm:$false`, `remove-item a b -Rec -Confirm:False`},
	{`del -Path a,b '-WhatIf'`, `remove-item -Path a -Path b ./-WhatIf`},
	{`rm -rf a; rm -r -fo a`, `rm -rf a; remove-item -r -fo a`},
	{`$p = @{Path = 'a'; Recurse = $true}; ri @p`, `remove-item -path:a -recurse:True`},
	{`$home = 'a'; x $home`, `x ` + machinetest.Home},
	{`$d = 'a'; if (x) { $d = 'b' }; y "$d/c"`, `x; y b/c; y a/c`},
	{`$d = 'a'; & { $d = 'b' }; x $d; . { $d = 'c' }; x $d`, `x a; x c`},
	{`function f($a, [switch]$b) { x $a $b @args }; f -b 1 2`, `x 1 True 2`},
	{`'a', 'b' | % { x (Join-Path $_ c) }`, `x a/c; x b/c`},
	{`if (y) { function x { z } }; x`, `y; z; x`},
	{`iex 'x a'; 'y a'; { z }`, `invoke-expression; x a; echo {…}`},
	{`$null = [IO.Directory]::Delete('a', $true)`, `[io.directory]::delete a True`},
	{`pwsh -e eAAgAGEA`, `pwsh -e eAAgAGEA; x a`},
	{`'x a' | pwsh -Command -`, `pwsh -Command -; x a`},
	{`Start-Process x -ArgumentList 'a "b c"'`, `x a b c`},
}

func TestCommands(t *testing.T) {
	for _, reading := range readings {
		script, err := analyze(reading[0], false)
		if err != nil {
			t.Fatal(err)
		}
		var lines []string
		for _, cmd := range script.Commands {
			lines = append(lines, cmd.String())
		}
		if got := strings.Join(lines, "; "); got != reading[1] {
			t.Errorf("%s runs %s, want %s", reading[0], got, reading[1])
		}
	}
}

func TestExactReadingHasNoGuess(t *testing.T) {
	for _, source := range []string{
		`$a = 'a'; if (y) { $a = 'b' }; x $a`, `$a = 'a'; while (y) { z $a; $a = 'b' }; x $a`,
		`try { $a = 'b'; y; $a = 'a' } catch {}; x $a`, `$a = 'a'; & { $a = 'b'; x $script:a }`,
		`$a = 'a'; 1, 2 | % { x $a } | % { $a = 'b' } | Out-Null; x $a`,
		`x $(if (y) { 'a' })`, `x ('a' -replace 'a', 'b')`,
	} {
		script, err := analyze(source, true)
		if err != nil {
			t.Fatal(err)
		}
		if last := script.Commands[len(script.Commands)-1]; last.Args[0].Known() {
			t.Errorf("%s ends in %s", source, last)
		}
	}
}

func TestLimits(t *testing.T) {
	for _, source := range []string{
		strings.Repeat("(", 500), "$a = 'ab'" + strings.Repeat("; $a += $a", 60),
		"$a = 1, 2" + strings.Repeat("; $a += $a", 60),
		"$a = 'aa'" + strings.Repeat("; $a = $a.Replace('a', $a)", 9), "$a = 'iex $a'; iex $a",
		strings.Repeat("while ($a) { $a = 1; ", 40) + strings.Repeat("}", 40),
	} {
		if _, err := analyze(source, false); !errors.As(err, new(interp.LimitError)) {
			t.Errorf("%.40s: %v, want a limit", source, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, reading := range readings {
		f.Add(reading[0])
	}
	for _, seeds := range [][]string{running, runningMarker, dataMarker} {
		for _, seed := range seeds {
			f.Add(strings.NewReplacer("§", "ri $x", "¤", "", "QUOTED", `"cd $y"`).Replace(seed))
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		for _, exact := range []bool{false, true} {
			script, err := analyze(source, exact)
			if err != nil {
				continue
			}
			for _, cmd := range script.Commands {
				script.Use(cmd).Effects()
				for _, arg := range append(cmd.Args, cmd.Program, cmd.Dir, cmd.Stdin) {
					if strings.Count(arg.Text, "\x00") != len(arg.Holes) {
						t.Errorf("%q has %d holes", arg.Text, len(arg.Holes))
					}
				}
			}
		}
	})
}
