package tool

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/effect"
	"example.com/hookkit/rules/internal/lang/sh"
	"example.com/hookkit/rules/internal/lang/snippet"
	"example.com/hookkit/rules/internal/lang/sql"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

// runCode follows a program in another language that is given as text.
func (u *Use) runCode(p sh.Process, language snippet.Language, code Word, args ...Word) {
	u.runProgram(p, snippet.Program{Language: language}, code, args)
}

// runCodeFile follows a program in a file or on stdin.
func (u *Use) runCodeFile(p sh.Process, language snippet.Language, file Word, args ...Word) {
	origins := u.Script.sourcesOf(u.Command, file)
	for _, origin := range origins {
		p.Within(origin, func(p sh.Process) {
			u.runProgram(p, snippet.Program{Language: language, File: origin.File}, p.Text(origin.Text), args)
		})
	}
	if code, ok := p.Content(file); ok && len(origins) == 0 {
		program := snippet.Program{Language: language}
		if !word.Listed("- /dev/stdin", file.Text) {
			program.File = p.Encode(u.Path(file))
		}
		u.runProgram(p, program, code, args)
	}
}

func (u *Use) runProgram(p sh.Process, program snippet.Program, code Word, args []Word) {
	p = p.Silent()
	if strings.Trim(code.Text, word.HoleMark+" \n") == "" {
		if !code.Known() {
			p.Step(code) // all of the code is unknown, so it stands as an unknown program
		}
		return
	}
	program.Code, program.ArgsAreKnown = p.Encode(code), true
	for _, arg := range args {
		program.Args, program.ArgsAreKnown = append(program.Args, p.Encode(arg)), program.ArgsAreKnown && arg.Exact()
	}
	steps, isWhole := snippet.Read(program)
	if !isWhole && program.File == "" {
		panic(sh.ErrWork)
	} else if !isWhole {
		p.Gap(sh.UnreadGap)
	}
	run := codeRun{Use: u, isFile: program.File != "", session: sql.Session{Dialect: anyServer}}
	for _, step := range steps {
		p = run.follow(p.AtLine(step.Line), step)
	}
	p.Wraps = false // it does more than those steps
}

// A codeRun is an interpreter that is at work on one program.
type codeRun struct {
	*Use
	isFile  bool
	session sql.Session
}

func (r *codeRun) decode(p sh.Process, text string) Word {
	home := r.Script.Places.Home
	if p.Remote != nil {
		home = word.RemoteHome
	}
	computed := word.Unknown(word.Hole{Kind: word.Computed, Source: place.Unnamed, NonEmpty: true})
	return p.Decode(strings.ReplaceAll(text, snippet.Home, home)).Replace(snippet.Unknown, computed)
}

func isComputed(hole *word.Hole) bool { return hole.Kind == word.Computed }

// computedTargets returns only what the known start of a computed path proves. The checkpoint covers the rest.
func (s *Script) computedTargets(cmd *Command, w Word, follow bool) []place.Target {
	if start := strings.TrimLeft(cmd.Path(w).Text, "/"); strings.HasPrefix(start, word.HoleMark) {
		return []place.Target{{Path: place.Unnamed, Remote: cmd.Remote != nil}}
	}
	return slices.DeleteFunc(s.Places.Resolve(cmd, w, follow), func(t place.Target) bool { return t.Possible })
}

// follow takes one step of a program, and returns the process as it then stands.
func (r *codeRun) follow(p sh.Process, step snippet.Step) sh.Process {
	s, words := r.Script, make([]Word, len(step.Words))
	for i, text := range step.Words {
		words[i] = r.decode(p, text)
	}
	there := p
	if step.Dir != "" {
		there = p.In(r.decode(p, step.Dir))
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
	case snippet.PrintsVariable:
		if u := (Use{Command: p.Step(), Script: s}); r.inheritsSecret(words[0]) && r.reachesTranscript() {
			u.harm(printingValue, "It shows $"+words[0].Text+".")
			s.setStep(u.Command, u.list)
		}
	case snippet.Touches:
		u := Use{Command: p.Step(), Script: s}
		u.addLike(effect.Effect{Kind: step.Effect, Recursive: step.Recursive}, words...)
		s.setStep(u.Command, u.list)
	case snippet.Requests:
		// A file that works out its own server is most often a test of a local one.
		if u := (Use{Command: p.Step(), Script: s}); !r.isFile || !strings.HasPrefix(step.Words[1], snippet.Unknown) {
			u.requests(words[0].Text, words[1], words[2])
			s.setStep(u.Command, u.list)
		}
	case snippet.Queries, snippet.Empties, snippet.Flushes:
		r.reachesDatabase(p, step, words[0])
	}
	return p
}

func (r *codeRun) reachesDatabase(p sh.Process, step snippet.Step, subject Word) {
	u := Use{Command: p.Step(), Script: r.Script}
	db := parseDatabase(r.decode(p, step.Database.Address)).overridden(database{
		file: r.decode(p, step.Database.File), host: r.decode(p, step.Database.Host),
		name: r.decode(p, step.Database.Name),
	})
	db.isConfigured = true
	switch {
	case step.Action == snippet.Queries:
		(&client{Use: &u, session: &r.session, database: db}).judge(subject.Text, nil)
	case u.isThrowaway(db):
	case step.Action == snippet.Flushes:
		u.harm("db.redis-flush", "")
	default:
		u.harm(destructiveQuery, "It calls "+subject.Text+".")
	}
	r.Script.setStep(u.Command, u.list)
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
