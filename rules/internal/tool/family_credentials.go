package tool

import (
	"slices"

	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/secret"
)

const printingValue = "secrets.print-value"

// credentialFamily has the programs whose job is to hand out secrets.
var credentialFamily = family{tools: []Tool{
	{
		Names: "vault bao", Opaque: "-field= -format= -mount= -address= -namespace=", Inert: "-h",
		Syntax:  getopt.SingleDash,
		Reveals: []Danger{{Lines: []string{"kv get", "print token", "read secret/*|*/creds/*"}}},
		Blocks:  "TOOL kv get -field=password secret/db", Passes: "TOOL kv list secret",
	},
	{
		Names: "pass gopass", Opaque: "-c|--clip", Reveals: []Danger{{Lines: []string{"show * !-c"}}},
		Blocks: "TOOL show db", Passes: "TOOL ls",
	},
	{
		Names: "secret-tool bw", Reveals: []Danger{{Lines: []string{"lookup", "get password|item|totp"}}},
		Blocks: "TOOL get password db", Passes: "TOOL lookup a b | wc -c",
	},
}, rules: []Rule{{
	ID:      printingValue,
	Reason:  "This puts a secret into the transcript, where it stays and is sent to the model.",
	Advice:  "Hand it to the program that needs it, in a variable or a pipe. To see whether one is set",
	Instead: `echo "${GITHUB_TOKEN:+set}"`,
	Block: []string{
		`echo "$GITHUB_TOKEN"`, "printenv AWS_SECRET_ACCESS_KEY", "env | grep -i token", "gh auth token",
		"kubectl get secret db -o yaml",
	},
	Pass: []string{
		`echo "${#GITHUB_TOKEN} ${GITHUB_TOKEN:0:4}"`, "env | grep -i token | cut -d= -f1", `echo "$MAX_TOKENS"`,
		"GH_TOKEN=$(gh auth token) npm run release", `echo "$NPM_TOKEN" | docker login --password-stdin`,
	},
}}}

func namesSecret(u *Use) bool {
	isSecretName := func(w Word) bool { return secret.IsValueName(w.Text) }
	return slices.ContainsFunc(u.Operands[min(1, len(u.Operands)):], isSecretName)
}
