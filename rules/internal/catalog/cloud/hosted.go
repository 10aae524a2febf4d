package cloud

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/catalog/database"
	"example.com/hookkit/rules/internal/catalog/service"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// runsHostedShell follows an ssh verb, which takes its command as an option, or ssh's own arguments after "--".
func runsHostedShell(u *tool.Use, p interp.Process) {
	if !slices.Contains(word.Texts(u.Operands), "ssh") {
		return
	}
	if code, ok := u.Last("--command"); ok {
		tool.OnHost(p, u.Program, []word.Word{code})
	} else if u.DashDash >= 0 {
		tool.OnHost(p, u.Program, word.ParseLeading("-D= -i= -L= -l= -o= -p= -R=", u.After(u.DashDash)).Operands)
	}
}

const hostingOpaque = "-a|--app= -P|--project= -y|--yes -f|--force --plain --json"

// Hosts has the clients of hosted services. One needs a description only for what
// its words do not say: see [GuessDeletion].
var Hosts = tool.Family{Tools: []tool.Tool{
	{
		Names: `fly flyctl doctl hcloud wrangler firebase eksctl neonctl neon turso pscale netlify ntl
			render koyeb scw civo oci exo openstack ibmcloud atlas upstash databricks snow influx
			confluent dokku cf hf`,
		Traits:  tool.Outward | tool.Hosted,
		Grammar: tool.Grammar{Inert: "-h", Opaque: hostingOpaque + " -C|--command="},
		Runs:    tool.Runs{Func: runsHostedShell}, Dangers: hostingDangers,
		Outside:  &deploysApp,
		Examples: tool.Examples{Blocks: "TOOL apps destroy shop", Passes: "TOOL apps list"},
	}, {
		Names: "heroku", Traits: tool.Outward | tool.Hosted,
		Grammar: tool.Grammar{Inert: "-h", Opaque: hostingOpaque + " -r|--remote="},
		Dangers: hostingDangers,
		Subcommands: []tool.Tool{{
			Verbs:   []string{"run|run:detached"},
			Grammar: tool.Grammar{Syntax: getopt.InOrder, Opaque: "-s|--size= -e|--env= -x|--exit-code"},
			Runs:    tool.Runs{Func: tool.RunsRemotely},
		}},
		Examples: tool.Examples{Blocks: "TOOL run -a shop 'rm -rf /'"},
	}, {
		Names: "railway", Traits: tool.Hosted,
		Grammar: tool.Grammar{Inert: "-h", Opaque: hostingOpaque + " -s|--service= -e|--environment="},
		Runs:    tool.Runs{Func: runsHostedShell}, Dangers: hostingDangers,
		Outside: &deploysApp,
		Subcommands: []tool.Tool{
			{Verbs: []string{"run|local"}, Runs: tool.Runs{As: tool.Argv}},
			{
				Verbs: []string{"variables|vars"}, Grammar: tool.Grammar{Opaque: "--set="},
				Dangers: []tool.Danger{{Rule: tool.PrintsSecret, Lines: []string{"!--set ."}}},
			},
		},
		Examples: tool.Examples{Blocks: "TOOL run -s web rm -rf ~"},
	}, {
		Names: "vercel vc", Traits: tool.Outward | tool.Hosted,
		Grammar: tool.Grammar{Inert: "-h",
			Opaque: "-t|--token= -S|--scope= --environment= --git-branch= -y|--yes -s|--safe --prod -v|--version"},
		Dangers: []tool.Danger{{Rule: tool.PrintsSecret, Lines: []string{"env pull /dev/stdout"}}},
		Outside: &tool.Outside{Deploys: []string{"--prod", "!--version ."}},
		Subcommands: []tool.Tool{
			{
				Verbs:   []string{"env pull"},
				Effects: tool.Effects{Func: func(u *tool.Use) error { return pulls(u, u.Operands, ".env.local") }},
			}, {
				Verbs: []string{"remove|rm"},
				Dangers: []tool.Danger{{
					Rule: "cloud.delete-instance", Lines: []string{"* !--safe"}, When: namesProject,
				}},
			},
		},
		Examples: tool.Examples{Blocks: "TOOL env pull .env", Passes: "TOOL env rm KEY"},
	}, {
		Names: "eas", Traits: tool.Hosted,
		Grammar: tool.Grammar{Inert: "-h", Opaque: "--path= --environment="},
		Subcommands: []tool.Tool{{
			Verbs:   []string{"env:pull"},
			Effects: tool.Effects{Func: func(u *tool.Use) error { return pulls(u, u.Values("--path"), ".env.local") }},
		}},
		Examples: tool.Examples{Blocks: "TOOL env:pull --path .env"},
	}, {
		Names: "dotenv-vault", Grammar: tool.Grammar{Inert: "-h", Opaque: "-m|--dotenvMe= -y|--yes"},
		Subcommands: []tool.Tool{{Verbs: []string{"pull"}, Effects: tool.Effects{Func: pullsFromVault}}},
		Examples:    tool.Examples{Blocks: "TOOL pull production"},
	}, {
		Names: "eb", Dangers: []tool.Danger{{Rule: tool.PrintsSecret, Lines: []string{"printenv"}}},
		Outside: &deploysApp,
	}, {
		Names: "stripe", Grammar: tool.Grammar{Opaque: "--list"},
		Dangers: []tool.Danger{{Rule: tool.PrintsSecret, Lines: []string{"config --list"}}},
	}, {
		// These only count as reaching out.
		Names:  "ftp surge gh-pages codecov coveralls chromatic apt-get dnf yum apk",
		Traits: tool.Outward,
	},
}}

