package self

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/hookkit/scope"
	"example.com/hookkit/hookkit/settings"
	"example.com/hookkit/hookkit/toml"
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
func (e edit) ofClaudeSettings(isUnattended bool) rule.Finding {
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
	case isUnattended && !slices.Equal(was.matching("sandbox.*"), will.matching("sandbox.*")):
		return rule.Because("It changes the sandbox, and nobody is there to agree.")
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

// A document is a client's settings, whether they were written in JSON or TOML.
type document struct {
	root gjson.Result
	// parses means that it can be read, and strict that no reader would refuse it for a comment or a BOM.
	parses, strict bool
}

func read(file, text string) document {
	if path.Ext(file) == ".toml" {
		root, err := toml.ParseStrict([]byte(text))
		return document{gjson.ParseBytes(root.JSON()), err == nil, err == nil}
	}
	plain, err := settings.Read(settings.Source{Data: []byte(text)})
	if err != nil {
		// What can be made out of a broken file may come into force when it is mended.
		return document{root: gjson.Parse(text)}
	}
	return document{gjson.ParseBytes(plain), true, gjson.Valid(text)}
}

// ownHandlers lists Hookkit's handlers with their events and matchers, in a form that ignores layout.
func (d document) ownHandlers(withPlaces bool) []string {
	var handlers []string
	d.root.Get("hooks").ForEach(func(event, groups gjson.Result) bool {
		for i, group := range groups.Array() {
			members := group.Get("hooks").Array()
			if len(members) == 0 {
				members = []gjson.Result{group} // some clients have no groups
			}
			for j, handler := range members {
				if !namesProgram(handler.Get("[command,exec,bash,powershell]").Raw) {
					continue
				}
				canonical := handler.Get(`@pretty:{"sortKeys":true}|@ugly`).Raw
				parts := []string{event.Str, group.Get("matcher").Str, canonical}
				if withPlaces {
					parts = append(parts, strconv.Itoa(i), strconv.Itoa(j))
				}
				handlers = append(handlers, strings.Join(parts, " "))
			}
		}
		return true
	})
	slices.Sort(handlers)
	return handlers
}

// matching lists the settings that match some patterns, as dotted.key=value. A list's items have its key.
func (d document) matching(patterns string) (found []string) {
	const deepest = 8
	var visit func(key string, value gjson.Result, depth int)
	visit = func(key string, value gjson.Result, depth int) {
		if value.Type != gjson.JSON || depth == deepest {
			if setting := strings.TrimPrefix(key, ".") + "=" + value.String(); word.MatchAny(patterns, setting) {
				found = append(found, setting)
			}
			return
		}
		value.ForEach(func(name, member gjson.Result) bool {
			visit(strings.TrimSuffix(key+"."+name.Str, "."), member, depth+1)
			return true
		})
	}
	if patterns != "" && d.root.IsObject() {
		visit("", d.root, 0)
	}
	return found
}

// switches lists the settings that disable or redirect Claude Code's hooks.
func (d document) switches() string {
	var on []string
	if d.root.Get("disableAllHooks").Bool() {
		on = append(on, "disableAllHooks")
	}
	for name := range strings.FieldsSeq(sensitiveVariables) {
		if value := d.root.Get("env." + name).String(); isOn(value) {
			on = append(on, name+"="+value)
		}
	}
	return strings.Join(on, ", ")
}
