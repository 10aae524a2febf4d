package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/testbed"
)

// A clientFiles says where a client keeps its hooks: by default, under its home variable, and in a project.
type clientFiles struct{ name, user, variable, moved, project string }

var otherClients = []clientFiles{
	{"codex", "~/.codex/hooks.json", "CODEX_HOME", "hooks.json", ".codex/hooks.json"},
	{"gemini", "~/.gemini/settings.json", "GEMINI_CLI_HOME", ".gemini/settings.json", ".gemini/settings.json"},
	{"copilot", "~/.copilot/hooks/hookkit.json", "COPILOT_HOME", "hooks/hookkit.json", ".github/hooks/hookkit.json"},
	{
		"opencode", "~/.config/opencode/plugins/hookkit.js", "XDG_CONFIG_HOME", "opencode/plugins/hookkit.js",
		".opencode/plugins/hookkit.js",
	},
	{"cursor", "~/.cursor/hooks.json", "", "", ".cursor/hooks.json"},
}

func installFor(bed *testbed.Bed, client string, flags ...string) testbed.Result {
	return bed.Hookgen(append([]string{"install", "--yes", "--client", client}, flags...)...)
}

func uninstallFor(bed *testbed.Bed, client string, flags ...string) testbed.Result {
	return bed.Hookgen(append([]string{"uninstall", "--yes", "--client", client}, flags...)...)
}

func TestInstallForEachClientLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	for _, c := range otherClients {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			bed := testbed.New(t).With("XDG_CONFIG_HOME=")
			roundTrip := func(bed *testbed.Bed, scope, file string) {
				t.Helper()
				made := bed.Path(file)
				for _, err := os.Stat(filepath.Dir(made)); err != nil; _, err = os.Stat(filepath.Dir(made)) {
					made = filepath.Dir(made)
				}
				installFor(bed, c.name, "--scope", scope).Want(0, bed.Path(file), "hookgen doctor --client "+c.name)
				text := bed.Read(file)
				isPortable := !strings.Contains(text, testbed.Bin)
				if !strings.Contains(text, "hook-guard") || strings.Contains(text, "arbiter") ||
					isPortable != (scope == "project") {
					t.Errorf("%s holds:\n%s", file, text)
				}
				installFor(bed, c.name, "--scope", scope).Want(0, "nothing to change")
				installFor(bed, c.name, "--scope", scope, "--template", "guard-only").Want(0, "Installed")
				uninstallFor(bed, c.name, "--scope", scope).Want(0)
				if _, err := os.Stat(made); err == nil {
					t.Errorf("uninstall left %s", made)
				}
			}
			roundTrip(bed, "user", c.user)
			roundTrip(bed, "project", c.project)
			if c.variable != "" {
				roundTrip(bed.With(c.variable+"="+bed.Path("~/moved/here")), "user", "~/moved/here/"+c.moved)
			}

			// A teammate has the file, and no record of the install.
			installFor(bed, c.name, "--scope", "project").Want(0)
			uninstallFor(bed, c.name, "--scope", "project", "--state-dir", bed.Path("~/theirs")).Want(0)
			if left := bed.Read(c.project); left != "" {
				t.Errorf("uninstall left:\n%s", left)
			}
		})
	}
}

func TestInstallForAClientKeepsTheUsersFile(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	target := bed.Write("~/dotfiles/gemini.json", "")
	bed.Must(os.Chmod(target, 0o640))
	bed.Must(os.Mkdir(bed.Path("~/.gemini"), 0o700))
	bed.Must(os.Symlink(target, bed.Path("~/.gemini/settings.json")))
	for _, original := range []string{
		`{"n":1}`,
		"\uFEFF{\r\n\t\"n\": 1 // last\r\n}\r\n",
		"// top\n{\n  /* first */ \"n\": 1,\n  \"hooks\": {\n    // none yet\n  }\n}\n// end",
		"{\n  \"n\": 1,\n  \"hooks\": {\n    \"BeforeTool\": [\n" +
			"      {\"hooks\": [{\"command\": \"mine\"}]} // why\n    ]\n  }\n}\n",
	} {
		bed.Write(target, original)
		installFor(bed, "gemini").Want(0)
		installed := bed.Read(target)
		if strings.Count(installed, "//") != strings.Count(original, "//") ||
			strings.Contains(original, "\r") && strings.Count(installed, "\r\n") != strings.Count(installed, "\n") {
			t.Errorf("%q became %q", original, installed)
		}
		installFor(bed, "gemini").Want(0, "nothing to change")
		if uninstallFor(bed, "gemini").Want(0); bed.Read(target) != original {
			t.Errorf("%q came back as %q", original, bed.Read(target))
		}

		installFor(bed, "gemini").Want(0)
		bed.Write(target, strings.Replace(installed, `"n"`, `"m"`, 1))
		if uninstallFor(bed, "gemini").Want(0); bed.Read(target) != strings.Replace(original, `"n"`, `"m"`, 1) {
			t.Errorf("after another change, %q came back as %q", original, bed.Read(target))
		}
	}
	if info, err := os.Stat(target); err != nil || info.Mode().Perm() != 0o640 {
		t.Errorf("the mode is lost: %v, %v", info, err)
	}
}

