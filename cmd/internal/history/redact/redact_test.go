package redact

import (
	"strings"
	"testing"
)

func TestSecretsAreHidden(t *testing.T) {
	for _, text := range []string{
		"API_KEY=hunter2 make", "export DB_PASSWORD='x hunter2'", "PGPASSWORD=hunter2 psql", "tool --token hunter2", `tool --password="hunter2"`,
		"curl -H 'Authorization: Bearer hunter2' x", `curl -H "X-Api-Key: hunter2"`, "curl -u dev:hunter2 x", "curl 'https://x/?a=1&token=hunter2&b=2'",
		"psql postgres://dev:hunter2@db/shop", "mysql -uroot -phunter2", "sshpass -p hunter2 ssh x", "redis-cli -a hunter2 ping",
		`{"client_secret": "hunter2"}`, "aws configure set aws_secret_access_key hunter2", "ALTER USER a PASSWORD 'hunter2'",
		"echo ghp_hunter2aaaaaaaaaaaaaaaa", "git push https://ghp_hunter2aaaaaaaaaaaa@x/r", "K=sk-ant-hunter2aaaaaaaaaaaa",
		"GPG_PASSPHRASE=hunter2 make", "git -c http.extraHeader='X: hunter2' fetch",
		"-----BEGIN RSA PRIVATE KEY-----\nhunter2\n-----END RSA PRIVATE KEY-----",
	} {
		if got := Text(text, 1000); strings.Contains(got, "hunter2") || !strings.Contains(got, hidden) {
			t.Errorf("%s\nbecame %s", text, got)
		}
	}
}

func TestOtherTextStays(t *testing.T) {
	for _, text := range []string{
		"git push --force origin main", "mkdir -p src/task-runner-with-a-long-name", "ssh -p 22 git@example.invalid:team/r.git",
		`curl -H "Authorization: Bearer $TOKEN" https://x:8080/a@b`, "grep -rn token src", "mysql -p shop", "echo 禁止 --author=me",
	} {
		if got := Text(text, 1000); got != text {
			t.Errorf("%s\nbecame %s", text, got)
		}
	}
}

func TestLongTextIsCutBetweenCharacters(t *testing.T) {
	if got := Text(strings.Repeat("é", 500), 5); got != "éé…" {
		t.Errorf("got %q", got)
	}
}
