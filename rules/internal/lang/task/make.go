package task

import (
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/rules/internal/word"
)

// A makefile is all that make has read.
type makefile struct {
	*Plan
	vars     map[string]*makeVar
	exported map[string]bool
	targets  map[string]*target
	patterns []*makeRule
	// at is the line that is being read or expanded.
	at Definition
	// isPartial means that something was not read, which may define any variable.
	isPartial bool
	// doubts counts the open conditions that could not be decided.
	doubts     int
	exportsAll bool
	// remade says, for each target that was visited, whether it was out of date.
	remade map[string]bool
}

type target struct {
	rules       []*makeRule
	assignments []assignment
}

type makeRule struct {
	Definition
	// pattern is the target of a pattern rule, or the middle part of a static one.
	pattern                  string
	prerequisites, orderOnly []string
	lines                    []Step
	// adds means that an earlier recipe stays: this one has a double colon, or stands under a doubt.
	adds bool
}

// Make reads makefiles as GNU make does. Where it cannot decide a condition, it takes every branch.
func Make(p *Plan) {
	m := &makefile{
		Plan: p, vars: map[string]*makeVar{}, exported: map[string]bool{}, targets: map[string]*target{},
		remade: map[string]bool{},
	}
	m.override()
	for _, name := range p.Files {
		m.include(name, false)
	}
	if len(p.Files) == 0 {
		file, _ := p.first(p.Dir, "GNUmakefile makefile Makefile")
		m.parseFile(file)
	}
	goals := p.Tasks
	if len(goals) == 0 {
		goals = strings.Fields(m.value(".DEFAULT_GOAL"))
	}
	for _, goal := range goals {
		m.update(strings.TrimPrefix(goal, "./"), true)
	}
}

// override sets the variables of the command line, and of the make above, and hands them on as make does.
func (m *makefile) override() {
	const space = "\x02"
	flags, _ := m.Host.Getenv("MAKEFLAGS")
	var passed []string
	for _, text := range append(strings.Fields(strings.ReplaceAll(flags, `\ `, space)), m.Variables...) {
		text = strings.ReplaceAll(text, space, " ")
		if a, ok := parseAssignment(text); ok && text[0] != '-' {
			a.overrides, a.exports = true, true
			m.assign(a)
			passed = append(passed, strings.ReplaceAll(text, " ", `\ `))
		}
	}
	if passed != nil {
		m.vars["MAKEFLAGS"] = &makeVar{text: "-- " + strings.Join(passed, " "), isSimple: true}
		m.exported["MAKEFLAGS"] = true
	}
}

func (m *makefile) target(name string) *target {
	if m.targets[name] == nil {
		m.targets[name] = &target{}
	}
	return m.targets[name]
}

func (m *makefile) isPhony(name string) bool {
	return slices.ContainsFunc(m.target(".PHONY").rules, func(r *makeRule) bool {
		m.spend(len(r.prerequisites))
		return slices.Contains(r.prerequisites, name)
	})
}

func (m *makefile) modified(name string) (time.Time, bool) {
	m.spend(fileWork)
	return m.Host.Modified(under(m.Dir, name))
}

// update follows a target, and reports whether it is out of date. A goal always is, since an
// earlier command may have removed its file.
func (m *makefile) update(name string, isGoal bool) bool {
	if remade, visited := m.remade[name]; visited || !isKnown(name) {
		return remade || !visited
	}
	m.remade[name] = false
	m.enter()
	defer m.leave()
	t := m.target(name)
	if t.assignments != nil {
		m.spend(32 * len(m.vars))
		vars, exported := m.vars, m.exported
		defer func() { m.vars, m.exported = vars, exported }()
		m.vars, m.exported = maps.Clone(vars), maps.Clone(exported)
		for _, a := range t.assignments {
			m.assign(a)
		}
	}
	rules := m.rulesFor(name)
	made, exists := m.modified(name)
	isStale := isGoal || !exists || m.isPhony(name)
	var prerequisites []string
	for _, rule := range rules {
		stem, _ := stemOf(rule.pattern, name)
		own := m.withStem(rule, rule.prerequisites, stem)
		for _, prerequisite := range own {
			remade := m.update(prerequisite, false)
			changed, _ := m.modified(prerequisite)
			isStale = isStale || remade || changed.After(made)
		}
		for _, prerequisite := range m.withStem(rule, rule.orderOnly, stem) {
			m.update(prerequisite, false)
		}
		if m.spend(len(prerequisites)); rule.lines != nil {
			prerequisites = slices.Concat(own, prerequisites)
		} else {
			prerequisites = append(prerequisites, own...)
		}
	}
	for i, rule := range rules {
		m.spend(len(rules))
		isReplaced := slices.ContainsFunc(rules[i+1:], func(r *makeRule) bool { return r.lines != nil && !r.adds })
		if isStale && rule.lines != nil && !isReplaced {
			m.addRecipe(name, rule, prerequisites)
		}
	}
	m.remade[name] = isStale
	return isStale
}

