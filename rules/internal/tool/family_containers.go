package tool

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/word"
)

const (
	// An engine's own options include those of compose, which stand between the two words of its verbs.
	engineOptions = "--context= -f|--file= -p|--project-name= --profile="
	engineOpaque  = `-H|--host= -c= --config= -l|--log-level= -D|--debug --tls --tlsverify --tlscacert= --tlscert=
		--tlskey= --connection= --url= --namespace= --env-file= --project-directory= --ansi= --progress= --parallel=`
	// Without one of these, config prints the values from .env.
	composeConfigOptions = "--services --volumes --networks --profiles --images --no-interpolate -q --quiet"
)

// containerFamily has the programs that manage containers and virtual machines.
var containerFamily = family{rules: containerRules, tools: []Tool{
	{
		Names: "docker podman nerdctl", Secrets: "login -p=",
		Options: engineOptions, Opaque: engineOpaque, Inert: "--dry-run",
		Subcommands: engineForms, Does: loadsComposeFiles, Queries: usual + " -v", Relays: true,
		HelpAfter: []string{"*", "compose|image|volume|network|buildx *"},
		Allows:    "TOOL compose -f dev.yml logs -f", Asks: "TOOL -H box ps", Blocks: "TOOL cp .env web:/app",
	},
	{
		Names: "docker-compose podman-compose", Options: engineOptions, Opaque: engineOpaque, Inert: "--dry-run",
		Rewrite: asCompose, Subcommands: engineForms, Does: loadsComposeFiles, Queries: usual, Relays: true,
		Allows: "TOOL ps", Asks: "TOOL config", Blocks: "TOOL down -v",
	},
	{
		Names: "sail", Options: engineOptions, Opaque: engineOpaque, Inert: "--dry-run", Rewrite: sailAsCompose,
		Subcommands: engineForms, Does: (*Use).notUnderstood, Blocks: "TOOL down -v", Asks: "TOOL ps",
	},
	{
		Names: "lxc incus multipass limactl", Blocks: "TOOL exec db -- rm -rf /var/lib/mysql",
		Subcommands: []Tool{
			{
				Verbs: []string{"exec|shell"}, Syntax: getopt.InOrder, Leading: 1, Runs: runsInMachine,
				Opaque: "--env= --cwd= --user= --group= --mode= --workdir= -d|--working-directory= -t -T -n",
			},
			{Verbs: []string{"file push", "transfer"}, Opaque: "-r|--recursive -p", Does: uploadsOperands},
		},
	},
	{Names: "vagrant", Opaque: "-c|--command=", Runs: runsHostedShell, Blocks: "TOOL ssh -c 'rm -rf /'"},
	{
		Names: "minikube", Opaque: "-p|--profile= -n|--node=", Blocks: "TOOL ssh -- rm -rf /",
		Subcommands: []Tool{
			{Verbs: []string{"ssh"}, Runs: func(u *Use, p sh.Process) { onHost(p, u.Program, u.Operands) }},
			{Verbs: []string{"kubectl"}, Runs: func(u *Use, p sh.Process) {
				p.Launch(slices.Concat([]Word{word.Literal(u.Verb)}, u.Operands)...)
			}},
		},
	},
}}

