package batch_test

import (
	"errors"
	"strings"
	"testing"

	"example.com/hookkit/rules/internal/lang/batch"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

// analyze reads source as C:\app\run.bat with the argument "a b", or as the line after cmd /c.
func analyze(source string, asFile bool) (*interp.Script, error) {
	script := &interp.Script{}
	return script, sh.Analyze(script, source, interp.Env{
		Dir:    "/c/work",
		Lookup: func(name string) (string, bool) { return `C:\Users\dev`, name == "USERPROFILE" },
		Run:    func(interp.Process) {},
		Guest: func(p interp.Process, source word.Word) {
			if asFile {
				batch.File(p, source, word.Literal("/c/app/run.bat"), word.Literal("a b"))
			} else {
				batch.Line(p, source, false)
			}
		},
	})
}

// commandsOf lists each command with its arguments, with ? for a hole and @ before a changed directory.
func commandsOf(t *testing.T, source string, asFile bool) string {
	t.Helper()
	script, err := analyze(source, asFile)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	var runs []string
	for _, cmd := range script.Commands {
		run := cmd.Name
		for _, arg := range cmd.Args {
			run += "<" + strings.ReplaceAll(arg.Text, word.HoleMark, "?") + ">"
		}
		for _, redirect := range cmd.Redirects {
			run += ">" + redirect.File.Text
		}
		if cmd.Dir.Text != "/c/work" {
			run += "@" + cmd.Dir.Text
		}
		runs = append(runs, run)
	}
	return strings.Join(runs, " ")
}

func TestLines(t *testing.T) {
	for source, want := range map[string]string{
		`x a & y "b & c" && z ^& d`:        `x<a> y<b & c> z<&><d>`,
		`@RD/s/q a,b`:                      `rd</s/q><a><b>`,
		`x a 2>nul >"o ut" b 2>&1`:         `x<a><b>>/dev/null>o ut`,
		`x %userprofile%\a %NONE%`:         `x<C:\Users\dev\a><?>`,
		`set A=1& x %A%`:                   `x<?>`,
		`cd /d D:\a && x & pushd b & y`:    `x@/d/a y@/d/a/b`,
		`pushd a & popd & x`:               `x`,
		`for %i in (a "b c") do x %~i.o`:   `x<a.o> x<b><c.o>`,
		`if exist a (x) else y`:            `x y`,
		`if 1==2 x & y`:                    ``,
		`rem x & y`:                        ``,
		`start "title" /d a /wait x b`:     `x<b>@/c/work/a`,
		`x "a \"b\" c"`:                    `x<a "b" c>`,
		`rd \"C:\a b\"`:                    `rd<\><C:\a b\>`,
		`cmd /c rd "a b"`:                  `cmd</c><rd><"a b">`,
		`for /f %i in ('x a') do y "%i" b`: `x<a> y<?><b>`,
	} {
		if got := commandsOf(t, source, false); got != want {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestFiles(t *testing.T) {
	for source, want := range map[string]string{
		"set \"A=b\"\r\nx %a% 5%% ^\r\n c":                     `x<b><5%><c>`,
		`x %1 "%~1" %2 %~dp0 %~nx0`:                            `x<a b><a b><?></c/app\><run.bat>`,
		"set A=1\n(\nset A=2\nx %A%\n)\ny %A%":                 `x<1> y<2>`,
		"setlocal EnableDelayedExpansion\nset A=1& x !A!":      `x<1>`,
		"set A=1\nsetlocal\nset A=2\nendlocal\nx %A%":          `x<1>`,
		"set A=a.b\nx %A:.=-%":                                 `x<a-b>`,
		"goto B\nx\n:b\ny\nexit /b\nz":                         `y`,
		"call :f 1\ny\ngoto :eof\n:f\nx %1":                    `x<1> y`,
		"if not defined A exit /b 1\nx":                        ``,
		"x || exit /b\ny":                                      `x y`,
		":next\nif \"%~1\"==\"\" exit\nx %1\nshift\ngoto next": `x<a b>`,
	} {
		if got := commandsOf(t, source, true); got != want {
			t.Errorf("%q\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestCommandLine(t *testing.T) {
	for args, want := range map[string]string{
		`rd /s a`:                   `rd /s a`,
		`rd|a b`:                    `rd "a b"`,
		`"rd /s a"`:                 `rd /s a`,
		`""C:\a b\x.exe" "c d""`:    `"C:\a b\x.exe" "c d"`,
		`C:\Program Files\x.EXE|go`: `"C:\Program Files\x.EXE" go`,
	} {
		if got := batch.CommandLine(word.Literal(args).Fields("|")).Text; got != want {
			t.Errorf("%s\n got %s\nwant %s", args, got, want)
		}
	}
}

func TestWhatIsNotFollowedIsAGap(t *testing.T) {
	for _, source := range []string{
		":a\nx\ngoto a", ":a\ncall :a", "goto %WHERE%", strings.Repeat("if exist a set A=%A%b\n", 6),
	} {
		if script, err := analyze(source, true); err != nil || len(script.Gaps) == 0 {
			t.Errorf("%q: gaps %q, error %v", source, script.Gaps, err)
		}
	}
}

func TestLimits(t *testing.T) {
	for name, source := range map[string]string{
		"blocks":  strings.Repeat("(", 10_000),
		"calls":   strings.Repeat("call ", 10_000) + "x",
		"doubled": "set A=ab\n" + strings.Repeat("set A=%A%%A%\n", 60),
		"loops":   strings.Repeat("for %%a in (1 2 3 4 5 6 7 8) do ", 12) + "x",
	} {
		var limit interp.LimitError
		if _, err := analyze(source, true); !errors.As(err, &limit) {
			t.Errorf("%s: got %v, want a limit", name, err)
		}
	}
}

// FuzzRead checks that no source panics, and that every word keeps its holes in step with its text.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"@echo off\r\nset \"A=%~dp0b\"\nif /i not \"%A:b=c%\"==\"\" (rd /s/q %A%\\ 2>nul) else goto :eof",
		"setlocal enabledelayedexpansion\nfor /f \"delims=\" %%i in ('dir /b ^| x') do set B=!B! %%~nxi& x !B:~0,-1!",
		":a\nshift\ncall :a %* || exit /b\nstart \"\" /d %1 x \\\"a b\\\" <i >>o ^\ngoto a",
		"for /r %U% %d in (*.o) do pushd %d && del *.* & popd | cmd /c set /a n+=1",
	} {
		f.Add(seed, true)
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, source string, asFile bool) {
		script, err := analyze(source, asFile)
		if err != nil {
			return
		}
		for _, cmd := range script.Commands {
			for _, w := range append([]word.Word{cmd.Program, cmd.Dir, batch.CommandLine(cmd.Args)}, cmd.Args...) {
				if strings.Count(w.Text, word.HoleMark) != len(w.Holes) {
					t.Fatalf("%q has %d holes", w.Text, len(w.Holes))
				}
			}
		}
	})
}
