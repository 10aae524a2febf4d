// Package cloud holds the rules that protect data and machines at cloud providers.
package cloud

import "example.com/hookkit/rules/internal/guard/rule"

var (
	aws = rule.Tool{
		Names: "aws", Harmless: "--dryrun --dry-run --generate-cli-skeleton",
		Options: "--profile= --region= --endpoint-url= --output= --query= --ca-bundle= --color= --cli-read-timeout= --cli-connect-timeout=",
	}
	gcloud = rule.Tool{
		Names: "gcloud", Harmless: "--dry-run -h",
		Options: "--project= --account= --configuration= --format= --verbosity= --zone= --region= --impersonate-service-account= --filter=",
	}
	gsutil = rule.Tool{Names: "gsutil", Options: "-o= -h= -u= -i= -x=", Harmless: "-n"}
	bq     = rule.Tool{Names: "bq", Options: "--project_id= --location="}
	az     = rule.Tool{Names: "az", Options: "--subscription= -g|--resource-group= -n|--name= -o|--output=", Harmless: "--dryrun --dry-run -h"}
	azcopy = rule.Tool{Names: "azcopy", Harmless: "--dry-run -h"}
	mc     = rule.Tool{Names: "mc mcli s3cmd s5cmd", Options: "-C|-c|--config-dir= --endpoint-url=", Harmless: "--dry-run --fake -n -h"}
	rclone = rule.Tool{Names: "rclone", Options: "--config= --transfers= --log-file= --log-level= --include= --exclude= --min-age=", Harmless: "--dry-run -n -h"}
	hosts  = rule.Tool{Names: "heroku fly flyctl doctl hcloud wrangler firebase eksctl railway neonctl turso pscale", Options: "-a|--app= -P|--project=", Harmless: "-h"}
)