var engineForms = []Tool{
	{
		Verbs: []string{"exec", "container|compose exec"}, Syntax: getopt.InOrder, Runs: runsInContainer,
		Options: "-i|--interactive -t|--tty -T|--no-TTY|--no-tty -u|--user= -w|--workdir= --index=",
		Opaque:  "-d|--detach --privileged -e|--env= --detach-keys=", Takes: names, Does: runsSomething,
	},
	{
		Verbs: []string{"run", "container|compose run"}, Syntax: getopt.InOrder, Runs: runsInContainer,
		Opaque: `-i|--interactive -t|--tty -T|--no-TTY|--no-tty -d|--detach -P -q|--quiet --rm --init --privileged
			--read-only --no-deps --build --service-ports --remove-orphans -e|--env= -u|--user= -w|--workdir=
			-v|--volume= --mount= -p|--publish= --name= --network|--net= --entrypoint= --platform= -l|--label=
			-h|--hostname= -m|--memory= --cpus= --add-host= --restart= --pull= --device= --cap-add= --cap-drop= --gpus=
			--volumes-from= --link= --tmpfs= --shm-size= --security-opt= --pid= --ipc= --ulimit= --index= --dns=
			--detach-keys= --log-driver= --log-opt= --expose= --userns= --group-add= --runtime= --health-cmd=`,
	},
	{
		Verbs: []string{
			"ps|images|inspect|top|port|diff|stats|info|version", "container ls|list|ps|inspect|top|port|diff|stats",
			"image ls|list|inspect", "volume|network|context|node|service|stack|plugin|pod ls|list|inspect|ps|show",
			"system df|info", "buildx ls|version|du", "machine list",
		},
		Options: `-a|--all -q|--quiet -f|--filter= --format= -n|--last= -l|--latest -s|--size -v|--verbose --no-trunc
			--noheading --no-stream --digests --type= --tree --pretty`,
		Takes: names, Prints: printsContainerIDs,
	},
	{Verbs: []string{"history", "image history"}, Options: "-H|--human -q|--quiet --format= --no-trunc", Takes: names},
	{
		Verbs: []string{"logs", "container|service logs"}, Takes: names,
		Options: "-f|--follow -n|--tail= --since= --until= -t|--timestamps --details",
	},
	{
		Verbs: []string{"compose ps|logs|ls|images|top|port|version"}, Takes: names, Prints: printsContainerIDs,
		Options: `-f|--follow -a|--all -q|--quiet --services --status= --format= --filter= --no-trunc -n|--tail=
			--since= --until= -t|--timestamps --no-color --no-log-prefix --short --index=`,
	},
	{Verbs: []string{"compose config"}, Options: composeConfigOptions, Needs: composeConfigOptions, Takes: nothing},
	{
		Verbs: []string{"compose down"}, Opaque: "-t|--timeout= --rmi= -v|--volumes|--volume --remove-orphans",
		Inert:   "-h",
		Dangers: []Danger{{Rule: "container.compose-down-volumes", Lines: []string{"-v"}, When: outsideTestStack}},
	},
	{
		Verbs: []string{"volume rm|remove|prune", "system reset"}, Opaque: "-f|--force -a|--all --filter=",
		Inert: "-h", Dangers: []Danger{{Rule: "container.volume-remove"}},
	},
	{
		Verbs: []string{"system prune"}, Opaque: "-f|--force -a|--all --filter= --volumes", Inert: "-h",
		Dangers: []Danger{{Rule: "container.volume-remove", Lines: []string{"--volumes"}}},
	},
	{
		Verbs: []string{"rm|remove", "container rm|remove"}, Opaque: "-f|--force -a|--all -v|--volumes -l --filter=",
		Inert: "-h", Dangers: []Danger{{Rule: "container.remove-all", When: namesEveryContainer}},
	},
	{Verbs: []string{"cp", "container|compose cp"}, Opaque: "-a -L -q --index=", Does: uploadsOperands},
}

func asCompose(args []Word) []Word { return slices.Concat([]Word{word.Literal("compose")}, args) }

// sailAsCompose spells out the shortcuts with which Laravel's sail runs a program in the application's container.
func sailAsCompose(args []Word) []Word {
	const programs = "artisan php composer node npm npx pnpm yarn bun mysql mariadb psql"
	if len(args) > 0 && word.Listed("art a", args[0].Text) {
		args = slices.Concat([]Word{word.Literal("artisan")}, args[1:])
	}
	if len(args) > 0 && word.Listed(programs, args[0].Text) {
		args = slices.Concat([]Word{word.Literal("exec"), word.Literal("laravel.test")}, args)
	}
	return asCompose(args)
}

// loadsComposeFiles doubts an OCI artifact or a git repository, which compose would fetch.
func loadsComposeFiles(u *Use) error {
	sources := u.Values("--file")
	u.add(effect.Load, sources...)
	return doubtIf(slices.ContainsFunc(sources, func(file Word) bool {
		return strings.Contains(file.Text, ":") || strings.HasPrefix(file.Text, "github.com/")
	}), "it contacts an arbitrary URL")
}

