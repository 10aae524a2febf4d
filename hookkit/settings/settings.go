// Package settings merges and checks Claude Code settings files.
//
// Claude Code drops a whole file for one wrong value, hooks and all, and under
// -p carries on without them. So [Merge] refuses what the client would drop.
// Sources may have a byte order mark (which UTF-16 needs), CRLF, comments and
// trailing commas. The result is strict JSON, and the same sources give the same bytes.
package settings

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"
)

// A Source is one settings document.
type Source struct {
	Name string // how messages refer to it
	Data []byte
}

// A Problem is a defect in a source.
type Problem struct {
	Source       string
	Line, Column int
	Path         string // such as hooks.Stop[0].hooks[1].timeout
	Message      string
	// Fatal means that a client would drop the file. Otherwise it ignores the entry.
	Fatal bool
}

func (p Problem) Error() string {
	place := fmt.Sprintf("%s: line %d, column %d", p.Source, p.Line, p.Column)
	if p.Path != "" {
		place += ": " + p.Path
	}
	return place + ": " + p.Message
}

// Check returns the defects that the client would find in a source read as it
// is. Unlike in [Merge], a comment, a trailing comma or UTF-16 is fatal.
func Check(source Source) []Problem {
	doc, problem := parse(source)
	if problem != nil {
		return []Problem{*problem}
	}
	return append(doc.checkStrict(), doc.check()...)
}

// Loads reports whether the client would load a source as it is.
func Loads(source Source) bool {
	return !slices.ContainsFunc(Check(source), func(p Problem) bool { return p.Fatal })
}

// Read returns a source as a strict JSON object that has only the last of duplicate keys, as the
// client reads it. It checks no value, and is quick enough for a hook. The error is a [Problem].
func Read(source Source) ([]byte, error) {
	if tooDeepAt(source.Data) < 0 && gjson.ValidBytes(source.Data) {
		if root := gjson.ParseBytes(source.Data); root.IsObject() && !repeatsKey(root) {
			return source.Data, nil
		}
	}
	doc, problem := parse(source)
	if problem != nil {
		return nil, *problem
	}
	return doc.root.appendJSON(nil, "\n"), nil
}

func repeatsKey(node gjson.Result) (repeats bool) {
	seen := map[string]bool{}
	node.ForEach(func(key, member gjson.Result) bool {
		repeats = key.Type == gjson.String && seen[key.Str]
		if seen[key.Str] = true; !repeats && member.Type == gjson.JSON {
			repeats = repeatsKey(member)
		}
		return !repeats
	})
	return repeats
}

// Merge combines sources, the later winning. Objects merge deeply, hook arrays
// and permission lists are joined without duplicates, and other values are
// replaced. Unknown keys and the spelling of numbers survive.
//
// The error joins every fatal [Problem]; the others are the warnings.
func Merge(sources ...Source) (merged []byte, warnings []Problem, err error) {
	root := &value{kind: object}
	var fatal []error
	for _, source := range sources {
		doc, problem := parse(source)
		if problem != nil {
			fatal = append(fatal, *problem)
			continue
		}
		for _, problem := range doc.check() {
			if problem.Fatal {
				fatal = append(fatal, problem)
			} else {
				warnings = append(warnings, problem)
			}
		}
		root = merge(root, doc.root, nil)
	}
	if fatal != nil {
		return nil, warnings, errors.Join(fatal...)
	}
	return append(root.appendJSON(nil, "\n"), '\n'), warnings, nil
}

// merge returns earlier, which may be nil, overlaid with later.
func merge(earlier, later *value, path []string) *value {
	isList := len(path) == 2 && (path[0] == "hooks" || path[0] == "permissions")
	if earlier != nil && isList && earlier.kind == array && later.kind != array {
		// The client skips such an entry, so it must not cost the earlier hooks.
		return earlier
	}
	if earlier == nil || earlier.kind != later.kind {
		earlier = &value{kind: later.kind}
	}
	switch {
	case later.kind == object:
		for _, name := range later.names {
			earlier.set(name,
				merge(earlier.members[name], later.members[name], append(slices.Clip(path), name)))
		}
		return earlier
	case later.kind == array && isList:
		seen := map[string]bool{}
		earlier.items = slices.DeleteFunc(append(earlier.items, later.items...), func(item *value) bool {
			key := item.canonical()
			duplicate := seen[key]
			seen[key] = true
			return duplicate
		})
		return earlier
	}
	return later
}
