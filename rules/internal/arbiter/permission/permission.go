// Package permission reads the user's Claude Code permission rules, and matches them as the client does.
// Where the client's answer is unknown, an allow rule counts for less and an ask or deny rule for more.
package permission

import "strings"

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