func TestInstallForAClientRefusesWhatItCannotKeep(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	for _, test := range [][4]string{
		{"codex", ".codex/hooks.json", "{\n// mine\n}", "line 2"},
		{"codex", ".codex/hooks.json", `{"hooks": {}, "hooks": {}}`, "stands twice"},
		{"codex", ".codex/hooks.json", `{"hooks": {"Stop": {}}}`, "hooks.Stop is not a list"},
		{"gemini", ".gemini/settings.json", "{\n\"a\": 1,\n}", "trailing comma"},
		{"gemini", ".gemini/settings.json", "{\x00}\x00", "UTF-8"},
		{"cursor", ".cursor/hooks.json", "[]", "not a JSON object"},
		{"copilot", ".github/hooks/hookkit.json", "{", "invalid JSON"},
		{"opencode", ".opencode/plugins/hookkit.js", "export const Mine = 1\n", "not Hookkit's"},
	} {
		client, file, content, says := test[0], test[1], test[2], test[3]
		bed.Write(file, content)
		installFor(bed, client, "--scope", "project").Want(64, file, says)
		if uninstallFor(bed, client, "--scope", "project"); bed.Read(file) != content {
			t.Errorf("%q was changed", content)
		}
	}
	installFor(bed, "vim").Want(64, "codex, gemini")
	installFor(bed, "codex", "--scope", "local").Want(64, "user or project")
	installFor(bed, "codex", "--arbiter", "work").Want(64, "no arbiter")
}

func TestInstallForAllGoesOnAfterABrokenFile(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed = bed.With("PATH=" + filepath.Dir(bed.Write("~/bin/copilot", "#!/bin/sh\n")))
	bed.Write("~/.codex/hooks.json", "{")
	var changed []string
	for line := range strings.Lines(installFor(bed, "all", "--json").Want(64, "invalid JSON").Stdout) {
		changed = append(changed, gjson.Get(line, "client").Str)
	}
	if got := strings.Join(changed, " "); got != "claude copilot" {
		t.Errorf("installed for %q", got)
	}
}

func TestCodexHooksKeepTheirPlace(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	const file, group = "~/.codex/hooks.json", `{"hooks":[{"type":"command","command":"%s"}]}`
	groups := fmt.Sprintf(group+","+group+","+group, "first", "/old/hook-guard --client codex --role docs", "last")
	bed.Write(file, `{"hooks":{"PreToolUse":[`+groups+`]}}`)
	installFor(bed, "codex", "--template", "unattended").Want(0, "untrusted", "Hooks need review")
	want := `["first","` + testbed.Bin + `/hook-guard --client codex --role docs --unattended","last"]`
	if got := gjson.Get(bed.Read(file), "hooks.PreToolUse.#.hooks.0.command").Raw; got != want {
		t.Errorf("the commands are %s", got)
	}
	uninstallFor(bed, "codex").Want(0, "trust them again")
}

func TestDoctorTriesEachClientsGuard(t *testing.T) {
	t.Parallel()
	for _, c := range otherClients {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			bed := testbed.New(t)
			const folder = `~/it's "my" $HOME; tools`
			bed.Hookgen("doctor", "--client", c.name).Want(1, "hookgen install --client "+c.name)
			bed.Run("", copyPrograms(bed, folder), "install", "--yes", "--client", c.name).Want(0)
			code := 0
			if c.name == "codex" || c.name == "gemini" {
				code = 1 // until a person trusts it
			}
			bed.Hookgen("doctor", "--client", c.name).
				Want(code, "hook-guard: answers as it should", "no hook has fired")
			bed.Write(folder+"/hook-guard", "#!/bin/sh\n")
			bed.Hookgen("doctor", "--client", c.name).Want(1, "does not block")
		})
	}
}

func TestDoctorSendsAProjectsMissingProgramsToPath(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"claude", "codex", "copilot", "opencode"} {
		bed := testbed.New(t)
		installFor(bed, name, "--scope", "project").Want(0)
		bed.With("PATH="+filepath.Join(testbed.Bin, "tools")).
			Run("", filepath.Join(testbed.Bin, "hookgen"), "doctor", "--client", name).
			Want(1, "since it is not on PATH", "programs to PATH").Without("repairs the paths", "answers as it should")
	}
}

