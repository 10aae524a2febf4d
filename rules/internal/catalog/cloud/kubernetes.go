package cloud

import (
	"cmp"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/catalog/files"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

const releaseOptions = `-A|--all-namespaces -a|--all -q|--short --max= --filter= --version= --versions --revision=
	--deployed --failed --pending`

// Kubernetes has the clients of Kubernetes, and the programs that install releases on it.
var Kubernetes = tool.Family{Rules: kubernetesRules, Tools: []tool.Tool{
	{
		Names: "kubectl oc k kubecolor microk8s.kubectl", Traits: tool.Outward | tool.OwnDangers,
		Grammar: tool.Grammar{Help: tool.Usual, HelpAfter: []string{"*"}, Inert: "--dry-run -h",
			Options: "-n|--namespace= --context= --request-timeout=",
			Opaque: `--cluster= --kubeconfig= --user= -s|--server= --token= --as= --as-group= -v|--v=
				-c|--container= --insecure-skip-tls-verify -l|--selector= -f|--filename= -k|--kustomize=
				-o|--output= --field-selector= --grace-period= --timeout= -A|--all-namespaces -i|--stdin
				-t|--tty -q|--quiet --raw=? --flatten`},
		Effects: tool.Effects{Func: isKubectlItself},
		Dangers: []tool.Danger{
			{Rule: tool.PrintsSecret, Lines: []string{"get"}, When: showsSecretData},
			{Rule: tool.PrintsSecret, Lines: []string{"config view --raw|--flatten !-o", "create token", "whoami -t"}},
		},
		Outside: &tool.Outside{
			Deploys: []string{"apply|create|replace", "rollout restart|undo", "set image"},
			Changes: []string{"delete|scale|patch|edit|label|annotate|drain|cordon|set"},
		},
		Subcommands: kubectlForms,
		Examples:    tool.Examples{Blocks: "TOOL exec db -- rm -rf /", Passes: "TOOL delete -k project/overlay"},
	}, {
		Names: "helm",
		Grammar: tool.Grammar{Help: tool.Usual, HelpAfter: []string{"*"}, Inert: "--dry-run -h",
			Options: "-n|--namespace= --kube-context=",
			Opaque:  "--kubeconfig= --debug --wait --no-hooks --keep-history"},
		Dangers: releaseDangers, Outside: &installsRelease,
		Subcommands: []tool.Tool{
			{
				Verbs:   []string{"list|ls|history", "repo list", "search repo"},
				Grammar: tool.Grammar{Options: releaseOptions + " -o|--output="},
				Effects: tool.Effects{Operands: tool.Names},
			}, {
				Verbs: []string{
					"status|version", "plugin|dependency list", "show chart|values|readme|all",
					"get notes|metadata",
				},
				Grammar: tool.Grammar{Options: releaseOptions},
				Effects: tool.Effects{Operands: tool.Names, Func: looksAtChart},
			}, {
				Verbs:   []string{"lint|template"},
				Grammar: tool.Grammar{Options: "-f|--values= --set= -s|--show-only= --strict --version="},
				Effects: tool.Effects{Operands: tool.Names, Values: tool.Values{effect.Print: "-f"},
					Func: looksAtChart},
			},
		},
		Examples: tool.Examples{Allows: "TOOL list -A -o json", Asks: "TOOL get values shop"},
	}, {
		Names: "helmfile",
		Grammar: tool.Grammar{Inert: "--dry-run -h",
			Opaque: "-n|--namespace= --kube-context= -e|--environment= -f|--file= -l|--selector="},
		Dangers: releaseDangers, Outside: &installsRelease,
		Examples: tool.Examples{Blocks: "TOOL -e prod destroy"},
	},
	{Names: "kustomize", Grammar: tool.Grammar{Help: tool.Usual}},
}}

var installsRelease = tool.Outside{
	Publishes: []string{"push"}, Deploys: []string{"install|upgrade|rollback|apply|sync"},
	Changes: []string{"uninstall|destroy"},
}

var releaseDangers = []tool.Danger{{
	Rule: "k8s.helm-uninstall", Lines: []string{"uninstall|delete|del|un|destroy"},
	Remedies: []tool.Remedy{{From: "uninstall delete del un", To: "rollback"}},
}}

var kubectlForms = []tool.Tool{
	{
		Verbs: []string{
			"get|describe|explain|events|top|version|api-resources|api-versions", "rollout status|history",
			"auth can-i|whoami", "config view|get-contexts|current-context|get-clusters",
		},
		Grammar: tool.Grammar{Options: `-o|--output= -A|--all-namespaces -l|--selector=
			--field-selector= --sort-by= -L|--label-columns= --show-labels --show-kind --no-headers
			-w|--watch --ignore-not-found --containers --recursive --client --short --minify --list
			--revision= --timeout= --for= --types= --namespaced=? --api-group= --watch-only
			--show-managed-fields --show-events --chunk-size= --api-version= --verbs= --sum
			--show-capacity -q|--quiet`},
		Effects: tool.Effects{Operands: tool.Names, Func: showsResources},
	}, {
		Verbs: []string{"logs"},
		Grammar: tool.Grammar{Options: `-f|--follow -p|--previous -c|--container= -l|--selector=
			--tail= --since= --since-time= --timestamps --all-containers --all-pods --prefix
			--limit-bytes= --max-log-requests= --ignore-errors --pod-running-timeout=`},
		Effects: tool.Effects{Operands: tool.Names},
	},
	{Verbs: []string{"cluster-info"}, Effects: tool.Effects{Operands: tool.NoOperands}},
	{Verbs: []string{"exec"}, Runs: tool.Runs{Func: runsInPod}},
	{Verbs: []string{"rsh"}, Grammar: tool.Grammar{Syntax: getopt.InOrder}, Runs: tool.Runs{Func: runsInPod}},
	{
		Verbs: []string{"cp"}, Grammar: tool.Grammar{Opaque: "--no-preserve --retries="},
		Effects: tool.Effects{Func: files.UploadsOperands},
	}, {
		Verbs:   []string{"delete"},
		Grammar: tool.Grammar{Opaque: "--all --force --now --wait --ignore-not-found --cascade=? -R|--recursive"},
		Dangers: []tool.Danger{
			{
				Rule: "k8s.delete-namespace", When: deletesNamespace,
				Remedies: []tool.Remedy{{Add: "--dry-run=client", Advice: nameThem}},
			},
			{Rule: "k8s.delete-volume", When: deletesVolume},
			{Rule: "k8s.delete-crd", When: deletesDefinition},
			{
				Rule: "k8s.delete-all", Lines: []string{"--all", "-A !-l|--field-selector"},
				Remedies: []tool.Remedy{{Add: "--dry-run=client", Advice: nameThem}},
			},
		},
	},
}

// isKubectlItself doubts the names that are only likely to stand for it.
func isKubectlItself(u *tool.Use) error {
	if u.Is("kubectl oc") {
		return nil
	}
	return u.NotUnderstood()
}

func runsInPod(u *tool.Use, p interp.Process) {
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

func showsResources(u *tool.Use) error {
	mayBeSecret := func(w word.Word) bool { return !u.Script.IsPlain(w) || w.Wild() || namesResourceKind(w.Text, "secret") }
	format, _ := u.Last("-o")
	kind, template, _ := strings.Cut(strings.TrimPrefix(format.Text, "="), "=")
	// A kubeconfig's users have passwords and tokens, and kubectl hides only some of them.
	isOnePath := kind == "jsonpath" && strings.Count(template, "{") == 1
	isPlainField := word.MatchAny("*.namespace} *.name} *.server} *.current-context}", template)
	showsUsers := !isOnePath || !isPlainField || strings.Contains(template, "users")
	return cmp.Or(
		tool.DoubtIf(u.Verb == "config view" && showsUsers, "it could print a user's credentials"),
		tool.DoubtIf(slices.ContainsFunc(u.Operands, mayBeSecret), "it could print a secret"),
		tool.DoubtIf(strings.HasSuffix(kind, "file") || !format.Known(), "the output format could read a file"))
}

func deletesNamespace(u *tool.Use) bool  { return deletesKind(u, "ns namespace project") }
func deletesDefinition(u *tool.Use) bool { return deletesKind(u, "crd customresourcedefinition") }

func deletesVolume(u *tool.Use) bool {
	return deletesKind(u, "pv pvc persistentvolume persistentvolumeclaim volumesnapshot")
}

func deletesKind(u *tool.Use, kinds string) bool {
	named := []string{u.Operand(0)}
	for _, operand := range u.After(1) {
		if strings.Contains(operand.Text, "/") {
			named = append(named, operand.Text)
		}
	}
	if len(u.Operands) > 0 && u.Operands[0].Only() != nil {
		// As in kubectl get ns -o name | xargs kubectl delete.
		for _, source := range word.Upstream(u.Operands...) {
			if listing := u.Script.Use(source); listing.Tool == u.Tool && listing.Verb == "get" {
				named = append(named, listing.Operand(0))
			}
		}
	}
	return slices.ContainsFunc(named, func(name string) bool { return namesResourceKind(name, kinds) })
}

func looksAtChart(u *tool.Use) error {
	u.Add(effect.Look, u.Operands...)
	sources := word.Join(" ", slices.Concat(u.Values("--values"), u.Operands)...)
	return tool.DoubtIf(strings.Contains(sources.Text, "://"), "it contacts an arbitrary URL")
}

var kubernetesRules = []tool.Rule{
	{
		ID:     "k8s.delete-namespace",
		Reason: "Deleting a namespace deletes everything in it, volume claims and secrets included.",
		Advice: "Delete the resources you mean", Instead: "kubectl delete deployment web -n staging",
		Block: []string{"kubectl delete namespace prod", "kubectl --context prod delete ns/shop"},
		Pass:  []string{"kubectl delete ns shop --dry-run=client", "kubectl delete pod ns -n shop"},
	}, {
		ID: "k8s.delete-volume", Reason: "Deleting a volume or its claim usually deletes the data on it.",
		Advice:  "Restart the workload and keep its storage",
		Instead: "kubectl rollout restart statefulset/db",
		Block:   []string{"kubectl delete pvc data-db-0", "kubectl delete statefulset,pvc -l app=db"},
		Pass:    []string{"kubectl get pvc"},
	}, {
		ID:     "k8s.delete-crd",
		Reason: "Deleting a definition deletes every resource of that kind in the cluster.",
		Advice: "Update it in place", Instead: "kubectl apply -f crds/",
		Block: []string{"kubectl delete crd certificates.cert-manager.io"},
		Pass:  []string{"kubectl describe crd certificates.cert-manager.io"},
	}, {
		ID: "k8s.delete-all", Reason: "This deletes every resource of its kind, whoever made it.",
		Advice: "Name them, or select them by label", Instead: "kubectl delete pods -l app=web",
		Block: []string{"kubectl delete all --all -n prod", "kubectl delete deployments --all"},
		Pass:  []string{"kubectl get all --all-namespaces"},
	}, {
		ID:     "k8s.helm-uninstall",
		Reason: "Uninstalling deletes the release's resources and its history, and often its volumes.",
		Advice: "Go back to a revision that worked", Instead: "helm rollback shop",
		Block: []string{"helm uninstall shop", "helm -n prod delete shop"},
		Pass:  []string{"helm uninstall shop --dry-run", "helm plugin uninstall diff"},
	},
}

func showsSecretData(u *tool.Use) bool {
	format, template, _ := strings.Cut(u.Text("-o"), "=")
	// The certificate beside a key is public, and a template that ranges over the data may print only the names.
	printsData := strings.Contains(template, ".data") && !strings.Contains(template, ".crt") &&
		(!strings.Contains(template, "range $") || strings.Count(template, "$v") > 1)
	return namesResourceKind(u.Operand(0), "secret") && (word.Listed("yaml json", format) || printsData)
}
