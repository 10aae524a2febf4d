package acceptance

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/testbed"
)

func powerShell(bed *testbed.Bed, event, command string) string {
	return bed.Tool(event, "PowerShell", map[string]string{"command": command})
}

func TestOlderMatcherIsNoticedAndMended(t *testing.T) {
	t.Parallel()
	for _, template := range []string{"default", "unattended", "guard-only"} {
		bed := testbed.New(t)
		bed.Hookgen("install", "--yes", "--template", template).Want(0)
		current := bed.Read(userSettings)
		bed.Write(userSettings, strings.ReplaceAll(current, "|PowerShell", ""))
		bed.Hookgen("doctor").Want(0, "leaves out the PowerShell tool")
		bed.Hookgen("install", "--yes", "--template", template).Want(0)
		bed.Hookgen("doctor").Want(0).Without("PowerShell")
		if got := bed.Read(userSettings); strings.Count(got, "hook-guard") != strings.Count(current, "hook-guard") {
			t.Errorf("%s: the older entry stayed:\n%s", template, got)
		}
	}
}

func TestHandlersWrittenOnWindowsAreRecognised(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write(userSettings, `{"hooks": {"PreToolUse": [{"hooks": [
		{"type": "command", "command": "C:\\Program Files\\Hookkit\\hook-guard.exe", "args": []},
		{"type": "command", "command": "\"C:\\Program Files\\Hookkit\\hook-recorder.exe\" --instance a"},
		{"type": "command", "command": "& 'C:\\my tools\\Hook-Guard.EXE'", "shell": "powershell"},
		{"type": "command", "command": "C:\\tools\\own.exe"}]}]}}`)
	bed.Hookgen("merge", "--file", bed.Path(userSettings)).Want(0, "own.exe").Without("Program Files", "my tools")
	bed.Hookgen("uninstall", "--yes").Want(0)
	if left := gjson.Get(bed.Read(userSettings), "hooks.PreToolUse.0.hooks.#").Int(); left != 1 {
		t.Errorf("%d handlers are left, want the user's own", left)
	}
}

func TestPowerShellDeleteComesBack(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	before := s.picture()
	s.Run(powerShell(s.Bed, "PreToolUse", `Remove-Item .\notes.txt, src\main.go`), "hook-guard").Want(0)
	s.remove("notes.txt", "src/main.go")
	s.undo("--list").Want(0, "Remove-Item")
	s.undo().Want(0, "2 restored")
	s.wantPicture(before)
}

func TestPowerShellLossesComeBack(t *testing.T) {
	t.Parallel()
	for _, command := range []string{
		`Set-Content -Path .\notes.txt -Value new`,
		`'new' | Out-File notes.txt`,
		`'new' > notes.txt`,
		`(Get-Content notes.txt) -replace 'a', 'b' | Set-Content notes.txt`,
		`Copy-Item README.md notes.txt -Force`,
		`[IO.File]::WriteAllText("$PWD\notes.txt", 'new')`,
		`Get-ChildItem -Filter no*.txt | ForEach-Object { Remove-Item $_.FullName }`,
		`Invoke-OwnCleanup`,
	} {
		s := newSite(t)
		before := s.picture()
		s.Run(powerShell(s.Bed, "PreToolUse", command), "hook-guard").Want(0)
		s.remove("notes.txt")
		s.undo().Want(0, "1 restored")
		s.wantPicture(before)
	}
}

func TestUsersRulesForPowerShell(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		permissions, command string
		want                 bool
	}{
		{`"allow": ["PowerShell(deploy *)"]`, `deploy staging; git status`, true},
		{`"allow": ["PowerShell(deploy:*)"]`, `DEPLOY staging`, true},
		{`"allow": ["PowerShell(deploy *)"]`, `deploy staging; other`, false},
		{`"allow": ["PowerShell(deploy *)"]`, `deploy $(other)`, false},
		{`"allow": ["PowerShell"]`, `deploy staging`, true},
		{`"allow": ["PowerShell"]`, `git push --force`, false},
		{`"allow": ["PowerShell(deploy *)"]`, `deploy $env:TARGET`, false},
		{`"allow": ["PowerShell(New-Item *)"]`, `New-Item a.txt`, false},
		{`"allow": ["Bash", "Bash(deploy *)"]`, `deploy staging`, false},
		{`"deny": ["Bash"]`, `Get-Content README.md`, true},
		{`"deny": ["Bash(git log *)"]`, `git log`, false},
		{`"ask": ["PowerShell"]`, `Get-Content README.md`, false},
		{`"ask": ["PowerShell(get-content *)"]`, `git status; gc README.md`, false},
		{`"ask": ["PowerShell(gc *)"]`, `Get-Content README.md`, false},
		{`"ask": ["PowerShell(Set-Location *)"]`, `cd src; git status`, false},
		{`"ask": ["PowerShell(Get-Content *)"]`, `git status`, true},
		{`"deny": ["PowerShell(Write-Output *)"]`, `git status; echo done`, false},
		{`"ask": ["PowerShell(ForEach-Object *)"]`, `gci src | % { $_.Name }`, false},
		{`"ask": ["PowerShell(Join-Path src *)"]`, `gc (Join-Path src main.go)`, false},
		{`"ask": ["PowerShell(Join-Path docs *)"]`, `gci (Join-Path . src)`, true},
		{`"deny": ["Read(docs/**)"]`, `Get-Content docs\guide.md`, false},
	} {
		bed := testbed.New(t)
		bed.Write(userSettings, `{"permissions": {`+test.permissions+`}}`)
		if bed.Run(powerShell(bed, "PermissionRequest", test.command), "hook-arbiter").Allowed() != test.want {
			t.Errorf("with %s, %s", test.permissions, bed.Hookgen("explain", "--powershell", test.command).Stdout)
		}
	}
	bed := testbed.New(t)
	if bed.Approves("deploy staging", "--allow", "PowerShell(deploy *)", "--allow", "PowerShell") {
		t.Error("a rule for PowerShell approved a Bash call")
	}
}

func TestPowerShellAdvice(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	advice := func(command string) testbed.Result { return bed.Hookgen("explain", "--powershell", command) }
	advice("git push --force origin main").Want(0, "git.force-push", "git push --force-with-lease origin main")
	advice("Set-Location src; git push --force origin main").Want(0, "git.force-push").Without("&&")
	advice(`Remove-Item -Recurse -Force ~\Documents`).Want(0, "block").Without("ls -")
}

func TestSuggestOffersPowerShellRules(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write(bed.State("journal.jsonl"), strings.Repeat(fmt.Sprintf(
		`{"version":1,"time":%s,"kind":"abstain","cwd":%s,"tool":"PowerShell","command":"cargo test"}`+"\n",
		testbed.JSON(time.Now()), testbed.JSON(bed.Project)), 3))
	bed.Hookgen("suggest", "--json").Want(0, `"rule":"PowerShell(cargo test)","count":3`)
}

func TestReplaySeesPowerShell(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	const line = `{"type":"assistant","cwd":%s,"message":{"content":[` +
		`{"type":"tool_use","id":"%d","name":"PowerShell","input":{"command":%q}}]}}` + "\n"
	transcript := bed.Write("~/past.jsonl",
		fmt.Sprintf(line, testbed.JSON(bed.Project), 1, "git --no-pager log")+
			fmt.Sprintf(line, testbed.JSON(bed.Project), 2, `Remove-Item -Recurse ~\Documents`))
	bed.Hookgen("replay", "--json", transcript).Want(0, `"blocked":1`, `"dialogs_saved":1`)
}