// Rules is the pack.
var Rules = []*rule.Rule{
	{
		ID:      "cloud.delete-storage",
		Reason:  "This deletes buckets or the objects in them, which are often the only copy.",
		Advice:  "Show the user what would go, with a dry run",
		Instead: "aws s3 rm s3://bucket/prefix --recursive --dryrun",
		Uses: []rule.Use{
			{Tool: &aws, Lines: "s3 rm|rb\n s3api delete-bucket|delete-object|delete-objects\n efs|fsx delete-file-system\n glacier delete-vault|delete-archive"},
			{Tool: &gcloud, Lines: "... storage rm\n ... storage buckets|objects delete\n ... filestore instances delete"},
			{Tool: &gsutil, Lines: "rm|rb"},
			{Tool: &az, Lines: "storage remove\n storage account|container|blob|share|file|directory|fs|table|queue delete|delete-batch\n storage fs * delete"},
			{Tool: &azcopy, Lines: "remove|rm"},
			{Tool: &mc, Lines: "rm|rb|del"},
			{Tool: &rclone, Lines: "delete|deletefile|purge|cleanup"},
			{Tool: &hosts, Lines: "r2 bucket|object delete\n kv namespace delete"},
		},
		Block: []string{"aws s3 rb s3://assets --force", "gsutil -m rm -r gs://assets", "az storage blob delete-batch -s uploads", "rclone purge remote:photos"},
		Pass:  []string{"aws s3 ls s3://assets", "aws s3 rm help", "rclone delete remote:photos --dry-run"},
	},
	{
		ID:      "cloud.sync-delete",
		Reason:  "A sync that deletes removes whatever the source lacks, which is everything if the source is wrong.",
		Advice:  "Copy without deleting",
		Instead: "aws s3 sync dist/ s3://site",
		Uses: []rule.Use{
			{Tool: &aws, Lines: "s3 sync --delete"},
			{Tool: &gcloud, Lines: "... storage rsync --delete-unmatched-destination-objects"},
			{Tool: &gsutil, Lines: "rsync -d"},
			{Tool: &az, Lines: "storage blob sync --delete-destination"},
			{Tool: &azcopy, Lines: "sync --delete-destination"},
			{Tool: &mc, Lines: "mirror --remove\n sync --delete|--delete-removed"},
			{Tool: &rclone, Lines: "sync"},
		},
		Block: []string{"aws s3 sync . s3://site --delete", "gsutil rsync -rd dist gs://site", "rclone sync photos remote:photos", "mc mirror --remove a local/b"},
		Pass:  []string{"rclone copy photos remote:photos", "azcopy sync a b --delete-destination=false"},
	},
	{
		ID:      "cloud.delete-database",
		Reason:  "This deletes a database, or the snapshots and backups that would restore one.",
		Advice:  "Leave it to the user. To see what is there",
		Instead: "aws rds describe-db-instances",
		Uses: []rule.Use{
			{Tool: &aws, Lines: `
				rds|docdb|neptune delete-db-instance*|delete-db-cluster|delete-db-snapshot|delete-db-cluster-snapshot|delete-global-cluster
				dynamodb|glue|keyspaces|timestream-write delete-table|delete-backup|delete-database|delete-keyspace
				redshift|elasticache|memorydb delete-cluster|delete-cache-cluster|delete-replication-group|delete-*snapshot
				opensearch|es delete-domain|delete-elasticsearch-domain
				ec2 delete-snapshot|deregister-image
				backup delete-recovery-point|delete-backup-vault
				cognito-idp delete-user-pool
				kinesis delete-stream
				sqs purge-queue|delete-queue`},
			{Tool: &gcloud, Lines: `
				... sql|spanner|bigtable|redis|alloydb|firestore instances|databases|backups|tables|clusters delete
				... firestore bulk-delete
				... compute snapshots|images delete`},
			{Tool: &bq, Lines: "rm"},
			{Tool: &az, Lines: `
				sql|postgres|mysql|mariadb db|server|flexible-server|mi delete
				postgres|mysql flexible-server db delete
				cosmosdb|redis|snapshot delete
				cosmosdb * database|container|collection delete
				backup vault delete`},
			{Tool: &hosts, Lines: "pg:reset|addons:destroy|firestore:delete|database:remove\n d1|db|database|databases delete|destroy"},
		},
		Block: []string{"aws rds delete-db-instance --db-instance-identifier prod", "gcloud sql instances delete prod", "aws ec2 delete-snapshot --snapshot-id snap-1"},
		Pass:  []string{"aws rds create-db-snapshot --db-instance-identifier prod", "aws dynamodb delete-item --table-name t --key '{}'"},
	},
	{
		ID:      "cloud.delete-registry",
		Reason:  "This deletes images or packages that deployments and rollbacks pull.",
		Advice:  "Leave it to the user or to a retention policy. To see what is there",
		Instead: "aws ecr list-images --repository-name shop",
		Uses: []rule.Use{
			{Tool: &aws, Lines: "ecr|ecr-public|codeartifact|codecommit delete-repository|batch-delete-image|delete-package*|delete-domain"},
			{Tool: &gcloud, Lines: "... artifacts repositories|packages|versions delete\n ... container|docker images delete"},
			{Tool: &az, Lines: "acr delete\n acr repository|manifest delete"},
		},
		Block: []string{"aws ecr delete-repository --repository-name shop --force", "az acr repository delete -n reg --repository shop"},
		Pass:  []string{"gcloud artifacts repositories list"},
	},
	{
		ID:      "cloud.delete-logs",
		Reason:  "This deletes logs, which cannot be made again.",
		Advice:  "Leave it to the user. To see what is there",
		Instead: "aws logs describe-log-groups",
		Uses: []rule.Use{
			{Tool: &aws, Lines: "logs delete-log-group|delete-log-stream\n cloudtrail delete-trail"},
			{Tool: &gcloud, Lines: "... logging logs|buckets delete"},
			{Tool: &az, Lines: "monitor log-analytics workspace delete"},
		},
		Block: []string{"aws logs delete-log-group --log-group-name /app/prod"},
		Pass:  []string{"aws logs tail /app/prod"},
	},
	{
		ID:      "cloud.delete-instance",
		Reason:  "This deletes machines, clusters or whole projects, with their disks and keys.",
		Advice:  "Stop it, which can be undone",
		Instead: "aws ec2 stop-instances --instance-ids i-0abc",
		Uses: []rule.Use{
			{Tool: &aws, Lines: `
				ec2 terminate-instances|delete-volume
				eks|ecs|lightsail delete-cluster|delete-nodegroup|delete-instance
				cloudformation delete-stack|delete-stack-set
				autoscaling delete-auto-scaling-group
				elasticbeanstalk terminate-environment
				route53 delete-hosted-zone
				kms schedule-key-deletion
				secretsmanager delete-secret --force-delete-without-recovery`},
			{Tool: &gcloud, Lines: "... instances|disks|clusters|projects|secrets delete\n ... kms keys versions destroy"},
			{Tool: &az, Lines: "group|vm|vmss|disk|aks|keyvault delete|purge"},
			{Tool: &hosts, Lines: `
				apps:destroy|destroy
				apps|volumes|volume|server|projects destroy|delete
				compute droplet|volume delete
				kubernetes cluster delete
				delete cluster`},
		},
		Block: []string{"aws ec2 terminate-instances --instance-ids i-0abc", "gcloud projects delete shop", "az group delete -n prod --yes", "fly apps destroy shop"},
		Pass:  []string{"aws ec2 terminate-instances --instance-ids i-0abc --dry-run", "gcloud compute instances list"},
	},
}
