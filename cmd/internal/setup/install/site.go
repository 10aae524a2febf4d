package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/setup/jsonedit"
	"example.com/hookkit/hookkit/scope"
	"example.com/hookkit/hookkit/settings"
)

// A Site is a client as seen from a project.
type Site struct {
	Client  *client.Client
	Project string // empty outside any
}

// Found returns the clients that have a program on PATH, or a folder of their own.
func Found() []*client.Client {
	return slices.DeleteFunc(client.All(), func(c *client.Client) bool {
		_, err := os.Stat(Site{Client: c}.path("{home}"))
		return err != nil && !slices.ContainsFunc(c.Setup.Programs, func(program string) bool {
			_, err := exec.LookPath(program)
			return err == nil
		})
	})
}

// path resolves one of the Setup's paths. It is empty where there is no such place.
func (s Site) path(pattern string) string {
	place, rest, _ := strings.Cut(pattern, "/")
	folder := s.Project
	if home := s.Client.Setup.Home; place == "{home}" {
		if folder = os.Getenv(home.Variable); folder != "" {
			folder = filepath.Join(folder, home.Below)
		} else if user, err := os.UserHomeDir(); err == nil {
			folder = filepath.Join(user, home.Default, home.Below)
		}
	}
	if folder == "" || pattern == "" {
		return ""
	}
	path, _ := filepath.Abs(filepath.Join(folder, rest))
	return path
}

// File returns the file that holds a scope's hooks.
func (s Site) File(name string) (file scope.File, err error) {
	file.Scope = name
	isScope := slices.Contains([]string{scope.User, scope.Project, scope.Local, scope.Managed}, name)
	switch {
	case s.isClaude() && isScope:
		files := scope.Files(scope.OS{}, s.Project)
		if i := slices.IndexFunc(files, func(f scope.File) bool { return f.Scope == name }); i >= 0 {
			file.Path, _ = filepath.Abs(files[i].Path)
		}
	case s.isClaude():
		return file, fmt.Errorf("--scope is user, project, local or managed, not %q", name)
	case name == scope.User:
		if file.Path = s.path(s.Client.Setup.UserFile); file.Path == "" {
			return file, errors.New("HOME is not set")
		}
	case name == scope.Project:
		file.Path = s.path(s.Client.Setup.ProjectFile)
	default:
		return file, fmt.Errorf("for %s, --scope is user or project, not %q", s.Client.Title, name)
	}
	if file.Path == "" {
		err = errors.New("home and the root directory are no project; go to one, or use --scope user")
	}
	return file, err
}

// isClaude tells the client whose handlers come from the templates, and not from its Setup.
func (s Site) isClaude() bool { return s.Client == &client.Claude }

// Check refuses a hooks file that the client would not load, or in which an edit could go to the
// wrong place.
func (s Site) Check(path string, data []byte) error {
	text := bytes.TrimPrefix(data, []byte(jsonedit.ByteOrderMark))
	if s.Client.Setup.Form == client.Script || len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	if s.isClaude() {
		var fatal []error
		for _, problem := range settings.Check(settings.Source{Name: path, Data: data}) {
			if problem.Fatal {
				fatal = append(fatal, problem)
			}
		}
		return errors.Join(fatal...)
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return fmt.Errorf("%s is not UTF-8, which %s needs; save it as UTF-8", path, s.Client.Title)
	}
	root, err := jsonedit.Parse(text)
	if err != nil {
		return fmt.Errorf("%s: invalid JSON: %s", path, strings.TrimPrefix(err.Error(), "hujson: "))
	}
	strict := text
	if s.Client.Setup.ReadsComments {
		strict = withoutComments(root)
	}
	err = json.Unmarshal(strict, new(json.RawMessage))
	if syntax, isBad := errors.AsType[*json.SyntaxError](err); isBad {
		line := 1 + bytes.Count(strict[:syntax.Offset], []byte("\n"))
		return fmt.Errorf("%s: line %d: %s cannot read a comment or a trailing comma here", path,
			line, s.Client.Title)
	}
	err = cmp.Or(checkObject(root, "the file"), checkObject(root.Find("/hooks"), `"hooks"`))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, event := range s.Client.Setup.Events() {
		list := root.Find("/hooks/" + event)
		if list != nil && list.Value.Kind() != '[' && list.Value.Kind() != 'n' {
			return fmt.Errorf("%s: hooks.%s is not a list", path, event)
		}
	}
	return nil
}

// withoutComments blanks the comments in root. It keeps the lines, and unlike Standardize the
// trailing commas.
func withoutComments(root *hujson.Value) []byte {
	blank := func(extra hujson.Extra) {
		for i, c := range extra {
			if c != '\n' {
				extra[i] = ' '
			}
		}
	}
	for node := range root.All() {
		blank(node.BeforeExtra)
		blank(node.AfterExtra)
		switch container := node.Value.(type) {
		case *hujson.Object:
			blank(container.AfterExtra)
		case *hujson.Array:
			blank(container.AfterExtra)
		}
	}
	return root.Pack()
}

func checkObject(node *hujson.Value, what string) error {
	if node == nil {
		return nil
	}
	object, isObject := node.Value.(*hujson.Object)
	if !isObject {
		return fmt.Errorf("%s is not a JSON object", what)
	}
	seen := map[string]bool{}
	for _, member := range object.Members {
		name := member.Name.Value.(hujson.Literal).String()
		if seen[name] {
			return fmt.Errorf("%q stands twice; join them", name)
		}
		seen[name] = true
	}
	return nil
}
