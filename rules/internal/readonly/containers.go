package readonly

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

const (
	composeGlobal  = "-f|--file= -p|--project-name= --profile="
	composeOptions = "-a|--all -q|--quiet --services --status= --format= --filter= --no-trunc -n|--tail= --since= --until= -t|--timestamps --no-color --no-log-prefix --follow --short --index="
	composeVerbs   = "ps|logs|ls|images|top|port|version"
	// Without one of these, config prints the values from .env.
	composeConfig = "--services --volumes --networks --profiles --images --no-interpolate -q --quiet"

	kubectlGlobal = "-n|--namespace= --context= --request-timeout="
)

var containerForms = []form{
	{
		names: "docker podman", global: "--context=", operands: words,
		verbs: `ps|images|inspect|history|top|port|diff|stats|info|version, container ls|list|ps|inspect|top|port|diff|stats, image ls|list|inspect|history,
			volume|network|context|node|service|stack|plugin|pod ls|list|inspect|ps|show, system df|info, buildx ls|version|du, machine list`,
		options: "-a|--all -q|--quiet -f|--filter|--format= -n|--last= -l|--latest -s|--size -v|--verbose --no-trunc --noheading --no-stream --digests --type= --tree --pretty",
	},
	// Elsewhere -H names a host.
	{names: "docker podman", global: "--context=", verbs: "history, image history", options: "-H|--human -q|--quiet --format= --no-trunc", operands: words},
	{
		names: "docker podman", global: "--context=", verbs: "logs, container|service logs", operands: words,
		options: "-f|--follow -n|--tail= --since= --until= -t|--timestamps --details",
	},
	{names: "docker podman", global: composeGlobal, verbs: "compose " + composeVerbs, options: "-f " + composeOptions, files: "--file", operands: words, check: checkComposeFile},
	{names: "docker-compose podman-compose", global: composeGlobal, verbs: composeVerbs, options: "-f " + composeOptions, files: "--file", operands: words, check: checkComposeFile},
	{names: "docker podman", global: composeGlobal, verbs: "compose config", options: composeConfig, needs: composeConfig, files: "--file", check: checkComposeFile},
	{names: "docker-compose podman-compose", global: composeGlobal, verbs: "config", options: composeConfig, needs: composeConfig, files: "--file", check: checkComposeFile},
	{
		names: "kubectl oc", global: kubectlGlobal, operands: words, check: checkResources,
		verbs: `get|describe|explain|events|top|version|api-resources|api-versions, rollout status|history, auth can-i|whoami,
			config view|get-contexts|current-context|get-clusters`,
		options: `-o|--output= -A|--all-namespaces -l|--selector= --field-selector= --sort-by= -L|--label-columns= --show-labels --show-kind --no-headers
			-w|--watch --ignore-not-found --containers --recursive --client --short --minify --list --revision= --timeout= --for= --types= --namespaced=? --api-group=
			--watch-only --show-managed-fields --show-events --chunk-size= --api-version= --verbs= --sum --show-capacity -q|--quiet`,
	},
	{
		names: "kubectl oc", global: kubectlGlobal, verbs: "logs", operands: words,
		options: `-f|--follow -p|--previous -c|--container= -l|--selector= --tail= --since= --since-time= --timestamps --all-containers --all-pods --prefix
			--limit-bytes= --max-log-requests= --ignore-errors --pod-running-timeout=`,
	},
	{names: "kubectl oc", global: kubectlGlobal, verbs: "cluster-info"},
	{
		names: "helm", global: "-n|--namespace= --kube-context=", operands: words, check: checkChart,
		verbs:   "list|ls|status|history|version, repo|plugin|dependency list, search repo, show chart|values|readme|all, get notes|metadata",
		options: "-A|--all-namespaces -a|--all -q|--short --max= --filter= --version= --versions --revision= --deployed --failed --pending",
	},
	{names: "helm", global: "-n|--namespace= --kube-context=", verbs: "list|ls|history, repo list, search repo", options: "-A|--all-namespaces -a|--all -o|--output=", operands: words},
	{
		names: "helm", global: "-n|--namespace=", verbs: "lint|template", files: "-f", operands: words, check: checkChart,
		options: "-f|--values= --set= -s|--show-only= --strict --version=",
	},
	{
		names: "terraform tofu", global: "-chdir=", dirs: "-chdir", singleDash: true, operands: listed, options: "-no-color",
		verbs: "state list|show, workspace list|show, show",
	},
	{names: "terraform tofu", global: "-chdir=", dirs: "-chdir", singleDash: true, verbs: "version|validate|providers|graph", options: "-json -no-color"},
	// With a name or -json, output prints sensitive values.
	{names: "terraform tofu", global: "-chdir=", dirs: "-chdir", singleDash: true, verbs: "output", options: "-no-color"},
	{names: "terraform tofu", global: "-chdir=", dirs: "-chdir", singleDash: true, verbs: "fmt", options: "-check -diff -recursive -no-color", needs: "-check", operands: listed, check: checkFormatOnly},
}

// checkComposeFile objects to an OCI artifact or a git repository, which compose would fetch.
func checkComposeFile(_ *Checker, _ *word.Command, args word.Args) error {
	return objectIf(slices.ContainsFunc(args.Values("--file"), func(file word.Word) bool {
		return strings.Contains(file.Text, ":") || strings.HasPrefix(file.Text, "github.com/")
	}), "it contacts an arbitrary URL")
}

func checkResources(_ *Checker, _ *word.Command, args word.Args) error {
	readsSecret := slices.ContainsFunc(args.Operands, func(w word.Word) bool {
		return !isPlainText(w) || w.Wild() || slices.ContainsFunc(strings.Split(strings.ToLower(w.Text), ","), func(resource string) bool {
			return word.Listed("secret secrets", resource[:strings.IndexAny(resource+"/", "/.")])
		})
	})
	format, _ := args.Last("-o")
	kind, _, _ := strings.Cut(strings.TrimPrefix(format.Text, "="), "=")
	return cmp.Or(objectIf(readsSecret, "it could print a secret"), objectIf(strings.HasSuffix(kind, "file") || !format.Known(), "the output format could read a file"))
}

func checkChart(c *Checker, cmd *word.Command, args word.Args) error {
	isURL := strings.Contains(word.Join(" ", append(args.Values("-f"), args.Operands...)...).Text, "://")
	return cmp.Or(objectIf(isURL, "it contacts an arbitrary URL"), c.paths(cmd, args.Operands, reading{kind: listed}))
}

func checkFormatOnly(c *Checker, cmd *word.Command, args word.Args) error {
	return cmp.Or(objectIf(len(args.Values("-check")) > 0, "with -check turned off, fmt writes"), checkOptionsFirst(c, cmd, args))
}
