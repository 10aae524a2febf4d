// Package k8s holds the rules that protect Kubernetes clusters.
package k8s

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

const kubectlNames = "kubectl oc k kubecolor microk8s.kubectl"

var (
	kubectl = rule.Tool{Names: kubectlNames, Options: sh.KubectlOptions, Harmless: "--dry-run -h"}
	helm    = rule.Tool{Names: "helm helmfile", Options: "-n|--namespace= --kube-context= --kubeconfig= -e|--environment= -f|--file=", Harmless: "--dry-run -h"}
)

// Rules is the pack.
var Rules = []*rule.Rule{
	{
		ID:       "k8s.delete-namespace",
		Reason:   "Deleting a namespace deletes everything in it, volume claims and secrets included.",
		Advice:   "Delete the resources you mean",
		Instead:  "kubectl delete deployment web -n staging",
		Programs: kubectlNames,
		Command:  func(_ *rule.Call, cmd *word.Command) rule.Finding { return deletes(cmd, "ns namespace project") },
		Block:    []string{"kubectl delete namespace prod", "kubectl --context prod delete ns/shop"},
		Pass:     []string{"kubectl delete ns shop --dry-run=client", "kubectl delete pod ns -n shop"},
	},
	{
		ID:       "k8s.delete-volume",
		Reason:   "Deleting a volume or its claim usually deletes the data on it.",
		Advice:   "Restart the workload and keep its storage",
		Instead:  "kubectl rollout restart statefulset/db",
		Programs: kubectlNames,
		Command: func(_ *rule.Call, cmd *word.Command) rule.Finding {
			return deletes(cmd, "pv pvc persistentvolume persistentvolumeclaim volumesnapshot")
		},
		Block: []string{"kubectl delete pvc data-db-0", "kubectl delete statefulset,pvc -l app=db"},
		Pass:  []string{"kubectl get pvc"},
	},
	{
		ID:       "k8s.delete-crd",
		Reason:   "Deleting a definition deletes every resource of that kind in the cluster.",
		Advice:   "Update it in place",
		Instead:  "kubectl apply -f crds/",
		Programs: kubectlNames,
		Command: func(_ *rule.Call, cmd *word.Command) rule.Finding {
			return deletes(cmd, "crd customresourcedefinition")
		},
		Block: []string{"kubectl delete crd certificates.cert-manager.io"},
		Pass:  []string{"kubectl describe crd certificates.cert-manager.io"},
	},
	{
		ID:      "k8s.delete-all",
		Reason:  "This deletes every resource of its kind, whoever made it.",
		Advice:  "Name them, or select them by label",
		Instead: "kubectl delete pods -l app=web",
		Uses:    []rule.Use{{Tool: &kubectl, Lines: "delete --all\n delete -A !-l|--field-selector"}},
		Block:   []string{"kubectl delete all --all -n prod", "kubectl delete deployments --all"},
		Pass:    []string{"kubectl get all --all-namespaces"},
	},
	{
		ID:      "k8s.helm-uninstall",
		Reason:  "Uninstalling deletes the release's resources and its history, and often its volumes.",
		Advice:  "Go back to a revision that worked",
		Instead: "helm rollback shop",
		Uses:    []rule.Use{{Tool: &helm, Lines: "uninstall|delete|del|un|destroy"}},
		Block:   []string{"helm uninstall shop", "helm -n prod delete shop"},
		Pass:    []string{"helm uninstall shop --dry-run", "helm plugin uninstall diff"},
	},
}

// deletes matches kubectl delete for one of the kinds, written as KIND, A,B or KIND/NAME.
func deletes(cmd *word.Command, kinds string) rule.Finding {
	args, ok := kubectl.Parse(cmd)
	if !ok || args.Operand(0) != "delete" {
		return rule.Finding{}
	}
	named := strings.Split(args.Operand(1), ",")
	for _, operand := range args.After(1) {
		if strings.Contains(operand.Text, "/") {
			named = append(named, operand.Text)
		}
		// As in kubectl get ns -o name | xargs kubectl delete.
		for _, source := range word.Upstream(operand) {
			if listing, isKubectl := kubectl.Parse(source); isKubectl && listing.Operand(0) == "get" && args.Operands[1].Only() != nil {
				named = append(named, listing.Operand(1))
			}
		}
	}
	return rule.When(slices.ContainsFunc(named, func(name string) bool {
		kind := strings.ToLower(name[:strings.IndexAny(name+"/", "/.")])
		return word.Listed(kinds, kind) || word.Listed(kinds, strings.TrimSuffix(kind, "s"))
	}))
}
