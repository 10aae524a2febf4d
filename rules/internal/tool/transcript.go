package tool

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/secret"
	"example.com/hookkit/rules/internal/word"
)

// addReveals notes what the command's description says it prints.
func (u *Use) addReveals() {
	if u.tool.Reveals == nil {
		return
	}
	operands := slices.Concat(word.Literal(u.Verb).Fields(" "), u.Operands)
	if slices.ContainsFunc(u.tool.Reveals, func(lines Danger) bool { return u.matches(lines, operands) }) {
		u.list.Reveals = effect.Secret
	}
}

// inheritsSecret reports whether a variable is named as a secret, and the script did not give it its value.
func (u *Use) inheritsSecret(name Word) bool {
	return secret.HoldsValue(name.Text) && u.Exported(name.Text).Text == ""
}

func (u *Use) reachesTranscript() bool {
	isTerminal := func(r word.Redirect) bool {
		return r.Stdout && word.Listed("/dev/stderr /dev/fd/2 /dev/tty", r.File.Text)
	}
	isLeftAlone := !u.Diverted && !u.Captured
	return !u.Script.exact && (isLeftAlone || slices.ContainsFunc(u.Redirects, isTerminal))
}

// A stream is what is known of the secrets in a command's output.
type stream struct {
	lines []Row
	// source names the secret for a message.
	source string
	// environment means that it lists variables, among which a search may find a secret.
	environment bool
}

// checkTranscript objects to a secret in output that nothing in the script takes.
func (u *Use) checkTranscript() {
	if !u.reachesTranscript() {
		return
	}
	if out := u.streamOf(u.list, 0); slices.ContainsFunc(out.lines, Row.Exposes) {
		u.harm(printingValue, "It shows "+out.source+".")
	}
}

// streamOf follows a command's output back to where it comes from.
func (u *Use) streamOf(effects effect.List, depth int) stream {
	switch {
	case effects.Reveals == effect.Secret:
		line := Row{Text: "name: " + standIn, Secret: standInSecret, Vague: true}
		return stream{lines: []Row{line}, source: "the output of " + u.Source}
	case effects.Reveals == effect.Environment:
		return stream{environment: true}
	case effects.Shown != nil:
		if u.Is("printf") && strings.Contains(u.Operand(0), "%.") {
			return stream{} // a precision cuts it short
		}
		return u.Script.streamIn(word.Join(" ", effects.Shown...), depth)
	case effects.Input != effect.Print || u.Stdin.Known() || u.Program.Text == "":
		return stream{}
	case slices.ContainsFunc(effects.Files, func(e effect.Effect) bool { return e.Kind == effect.Print }):
		return stream{} // it reads files, and leaves its input alone
	}
	in := u.Script.streamIn(u.Stdin, depth)
	if in.environment {
		if name := u.soughtSecret(); name != "" {
			in = stream{lines: []Row{settingOf(name)}, source: "the values of the variables that match " + name}
		}
	}
	if in.lines != nil {
		in.lines, _ = u.Sift(in.lines)
	}
	return in
}

func (s *Script) streamIn(text Word, depth int) (in stream) {
	const deepest = 16
	for _, hole := range text.Holes {
		var part stream
		switch {
		case hole.Secret != "":
			part = stream{lines: []Row{s.lineAround(text, hole)}, source: "$" + hole.Secret}
		case hole.Kind == word.Variables:
			part.environment = true
		case hole.Kind == word.Output && depth < deepest && !s.HalfExhausted():
			s.Spend(4)
			producer := s.Use(hole.From[0])
			part = producer.streamOf(producer.ownEffects(), depth+1)
		}
		if slices.ContainsFunc(part.lines, Row.Exposes) {
			in.lines, in.source = append(in.lines, part.lines...), part.source
		}
		in.environment = in.environment || part.environment
	}
	return in
}

// lineAround returns the line of a text in which a secret variable stands.
func (s *Script) lineAround(text Word, hole *word.Hole) Row {
	s.Spend(len(text.Text) / 64)
	before := strings.Join(strings.Split(text.Text, word.HoleMark)[:slices.Index(text.Holes, hole)+1], "")
	return Row{Text: before[strings.LastIndexByte(before, '\n')+1:] + standIn, Secret: standInSecret, Vague: true}
}
