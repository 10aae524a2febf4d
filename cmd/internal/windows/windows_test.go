//go:build windows

package windows

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"example.com/hookkit/hookkit/host/proc"
)

var bin = os.Getenv("HOOKKIT_TEST_BIN")

// TestMain also plays the client, and a server that the client leaves running.
func TestMain(m *testing.M) {
	switch role := os.Getenv("ROLE"); role {
	case "":
		os.Exit(m.Run())
	case "server":
		time.Sleep(time.Minute)
	default:
		playClient(role == "hanging client")
	}
}

func playClient(hangs bool) {
	settings, _ := os.ReadFile(os.Args[slices.Index(os.Args, "--settings")+1])
	fire := func(event string) {
		handler := gjson.GetBytes(settings, "hooks."+event+".0.hooks.0")
		hook := exec.Command(handler.Get("command").Str)
		for _, arg := range handler.Get("args").Array() {
			hook.Args = append(hook.Args, arg.Str)
		}
		cwd, _ := os.Getwd()
		hook.Stdin = strings.NewReader(payload(event, cwd, ""))
		hook.Env = append(os.Environ(), "CLAUDE_PID="+strconv.Itoa(os.Getpid()))
		_ = hook.Run()
	}
	fire("SessionStart")
	fire("UserPromptSubmit")
	self, _ := os.Executable()
	server := exec.Command(self)
	server.Env = append(os.Environ(), "ROLE=server")
	if server.Start() == nil {
		_ = os.WriteFile("server.pid", []byte(strconv.Itoa(server.Process.Pid)), 0o600)
	}
	if hangs {
		time.Sleep(time.Minute)
	}
	fire("Stop")
}

func quoted(text string) []byte {
	data, _ := json.Marshal(text)
	return data
}

func payload(event, cwd, command string) string {
	return fmt.Sprintf(`{"session_id": "s1", "prompt_id": "p1", "hook_event_name": %q, "cwd": %s,
		"tool_name": "PowerShell", "tool_use_id": "t1", "tool_input": {"command": %s}}`,
		event, quoted(cwd), quoted(command))
}

// A profile is a throwaway one, with a project in it.
type profile struct {
	*testing.T
	home, project string
	env           []string
}

func newProfile(t *testing.T) *profile {
	t.Helper()
	if bin == "" {
		t.Fatal("HOOKKIT_TEST_BIN is not set")
	}
	t.Parallel()
	root, err := os.MkdirTemp("", "hookkit-") //nolint:usetesting // RemoveAll fails under Wine 8
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	home := filepath.Join(root, "A User")
	p := &profile{T: t, home: home, project: filepath.Join(home, "project")}
	p.env = []string{"USERPROFILE=" + home, `PATH=C:\Windows\System32`, "TEMP=" + filepath.Join(home, `AppData\Local\Temp`)}
	p.write(`Notes.txt`, "my notes\r\n")
	p.write(`build\app.exe`, "")
	p.write(`..\Documents\taxes.pdf`, "")
	return p
}

func (p *profile) write(name, content string) {
	p.Helper()
	path := filepath.Join(p.project, name)
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		p.Fatal(err)
	}
}

func (p *profile) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(p.project, name))
	return string(data)
}

// want runs a program, and checks its exit code and that its output holds a text.
func (p *profile) want(code int, text, stdin string, argv ...string) string {
	p.Helper()
	command := exec.Command(filepath.Join(bin, argv[0]+".exe"), argv[1:]...)
	command.Dir, command.Env, command.Stdin = p.project, p.env, strings.NewReader(stdin)
	command.WaitDelay = time.Second
	output, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != code || !strings.Contains(string(output), text) {
		p.Errorf("%q with %s: want exit code %d and %q, got %v:\n%s", argv, stdin, code, text, err, output)
	}
	return string(output)
}

func (p *profile) guard(code int, text, command string) {
	p.Helper()
	p.want(code, text, payload("PreToolUse", p.project, command), "hook-guard")
}

