package secret

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestSecretsAreHidden(t *testing.T) {
	for _, text := range []string{
		"API_KEY=hunter2 make", "export DB_PASSWORD='x hunter2'", "PGPASSWORD=hunter2 psql", "tool --token hunter2",
		`tool --password="hunter2"`, "curl -H 'Authorization: Bearer hunter2' x", `curl -H "X-Api-Key: hunter2"`,
		"curl -u dev:hunter2 x", "curl 'https://x/?a=1&token=hunter2&b=2'", "psql postgres://dev:hunter2@db/shop",
		"mysql -uroot -phunter2", "sshpass -p hunter2 ssh x", "redis-cli -a hunter2 ping",
		`{"client_secret": "hunter2"}`, "aws configure set aws_secret_access_key hunter2",
		"ALTER USER a PASSWORD 'hunter2'", "echo ghp_hunter2aaaaaaaaaaaaaaaa",
		"git push https://ghp_hunter2aaaaaaaaaaaa@x/r", "K=sk-ant-hunter2aaaaaaaaaaaa", "GPG_PASSPHRASE=hunter2 make",
		"git -c http.extraHeader='X: hunter2' fetch", "/usr/bin/mysql -phunter2", "mysql -uapp -p'a hunter2'",
		`mysql -e "use mysql; select 1" -phunter2`, "curl -sSu me:hunter2 x", "curl -sume:hunter2 x",
		"curl --user=me:hunter2 x", "curl x \\\n  -u \\\n me:hunter2", `curl -d "{\"password\":\"hunter2\"}"`,
		`{"a":"{\\\"password\\\": \\\"x hunter2\\\"}"}`, `{"token": "a\"hunter2"}`, "{'password': 'hunter2'}",
		"git clone https://hunter2@host/r", "https://hunter2:x-oauth-basic@host", "redis://:hunter2@db",
		"https://a/,https://me:a(/hunter2@b", "curl 'https://x/?key=hunter2'", "curl 'https://x/?a=1&key=hunter2'",
		"mongosh -u a -p hunter2", `["mongosh", "-p", "hunter2"]`, `{"command":"cd a\nmongosh -p hunter2"}`,
		"sqlcmd -S db -U sa -P hunter2", `sqlcmd -Q "select 1;" -P '$hunter2'`, "Server=a;Pwd=hunter2;",
		"redis-cli AUTH hunter2", "CREATE USER a IDENTIFIED BY 'hunter2'",
		"alter user a identified with b by 'it''s hunter2'", "IDENTIFIED BY hunter2",
		`bash -c 'psql -c "ALTER USER a PASSWORD '\''hunter2'\''"'`, "SET PASSWORD FOR 'a'@'b' = 'hunter2'",
		"PASSWORD('hunter2')", "echo hunter2 | sudo -S ls", `printf '%s\n' 'a|;hunter2' | sudo -u root -kS ls`,
		"sudo -S ls <<< hunter2", "echo hunter2 | ssh h 'sudo -S ls'", "sudo -S ls <<E\nhunter2\nE",
		"echo root:hunter2 | sudo chpasswd", "docker login -u a -p hunter2",
		"echo -n hunter2|docker login --password-stdin r", "zip -rP hunter2 a.zip b",
		`ssh h "docker exec db mysqldump -phunter2 shop"`, "I've run `mysql -phunter2`.", "7z x -phunter2 a.7z",
		"EXECUTE 'ALTER USER a PASSWORD ''hunter2'''", "zip -P hunter2 a", "cf login -p hunter2",
		"mysqladmin -u root password hunter2", "gh secret set A --body hunter2", "gh secret set A -b'hunter2'",
		"npm config set //r/:_authToken hunter2",
		"-----BEGIN RSA PRIVATE KEY-----\nhunter2\n-----END RSA PRIVATE KEY-----",
	} {
		if got := Redact(text, 1000); strings.Contains(got, "hunter2") || !strings.Contains(got, hidden) {
			t.Errorf("%s\nbecame %s", text, got)
		}
	}
}

func TestAShortRandomWordIsHidden(t *testing.T) {
	if got := Redact("./deploy.sh staging Yx7pQ2mm91", 100); got != "./deploy.sh staging "+hidden {
		t.Errorf("got %q", got)
	}
}

func TestOtherTextStays(t *testing.T) {
	for _, text := range []string{
		"git push --force origin main", "mkdir -p src/task-runner-with-a-long-name",
		"ssh -p 22 git@example.invalid:team/r.git", `curl -H "Authorization: Bearer $TOKEN" https://x:8080/a@b`,
		"grep -rn token src", "mysql -p shop", "echo 禁止 --author=me", "mongosh --eval 'a;b' && mkdir -p x",
		`ssh h "mongosh; mkdir -p x"`, "psql -h mongo -p 5432", "sshpass -f pw ssh -p 22 h", "mysql -uapp -P3306",
		"docker run -p 80:80 a", "docker run --name=mongo -p 27017:27017 mongo", "redis-cli -p 6379",
		"ssh://git@host/r", "postgres://dev@db/shop", "https://r/@scope/a", "is it the ?key or the key=value form",
		"echo y | sudo ls -S", `echo "$PW" | sudo -S ls`, "docker login --password-stdin r < f",
		"pip install --user ruff", "a fault identified by the test", "curl -o out -H 'a: b' x | sort -u f",
		`grep "password=" config`, "curl -sSfLoutput x", "gh pr create --body text", "gh secret list",
		"cat token.json notes.txt", "git add src/password_reset.py README.md", "grep -rn API_TOKEN src",
		"go test -run TestBase64Url2 ./a2B3c4D5", "git show 1a2b3c4d5e", "cargo build -p Http2Server",
		"ls tests/token_store docs", "gh auth login --with-token < f", "pytest -k test_password tests",
	} {
		if got := Redact(text, 1000); got != text {
			t.Errorf("%s\nbecame %s", text, got)
		}
	}
}

