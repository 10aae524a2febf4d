package readonly

import (
	"fmt"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/word"
)

// The cloud tools have too many options to list, so they go by verb, less these.
const (
	unsafeCloudOptions = `--endpoint-url --no-verify-ssl --ca-bundle --cli-input-json --cli-input-yaml --cli-auto-prompt --debug --with-decryption --include-value
		--include-values --outfile --flags-file --log-http --access-token-file --trace-token --output-file --file --destination --show-secrets --show-keys
		--include-keys --show-values --show-password --show-log --with-secrets --include-attrib-secret --include-static-delivery-attribute-secret
		--include-full-endpoint-url --include-user-data`
	secretWords = `secret secrets token tokens credential credentials password passwords key keys login connection appsettings sas publishing kubeconfig
		admin access auth`
	// These end in a file to write, or print a way in.
	awsUnsafeVerbs = `get-object get-object-torrent get-job-output get-export get-sdk get-media get-clip get-media-for-fragment-list get-snapshot-block
		get-package-version-asset get-thing-shadow get-configuration get-latest-configuration get-hosted-configuration-version get-raw-message-content
		get-instance-access-details describe-user-pool-client get-connection get-connections get-read-set get-reference get-image-frame get-tile
		describe-identity-provider describe-vpn-connections
		describe-input-device-thumbnail get-code-binding-source get-function get-glyphs get-image-set-metadata get-introspection-schema get-lineage-event
		get-map-glyphs get-map-sprites get-map-style-descriptor get-map-tile get-object-annotation get-position-estimate get-profile get-resource-position
		get-sol-function-package-content get-sol-function-package-descriptor get-sol-network-package-content get-sol-network-package-descriptor get-sprites
		get-static-map get-style-descriptor get-work-unit-results`
	gcloudGroups = `alpha beta compute instances disks images snapshots networks subnets firewall-rules addresses zones regions machine-types routes routers
		forwarding-rules backend-services instance-groups managed instance-templates ssl-certificates url-maps operations projects config configurations auth
		container clusters node-pools run services revisions jobs executions functions sql databases backups users storage buckets objects iam roles
		service-accounts logging logs sinks pubsub topics subscriptions builds triggers artifacts repositories docker tags packages app versions dns managed-zones
		record-sets scheduler secrets kms keyrings redis spanner firestore indexes billing accounts organizations components monitoring dashboards tasks queues`
	// These commands of az acr, az storage and az demo take an operand, which may be called list.
	azOperandVerbs = "build run push delete update update-metadata restore copy remove sync save"
)

func (c *Checker) cloud(cmd *word.Command) error {
	for _, arg := range cmd.Args {
		name, _, _ := strings.Cut(arg.Text, "=")
		// They all accept a unique prefix of an option.
		isUnsafe := len(name) > len("--x") && strings.HasPrefix(name, "--") && !word.Listed("--output --include --access", name) && strings.Contains(unsafeCloudOptions, name)
		readsFile := strings.Contains(arg.Text, "file://") || strings.Contains(arg.Text, "fileb://") || strings.HasPrefix(arg.Text, "@") || strings.Contains(arg.Text, "=@")
		if isUnsafe || readsFile || !isPlainText(arg) {
			return fmt.Errorf("the argument %s of %s is not known to be read-only", arg, cmd.Name)
		}
	}
	leading := getopt.Parse(getopt.Grammar{Options: "--profile= --region= --output|-o= --project= --subscription= --no-cli-pager --quiet|-q", InOrder: true}, cmd.Args)
	var verbs []string
	for _, w := range leading.Operands {
		if strings.HasPrefix(w.Text, "-") {
			break
		}
		verbs = append(verbs, w.Text)
	}
	reads := map[string]func([]string) bool{"aws": awsReads, "gcloud": gcloudReads, "az": azReads}[cmd.Name]
	if len(verbs) == 0 || !reads(verbs) || slices.ContainsFunc(leading.Options, func(o getopt.Option[word.Word]) bool { return !o.Known }) {
		return fmt.Errorf("%s %s is not known to be read-only", cmd.Name, strings.Join(verbs, " "))
	}
	return c.globs(cmd, cmd.Args)
}

func mentionsSecret(verb string) bool {
	return slices.ContainsFunc(strings.Split(verb, "-"), func(w string) bool { return word.Listed(secretWords, w) })
}

func awsReads(verbs []string) bool {
	if len(verbs) < 2 {
		return false
	}
	service, verb := verbs[0], verbs[1]
	action, _, _ := strings.Cut(verb, "-")
	switch {
	case service == "s3" || service == "logs" && verb == "tail":
		return verb == "ls" || verb == "tail"
	case len(verbs) > 2 || word.Listed(awsUnsafeVerbs, verb):
		return false
	case service == "configure" || action == "list" || action == "describe":
		return action == "list" || action == "describe"
	case action == "get" || strings.HasPrefix(verb, "batch-get-"):
		return !mentionsSecret(verb) || verb == "get-public-access-block"
	}
	return word.Listed("scan query filter-log-events head-object head-bucket lookup-events validate-template", verb)
}

// gcloudReads looks for the verb after the groups, since a resource may be called list.
func gcloudReads(verbs []string) bool {
	i := slices.IndexFunc(verbs, func(w string) bool { return !word.Listed(gcloudGroups, w) })
	if i < 0 || slices.Contains(verbs[:i], "auth") && verbs[i] != "list" {
		return false
	}
	// As a command, "jobs run" starts the job that follows it, and "gcloud docker" runs docker.
	for j, group := range verbs[:i] {
		if isTop := j == 0 || word.Listed("alpha beta", verbs[j-1]); group == "run" && !isTop || group == "docker" && isTop {
			return false
		}
	}
	return word.Listed("list describe get-iam-policy list-tags ls info", verbs[i]) ||
		i > 0 && word.Listed("config logging logs", verbs[i-1]) && word.Listed("get get-value read", verbs[i])
}

func azReads(verbs []string) bool {
	verb := verbs[len(verbs)-1]
	return (verb == "show" || verb == "list" || word.Listed("list-locations list-sizes list-skus list-ip-addresses show-tags get-instance-view get-versions", verb)) &&
		!slices.ContainsFunc(verbs, func(w string) bool {
			return mentionsSecret(w) || word.Listed("rest config kv ssh find interactive", w) ||
				word.Listed("acr storage demo", verbs[0]) && word.Listed(azOperandVerbs, w)
		})
}
