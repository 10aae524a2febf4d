package acceptance

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"example.com/hookkit/cmd/internal/testbed"
)

const (
	pluginPrograms = "~/my market/plugins/hookkit/libexec/"
	thisPlatform   = runtime.GOOS + "/" + runtime.GOARCH
)

func writePlugin(bed *testbed.Bed, flags ...string) testbed.Result {
	return bed.Hookgen(append([]string{"plugin", "-o", bed.Path("~/my market")}, flags...)...)
}

func TestPluginKeepsWhatIsNotItsOwn(t *testing.T) {
	t.Parallel()
	for name, content := range map[string]string{
		"notes.txt": "mine",
		".claude-plugin/marketplace.json": `{"name": "hookkit", "plugins": [
			{"name": "hookkit", "source": "./plugins/hookkit"}, {"name": "ours", "source": "./ours"}]}`,
	} {
		bed := testbed.New(t)
		bed.Write("~/my market/"+name, content)
		writePlugin(bed).Want(64, "new or empty")
		entries, _ := os.ReadDir(bed.Path("~/my market"))
		if len(entries) != 1 || bed.Read("~/my market/"+name) != content {
			t.Errorf("the folder with %s was changed", name)
		}
	}
}

func TestPluginIsWrittenAgainByItsOwnHookgen(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write("~/my market/.git/HEAD", "")
	writePlugin(bed, "--json").Want(0, `"plugin":"hookkit@hookkit"`, thisPlatform)
	bed.Write("~/my market/README.md", "mine")
	bed.Run("", bed.Path(pluginPrograms+"hookgen"), "plugin", "-o", bed.Path("~/my market")).Want(0, "plugin install")
	bed.Run("", bed.Path(pluginPrograms+"hook-guard"), "--version").Want(0, "hook-guard")
	if bed.Read("~/my market/README.md") != "mine" {
		t.Error("a file of the user's was lost")
	}
}

func TestPluginUsage(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	here := thisPlatform + "=" + testbed.Bin
	bed.Hookgen("plugin").Want(64, "-o DIR")
	bed.Hookgen("plugin", "-o", bed.Write("file", "mine")).Want(64, "not a directory")
	writePlugin(bed, "--platform", "plan9/386=bin").Want(64, "OS/ARCH=DIR")
	writePlugin(bed, "--platform", here, "--platform", here).Want(64, "twice")
	writePlugin(bed, "--platform", "windows/amd64="+testbed.Bin).Want(64, "hookgen.exe")
	if _, err := os.Stat(bed.Path("~/my market")); err == nil {
		t.Error("a refused command left a folder")
	}
}

func TestPluginPicksThisPlatform(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	for _, program := range []string{"hookgen", "hook-guard", "hook-arbiter", "hook-recorder"} {
		bed.Write("~/other/"+program, "not for this machine")
	}
	flags := []string{"--platform", thisPlatform + "=" + testbed.Bin}
	for _, platform := range []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64"} {
		if platform != thisPlatform {
			flags = append(flags, "--platform", platform+"="+bed.Path("~/other"))
		}
	}
	writePlugin(bed, flags...).Want(0)
	guard, push := bed.Path(pluginPrograms+"hook-guard"), bed.Bash("PreToolUse", "git push --force origin main")
	bed.Run(push, guard, "--plugin").Want(2, "git.force-push")
	bed.Must(os.Symlink(bed.Path(pluginPrograms+"hookgen"), bed.Path("~/link")))
	bed.Run("", bed.Path("~/link"), "--version").Want(0, "hookgen")
	bed.Must(os.RemoveAll(bed.Path(pluginPrograms + strings.ReplaceAll(thisPlatform, "/", "_"))))
	bed.Run(push, guard, "--plugin").Want(1, "has no hook-guard for")
}

func TestPluginGivesWayOnlyToAGuardThatRuns(t *testing.T) {
	t.Parallel()
	guard := testbed.JSON(filepath.Join(testbed.Bin, "hook-guard"))
	settings := func(others, matcher, handler string) string {
		return `{` + others + `"hooks": {"PreToolUse": [{"matcher": "` + matcher + `",
			"hooks": [{"type": "command", "args": [], "command": ` + handler + `}]}]}}`
	}
	for name, c := range map[string]struct {
		settings string
		code     int
	}{
		"installed":            {settings("", "Read|Bash", guard), 0},
		"with a BOM":           {"\ufeff" + settings("", "", guard), 0},
		"not installed":        {"{}", 2},
		"for another tool":     {settings("", "Read|mcp__.*", guard), 2},
		"moved":                {settings("", "Bash", `"/gone/hook-guard"`), 2},
		"not waited for":       {settings("", "Bash", guard+`, "async": true`), 2},
		"conditional":          {settings("", "Bash", guard+`, "if": "Bash(ls *)"`), 2},
		"in a dropped file":    {settings(`"model": 5,`, "Bash", guard), 2},
		"switched off":         {settings(`"disableAllHooks": true,`, "Bash", guard), 2},
		"left only to plugins": {settings(`"strictPluginOnlyCustomization": ["hooks"],`, "Bash", guard), 2},
	} {
		t.Run(name, func(t *testing.T) {
			bed := testbed.New(t)
			bed.Write("~/.claude/settings.json", c.settings)
			bed.Guard("git push --force origin main", "--plugin").Want(c.code)
		})
	}
}

func TestDoctorFindsThePluginInTheClientsCopy(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	doctor := func() testbed.Result { return bed.Hookgen("doctor", "--client-version", "2.1.358") }
	writePlugin(bed).Want(0)
	bed.Write("~/.claude/settings.json", `{"enabledPlugins": {"hookkit@hookkit": true}}`)
	doctor().Want(1, "is not installed")
	root := testbed.JSON(bed.Path("~/my market/plugins/hookkit"))
	bed.Write("~/.claude/plugins/installed_plugins.json",
		`{"plugins": {"hookkit@hookkit": [{"installPath": `+root+`}]}}`)
	doctor().Want(0, "hookkit@hookkit is enabled", "hook-guard: answers as it should")
	bed.Write(".claude/settings.json", `{"enabledPlugins": {"hookkit@hookkit": false}}`)
	doctor().Want(1, "no settings that Claude Code would load")
}

func TestPluginProtectsItself(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	writePlugin(bed).Want(0)
	guard := func(payload string) testbed.Result {
		return bed.With("CLAUDE_PLUGIN_ROOT="+bed.Path("~/my market/plugins/hookkit")).
			Run(payload, bed.Path(pluginPrograms+"hook-guard"), "--plugin")
	}
	guard(bed.Bash("PreToolUse", "echo {} > ~/'my market'/plugins/hookkit/hooks/hooks.json")).Want(2, "self.files")
	guard(bed.Bash("PreToolUse", "cat ~/'my market'/plugins/hookkit/hooks/hooks.json")).Want(0)
	write := func(file, content string) testbed.Result {
		input := map[string]string{"file_path": bed.Path(file), "content": content}
		return guard(bed.Tool("PreToolUse", "Write", input))
	}
	const user = "~/.claude/settings.json"
	bed.Write(user, `{"enabledPlugins": {"hookkit@hookkit": true}}`)
	write(user, `{}`).Want(2, "self.settings")
	write(user, `{"enabledPlugins": {"hookkit@hookkit": true}, "model": 5}`).Want(2, "self.settings")
	write(".claude/settings.json", `{"enabledPlugins": {"hookkit@hookkit": false}}`).Want(2, "self.settings")
	write(user, `{"enabledPlugins": {"other@market": false, "hookkit@hookkit": true}}`).Want(0)
}
