package sh

import (
	"path"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

// The options with a value that may stand before a subcommand.
const (
	DockerOptions  = "-H|--host= -c|--context= --config= -l|--log-level= --connection= --url= --namespace="
	ComposeOptions = "-f|--file= -p|--project-name= --profile= --env-file= --project-directory= --ansi= --progress= --parallel="
	KubectlOptions = `-n|--namespace= --context= --cluster= --kubeconfig= --user= -s|--server= --token= --as= --request-timeout= -c|--container=
		-l|--selector= -f|--filename= -o|--output= --field-selector= --grace-period= --timeout= -A|--all-namespaces`

	containerRunOptions = `-e|--env= --env-file= -u|--user= -w|--workdir= -v|--volume= --mount= -p|--publish= --name= --network|--net= --entrypoint=
		--platform= -l|--label= -h|--hostname= -m|--memory= --cpus= --add-host= --restart= --pull= --device= --cap-add= --cap-drop= --gpus=
		--volumes-from= --link= --tmpfs= --shm-size= --security-opt= --pid= --ipc= --ulimit= --index= --detach-keys=`
)

func (a *analyzer) container(sc scope, cmd *Command) {
	words, compose := cmd.Args, strings.HasSuffix(cmd.Name, "-compose")
	if !compose {
		words = word.ParseLeading(DockerOptions, words).Operands
	}
	if len(words) > 0 && word.Listed("container compose", words[0].Text) {
		words, compose = words[1:], words[0].Text == "compose"
	}
	verb := word.ParseLeading(ComposeOptions, words)
	args := word.ParseLeading(containerRunOptions, verb.After(1))
	if !word.Listed("exec run", verb.Operand(0)) || len(args.Operands) == 0 || args.Has("--help") {
		return
	}
	remote, argv := &word.Remote{Name: args.Operands[0].String()}, args.After(1)
	if verb.Operand(0) == "run" && !compose && !args.Has("--volumes-from") {
		remote.Mounts = mounts(cmd, args)
	}
	if entrypoint, ok := args.Last("--entrypoint"); ok {
		argv = append([]Word{entrypoint}, argv...)
	}
	dir, ok := args.Last("-w")
	if !ok {
		dir = word.Derived("the container's directory").NonEmpty()
	}
	if !ok && remote.Mounts != nil {
		dir = word.Literal("/workdir")
	}
	sc, st := elsewhere(sc, remote, dir)
	st, _ = a.exportWords(st, args.Values("-e"))
	a.launch(sc, st, word.ParseLeading("", argv).Operands)
}

func mounts(cmd *Command, args word.Args) map[string]Word {
	points := map[string]Word{}
	for _, volume := range args.Values("-v") {
		if parts := volume.Fields(":"); len(parts) > 1 && (len(parts) == 2 || parts[2].Text != "ro") {
			if strings.HasPrefix(parts[0].Text, ".") {
				parts[0] = cmd.Path(parts[0])
			}
			points[path.Clean(parts[1].Text)] = parts[0]
		}
	}
	for _, mount := range args.Values("--mount") {
		var source, target Word
		for _, field := range mount.Fields(",") {
			if key, _, found := strings.Cut(field.Text, "="); found && word.Listed("source src", key) {
				source = field.Tail(len(key) + 1)
			} else if found && word.Listed("target destination dst", key) {
				target = field.Tail(len(key) + 1)
			}
		}
		points[path.Clean(target.Text)] = source
	}
	return points
}

func (a *analyzer) kubectl(sc scope, cmd *Command) {
	args := cmd.Parse(KubectlOptions)
	if args.Operand(0) != "exec" || len(args.Operands) < 2 || args.Has("--help") {
		return
	}
	argv := args.After(2)
	if args.DashDash >= 0 {
		argv = args.After(args.DashDash)
	}
	sc, st := elsewhere(sc, &word.Remote{Name: args.Operands[1].String()}, word.Derived("the container's directory").NonEmpty())
	a.launch(sc, st, argv)
}
