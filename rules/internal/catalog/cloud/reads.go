package cloud

import (
	"fmt"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// The cloud tools have too many options to list, so their reads go by verb, less these.
const (
	unsafeCloudOptions = `--endpoint-url --no-verify-ssl --ca-bundle --cli-input-json --cli-input-yaml --cli-auto-prompt
		--debug --with-decryption --include-value --include-values --outfile --flags-file --log-http --access-token-file
		--trace-token --output-file --file --destination --show-secrets --show-keys --include-keys --show-values
		--show-password --show-log --with-secrets --include-attrib-secret --include-static-delivery-attribute-secret
		--include-full-endpoint-url --include-user-data`
	cloudSecretWords = "key keys login connection appsettings sas publishing kubeconfig admin access auth"

	// awsServices are those whose reads print no secret and write no file, apart from awsRevealingVerbs.
	awsServices = `accessanalyzer account acm apigateway apigatewayv2 application-autoscaling apprunner athena
		autoscaling backup batch bedrock budgets ce cloudformation cloudfront cloudtrail cloudwatch codeartifact
		codebuild codecommit codepipeline cognito-identity cognito-idp comprehend compute-optimizer configservice deploy
		docdb dynamodb dynamodbstreams ec2 ecr ecr-public ecs efs eks elasticache elasticbeanstalk elb elbv2 emr es
		events firehose fsx glacier glue guardduty health iam identitystore inspector2 kafka keyspaces kinesis kms
		lambda logs memorydb mq neptune opensearch organizations pricing ram rds redshift resource-groups
		resourcegroupstaggingapi route53 route53domains route53resolver s3api s3control sagemaker scheduler
		secretsmanager securityhub service-quotas servicediscovery ses sesv2 sns sqs ssm sso-admin stepfunctions sts
		support transfer wafv2 xray`

	gcloudGroups = `alpha beta compute instances disks images snapshots networks subnets firewall-rules addresses
		zones regions machine-types routes routers forwarding-rules backend-services instance-groups managed
		instance-templates ssl-certificates url-maps operations projects config configurations auth container clusters
		node-pools run services revisions jobs executions functions sql databases backups users storage buckets objects
		iam roles service-accounts logging logs sinks pubsub topics subscriptions builds triggers artifacts repositories
		docker tags packages app versions dns managed-zones record-sets scheduler secrets kms keyrings redis spanner
		firestore indexes billing accounts organizations components monitoring dashboards tasks queues`

	// azGroups are those whose reads print no secret, apart from those of their azRevealingGroups.
	azGroups = `account group resource vm vmss disk snapshot image sig network aks acr storage sql postgres mysql
		cosmosdb redis eventhubs servicebus monitor role ad identity policy provider feature tag lock webapp
		functionapp appservice containerapp staticwebapp keyvault deployment pipelines repos boards devops
		extension cloud billing consumption advisor backup cdn afd`
	azRevealingGroups = `rest config kv ssh vpn-* vnet-gateway express-route* app-insights action-group task taskrun
		webhook variable variable-group service-endpoint run-command`
	// gcloudRevealingGroups have an environment, a start-up script or a way in among their details.
	gcloudRevealingGroups = `clusters instances instance-templates services revisions jobs executions functions
		versions builds triggers subscriptions routers backend-services`

	azReadVerbs = `show list list-locations list-sizes list-skus list-ip-addresses show-tags get-instance-view
		get-versions`
	// These commands of az acr and az storage take an operand, which may be called list.
	azOperandVerbs = "build run push delete update update-metadata restore copy remove sync save"
)

// awsRevealingVerbs print an environment, user data or a way in, act, or end in a file to write.
// They are [tool.Danger.Lines].
var awsRevealingVerbs = []string{
	"apigateway|apigatewayv2 get-export|get-sdk|get-stage|get-stages", "apprunner describe-service",
	"autoscaling describe-launch-configurations", "batch describe-job-definitions|describe-jobs",
	"cloudfront get-function|get-distribution*|list-distributions*",
	"codeartifact get-package-version-asset", "codebuild batch-get-*",
	"codepipeline get-*job-details|get-pipeline|list-webhooks",
	"cognito-idp describe-user-pool-client|*-secrets|*-identity-provider*|*-user-import-job*",
	"ec2 describe-instance-attribute|describe-launch-template-versions|get-launch-template-data",
	"cognito-identity get-*", "cognito-idp get-user-attribute-verification-code", "kms get-parameters-for-import",
	"stepfunctions get-activity-task", "firehose describe-delivery-stream", "emr *-step|*-steps|list-bootstrap-actions",
	"glue *-dev-endpoint*|get-job-run*", "apigateway|apigatewayv2 get-integration*", "sns get-platform-*|list-platform-*",
	"ec2 describe-spot-*-requests", "securityhub get-findings",
	"ec2 describe-vpn-connections|describe-verified-access-trust-providers",
	"ecs describe-*task-definition|describe-tasks|describe-express-gateway-service",
	"elasticbeanstalk describe-configuration-settings", "emr describe-cluster|describe-notebook-execution",
	"glacier get-job-output", "glue get-connections|get-job|get-jobs|batch-get-jobs",
	"lambda get-function|get-function-configuration|list-functions|list-versions-by-function|get-layer-version*",
	"s3api get-object|get-object-torrent|get-object-annotation", "wafv2 list-api-keys",
	"sagemaker describe-*-job*|describe-model*|describe-algorithm|describe-inference-component|*-app-image-config*",
	"sagemaker describe-monitoring-schedule|list-candidates-*", "* get-*-url|get-session-endpoint",
}

// cloudReads doubts a command unless its arguments are harmless, and reads accepts the words before its options.
func cloudReads(u *tool.Use, reads func(verbs []word.Word) bool) error {
	for _, arg := range u.Args {
		if isUnsafeCloudArgument(arg.Text) || !u.Script.IsPlain(arg) {
			return fmt.Errorf("the argument %s of %s is not known to be read-only", arg, u.Name)
		}
	}
	const global = "--profile= --region= --output|-o= --project= --subscription= --no-cli-pager --quiet|-q"
	leading := word.ParseLeading(global, u.Args)
	verbs := leading.Operands
	if i := slices.IndexFunc(verbs, func(w word.Word) bool { return strings.HasPrefix(w.Text, "-") }); i >= 0 {
		verbs = verbs[:i]
	}
	if len(verbs) == 0 || hasUnlistedOption(leading) || !reads(verbs) {
		return fmt.Errorf("%s %s is not known to be read-only", u.Name, word.Join(" ", verbs...))
	}
	return nil
}

func isUnsafeCloudArgument(arg string) bool {
	name, value, _ := strings.Cut(arg, "=")
	if len(name) > len("--x") && strings.HasPrefix(name, "--") && !word.Listed("--output --include --access", name) {
		if strings.Contains(unsafeCloudOptions, name) {
			return true // they all accept a unique prefix of an option
		}
	}
	namesFile := strings.Contains(arg, "file://") || strings.Contains(arg, "fileb://")
	return namesFile || strings.HasPrefix(arg, "@") || strings.Contains("="+value, "=@")
}

func mentionsCloudSecret(verb string) bool {
	isSecret := func(part string) bool { return word.Listed(cloudSecretWords, part) }
	verb = strings.ReplaceAll(verb, "private-", "") // a private endpoint or zone is a matter of networks
	return secret.IsVariable(verb) || slices.ContainsFunc(strings.Split(verb, "-"), isSecret)
}

func awsReads(u *tool.Use) error {
	return cloudReads(u, func(verbs []word.Word) bool {
		isListed := func(line string) bool { return u.Fits(line, verbs) }
		switch {
		case isListed("s3 ls"), isListed("logs tail"), isListed("configure list*"):
			return true
		case len(verbs) != 2, !word.Listed(awsServices, verbs[0].Text),
			slices.ContainsFunc(awsRevealingVerbs, isListed):
			return false
		case isListed("* get-*|batch-get-*"):
			return verbs[1].Text == "get-public-access-block" || !mentionsCloudSecret(verbs[1].Text)
		}
		return isListed("* list-*|describe-*|scan|query|filter-log-events|head-*|lookup-events|validate-template")
	})
}

// gcloudReads looks for the verb after the groups, since a resource may be called list.
func gcloudReads(u *tool.Use) error {
	return cloudReads(u, func(verbs []word.Word) bool {
		above, isAuth := "", false
		for _, verb := range verbs {
			switch isTop := above == "" || word.Listed("alpha beta", above); {
			case !word.Listed(gcloudGroups, verb.Text) && isAuth:
				return verb.Text == "list"
			case !word.Listed(gcloudGroups, verb.Text):
				getsSetting := word.Listed("config logging logs", above) && word.Listed("get get-value read", verb.Text)
				isDatabase := u.Fits("... sql|redis|spanner", verbs)
				if word.Listed(gcloudRevealingGroups, above) && !isDatabase && printsDetails(u, above, verb.Text) {
					return false
				}
				return getsSetting || word.Listed("list describe get-iam-policy list-tags ls info", verb.Text)
			case verb.Text == "run" && !isTop, verb.Text == "docker" && isTop:
				return false // "jobs run" starts the job that follows it, and "gcloud docker" runs docker
			}
			above, isAuth = verb.Text, isAuth || verb.Text == "auth"
		}
		return false
	})
}

// printsDetails reports whether gcloud prints whole resources, or picks a field that may hold a secret.
func printsDetails(u *tool.Use, group, verb string) bool {
	format := strings.ToLower(word.ParseArgs("--format=", u.Args).Text("--format"))
	_, fields, picksFields := strings.Cut(format, "(")
	if picksFields {
		return fields == ")" || word.MatchAny(`*env* *auth* *metadata.items* *metadata) *template) *spec)
			*containers) *config) *header* *substitution* *key*`, fields)
	}
	return verb == "describe" || verb == "list" && format != "" && group != "instances"
}

func azReads(u *tool.Use) error {
	return cloudReads(u, func(verbs []word.Word) bool {
		group, last := verbs[0].Text, len(verbs)-1
		mayDoMore := func(w word.Word) bool {
			takesOperand := word.Listed("acr storage", group) && word.Listed(azOperandVerbs, w.Text)
			return takesOperand || word.MatchAny(azRevealingGroups, w.Text) || mentionsCloudSecret(w.Text)
		}
		// These show an environment, any resource's settings, or a URL with a password.
		showsDetails := u.Fits("resource|containerapp ... show", verbs) || u.Fits("vm|vmss extension", verbs) ||
			u.Fits("webapp|functionapp deployment container|user", verbs)
		return word.Listed(azGroups, group) && word.Listed(azReadVerbs, verbs[last].Text) && !showsDetails &&
			!slices.ContainsFunc(verbs, mayDoMore)
	})
}

func namesSecret(u *tool.Use) bool {
	isSecretName := func(w word.Word) bool { return secret.IsName(w.Text) }
	return slices.ContainsFunc(u.Operands[min(1, len(u.Operands)):], isSecretName)
}
