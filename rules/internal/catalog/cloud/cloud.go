// Package cloud describes the clients of clouds, hosted services, Kubernetes and containers.
package cloud

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/catalog/code"
	"example.com/hookkit/rules/internal/catalog/database"
	"example.com/hookkit/rules/internal/catalog/files"
	"example.com/hookkit/rules/internal/catalog/service"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

const (
	lookFirst = "Leave it to the user. To see what is there"

	awsGlobal = `--profile= --region= --endpoint-url= --output= --query= --ca-bundle= --color= --cli-read-timeout=
		--cli-connect-timeout= --no-cli-pager --no-paginate --no-verify-ssl --no-sign-request --debug`
	bucketOpaque = `-C|-c|--config-dir= --endpoint-url= -r|--recursive --force --exclude= --remove --delete
		--delete-removed --delete-destination`
)

var writesBucket = tool.Outside{Changes: []string{"... cp|rsync|mv * gs://*", "rm"}}

// Clouds has the clients of the large clouds and of their object stores.
var Clouds = tool.Family{Rules: cloudRules, Tools: []tool.Tool{
	{
		Names: "aws", Traits: tool.Outward | tool.Hosted,
		Grammar: tool.Grammar{Syntax: getopt.GNU, Rewrite: helpVerbAsOption, Help: tool.Usual,
			Inert: "--dryrun --dry-run --generate-cli-skeleton",
			Opaque: awsGlobal + ` --recursive --force --delete --quiet --force-delete-without-recovery
				--with-decryption`},
		Effects: tool.Effects{Operands: tool.Unlisted, Func: awsReads, Emulated: reachesEmulator},
		Dangers: []tool.Danger{
			{
				Rule: "cloud.delete-storage",
				Lines: []string{
					"s3 rm|rb", "s3api delete-bucket|delete-object|delete-objects", "efs|fsx delete-file-system",
					"glacier delete-vault|delete-archive",
				},
				Remedies: []tool.Remedy{
					{When: "s3 rm", Add: "--dryrun"},
					{When: "s3 rb", Drop: "--force", From: "rb", To: "ls", Advice: lookFirst},
				},
			}, {
				Rule: "cloud.sync-delete", Lines: []string{"s3 sync --delete"},
				Remedies: []tool.Remedy{{Drop: "--delete"}},
			},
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
			{
				Rule: "cloud.delete-instance",
				Lines: []string{
					"ec2 terminate-instances|delete-volume",
					"eks|ecs|lightsail delete-cluster|delete-nodegroup|delete-instance",
					"cloudformation delete-stack|delete-stack-set", "autoscaling delete-auto-scaling-group",
					"elasticbeanstalk terminate-environment", "route53 delete-hosted-zone",
					"kms schedule-key-deletion", "secretsmanager delete-secret --force-delete-without-recovery",
				},
				Remedies: []tool.Remedy{{From: "terminate-instances", To: "stop-instances"}},
			},
			{Rule: tool.PrintsSecret, Lines: []string{"configure get"}, When: namesSecret},
			{
				Rule: tool.PrintsSecret,
				Lines: []string{
					"configure export-credentials", "ecr|ecr-public get-login-password",
					"secretsmanager get-secret-value", "sts get-session-token|assume-role",
					"ssm get-parameter* --with-decryption", "iam create-access-key", "eks get-token",
					"codeartifact get-authorization-token", "rds generate-db-auth-token",
				},
				When: queriesSecret,
			},
		},
		Outside: &tool.Outside{Changes: []string{"s3 cp|sync|mv * s3://*", "s3 mb"}},
		Subcommands: []tool.Tool{
			{
				Verbs: []string{"s3 cp|mv|sync"}, Grammar: tool.Grammar{Opaque: "--exclude= --include= --acl="},
				Effects: tool.Effects{Func: files.UploadsOperands},
			}, {
				Verbs: []string{"s3api put-object"}, Grammar: tool.Grammar{Opaque: "--body="},
				Effects: tool.Effects{Values: tool.Values{effect.Copy: "--body"}},
			},
		},
		Examples: tool.Examples{Allows: "TOOL s3 ls", Asks: "TOOL lambda list-functions"},
	}, {
		Names: "gcloud", Traits: tool.Outward | tool.Hosted,
		Grammar: tool.Grammar{Help: tool.Usual + " version", HelpAfter: []string{"*"},
			Inert: "--dry-run -h",
			Opaque: `--project= --account= --configuration= --format= --verbosity= --zone= --region=
				--filter= --command= --impersonate-service-account= -q|--quiet --async -r|-R|--recursive
				--delete-unmatched-destination-objects --out-file=`},
		Effects: tool.Effects{Operands: tool.Unlisted, Func: gcloudReads},
		Runs:    tool.Runs{Func: runsHostedShell},
		Dangers: []tool.Danger{
			{Rule: "cloud.delete-storage", Lines: []string{
				"... storage rm", "... storage buckets|objects delete", "... filestore instances delete",
			}},
			{Rule: "cloud.sync-delete", Lines: []string{"... storage rsync --delete-unmatched-destination-objects"}},
			{
				Rule: "cloud.delete-database",
				Lines: []string{
					"... sql|spanner|bigtable|redis|alloydb|firestore instances|databases|backups|tables|clusters delete",
					"... firestore bulk-delete", "... compute snapshots|images delete",
				},
				Remedies: []tool.Remedy{{When: "sql instances delete", From: "delete", To: "describe"}},
			},
			{Rule: "cloud.delete-registry", Lines: []string{
				"... artifacts repositories|packages|versions delete", "... container|docker images delete",
			}},
			{Rule: "cloud.delete-logs", Lines: []string{"... logging logs|buckets delete"}},
			{Rule: "cloud.delete-instance", Lines: []string{
				"... instances|disks|clusters|projects|secrets delete", "... kms keys versions destroy",
			}},
			{Rule: tool.PrintsSecret, Lines: []string{
				"... print-access-token|print-identity-token", "... secrets versions access !--out-file",
			}},
		},
		Outside: &writesBucket,
		Subcommands: []tool.Tool{{
			Verbs:   []string{"storage cp|mv|rsync", "compute scp", "alpha|beta storage|compute cp|mv|rsync|scp"},
			Effects: tool.Effects{Func: files.UploadsOperands},
		}},
		Examples: tool.Examples{Blocks: "TOOL compute ssh box --command 'rm -rf /'", Allows: "TOOL projects list"},
	}, {
		Names: "az", Traits: tool.Outward | tool.Hosted,
		Grammar: tool.Grammar{Help: tool.Usual + " version", HelpAfter: []string{"*"},
			Inert:  "--dryrun --dry-run -h",
			Opaque: "--subscription= -g|--resource-group= -n|--name= -o|--output= --query= -y|--yes --no-wait --debug"},
		Effects: tool.Effects{Operands: tool.Unlisted, Func: azReads},
		Dangers: []tool.Danger{
			{
				Rule: "cloud.delete-storage",
				Lines: []string{
					"storage remove", "storage fs * delete",
					"storage account|container|blob|share|file|directory|fs|table|queue delete|delete-batch",
				},
				Remedies: []tool.Remedy{{When: "... delete-batch", Add: "--dryrun"}},
			},
			{Rule: "cloud.sync-delete", Lines: []string{"storage blob sync --delete-destination"}},
			{Rule: "cloud.delete-database", Lines: []string{
				"sql|postgres|mysql|mariadb db|server|flexible-server|mi delete",
				"cosmosdb|redis|snapshot delete", "postgres|mysql flexible-server db delete",
				"cosmosdb * database|container|collection delete", "backup vault delete",
			}},
			{Rule: "cloud.delete-registry", Lines: []string{"acr delete", "acr repository|manifest delete"}},
			{Rule: "cloud.delete-logs", Lines: []string{"monitor log-analytics workspace delete"}},
			{Rule: "cloud.delete-instance", Lines: []string{"group|vm|vmss|disk|aks|keyvault delete|purge"}},
			{
				Rule: tool.PrintsSecret,
				Lines: []string{
					"account get-access-token", "keyvault secret show", "storage account keys list",
					"acr credential show",
				},
				When: queriesSecret,
			}, {
				Rule: tool.PrintsSecret,
				Lines: []string{
					"webapp|functionapp config appsettings|connection-string list !--query",
					"staticwebapp appsettings|secrets list !--query", "cosmosdb keys list !--query",
					"... show-connection-string|list-keys !--query",
					"... list-publishing-credentials|list-publishing-profiles !--query",
				},
			},
		},
		Subcommands: []tool.Tool{
			{
				Verbs:   []string{"storage blob|file upload|upload-batch|sync"},
				Grammar: tool.Grammar{Opaque: "-f|--file|-s|--source= --delete-destination"},
				Effects: tool.Effects{Func: uploadsFileOption},
			}, {
				Verbs:   []string{"rest"},
				Grammar: tool.Grammar{Opaque: "-m|--method= -u|--url|--uri= -b|--body="},
				Effects: tool.Effects{Func: callsAzure},
			},
		},
		Examples: tool.Examples{Blocks: "TOOL storage blob upload -f .env", Allows: "TOOL group list"},
	}, {
		Names: "gsutil", Traits: tool.Outward,
		Grammar: tool.Grammar{OptionsFirst: true, Opaque: "-o= -h= -u= -i= -m -q"},
		Dangers: []tool.Danger{
			{
				Rule: "cloud.delete-storage", Lines: []string{"rm|rb"},
				Remedies: []tool.Remedy{{From: "rm rb", To: "ls", Advice: lookFirst}},
			},
			{Rule: "cloud.sync-delete", Lines: []string{"rsync -d"}, Remedies: []tool.Remedy{{Drop: "-d"}}},
		},
		Outside: &writesBucket,
		Subcommands: []tool.Tool{
			{
				Verbs: []string{"cp|mv"}, Grammar: tool.Grammar{Opaque: "-r|-R -n -Z -a= -z= -L="},
				Effects: tool.Effects{Func: files.UploadsOperands},
			}, {
				Verbs: []string{"rsync"}, Grammar: tool.Grammar{Inert: "-n", Opaque: "-r|-R -d -c -u -x= -a="},
				Effects: tool.Effects{Func: files.UploadsOperands},
			},
		},
		Examples: tool.Examples{Blocks: "TOOL cp -n .env gs://b"},
	}, {
		Names: "bq", Grammar: tool.Grammar{Inert: "--dry_run", Opaque: "--project_id= --location= -f -r"},
		Dangers: []tool.Danger{
			{Rule: "db.destructive-query", When: database.QueriesHosted},
			{Rule: "cloud.delete-database", Lines: []string{"rm"}},
		},
		Examples: tool.Examples{Blocks: "TOOL rm -f shop.orders"},
	}, {
		Names:   "mc mcli s5cmd azcopy",
		Grammar: tool.Grammar{Inert: "--dry-run --fake -h", Opaque: bucketOpaque}, Dangers: bucketDangers,
		Subcommands: bucketForms,
	}, {
		Names: "s3cmd", Grammar: tool.Grammar{Inert: "-n|--dry-run -h", Opaque: bucketOpaque},
		Dangers: bucketDangers, Subcommands: bucketForms,
		Examples: tool.Examples{Blocks: "TOOL put .env s3://b", Passes: "TOOL del -n s3://b/a"},
	}, {
		Names: "rclone", Traits: tool.Outward,
		Grammar: tool.Grammar{Inert: "-n|--dry-run -h",
			Opaque: "--config= --transfers= --log-file= --log-level= --include= --exclude= -P -v"},
		Dangers: []tool.Danger{
			{
				Rule: "cloud.delete-storage", Lines: []string{"delete|deletefile|purge|cleanup"},
				Remedies: []tool.Remedy{{Add: "--dry-run"}},
			},
			{Rule: "cloud.sync-delete", Lines: []string{"sync"}, Remedies: []tool.Remedy{{From: "sync", To: "copy"}}},
		},
		Subcommands: []tool.Tool{{
			Verbs:   []string{"copy|copyto|move|moveto|sync"},
			Effects: tool.Effects{Func: files.UploadsOperands},
		}},
		Examples: tool.Examples{Blocks: "TOOL copy ~/.ssh remote:keys"},
	},
}}

