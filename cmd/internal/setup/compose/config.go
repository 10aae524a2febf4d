package compose

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/pelletier/go-toml/v2"

	"example.com/hookkit/hookkit/settings"
	"example.com/hookkit/hookkit/userfile"
)

// config is the part of a user's TOML file that names settings. Its other keys belong to the user's own tools.
type config struct {
	Sources []configSource `toml:"claude_settings"`
	Agents  []struct {
		Name    string         `toml:"name"`
		Sources []configSource `toml:"claude_settings"`
	} `toml:"agents"`
}

type configSource struct {
	File    string   `toml:"file"`
	Command []string `toml:"command"`
	Inline  any      `toml:"inline"` // passes through as JSON
}

// Config loads the sources that a TOML file lists at its top, and then those of the named agent.
func Config(path, agent string, limit time.Duration) Loader {
	return func() ([]settings.Source, error) {
		name, data, err := readFile(path)
		if err != nil {
			return nil, err
		}
		var c config
		if err := toml.Unmarshal(userfile.UTF8(data), &c); err != nil {
			if located := new(toml.DecodeError); errors.As(err, &located) {
				line, column := located.Position()
				return nil, fmt.Errorf("%s: line %d, column %d: %w", name, line, column, err)
			}
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		loaders, err := c.loaders(name, agent, limit)
		if err != nil {
			return nil, err
		}
		return load(loaders)
	}
}

func (c config) loaders(name, agent string, limit time.Duration) ([]Loader, error) {
	var loaders []Loader
	add := func(prefix string, sources []configSource) {
		for i, source := range sources {
			place := fmt.Sprintf("%s: %sclaude_settings[%d]", name, prefix, i)
			loaders = append(loaders, source.loader(place, filepath.Dir(name), limit))
		}
	}
	add("", c.Sources)
	var names []string
	for i, entry := range c.Agents {
		if agent != "" && entry.Name == agent {
			add(fmt.Sprintf("agents[%d].", i), entry.Sources)
			return loaders, nil
		}
		names = append(names, entry.Name)
	}
	switch {
	case agent != "":
		return nil, fmt.Errorf("%s has no [[agents]] entry named %q; its agents are %q", name, agent, names)
	case c.Sources == nil:
		return nil, fmt.Errorf(
			"%s has no claude_settings at its top; add them, or pick one of its agents %q with --agent", name, names)
	}
	return loaders, nil
}

// loader resolves paths, and runs commands, beside the TOML file.
func (s configSource) loader(name, dir string, limit time.Duration) Loader {
	return func() ([]settings.Source, error) {
		switch {
		case s.File != "" && s.Command == nil && s.Inline == nil:
			path := ExpandHome(s.File)
			if !filepath.IsAbs(path) {
				path = dir + string(filepath.Separator) + path
			}
			sources, err := File(path)()
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			return sources, nil
		case s.File == "" && len(s.Command) > 0 && s.Inline == nil:
			return Command(name, dir, limit, append([]string{ExpandHome(s.Command[0])}, s.Command[1:]...)...)()
		case s.File == "" && s.Command == nil && s.Inline != nil:
			if text, isText := s.Inline.(string); isText {
				return Inline(name, text)()
			}
			data, err := json.Marshal(s.Inline)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
			return Inline(name, string(data))()
		}
		return nil, fmt.Errorf("%s: an entry needs exactly one of file, command and inline", name)
	}
}