var deploysApp = tool.Outside{
	Deploys: []string{"deploy|up", "pages|versions deploy"}, Changes: []string{"destroy"},
}

// hostingDangers are the deletes that name no whole resource, and the lines that print credentials.
var hostingDangers = []tool.Danger{
	{Rule: "db.destructive-query", When: database.QueriesHosted},
	{Rule: "cloud.delete-storage", Lines: []string{"r2 bucket|object delete", "kv namespace delete"}},
	{Rule: "cloud.delete-database", Lines: []string{"branch|branches delete ... main|master|prod|production"}},
	{Rule: "cloud.delete-instance", Lines: []string{"destroy", "delete ."}},
	{Rule: tool.PrintsSecret, Lines: []string{
		"auth:token", "auth token", "db|group tokens create", "connection-string",
		"config:show|config:export|pg:credentials:url|redis:credentials", "env:list --plain|--json",
		"functions:config:get|functions:secrets:access",
	}},
	{Rule: tool.PrintsSecret, When: showsSettings},
	{Rule: tool.PrintsSecret, Lines: []string{"config:get"}, When: namesSecret},
}

// showsSettings knows the verbs that mean something else to the other clients.
func showsSettings(u *tool.Use) bool {
	switch u.Operand(0) {
	case "config":
		return u.Is("heroku dokku")
	case "env":
		return u.Is("cf")
	case "cs":
		return u.Is("neon neonctl")
	}
	return false
}

// namesProject tells a project's name from a deployment's URL or id.
func namesProject(u *tool.Use) bool {
	return slices.ContainsFunc(u.Operands, func(w word.Word) bool {
		return w.Known() && !strings.Contains(w.Text, ".") && !strings.HasPrefix(w.Text, "dpl_")
	})
}

// pulls notes that a service's variables replace a file. One that Vercel wrote is only refreshed.
func pulls(u *tool.Use, named []word.Word, fallback string) error {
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
	u.Add(effect.Overwrite, file)
	return nil
}

func pullsFromVault(u *tool.Use) error {
	environment := cmp.Or(u.Operand(0), "development")
	return pulls(u, u.After(1), strings.TrimSuffix(".env."+environment, ".development"))
}

