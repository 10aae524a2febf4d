package permission

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/lang/pwsh"
	"example.com/hookkit/rules/internal/word"
)

// matchesLine follows the client: "ls *" and "ls:*" match ls alone or with arguments, and not lsof.
func (r Rule) matchesLine(line string) bool {
	pattern := r.content
	if Shell(r.tool) == PowerShell {
		pattern, line = strings.ToLower(pattern), strings.ToLower(line)
	}
	if prefix, legacy := strings.CutSuffix(pattern, ":*"); legacy {
		pattern = prefix + " *"
	}
	alone, takesArguments := strings.CutSuffix(pattern, " *")
	return pattern == "" || word.MatchText(pattern, line) || takesArguments && word.MatchText(alone, line)
}

// Approving returns the rule that surely matches a command, or "".
func (rs Rules) Approving(shell Shell, cmd *word.Command) string {
	if len(rs) == 0 || isBeyondRules(cmd) {
		return ""
	}
	// An argument with a space in it is quoted, so that it cannot pass for two.
	line := func(quote string) string {
		words := []string{cmd.Program.Text}
		for _, arg := range cmd.Args {
			if words = append(words, arg.Text); arg.Text == "" || strings.ContainsAny(arg.Text, " \t\n") {
				words[len(words)-1] = quote + arg.Text + quote
			}
		}
		return strings.Join(words, " ")
	}
	single, double := line("'"), line(`"`)
	return rs.first(func(r Rule) bool {
		return Shell(r.tool) == shell && (r.matchesLine(single) || r.matchesLine(double))
	})
}

// Holding returns a rule that may match a command, however it is spelled, or "".
// A Bash rule that names a command holds it in PowerShell too.
func (rs Rules) Holding(shell Shell, cmd *word.Command) string {
	if len(rs) == 0 || cmd.Program.Text == "" {
		return ""
	}
	args := word.Join(" ", cmd.Args...).Text
	lineOf := func(program string) string { return strings.TrimSpace(program + " " + args) }
	lines := []string{cmd.Source, lineOf(cmd.Program.Text), lineOf(cmd.Name)}
	if shell == PowerShell {
		for _, name := range pwsh.Names(cmd.Name) {
			lines = append(lines, lineOf(name))
		}
	}
	// Options may stand before the subcommand, as in git -C dir push.
	const mostSkipped = 8
	for i := 1; i < min(len(cmd.Args), mostSkipped) && strings.HasPrefix(cmd.Args[0].Text, "-"); i++ {
		lines = append(lines, cmd.Name+" "+word.Join(" ", cmd.Args[i:]...).Text)
	}
	return rs.first(func(r Rule) bool {
		fixed, _, _ := strings.Cut(r.content, "*")
		applies := r.isAbout(string(shell)) || Shell(r.tool) == Bash && fixed != ""
		return applies && slices.ContainsFunc(lines, func(line string) bool {
			known, _, hasHole := strings.Cut(line, word.HoleMark)
			goesOnAfterStar := len(fixed) < len(r.content)-1
			holeMayFit := strings.HasPrefix(fixed, known) || goesOnAfterStar && strings.HasPrefix(known, fixed)
			return r.matchesLine(line) || hasHole && holeMayFit
		})
	})
}

// isBeyondRules reports whether the client asks about a command although a rule for its prefix allows it.
func isBeyondRules(cmd *word.Command) bool {
	hasArgument := func(matches func(string) bool) bool {
		return slices.ContainsFunc(cmd.Args, func(arg word.Word) bool { return matches(arg.Text) })
	}
	switch cmd.Name {
	case "find":
		return hasArgument(func(arg string) bool {
			return word.Listed("-delete -rm -exec -execdir -ok -okdir -fprint -fprint0 -fprintf -fls", arg)
		})
	case "cp", "mv":
		return hasArgument(func(arg string) bool { return strings.HasPrefix(arg, "-") })
	}
	return cmd.Is("flock setsid watch ionice")
}
