package cloud

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/catalog/database"
	"example.com/hookkit/rules/internal/catalog/files"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/getopt"
	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

const (
	// An engine's own options include those of compose, which stand between the two words of its verbs.
	engineOptions = "--context= -f|--file= -p|--project-name= --profile="
	engineOpaque  = `-H|--host= -c= --config= -l|--log-level= -D|--debug --tls --tlsverify --tlscacert= --tlscert=
		--tlskey= --connection= --url= --namespace= --env-file= --project-directory= --ansi= --progress= --parallel=
		--push`
	// Without one of these, config prints the values from .env.
	composeConfigOptions = "--services --volumes --networks --profiles --images --no-interpolate -q --quiet"
)

// Containers has the programs that manage containers and virtual machines.
var Containers = tool.Family{Rules: containerRules, Tools: []tool.Tool{
	{
		Names: "docker podman nerdctl", Traits: tool.Relays,
		Grammar: tool.Grammar{Help: tool.Usual + " -v",
			HelpAfter: []string{"*", "compose|image|volume|network|buildx *"}, Inert: "--dry-run",
			Options: engineOptions, Opaque: engineOpaque},
		Effects:     tool.Effects{Func: loadsComposeFiles},
		Outside:     &tool.Outside{Publishes: []string{"push", "compose|image|manifest push", "--push"}},
		Subcommands: engineForms,
		Examples: tool.Examples{Blocks: "TOOL cp .env web:/app",
			Allows: "TOOL compose -f dev.yml logs -f", Asks: "TOOL -H box ps"},
	}, {
		Names: "docker-compose podman-compose", Traits: tool.Relays,
		Grammar: tool.Grammar{Rewrite: asCompose, Help: tool.Usual, Inert: "--dry-run",
			Options: engineOptions, Opaque: engineOpaque},
		Effects: tool.Effects{Func: loadsComposeFiles}, Subcommands: engineForms,
		Outside:  &tool.Outside{Publishes: []string{"compose push", "--push"}},
		Examples: tool.Examples{Blocks: "TOOL down -v", Allows: "TOOL ps", Asks: "TOOL config"},
	}, {
		Names:   "sail",
		Grammar: tool.Grammar{Rewrite: sailAsCompose, Inert: "--dry-run", Options: engineOptions, Opaque: engineOpaque},
		Effects: tool.Effects{Func: (*tool.Use).NotUnderstood}, Subcommands: engineForms,
		Examples: tool.Examples{Blocks: "TOOL down -v", Asks: "TOOL ps"},
	}, {
		Names: "lxc incus multipass limactl", Traits: tool.OwnDangers,
		Subcommands: []tool.Tool{
			{
				Verbs: []string{"exec|shell"},
				Grammar: tool.Grammar{Syntax: getopt.InOrder, Leading: 1,
					Opaque: "--env= --cwd= --user= --group= --mode= --workdir= -d|--working-directory= -t -T -n"},
				Runs: tool.Runs{Func: runsInMachine},
			}, {
				Verbs: []string{"file push", "transfer"}, Grammar: tool.Grammar{Opaque: "-r|--recursive -p"},
				Effects: tool.Effects{Func: files.UploadsOperands},
			},
		},
		Examples: tool.Examples{Blocks: "TOOL exec db -- rm -rf /var/lib/mysql"},
	}, {
		Names: "vagrant", Grammar: tool.Grammar{Opaque: "-c|--command="},
		Runs: tool.Runs{Func: runsHostedShell}, Examples: tool.Examples{Blocks: "TOOL ssh -c 'rm -rf /'"},
	}, {
		Names: "minikube", Traits: tool.OwnDangers,
		Grammar: tool.Grammar{Opaque: "-p|--profile= -n|--node="},
		Subcommands: []tool.Tool{
			{Verbs: []string{"ssh"}, Runs: tool.Runs{Func: tool.RunsRemotely}},
			{
				Verbs: []string{"kubectl"},
				Runs:  tool.Runs{Func: runsKubectl},
			},
		},
		Examples: tool.Examples{Blocks: "TOOL ssh -- rm -rf /"},
	}, {
		// What these manage is on this machine, and made to be thrown away.
		Names:  "kind k3d ctlptl kwokctl colima orb orbctl ddev lando pm2 jj tmuxinator zellij awslocal",
		Traits: tool.OwnDangers,
	},
}}

