package effect

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

// transfer covers cp, mv, install and ln.
func (l *list) transfer() {
	name := l.command.Name
	options := "-t|--target-directory= -T|--no-target-directory -S|--suffix= -n|--no-clobber -f|--force -r|-R|-a|--recursive|--archive -b|--backup=? --update=?"
	if name == "install" {
		options += " -m|--mode= -o|--owner= -g|--group= -d|--directory"
	}
	args := l.command.Parse(options)
	sources := args.Operands
	destination, hasDestination := args.Last("-t")
	switch {
	case name == "install" && args.Has("-d"):
		l.add(Create, sources...)
		return
	case !hasDestination && len(sources) > 1:
		sources, destination = sources[:len(sources)-1], sources[len(sources)-1]
	case !hasDestination:
		destination = word.Literal(".")
	}
	arrival := Effect{Kind: Replace, reach: intoDir}
	if name == "ln" && !args.Has("-f") || name != "ln" && (args.Has("-n", "-b") || args.Text("--update") == "none") {
		arrival.Kind = Create
	}
	if args.Has("-T") {
		arrival.reach = named
	}
	for _, source := range sources {
		switch name {
		case "mv":
			l.addLike(Effect{Kind: Move, Recursive: true, Other: destination}, source)
		case "cp", "install":
			l.addLike(Effect{Kind: Copy, Recursive: args.Has("-r"), Other: destination}, source)
		}
		arrival.Other, arrival.Recursive = source, name == "cp" && args.Has("-r")
		if source.Text == "/dev/null" && arrival.Kind == Replace {
			l.add(Empty, destination)
		} else {
			l.addLike(arrival, destination)
		}
	}
}

// destinations returns where the files that Other names arrive.
func (e Effect) destinations(places *place.Map) []place.Target {
	var targets []place.Target
	for _, target := range places.Resolve(e.Command, e.File, true) {
		isDir := strings.HasSuffix(e.File.Text, "/") || !target.Remote && machine.IsDir(places.Facts, target.Path)
		if !isDir || target.Zone == place.Unknown {
			targets = append(targets, target)
			continue
		}
		for _, name := range e.arrivingNames(places) {
			targets = append(targets, places.Resolve(e.Command, word.Literal(path.Join(target.Path, name)), true)...)
		}
	}
	return targets
}

func (e Effect) arrivingNames(places *place.Map) []string {
	base := baseName(e.Other)
	if base.Known() && !base.Wild() && base.Text != "." {
		return []string{base.Text}
	}
	names := []string{"…"}
	for _, source := range places.Resolve(e.Command, e.Other, false) {
		if source.Extent == place.Itself && base.Text != "." {
			names = append(names, path.Base(source.Path))
		} else if source.Extent != place.Some && !source.Remote {
			entries, _ := places.ReadDir(source.Path)
			for _, entry := range entries {
				if base.Text == "." || entry.Name()[0] != '.' {
					names = append(names, entry.Name())
				}
			}
		}
	}
	return names
}

// synchronize covers rsync and scp.
func (l *list) synchronize() {
	options := `-e|--rsh= -f|--filter= -n|--dry-run --list-only --exclude= --include= --exclude-from= --include-from= --files-from= --rsync-path=
		--port= --chmod= --chown= --link-dest= --backup-dir= --log-file= --timeout= --bwlimit= -r|-a|--recursive|--archive --remove-source-files`
	if l.command.Name == "scp" {
		options = "-i= -P= -o= -F= -J= -c= -l= -S= -r"
	}
	args := l.command.Parse(options)
	if len(args.Operands) < 2 || args.Has("-n", "--list-only") {
		return
	}
	sources, destination := args.Operands[:len(args.Operands)-1], args.Operands[len(args.Operands)-1]
	deletes := slices.ContainsFunc(l.command.Args, func(arg word.Word) bool {
		return arg.Text == "--del" || strings.HasPrefix(arg.Text, "--delete")
	})
	for _, source := range sources {
		l.addOnHost(Effect{Kind: Copy, Recursive: args.Has("-r"), Other: destination}, source)
		if args.Has("--remove-source-files") {
			l.addOnHost(Effect{Kind: Move, Recursive: true, Other: destination}, source)
		}
		mirror := destination
		if base := baseName(source); !strings.HasSuffix(source.Text, "/") && base.Text != "." && !base.Wild() {
			mirror = word.Join("/", destination, base)
		}
		if deletes {
			l.addOnHost(Effect{Kind: Delete, Recursive: true, reach: contents, Other: source}, mirror)
		}
		if strings.HasSuffix(source.Text, "/") {
			source = word.Join("", source, word.Literal("."))
		}
		l.addOnHost(Effect{Kind: Replace, reach: intoDir, Other: source}, destination)
	}
}

// addOnHost adds an effect on a file that may be written host:path.
func (l *list) addOnHost(effect Effect, file word.Word) {
	host, _, found := strings.Cut(file.Text, ":")
	if !found || strings.Contains(host, "/") {
		l.addLike(effect, file)
		return
	}
	there := *l.command
	there.Remote, there.Dir = &word.Remote{Name: host}, word.Literal(word.RemoteHome)
	file = file.Tail(len(host) + 1)
	if file.Text == "" || strings.HasPrefix(file.Text, "~") {
		file = word.Join("", word.Literal("./"), file.Tail(min(1, len(file.Text))))
	}
	remote := list{command: &there}
	remote.addLike(effect, file)
	l.effects = append(l.effects, remote.effects...)
}

// upload covers the cloud tools' copy commands, and gists.
func (l *list) upload() {
	args := l.command.Parse("--profile= --region= --exclude= --include= -d|--desc=")
	verb := slices.IndexFunc(args.Operands, func(w word.Word) bool { return word.Listed("cp sync rsync copy copyto", w.Text) })
	switch {
	case l.command.Name == "gh" && args.Operand(0) == "gist":
		l.add(Copy, args.After(2)...)
	case l.command.Name != "gh" && verb >= 0 && verb+2 < len(args.Operands) && !strings.Contains(args.Operand(verb+1), ":"):
		l.addLike(Effect{Kind: Copy, Recursive: true}, args.Operands[verb+1])
	}
}