func TestLongTextIsCutBetweenCharacters(t *testing.T) {
	if got := Redact(strings.Repeat("é", 500), 5); got != "éé…" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyTheSecretIsHidden(t *testing.T) {
	for _, form := range []string{
		"sshpass -p X ssh -p 22 h", "echo 'X' | sudo -S mkdir -p a", `{\"password\":\"X\",\"user\":\"me\"}`,
		"https://X@host/a?key=X&b=1", "https://x-access-token:X@host/a", `bash -c "mysql -pX" && ls`,
	} {
		want := strings.ReplaceAll(form, "X", hidden)
		if got := Redact(strings.ReplaceAll(form, "X", "hunter2"), 1000); got != want || Redact(got, 1000) != want {
			t.Errorf("%s\nbecame %s, then %s", form, got, Redact(got, 1000))
		}
	}
}

func TestAQuotedSecretIsHidden(t *testing.T) {
	if got := RedactAbout("mysql -phunter2", "-phunter2 is unknown", 100); got != "-p"+hidden+" is unknown" {
		t.Errorf("got %q", got)
	}
}

func TestAnyMixOfSyntaxKeepsToTheLimit(t *testing.T) {
	const list = `mysql ,curl ,sudo -S ,echo ,-p,-u,|,;,<<,<<<,',",\,$, ,https://,@,:,=,token,BY,a` + ",\n"
	pieces := strings.Split(list, ",")
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		var text strings.Builder
		for range random.IntN(12) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		if got := Redact(text.String(), 30); len(got) > 30+len("…") {
			t.Fatalf("%q became %q", text.String(), got)
		}
	}
}

func BenchmarkRepeats(b *testing.B) {
	for _, piece := range []string{
		"a ", `\`, "a://b,", "echo a|sudo -S ", "token=", "sk-=", "mysql -p'", "password (",
	} {
		for _, size := range []int{1 << 14, 1 << 18} {
			text := strings.Repeat(piece, size/len(piece))
			b.Run(fmt.Sprint(piece, size), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					Redact(text, size)
				}
			})
		}
	}
}

func TestStoringASecretIsRedacted(t *testing.T) {
	for _, form := range []string{
		"echo § | wrangler secret put K", "printf '%s' '§' | npx vercel env add K production", "fly secrets set A=§ B=§ -a shop",
		"vault login §", "htpasswd -bc users ann §", "htpasswd -nb ann '§'", "heroku config:set A=§", "SMTP_PW=§ make",
		"kubectl create secret generic db --from-literal=a=§ --from-literal b='§'", "netlify env:set K §",
		"vault kv put secret/db a=§", "dotnet user-secrets set Db \"§\"", "aws ssm put-parameter --name a --value §",
		"az keyvault secret set --name a --value §", "echo -n § | gcloud secrets create a --data-file=-",
		"echo § | docker secret create a -", "ngrok config add-authtoken §", "rabbitmqctl add_user ann §",
		"gh secret set K <<< §", "security add-generic-password -a me -w §", "openssl enc -pass pass:§",
		"railway variables --set K=§", "firebase functions:config:set a.b=§", "npm publish --otp §",
		"cargo login §", "mc alias set s https://h ann §", "nmcli dev wifi connect a password §",
		"net user ann §", `ConvertTo-SecureString "§" -AsPlainText`, "git config github.token §",
		"npm config set _authToken §", "snyk auth §", "tailscale up --authkey §",
	} {
		want := strings.ReplaceAll(form, "§", hidden)
		if got := Redact(strings.ReplaceAll(form, "§", "hunter2"), 1000); got != want {
			t.Errorf("%s\nbecame %s", form, got)
		}
	}
}

func TestRandomWordsAreRedactedButNotIdentifiers(t *testing.T) {
	for _, word := range []string{randomValue, "9f86d081884c7d659a2feaa0c55ad015", "wJa1rXUtnF3MI/K7MD9NG/bPxRf2CYzq81Kd7mPx"} {
		if got := Redact("deploy "+word+" now", 100); got != "deploy "+hidden+" now" {
			t.Errorf("got %s", got)
		}
	}
	for _, word := range []string{
		"9a3c040e1b2d4f5a6c7d8e9f0a1b2c3d4e5f6a7b", "192cd6e6-8567-4029-9d4e-b08ceac0f95b", "/tmp/" + randomValue,
		"9a3c040e1b2d..96b25dd4f5a6", "TestParsesIPv6Certificates", "v0.0.0-20240101120000-9a3c040e1b2d",
		"main." + randomValue + ".js", "2027-01-01T10:00:00Z", "x86_64-unknown-linux-gnu",
	} {
		if got := Redact("show "+word, 100); got != "show "+word {
			t.Errorf("%s became %s", word, got)
		}
	}
}
