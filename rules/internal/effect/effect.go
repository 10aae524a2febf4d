// Package effect says what a command does to files. Every rule about files
// reads these effects, so a tool is described once.
package effect

import (
	"path"
	"strings"

	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

// A Kind is what happens to a file.
type Kind uint8

// The kinds. Every kind from Create on changes the file.
const (
	Print       Kind = iota // its content is shown
	Copy                    // its content goes to another file or machine
	Create                  // it is made or touched, and nothing is lost
	Append                  // it grows
	Edit                    // it changes in place
	Permissions             // its mode or owner changes
	Overwrite               // it is opened, emptied and written
	Replace                 // another file is copied or moved over it
	Empty                   // its content is thrown away
	Move                    // it leaves its place
	Delete                  // it is removed
)

// Writes reports whether the kind changes the file.
func (k Kind) Writes() bool { return k >= Create }

// An Effect is one thing that a command does to one argument.
type Effect struct {
	Kind      Kind
	Command   *word.Command
	File      word.Word
	Recursive bool
	// Other is where a Copy or a Move goes, and where a Replace comes from.
	Other word.Word

	reach reach
}

// reach is how File leads to the files that are affected.
type reach uint8

const (
	named    reach = iota
	contents       // everything in it
	found          // whatever the find command finds
	intoDir        // the file of Other's name in it, if it is a directory
)

// Targets returns the files that the effect reaches.
func (e Effect) Targets(places *place.Map) []place.Target {
	switch e.reach {
	case found:
		return places.Found(e.Command)
	case contents:
		var targets []place.Target
		for _, dir := range places.Resolve(e.Command, e.File, true) {
			targets = append(targets, places.Inside(e.Command, dir, place.Contents)...)
		}
		return targets
	case intoDir:
		return e.destinations(places)
	}
	keepsLinks := e.Kind == Delete || e.Kind == Move
	return places.Resolve(e.Command, e.File, !keepsLinks)
}

// Of returns the effects of a command's redirects and arguments.
func Of(cmd *word.Command) []Effect {
	l := list{command: cmd}
	for _, redirect := range cmd.Redirects {
		switch {
		case redirect.File.Text == "/dev/null":
		case redirect.Access == word.Read:
			kind, _ := OnInput(cmd)
			l.add(kind, redirect.File)
		case redirect.Access == word.Append:
			l.add(Append, redirect.File)
		case redirect.Stdout && printsNothing(cmd):
			l.add(Empty, redirect.File)
		default:
			l.add(Overwrite, redirect.File)
		}
	}
	l.arguments()
	return l.effects
}

type list struct {
	command *word.Command
	effects []Effect
}

func (l *list) add(kind Kind, files ...word.Word) { l.addLike(Effect{Kind: kind}, files...) }

func (l *list) addLike(effect Effect, files ...word.Word) {
	effect.Command = l.command
	for _, effect.File = range files {
		if effect.File.Text != "-" && effect.File.Text != "" && effect.Kind != used {
			l.effects = append(l.effects, effect)
		}
	}
}

// used is the kind of a file that a program reads for its own purposes, which is not an effect.
const used Kind = 255

// OnInput returns what a command does with its stdin, and false when it only uses it.
func OnInput(cmd *word.Command) (Kind, bool) {
	switch {
	case cmd.Program.Text == "" && len(cmd.Readers) > 0, cmd.Is(printers), cmd.Is("tee tr grep egrep rg sed awk jq yq"), cmd.Name == "xargs" && len(cmd.Parse(sh.XargsOptions).Operands) == 0:
		return Print, true
	case cmd.Is("nc ncat netcat socat curl ssh mail sendmail pbcopy xclip xsel wl-copy"):
		return Copy, true
	}
	return used, false
}

func printsNothing(cmd *word.Command) bool {
	switch cmd.Name {
	case "":
		return cmd.Program.Text == "" && strings.HasPrefix(strings.TrimLeft(cmd.Source, "1& "), ">")
	case ":", "true", "false":
		return true
	case "cat":
		return len(cmd.Args) == 1 && cmd.Args[0].Text == "/dev/null"
	case "echo", "printf":
		return strings.TrimSpace(word.Join("", word.ParseLeading("", cmd.Args).Operands...).Text) == ""
	}
	return false
}

func baseName(file word.Word) word.Word {
	trimmed := strings.TrimRight(file.Text, "/")
	return file.Slice(len(trimmed)-len(path.Base("/"+trimmed+"x"))+1, len(trimmed))
}
