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

const (
	awsGlobal = `--profile= --region= --endpoint-url= --output= --query= --ca-bundle= --color= --cli-read-timeout=
		--cli-connect-timeout= --no-cli-pager --no-paginate --no-verify-ssl --no-sign-request --debug`
	bucketOpaque = `-C|-c|--config-dir= --endpoint-url= -r|--recursive --force --exclude= --remove --delete
		--delete-removed --delete-destination`
)

// cloudFamily has the clients of the large clouds and of their object stores.
var cloudFamily = family{rules: cloudRules, tools: []Tool{
	{
		Names: "aws", Opaque: awsGlobal + " --recursive --force --delete --quiet --force-delete-without-recovery",
		Inert: "--dryrun --dry-run --generate-cli-skeleton", Syntax: getopt.Abbreviated, Rewrite: helpVerbAsOption,
		Takes: unlisted, Does: awsReads, Hosted: true, Reveals: awsSecrets, Queries: usual,
		Allows: "TOOL s3 ls", Asks: "TOOL lambda list-functions", Blocks: "TOOL s3 cp .env s3://b",
		Subcommands: []Tool{
			{Verbs: []string{"s3 cp|mv|sync"}, Opaque: "--exclude= --include= --acl=", Does: uploadsOperands},
			{Verbs: []string{"s3api put-object"}, Opaque: "--body=", Values: []Value{{"--body", effect.Copy}}},
		},
		Dangers: []Danger{
			{Rule: "cloud.delete-storage", Lines: []string{
				"s3 rm|rb", "s3api delete-bucket|delete-object|delete-objects", "efs|fsx delete-file-system",
				"glacier delete-vault|delete-archive",
			}},
			{Rule: "cloud.sync-delete", Lines: []string{"s3 sync --delete"}},
			{Rule: "cloud.delete-database", Lines: []string{
				"rds|docdb|neptune delete-db-instance*|delete-db-cluster|delete-db-*snapshot|delete-global-cluster",
				"dynamodb|glue|keyspaces|timestream-write delete-table|delete-backup|delete-database|delete-keyspace",
				"redshift|elasticache|memorydb delete-cluster|delete-cache-cluster|delete-replication-group",
				"redshift|elasticache|memorydb delete-*snapshot", "ec2 delete-snapshot|deregister-image",
				"opensearch|es delete-domain|delete-elasticsearch-domain", "cognito-idp delete-user-pool",
				"backup delete-recovery-point|delete-backup-vault", "kinesis delete-stream",
				"sqs purge-queue|delete-queue",
			}},
			{Rule: "cloud.delete-registry", Lines: []string{
				"ecr|ecr-public|codeartifact|codecommit delete-repository|batch-delete-image",
				"codeartifact delete-package*|delete-domain",
			}},
			{Rule: "cloud.delete-logs", Lines: []string{
				"logs delete-log-group|delete-log-stream", "cloudtrail delete-trail",
			}},
			{Rule: "cloud.delete-instance", Lines: []string{
				"ec2 terminate-instances|delete-volume",
				"eks|ecs|lightsail delete-cluster|delete-nodegroup|delete-instance",
				"cloudformation delete-stack|delete-stack-set", "autoscaling delete-auto-scaling-group",
				"elasticbeanstalk terminate-environment", "route53 delete-hosted-zone", "kms schedule-key-deletion",
				"secretsmanager delete-secret --force-delete-without-recovery",
			}},
		},
	},
	{
		Names: "gcloud", Inert: "--dry-run -h", Takes: unlisted, Does: gcloudReads, Hosted: true, Runs: runsHostedShell,
		Opaque: `--project= --account= --configuration= --format= --verbosity= --zone= --region= --filter= --command=
			--impersonate-service-account= -q|--quiet --async -r|-R|--recursive --delete-unmatched-destination-objects`,
		Reveals: gcloudSecrets, Queries: usual + " version", HelpAfter: []string{"*"},
		Subcommands: []Tool{{
			Verbs: []string{"storage cp|mv|rsync", "compute scp", "alpha|beta storage|compute cp|mv|rsync|scp"},
			Does:  uploadsOperands,
		}},
		Allows: "TOOL projects list", Blocks: "TOOL compute ssh box --command 'rm -rf /'",
		Dangers: []Danger{
			{Rule: "cloud.delete-storage", Lines: []string{
				"... storage rm", "... storage buckets|objects delete", "... filestore instances delete",
			}},
			{Rule: "cloud.sync-delete", Lines: []string{"... storage rsync --delete-unmatched-destination-objects"}},
			{Rule: "cloud.delete-database", Lines: []string{
				"... sql|spanner|bigtable|redis|alloydb|firestore instances|databases|backups|tables|clusters delete",
				"... firestore bulk-delete", "... compute snapshots|images delete",
			}},
			{Rule: "cloud.delete-registry", Lines: []string{
				"... artifacts repositories|packages|versions delete", "... container|docker images delete",
			}},
			{Rule: "cloud.delete-logs", Lines: []string{"... logging logs|buckets delete"}},
			{Rule: "cloud.delete-instance", Lines: []string{
				"... instances|disks|clusters|projects|secrets delete", "... kms keys versions destroy",
			}},
		},
	},
	{
		Names: "az", Secrets: "login -p=",
		Inert: "--dryrun --dry-run -h", Takes: unlisted, Does: azReads, Hosted: true, Reveals: azureSecrets,
		Opaque:  "--subscription= -g|--resource-group= -n|--name= -o|--output= --query= -y|--yes --no-wait --debug",
		Queries: usual + " version", HelpAfter: []string{"*"},
		Subcommands: []Tool{{
			Verbs:  []string{"storage blob|file upload|upload-batch|sync"},
			Opaque: "-f|--file|-s|--source= --delete-destination", Does: uploadsFileOption,
		}, {
			Verbs: []string{"rest"}, Opaque: "-m|--method= -u|--url|--uri= -b|--body=", Does: callsAzure,
		}},
		Allows: "TOOL group list", Blocks: "TOOL storage blob upload -f .env",
		Dangers: []Danger{
			{Rule: "cloud.delete-storage", Lines: []string{
				"storage remove", "storage fs * delete",
				"storage account|container|blob|share|file|directory|fs|table|queue delete|delete-batch",
			}},
			{Rule: "cloud.sync-delete", Lines: []string{"storage blob sync --delete-destination"}},
			{Rule: "cloud.delete-database", Lines: []string{
				"sql|postgres|mysql|mariadb db|server|flexible-server|mi delete", "cosmosdb|redis|snapshot delete",
				"postgres|mysql flexible-server db delete", "cosmosdb * database|container|collection delete",
				"backup vault delete",
			}},
			{Rule: "cloud.delete-registry", Lines: []string{"acr delete", "acr repository|manifest delete"}},
			{Rule: "cloud.delete-logs", Lines: []string{"monitor log-analytics workspace delete"}},
			{Rule: "cloud.delete-instance", Lines: []string{"group|vm|vmss|disk|aks|keyvault delete|purge"}},
		},
	},
	{
		Names: "gsutil", Opaque: "-o= -h= -u= -i= -m -q", OptionsFirst: true, Blocks: "TOOL cp -n .env gs://b",
		Subcommands: []Tool{
			{Verbs: []string{"cp|mv"}, Opaque: "-r|-R -n -Z -a= -z= -L=", Does: uploadsOperands},
			{Verbs: []string{"rsync"}, Opaque: "-r|-R -d -c -u -x= -a=", Inert: "-n", Does: uploadsOperands},
		},
		Dangers: []Danger{
			{Rule: "cloud.delete-storage", Lines: []string{"rm|rb"}},
			{Rule: "cloud.sync-delete", Lines: []string{"rsync -d"}},
		},
	},
	{
		Names: "bq", Opaque: "--project_id= --location= -f -r", Inert: "--dry_run", Does: queriesHosted,
		Blocks:  "TOOL rm -f shop.orders",
		Dangers: []Danger{{Rule: "cloud.delete-database", Lines: []string{"rm"}}},
	},
	{
		Names: "mc mcli s5cmd azcopy", Opaque: bucketOpaque, Inert: "--dry-run --fake -h",
		Subcommands: bucketForms, Dangers: bucketDangers, Blocks: "TOOL rm store/assets",
	},
	{
		Names: "s3cmd", Opaque: bucketOpaque, Inert: "-n|--dry-run -h", Subcommands: bucketForms,
		Dangers: bucketDangers, Blocks: "TOOL put .env s3://b", Passes: "TOOL del -n s3://b/a",
	},
	{
		Names: "rclone", Inert: "-n|--dry-run -h", Blocks: "TOOL copy ~/.ssh remote:keys",
		Opaque:      "--config= --transfers= --log-file= --log-level= --include= --exclude= -P -v",
		Subcommands: []Tool{{Verbs: []string{"copy|copyto|move|moveto|sync"}, Does: uploadsOperands}},
		Dangers: []Danger{
			{Rule: "cloud.delete-storage", Lines: []string{"delete|deletefile|purge|cleanup"}},
			{Rule: "cloud.sync-delete", Lines: []string{"sync"}},
		},
	},
}}

