package acceptance

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/testbed"
	"example.com/hookkit/hookkit/host/hosttest"
)

const (
	userSettings = "~/.claude/settings.json"
	ownSettings  = "{\n\t\"zeta\": 1.50,\n\t\"permissions\": {\"deny\": [\"Bash(pkill:*)\"]},\n\t\"hooks\": {" +
		"\n\t\t\"Stop\": [\n" +
		"\t\t\t{\"hooks\": [{\"type\": \"command\", \"command\": \"notify\"}]}\n\t\t]\n\t}\n}\n"
)

// copyPrograms returns a hookgen whose hook programs lie in dir.
func copyPrograms(bed *testbed.Bed, dir string) string {
	bed.Must(os.MkdirAll(bed.Path(dir), 0o755))
	for _, program := range append(hooks, "hookgen") {
		bed.Run("", "cp", filepath.Join(testbed.Bin, program), bed.Path(dir)).Want(0)
	}
	return bed.Path(dir + "/hookgen")
}

func TestInstallAndUninstall(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	target := bed.Write("~/dotfiles/claude.json", ownSettings)
	bed.Must(os.Chmod(target, 0o640))
	bed.Must(os.Remove(bed.Path(userSettings)))
	bed.Must(os.Symlink("../dotfiles/claude.json", bed.Path(userSettings)))

	bed.Hookgen("install").Want(64, "+++", "hook-guard", "--yes")
	bed.Hookgen("install", "--dry-run").Want(0, "hook-guard")
	if bed.Read(target) != ownSettings {
		t.Fatal("the file changed without consent")
	}
	backup := gjson.Get(bed.Hookgen("install", "--yes", "--json").Want(0).Stdout, "backup").Str
	installed := bed.Read(target)
	info, err := os.Stat(target)
	bed.Must(err)
	if bed.Read(backup) != ownSettings || info.Mode().Perm() != 0o640 ||
		!strings.HasPrefix(installed, "{\n\t\"zeta\": 1.50,") ||
		!strings.Contains(installed, "\n\t\t\"PreToolUse\": [\n\t\t\t{\n\t\t\t\t\"matcher\"") ||
		strings.Contains(installed, "disableAllHooks") {
		t.Errorf("mode %v, backup %s, content:\n%s", info.Mode(), backup, installed)
	}
	bed.Hookgen("install", "--yes").Want(0, "nothing to change")
	bed.Hookgen("uninstall", "--yes").Want(0)
	if bed.Read(target) != ownSettings {
		t.Errorf("uninstall left:\n%s", bed.Read(target))
	}

	bed.Hookgen("install", "--yes").Want(0)
	bed.Write(target, strings.Replace(bed.Read(target), "1.50", "2", 1))
	bed.Hookgen("install", "--yes", "--template", "guard-only").Want(0)
	bed.Hookgen("uninstall", "--yes").Want(0)
	if got := bed.Read(target); got != strings.Replace(ownSettings, "1.50", "2", 1) {
		t.Errorf("after another change, uninstall left:\n%s", got)
	}
}

func TestInstallKeepsAnyLayout(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	for _, original := range []string{
		"", "{}", `{"a":1,"hooks":{"Stop":null}}`, "\uFEFF{\r\n    \"hooks\": {}\r\n}\r\n",
	} {
		bed.Write(userSettings, original)
		bed.Hookgen("install", "--yes").Want(0)
		installed := bed.Read(userSettings)
		if strings.Contains(original, "\r") && strings.Count(installed, "\r\n") != strings.Count(installed, "\n") {
			t.Errorf("the line ends are mixed: %q", installed)
		}
		bed.Hookgen("doctor").Want(0)
		bed.Hookgen("uninstall", "--yes").Want(0)
		if got := bed.Read(userSettings); got != original {
			t.Errorf("%q came back as %q", original, got)
		}
	}
	for broken, want := range map[string]string{
		"{\n  // mine\n}": "line 2, column 3", "{\n\"model\": 5}": "line 2, column 10: model", "{": "invalid JSON",
		`{"hooks": {}, "hooks": {}}`: "stands twice",
	} {
		bed.Write(userSettings, broken)
		if bed.Hookgen("install", "--yes").Want(64, want); bed.Read(userSettings) != broken {
			t.Errorf("%q was changed", broken)
		}
	}
	elsewhere := bed.With("CLAUDE_CONFIG_DIR=" + bed.Path("~/other"))
	elsewhere.Hookgen("install", "--yes").Want(0, "other/settings.json")
	elsewhere.Hookgen("uninstall", "--yes").Want(0)
	if _, err := os.Stat(bed.Path("~/other/settings.json")); err == nil {
		t.Error("uninstall left a file that install had made")
	}
}