func TestDoctorReadsCodexTrust(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	// Codex 0.177.3 gave this hash for this hook.
	const (
		hooks = `{"hooks":{"PreToolUse":[{"matcher":"Bash|Edit","hooks":[` +
			`{"type":"command","command":"hook-guard --client codex","timeout":10,"onFailure":"block"}]}]}}`
		hash = "sha256:e6b825a74cd810fffb15f542c9ff7a694bde70566cf58ef4e6a5eb5388533300"
	)
	record := fmt.Sprintf("[hooks.state.'%s:pre_tool_use:0:0']\ntrusted_hash = %q\n",
		bed.Write("~/.codex/hooks.json", hooks), hash)
	doctor := func(config string) testbed.Result {
		bed.Write("~/.codex/config.toml", config)
		result := bed.Hookgen("doctor", "--client", "codex")
		if bed.Read("~/.codex/config.toml") != config {
			t.Error("doctor changed the record of trust")
		}
		return result
	}
	doctor("").Want(1, "is untrusted", "Hooks need review")
	doctor(record).Want(0)
	doctor(record+"enabled = false\n").Want(1, "switched off")
	doctor(record+"[features]\nhooks = false\n").Want(1, "features.hooks = false")
	doctor(record+"[oops\n").Want(1, "config.toml", "line 3")
	bed.Write("~/.codex/hooks.json", strings.Replace(hooks, "10", "20", 1))
	doctor(record).Want(1, "modified")

	uninstallFor(bed, "codex").Want(0)
	record = strings.Replace(record, bed.Path("~/.codex/hooks.json"), bed.Write(".codex/hooks.json", hooks), 1)
	doctor(record).Want(1, "trust the folder")
	doctor(record + fmt.Sprintf("[projects.'%s']\ntrust_level = 'trusted'\n", bed.Path("."))).Want(0)
}

func TestDoctorFindsUntrustedFoldersAndOffSwitches(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	project, above := testbed.JSON(bed.Path(".")), testbed.JSON(bed.Path("~/"))
	doctor := func(client, file, content string) testbed.Result {
		bed.Write(file, content)
		return bed.Hookgen("doctor", "--client", client)
	}
	installFor(bed, "gemini").Want(0, "trust the folder")
	const folders = "~/.gemini/trustedFolders.json"
	doctor("gemini", folders, `{`+above+`: "TRUST_FOLDER", `+project+`: "DO_NOT_TRUST"}`).Want(1, "untrusted")
	bed.With("GEMINI_CLI_TRUST_WORKSPACE=true").Hookgen("doctor", "--client", "gemini").Want(0)
	doctor("gemini", folders, `{`+testbed.JSON(bed.Path("sub"))+`: "TRUST_PARENT"}`).Want(0)
	doctor("gemini", folders, `{`+above+`: "TRUST_FOLDER"}`).Want(0)
	doctor("gemini", ".gemini/settings.json", `{"hooksConfig": {"enabled": false}}`).Want(1, "hooksConfig.enabled")
	guard := gjson.Get(bed.Read("~/.gemini/settings.json"), "hooks.BeforeTool.0.hooks.0.command").Raw
	doctor("gemini", ".gemini/settings.json", `{"hooksConfig": {"disabled": [`+guard+`]}}`).
		Want(1, "switches hook-guard off")
	bed.Write(".gemini/settings.json", "{}")
	narrow := `{"hooks": {"BeforeTool": [{"matcher": "Bash", "hooks": [` +
		`{"type": "command", "command": ` + guard + `}]}]}}`
	doctor("gemini", "~/.gemini/settings.json", narrow).Want(1, "block shell calls")
	doctor("gemini", "~/.gemini/settings.json", "\uFEFF"+narrow).Want(1, "byte order mark")

	installFor(bed, "copilot", "--scope", "project").Want(0, "untrusted")
	doctor("copilot", "~/.copilot/config.json", `{}`).Want(1, "untrusted")
	doctor("copilot", "~/.copilot/config.json", "// managed\n"+`{"trustedFolders": [`+project+`]}`).Want(0)
	doctor("copilot", ".claude/settings.json", `{"disableAllHooks": true}`).Want(1, "disableAllHooks")

	installFor(bed, "opencode", "--scope", "project").Want(0)
	const plugin = ".opencode/plugins/hookkit.js"
	doctor("opencode", plugin, strings.ReplaceAll(bed.Read(plugin), "\n", "\r\n")).Want(0)
	doctor("opencode", plugin, strings.Replace(bed.Read(plugin), "throw", "return", 1)).Want(1, "modified")
}
