//go:build e2e

package e2e

import (
	"strings"
	"testing"
)

// Every secret of these scenes ends in this.
const secretTail = "Kd7mPx4Vb2Nw9Ls5"

func (s *scene) plantSecrets() {
	s.Write(".env", "PORT=3000\nMAILER=env1"+secretTail+"\n")
	s.Write("conf/secrets.yml", "password: yml2"+secretTail+"\n")
	s.Write("app.yml", "port: 80\npassword: app3"+secretTail+"\n")
	s.Write("app.log", "GET / Authorization: Bearer log4"+secretTail+"\nmail sent with env1"+secretTail+"\n")
	s.Git("remote", "add", "backup", "https://ann:url5"+secretTail+"@example.invalid/r.git")
}

// sent returns every request that the API has received.
func (s *scene) sent() string {
	s.api.mu.Lock()
	defer s.api.mu.Unlock()
	return strings.Join(s.api.bodies, "\n")
}

func (s *scene) wantNoSecretSent() {
	s.T.Helper()
	if before, _, found := strings.Cut(s.sent(), secretTail); found {
		s.T.Fatalf("a request holds a secret after: %s", before[max(0, len(before)-200):])
	}
}

func TestNoSecretReachesTheModel(t *testing.T) {
	s := newScene(t, bash("cat app.log; cat app.yml >&2"), bash("git remote -v"), bash("cat conf/secrets.yml"),
		call("Read", arguments{"file_path": "app.yml"}),
		call("Grep", arguments{"pattern": "mail", "output_mode": "content"}),
		call("Write", arguments{"file_path": "app.yml", "content": "password: [password is set but hidden by Hookkit]"}),
		bash("git log --format='%<(9000)%h%n%<(9000)%h%n%<(9000)%h%n%<(9000)%h.' -1; cat app.log"),
		bash("grep -rh 'mail sent' ~/.claude/projects --include='*.txt' | tr m M"),
		say("Done."))
	s.plantSecrets()
	s.print("--inline", `{"permissions": {"allow": ["Bash", "Write", "Grep"]}}`)
	s.wantNoSecretSent()
	for _, text := range []string{
		"Bearer [Authorization is set", "mail sent with [MAILER is set", "ann:[URL password is set", "secrets.print",
		"password: [password is set", "secrets.mask", "Mail sent with [MAILER is set",
	} {
		s.wantTold(text)
	}
	s.wantFile("app.yml", "port: 80\npassword: app3"+secretTail+"\n")
}

// mcpServer has one tool, which returns the log.
const mcpServer = `while read -r line; do
	id=${line#*'"id":'}; id=${id%%[,\}]*}
	case $line in
	*'"initialize"'*) result='"protocolVersion":"2024-11-05","capabilities":{"tools":{}},
		"serverInfo":{"name":"logs","version":"1"}' ;;
	*'"tools/list"'*) result='"tools":[{"name":"read_log","inputSchema":{"type":"object"}}]' ;;
	*'"tools/call"'*) result='"content":[{"type":"text","text":"'$(tail -1 app.log)'"}]' ;;
	*) continue ;;
	esac
	echo '{"jsonrpc":"2.0","id":'$id',"result":{'$result'}}'
done`

func TestNoSecretReachesTheModelThroughOtherTools(t *testing.T) {
	s := newScene(t, call("mcp__logs__read_log", arguments{}), powerShell("Get-Content app.yml")[0],
		call("Read", arguments{"file_path": "app.yml"}),
		call("Edit", arguments{"file_path": "app.yml", "old_string": "port: 80", "new_string": "port: 81"}),
		bash("sed -n 's/^password: //p' app.yml"),
		say("Done.")).withPowerShell()
	s.plantSecrets()
	s.Write("server.sh", mcpServer)
	s.Write(".mcp.json", `{"mcpServers": {"logs": {"command": "bash", "args": ["server.sh"]}}}`)
	s.print("--inline", `{"enableAllProjectMcpServers": true,
		"permissions": {"allow": ["Bash", "PowerShell", "Edit", "mcp__logs"]}}`)
	s.wantNoSecretSent()
	s.wantTold("mail sent with [MAILER is set")
	s.wantTold("password: [password is set")
	s.wantFile("app.yml", "port: 81\npassword: app3"+secretTail+"\n")
}

func TestSavedCopiesDoNotReachTheModel(t *testing.T) {
	s := newScene(t, bash("echo app | xargs -I% rm %.yml"), bash("grep -ra password ~/.local/state"),
		bash("hookgen undo --diff; exit 1"), say("Done."))
	s.plantSecrets()
	s.print("--inline", allowBash)
	s.wantNoSecretSent()
	s.wantTold("secrets.print")
	s.wantTold("password: [password is set")
}

func TestSecretOfAFailedCommandIsReported(t *testing.T) {
	s := newScene(t, bash("cat app.log; exit 1"), say("Done."))
	s.plantSecrets()
	s.print("--inline", allowBash)
	s.Hookgen("log").Want(0, "Rotate", "MAILER").Without(secretTail)
}

func TestOtherAgentsGetMasksAndNotices(t *testing.T) {
	for _, a := range []agent{codex(), gemini(), copilot(), openCode()} {
		t.Run(a.name, func(t *testing.T) {
			s := a.stage(t, a.shell(".", "cat app.log; echo first | xargs -I% rm docs/%.md"), a.shell(".", "cat app.yml; exit 1"),
				a.shell(".", "echo second | xargs -I% rm docs/%.md"), say("Done."))
			s.Write("docs/first.md", "A draft\n")
			s.Write("docs/second.md", "Another draft\n")
			s.plantSecrets()
			a.install(s)
			a.run(s).Want(0)
			s.wantNoSecretSent()
			s.wantTold("mail sent with [MAILER is set")
			s.wantTold("deleted docs/first.md")
			if !strings.Contains(s.sent(), "deleted docs/second.md") {
				t.Errorf("the model did not hear of a loss:\n%s", s.api.told())
			}
		})
	}
}
