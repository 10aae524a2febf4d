package permission

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/lang/pwsh"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

func (rs Rules) first(matches func(Rule) bool) string {
	if i := slices.IndexFunc(rs, func(r Rule) bool { return matches(r) && r.inForce() }); i >= 0 {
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
	if Shell(r.tool) == PowerShell {
		pattern, line = strings.ToLower(pattern), strings.ToLower(line)
	}
	if prefix, legacy := strings.CutSuffix(pattern, ":*"); legacy {
		pattern = prefix + " *"
	}
	return pattern == "" || word.MatchText(pattern, line) || strings.HasSuffix(pattern, " *") && word.MatchText(strings.TrimSuffix(pattern, " *"), line)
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
	lines := []string{cmd.Source, strings.TrimSpace(cmd.Program.Text + " " + args), strings.TrimSpace(cmd.Name + " " + args)}
	if shell == PowerShell {
		for _, name := range pwsh.Names(cmd.Name) {
			lines = append(lines, strings.TrimSpace(name+" "+args))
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
			return r.matchesLine(line) || hasHole && (strings.HasPrefix(fixed, known) || strings.HasPrefix(known, fixed) && len(fixed) < len(r.content)-1)
		})
	})
}

// The tools whose path rules count: for a read, for an edit that is allowed, and for one that is held.
const (
	ReadTools        = "Read"
	AllowedEditTools = "Edit"
	HeldEditTools    = "Edit Write MultiEdit NotebookEdit"
)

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

// A PathRule is a Read or an Edit rule with its path resolved.
type PathRule struct {
	Rule
	patterns []place.Pattern
}

// PathRules is a list of them.
type PathRules []PathRule

// Paths returns the rules of the tools in a space-separated list. Their paths are in gitignore's style.
func (rs Rules) Paths(places *place.Map, tools string) PathRules {
	var resolved PathRules
	for _, r := range rs {
		// A bare Edit allows that one tool, and no path.
		if bare := r.content == "" && !r.holds; bare || !word.Listed(tools, r.tool) {
			continue
		}
		rule := PathRule{Rule: r}
		roots, glob := []string{places.Dir}, strings.TrimPrefix(r.content, "./")
		if r.holds {
			roots = append(roots, places.Project)
		}
		anchor := func(glob string) {
			for _, root := range slices.Compact(slices.Clone(roots)) {
				rule.patterns = append(rule.patterns, places.PatternAt(root, path.Clean("/"+glob)))
			}
		}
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
		case r.holds && !strings.Contains(strings.TrimSuffix(glob, "/**"), "/"):
			// As an ask or deny rule, secrets/** names such a folder at any depth.
			anchor("**/" + glob)
		}
		anchor(glob)
		resolved = append(resolved, rule)
	}
	return resolved
}

// Covering returns a rule that covers a real path, or "".
func (rs PathRules) Covering(name string) string {
	for _, r := range rs {
		for _, pattern := range r.patterns {
			lower := place.Pattern{Base: strings.ToLower(pattern.Base), Glob: strings.ToLower(pattern.Glob)}
			inAnyCase := r.holds && lower.Covers(strings.ToLower(name))
			if covers := inAnyCase || pattern.Covers(name); covers && r.inForce() {
				return r.Text
			}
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
			return r.matchesHost(strings.ToLower(domain), Host(tool.URL))
		}
		if r.holds && r.isAbout(tool.Name) && r.matchesParameter(tool.Input) {
			return true
		}
		return r.isAbout(tool.Name) && (r.content == "" || r.content == "*" || loosely && tool.Path == "" && tool.Source() == "")
	})
}

// matchesParameter reads a rule such as Bash(run_in_background:true). Bash(command:*) is about a program of that name.
func (r Rule) matchesParameter(input string) bool {
	name, pattern, ok := strings.Cut(r.content, ":")
	if name = strings.TrimSpace(name); !ok || name == "command" {
		return false
	}
	value := gjson.Get(input, gjson.Escape(name))
	return value.Exists() && word.MatchText(strings.TrimSpace(pattern), value.String())
}

// matchesHost lets an allow rule's star span a dot only when it stands alone or first, as in *.example.com.
func (r Rule) matchesHost(pattern, host string) bool {
	if r.holds || pattern == "*" {
		return word.MatchText(pattern, host)
	}
	labels := strings.Split(host, ".")
	extra := len(labels) - 1 - strings.Count(pattern, ".")
	if extra > 0 && strings.HasPrefix(pattern, "*.") {
		host, extra = strings.Join(labels[extra:], "."), 0
	}
	return extra == 0 && word.MatchText(pattern, host)
}

// Host returns the host that a WebFetch rule sees in a URL.
func Host(url string) string {
	_, rest, _ := strings.Cut(strings.ToLower(url), "://")
	authority := rest[:strings.IndexAny(rest+"/", `/\?#`)]
	name, _, _ := strings.Cut(authority[strings.LastIndexByte(authority, '@')+1:], ":")
	return strings.TrimSuffix(name, ".")
}
