package secret

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/host/wordlist"
)

const (
	credentialFiles = `.netrc _netrc .git-credentials .pgpass .my.cnf .pypirc .vault-token
		.credentials.json credentials.json credentials.tfrc.json
		application_default_credentials.json master.key .htpasswd .s3cfg .boto .dev.vars key4.db`
	secretDirs     = ".ssh .aws .gnupg .kube .docker .azure .password-store"
	keyExtensions  = ".key .p12 .pfx .p8 .ppk .jks .keystore .kdbx"
	publicPEMWords = `cert certs certificate crt ca cacert chain fullchain bundle pub
		public pubkey csr dhparam root`
	publicExtensions = ".pub .crt .cer .md .ts .js .mjs .py .go .rs .rb .sh .example"
	exampleWords     = "example examples sample template tmpl tpl dist defaults schema"
)

// credentialPaths are secret wherever they lie, with all that is below them.
var credentialPaths = []string{
	"/.aws/credentials", "/.aws/sso/cache", "/.aws/cli/cache", "/.docker/config.json",
	"/.kube/config", "/.config/gh/hosts.yml", "/github cli/hosts.yml", "/glab-cli/config.yml",
	"/gcloud/credentials.db", "/gcloud/access_tokens.db", "/gcloud/legacy_credentials",
	"/.azure/msal_token_cache.json", "/.azure/accesstokens.json", "/.gnupg/private-keys-v1.d",
	"/.gnupg/secring.gpg", "/.cargo/credentials", "/.gem/credentials", "/rclone/rclone.conf",
	"/.config/sops/age", "/roaming/sops/age", "/application support/sops/age", "/.password-store",
	"/library/keychains", "/etc/shadow", "/etc/gshadow", "/windows/system32/config/sam",
	"/appdata/roaming/microsoft/credentials", "/appdata/local/microsoft/credentials",
	"/.codex/auth.json", "/.gemini/oauth_creds.json", "/.gemini/mcp-oauth-tokens.json",
	"/.gemini/gemini-credentials.json", "/share/opencode/auth.json", "/opencode/mcp-auth.json",
	// These lie in ~/.config or ~/.local/share, and on macOS in ~/Library.
	"/com.vercel.cli/auth.json", "/preferences/netlify/config.json", "/.config/netlify/config.json",
	"/doctl/config.yaml", "/.wrangler/config", "/pypoetry/auth.toml", "/helm/registry/config.json",
	"/.config/ngrok/ngrok.yml", "/application support/ngrok/ngrok.yml",
	"/github-copilot/apps.json", "/configstore/firebase-tools.json",
	"/chrome/default/login data", "/chrome/default/cookies", "/google-chrome/default/login data",
	"/google-chrome/default/cookies",
}

// IsFile reports whether a path names a secret. Home is where a personal .npmrc lies.
func IsFile(name, home string) bool {
	personal := path.Dir(name) == home
	name = strings.ToLower(name)
	base := path.Base(name)
	words := strings.FieldsFunc(base, func(r rune) bool { return strings.ContainsRune(".-_", r) })
	has := func(list string) bool { return anyListed(list, words) }
	extension := path.Ext(base)
	switch {
	case wordlist.Has(publicExtensions, extension) || has(exampleWords):
		return false
	case base == ".env", strings.HasPrefix(base, ".env."), strings.HasPrefix(base, ".env-"),
		extension == ".env" && base != "go.env":
		return true
	case strings.Contains(base+".", ".tfstate."):
		return extension != ".info" && extension != ".d" // the lock, and the folder of workspaces
	case extension == ".pem":
		isKey := has("key private privkey priv") && !has("pub public")
		return isKey || !has(publicPEMWords)
	case wordlist.Has(keyExtensions, extension):
		return !has("pub public")
	case len(words) > 1 && words[0] == "id" && wordlist.Has("rsa dsa ecdsa ed25519", words[1]),
		strings.HasPrefix(base, "ssh_host_"):
		return true
	case path.Base(path.Dir(name)) == ".ssh":
		return !has("config known authorized allowed")
	case extension == ".json" &&
		containsListed("service-account serviceaccount service_account", base):
		return true
	}
	isPersonalNpmrc := personal && base == ".npmrc"
	return wordlist.Has(credentialFiles, base) || isPersonalNpmrc || holdsCredentialPath(name)
}

func holdsCredentialPath(name string) bool {
	return slices.ContainsFunc(credentialPaths, func(stored string) bool {
		_, rest, found := strings.Cut(name, stored)
		return found && (rest == "" || rest[0] == '/' || rest[0] == '.')
	})
}

// IsDir reports whether a path names a folder that exists to hold secrets.
func IsDir(name string) bool {
	return wordlist.Has(secretDirs, strings.ToLower(path.Base(name))) ||
		strings.HasSuffix(name, "/.config/gcloud") || strings.HasSuffix(name, "/.config/gh")
}

// IsSuspect reports whether a path suggests secrets, so that it is for the content to tell.
func IsSuspect(name string) bool {
	const (
		names = `.envrc .envrc.local .envrc.private .mcp.json mcp.json .npmrc .yarnrc.yml auth.json
			local.settings.json claude_desktop_config.json .flaskenv kubeconfig`
		words = `secret secrets token tokens credential credentials creds password passwords apikey
			apikeys keys keystore adminsdk sa gcp gcloud`
		formats = ".json .yml .yaml .toml .ini .cfg .conf .txt .properties .xml .csv .local"
	)
	folder, base := path.Split(strings.ToLower(name))
	parts, extension := wordsOf(base), path.Ext(strings.TrimPrefix(base, "."))
	stem := strings.TrimSuffix(base, extension)
	switch {
	case anyListed(exampleWords, parts), extension == ".md":
		return false
	case wordlist.Has(names, base), wordlist.Has("secrets .secrets", stem), extension == ".tfvars":
		return true
	case extension != "" && !wordlist.Has(formats, extension):
		return false
	}
	// Google Cloud names a service account's key after the project and the key's id.
	id := stem[strings.LastIndexByte(stem, '-')+1:]
	isAccountKey := extension == ".json" && len(id) == 12 && strings.Trim(id, hexDigits) == ""
	endsInKey := len(parts) > 1 && parts[len(parts)-2] == "key"
	return anyListed(words, parts) || endsInKey || isAccountKey ||
		containsListed("/secrets/ /.secrets/", folder)
}

// IsForDevelopment reports whether a .env file's name says that it holds what a team shares for
// development.
func IsForDevelopment(name string) bool {
	return wordlist.Has(".development .dev .test .testing .ci .e2e", path.Ext(name))
}

// IsEnvFile reports whether a secret's name is that of a file of NAME=value lines.
func IsEnvFile(name string) bool {
	base := strings.ToLower(path.Base(name))
	isDotEnv := strings.HasPrefix(base, ".env") && !strings.HasPrefix(base, ".envrc")
	return isDotEnv || path.Ext(base) == ".env" || base == ".dev.vars"
}
