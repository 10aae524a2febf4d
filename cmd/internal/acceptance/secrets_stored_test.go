package acceptance

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"example.com/hookkit/cmd/internal/testbed"
)

func TestNoSecretIsStored(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	offered := regexp.MustCompile(`allow-once (\w+)`)
	for _, command := range []string{
		"/usr/bin/mysql -phunter2", "curl -sSu me:hunter2 example.invalid", `tool "{\"password\":\"hunter2\"}"`,
		"git clone https://hunter2@example.invalid/r", "curl 'https://example.invalid/?key=hunter2'", "mongosh -p hunter2",
		"sqlcmd -P hunter2", `mysql -e "CREATE USER a IDENTIFIED BY 'hunter2'"`, "echo hunter2 | sudo -S ls",
		`sshpass -p hunter2 ssh box "docker exec db redis-cli -a hunter2 ping"`,
	} {
		bed.Approves(command)
		bed.Guard("rm -f notes.txt; " + command).Want(0)
		blocked := command + "; git push -f"
		code := offered.FindStringSubmatch(bed.Guard(blocked).Want(2).Stderr)[1]
		bed.Hookgen("allow-once", code).Want(0, "[REDACTED]", "git push -f").Without("hunter2")
		bed.Guard(strings.ReplaceAll(blocked, "hunter2", "another")).Want(2)
		bed.Guard(blocked).Want(0)
	}
	bed.Run(bed.Event("Notification", `"message":"Run sqlcmd -P hunter2?"`), "hook-recorder").Silent()
	bed.Run(bed.Event("Stop", `"last_assistant_message":"I ran mongosh -p hunter2."`), "hook-recorder").Silent()

	bed.Must(filepath.WalkDir(bed.State(""), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		if strings.Contains(string(content), "hunter2") {
			t.Errorf("%s holds a secret:\n%s", path, content)
		}
		return err
	}))
}