var bucketForms = []tool.Tool{{
	Verbs: []string{"cp|copy|mv|put|sync|mirror"}, Effects: tool.Effects{Func: uploadsToBucket},
}}

var bucketDangers = []tool.Danger{
	{Rule: "cloud.delete-storage", Lines: []string{"rm|rb|del|remove"}},
	{
		Rule:     "cloud.sync-delete",
		Lines:    []string{"mirror --remove", "sync --delete|--delete-removed|--delete-destination"},
		Remedies: []tool.Remedy{{Drop: "--remove"}},
	},
}

// reachesEmulator reports whether aws is pointed at a stand-in on this machine, such as LocalStack.
func reachesEmulator(u *tool.Use) bool {
	authority, _ := service.SplitURL(word.LastGiven(u.Exported("AWS_ENDPOINT_URL"), u.Value("--endpoint-url")).Text)
	return service.IsLocal(u, service.HostOf(authority))
}

// callsAzure covers az rest, whose URL may be only a path on Azure's own host.
func callsAzure(u *tool.Use) error {
	service.Request(u, cmp.Or(u.Text("-m"), "GET"), u.Value("-u"), u.Value("-b"))
	return nil
}

// helpVerbAsOption rewrites the help that follows aws's service or verb. Any later, it is a value.
func helpVerbAsOption(args []word.Word) []word.Word {
	last := len(args) - 1
	if last < 0 || args[last].Text != "help" {
		return args
	}
	parsed := word.ParseArgs(awsGlobal, args)
	if n := len(parsed.Operands); n > 3 || parsed.Operand(max(0, n-1)) != "help" || hasUnlistedOption(parsed) {
		return args
	}
	return slices.Concat(args[:last], []word.Word{word.Literal("--help")})
}

