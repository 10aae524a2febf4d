package self

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/hookkit/settings"
	"example.com/hookkit/rules/internal/policy"
	"example.com/hookkit/rules/internal/word"
)

// A document is a client's settings, whether they were written in JSON or TOML.
type document struct {
	root gjson.Result
	// parses means that it can be read, and strict that no reader would refuse it for a comment or a BOM.
	parses, strict bool
}

func read(file, text string) document {
	if path.Ext(file) == ".toml" {
		asJSON, parses := policy.TOMLAsJSON([]byte(text))
		return document{gjson.ParseBytes(asJSON), parses, parses}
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
