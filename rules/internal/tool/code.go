package tool

import (
	"path"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/lang/snippet"
	"example.com/hookkit/rules/internal/word"
)

// runCode follows a program in another language.
func (s *Script) runCode(p sh.Process, language snippet.Language, code Word) {
	p = p.Silent()
	if strings.Trim(code.Text, word.HoleMark+" \n") == "" {
		if !code.Known() {
			p.Step(code) // all of the code is unknown, so it stands as an unknown program
		}
		return
	}
	steps, read := snippet.Read(language, p.Encode(code))
	if !read {
		panic(sh.ErrWork)
	}
	for _, step := range steps {
		p = s.follow(p, step)
	}
	p.Wraps = false // it does more than those steps
}

// follow takes one step of a program, and returns the process as it then stands.
func (s *Script) follow(p sh.Process, step snippet.Step) sh.Process {
	home := s.Places.Home
	if p.Remote != nil {
		home = word.RemoteHome
	}
	decode := func(text string) Word { return p.Decode(strings.ReplaceAll(text, snippet.Home, home)) }
	words := make([]Word, len(step.Words))
	for i, text := range step.Words {
		words[i] = decode(text)
	}
	there := p
	if step.Dir != "" {
		there = p.In(decode(step.Dir))
	}
	switch step.Action {
	case snippet.ChangesDir:
		return p.In(words[0])
	case snippet.Launches:
		there.Launch(words...)
	case snippet.RunsShell:
		there.WithZsh(false).Shell(words[0])
	case snippet.RunsInput:
		p.ShellFile(stdin)
	case snippet.RunsDownload:
		s.setStep(p.Step(), effect.List{Harms: []effect.Harm{{Rule: "remote-exec.download"}}})
	case snippet.PrintsInput:
		cmd := p.Step()
		cmd.Redirects = p.Redirects
		s.setStep(cmd, effect.List{Input: effect.Print, Files: printedInput(cmd)})
	case snippet.Touches:
		u := Use{Command: p.Step()}
		u.addLike(effect.Effect{Kind: step.Effect, Recursive: step.Recursive}, words...)
		s.setStep(u.Command, u.list)
	}
	return p
}

func printedInput(cmd *Command) (effects []effect.Effect) {
	for _, redirect := range cmd.Redirects {
		if redirect.Access == word.Read {
			effects = append(effects, effect.Effect{Kind: effect.Print, Command: cmd, File: redirect.File})
		}
	}
	return effects
}

// runProgramFile follows a program whose text is known, by its #! line.
func (s *Script) runProgramFile(p sh.Process) {
	code, known := p.Content(p.Program)
	if origin, onDisk := s.readSource(p.Command, p.Program); !known && onDisk {
		code = word.Literal(origin.Text)
	} else if !known {
		return
	}
	firstLine, _, _ := strings.Cut(code.Text, "\n")
	// A downloaded file with no script's name is most likely a binary.
	isScript := code.TrimRight("\n").Only() == nil || strings.Contains(p.Name, "install") ||
		word.Listed(".sh .bash .zsh .py .pl .rb .js", path.Ext(p.Name))
	if interpreter, ok := strings.CutPrefix(firstLine, "#!"); ok && code.Slice(0, len(firstLine)).Known() {
		p.Silent().Launch(append(append(p.Text(interpreter).Fields(" \t\r"), p.Program), p.Args...)...)
	} else if isScript {
		p.Silent().ShellFile(p.Program, p.Args...)
	}
	p.Wraps = false
}