// GuessDeletion reads "resource, then a delete verb" in any program that may be a service's client.
// Where it surely is one, the verb may come first or be a mere "remove". Only a description
// that says that the words are something else, or that its dangers are all, is spared.
func GuessDeletion(u *tool.Use) {
	isClient := u.Tool.Is(tool.Hosted)
	if !isClient {
		// A second rule would undo a policy's leave for the one that the description names.
		knowsBetter := u.Tool.Is(tool.OwnDangers|tool.WritesNothing) || len(u.List.Harms) > 0
		if knowsBetter || !mayTakeVerbs(u) || strings.ContainsAny(u.Program.Text, "/.") {
			return
		}
		isClient = strings.HasSuffix(u.Name, "ctl") || strings.HasSuffix(u.Name, "cli")
	}
	deleted := service.DeletionIn(u.Words(), isClient)
	// A check's options are about what it makes for itself, as in pytest --drop-db.
	if isCheck := u.Form.Work.Kind == effect.Check; deleted.Verb == "" && !isCheck && !u.Tool.Is(tool.Hosted) {
		deleted = service.DeletionByOption(u.Name, u.Parsed)
	}
	isMeant := isClient || word.Listed(service.DestroyingVerbs, deleted.Verb)
	if rule := deleted.Rule(); rule != "" && isMeant && !u.Has("-h --dry-run --dryrun --local") {
		u.Report(tool.Danger{Rule: rule, When: database.OutsideTests})
	}
}

func mayTakeVerbs(u *tool.Use) bool {
	effects := &u.Form.Effects
	areWords := effects.Operands <= tool.Names || effects.Operands == tool.Unlisted
	passesThemOn := u.Wraps || u.Form.Runs.Tasks != nil || u.Tool.Is(tool.Installs) ||
		u.Tool.Is(tool.Interprets) && u.Tool.Runs.Func != nil
	return areWords && effects.Kind == effect.None && !passesThemOn
}

const terraformOpaque = "-var= -var-file= -target= -out= -state= -auto-approve -destroy -force -no-color"

// Infrastructure has the programs that build and tear down infrastructure from code.
var Infrastructure = tool.Family{Rules: infrastructureRules, Tools: []tool.Tool{
	{
		Names: "terraform tofu", Traits: tool.OwnDangers,
		Grammar: tool.Grammar{Syntax: getopt.SingleDash, Help: tool.Usual + " -v -version",
			HelpAfter: []string{"*"}, Inert: "-h -dry-run", Options: "-chdir=", Opaque: terraformOpaque},
		Effects: tool.Effects{Values: tool.Values{effect.Look: "-chdir"}}, Dangers: terraformDangers,
		Outside: &appliesPlan,
		Subcommands: []tool.Tool{
			{
				Verbs:   []string{"state|workspace list|show", "show"},
				Grammar: tool.Grammar{Options: "-no-color"},
				Effects: tool.Effects{Operands: tool.Files, Kind: effect.Look},
			}, {
				Verbs:   []string{"version|validate|providers|graph"},
				Grammar: tool.Grammar{Options: "-json -no-color"},
				Effects: tool.Effects{Operands: tool.NoOperands},
			}, {
				// With a name or -json, output prints sensitive values.
				Verbs: []string{"output"}, Grammar: tool.Grammar{Options: "-no-color"},
				Effects: tool.Effects{Operands: tool.NoOperands},
			}, {
				Verbs: []string{"fmt"}, Grammar: tool.Grammar{Options: "-check -diff -recursive -no-color"},
				Effects: tool.Effects{Operands: tool.Files, Kind: effect.Look, Requires: "-check",
					Func: onlyChecksFormat},
			},
		},
		Examples: tool.Examples{Blocks: "TOOL apply -destroy", Allows: "TOOL fmt -check", Asks: "TOOL output -json"},
	}, {
		Names: "terragrunt", Traits: tool.OwnDangers,
		Grammar: tool.Grammar{Syntax: getopt.SingleDash, Inert: "-h -dry-run",
			Opaque: terraformOpaque + " -working-dir= -terragrunt-working-dir= -log-level= -all -non-interactive"},
		Dangers:  terraformDangers,
		Outside:  &appliesPlan,
		Examples: tool.Examples{Blocks: "TOOL run --all -- apply -destroy", Passes: "TOOL run --all -- plan -destroy"},
	}, {
		Names: "pulumi",
		Grammar: tool.Grammar{Help: tool.Usual, Inert: "--preview-only -h",
			Opaque: "-C|--cwd= -s|--stack= -f|--force -y|--yes --non-interactive --show-secrets"},
		Dangers: []tool.Danger{
			{
				Rule: "iac.destroy", Lines: []string{"destroy|down|dn"},
				Remedies: []tool.Remedy{{Drop: "-y -f --skip-preview", Add: "--preview-only"}},
			},
			{Rule: "iac.delete-state", Lines: []string{"stack rm --force", "state delete|remove|rm"}},
			{Rule: tool.PrintsSecret, Lines: []string{"config|stack --show-secrets"}},
		},
		Outside:  &deploysApp,
		Examples: tool.Examples{Blocks: "TOOL -s prod down"},
	}, {
		Names: "cdk aws-cdk cdktf sam serverless sls sst azd", Traits: tool.Outward,
		Grammar: tool.Grammar{Inert: "-h",
			Opaque: `--profile= -a|--app= -c|--context= -s|--stage= -r|--region= -f|--force --all
				-v|--verbose --debug`},
		Dangers: []tool.Danger{{Rule: "iac.destroy", Lines: []string{"destroy|delete|remove|down"}}},
		Outside: &deploysApp,
	}, {
		Names: "ansible", Traits: tool.Outward,
		Grammar: tool.Grammar{Help: tool.Usual, Inert: "-C|--check --list-hosts",
			Opaque: `-m|--module-name= -a|--args= -i|--inventory= -u|--user= -l|--limit= -e|--extra-vars=
				-f|--forks= -b|--become -k -K -o -v`},
		Runs:     tool.Runs{Func: runsAdHoc},
		Examples: tool.Examples{Blocks: "TOOL all -a 'rm -rf /'", Passes: "TOOL all -m debug -a 'rm -rf /'"},
	}, {
		Names: "ansible-playbook", Traits: tool.Outward,
		Grammar: tool.Grammar{Opaque: "-C|--check --syntax-check --list-tasks --list-hosts"},
		Outside: &tool.Outside{Deploys: []string{"!--check|--syntax-check|--list-tasks|--list-hosts"}},
	},
	{Names: "kamal", Outside: &deploysApp},
}}

