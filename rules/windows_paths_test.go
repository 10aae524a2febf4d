package rules

import (
	"slices"
	"strings"
	"testing"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/machine/machinetest"
)

func verdictIn(t *testing.T, m *machinetest.Machine, dir string, tool hookkit.Tool) Verdict {
	t.Helper()
	m.RunGit = func(string, []string) (string, error) { return "", nil }
	p := loadOn(func() machine.Facts { return m }, Options{ProjectDir: dir})
	verdict, err := p.Guard(&hookkit.Event{CWD: dir, Tool: tool})
	if err != nil {
		t.Fatal(err)
	}
	return verdict
}

func gitBash(command string) hookkit.Tool { return hookkit.Tool{Name: "Bash", Command: command} }

func TestWindowsZonesOnAnySystem(t *testing.T) {
	elsewhere := machinetest.New()
	elsewhere.Env = machinetest.Windows().Env
	for _, m := range []*machinetest.Machine{machinetest.Windows(), elsewhere} {
		for rule, paths := range map[string]string{
			"fs.system": `'C:\' | D: | /c/* | /mnt/c | /cygdrive/c/windows | 'c:\PROGRAM FILES\Git' |
				'\\nas\files' | C:/ProgramData`,
			"fs.home": `~ | "$USERPROFILE" | 'C:\Users' | 'c:\users\DEV\documents' | /mnt/c/Users/dev/Pictures |
				..\/Desktop | '\\?\C:\Users\other'`,
			"fs.dotfile":         `~/AppData | 'C:\Users\dev\appdata\Roaming\Code' | /c/users/dev/.vscode`,
			"fs.project-root":    `'C:\USERS\dev\Project' | /mnt/c/Users/dev/project/*`,
			"fs.git-dir":         `.GIT | 'c:\users\dev\project\.Git\objects'`,
			"fs.outside-project": `'D:\photos' | '\\nas\files\team'`,
			"secrets.destroy":    `.ENV`,
			"": `'C:\Users\dev\project\dist' | /mnt/c/users/dev/PROJECT/src | 'C:\Temp\a' | /c/Windows/Temp/* |
				'D:\app\node_modules' | ~/AppData/Local/Temp/a |
				'C:\Users\dev\AppData\Local\npm-cache' | 'C:\Users\dev\.cache\pip'`,
		} {
			for name := range strings.SplitSeq(paths, "|") {
				command := "rm -rf " + strings.TrimSpace(name)
				if got := verdictIn(t, m, machinetest.WindowsProject, gitBash(command)); got.Rule != rule {
					t.Errorf("%s meets rule %q, want %q", command, got.Rule, rule)
				}
			}
		}
	}
}

func TestWindowsFilesInAnyCase(t *testing.T) {
	for _, c := range []struct {
		tool hookkit.Tool
		rule string
	}{
		{gitBash(`rm -rf 'C:\users\dev\PROJECT-WORKER2'`), "fs.other-worktree"},
		{gitBash(`cd 'C:\Users\dev' && rm -rf Documents`), "fs.home"},
		{gitBash(`cat .EN*`), "secrets.print"},
		{gitBash(`echo > 'C:\Users\dev\.CLAUDE\Settings.JSON'`), "self.settings"},
		{gitBash(`bash 'C:\Users\dev\project\Wipe.sh'`), "fs.home"},
		{gitBash(`cmd //c 'rd /s /q %userprofile%\PROJECT'`), "fs.project-root"},
		{gitBash(`cmd //c 'rd /s /q "%CD%\dist" %TEMP%\a'`), ""},
		{gitBash(`cmd //c 'rd /s /q \'`), "fs.system"},
		{gitBash(`robocopy src 'C:\Users\dev\project\dist' //MIR`), ""},
		{hookkit.Tool{Name: "Read", Path: `C:\Users\dev\.SSH\id_rsa`}, "secrets.print"},
		{hookkit.Tool{Name: "Read", Path: `C:\Users\dev\project\README.md`}, ""},
		{hookkit.Tool{Name: "Write", Path: `c:\users\dev\project\.Claude\Hookkit.toml`}, "self.files"},
		{hookkit.Tool{Name: "Write", Path: `C:\Users\dev\project\src\new.go`}, ""},
	} {
		m := machinetest.Windows().Write("/c/Users/dev/project/wipe.sh", "rm -rf ~/Pictures")
		if got := verdictIn(t, m, machinetest.WindowsProject, c.tool); got.Rule != c.rule {
			t.Errorf("%+v meets rule %q, want %q", c.tool, got.Rule, c.rule)
		}
	}
}

func TestRescueGetsTheNameOnDisk(t *testing.T) {
	call := gitBash(`rm 'c:\users\dev\project\NOTES.TXT'`)
	got := verdictIn(t, machinetest.Windows(), machinetest.WindowsProject, call)
	want := RescueFile{machine.Native("/c/Users/dev/project/notes.txt"), true}
	if !slices.Contains(got.Rescue, want) {
		t.Errorf("the rescue is %v, want %v", got.Rescue, want)
	}
}

func TestWhereAProjectCanBe(t *testing.T) {
	for _, c := range []struct{ dir, command, rule string }{
		{"/mnt/c/Users/dev/app", `rm -rf src 'C:\Users\dev\app\docs'`, ""},
		{"/mnt/c/Users/dev/app", `rm -rf 'C:\Users\dev\app'`, "fs.project-root"},
		{"/mnt/c/Users/dev", "rm -rf Documents", "fs.home"},
		{`D:\`, "rm -rf photos", "fs.outside-project"},
		{`\\nas\files\app`, "rm -rf src", ""},
		{"/w", "rm -rf src", ""},
		{machinetest.Project, `rm 'C:\out.txt'`, ""},
	} {
		m := machinetest.New().Write("/w/src/a", "").Write(`C:\out.txt`, "")
		if got := verdictIn(t, m, c.dir, gitBash(c.command)); got.Rule != c.rule {
			t.Errorf("in %s, %s meets rule %q, want %q", c.dir, c.command, got.Rule, c.rule)
		}
	}
}

func TestMessagesSpellPathsAsTheCommandDoes(t *testing.T) {
	for _, name := range []string{`D:\photos`, `\\nas\files\team`, "/d/photos", "/mnt/d/photos"} {
		got := verdictIn(t, machinetest.New(), machinetest.Project, gitBash("rm -rf '"+name+"'"))
		if !strings.HasSuffix(got.Reason, "delete "+name+".") {
			t.Errorf("for %s the reason is %s", name, got.Reason)
		}
	}
}
