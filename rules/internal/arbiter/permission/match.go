package permission

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

func (rs Rules) first(matches func(Rule) bool) string {
	if i := slices.IndexFunc(rs, matches); i >= 0 {
		return rs[i].Text
	}
	return ""
}

func (r Rule) isAbout(tool string) bool {
	return word.MatchText(r.tool, tool) || strings.HasPrefix(r.tool, "mcp__") && strings.HasPrefix(tool, r.tool+"__")
}

// matchesLine follows the client: "ls *" and "ls:*" match ls alone or with arguments, and not lsof.
func (r Rule) matchesLine(line string) bool {
	pattern := r.content
	if prefix, legacy := strings.CutSuffix(pattern, ":*"); legacy {
		pattern = prefix + " *"
	}
	return pattern == "" || word.MatchText(pattern, line) || strings.HasSuffix(pattern, " *") && word.MatchText(strings.TrimSuffix(pattern, " *"), line)
}

// Approving returns the rule that surely matches a command, or "".
func (rs Rules) Approving(cmd *word.Command) string {
	if len(rs) == 0 {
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
	return rs.first(func(r Rule) bool { return r.tool == "Bash" && (r.matchesLine(single) || r.matchesLine(double)) })
}

// Holding returns a rule that may match a command, however it is spelled, or "".
func (rs Rules) Holding(cmd *word.Command) string {
	if len(rs) == 0 || cmd.Program.Text == "" {
		return ""
	}
	args := word.Join(" ", cmd.Args...).Text
	lines := []string{cmd.Source, strings.TrimSpace(cmd.Program.Text + " " + args), strings.TrimSpace(cmd.Name + " " + args)}
	// Options may stand before the subcommand, as in git -C dir push.
	const mostSkipped = 8
	for i := 1; i < min(len(cmd.Args), mostSkipped) && strings.HasPrefix(cmd.Args[0].Text, "-"); i++ {
		lines = append(lines, cmd.Name+" "+word.Join(" ", cmd.Args[i:]...).Text)
	}
	return rs.first(func(r Rule) bool {
		fixed, _, _ := strings.Cut(r.content, "*")
		return r.isAbout("Bash") && slices.ContainsFunc(lines, func(line string) bool {
			known, _, hasHole := strings.Cut(line, word.HoleMark)
			return r.matchesLine(line) || hasHole && (strings.HasPrefix(fixed, known) || strings.HasPrefix(known, fixed) && len(fixed) < len(r.content)-1)
		})
	})
}

// A PathRule is a Read or an Edit rule with its path resolved.
type PathRule struct {
	Text     string
	patterns []place.Pattern
}

// PathRules is a list of them.
type PathRules []PathRule

// Paths returns the rules of the tools in a space-separated list. Their paths are in gitignore's style.
func (rs Rules) Paths(places *place.Map, tools string) PathRules {
	var resolved PathRules
	for _, r := range rs {
		if !word.Listed(tools, r.tool) {
			continue
		}
		roots, glob := []string{places.Dir, places.Project}, strings.TrimPrefix(r.content, "./")
		switch {
		case r.content == "":
			roots, glob = []string{"/"}, "**"
		case strings.HasPrefix(glob, "//"):
			roots = []string{"/"}
		case strings.HasPrefix(glob, "~/"):
			roots, glob = []string{places.Home}, glob[1:]
		case strings.HasPrefix(glob, "/"):
			roots = r.roots
		case !strings.Contains(strings.TrimSuffix(glob, "/"), "/"):
			glob = "**/" + glob
		}
		rule := PathRule{Text: r.Text}
		for _, root := range roots {
			rule.patterns = append(rule.patterns, places.PatternAt(root, path.Clean("/"+glob)))
		}
		resolved = append(resolved, rule)
	}
	return resolved
}

// Covering returns a rule that covers a real path, or "".
func (rs PathRules) Covering(name string) string {
	for _, r := range rs {
		if slices.ContainsFunc(r.patterns, func(pattern place.Pattern) bool { return pattern.Covers(name) }) {
			return r.Text
		}
	}
	return ""
}

// Below returns a rule about a file or folder that exists below dir, or "".
func (rs PathRules) Below(facts machine.Facts, dir string) string {
	for _, r := range rs {
		for _, pattern := range r.patterns {
			// A pattern for any depth is looked for at the top, where such files nearly always are.
			name := path.Join(pattern.Base, strings.TrimPrefix(strings.TrimSuffix(pattern.Glob, "**"), "**/"))
			if machine.Within(dir, name) && machine.Exists(facts, name) {
				return r.Text
			}
		}
	}
	return ""
}

// ForTool returns a rule that names a tool call as a whole, or "". With loosely,
// a rule about the tool whose content is not understood counts too.
func (rs Rules) ForTool(tool hookkit.Tool, loosely bool) string {
	return rs.first(func(r Rule) bool {
		if domain, ok := strings.CutPrefix(r.content, "domain:"); ok && r.tool == tool.Name {
			return word.MatchText(strings.ToLower(domain), host(tool.URL))
		}
		return r.isAbout(tool.Name) && (r.content == "" || r.content == "*" || loosely && tool.Path == "" && tool.ShellCommand() == "")
	})
}

func host(url string) string {
	_, rest, _ := strings.Cut(strings.ToLower(url), "://")
	authority := rest[:strings.IndexAny(rest+"/", `/\?#`)]
	name, _, _ := strings.Cut(authority[strings.LastIndexByte(authority, '@')+1:], ":")
	return strings.TrimSuffix(name, ".")
}
