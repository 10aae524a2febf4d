package tool

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/host/generated"
	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/hookkit/userfile"
	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

// maxSourceBytes is the largest script, task file or SQL file that is read.
const maxSourceBytes = 512 << 10

// ReadSource returns the text of a file that a command runs or takes its tasks from, as the script
// or else the disk has it. The arbiter's exact reading gets none: it approves a script by its name or not at all.
func (s *Script) ReadSource(cmd *Command, file Word) (word.Origin, bool) {
	full := cmd.Path(file)
	if s.Exact || cmd.Remote != nil || !full.Exact() || !path.IsAbs(full.Text) {
		return word.Origin{}, false
	}
	if text, written := s.Content(cmd, file); written {
		return word.Origin{File: path.Clean(full.Text), Line: 1, Text: text.Text}, text.Known()
	}
	origin, known := s.sources[full.Text]
	if !known {
		origin = s.readFromDisk(full.Text)
		s.sources[full.Text] = origin
	}
	return origin, origin.File != ""
}

func (s *Script) readFromDisk(name string) word.Origin {
	facts := s.Places.Facts
	if !machine.Exists(facts, name) {
		return word.Origin{}
	}
	name = machine.RealPath(facts, name)
	// A secret must not get into a message by way of a variable.
	if info, err := facts.Lstat(name); err != nil || info.Size() > maxSourceBytes || s.isInstalled(name) ||
		secret.IsFile(name, s.Places.Home) {
		return word.Origin{}
	}
	data, err := facts.ReadFile(name)
	if data = userfile.UTF8(data); err != nil || bytes.IndexByte(data, 0) >= 0 {
		return word.Origin{}
	}
	return word.Origin{File: name, Line: 1, Text: strings.ReplaceAll(string(data), "\r\n", "\n")}
}

// isInstalled reports whether a file belongs to a dependency, to the system or to a tool's own folder in home.
func (s *Script) isInstalled(name string) bool {
	if inProject := machine.Relative(s.Places.Project, name); inProject != name {
		return generated.Always(inProject) ||
			strings.Contains(name, "/site-packages/") || strings.HasSuffix(name, "/bin/activate")
	}
	zone := s.Places.Zone(name)
	isToolsOwn := zone == place.Dotfile && !strings.Contains(name, "/.claude/")
	return zone == place.System || isToolsOwn || generated.Always(name)
}

// SourcesOf returns the files on disk whose text a command gets when it reads a file. For its
// standard input, that is a redirect, or what cat prints into a pipe, a substitution or a wrapper.
func (s *Script) SourcesOf(cmd *Command, file Word) []word.Origin {
	content, supplied := s.Content(cmd, file)
	if !supplied {
		if origin, ok := s.ReadSource(cmd, file); ok {
			return []word.Origin{origin}
		}
		return nil
	}
	return s.SourcesIn(cmd, content)
}

// SourcesIn returns the files on disk that fill the holes of a text which a command gets.
func (s *Script) SourcesIn(cmd *Command, content Word) (origins []word.Origin) {
	for _, hole := range content.Holes {
		for _, producer := range hole.From {
			if u := s.Use(producer); u.Tool.Is(Concatenates) {
				for _, operand := range u.Operands {
					origins = append(origins, s.SourcesOnDisk(producer, operand)...)
				}
				origins = append(origins, s.redirected(producer)...)
			}
		}
		isRedirected := strings.HasPrefix(hole.Source, "<")
		for outer := cmd; outer != nil && len(origins) == 0 && isRedirected; outer = outer.Parent {
			origins = s.redirected(outer)
		}
	}
	return origins
}

func (s *Script) redirected(cmd *Command) (origins []word.Origin) {
	for _, file := range cmd.Inputs() {
		origins = s.SourcesOnDisk(cmd, file)
	}
	return origins
}

// SourcesOnDisk reads the files that a name or a glob stands for.
func (s *Script) SourcesOnDisk(cmd *Command, file Word) (origins []word.Origin) {
	const mostFiles = 64
	if !cmd.Path(file).Known() {
		return nil
	}
	names, _ := s.Places.Expand(cmd.Path(file))
	for _, name := range names[:min(len(names), mostFiles)] {
		if origin, ok := s.ReadSource(cmd, word.Literal(name)); ok {
			origins = append(origins, origin)
		}
	}
	return origins
}

// IsReviewed reports whether a command stands in a script or a task that is committed as it is.
func (s *Script) IsReviewed(cmd *Command) bool {
	origin := cmd.Origin
	// A command that came in as an argument is the caller's.
	if origin == nil || !origin.MayHold(cmd) {
		return false
	}
	committed, known := s.committed[origin.File]
	if !known {
		text := userfile.UTF8([]byte(s.CommittedText(origin.File)))
		committed = strings.ReplaceAll(string(text), "\r\n", "\n")
		s.committed[origin.File] = committed
	}
	if origin.Task == "" {
		return committed == origin.Text
	}
	isNew := func(text string) bool { return !strings.Contains(committed, text) }
	return committed != "" && !isNew(origin.Text) && !slices.ContainsFunc(origin.Variables, isNew)
}

