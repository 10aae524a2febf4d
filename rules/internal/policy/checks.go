package policy

import (
	"fmt"
	"regexp/syntax"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A check returns its complaint about a text, or "".

func checkNotEmpty(text string) string {
	if strings.TrimSpace(text) == "" {
		return "is empty"
	}
	return ""
}

func checkSeen(text string) string {
	if seen := asSeen(text); seen != text {
		const message = "holds a special space or an invisible character; write %q, or a wildcard in its place"
		return fmt.Sprintf(message, seen)
	}
	return ""
}

func checkRoleGlob(text string) string {
	return checkGlob(strings.ReplaceAll(text, instancePlaceholder, "name"))
}

func checkGlob(text string) string {
	const mostChoices = 8 // matching is exponential in them
	if !doublestar.ValidatePattern(text) || strings.Count(text, "{") > mostChoices {
		return "is not a valid glob: a [ or a { is not closed, or there are over 8 of {"
	}
	for rest := text; strings.Contains(rest, "{"); {
		_, rest, _ = strings.Cut(rest, "{")
		if name, _, _ := strings.Cut(rest, "}"); name != "project" && !strings.Contains(name, ",") {
			const known = "the only one is {project}, and {instance} in a role's write"
			return fmt.Sprintf("has the unknown placeholder {%s}; %s", name, known)
		}
	}
	return checkNotEmpty(text)
}

func checkRegexp(text string) string {
	if _, err := syntax.Parse(text, syntax.Perl); err != nil {
		return "is not a valid pattern: " + err.Error()
	}
	return checkNotEmpty(text)
}

func checkPermission(text string) string {
	tool, content, hasContent := strings.Cut(text, "(")
	isWellNamed := tool != "" && !strings.Contains(tool, " ") && (tool[0] < 'a' || strings.HasPrefix(tool, "mcp__"))
	isClosed := len(content) > 1 && strings.HasSuffix(content, ")")
	if !isWellNamed || hasContent && !isClosed {
		return `is not a permission rule such as "Bash(go test *)"`
	}
	return ""
}