func runsInContainer(u *Use, p sh.Process) {
	if len(u.Operands) == 0 {
		return
	}
	remote, argv, dir := &word.Remote{Name: u.Operands[0].String()}, u.After(1), containerDirectory()
	remote.Running = strings.HasSuffix(u.Verb, "exec")
	if isFresh := u.Verb == "run" || u.Verb == "container run"; isFresh && !u.Has("--volumes-from") {
		remote.Mounts, dir = u.writableMounts(), word.Literal("/workdir")
	}
	if entrypoint, ok := u.Last("--entrypoint"); ok {
		argv = slices.Concat([]Word{entrypoint}, argv)
	}
	if workdir, ok := u.Last("-w"); ok {
		dir = workdir
	}
	p, _ = p.On(remote, dir).Exporting(u.Values("-e"))
	p.Launch(word.ParseLeading("", argv).Operands...)
}

func containerDirectory() Word { return unknownWord("the container's directory") }

func (u *Use) writableMounts() map[string]Word {
	points := map[string]Word{}
	mount := func(source, target Word) {
		if strings.HasPrefix(source.Text, ".") {
			source = u.Path(source)
		}
		points[path.Clean(target.Text)] = source
	}
	for _, volume := range u.Values("-v") {
		if parts := volume.Fields(":"); len(parts) > 1 && !strings.HasSuffix(volume.Text, ":ro") {
			mount(parts[0], parts[1])
		}
	}
	for _, fields := range u.Values("--mount") {
		var source, target Word
		for _, field := range fields.Fields(",") {
			if key, _, found := strings.Cut(field.Text, "="); found && word.Listed("source src", key) {
				source = field.Tail(len(key) + 1)
			} else if found && word.Listed("target destination dst", key) {
				target = field.Tail(len(key) + 1)
			}
		}
		mount(source, target)
	}
	return points
}

func namesEveryContainer(u *Use) bool {
	return u.Has("-a") || slices.ContainsFunc(u.Operands, func(w Word) bool {
		lister, output := u.Script.Producer(w.Only())
		if lister != nil && !output.Some && lister.Is("awk cut") && !strings.Contains(lister.String(), "/") {
			// With no pattern, these only pick a column.
			lister, output = u.Script.Producer(lister.Stdin.TrimRight("\n").Only())
		}
		if lister == nil || output.Some || lister.tool != u.tool {
			return false
		}
		lists := lister.Verb == "ps" || strings.HasPrefix(lister.Verb, "container ")
		return lists && !lister.Has("--filter --last --latest")
	})
}

func runsInMachine(u *Use, p sh.Process) {
	if len(u.Operands) > 0 {
		p.On(&word.Remote{Name: u.Operands[0].String()}, word.Literal(word.RemoteHome)).Launch(u.After(1)...)
	}
}

var containerRules = []Rule{
	{
		ID:      "container.volume-remove",
		Reason:  "Volumes hold databases and uploads, and removing one cannot be undone.",
		Advice:  "Free space that can be rebuilt, and leave volumes to the user",
		Instead: "docker image prune -f",
		Block: []string{
			"docker volume rm shop_pgdata", "docker volume prune -f", "docker system prune -af --volumes",
		},
		Pass: []string{
			"docker volume ls", "docker system prune -f", "docker run --rm -v data:/data alpine ls /data",
		},
	},
	{
		ID:      "container.compose-down-volumes",
		Reason:  "With -v, down also deletes the project's volumes, and the databases in them.",
		Advice:  "Stop the containers and keep their data",
		Instead: "docker compose down",
		Block:   []string{"docker compose down -v", "docker-compose -f dev.yml down --volumes --remove-orphans"},
		Pass:    []string{"docker compose down --remove-orphans"},
	},
	{
		ID:      "container.remove-all",
		Reason:  "This removes every container on the machine, other projects' too, with what they hold.",
		Advice:  "Name the containers, or filter them",
		Instead: "docker rm -f shop-web",
		Block: []string{
			"docker rm -f $(docker ps -aq)", "docker container ls -q | xargs docker container rm -f",
			"podman rm --all",
		},
		Pass: []string{"docker rm $(docker ps -aq --filter name=shop-test)", "docker stop $(docker ps -q)"},
	},
}
