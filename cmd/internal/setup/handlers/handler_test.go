package handlers

import (
	"os/exec"
	"slices"
	"testing"

	"example.com/hookkit/cmd/internal/shell"
)

func TestProgram(t *testing.T) {
	for source, want := range map[string]string{
		`/opt/my\ tools/hook-guard --role a`:                   Guard,
		`'/home/o'\''neil/hook-guard'`:                         Guard,
		`command -v hook-arbiter >/dev/null || exit 0`:         Arbiter,
		`"C:\Program Files\Hookkit\hook-guard.exe" --role a`:   Guard,
		`'C:\Program Files\Hookkit\hook-recorder.exe'`:         Recorder,
		`"C:\\Program Files\\Hookkit\\hook-guard.exe"`:         Guard,
		`C:\tools\HOOK-GUARD.EXE`:                              Guard,
		`/c/Program\ Files/Hookkit/hook-guard.exe`:             Guard,
		`& 'C:\Users\O''Neil\my tools\hook-arbiter.exe' --ask`: Arbiter,
		`"C:\hook-guard\other.exe" hook-guard`:                 "",
		`C:\tools\my-hook-guard.exe`:                           "",
		`echo C:\tools\hook-guard.exe`:                         "",
	} {
		if got := (Handler{Command: source}).Program(); got != want {
			t.Errorf("%s starts %q, want %q", source, got, want)
		}
	}
	if got := (Handler{Command: `C:\Program Files\Hookkit\hook-guard.exe`, Args: []string{}}).Program(); got != Guard {
		t.Errorf("the exec form starts %q", got)
	}
}

func TestArgvOnWindows(t *testing.T) {
	const guard, bash = `C:\Program Files\Hookkit\hook-guard.exe`, `C:\Git\bin\bash.exe`
	windows := shell.System{OS: "windows", Getenv: func(string) string { return bash }}
	windows.LookPath = func(program string) (string, error) {
		if program != bash {
			return "", exec.ErrNotFound
		}
		return program, nil
	}
	for _, test := range []struct {
		handler Handler
		want    []string
	}{
		{Handler{Command: guard, Args: []string{"--out", `D:\a b`}}, []string{guard, "--out", `D:\a b`}},
		{Handler{Command: "hook-guard"}, []string{bash, "-c", "hook-guard"}},
		{Handler{Command: "hook-guard", Shell: "powershell"},
			[]string{"powershell.exe", "-NoProfile", "-NonInteractive", "-Command", "hook-guard"}},
	} {
		if got := test.handler.Argv(windows); !slices.Equal(got, test.want) {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}