var engineForms = []tool.Tool{
	{
		Verbs: []string{"exec", "container|compose exec"},
		Grammar: tool.Grammar{Syntax: getopt.InOrder,
			Options: "-i|--interactive -t|--tty -T|--no-TTY|--no-tty -u|--user= -w|--workdir= --index=",
			Opaque:  "-d|--detach --privileged -e|--env= --detach-keys="},
		Effects: tool.Effects{Operands: tool.Names, Func: tool.RunsSomething},
		Runs:    tool.Runs{Func: runsInContainer},
	}, {
		Verbs: []string{"run", "container|compose run"},
		Grammar: tool.Grammar{Syntax: getopt.InOrder,
			Opaque: `-i|--interactive -t|--tty -T|--no-TTY|--no-tty -d|--detach -P -q|--quiet --rm --init
				--privileged --read-only --no-deps --build --service-ports --remove-orphans -e|--env=
				-u|--user= -w|--workdir= -v|--volume= --mount= -p|--publish= --name= --network|--net=
				--entrypoint= --platform= -l|--label= -h|--hostname= -m|--memory= --cpus= --add-host=
				--restart= --pull= --device= --cap-add= --cap-drop= --gpus= --volumes-from= --link= --tmpfs=
				--shm-size= --security-opt= --pid= --ipc= --ulimit= --index= --dns= --detach-keys=
				--log-driver= --log-opt= --expose= --userns= --group-add= --runtime= --health-cmd=`},
		Runs: tool.Runs{Func: runsInContainer},
	}, {
		Verbs: []string{
			"ps|images|inspect|top|port|diff|stats|info|version",
			"container ls|list|ps|inspect|top|port|diff|stats", "image ls|list|inspect",
			"volume|network|context|node|service|stack|plugin|pod ls|list|inspect|ps|show", "system df|info",
			"buildx ls|version|du", "machine list",
		},
		Grammar: tool.Grammar{Options: `-a|--all -q|--quiet -f|--filter= --format= -n|--last=
			-l|--latest -s|--size -v|--verbose --no-trunc --noheading --no-stream --digests --type= --tree
			--pretty`},
		Effects: tool.Effects{Operands: tool.Names}, Prints: tool.Prints{Shape: printsContainerIDs},
	}, {
		Verbs:   []string{"history", "image history"},
		Grammar: tool.Grammar{Options: "-H|--human -q|--quiet --format= --no-trunc"},
		Effects: tool.Effects{Operands: tool.Names},
	}, {
		Verbs:   []string{"logs", "container|service logs"},
		Grammar: tool.Grammar{Options: "-f|--follow -n|--tail= --since= --until= -t|--timestamps --details"},
		Effects: tool.Effects{Operands: tool.Names},
	}, {
		Verbs: []string{"compose ps|logs|ls|images|top|port|version"},
		Grammar: tool.Grammar{Options: `-f|--follow -a|--all -q|--quiet --services --status= --format=
			--filter= --no-trunc -n|--tail= --since= --until= -t|--timestamps --no-color --no-log-prefix
			--short --index=`},
		Effects: tool.Effects{Operands: tool.Names}, Prints: tool.Prints{Shape: printsContainerIDs},
	}, {
		Verbs: []string{"compose config"}, Grammar: tool.Grammar{Options: composeConfigOptions},
		Effects: tool.Effects{Operands: tool.NoOperands, Requires: composeConfigOptions},
	}, {
		Verbs:   []string{"compose down"},
		Grammar: tool.Grammar{Inert: "-h", Opaque: "-t|--timeout= --rmi= -v|--volumes|--volume --remove-orphans"},
		Dangers: []tool.Danger{{
			Rule: "container.compose-down-volumes", Lines: []string{"-v"}, When: database.OutsideTestStack,
			Remedies: []tool.Remedy{{Drop: "-v --volumes"}},
		}},
	}, {
		Verbs:   []string{"volume rm|remove|prune", "system reset"},
		Grammar: tool.Grammar{Inert: "-h", Opaque: "-f|--force -a|--all --filter="},
		Dangers: []tool.Danger{{Rule: "container.volume-remove"}},
	}, {
		Verbs:   []string{"system prune"},
		Grammar: tool.Grammar{Inert: "-h", Opaque: "-f|--force -a|--all --filter= --volumes"},
		Dangers: []tool.Danger{{Rule: "container.volume-remove", Lines: []string{"--volumes"}}},
	}, {
		Verbs:   []string{"rm|remove", "container rm|remove"},
		Grammar: tool.Grammar{Inert: "-h", Opaque: "-f|--force -a|--all -v|--volumes -l --filter="},
		Dangers: []tool.Danger{{Rule: "container.remove-all", When: namesEveryContainer}},
	}, {
		Verbs: []string{"cp", "container|compose cp"}, Grammar: tool.Grammar{Opaque: "-a -L -q --index="},
		Effects: tool.Effects{Func: files.UploadsOperands},
	},
}

func asCompose(args []word.Word) []word.Word {
	return word.Argv("compose", args...)
}

