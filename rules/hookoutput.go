package rules

import (
	"slices"
	"strings"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/word"
)

const (
	// mutePrograms print nothing that a client could take for a decision.
	mutePrograms = `afplay aplay paplay pw-play play mpg123 mpv ffplay canberra-gtk-play beep say
		spd-say espeak espeak-ng notify-send dunstify terminal-notifier logger tput sleep date mkdir
		touch cd set shift export local read exit return true false : test [ [[`
	shells = "sh bash zsh dash"
)

// MayPrintDecision reports whether a hook's shell source could answer the client. It cannot when
// each command, in its scripts too, is a known notifier or has its output sent elsewhere.
func (p *Policy) MayPrintDecision(source, dir string) bool {
	const deepestScript = 2
	return p.mayPrint(source, dir, deepestScript)
}

func (p *Policy) mayPrint(source, dir string, depth int) bool {
	call := &hookkit.Event{CWD: dir, Tool: hookkit.Tool{Name: "Bash", Command: source}}
	script, err := p.analyze(call, true)
	if err != nil || script.Misread || len(script.Gaps) > 0 || depth < 0 {
		return true
	}
	return slices.ContainsFunc(script.Commands, func(cmd *word.Command) bool {
		if isDiverted(cmd) || isMute(cmd) {
			return false
		}
		text, isScript := p.shellScript(cmd)
		return !isScript || p.mayPrint(text, dir, depth-1)
	})
}

// shellScript returns the text of the file that a command runs, if a shell reads it.
func (p *Policy) shellScript(cmd *word.Command) (string, bool) {
	file, hasShell := cmd.Program, cmd.Is(shells) && len(cmd.Args) > 0
	if hasShell {
		file = cmd.Args[0]
	}
	if !strings.Contains(file.Text, "/") || !cmd.Path(file).Exact() {
		return "", false
	}
	text, err := p.places.Facts.ReadFile(cmd.Path(file).Text)
	first, _, _ := strings.Cut(string(text), "\n")
	interpreter := first[strings.LastIndexAny(first, "/ ")+1:]
	hasShebang := strings.HasPrefix(first, "#!") && word.Listed(shells, interpreter)
	return string(text), err == nil && (hasShell || hasShebang)
}

func isDiverted(cmd *word.Command) bool {
	mayLeadBack := func(r word.Redirect) bool {
		isStream := strings.HasPrefix(r.File.Text, "/dev/fd/") || r.File.Text == "/dev/stdout"
		return r.Stdout && isStream
	}
	if cmd == nil || slices.ContainsFunc(cmd.Redirects, mayLeadBack) {
		return false
	}
	return cmd.Diverted || isDiverted(cmd.Parent)
}

func isMute(cmd *word.Command) bool {
	switch {
	case cmd.Wraps:
		// What it runs is listed too.
		return cmd.Is(shells) || cmd.Is("exec command env nohup setsid timeout")
	case cmd.Is("echo printf"):
		mayBeJSON := func(w word.Word) bool { return !w.Exact() || strings.Contains(w.Text, "{") }
		return !slices.ContainsFunc(cmd.Args, mayBeJSON)
	case cmd.Is("osascript"):
		return len(cmd.Args) == 2 && strings.HasPrefix(cmd.Args[1].Text, "display notification ")
	}
	return cmd.Program.Text == "" || cmd.Is(mutePrograms)
}
