package secret_test

import (
	"strings"
	"testing"

	"example.com/hookkit/hookkit/secret"
)

func wantSorted(t *testing.T, isSecret func(string) bool, secrets, others string) {
	t.Helper()
	for want, names := range map[bool]string{true: secrets, false: others} {
		for name := range strings.FieldsSeq(names) {
			if isSecret(name) != want {
				t.Errorf("%s: want secret to be %v", name, want)
			}
		}
	}
}

func TestFiles(t *testing.T) {
	wantSorted(t, func(name string) bool { return secret.IsFile(name, "/home/dev") },
		`.env .ENV.local prod.env server.key tls.pem id_rsa /home/dev/.ssh/work /home/dev/.npmrc
			/home/dev/.aws/credentials /home/dev/.aws/sso/cache/a.json gcp-service-account.json /etc/shadow
			terraform.tfstate prod.tfstate terraform.tfstate.backup terraform.tfstate.1700000000.backup`,
		`.env.example go.env environment.go public.key fullchain.pem id_rsa.pub /home/dev/.ssh/known_hosts /app/.npmrc
		/home/dev/.aws/config /etc/shadowsocks
		main.tf tfstate.go .terraform.tfstate.lock.info terraform.tfstate.d example.tfstate`)
}

func TestFolders(t *testing.T) {
	wantSorted(t, secret.IsDir, "/home/dev/.ssh /home/dev/.config/gh", "/home/dev/.config /app/ssh")
}

func TestVariables(t *testing.T) {
	wantSorted(t, secret.IsVariable,
		`GITHUB_TOKEN PGPASSWORD PASSPHRASE GPG_PASSPHRASE DB_PASS MYSQL_PWD STRIPE_KEY SSH_KEY_DATA DATABASE_URL
			SENTRY_DSN http.extraHeader credential.helper`,
		"PATH PWD OLDPWD KEY URL KEYBOARD GIT_AUTHOR_NAME SSH_AUTH_SOCK BYPASS user.name remote.origin.url")
}

func TestFilesOnMacOS(t *testing.T) {
	wantSorted(t, func(name string) bool {
		return secret.IsFile("/Users/dev/Library/Application Support/"+name, "/Users/dev")
	}, `com.vercel.cli/auth.json doctl/config.yaml pypoetry/auth.toml ngrok/ngrok.yml sops/age/keys.txt
		glab-cli/config.yml Google/Chrome/Default/Cookies Firefox/Profiles/a/key4.db`,
		"com.vercel.cli/config.json pypoetry/config.toml Code/User/settings.json Google/Chrome/Default/Bookmarks")
}
