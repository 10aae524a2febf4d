package tool

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/secret"
	"example.com/hookkit/rules/internal/word"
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

// These say which command lines of other families' tools print a secret.
var (
	forgeSecrets = []Danger{{Lines: []string{"auth token", "auth status -t|--show-token"}}}
	awsSecrets   = []Danger{
		{Lines: []string{"configure get"}, When: namesSecret},
		{When: queriesSecret, Lines: []string{
			"configure export-credentials", "ecr|ecr-public get-login-password", "secretsmanager get-secret-value",
			"sts get-session-token|assume-role", "ssm get-parameter* --with-decryption", "iam create-access-key",
			"eks get-token", "codeartifact get-authorization-token", "rds generate-db-auth-token",
		}},
	}
	gcloudSecrets = []Danger{{Lines: []string{
		"... print-access-token|print-identity-token", "... secrets versions access !--out-file",
	}}}
	azureSecrets = []Danger{{When: queriesSecret, Lines: []string{
		"account get-access-token", "keyvault secret show", "storage account keys list", "acr credential show",
	}}}
	hostingSecrets = []Danger{
		{Lines: []string{"auth:token", "auth token"}}, {Lines: []string{"config:get"}, When: namesSecret},
	}
	managerSecrets = []Danger{{Lines: []string{
		"read op://* !-o|--out-file", "item get --reveal", "secrets . !--only-names", "secrets get",
		"secrets download --no-file",
	}}}
	kubernetesSecrets = []Danger{{Lines: []string{"get"}, When: showsSecretData}, {Lines: []string{
		"config view --raw|--flatten !-o", "create token", "whoami -t",
	}}}
)

func namesSecret(u *Use) bool {
	isSecretName := func(w Word) bool { return secret.IsValueName(w.Text) }
	return slices.ContainsFunc(u.Operands[min(1, len(u.Operands)):], isSecretName)
}

func queriesSecret(u *Use) bool {
	return !selectsNoValue(u.Text("--query")) && u.Text("-o --output") != "none"
}

func showsSecretData(u *Use) bool {
	format, template, _ := strings.Cut(u.Text("-o"), "=")
	// The certificate beside a key is public, and a template that ranges over the data may print only the names.
	printsData := strings.Contains(template, ".data") && !strings.Contains(template, ".crt") &&
		(!strings.Contains(template, "range $") || strings.Count(template, "$v") > 1)
	return namesResourceKind(u.Operand(0), "secret") && (word.Listed("yaml json", format) || printsData)
}

// addReveals notes what the command's description says it prints.
func (u *Use) addReveals() {
	if u.tool.Reveals == nil {
		return
	}
	operands := slices.Concat(word.Literal(u.Verb).Fields(" "), u.Operands)
	if slices.ContainsFunc(u.tool.Reveals, func(lines Danger) bool { return u.matches(lines, operands) }) {
		u.list.Reveals = effect.Secret
	}
}

// inheritsSecret reports whether a variable is named as a secret, and the script did not give it its value.
func (u *Use) inheritsSecret(name Word) bool {
	return secret.HoldsValue(name.Text) && u.Exported(name.Text).Text == ""
}

func (u *Use) reachesTranscript() bool {
	isTerminal := func(r word.Redirect) bool {
		return r.Stdout && word.Listed("/dev/stderr /dev/fd/2 /dev/tty", r.File.Text)
	}
	isLeftAlone := !u.Diverted && !u.Captured
	return !u.Script.exact && (isLeftAlone || slices.ContainsFunc(u.Redirects, isTerminal))
}

func printsVariables(u *Use) error {
	if len(u.Operands) == 0 {
		u.list.Reveals = effect.Environment
	} else if u.Is("printenv") && slices.ContainsFunc(u.Operands, u.inheritsSecret) {
		u.list.Reveals = effect.Secret
	}
	if u.Is("env") {
		return nil
	}
	return namesVariables(u)
}

// A stream is what is known of the secrets in a command's output.
type stream struct {
	lines []Row
	// source names the secret for a message.
	source string
	// environment means that it lists variables, among which a search may find a secret.
	environment bool
}

// checkTranscript objects to a secret in output that nothing in the script takes.
func (u *Use) checkTranscript() {
	if !u.reachesTranscript() {
		return
	}
	if out := u.streamOf(u.list, 0); slices.ContainsFunc(out.lines, Row.Exposes) {
		u.harm(printingValue, "It shows "+out.source+".")
	}
}

// streamOf follows a command's output back to where it comes from.
func (u *Use) streamOf(effects effect.List, depth int) stream {
	switch {
	case effects.Reveals == effect.Secret:
		line := Row{Text: "name: " + standIn, Secret: standInSecret, Vague: true}
		return stream{lines: []Row{line}, source: "the output of " + u.Source}
	case effects.Reveals == effect.Environment:
		return stream{environment: true}
	case effects.Shown != nil:
		if u.Is("printf") && strings.Contains(u.Operand(0), "%.") {
			return stream{} // a precision cuts it short
		}
		return u.Script.streamIn(word.Join(" ", effects.Shown...), depth)
	case effects.Input != effect.Print || u.Stdin.Known() || u.Program.Text == "":
		return stream{}
	case slices.ContainsFunc(effects.Files, func(e effect.Effect) bool { return e.Kind == effect.Print }):
		return stream{} // it reads files, and leaves its input alone
	}
	in := u.Script.streamIn(u.Stdin, depth)
	if in.environment {
		if name := u.soughtSecret(); name != "" {
			in = stream{lines: []Row{settingOf(name)}, source: "the values of the variables that match " + name}
		}
	}
	if in.lines != nil {
		in.lines, _ = u.Sift(in.lines)
	}
	return in
}

func (s *Script) streamIn(text Word, depth int) (in stream) {
	const deepest = 16
	for _, hole := range text.Holes {
		var part stream
		switch {
		case hole.Secret != "":
			part = stream{lines: []Row{s.lineAround(text, hole)}, source: "$" + hole.Secret}
		case hole.Kind == word.Variables:
			part.environment = true
		case hole.Kind == word.Output && depth < deepest && !s.HalfExhausted():
			s.Spend(4)
			producer := s.Use(hole.From[0])
			part = producer.streamOf(producer.ownEffects(), depth+1)
		}
		if slices.ContainsFunc(part.lines, Row.Exposes) {
			in.lines, in.source = append(in.lines, part.lines...), part.source
		}
		in.environment = in.environment || part.environment
	}
	return in
}

// lineAround returns the line of a text in which a secret variable stands.
func (s *Script) lineAround(text Word, hole *word.Hole) Row {
	s.Spend(len(text.Text) / 64)
	before := strings.Join(strings.Split(text.Text, word.HoleMark)[:slices.Index(text.Holes, hole)+1], "")
	return Row{Text: before[strings.LastIndexByte(before, '\n')+1:] + standIn, Secret: standInSecret, Vague: true}
}