// Contents returns what some files hold, as far as it is known.
func (u *Use) Contents(files []Word) (texts []Word) {
	for _, file := range files {
		origins := u.Script.SourcesOf(u.Command, file)
		for _, origin := range origins {
			texts = append(texts, word.Literal(origin.Text))
		}
		if text, supplied := u.Script.Content(u.Command, file); supplied && len(origins) == 0 {
			texts = append(texts, text)
		}
	}
	return texts
}

// Targets returns the files that an effect reaches.
func (s *Script) Targets(e effect.Effect) []place.Target {
	switch e.Reach {
	case effect.Mirror:
		var targets []place.Target
		for _, dir := range s.Resolve(e.Command, e.File, true) {
			targets = append(targets, s.Places.Resolver(e.Command.Remote, false).Inside(dir, place.Contents))
		}
		return targets
	case effect.IntoDir:
		return s.destinations(e)
	default:
		keepsLinks := e.Kind == effect.Delete || e.Kind == effect.Move
		return s.Resolve(e.Command, e.File, !keepsLinks)
	}
}

// Resolve returns what a word names for a command, be it a path, a glob or the output of a
// program that lists files. With follow, a final symbolic link stands for what it points to.
func (s *Script) Resolve(cmd *Command, w Word, follow bool) []place.Target {
	if slices.ContainsFunc(cmd.Path(w).Holes, isComputed) {
		return s.computedTargets(cmd, w, follow)
	}
	if listed, ok := s.listed(w, follow); ok {
		return listed
	}
	return s.Places.Resolve(cmd, w, follow)
}

// inner returns a command's path in the inner form. On Unix, a confused program can leave a file
// that is called C:\name in the current folder, and a shell then means that file.
func (s *Script) inner(cmd *Command, file Word) Word {
	if !cmd.Backslashes && word.IsWindowsPath(file.Text) && s.Exists(cmd.Dir.Text+"/"+file.Text) {
		if volume, _ := word.SplitVolume(cmd.Dir.Text); volume.Root == "" {
			return word.Join("/", word.Here, file)
		}
	}
	return cmd.Inner(file)
}

func (s *Script) listed(w Word, follow bool) ([]place.Target, bool) {
	if !strings.HasPrefix(w.Text, word.HoleMark) {
		return nil, false
	}
	lister, output := s.Producer(w.Holes[0])
	suffix := w.Tail(1).Text
	switch {
	case output.Kind == CachePath:
		return place.Litter(), true
	case output.Kind != Paths:
		return nil, false
	case !w.Holes[0].NonEmpty && strings.HasPrefix(suffix, "/"):
		return nil, false // with nothing listed, the suffix is a path of its own
	case generated.Always(suffix):
		return place.Litter(), true
	}
	some := output.Some || strings.Trim(suffix, "/*") != ""
	if output.Search != nil {
		return output.Search.Targets(s.Places, lister.Command, some), true
	}
	extent := place.Contents
	if some {
		extent = place.Some
	}
	resolver := s.Places.Resolver(lister.Remote, follow)
	var targets []place.Target
	for _, root := range output.Roots {
		for _, target := range resolver.Resolve(lister.Path(root)) {
			if output.Themselves && target.Extent == place.Itself {
				target.Possible = target.Possible || some
			} else {
				target = resolver.Inside(target, extent)
			}
			targets = append(targets, target)
		}
	}
	return targets, true
}

// destinations returns where the files that an effect's Other names arrive.
func (s *Script) destinations(e effect.Effect) []place.Target {
	var targets []place.Target
	for _, target := range s.Resolve(e.Command, e.File, true) {
		isDir := strings.HasSuffix(e.File.Text, "/") || !target.Remote && s.IsDir(target.Path)
		if !isDir || target.Zone == place.Unknown {
			targets = append(targets, target)
			continue
		}
		for _, name := range s.arrivingNames(e) {
			targets = append(targets, s.Resolve(e.Command, word.Literal(path.Join(target.Path, name)), true)...)
		}
	}
	return targets
}

func (s *Script) arrivingNames(e effect.Effect) []string {
	base := word.Base(e.Other)
	if base.Exact() && base.Text != "." {
		return []string{base.Text}
	}
	names := []string{place.Unnamed}
	for _, source := range s.Resolve(e.Command, e.Other, false) {
		if source.Extent == place.Itself && base.Text != "." {
			names = append(names, path.Base(source.Path))
		} else if source.Extent != place.Some && !source.Remote {
			entries, _ := s.Places.ReadDir(source.Path)
			for _, entry := range entries {
				if base.Text == "." || entry.Name()[0] != '.' {
					names = append(names, entry.Name())
				}
			}
		}
	}
	return names
}

func isComputed(hole *word.Hole) bool { return hole.Kind == word.Computed }

// computedTargets returns only what the known start of a computed path proves. The checkpoint covers the rest.
func (s *Script) computedTargets(cmd *Command, w Word, follow bool) []place.Target {
	if start := strings.TrimLeft(cmd.Path(w).Text, "/"); strings.HasPrefix(start, word.HoleMark) {
		return []place.Target{{Path: place.Unnamed, Remote: cmd.Remote != nil}}
	}
	return slices.DeleteFunc(s.Places.Resolve(cmd, w, follow), func(t place.Target) bool { return t.Possible })
}
