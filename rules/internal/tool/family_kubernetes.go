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

const releaseOptions = `-A|--all-namespaces -a|--all -q|--short --max= --filter= --version= --versions --revision=
	--deployed --failed --pending`

// kubernetesFamily has the clients of Kubernetes, and the programs that install releases on it.
var kubernetesFamily = family{rules: kubernetesRules, tools: []Tool{
	{
		Names: "kubectl oc k kubecolor microk8s.kubectl", Secrets: "login -p=",
		Options: "-n|--namespace= --context= --request-timeout=",
		Opaque: `--cluster= --kubeconfig= --user= -s|--server= --token= --as= --as-group= -v|--v= -c|--container=
			--insecure-skip-tls-verify -l|--selector= -f|--filename= -k|--kustomize= -o|--output= --field-selector=
			--grace-period= --timeout= -A|--all-namespaces -i|--stdin -t|--tty -q|--quiet`,
		Inert: "--dry-run -h", Subcommands: kubectlForms,
		Does: isKubectlItself, Queries: usual, Reveals: kubernetesSecrets,
		HelpAfter: []string{"*"}, Blocks: "TOOL exec db -- rm -rf /", Passes: "TOOL delete -k project/overlay",
	},
	{
		Names: "helm", Secrets: "login -p=",
		Options: "-n|--namespace= --kube-context=", Inert: "--dry-run -h", Dangers: releaseDangers,
		Opaque: "--kubeconfig= --debug --wait --no-hooks --keep-history", Queries: usual, HelpAfter: []string{"*"},
		Allows: "TOOL list -A -o json", Asks: "TOOL get values shop", Blocks: "TOOL del shop",
		Subcommands: []Tool{
			{
				Verbs:   []string{"list|ls|history", "repo list", "search repo"},
				Options: releaseOptions + " -o|--output=", Takes: names,
			},
			{
				Verbs: []string{
					"status|version", "plugin|dependency list", "show chart|values|readme|all", "get notes|metadata",
				},
				Options: releaseOptions, Takes: names, Does: looksAtChart,
			},
			{
				Verbs: []string{"lint|template"}, Options: "-f|--values= --set= -s|--show-only= --strict --version=",
				Values: []Value{{"-f", effect.Print}}, Takes: names, Does: looksAtChart,
			},
		},
	},
	{
		Names: "helmfile", Opaque: "-n|--namespace= --kube-context= -e|--environment= -f|--file= -l|--selector=",
		Inert: "--dry-run -h", Dangers: releaseDangers, Blocks: "TOOL -e prod destroy",
	},
	{Names: "kustomize", Queries: usual, Allows: "TOOL --help"},
}}

var releaseDangers = []Danger{{Rule: "k8s.helm-uninstall", Lines: []string{"uninstall|delete|del|un|destroy"}}}

var kubectlForms = []Tool{
	{
		Verbs: []string{
			"get|describe|explain|events|top|version|api-resources|api-versions", "rollout status|history",
			"auth can-i|whoami", "config view|get-contexts|current-context|get-clusters",
		},
		Options: `-o|--output= -A|--all-namespaces -l|--selector= --field-selector= --sort-by= -L|--label-columns=
			--show-labels --show-kind --no-headers -w|--watch --ignore-not-found --containers --recursive --client
			--short --minify --list --revision= --timeout= --for= --types= --namespaced=? --api-group= --watch-only
			--show-managed-fields --show-events --chunk-size= --api-version= --verbs= --sum --show-capacity -q|--quiet`,
		Takes: names, Does: showsResources,
	},
	{
		Verbs: []string{"logs"}, Takes: names,
		Options: `-f|--follow -p|--previous -c|--container= -l|--selector= --tail= --since= --since-time= --timestamps
			--all-containers --all-pods --prefix --limit-bytes= --max-log-requests= --ignore-errors
			--pod-running-timeout=`,
	},
	{Verbs: []string{"cluster-info"}, Takes: nothing},
	{Verbs: []string{"exec"}, Runs: runsInPod},
	{Verbs: []string{"rsh"}, Syntax: getopt.InOrder, Runs: runsInPod},
	{Verbs: []string{"cp"}, Opaque: "--no-preserve --retries=", Does: uploadsOperands},
	{
		Verbs: []string{"delete"}, Opaque: "--all --force --now --wait --ignore-not-found --cascade=? -R|--recursive",
		Does:    deletesResources,
		Dangers: []Danger{{Rule: "k8s.delete-all", Lines: []string{"--all", "-A !-l|--field-selector"}}},
	},
}

var kubernetesSecrets = []Danger{{Lines: []string{"get"}, When: showsSecretData}, {Lines: []string{
	"config view --raw|--flatten !-o", "create token", "whoami -t",
}}}

// isKubectlItself doubts the names that are only likely to stand for it.
func isKubectlItself(u *Use) error {
	if u.Is("kubectl oc") {
		return nil
	}
	return u.notUnderstood()
}