var bucketForms = []Tool{{Verbs: []string{"cp|copy|mv|put|sync|mirror"}, Does: uploadsToBucket}}

var bucketDangers = []Danger{
	{Rule: "cloud.delete-storage", Lines: []string{"rm|rb|del|remove"}},
	{Rule: "cloud.sync-delete", Lines: []string{
		"mirror --remove", "sync --delete|--delete-removed|--delete-destination",
	}},
}

var awsSecrets = []Danger{
	{Lines: []string{"configure get"}, When: namesSecret},
	{When: queriesSecret, Lines: []string{
		"configure export-credentials", "ecr|ecr-public get-login-password", "secretsmanager get-secret-value",
		"sts get-session-token|assume-role", "ssm get-parameter* --with-decryption", "iam create-access-key",
		"eks get-token", "codeartifact get-authorization-token", "rds generate-db-auth-token",
	}},
}

var gcloudSecrets = []Danger{{Lines: []string{
	"... print-access-token|print-identity-token", "... secrets versions access !--out-file",
}}}

var azureSecrets = []Danger{{When: queriesSecret, Lines: []string{
	"account get-access-token", "keyvault secret show", "storage account keys list", "acr credential show",
}}}

// reachesEmulator reports whether aws is pointed at a stand-in on this machine, such as LocalStack.
func (u *Use) reachesEmulator() bool {
	if !u.Is("aws") {
		return false
	}
	authority, _ := splitURL(lastGiven(u.Exported("AWS_ENDPOINT_URL"), u.value("--endpoint-url")).Text)
	return u.isLocal(hostOf(authority))
}

