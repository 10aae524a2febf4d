// Package outside tells what a call does beyond this machine, which no checkpoint takes back.
// It decides nothing: the report shows it.
package outside

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/catalog/service"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/guard/git"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

const push, propose, publish, deploy, change = "push", "propose", "publish", "deploy", "change"

const (
	actingVerbs = service.DeletingVerbs + ` deploy publish create add set unset put update modify
		edit replace apply patch rename upload import restore start stop restart reload reboot scale
		resize enable disable attach detach install upgrade migrate promote rollback send up down`
	// localNouns name what a service's client keeps on this machine.
	localNouns = `config configure configurations auth login logout components extension plugins
		dev local`
)

// An Action is something that a call does beyond this machine.
type Action struct {
	// Kind is push, propose, publish, deploy or change.
	Kind string
	// Part is the command as it is written, and Target the branch or the host, where one is known.
	Part, Target string
	// Own means that it only offers its own work: a proposal, or a push of a branch under its own
	// name, which is none of the team's.
	Own bool
}

// Of returns the first few actions of a call that the guard has judged.
func Of(call *rule.Call) (actions []Action) {
	const most = 8
	for _, cmd := range call.Commands {
		if call.Exhausted() || !call.Possible(cmd) {
			continue
		}
		u := call.Use(cmd)
		for _, action := range actionsOf(call, u) {
			action.Part = cmd.Source
			if call.Call.Operation != nil {
				action.Part = call.Call.Name
			}
			if len(actions) < most && !slices.Contains(actions, action) && !isRehearsal(u) {
				actions = append(actions, action)
			}
		}
	}
	return actions
}

func actionsOf(call *rule.Call, u *tool.Use) (actions []Action) {
	if u.Name == "git" && u.Verb == "push" {
		for branch, isOwn := range git.Pushed(call, u) {
			actions = append(actions, Action{Kind: push, Target: branch, Own: isOwn})
		}
		return actions
	}
	kind := describedKind(u)
	switch {
	case kind != "":
	case u.Tool.Is(tool.Hosted):
		kind = kindOfWords(u.Words())
	case call.Call.Operation != nil:
		kind = kindOfTool(call.Call.Name)
	}
	if kind != "" {
		return []Action{{Kind: kind, Own: kind == propose}}
	} else if host := changedHost(call, u); host != "" {
		return []Action{{Kind: change, Target: host}}
	}
	return nil
}

func describedKind(u *tool.Use) string {
	acts := u.Tool.Outside
	if acts == nil {
		return ""
	}
	switch words := u.Words(); {
	case u.FitsAny(acts.Publishes, words):
		return publish
	case u.FitsAny(acts.Deploys, words):
		return deploy
	case u.FitsAny(acts.Changes, words):
		return change
	case u.FitsAny(acts.Proposes, words):
		return propose
	}
	return ""
}

// isRehearsal reports whether a command only shows what it would do, or does it to a stand-in.
func isRehearsal(u *tool.Use) bool {
	isDry := func(arg word.Word) bool {
		name, value, _ := strings.Cut(strings.ToLower(arg.Text), "=")
		isNamed := word.Listed("--dry-run --dryrun --what-if --snapshot --help", name)
		return isNamed && value != "none" && value != "false"
	}
	isEmulated := u.Tool.Effects.Emulated != nil && u.Tool.Effects.Emulated(u)
	return u.IsInert() || isEmulated || slices.ContainsFunc(u.Args, isDry)
}

// kindOfWords reads what a service's client does from the first verb among its words.
func kindOfWords(operands []word.Word) string {
	const mostWords = 4 // later ones are names
	var words []string
	for _, operand := range operands[:min(len(operands), mostWords)] {
		if word.Listed(localNouns, operand.Text) {
			return ""
		} else if !strings.ContainsAny(operand.Text, "/.=") {
			words = append(words, service.NameWords(operand.Text)...)
		}
	}
	verb := service.IndexListed(actingVerbs, words)
	look := service.IndexListed(service.LookingVerbs, words)
	switch {
	case verb < 0, slices.Contains(words, "kubeconfig"), look >= 0 && look < verb:
		return ""
	case look >= 0 && words[verb] == deploy: // which is a noun too
		return ""
	case words[verb] == deploy, words[verb] == publish:
		return words[verb]
	}
	return change
}

// kindOfTool reads an MCP tool's name. Its server may be local, so only the plainest verbs count.
func kindOfTool(name string) string {
	words := service.NameWords(name[strings.LastIndex(name, "__")+1:])
	has := func(list string) bool { return service.IndexListed(list, words) >= 0 }
	switch {
	case has(service.LookingVerbs):
	case has(deploy):
		return deploy
	case has(publish):
		return publish
	case has("merge push") && has("pull pr request files") && !has("create"):
		return change
	case has("create") && has("pull pr merge") && !has("review comment"):
		return propose
	}
	return ""
}

// changedHost names the other machine on which a command changes something, if there is one.
func changedHost(call *rule.Call, u *tool.Use) string {
	if u.List.Server != "" {
		return u.List.Server
	}
	for _, request := range u.List.Requests {
		authority, _ := service.SplitURL(request.URL.Text)
		if host := service.HostOf(authority); isWrite(request) && !service.IsLocal(u, host) {
			return host
		}
	}
	isElsewhere := isOnAnotherHost(call, u.Command)
	for _, e := range u.List.Files {
		isCopiedThere := e.Command.Remote != u.Remote && !u.Is(service.ContainerEngines)
		isThere := isElsewhere || isCopiedThere
		if isThere && e.Command.Remote != nil && e.Kind.Writes() && path.Dir(e.File.Text) != "/dev" {
			return e.Command.Remote.Name
		}
	}
	if !isElsewhere || u.List.Incomplete == nil {
		return ""
	}
	isScript := strings.Contains(u.Program.Text, "/") && !u.IsDescribed()
	hasVerb := kindOfWords(word.Argv(u.Name, u.Words()...)) != ""
	if isScript || hasVerb || len(u.List.Harms) > 0 || u.List.Repository.Text != "" {
		return u.Remote.Name
	}
	return ""
}

// isWrite allows for the services that take a question by POST.
func isWrite(request effect.Request) bool {
	_, resource := service.SplitURL(request.URL.Text)
	isQuery := service.IndexListed("graphql search query msearch", service.NameWords(resource)) >= 0
	if isQuery && request.Method == "POST" {
		return strings.Contains(request.Body.Text, "mutation")
	}
	return word.Listed("POST PUT PATCH DELETE", request.Method)
}

// isOnAnotherHost tells a command under ssh or kubectl from one in a container of this machine.
func isOnAnotherHost(call *rule.Call, cmd *word.Command) bool {
	for ; cmd.Remote != nil && cmd.Parent != nil; cmd = cmd.Parent {
		enters := cmd.Parent.Remote != cmd.Remote && !cmd.Parent.Is(service.ContainerEngines)
		if enters && call.Use(cmd.Parent).Tool.Is(tool.Outward|tool.Hosted) {
			return true
		}
	}
	return false
}
