package tool

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

const hostingOpaque = "-a|--app= -P|--project= -y|--yes -f|--force"

// hostedFamily has the clients of hosted services. One needs a description only for what
// its words do not say: see [Use.deletesResource].
var hostedFamily = family{tools: []Tool{
	{
		Names: `fly flyctl doctl hcloud wrangler firebase eksctl neonctl neon turso pscale netlify ntl render koyeb scw
			civo oci exo openstack ibmcloud atlas upstash databricks snow influx confluent dokku cf hf`,
		Hosted: true, Opaque: hostingOpaque + " -C|--command=", Inert: "-h", Runs: runsHostedShell,
		Dangers: hostingDangers, Blocks: "TOOL apps destroy shop", Passes: "TOOL apps list",
		Reveals: hostingSecrets, Secrets: "login -p=", Does: queriesHosted,
	},
	{
		Names: "heroku", Hosted: true, Opaque: hostingOpaque + " -r|--remote=", Inert: "-h", Dangers: hostingDangers,
		Blocks: "TOOL run -a shop 'rm -rf /'", Reveals: hostingSecrets, Does: queriesHosted,
		Subcommands: []Tool{{
			Verbs: []string{"run|run:detached"}, Opaque: "-s|--size= -e|--env= -x|--exit-code", Syntax: getopt.InOrder,
			Runs: func(u *Use, p sh.Process) { onHost(p, u.Program, u.Operands) },
		}},
	},
	{
		Names: "railway", Hosted: true, Opaque: hostingOpaque + " -s|--service= -e|--environment=", Inert: "-h",
		Subcommands: []Tool{{Verbs: []string{"run|local"}, Wraps: &plain}}, Dangers: hostingDangers,
		Runs: runsHostedShell, Blocks: "TOOL run -s web rm -rf ~",
	},
	{
		Names: "vercel vc", Secrets: "-t=",
		Hosted: true, Inert: "-h", Blocks: "TOOL env pull .env", Passes: "TOOL env rm KEY",
		Opaque: "-t|--token= -S|--scope= --environment= --git-branch= -y|--yes -s|--safe",
		Subcommands: []Tool{
			{Verbs: []string{"env pull"}, Does: func(u *Use) error { return u.pulls(u.Operands, ".env.local") }},
			{
				Verbs:   []string{"remove|rm"},
				Dangers: []Danger{{"cloud.delete-instance", []string{"* !--safe"}, namesProject}},
			},
		},
	},
	{
		Names: "eas", Hosted: true, Opaque: "--path= --environment=", Inert: "-h", Blocks: "TOOL env:pull --path .env",
		Subcommands: []Tool{{
			Verbs: []string{"env:pull"}, Does: func(u *Use) error { return u.pulls(u.Values("--path"), ".env.local") },
		}},
	},
	{
		Names: "dotenv-vault", Opaque: "-m|--dotenvMe= -y|--yes", Inert: "-h", Blocks: "TOOL pull production",
		Subcommands: []Tool{{Verbs: []string{"pull"}, Does: pullsFromVault}},
	},
}}

// hostingDangers are the deletes that name no whole resource.
var hostingDangers = []Danger{
	{Rule: "cloud.delete-storage", Lines: []string{"r2 bucket|object delete", "kv namespace delete"}},
	{Rule: "cloud.delete-database", Lines: []string{"branch|branches delete ... main|master|prod|production"}},
	{Rule: "cloud.delete-instance", Lines: []string{"destroy", "delete ."}},
}

var hostingSecrets = []Danger{
	{Lines: []string{"auth:token", "auth token"}}, {Lines: []string{"config:get"}, When: namesSecret},
}

// namesProject tells a project's name from a deployment's URL or id.
func namesProject(u *Use) bool {
	return slices.ContainsFunc(u.Operands, func(w Word) bool {
		return w.Known() && !strings.Contains(w.Text, ".") && !strings.HasPrefix(w.Text, "dpl_")
	})
}

// pulls notes that a service's variables replace a file. One that Vercel wrote is only refreshed.
func (u *Use) pulls(named []Word, fallback string) error {
	file := word.Literal(fallback)
	if len(named) > 0 {
		file = named[0]
	}
	if full := u.Path(file); u.Is("vercel vc") && full.Exact() && u.Remote == nil {
		text, _ := u.Script.Places.Facts.ReadFile(full.Text)
		if strings.HasPrefix(string(text), "# Created by Vercel CLI") {
			return nil
		}
	}
	u.add(effect.Overwrite, file)
	return nil
}

func pullsFromVault(u *Use) error {
	environment := cmp.Or(u.Operand(0), "development")
	return u.pulls(u.After(1), strings.TrimSuffix(".env."+environment, ".development"))
}