// sailAsCompose spells out the shortcuts with which Laravel's sail runs a program in the application's container.
func sailAsCompose(args []word.Word) []word.Word {
	const programs = "artisan php composer node npm npx pnpm yarn bun mysql mariadb psql"
	if len(args) > 0 && word.Listed("art a", args[0].Text) {
		args = word.Argv("artisan", args[1:]...)
	}
	if len(args) > 0 && word.Listed(programs, args[0].Text) {
		args = slices.Concat([]word.Word{word.Literal("exec"), word.Literal("laravel.test")}, args)
	}
	return asCompose(args)
}

// loadsComposeFiles doubts an OCI artifact or a git repository, which compose would fetch.
func loadsComposeFiles(u *tool.Use) error {
	sources := u.Values("--file")
	u.Add(effect.Load, sources...)
	return tool.DoubtIf(slices.ContainsFunc(sources, func(file word.Word) bool {
		return strings.Contains(file.Text, ":") || strings.HasPrefix(file.Text, "github.com/")
	}), "it contacts an arbitrary URL")
}

func runsInContainer(u *tool.Use, p interp.Process) {
	if len(u.Operands) == 0 {
		return
	}
	remote, argv, dir := &word.Remote{Name: u.Operands[0].String()}, u.After(1), containerDirectory()
	remote.Running = strings.HasSuffix(u.Verb, "exec")
	if isFresh := u.Verb == "run" || u.Verb == "container run"; isFresh && !u.Has("--volumes-from") {
		remote.Mounts, dir = writableMounts(u), word.Literal("/workdir")
	}
	if entrypoint, ok := u.Last("--entrypoint"); ok {
		argv = slices.Concat([]word.Word{entrypoint}, argv)
	}
	if workdir, ok := u.Last("-w"); ok {
		dir = workdir
	}
	p, _ = p.On(remote, dir).Exporting(u.Values("-e"))
	p.Launch(word.ParseLeading("", argv).Operands...)
}

func containerDirectory() word.Word { return word.Some("the container's directory") }

func writableMounts(u *tool.Use) map[string]word.Word {
	points := map[string]word.Word{}
	mount := func(source, target word.Word) {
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
		var source, target word.Word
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

func namesEveryContainer(u *tool.Use) bool {
	return u.Has("-a") || slices.ContainsFunc(u.Operands, func(w word.Word) bool {
		lister, output := u.Script.Producer(w.Only())
		if lister != nil && !output.Some && lister.Is("awk cut") && !strings.Contains(lister.String(), "/") {
			// With no pattern, these only pick a column.
			lister, output = u.Script.Producer(lister.Stdin.TrimRight("\n").Only())
		}
		if lister == nil || output.Some || lister.Tool != u.Tool {
			return false
		}
		lists := lister.Verb == "ps" || strings.HasPrefix(lister.Verb, "container ")
		return lists && !lister.Has("--filter --last --latest")
	})
}

func runsInMachine(u *tool.Use, p interp.Process) {
	if len(u.Operands) > 0 {
		p.On(&word.Remote{Name: u.Operands[0].String()}, word.Literal(word.RemoteHome)).Launch(u.After(1)...)
	}
}

func runsKubectl(u *tool.Use, p interp.Process) { p.Launch(word.Argv("kubectl", u.Operands...)...) }

var containerRules = []tool.Rule{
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
		Remedies: []tool.Remedy{
			{When: "system prune --volumes", Drop: "--volumes"},
			{When: "... prune", Run: "TOOL image prune -f"},
			{When: "volume", Run: "TOOL volume ls", Advice: "Leave volumes to the user. To see what is there"},
		},
	}, {
		ID:     "container.compose-down-volumes",
		Reason: "With -v, down also deletes the project's volumes, and the databases in them.",
		Advice: "Stop the containers and keep their data", Instead: "docker compose down",
		Block: []string{"docker compose down -v", "docker-compose -f dev.yml down --volumes --remove-orphans"},
		Pass:  []string{"docker compose down --remove-orphans"},
	}, {
		ID:     "container.remove-all",
		Reason: "This removes every container on the machine, other projects' too, with what they hold.",
		Advice: "Name the containers, or filter them", Instead: "docker rm -f shop-web",
		Block: []string{
			"docker rm -f $(docker ps -aq)", "docker container ls -q | xargs docker container rm -f",
			"podman rm --all",
		},
		Pass: []string{"docker rm $(docker ps -aq --filter name=shop-test)", "docker stop $(docker ps -q)"},
	},
}

func printsContainerIDs(u *tool.Use) tool.Output {
	lists := word.Listed("ps images ls list", path.Base(strings.ReplaceAll(u.Verb, " ", "/")))
	areIDs := u.Has("--quiet") && !u.Has("--format") || word.Listed("{{.ID}} {{.Names}}", u.Text("--format"))
	return tool.OutputIf(lists && areIDs, tool.IDs)
}

const nameThem = "Name only the resources you mean. To see what would go"
