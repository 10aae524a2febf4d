package sh

import (
	"path"

	"example.com/hookkit/rules/internal/word"
)

func (a *analyzer) store(cmd *Command, file, content Word, appending bool) {
	if file.Text == "/dev/null" {
		return
	}
	if a.written == nil {
		a.written = map[fileKey]Word{}
	}
	key := keyOf(cmd, file)
	if old, ok := a.written[key]; ok && appending {
		a.spendBytes((len(old.Text) + len(content.Text)) / bulkDiscount)
		a.spend(len(old.Holes) / itemsPerStep / bulkDiscount)
		content = word.Join("", old, content)
	}
	a.written[key] = content
}

func (a *analyzer) markDirectory(cmd *Command, dir Word, exists bool) {
	if a.made == nil {
		a.made = map[fileKey]bool{}
	}
	a.made[keyOf(cmd, dir)] = exists
}

// A fileKey names a file that the script writes or a directory that it makes.
type fileKey struct{ remote, path string }

func keyOf(c *Command, file Word) fileKey {
	key := fileKey{path: path.Clean(c.Path(file).String())}
	if c.Remote != nil {
		key.remote = c.Remote.Name
	}
	return key
}

// Content returns what the command would read from file, when the script
// itself supplies it: a file that it wrote, a process substitution, or stdin.
func (s *Script) Content(c *Command, file Word) (Word, bool) {
	if hole := file.Only(); hole != nil && hole.Kind == word.Pipe {
		return hole.Content, true
	}
	if word.Listed("- /dev/stdin /dev/fd/0 /proc/self/fd/0", file.Text) {
		return c.Stdin, true
	}
	if len(s.written) == 0 {
		return Word{}, false
	}
	content, ok := s.written[keyOf(c, file)]
	return content, ok
}