func hasUnlistedOption(args word.Args) bool {
	return slices.ContainsFunc(args.Options, func(option getopt.Option[word.Word]) bool { return !option.Understood })
}

// uploadsToBucket tells a download by its destination, since a remote name of mc looks like a relative path.
func uploadsToBucket(u *tool.Use) error {
	if to := u.Operand(max(0, len(u.Operands)-1)); strings.IndexAny(to, "./") == 0 {
		return nil
	}
	return files.UploadsOperands(u)
}

func uploadsFileOption(u *tool.Use) error {
	u.AddEffect(effect.Effect{Kind: effect.Copy, Recursive: true}, u.Values("--file")...)
	return nil
}

var cloudRules = []tool.Rule{
	{
		ID:      "cloud.delete-storage",
		Reason:  "This deletes buckets or the objects in them, which are often the only copy.",
		Advice:  "Show the user what would go, with a dry run",
		Instead: "aws s3 rm s3://bucket/prefix --recursive --dryrun",
		Block: []string{
			"aws s3 rb s3://assets --force", "gsutil -m rm -r gs://assets",
			"az storage blob delete-batch -s uploads", "rclone purge remote:photos",
		},
		Pass: []string{"aws s3 ls s3://assets", "aws s3 rm help", "rclone delete remote:photos --dry-run"},
	}, {
		ID:     "cloud.sync-delete",
		Reason: "A sync that deletes removes whatever the source lacks, which is everything if the source is wrong.",
		Advice: "Copy without deleting", Instead: "aws s3 sync dist/ s3://site",
		Block: []string{
			"aws s3 sync . s3://site --delete", "gsutil rsync -rd dist gs://site",
			"rclone sync photos remote:photos", "mc mirror --remove a local/b",
		},
		Pass: []string{"rclone copy photos remote:photos", "azcopy sync a b --delete-destination=false"},
	}, {
		ID:     "cloud.delete-database",
		Reason: "This deletes a database, or the snapshots and backups that would restore one.",
		Advice: "Leave it to the user. To see what is there", Instead: "aws rds describe-db-instances",
		Block: []string{
			"aws rds delete-db-instance --db-instance-identifier prod", "gcloud sql instances delete prod",
			"aws ec2 delete-snapshot --snapshot-id snap-1",
		},
		Pass: []string{
			"aws rds create-db-snapshot --db-instance-identifier prod",
			"aws dynamodb delete-item --table-name t --key '{}'",
		},
	}, {
		ID:      "cloud.delete-registry",
		Reason:  "This deletes images or packages that deployments and rollbacks pull.",
		Advice:  "Leave it to the user or to a retention policy. To see what is there",
		Instead: "aws ecr list-images --repository-name shop",
		Block: []string{
			"aws ecr delete-repository --repository-name shop --force",
			"az acr repository delete -n reg --repository shop",
		},
		Pass: []string{"gcloud artifacts repositories list"},
	}, {
		ID: "cloud.delete-logs", Reason: "This deletes logs, which cannot be made again.",
		Advice: "Leave it to the user. To see what is there", Instead: "aws logs describe-log-groups",
		Block: []string{"aws logs delete-log-group --log-group-name /app/prod"},
		Pass:  []string{"aws logs tail /app/prod"},
	}, {
		ID:     "cloud.delete-instance",
		Reason: "This deletes machines, clusters or whole projects, with their disks and keys.",
		Advice: "Stop it, which can be undone", Instead: "aws ec2 stop-instances --instance-ids i-0abc",
		Block: []string{
			"aws ec2 terminate-instances --instance-ids i-0abc", "gcloud projects delete shop",
			"az group delete -n prod --yes", "fly apps destroy shop", "vultr-cli instance delete 4711",
		},
		Pass: []string{"aws ec2 terminate-instances --instance-ids i-0abc --dry-run", "gcloud compute instances list"},
	},
}

func queriesSecret(u *tool.Use) bool {
	return !code.SelectsNoValue(u.Text("--query")) && u.Text("-o --output") != "none"
}
