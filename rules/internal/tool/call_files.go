package tool

import (
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/lang/patch"
	"example.com/hookkit/rules/internal/word"
)

// A FileOperation is what one of a client's own tools, or one section of a patch, does to a file.
type FileOperation struct {
	Kind effect.Kind
	Path string
	// To is where a file that is moved goes.
	To string
	// Recursive means that it takes a folder with all that is in it.
	Recursive bool
	// Searches means that it reads the files below a folder that git does not ignore.
	Searches bool
	// Content is the new text of a file that is replaced. Edits or Hunks are the changes to one that is edited.
	Content string
	Edits   []Edit
	Hunks   []patch.Hunk
}

// An Edit replaces the first occurrence of a text, or all.
type Edit struct {
	Old, New string
	All      bool
}

// Result returns what the operation makes of a file's text. It reports false when an
// edit finds no place, since a client may match more loosely.
func (o FileOperation) Result(text string) (string, bool) {
	if o.Kind != effect.Edit {
		return o.Content, true
	}
	if o.Hunks != nil {
		return patch.Apply(text, o.Hunks)
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	for _, edit := range o.Edits {
		if !strings.Contains(text, edit.Old) {
			return "", false
		}
		count := 1
		if edit.All && edit.Old != "" {
			count = -1
		}
		text = strings.Replace(text, edit.Old, edit.New, count)
	}
	return text, true
}

// Changes returns the edits, with each hunk as one.
func (o FileOperation) Changes() []Edit {
	edits := o.Edits
	for _, hunk := range o.Hunks {
		edits = append(edits, Edit{Old: strings.Join(hunk.Old, "\n"), New: strings.Join(hunk.New, "\n")})
	}
	return edits
}

// OperationOf returns the operation on a file that a command stands for, if it is known whole.
func (s *Script) OperationOf(cmd *Command) (FileOperation, bool) {
	operation, ok := s.operations[cmd]
	return operation, ok
}

// addOperation lists an operation of the call's own tool.
func (s *Script) addOperation(operation FileOperation) {
	cmd := &Command{Source: s.Call.Name + " " + operation.Path, Dir: word.Literal(s.Call.Dir)}
	s.Commands = append(s.Commands, cmd)
	s.setOperation(cmd, operation, word.Literal)
}

// setOperation makes a command stand for an operation, whose texts decode turns into words.
func (s *Script) setOperation(cmd *Command, operation FileOperation, decode func(string) Word) {
	e := effect.Effect{Kind: operation.Kind, Command: cmd, File: s.toolPath(cmd, decode(operation.Path))}
	if e.Recursive = operation.Recursive || operation.Searches; operation.Searches {
		e.Walk = &effect.Walk{ObeysIgnore: true}
	}
	if operation.Kind == effect.Move {
		e.Other = s.toolPath(cmd, decode(operation.To))
		arrival := effect.Effect{
			Kind: effect.Replace, Command: cmd, File: e.Other, Other: e.File, Arrival: effect.Moved,
		}
		s.setStep(cmd, effect.List{Files: []effect.Effect{e, arrival}})
		return
	}
	s.setStep(cmd, effect.List{Files: []effect.Effect{e}})
	texts := []string{operation.Content}
	for _, edit := range operation.Changes() {
		texts = append(texts, edit.Old, edit.New)
	}
	if !decode(strings.Join(texts, "\n")).Known() {
		return
	}
	if s.operations == nil {
		s.operations = map[*Command]FileOperation{}
	}
	s.operations[cmd] = operation
}

// toolPath reads a path as a file tool does, which knows a leading tilde.
func (s *Script) toolPath(cmd *Command, name Word) Word {
	switch home := word.Literal(s.Places.Home); {
	case name.Text == "~", strings.HasPrefix(name.Text, "~/"):
		return word.Join("", home, name.Tail(1))
	case strings.HasPrefix(name.Text, `~\`):
		return word.WindowsPath(word.Join("", home, name.Tail(1)))
	}
	return cmd.Inner(name)
}
