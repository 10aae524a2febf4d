// Package container holds the rules that protect Docker's and Podman's data.
package container

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

const engines = "docker podman nerdctl"

var (
	engine = rule.Tool{
		Names:    engines,
		Options:  sh.DockerOptions + " --filter= --file= -p|--project-name= --profile= --env-file= --project-directory= -a|--all",
		Harmless: "--dry-run",
	}
	compose = rule.Tool{
		Names: "docker docker-compose podman podman-compose nerdctl sail", Harmless: "--dry-run -h",
		Options: sh.DockerOptions + " " + sh.ComposeOptions + " -t|--timeout= --rmi= -v|--volumes|--volume",
	}
)

// Rules is the pack.
var Rules = []*rule.Rule{
	{
		ID:      "container.volume-remove",
		Reason:  "Volumes hold databases and uploads, and removing one cannot be undone.",
		Advice:  "Free space that can be rebuilt, and leave volumes to the user",
		Instead: "docker image prune -f",
		Uses:    []rule.Use{{Tool: &engine, Lines: "volume rm|remove|prune\n system prune --volumes\n system reset"}},
		Block:   []string{"docker volume rm shop_pgdata", "docker volume prune -f", "docker system prune -af --volumes"},
		Pass:    []string{"docker volume ls", "docker system prune -f", "docker run --rm -v data:/data alpine ls /data"},
	},
	{
		ID:      "container.compose-down-volumes",
		Reason:  "With -v, down also deletes the project's volumes, and the databases in them.",
		Advice:  "Stop the containers and keep their data",
		Instead: "docker compose down",
		Uses:    []rule.Use{{Tool: &compose, Lines: "compose down -v\n down -v"}},
		Block:   []string{"docker compose down -v", "docker-compose -f dev.yml down --volumes --remove-orphans"},
		Pass:    []string{"docker compose down --remove-orphans"},
	},
	{
		ID:       "container.remove-all",
		Reason:   "This removes every container on the machine, other projects' too, with what they hold.",
		Advice:   "Name the containers, or filter them",
		Instead:  "docker rm -f shop-web",
		Programs: engines,
		Command: func(_ *rule.Call, cmd *word.Command) rule.Finding {
			args, ok := engine.Parse(cmd)
			if args.Operand(0) == "container" {
				args.Operands = args.After(1)
			}
			return rule.When(ok && word.Listed("rm remove", args.Operand(0)) && (args.Has("-a") || slices.ContainsFunc(args.Operands, isEveryContainer)))
		},
		Block: []string{"docker rm -f $(docker ps -aq)", "docker container ls -q | xargs docker container rm -f", "podman rm --all"},
		Pass:  []string{"docker rm $(docker ps -aq --filter name=shop-test)", "docker stop $(docker ps -q)"},
	},
}

func isEveryContainer(w word.Word) bool {
	lister, narrowed := place.Lister(w.Only())
	if lister != nil && lister.Is("awk cut") && !strings.Contains(lister.String(), "/") {
		lister, narrowed = place.Lister(lister.Stdin.Slice(0, min(1, len(lister.Stdin.Text))).Only())
	}
	if lister == nil || narrowed || !lister.Is(engines) {
		return false
	}
	args := lister.Parse(sh.DockerOptions + " -f|--filter= -n|--last= --format=")
	return word.Listed("ps container", args.Operand(0)) && !args.Has("-f", "-n", "--latest")
}
