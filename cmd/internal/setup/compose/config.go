package compose

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"example.com/hookkit/hookkit/settings"
	"example.com/hookkit/hookkit/toml"
	"example.com/hookkit/hookkit/userfile"
)

// A config is a user's TOML file that names settings. Its other keys belong to the user's tools.
type config struct {
	name  string
	text  []byte
	limit time.Duration
}

// Config loads the sources that a TOML file lists at its top, and then those of the named agent.
func Config(path, agent string, limit time.Duration) Loader {
	return func() ([]settings.Source, error) {
		name, data, err := readFile(path)
		if err != nil {
			return nil, err
		}
		c := config{name, userfile.UTF8(data), limit}
		root, err := toml.ParseStrict(c.text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		loaders := c.loaders(root, "")
		var names []string
		for i, entry := range cmp.Or(root.Child("agents"), &toml.Node{}).Children {
			names = append(names, cmp.Or(entry.Child("name"), &toml.Node{}).Text)
			if agent != "" && names[i] == agent {
				return load(append(loaders, c.loaders(entry, fmt.Sprintf("agents[%d].", i))...))
			}
		}
		switch {
		case agent != "":
			return nil, fmt.Errorf("%s has no [[agents]] entry named %q; its agents are %q", name,
				agent, names)
		case root.Child("claude_settings") == nil:
			return nil, fmt.Errorf("%s has no claude_settings at its top; "+
				"add them, or pick one of its agents %q with --agent", name, names)
		}
		return load(loaders)
	}
}

func (c config) loaders(table *toml.Node, prefix string) (loaders []Loader) {
	list := table.Child("claude_settings")
	if list == nil {
		return nil
	} else if list.Kind != toml.Array {
		return []Loader{c.refuse(list, "claude_settings must be a list")}
	}
	for i, entry := range list.Children {
		loaders = append(loaders, c.loader(entry, fmt.Sprintf("%sclaude_settings[%d]", prefix, i)))
	}
	return loaders
}

func (c config) refuse(n *toml.Node, message string) Loader {
	return func() ([]settings.Source, error) {
		return nil, fmt.Errorf("%s: line %d: %s", c.name, toml.Line(c.text, n.Offset), message)
	}
}

// loader resolves paths, and runs commands, beside the TOML file.
func (c config) loader(entry *toml.Node, place string) Loader {
	given := slices.DeleteFunc(slices.Clone(entry.Children), func(n *toml.Node) bool {
		return n.Key != "file" && n.Key != "command" && n.Key != "inline"
	})
	if len(given) != 1 {
		return c.refuse(entry, place+": an entry needs exactly one of file, command and inline")
	}
	name, dir := c.name+": "+place, filepath.Dir(c.name)
	var argv []string
	switch value := given[0]; {
	case value.Key == "inline" && value.Kind == toml.String:
		return Inline(name, value.Text)
	case value.Key == "inline":
		return Inline(name, string(value.JSON()))
	case value.Key == "command" && json.Unmarshal(value.JSON(), &argv) == nil && len(argv) > 0:
		argv[0] = ExpandHome(argv[0])
		return Command(name, dir, c.limit, argv...)
	case value.Key == "command":
		return c.refuse(value, place+": command must be a list of strings")
	case value.Kind != toml.String || value.Text == "":
		return c.refuse(value, place+": file must be a path in quotes")
	}
	path := ExpandHome(given[0].Text)
	if !filepath.IsAbs(path) {
		path = dir + string(filepath.Separator) + path
	}
	return func() ([]settings.Source, error) {
		sources, err := File(path)()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return sources, nil
	}
}
