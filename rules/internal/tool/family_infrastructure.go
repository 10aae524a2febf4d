package tool

import (
	"cmp"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

const terraformOpaque = "-var= -var-file= -target= -out= -state= -auto-approve -destroy -force -no-color"

// infrastructureFamily has the programs that build and tear down infrastructure from code.
var infrastructureFamily = family{rules: infrastructureRules, tools: []Tool{
	{
		Names: "terraform tofu", Options: "-chdir=", Opaque: terraformOpaque, Inert: "-h -dry-run",
		Syntax: getopt.SingleDash, Values: []Value{{"-chdir", effect.Look}}, Dangers: terraformDangers,
		Queries: usual + " -v -version", HelpAfter: []string{"*"},
		Allows: "TOOL fmt -check", Asks: "TOOL output -json", Blocks: "TOOL apply -destroy",
		Subcommands: []Tool{
			{
				Verbs: []string{"state|workspace list|show", "show"}, Options: "-no-color",
				Takes: files, Effect: effect.Look,
			},
			{Verbs: []string{"version|validate|providers|graph"}, Options: "-json -no-color", Takes: nothing},
			// With a name or -json, output prints sensitive values.
			{Verbs: []string{"output"}, Options: "-no-color", Takes: nothing},
			{
				Verbs: []string{"fmt"}, Options: "-check -diff -recursive -no-color", Needs: "-check",
				Takes: files, Effect: effect.Look, Does: onlyChecksFormat,
			},
		},
	},
	{
		Names: "terragrunt", Inert: "-h -dry-run", Syntax: getopt.SingleDash, Dangers: terraformDangers,
		Opaque: terraformOpaque + " -working-dir= -terragrunt-working-dir= -log-level= -all -non-interactive",
		Blocks: "TOOL run --all -- apply -destroy", Passes: "TOOL run --all -- plan -destroy",
	},
	{
		Names: "pulumi", Opaque: "-C|--cwd= -s|--stack= -f|--force -y|--yes --non-interactive",
		Inert: "--preview-only -h", Queries: usual, Blocks: "TOOL -s prod down",
		Dangers: []Danger{
			{Rule: "iac.destroy", Lines: []string{"destroy|down|dn"}},
			{Rule: "iac.delete-state", Lines: []string{"stack rm --force", "state delete|remove|rm"}},
		},
	},
	{
		Names: "cdk aws-cdk cdktf sam serverless sls sst azd", Inert: "-h", Blocks: "TOOL destroy",
		Opaque:  "--profile= -a|--app= -c|--context= -s|--stage= -r|--region= -f|--force --all -v|--verbose --debug",
		Dangers: []Danger{{Rule: "iac.destroy", Lines: []string{"destroy|delete|remove|down"}}},
	},
	{
		Names: "ansible", Inert: "-C|--check --list-hosts", Runs: runsAdHoc, Queries: usual,
		Opaque: `-m|--module-name= -a|--args= -i|--inventory= -u|--user= -l|--limit= -e|--extra-vars= -f|--forks=
			-b|--become -k -K -o -v`,
		Blocks: "TOOL all -a 'rm -rf /'", Passes: "TOOL all -m debug -a 'rm -rf /'",
	},
}}

var terraformDangers = []Danger{
	{Rule: "iac.destroy", Lines: []string{
		"destroy|destroy-all", "apply -destroy", "run-all|run destroy", "stack run destroy",
		"run-all|run apply -destroy", "run apply ... *-destroy", // after "--" the option is an operand
	}},
	{Rule: "iac.delete-state", Lines: []string{
		"workspace delete -force", "state rm", "run state rm", "state push -force",
	}},
}

func onlyChecksFormat(u *Use) error {
	return cmp.Or(doubtIf(len(u.Values("-check")) > 0, "with -check turned off, fmt writes"), optionsFirst(u))
}

func runsAdHoc(u *Use, p sh.Process) {
	module := strings.TrimPrefix(cmp.Or(u.Text("-m"), "command"), "ansible.builtin.")
	if code, ok := u.Last("-a"); ok && len(u.Operands) > 0 && word.Listed("shell command raw", module) {
		onHost(p, u.Operands[0], []Word{code})
	}
}

var infrastructureRules = []Rule{
	{
		ID:      "iac.destroy",
		Reason:  "This tears down real infrastructure, with its databases and buckets.",
		Advice:  "Show the user the plan, and let them apply it",
		Instead: "terraform plan -destroy",
		Block: []string{
			"terraform destroy", "tofu -chdir=prod apply -destroy", "terragrunt run-all destroy",
			"pulumi destroy --yes", "npx cdk destroy --all",
		},
		Pass: []string{"terraform apply", "terraform destroy -help", "pulumi destroy --preview-only"},
	},
	{
		ID:      "iac.delete-state",
		Reason:  "This deletes the record of resources that still exist, so nothing manages them any more.",
		Advice:  "Leave it to the user, or use a removed block, which a plan shows. To see what is recorded",
		Instead: "terraform state list",
		Block: []string{
			"terraform workspace delete -force prod", "pulumi stack rm --force prod", "tofu state rm a.b",
		},
		Pass: []string{"terraform workspace delete old", "terraform state rm -dry-run a.b"},
	},
}
