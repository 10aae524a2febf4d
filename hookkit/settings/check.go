package settings

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/userfile"
)

func (d *document) check() []Problem {
	d.conform(d.root, "", settingsShape())
	if hooks := d.root.members["hooks"]; hooks != nil {
		for _, event := range hooks.names {
			d.checkEvent(event, hooks.members[event])
		}
	}
	if permissions := d.root.members["permissions"]; permissions != nil {
		for _, list := range []string{"allow", "ask", "deny"} {
			d.checkRules("permissions."+list, permissions.members[list])
		}
	}
	return d.problems
}

func (d *document) conform(v *value, path string, want shape) {
	if complaint := want.complaint(v); complaint != "" {
		d.report(v, path, complaint+"; Claude Code would drop the whole file", true)
		return
	}
	if want.each != nil {
		for i, item := range v.items {
			d.conform(item, fmt.Sprintf("%s[%d]", path, i), *want.each)
		}
	}
	for _, name := range v.names {
		member := want.each
		for _, f := range want.fields {
			if slices.Contains(strings.Fields(f.names), name) {
				member = &f.shape
			}
		}
		if member != nil {
			d.conform(v.members[name], strings.TrimPrefix(path+"."+name, "."), *member)
		}
	}
}

func (s shape) complaint(v *value) string {
	switch {
	case !slices.Contains(s.kinds, v.kind):
		return fmt.Sprintf("must be %s, not %s", s.kinds[0], v.kind)
	case s.oneOf != "" && !slices.Contains(strings.Fields(s.oneOf), v.literal.String()):
		return fmt.Sprintf("%q is not one of: %s", v.literal.String(),
			strings.ReplaceAll(s.oneOf, " ", ", "))
	case s.positive && v.literal.Float() <= 0:
		return "must be greater than 0"
	case s.whole && v.literal.Float() != math.Trunc(v.literal.Float()):
		return "must be a whole number"
	}
	for name := range strings.FieldsSeq(s.required) {
		if v.members[name] == nil {
			return fmt.Sprintf("%q is missing", name)
		}
	}
	return ""
}

func (d *document) checkEvent(event string, groups *value) {
	path := "hooks." + event
	switch known := strings.Fields(events); {
	case !slices.Contains(known, event):
		nearest := userfile.Nearest(event, known)
		d.report(groups, path, "unknown event, which Claude Code ignores; the nearest is "+nearest, false)
		return
	case groups.kind == null:
		d.report(groups, path, "null, which Claude Code ignores", false)
		return
	}
	d.conform(groups, path, listOf(groupShape()))
	for i, group := range groups.items {
		if handlers := group.members["hooks"]; handlers != nil {
			for j, handler := range handlers.items {
				d.checkHandler(event, fmt.Sprintf("%s[%d].hooks[%d]", path, i, j), handler)
			}
		}
	}
}

func (d *document) checkHandler(event, path string, handler *value) {
	d.conform(handler, path, handlerShape(handler.text("type")))
	if handler.text("type") != "http" {
		return
	}
	scheme, rest, _ := strings.Cut(handler.text("url"), ":")
	isURL := strings.Trim(rest, "/") != "" && !strings.ContainsAny(scheme, " /$")
	if handler.members["url"] != nil && !isURL {
		d.report(handler.members["url"], path+".url",
			"must be a URL; Claude Code would drop the whole file", true)
	}
	if event == "SessionStart" || event == "Setup" {
		d.report(handler, path, "Claude Code does not run an http hook on "+event, false)
	}
	headers, allowed := handler.members["headers"], handler.members["allowedEnvVars"]
	if headers == nil {
		return
	}
	for _, header := range headers.names {
		os.Expand(headers.text(header), func(variable string) string {
			isVariable := func(item *value) bool { return item.literal.String() == variable }
			if allowed == nil || !slices.ContainsFunc(allowed.items, isVariable) {
				message := fmt.Sprintf("$%s is sent as empty, because allowedEnvVars lacks it", variable)
				d.report(headers.members[header], path+".headers."+header, message, false)
			}
			return ""
		})
	}
}

func (d *document) checkRules(path string, list *value) {
	if list == nil {
		return
	}
	for i, item := range list.items {
		tool, content, hasContent := strings.Cut(item.literal.String(), "(")
		wellNamed := tool != "" && (tool[0] < 'a' || strings.HasPrefix(tool, "mcp__"))
		isClosed := content != ")" && strings.HasSuffix(content, ")")
		if item.kind != text || !wellNamed || hasContent && !isClosed {
			const message = "not a rule of the form Tool or Tool(content), so Claude Code skips it"
			d.report(item, fmt.Sprintf("%s[%d]", path, i), message, false)
		}
	}
}