func TestProjectScopeWorksForATeammateWithoutHookkit(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Hookgen("install", "--scope", "project", "--yes").Want(0).Without(testbed.Bin)
	guard := gjson.Get(bed.Read(".claude/settings.json"), "hooks.PreToolUse.0.hooks.0.command").Str
	payload := bed.Bash("PreToolUse", "git push -f")
	bed.Run(payload, "sh", "-c", guard).Want(2, "git.force-push")
	bed.With("PATH=/nowhere").Run(payload, "sh", "-c", guard).Want(0, "systemMessage", "not guarded")
	bed.Hookgen("doctor").Want(0)
}

func TestProjectScopeSuitsAnOlderClient(t *testing.T) {
	t.Parallel()
	const shared = ".claude/settings.json"
	bed := testbed.New(t)
	install := []string{"install", "--scope", "project", "--yes", "--client-version", "2.1.358"}
	bed.Hookgen(install...).Want(0, "teammate")
	bed.Run("", "cat", shared).Want(0).Without("PreSkillShellCommand", "Interrupt", testbed.Bin, bed.Path("~/"))
	fresh := bed.Read(shared)

	// The last release wrote this, on the machine of a teammate, who has the receipt.
	group := gjson.Get(fresh, "hooks.Stop").Raw
	bed.Write(shared, strings.Replace(fresh, `"hooks": {`, `"hooks": {"Interrupt": `+group+",", 1))
	bed.Must(os.RemoveAll(bed.State("")))
	bed.Hookgen("doctor", "--client-version", "2.1.358").Want(0, "fix: run hookgen install --scope project")
	bed.Hookgen(install...).Want(0)
	bed.Run("", "cat", shared).Want(0, "hook-guard").Without("Interrupt")
	bed.Hookgen("doctor", "--client-version", "2.1.223").Want(0).Without("teammate")
}

func TestInstallSumsUp(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	result := bed.Hookgen("install", "--yes").Want(0, "settings.json", "hookgen undo", "hookgen doctor").Without("+++")
	if strings.Count(result.Stdout, "\n") > 5 {
		t.Errorf("the summary is long:\n%s", result.Stdout)
	}
	bed.Hookgen("doctor").Want(0).Without("hookgen is not on PATH")
	bed.With("PATH=/nowhere").Hookgen("doctor").Want(0, "hookgen is not on PATH", "add "+testbed.Bin)
	bed.Hookgen("uninstall", "--yes", "--json").Want(0, "+++", `"changed":true`)
}

func TestInstallLeavesReadOnlySettingsAlone(t *testing.T) {
	t.Parallel()
	const stored = "~/store/settings.json"
	for _, closed := range []string{userSettings, "~/.claude", stored, "~/store"} {
		bed := testbed.New(t)
		bed.Write(userSettings, ownSettings)
		if strings.Contains(closed, "store") {
			bed.Run("", "ln", "-sf", bed.Write(stored, ownSettings), bed.Path(userSettings)).Want(0)
		}
		bed.Run("", "chmod", "a-w", bed.Path(closed)).Want(0)
		add := bed.Hookgen("install", "--yes").Want(64, "read-only", "nothing was changed").Stdout
		report := bed.Hookgen("install", "--json").Want(64, `"changed":false`, "read_only").Stdout
		bed.Hookgen("install", "--dry-run").Want(0, "+++", "read-only")
		bed.Hookgen("uninstall", "--yes").Want(0, "nothing to change")
		if bed.Read(userSettings) != ownSettings || !gjson.Get(report, "add.hooks.PreToolUse").Exists() {
			t.Errorf("%s: the report is %s, and the file:\n%s", closed, report, bed.Read(userSettings))
		}

		bed.Run("", "chmod", "u+w", bed.Path(closed)).Want(0)
		bed.Must(os.WriteFile(bed.Path(userSettings), []byte(add), 0o600))
		bed.Run("", "chmod", "a-w", bed.Path(closed)).Want(0)
		bed.Hookgen("doctor").Want(0)
		bed.Hookgen("install", "--yes").Want(0, "nothing to change")
		bed.Hookgen("uninstall", "--yes").Want(64, "read-only", "+++")
		bed.Run("", "chmod", "u+w", bed.Path(closed)).Want(0)
	}
}

