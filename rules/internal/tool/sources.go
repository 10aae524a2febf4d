package tool

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/userfile"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/secret"
	"example.com/hookkit/rules/internal/word"
)

// maxSourceBytes is the largest script, task file or SQL file that is read.
const maxSourceBytes = 512 << 10

// readSource returns the text of a file that a command runs or takes its tasks from, as the script
// or else the disk has it. The arbiter's exact reading gets none: it approves a script by its name or not at all.
func (s *Script) readSource(cmd *Command, file Word) (word.Origin, bool) {
	full := cmd.Path(file)
	if s.exact || cmd.Remote != nil || !full.Exact() || !path.IsAbs(full.Text) {
		return word.Origin{}, false
	}
	if text, written := s.Content(cmd, file); written {
		return word.Origin{File: path.Clean(full.Text), Line: 1, Text: text.Text}, text.Known()
	}
	origin, known := s.sources[full.Text]
	if !known {
		if s.sources == nil {
			s.sources = map[string]word.Origin{}
		}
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
		return place.Generated(inProject) ||
			strings.Contains(name, "/site-packages/") || strings.HasSuffix(name, "/bin/activate")
	}
	zone := s.Places.Zone(name)
	isToolsOwn := zone == place.Dotfile && !strings.Contains(name, "/.claude/")
	return zone == place.System || isToolsOwn || place.Generated(name)
}

// sourcesOf returns the files on disk whose text a command gets when it reads a file. For its
// standard input, that is a redirect, or what cat prints into a pipe, a substitution or a wrapper.
func (s *Script) sourcesOf(cmd *Command, file Word) []word.Origin {
	content, supplied := s.Content(cmd, file)
	if !supplied {
		if origin, ok := s.readSource(cmd, file); ok {
			return []word.Origin{origin}
		}
		return nil
	}
	return s.sourcesIn(cmd, content)
}

// sourcesIn returns the files on disk that fill the holes of a text which a command gets.
func (s *Script) sourcesIn(cmd *Command, content Word) (origins []word.Origin) {
	for _, hole := range content.Holes {
		for _, producer := range hole.From {
			if u := s.Use(producer); u.form.Concatenates {
				for _, operand := range u.Operands {
					origins = append(origins, s.sourcesOnDisk(producer, operand)...)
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
	for _, redirect := range cmd.Redirects {
		if redirect.Access == word.Read {
			origins = s.sourcesOnDisk(cmd, redirect.File)
		}
	}
	return origins
}

// sourcesOnDisk reads the files that a name or a glob stands for.
func (s *Script) sourcesOnDisk(cmd *Command, file Word) (origins []word.Origin) {
	const mostFiles = 64
	if !cmd.Path(file).Known() {
		return nil
	}
	names, _ := s.Places.Expand(cmd.Path(file))
	for _, name := range names[:min(len(names), mostFiles)] {
		if origin, ok := s.readSource(cmd, word.Literal(name)); ok {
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
		if s.committed == nil {
			s.committed = map[string]string{}
		}
		if repo := s.Repo(path.Dir(origin.File)); repo != nil {
			committed = strings.ReplaceAll(string(userfile.UTF8([]byte(repo.Committed(origin.File)))), "\r\n", "\n")
		}
		s.committed[origin.File] = committed
	}
	if origin.Task == "" {
		return committed == origin.Text
	}
	isNew := func(text string) bool { return !strings.Contains(committed, text) }
	return committed != "" && !isNew(origin.Text) && !slices.ContainsFunc(origin.Variables, isNew)
}
