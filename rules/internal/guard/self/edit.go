package self

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/hookkit/settings"
	"example.com/hookkit/hookkit/userfile"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/tool"
)

// These variables turn hooks off, wrap them, or move Hookkit's policy and state.
const sensitiveVariables = "CLAUDE_CODE_SIMPLE CLAUDE_CODE_SAFE_MODE CLAUDE_CODE_SHELL_PREFIX HOOKKIT_RUN HOME XDG_CONFIG_HOME XDG_STATE_HOME"

// pluginPrefix begins the id of Hookkit's plugin, in any marketplace.
const pluginPrefix = "hookkit@"

// judgeEdit compares a settings file with what a file tool would make of it.
func judgeEdit(call *rule.Call, change tool.FileOperation, file string) rule.Finding {
	data, _ := call.Places.Facts.ReadFile(file)
	before := string(userfile.UTF8(data))
	after := change.Content
	if change.Edits != nil {
		after = strings.ReplaceAll(before, "\r\n", "\n")
	}
	for _, edit := range change.Edits {
		if !strings.Contains(after, edit.Old) {
			// The client matches more loosely, so the result is unknown and the texts must speak.
			return rule.When(mentionsHooks(edit.Old) || mentionsHooks(edit.New))
		}
		count := 1
		if edit.All && edit.Old != "" {
			count = -1
		}
		after = strings.Replace(after, edit.Old, edit.New, count)
	}
	was, will := read(before), read(after)
	registered := ownHandlers(was)
	hidesSwitch := !gjson.Valid(after) && strings.Contains(after, "disableAllHooks")
	switch {
	case !slices.Equal(registered, ownHandlers(will)):
		return rule.Because("It changes how Hookkit's hooks are registered.")
	case switches(will) != "" && switches(will) != switches(was), hidesSwitch:
		return rule.Because("It sets " + cmp.Or(switches(will), "disableAllHooks") + " in the settings.")
	case len(registered) > 0 && loads(before) && !loads(after):
		return rule.Because("The result is not valid settings.")
	}
	return rule.Finding{}
}

func mentionsHooks(text string) bool {
	return namesProgram(text) || strings.Contains(text, pluginPrefix) ||
		strings.Contains(text, "disableAllHooks") || strings.Contains(text, "CLAUDE_CODE_S")
}

func namesProgram(text string) bool {
	return strings.Contains(text, "hook-guard") || strings.Contains(text, "hook-arbiter") || strings.Contains(text, "hook-recorder")
}

func read(text string) gjson.Result {
	if strict, err := settings.Read(settings.Source{Data: []byte(text)}); err == nil {
		text = string(strict)
	}
	// What can be made out of a broken file may come into force when it is mended.
	return gjson.Parse(text)
}

func loads(text string) bool { return settings.Loads(settings.Source{Data: []byte(text)}) }

// ownHandlers lists Hookkit's handlers with their events and matchers, and its plugin's switch,
// in a form that ignores layout.
func ownHandlers(root gjson.Result) []string {
	var handlers []string
	root.Get("hooks").ForEach(func(event, groups gjson.Result) bool {
		for _, group := range groups.Array() {
			for _, handler := range group.Get("hooks").Array() {
				if namesProgram(handler.Get("command").Str) {
					handlers = append(handlers, event.Str+" "+group.Get("matcher").Str+" "+handler.Get(`@pretty:{"sortKeys":true}|@ugly`).Raw)
				}
			}
		}
		return true
	})
	for id, enabled := range root.Get("enabledPlugins").Map() {
		if strings.HasPrefix(id, pluginPrefix) {
			handlers = append(handlers, id+" "+enabled.Raw)
		}
	}
	slices.Sort(handlers)
	return handlers
}

// switches lists the settings that disable or redirect hooks.
func switches(root gjson.Result) string {
	var on []string
	if root.Get("disableAllHooks").Bool() {
		on = append(on, "disableAllHooks")
	}
	for name := range strings.FieldsSeq(sensitiveVariables) {
		if value := root.Get("env." + name).String(); value != "" && value != "0" && value != "false" {
			on = append(on, name+"="+value)
		}
	}
	return strings.Join(on, ", ")
}