// rulesFor returns a target's rules. If none has a recipe, it adds the closest pattern rule that can apply.
func (m *makefile) rulesFor(name string) []*makeRule {
	rules := m.target(name).rules
	if slices.ContainsFunc(rules, func(r *makeRule) bool { return r.lines != nil }) || m.isPhony(name) {
		return rules
	}
	isMissing := func(prerequisite string) bool {
		_, exists := m.modified(prerequisite)
		return !exists && m.target(prerequisite).rules == nil
	}
	var best *makeRule
	for _, rule := range m.patterns {
		m.spend(0)
		stem, matches := stemOf(rule.pattern, name)
		isCloser := best == nil || len(rule.pattern) > len(best.pattern)
		if matches && isCloser && rule.lines != nil &&
			!slices.ContainsFunc(m.withStem(rule, rule.prerequisites, stem), isMissing) {
			best = rule
		}
	}
	if best == nil {
		return rules
	}
	return append(slices.Clip(rules), best)
}

func stemOf(pattern, name string) (string, bool) {
	prefix, suffix, isPattern := strings.Cut(pattern, "%")
	if !isPattern {
		return "", pattern == name
	}
	rest, hasPrefix := strings.CutPrefix(name, prefix)
	stem, hasSuffix := strings.CutSuffix(rest, suffix)
	return stem, hasPrefix && hasSuffix
}

func (m *makefile) withStem(rule *makeRule, names []string, stem string) []string {
	if rule.pattern == "" {
		return names
	}
	return strings.Fields(m.replace(strings.Join(names, " "), "%", stem))
}

func (m *makefile) addRecipe(name string, rule *makeRule, prerequisites []string) {
	stem, _ := stemOf(rule.pattern, name)
	all := strings.Join(prerequisites, " ")
	first, _ := firstWord(all)
	for automatic, text := range map[string]string{"@": name, "<": first, "^": all, "+": all, "?": all, "*": stem} {
		m.vars[automatic] = &makeVar{text: text, isSimple: true}
	}
	recipe := Recipe{Definition: rule.Definition, Name: name, Dir: m.Dir}
	m.at, m.used = rule.Definition, nil
	for _, line := range rule.lines {
		// A variable may hold several lines, and each gets a shell.
		for _, command := range logicalLines(m.expand(line.Source)) {
			source := strings.TrimLeft(command.text, "@-+ \t")
			if m.targets[".ONESHELL"] != nil && recipe.Steps != nil {
				m.spend(len(recipe.Steps[0].Source))
				recipe.Steps[0].Source += "\n" + source
			} else if source != "" {
				recipe.Steps = append(recipe.Steps, Step{Source: source, Line: line.Line})
			}
		}
	}
	names := slices.Collect(maps.Keys(m.exported))
	if m.exportsAll || m.targets[".EXPORT_ALL_VARIABLES"] != nil {
		names = slices.Collect(maps.Keys(m.vars))
	}
	slices.Sort(names)
	used := m.used
	// An exported macro is expanded without its arguments, which make does not take for a failure.
	m.doubts++
	for _, name := range names {
		if word.NameLength(name, "_") == len(name) {
			recipe.Env = append(recipe.Env, name+"="+m.value(name))
		}
	}
	m.doubts--
	m.used = used
	m.add(recipe)
}