func TestInstallAndDoctor(t *testing.T) {
	p := newProfile(t)
	const settings, original = `..\.claude\settings.json`, "\uFEFF{\r\n  \"model\": \"opus\"\r\n}\r\n"
	p.write(settings, original)
	p.want(0, "Installed", "", "hookgen", "install", "--yes", "--client-version", "2.1.358")
	p.want(0, "hook-guard: answers as it should", "", "hookgen", "doctor", "--client-version", "2.1.358")
	if p.want(0, "", "", "hookgen", "uninstall", "--yes"); p.read(settings) != original {
		t.Errorf("uninstall left %q", p.read(settings))
	}
}

func TestBlocks(t *testing.T) {
	p := newProfile(t)
	p.guard(2, "fs.home", `Remove-Item -Recurse -Force $env:USERPROFILE\DOCUMENTS`)
	p.guard(2, `& 'C:/my tools/hookgen.exe' allow-once`, `git push --force origin main`)
	p.guard(2, "self.files", `Set-Content .CLAUDE\Hookkit.toml ''`)
	p.guard(0, "", `Remove-Item -Recurse -Force "`+strings.ToUpper(p.project)+`\BUILD"`)
}

func TestNoticeAndUndo(t *testing.T) {
	p := newProfile(t)
	const command = `.\tidy.exe`
	p.guard(0, "", command)
	if err := os.Remove(filepath.Join(p.project, "Notes.txt")); err != nil {
		t.Fatal(err)
	}
	p.want(0, "hookgen.exe' undo", payload("PostToolUse", p.project, command), "hook-recorder")
	if p.want(0, "Notes.txt", "", "hookgen", "undo", "notes.TXT"); p.read("Notes.txt") != "my notes\r\n" {
		t.Error("undo did not bring the file back")
	}
}

func TestKillByPort(t *testing.T) {
	p := newProfile(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port := listener.Addr().(*net.TCPAddr).Port
	kill := fmt.Sprintf("Stop-Process -Id (Get-NetTCPConnection -LocalPort %d).OwningProcess", port)
	p.guard(2, "process.kill-by-lookup", kill)
	_ = listener.Close()
	p.guard(0, "", kill)
}

func TestCursorsRoot(t *testing.T) {
	p := newProfile(t)
	root := "/" + strings.ToLower(p.project[:1]) + filepath.ToSlash(p.project[1:])
	for command, want := range map[string]string{"rm -rf build": `"allow"`, "rm -rf ../Documents": "fs.home"} {
		p.want(0, want, fmt.Sprintf(`{"hook_event_name": "preToolUse", "workspace_roots": [%q], "cwd": "",
			"tool_name": "Shell", "tool_input": {"command": %q}}`, root, command), "hook-guard")
	}
}

func TestRunEndsWhatTheClientLeft(t *testing.T) {
	for role, c := range map[string]struct {
		flag, status string
		code         int
	}{
		"client":         {"--reap", "completed", 0},
		"hanging client": {"--timeout=8s", "timeout", 124},
	} {
		t.Run(role, func(t *testing.T) {
			p := newProfile(t)
			p.env = append(p.env, "ROLE="+role)
			self, _ := os.Executable()
			p.want(c.code, "", "", "hookgen", "run", c.flag, "--client-version", "2.1.358", "--", self, "-p", "Go.")
			p.want(0, c.status, "", "hookgen", "status")
			pid, _ := strconv.Atoi(p.read("server.pid"))
			if _, isAlive := proc.Find(pid); isAlive || pid == 0 {
				t.Errorf("the server, pid %d, is still running or never ran", pid)
			}
		})
	}
}

func TestAProcessIsKnownByHowItStarted(t *testing.T) {
	self, _ := proc.Find(os.Getpid())
	if self.Name != "windows.test" || time.Since(self.StartTime()).Abs() > time.Hour {
		t.Errorf("this process is %+v", self)
	}
	if args := proc.Args(self.PID); !slices.Equal(args, os.Args) {
		t.Errorf("its arguments are %q, want %q", args, os.Args)
	}
	if !slices.Contains(proc.Environ(self.PID), "HOOKKIT_TEST_BIN="+bin) {
		t.Errorf("its environment is %q", proc.Environ(self.PID))
	}
}