func runsInPod(u *Use, p sh.Process) {
	if len(u.Operands) == 0 {
		return
	}
	argv := u.After(1)
	if u.DashDash >= 0 {
		argv = u.After(u.DashDash)
	}
	p.On(&word.Remote{Name: u.Operands[0].String()}, containerDirectory()).Launch(argv...)
}

// namesResourceKind reports whether KIND, A,B or KIND.GROUP/NAME holds one of the kinds, or its plural.
func namesResourceKind(resources, kinds string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(resources), ","), func(resource string) bool {
		kind := resource[:strings.IndexAny(resource+"/", "/.")]
		return word.Listed(kinds, kind) || word.Listed(kinds, strings.TrimSuffix(kind, "s"))
	})
}

func showsResources(u *Use) error {
	mayBeSecret := func(w Word) bool { return !u.Script.isPlain(w) || w.Wild() || namesResourceKind(w.Text, "secret") }
	format, _ := u.Last("-o")
	kind, _, _ := strings.Cut(strings.TrimPrefix(format.Text, "="), "=")
	return cmp.Or(
		doubtIf(slices.ContainsFunc(u.Operands, mayBeSecret), "it could print a secret"),
		doubtIf(strings.HasSuffix(kind, "file") || !format.Known(), "the output format could read a file"))
}

func deletesResources(u *Use) error {
	named := []string{u.Operand(0)}
	for _, operand := range u.After(1) {
		if strings.Contains(operand.Text, "/") {
			named = append(named, operand.Text)
		}
	}
	if len(u.Operands) > 0 && u.Operands[0].Only() != nil {
		// As in kubectl get ns -o name | xargs kubectl delete.
		for _, source := range word.Upstream(u.Operands...) {
			if listing := u.Script.Use(source); listing.tool == u.tool && listing.Verb == "get" {
				named = append(named, listing.Operand(0))
			}
		}
	}
	for _, loss := range [...]struct{ rule, kinds string }{
		{"k8s.delete-namespace", "ns namespace project"},
		{"k8s.delete-volume", "pv pvc persistentvolume persistentvolumeclaim volumesnapshot"},
		{"k8s.delete-crd", "crd customresourcedefinition"},
	} {
		if slices.ContainsFunc(named, func(name string) bool { return namesResourceKind(name, loss.kinds) }) {
			u.harm(loss.rule, "")
		}
	}
	return nil
}

func looksAtChart(u *Use) error {
	u.add(effect.Look, u.Operands...)
	sources := word.Join(" ", slices.Concat(u.Values("--values"), u.Operands)...)
	return doubtIf(strings.Contains(sources.Text, "://"), "it contacts an arbitrary URL")
}

var kubernetesRules = []Rule{
	{
		ID:      "k8s.delete-namespace",
		Reason:  "Deleting a namespace deletes everything in it, volume claims and secrets included.",
		Advice:  "Delete the resources you mean",
		Instead: "kubectl delete deployment web -n staging",
		Block:   []string{"kubectl delete namespace prod", "kubectl --context prod delete ns/shop"},
		Pass:    []string{"kubectl delete ns shop --dry-run=client", "kubectl delete pod ns -n shop"},
	},
	{
		ID:      "k8s.delete-volume",
		Reason:  "Deleting a volume or its claim usually deletes the data on it.",
		Advice:  "Restart the workload and keep its storage",
		Instead: "kubectl rollout restart statefulset/db",
		Block:   []string{"kubectl delete pvc data-db-0", "kubectl delete statefulset,pvc -l app=db"},
		Pass:    []string{"kubectl get pvc"},
	},
	{
		ID:      "k8s.delete-crd",
		Reason:  "Deleting a definition deletes every resource of that kind in the cluster.",
		Advice:  "Update it in place",
		Instead: "kubectl apply -f crds/",
		Block:   []string{"kubectl delete crd certificates.cert-manager.io"},
		Pass:    []string{"kubectl describe crd certificates.cert-manager.io"},
	},
	{
		ID:      "k8s.delete-all",
		Reason:  "This deletes every resource of its kind, whoever made it.",
		Advice:  "Name them, or select them by label",
		Instead: "kubectl delete pods -l app=web",
		Block:   []string{"kubectl delete all --all -n prod", "kubectl delete deployments --all"},
		Pass:    []string{"kubectl get all --all-namespaces"},
	},
	{
		ID:      "k8s.helm-uninstall",
		Reason:  "Uninstalling deletes the release's resources and its history, and often its volumes.",
		Advice:  "Go back to a revision that worked",
		Instead: "helm rollback shop",
		Block:   []string{"helm uninstall shop", "helm -n prod delete shop"},
		Pass:    []string{"helm uninstall shop --dry-run", "helm plugin uninstall diff"},
	},
}

func showsSecretData(u *Use) bool {
	format, template, _ := strings.Cut(u.Text("-o"), "=")
	// The certificate beside a key is public, and a template that ranges over the data may print only the names.
	printsData := strings.Contains(template, ".data") && !strings.Contains(template, ".crt") &&
		(!strings.Contains(template, "range $") || strings.Count(template, "$v") > 1)
	return namesResourceKind(u.Operand(0), "secret") && (word.Listed("yaml json", format) || printsData)
}