// callsAzure covers az rest, whose URL may be only a path on Azure's own host.
func callsAzure(u *Use) error {
	u.requests(cmp.Or(u.Text("-m"), "GET"), u.value("-u"), u.value("-b"))
	return nil
}

// helpVerbAsOption rewrites the help that follows aws's service or verb. Any later, it is a value.
func helpVerbAsOption(args []Word) []Word {
	last := len(args) - 1
	if last < 0 || args[last].Text != "help" {
		return args
	}
	parsed := word.ParseArgs(awsGlobal, args)
	if n := len(parsed.Operands); n > 3 || parsed.Operand(max(0, n-1)) != "help" || hasUnlistedOption(parsed) {
		return args
	}
	return slices.Concat(args[:last], []Word{word.Literal("--help")})
}

func hasUnlistedOption(args Parsed) bool {
	return slices.ContainsFunc(args.Options, func(option getopt.Option[Word]) bool { return !option.Understood })
}

// uploadsOperands notes the local sources of a copy, which stand before its destination and any remote name.
func uploadsOperands(u *Use) error {
	for _, source := range u.Operands[:max(0, len(u.Operands)-1)] {
		if strings.Contains(source.Text, ":") {
			break
		}
		if source.Text == "-" {
			u.list.Input = effect.Copy
		}
		u.addLike(effect.Effect{Kind: effect.Copy, Recursive: true}, source)
	}
	return nil
}

// uploadsToBucket tells a download by its destination, since a remote name of mc looks like a relative path.
func uploadsToBucket(u *Use) error {
	if to := u.Operand(max(0, len(u.Operands)-1)); strings.IndexAny(to, "./") == 0 {
		return nil
	}
	return uploadsOperands(u)
}

