package task

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tidwall/gjson"
)

// A manifest is a package.json.
type manifest struct {
	File
	dir string
}

// Scripts reads package.json. The request's Args go to the script itself, as its "$@".
func Scripts(p *Plan) { p.runScripts(func(script, name string) bool { return script == name }) }

// ScriptPatterns is [Scripts] for names such as build:*, in which a colon parts the levels.
func ScriptPatterns(p *Plan) { p.runScripts(matchesLevels) }

func matchesLevels(name, pattern string) bool {
	return matchesGlob(strings.ReplaceAll(name, ":", "/"), strings.ReplaceAll(pattern, ":", "/"))
}

func matchesGlob(name, pattern string) bool {
	const mostWildcards = 4 // more could take exponential time
	wildcards := strings.Count(pattern, "*") + strings.Count(pattern, "{")
	return name == pattern || wildcards <= mostWildcards && doublestar.MatchUnvalidated(pattern, name)
}

func (p *Plan) runScripts(matches func(script, name string) bool) {
	for _, m := range p.packages() {
		scripts := gjson.Get(m.Text, "scripts")
		each := func(wanted func(string) bool, run func(key, value gjson.Result)) {
			p.spend(len(scripts.Raw) / 4)
			scripts.ForEach(func(key, value gjson.Result) bool {
				if value.Type == gjson.String && wanted(key.Str) {
					run(key, value)
				}
				return true
			})
		}
		hook := func(name string) {
			each(func(script string) bool { return script == name && !p.Alone },
				func(key, value gjson.Result) { p.addScript(m, key, value, "") })
		}
		for _, name := range p.Tasks {
			each(func(script string) bool { return matches(script, name) }, func(key, value gjson.Result) {
				hook("pre" + key.Str)
				if len(p.Args) > 0 {
					p.addScript(m, key, value, ` "$@"`)
				} else {
					p.addScript(m, key, value, "")
				}
				hook("post" + key.Str)
			})
		}
	}
}

func (p *Plan) addScript(m manifest, key, value gjson.Result, arguments string) {
	end := min(value.Index+len(value.Raw), len(m.Text))
	recipe := Recipe{Definition: p.part(m.File, min(key.Index, end), end), Name: key.Str, Dir: m.dir}
	recipe.Steps = []Step{{Source: value.Str + arguments, Line: recipe.Line}}
	recipe.Env = []string{"INIT_CWD=" + p.Dir, "npm_execpath=npm", "npm_lifecycle_event=" + key.Str}
	const prefix = "npm_package_"
	for _, rest := range strings.Split(value.Str, prefix)[1:] {
		p.spend(len(m.Text))
		name := rest[:nameLength(rest, "_")]
		field := gjson.Get(m.Text, strings.Replace(name, "_", ".", 1))
		if field.Exists() {
			recipe.Env = append(recipe.Env, prefix+name+"="+field.String())
		}
	}
	p.add(recipe)
}

// nameLength measures the letters, digits and other given bytes that lead a text.
func nameLength(text, others string) int {
	for i, c := range []byte(text) {
		isLetter := 'a' <= c|0x20 && c|0x20 <= 'z'
		isDigit := '0' <= c && c <= '9'
		if !isLetter && !isDigit && strings.IndexByte(others, c) < 0 {
			return i
		}
	}
	return len(text)
}

// packages returns the manifests that the request selects.
func (p *Plan) packages() (selected []manifest) {
	if len(p.Workspaces) > 0 || p.Root {
		for _, dir := range upward(p.Dir) {
			root, _ := p.first(dir, "package.json")
			patterns := p.memberPatterns(manifest{root, dir})
			if patterns == nil {
				continue
			}
			if p.Root {
				selected = append(selected, manifest{root, dir})
			}
			return append(selected, p.members(dir, patterns)...)
		}
	}
	file, dir := p.nearest("package.json")
	if m := (manifest{file, dir}); len(p.Workspaces) == 0 || p.selects(m, dir) {
		return []manifest{m}
	}
	return nil
}

func (p *Plan) memberPatterns(root manifest) (patterns []string) {
	if file, exists := p.first(root.dir, "pnpm-workspace.yaml"); exists {
		return p.parseYAML(file).get("packages").texts()
	}
	list := gjson.Get(root.Text, "workspaces")
	if list.IsObject() {
		list = list.Get("packages")
	}
	for _, pattern := range list.Array() {
		patterns = append(patterns, pattern.Str)
	}
	return patterns
}

func (p *Plan) members(root string, patterns []string) (members []manifest) {
	if len(p.Workspaces) == 0 {
		return nil
	}
	var names []string
	for _, pattern := range patterns {
		if excluded, ok := strings.CutPrefix(pattern, "!"); ok {
			p.spend(len(names) * len(pattern))
			excluded = path.Join(root, excluded)
			names = slices.DeleteFunc(names, func(name string) bool { return matchesGlob(path.Dir(name), excluded) })
			continue
		}
		// Two levels stand for any depth, which would lead through every node_modules.
		for _, levels := range slices.Compact([]string{
			strings.ReplaceAll(pattern, "**", "*"), strings.ReplaceAll(pattern, "**", "*/*"),
		}) {
			names = append(names, p.glob(path.Join(root, levels, "package.json"))...)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		file, _ := p.read(name)
		if m := (manifest{file, path.Dir(name)}); p.selects(m, root) {
			members = append(members, m)
		}
	}
	return members
}

// selects applies the filters of all the package managers. One by git's changes may select any package.
func (p *Plan) selects(m manifest, root string) bool {
	name := gjson.Get(m.Text, "name").Str
	selected := !slices.ContainsFunc(p.Workspaces, func(filter string) bool { return !strings.HasPrefix(filter, "!") })
	for _, filter := range p.Workspaces {
		filter, excludes := strings.CutPrefix(filter, "!")
		filter = strings.Trim(strings.TrimSuffix(strings.TrimPrefix(filter, "..."), "..."), "^{}")
		isOpen := strings.HasPrefix(filter, "[") || !isKnown(filter)
		isNamed := matchesGlob(name, filter) || matchesGlob(path.Base(name), filter)
		isPlaced := matchesGlob(m.dir, under(p.Dir, filter)) || matchesGlob(m.dir, under(root, filter)) ||
			path.Dir(m.dir) == under(root, filter)
		switch {
		case !excludes:
			selected = selected || isOpen || isNamed || isPlaced
		case isNamed || isPlaced:
			return false
		}
	}
	return selected
}
