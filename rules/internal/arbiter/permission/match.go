package permission

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/word"
)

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
