package self

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/scope"
	"example.com/hookkit/hookkit/settings"
	"example.com/hookkit/hookkit/userfile"
	"example.com/hookkit/rules/internal/guard/rule"
	"example.com/hookkit/rules/internal/tool"
	"example.com/hookkit/rules/internal/word"
)

// These variables turn hooks off, wrap them, or move Hookkit's policy and state.
const sensitiveVariables = `CLAUDE_CODE_SIMPLE CLAUDE_CODE_SAFE_MODE CLAUDE_CODE_SHELL_PREFIX
	HOOKKIT_RUN HOME XDG_CONFIG_HOME XDG_STATE_HOME`

const (
	reregisters = "It changes how Hookkit's hooks are registered."
	invalidates = "The result is not valid settings."
)

// An edit is what a file tool or a patch would make of a file.
type edit struct {
	before, after string
	// isKnown is false when the client would have to match loosely. Then only the changes' texts are judged.
	isKnown bool
	changes []tool.Edit
}

func foresee(call *rule.Call, operation tool.FileOperation, file string) edit {
	data, _ := call.Places.Facts.ReadFile(file)
	e := edit{before: string(userfile.UTF8(data)), changes: operation.Changes()}
	e.after, e.isKnown = operation.Result(e.before)
	return e
}

// mentions reports whether a change names one of the programs, or holds one of some words.
func (e edit) mentions(words ...string) bool {
	return slices.ContainsFunc(e.changes, func(change tool.Edit) bool {
		text := change.Old + "\n" + change.New
		isInText := func(w string) bool { return strings.Contains(text, w) }
		return namesProgram(text) || slices.ContainsFunc(words, isInText)
	})
}

// ofClaudeSettings judges the edit of one of Claude Code's settings files.
func (e edit) ofClaudeSettings() rule.Finding {
	if !e.isKnown {
		return rule.When(e.mentions("disableAllHooks", "CLAUDE_CODE_S"))
	}
	was, will := read("", e.before), read("", e.after)
	registered := was.ownHandlers(false)
	hasHookkit := len(registered) > 0 || strings.Contains(e.before, `"hookkit@`) // as handlers, or as the plugin
	hidesSwitch := !will.strict && strings.Contains(e.after, "disableAllHooks")
	switch {
	case !slices.Equal(registered, will.ownHandlers(false)):
		return rule.Because(reregisters)
	case will.switches() != "" && will.switches() != was.switches(), hidesSwitch:
		return rule.Because("It sets " + cmp.Or(will.switches(), "disableAllHooks") + " in the settings.")
	case hasHookkit && loads(e.before) && !loads(e.after):
		return rule.Because(invalidates)
	}
	return rule.Finding{}
}

// of judges the edit of a file that a client describes.
func (e edit) of(file rule.ClientFile) rule.Finding {
	switch {
	case file.Whole:
		return rule.When(true)
	case !word.Listed(".json .toml", path.Ext(file.Path)):
		return rule.When(namesProgram(e.before)) // a script, which is Hookkit's or is not
	case !e.isKnown:
		return rule.When(e.mentions(keyWords(file.ProtectedFile)...))
	}
	was, will := read(file.Path, e.before), read(file.Path, e.after)
	registered, kept := was.ownHandlers(file.Ordered), was.matching(file.Kept)
	if !slices.Equal(registered, will.ownHandlers(file.Ordered)) {
		return rule.Because(reregisters)
	}
	if added := firstBeyond(will.matching(file.Forbidden), was.matching(file.Forbidden)); added != "" {
		return rule.Because("It sets " + added + ".")
	}
	hidesKey := !will.parses && e.mentions(keyWords(file.ProtectedFile)...)
	breaks := was.parses && !will.parses || was.strict && !will.strict
	if hidesKey || breaks && len(registered)+len(kept) > 0 {
		return rule.Because(invalidates)
	}
	if lost := firstBeyond(kept, will.matching(file.Kept)); lost != "" {
		return rule.Because("It changes " + lost + ".")
	}
	return rule.Finding{}
}

// keyWords returns the names in a file's patterns.
func keyWords(file *scope.ProtectedFile) (words []string) {
	for pattern := range strings.FieldsSeq(file.Forbidden + " " + file.Kept) {
		key, _, _ := strings.Cut(pattern, "=")
		words = append(words, strings.Split(strings.Trim(strings.ReplaceAll(key, ".*", ""), "*"), ".")...)
	}
	return words
}

func firstBeyond(list, known []string) string {
	for _, item := range list {
		if !slices.Contains(known, item) {
			return item
		}
	}
	return ""
}

func namesProgram(text string) bool {
	return strings.Contains(text, "hook-guard") || strings.Contains(text, "hook-arbiter") ||
		strings.Contains(text, "hook-recorder")
}

func loads(text string) bool { return settings.Loads(settings.Source{Data: []byte(text)}) }