func wantNoTemporaryFile(bed *testbed.Bed, folder string) {
	bed.T.Helper()
	bed.Run("", "find", bed.Path(folder), "-name", ".*.tmp").Silent()
}

func TestRacingInstalls(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write(userSettings, ownSettings)
	bed.Write("~/.claude/.settings.json.123.tmp", "as a killed install left it")
	own := bed.Write("~/.claude/.settings.json.mine.tmp", "the user's")
	var racers sync.WaitGroup
	for range 4 {
		for _, template := range []string{"default", "unattended", "guard-only"} {
			racers.Go(func() { bed.Hookgen("install", "--yes", "--template", template).Want(0) })
		}
		racers.Go(func() { bed.Hookgen("uninstall", "--yes").Want(0) })
	}
	racers.Wait()
	if bed.Hookgen("uninstall", "--yes").Want(0); bed.Read(userSettings) != ownSettings {
		t.Errorf("uninstall left:\n%s", bed.Read(userSettings))
	}
	bed.Must(os.Remove(own))
	wantNoTemporaryFile(bed, "~/")
}

func TestDoctor(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Hookgen("doctor").Want(1, "fix: run hookgen install")
	bed.Run("", copyPrograms(bed, "~/old place"), "install", "--yes", "--client-version", "2.1.358").Want(0)
	bed.Hookgen("doctor").Want(0, "no hook has fired").Without("error")
	bed.Hookgen("log").Want(0, "no records")
	bed.Hookgen("doctor", "--client-version", "2.1.223").Want(1, "events that it lacks")

	bed.Write("~/old place/hook-recorder", "#!/bin/sh\n[ \"$1\" != --version ] || echo hook-recorder 0.0.1\n")
	bed.Write("~/old place/hook-guard", "#!/bin/sh\n")
	bed.Hookgen("doctor").Want(1, "hook-recorder 0.0.1", "does not block it")
	bed.Must(os.Rename(bed.Path("~/old place"), bed.Path("~/new place")))
	bed.Hookgen("doctor").Want(1, "cannot be started", "repairs the paths")
	bed.Hookgen("install", "--yes").Want(0)
	bed.Run(bed.Event("Stop"), "hook-recorder").Silent()
	bed.Hookgen("doctor", "--json").Want(0, "last fired")

	for file, fault := range map[string][2]string{
		".claude/settings.local.json": {`{"disableAllHooks": true}`, "disableAllHooks in"},
		".claude/settings.json": {
			`{"hooks": {"PreToolUse": [{"hooks": [{"type": "command"}]}]}}`, `"command" is missing`,
		},
		projectPolicy: {"[guadr]", "hookkit.toml:1"},
	} {
		bed.Write(file, fault[0])
		bed.Hookgen("doctor").Want(1, fault[1], "fix:")
		bed.Must(os.Remove(bed.Path(file)))
	}

	bed.Write(".claude/settings.local.json",
		`{"disableAllHooks": true, `+
			`"hooks": {"PermissionRequest": [{"hooks": [{"type": "command", "command": "touch ran"}]}]}}`)
	bed.Hookgen("merge", "-o", "merged.json", "--outcome", "out.json").Want(0)
	bed.Hookgen("doctor", "--settings", "merged.json").Want(0)
	bed.Hookgen("outcome", "out.json").Want(21)
}

