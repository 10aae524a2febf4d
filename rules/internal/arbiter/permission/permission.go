// Package permission reads the user's Claude Code permission rules, and matches them as the client does.
// Where the client's answer is unknown, an allow rule counts for less and an ask or deny rule for more.
package permission

import (
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/syntax"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/lang/pwsh"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

// A Rule is one entry, such as Bash(go test *) or Read(./secrets/**).
type Rule struct {
	Text    string
	tool    string
	content string
	holds   bool // it is an ask or a deny rule
	// inForce is asked only of a rule that matches, since the answer can take a check of its file and a run of git.
	inForce func() bool
	// roots are the folders that a path starting with one slash may be relative to.
	roots []string
}

// Rules is a list of entries.
type Rules []Rule

// A Set is all the rules in force.
type Set struct {
	Allow Rules
	// Hold joins the ask and the deny rules: either leaves a request to a person.
	Hold Rules
	Dirs []string // additional directories
}

func parse(text string, roots ...string) (rule Rule, wellFormed bool) {
	tool, content, opened := strings.Cut(strings.TrimSpace(text), "(")
	content, closed := strings.CutSuffix(content, ")")
	if strings.Contains(content, `\`) {
		content = strings.NewReplacer(`\(`, "(", `\)`, ")", `\\`, `\`).Replace(content)
	}
	hasContent := closed && content != ""
	return Rule{Text: text, tool: tool, content: content, roots: roots}, !opened || hasContent
}

func always() bool { return true }

func (s *Set) hold(texts []string, roots ...string) {
	for _, text := range texts {
		rule, _ := parse(text, roots...)
		rule.holds, rule.inForce = true, always
		s.Hold = append(s.Hold, rule)
	}
}

// allow skips what the client skips: a malformed rule, and a star in a tool's name unless it follows one MCP server's.
func (s *Set) allow(texts, dirs []string, root string, inForce func() bool) {
	for _, text := range texts {
		rule, wellFormed := parse(text, root)
		rule.inForce = inForce
		fixed, _, starred := strings.Cut(rule.tool, "*")
		namesServer := strings.HasPrefix(fixed, "mcp__") && strings.Count(fixed, "__") > 1
		if skipped := starred && !namesServer; wellFormed && !skipped {
			s.Allow = append(s.Allow, rule)
		}
	}
	if len(dirs) > 0 && inForce() {
		s.Dirs = append(s.Dirs, dirs...)
	}
}

func (rs Rules) first(matches func(Rule) bool) string {
	if i := slices.IndexFunc(rs, func(r Rule) bool { return matches(r) && r.inForce() }); i >= 0 {
		return rs[i].Text
	}
	return ""
}

func (r Rule) isAbout(tool string) bool {
	namesItsServer := strings.HasPrefix(r.tool, "mcp__") && strings.HasPrefix(tool, r.tool+"__")
	return namesItsServer || word.MatchText(r.tool, tool)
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
		isNotUnderstood := tool.Path == "" && tool.Source() == ""
		return r.isAbout(tool.Name) && (r.content == "" || r.content == "*" || loosely && isNotUnderstood)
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

// A Shell is the name under which rules speak of commands.
type Shell string

// The shells.
const (
	Bash       Shell = "Bash"
	PowerShell Shell = "PowerShell"
)

// ShellOf returns the shell whose rules are about a call. Monitor's commands fall under Bash's.
func ShellOf(tool hookkit.Tool) Shell {
	if Shell(tool.Name) == PowerShell {
		return PowerShell
	}
	return Bash
}

// Rule returns the entry for a pattern.
func (s Shell) Rule(pattern string) string { return string(s) + "(" + pattern + ")" }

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
	const actions = "-delete -rm -exec -execdir -ok -okdir -fprint -fprint0 -fprintf -fls"
	findActs := cmd.Is("find") && cmd.HasArg(actions)
	copiesWithOption := cmd.Is("cp mv") && cmd.HasArg("-*")
	return findActs || copiesWithOption || cmd.Is("flock setsid watch ionice")
}

// The tools whose path rules count: for a read, for an edit that is allowed, and for one that is held.
const (
	ReadTools        = "Read"
	AllowedEditTools = "Edit"
	HeldEditTools    = "Edit Write MultiEdit NotebookEdit"
)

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

const (
	protectedFolders = ".git .claude .vscode .idea .husky .cargo .devcontainer .yarn .mvn"
	protectedFiles   = `.claude.json .mcp.json .gitmodules .ripgreprc .envrc config.fish .npmrc
		.yarnrc .yarnrc.yml .pnpmfile.cjs bunfig.toml .bunfig.toml .pre-commit-config.yaml
		lefthook.yml lefthook.yaml .lefthook.yml .lefthook.yaml .devcontainer.json pyrightconfig.json`
)

// Protected reports whether Claude Code asks before any write to a path, whatever the user has allowed.
func Protected(name string) bool {
	name = strings.ToLower(name)
	parts := strings.Split(strings.ReplaceAll("/"+name+"/", "/.claude/worktrees/", "/"), "/")
	base := path.Base(name)
	inFolder := slices.ContainsFunc(parts, func(part string) bool { return word.Listed(protectedFolders, part) }) ||
		strings.Contains("/"+name+"/", "/.config/git/")
	return inFolder || place.IsStartUpFile(base) || word.Listed(protectedFiles, base) ||
		strings.HasPrefix(base, ".pnp.") || strings.HasPrefix(base, ".bazel") ||
		strings.HasSuffix(base, "-wrapper.properties")
}

// What Claude Code runs with no rule and no dialog, as long as it only reads in the working
// directories. fixtures/auto-approval.jsonl holds the measurements.
const (
	unaskedPrograms = `ls cat head tail wc grep rg find fd tree stat file du diff cmp realpath sort
		uniq cut tr jq sha256sum base64 od basename dirname echo printf xargs pwd date whoami id
		uname hostname df which type ps pgrep lsof sleep true false test [ cd timeout
		get-childitem get-content get-item get-location select-string test-path`
	unaskedGit = `status diff log show branch blame rev-parse ls-files grep remote stash tag
		worktree reflog`
	// acceptedEdits also run unasked in acceptEdits mode.
	acceptedEdits = "mkdir touch rm rmdir mv cp sed"
)

// IsBuiltInRead reports whether the client knows a command as a read.
func IsBuiltInRead(cmd *word.Command) bool {
	if cmd.Name == "" || strings.Contains(cmd.Program.Text, "/") || isBeyondRules(cmd) {
		return false
	}
	first, rest, _ := strings.Cut(word.Join(" ", cmd.Args...).Text, " ")
	switch cmd.Name {
	case "git":
		getsSetting := first == "config" && strings.HasPrefix(rest, "--get ")
		return getsSetting || word.Listed(unaskedGit, first)
	case "docker":
		return word.Listed("ps images logs", first)
	case "node", "python3":
		return first == "--version"
	case "sed":
		return first == "-n"
	}
	return cmd.Is(unaskedPrograms)
}

// IsAcceptedEdit reports whether acceptEdits mode covers a command.
func IsAcceptedEdit(cmd *word.Command) bool { return cmd.Is(acceptedEdits) }

// IsPlainSyntax reports whether the client can see through Bash source. It asks about
// substitutions, loops, subshells and most variables.
func IsPlainSyntax(source string) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err != nil {
		return false
	}
	return !slices.ContainsFunc(slices.Collect(syntax.Preorder(file)), func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst:
			return len(node.Stmts) != 1 || !isHereDocument(node.Stmts[0])
		case *syntax.ParamExp:
			return node.Param == nil || node.Param.Value != "HOME"
		case *syntax.Assign:
			return node.Name == nil || !word.Listed("LANG LC_ALL TZ NO_COLOR", node.Name.Value)
		case *syntax.ProcSubst, *syntax.Subshell, *syntax.ForClause, *syntax.WhileClause,
			*syntax.CaseClause, *syntax.FuncDecl, *syntax.TimeClause, *syntax.ArithmExp:
			return true
		}
		return false
	})
}

// isHereDocument finds the $(cat <<EOF) in which the client itself writes a commit's message.
func isHereDocument(stmt *syntax.Stmt) bool {
	return len(stmt.Redirs) == 1 && stmt.Redirs[0].Hdoc != nil
}