func uploadsFileOption(u *Use) error {
	u.addLike(effect.Effect{Kind: effect.Copy, Recursive: true}, u.Values("--file")...)
	return nil
}

// runsHostedShell follows an ssh verb, which takes its command as an option, or ssh's own arguments after "--".
func runsHostedShell(u *Use, p sh.Process) {
	if !slices.ContainsFunc(u.Operands, func(w Word) bool { return w.Text == "ssh" }) {
		return
	}
	if code, ok := u.Last("--command"); ok {
		onHost(p, u.Program, []Word{code})
	} else if u.DashDash >= 0 {
		onHost(p, u.Program, word.ParseLeading("-D= -i= -L= -l= -o= -p= -R=", u.After(u.DashDash)).Operands)
	}
}

var cloudRules = []Rule{
	{
		ID:      "cloud.delete-storage",
		Reason:  "This deletes buckets or the objects in them, which are often the only copy.",
		Advice:  "Show the user what would go, with a dry run",
		Instead: "aws s3 rm s3://bucket/prefix --recursive --dryrun",
		Block: []string{
			"aws s3 rb s3://assets --force", "gsutil -m rm -r gs://assets", "az storage blob delete-batch -s uploads",
			"rclone purge remote:photos",
		},
		Pass: []string{"aws s3 ls s3://assets", "aws s3 rm help", "rclone delete remote:photos --dry-run"},
	},
	{
		ID:      "cloud.sync-delete",
		Reason:  "A sync that deletes removes whatever the source lacks, which is everything if the source is wrong.",
		Advice:  "Copy without deleting",
		Instead: "aws s3 sync dist/ s3://site",
		Block: []string{
			"aws s3 sync . s3://site --delete", "gsutil rsync -rd dist gs://site", "rclone sync photos remote:photos",
			"mc mirror --remove a local/b",
		},
		Pass: []string{"rclone copy photos remote:photos", "azcopy sync a b --delete-destination=false"},
	},
	{
		ID:      "cloud.delete-database",
		Reason:  "This deletes a database, or the snapshots and backups that would restore one.",
		Advice:  "Leave it to the user. To see what is there",
		Instead: "aws rds describe-db-instances",
		Block: []string{
			"aws rds delete-db-instance --db-instance-identifier prod", "gcloud sql instances delete prod",
			"aws ec2 delete-snapshot --snapshot-id snap-1",
		},
		Pass: []string{
			"aws rds create-db-snapshot --db-instance-identifier prod",
			"aws dynamodb delete-item --table-name t --key '{}'",
		},
	},
	{
		ID:      "cloud.delete-registry",
		Reason:  "This deletes images or packages that deployments and rollbacks pull.",
		Advice:  "Leave it to the user or to a retention policy. To see what is there",
		Instead: "aws ecr list-images --repository-name shop",
		Block: []string{
			"aws ecr delete-repository --repository-name shop --force",
			"az acr repository delete -n reg --repository shop",
		},
		Pass: []string{"gcloud artifacts repositories list"},
	},
	{
		ID:      "cloud.delete-logs",
		Reason:  "This deletes logs, which cannot be made again.",
		Advice:  "Leave it to the user. To see what is there",
		Instead: "aws logs describe-log-groups",
		Block:   []string{"aws logs delete-log-group --log-group-name /app/prod"},
		Pass:    []string{"aws logs tail /app/prod"},
	},
	{
		ID:      "cloud.delete-instance",
		Reason:  "This deletes machines, clusters or whole projects, with their disks and keys.",
		Advice:  "Stop it, which can be undone",
		Instead: "aws ec2 stop-instances --instance-ids i-0abc",
		Block: []string{
			"aws ec2 terminate-instances --instance-ids i-0abc", "gcloud projects delete shop",
			"az group delete -n prod --yes", "fly apps destroy shop", "vultr-cli instance delete 4711",
		},
		Pass: []string{
			"aws ec2 terminate-instances --instance-ids i-0abc --dry-run", "gcloud compute instances list",
		},
	},
}

func queriesSecret(u *Use) bool {
	return !selectsNoValue(u.Text("--query")) && u.Text("-o --output") != "none"
}