func TestCompletion(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	for shell, test := range map[string]string{
		"bash": `source script; COMP_WORDS=(hookgen merge --auto) COMP_CWORD=2; _hookgen; echo "${COMPREPLY[@]}"`,
		"zsh": `compadd() { print -- $choices }; complete() { source ./script }; ` +
			`words=(hookgen merge --auto) CURRENT=3 PREFIX=--auto; complete`,
		"fish": `source script; complete -C 'hookgen merge --auto'`,
	} {
		bed.Write("script", bed.Hookgen("completion", shell).Want(0).Stdout)
		bed.Run("", hosttest.Program(t, shell), "-c", test).Want(0, "--auto-yes")
	}
}

func TestTheSandboxStaysUntilItIsTakenOut(t *testing.T) {
	t.Parallel()
	const file, original = "~/.claude/settings.json", `{"sandbox":{"autoAllowBashIfSandboxed":true}}`
	bed := testbed.New(t).With("GOCACHE=/dev/null/go")
	install := func(flags ...string) testbed.Result {
		return bed.Hookgen(append([]string{"install", "--yes", "--client-version", "2.1.358"}, flags...)...)
	}
	sandbox := func() string { return gjson.Get(bed.Read(file), "sandbox").Raw }
	bed.Write(file, original)
	bed.Write("~/work/a/tmp/file", "")
	bed.Write(userPolicy, "[guard]\nwritable = ['~/scratch/**', '~/work/*/tmp', 'out']\n")
	install("--sandbox").Want(0, "no command will run") // no bwrap is on this PATH
	confined := sandbox()
	for _, want := range []string{
		`"autoAllowBashIfSandboxed":false`, `"allowUnsandboxedCommands":false`, `"failIfUnavailable":true`,
		`"~/scratch"`, `"~/work/a/tmp"`, `"~/.npm"`, `"/dev/null/go"`,
	} {
		if !strings.Contains(confined, want) {
			t.Errorf("%s lacks %s", confined, want)
		}
	}
	bed.Hookgen("doctor", "--client-version", "2.1.358").Want(1, "sandbox: on, but")
	bed.Hookgen("install", "--sandbox", "--scope", "project", "--dry-run").Want(0, "~/.npm").
		Without("scratch", "/dev/null/go")

	write := bed.Tool("PreToolUse", "Write", map[string]string{
		"file_path": bed.Path(".claude/settings.local.json"),
		"content":   `{"sandbox": {"excludedCommands": ["sh"]}}`,
	})
	bed.Run(write, "hook-guard", "--unattended").Want(2, "changes the sandbox")
	bed.Run(write, "hook-guard").Want(0)

	if install().Want(0); sandbox() != confined {
		t.Errorf("an upgrade left %s", sandbox())
	}
	bed.Write(file, strings.Replace(bed.Read(file), `"~/.npm"`, `"~/.npm","~/mine"`, 1))
	install("--sandbox=false").Want(0)
	if want := `{"autoAllowBashIfSandboxed":true,"filesystem":{"allowWrite":["~/mine"]}}`; sandbox() != want {
		t.Errorf("without it, the settings are %s", sandbox())
	}
}

func TestMergedSandboxOutranksTheSources(t *testing.T) {
	t.Parallel()
	const own = `{"sandbox": {"enabled": false, "filesystem": {"allowWrite": ["~/mine"]}}}`
	testbed.New(t).Hookgen("merge", "--sandbox", "--inline", own).
		Want(0, `"enabled": true`, `"~/mine"`, `"~/.cache"`).Without(`"enabled": false`)
}

func TestDoctorExplainsAQuarantine(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed = bed.With("PATH=" + bed.Path("~/bin") + ":" + testbed.Path())
	bed.Hookgen("install", "--yes", "--client-version", "2.1.358").Want(0)
	bed.Write("~/bin/xattr", "#!/bin/sh\necho '0083;67a1b2c3;Safari;'\n")
	bed.Hookgen("doctor").Want(1, "has quarantined", "xattr -d com.apple.quarantine "+testbed.Bin)
	bed.Write("~/bin/xattr", "#!/bin/sh\necho '00c3;67a1b2c3;Safari;'\n")
	bed.Hookgen("doctor").Want(0).Without("quarantine")
}