var appliesPlan = tool.Outside{
	Deploys: []string{"apply", "run-all|run apply"}, Changes: []string{"destroy"},
}

var terraformDangers = []tool.Danger{
	{
		Rule: "iac.destroy",
		Lines: []string{
			"destroy|destroy-all", "apply -destroy", "run-all|run destroy", "stack run destroy",
			"run-all|run apply -destroy",
			// after "--" the option is an operand
			"run apply ... *-destroy",
		},
		Remedies: []tool.Remedy{{Drop: "-auto-approve -destroy", From: "destroy apply", To: "plan -destroy"}},
	},
	{Rule: "iac.delete-state", Lines: []string{
		"workspace delete -force", "state rm", "run state rm", "state push -force",
	}},
}

func onlyChecksFormat(u *tool.Use) error {
	return cmp.Or(tool.DoubtIf(len(u.Values("-check")) > 0, "with -check turned off, fmt writes"), tool.OptionsFirst(u))
}

func runsAdHoc(u *tool.Use, p interp.Process) {
	module := strings.TrimPrefix(cmp.Or(u.Text("-m"), "command"), "ansible.builtin.")
	if code, ok := u.Last("-a"); ok && len(u.Operands) > 0 && word.Listed("shell command raw", module) {
		tool.OnHost(p, u.Operands[0], []word.Word{code})
	}
}

var infrastructureRules = []tool.Rule{
	{
		ID: "iac.destroy", Reason: "This tears down real infrastructure, with its databases and buckets.",
		Advice: "Show the user the plan, and let them apply it", Instead: "terraform plan -destroy",
		Block: []string{
			"terraform destroy", "tofu -chdir=prod apply -destroy", "terragrunt run-all destroy",
			"pulumi destroy --yes", "npx cdk destroy --all",
		},
		Pass: []string{"terraform apply", "terraform destroy -help", "pulumi destroy --preview-only"},
	}, {
		ID:      "iac.delete-state",
		Reason:  "This deletes the record of resources that still exist, so nothing manages them any more.",
		Advice:  "Leave it to the user, or use a removed block, which a plan shows. To see what is recorded",
		Instead: "terraform state list",
		Block: []string{
			"terraform workspace delete -force prod", "pulumi stack rm --force prod", "tofu state rm a.b",
		},
		Pass:     []string{"terraform workspace delete old", "terraform state rm -dry-run a.b"},
		Remedies: []tool.Remedy{{Drop: "-force --force"}},
	},
}
