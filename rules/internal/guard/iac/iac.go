// Package iac holds the rules that protect infrastructure that code manages.
package iac

import "example.com/hookkit/rules/internal/guard/rule"

var (
	terraform = rule.Tool{Names: "terraform tofu terragrunt", SingleDash: true, Options: "-var= -var-file= -target= -working-dir= -terragrunt-working-dir=", Harmless: "-help -h -dry-run"}
	pulumi    = rule.Tool{Names: "pulumi", Options: "-C|--cwd= -s|--stack=", Harmless: "--preview-only -h"}
	others    = rule.Tool{Names: "cdk aws-cdk cdktf sam serverless sls sst azd", Options: "--profile= -a|--app= -c|--context= -s|--stage= -r|--region=", Harmless: "-h"}
)

// Rules is the pack.
var Rules = []*rule.Rule{
	{
		ID:      "iac.destroy",
		Reason:  "This tears down real infrastructure, with its databases and buckets.",
		Advice:  "Show the user the plan, and let them apply it",
		Instead: "terraform plan -destroy",
		Uses: []rule.Use{
			{Tool: &terraform, Lines: "destroy|destroy-all\n apply -destroy\n run-all|run destroy\n run-all|run apply -destroy"},
			{Tool: &pulumi, Lines: "destroy|down|dn"},
			{Tool: &others, Lines: "destroy|delete|remove|down"},
		},
		Block: []string{"terraform destroy", "tofu -chdir=prod apply -destroy", "terragrunt run-all destroy", "pulumi destroy --yes", "npx cdk destroy --all"},
		Pass:  []string{"terraform apply", "terraform destroy -help", "pulumi destroy --preview-only"},
	},
	{
		ID:      "iac.delete-state",
		Reason:  "This deletes the record of resources that still exist, so nothing manages them any more.",
		Advice:  "Without force, the tool refuses a stack that is not empty",
		Instead: "terraform workspace delete old",
		Uses:    []rule.Use{{Tool: &terraform, Lines: "workspace delete -force"}, {Tool: &pulumi, Lines: "stack rm -f|--force"}},
		Block:   []string{"terraform workspace delete -force prod", "pulumi stack rm --force prod"},
		Pass:    []string{"terraform state list"},
	},
}
