// Package secret knows secrets by their names and their looks: files such as private keys, credential stores,
// .env files and Terraform state, and the variables and lines that hold one. It reads no file.
package secret

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/word"
)

const (
	credentialFiles = `.netrc _netrc .git-credentials .pgpass .my.cnf .pypirc .vault-token .credentials.json
		credentials.json credentials.tfrc.json application_default_credentials.json master.key .htpasswd .s3cfg .boto
		.dev.vars`
	secretDirs     = ".ssh .aws .gnupg .kube .docker .azure .password-store"
	keyExtensions  = ".key .p12 .pfx .p8 .ppk .jks .keystore .kdbx"
	publicPEMWords = "cert certs certificate crt ca cacert chain fullchain bundle pub public pubkey csr dhparam root"
	exampleWords   = "example examples sample template tmpl tpl dist defaults schema"
)

// credentialPaths are secret wherever they lie, with all that is below them.
var credentialPaths = []string{
	"/.aws/credentials", "/.aws/sso/cache", "/.aws/cli/cache", "/.docker/config.json", "/.kube/config",
	"/.config/gh/hosts.yml", "/.config/glab-cli/config.yml", "/.config/gcloud/credentials.db",
	"/.config/gcloud/access_tokens.db", "/.config/gcloud/legacy_credentials", "/.azure/msal_token_cache.json",
	"/.azure/accesstokens.json", "/.gnupg/private-keys-v1.d", "/.gnupg/secring.gpg", "/.cargo/credentials",
	"/.cargo/credentials.toml", "/.gem/credentials", "/.config/rclone/rclone.conf", "/.config/sops/age",
	"/.password-store", "/library/keychains", "/etc/shadow", "/etc/gshadow", "/appdata/roaming/github cli/hosts.yml",
	"/appdata/roaming/gcloud/credentials.db", "/appdata/roaming/gcloud/access_tokens.db",
	"/appdata/roaming/gcloud/legacy_credentials", "/appdata/roaming/rclone/rclone.conf", "/appdata/roaming/sops/age",
	"/appdata/roaming/microsoft/credentials", "/appdata/local/microsoft/credentials", "/windows/system32/config/sam",
	"/.codex/auth.json", "/.gemini/oauth_creds.json", "/.gemini/mcp-oauth-tokens.json",
	"/.gemini/gemini-credentials.json", "/.local/share/opencode/auth.json", "/.local/share/opencode/mcp-auth.json",
}

// IsFile reports whether a path names a secret. Home is where a personal .npmrc lies.
func IsFile(name, home string) bool {
	personal := path.Dir(name) == home
	name = strings.ToLower(name)
	base := path.Base(name)
	words := strings.FieldsFunc(base, func(r rune) bool { return strings.ContainsRune(".-_", r) })
	has := func(list string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return word.Listed(list, w) })
	}
	extension := path.Ext(base)
	switch {
	case word.Listed(".pub .crt .cer .md .ts .js .mjs .py .go .rs .rb .sh .example", extension) || has(exampleWords):
		return false
	case base == ".env", strings.HasPrefix(base, ".env."), strings.HasPrefix(base, ".env-"),
		extension == ".env" && base != "go.env":
		return true
	case strings.Contains(base+".", ".tfstate."):
		return extension != ".info" && extension != ".d" // the lock, and the folder of workspaces
	case extension == ".pem":
		isKey := has("key private privkey priv") && !has("pub public")
		return isKey || !has(publicPEMWords)
	case word.Listed(keyExtensions, extension):
		return !has("pub public")
	case len(words) > 1 && words[0] == "id" && word.Listed("rsa dsa ecdsa ed25519", words[1]),
		strings.HasPrefix(base, "ssh_host_"):
		return true
	case path.Base(path.Dir(name)) == ".ssh":
		return !has("config known authorized allowed")
	case extension == ".json" && namesServiceAccount(base):
		return true
	}
	isPersonalNpmrc := personal && base == ".npmrc"
	return word.Listed(credentialFiles, base) || isPersonalNpmrc || holdsCredentialPath(name)
}

func namesServiceAccount(base string) bool {
	return strings.Contains(base, "service-account") || strings.Contains(base, "serviceaccount") ||
		strings.Contains(base, "service_account")
}

func holdsCredentialPath(name string) bool {
	return slices.ContainsFunc(credentialPaths, func(stored string) bool {
		_, rest, found := strings.Cut(name, stored)
		return found && (rest == "" || rest[0] == '/' || rest[0] == '.')
	})
}

// IsDir reports whether a path names a folder that exists to hold secrets.
func IsDir(name string) bool {
	return word.Listed(secretDirs, strings.ToLower(path.Base(name))) ||
		strings.HasSuffix(name, "/.config/gcloud") || strings.HasSuffix(name, "/.config/gh")
}

// MatchedBy reports whether a file name pattern is aimed at secrets, as .env* and *.pem are.
func MatchedBy(pattern string) bool { return MatchOf(pattern) != "" }

// MatchOf returns the name of a secret that a pattern is aimed at, or "".
func MatchOf(pattern string) string {
	base := path.Base(pattern)
	if strings.Trim(base, "*.?") == "" {
		return ""
	}
	starless := strings.ReplaceAll(base, "*", "")
	names := slices.Concat(word.Samples(starless), word.Samples(strings.ReplaceAll(base, "*", "rsa")))
	if matched, _ := path.Match(starless, ".env"); matched {
		return ".env"
	}
	if i := slices.IndexFunc(names, func(name string) bool { return IsFile(name, "") }); i >= 0 {
		return names[i]
	}
	return ""
}

// IsVariable reports whether a variable or a setting may hold a secret, by its name. Beyond the names of secrets, it
// counts those of values that often have one inside, as DATABASE_URL has.
func IsVariable(name string) bool {
	name = strings.ToLower(name)
	later := strings.Split(name, "_")[1:]
	isAddress := len(later) > 0 && word.Listed("dsn url uri", later[len(later)-1])
	return hookkit.IsSecretName(name) || isAddress || slices.Contains(later, "key") || strings.Contains(name, "private")
}
