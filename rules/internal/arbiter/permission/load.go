package permission

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/tidwall/gjson"

	"example.com/hookkit/hookkit/scope"
	"example.com/hookkit/hookkit/settings"
	"example.com/hookkit/rules/internal/gitrepo"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/word"
)

// Given is what no settings file tells.
type Given struct {
	Allow, Hold, Dirs []string
	// SkippedScopes are those that the client was told not to load.
	SkippedScopes []string
}

// Load returns the rules of a client that started in a folder, which may lie below the project's root.
func Load(facts machine.Facts, project, started string, given Given) (Set, error) {
	w := findWorkspace(facts, started)
	loaded := append(scope.Files(facts, started), scope.In(w.main, scope.Local))
	// The client may not load these, so only their restrictions count.
	doubtful := []scope.File{{Scope: scope.Managed, Path: path.Join(scope.ConfigDir(facts), "remote-settings.json")}}
	if project != "" {
		doubtful = append(doubtful, scope.In(project, scope.Project), scope.In(project, scope.Local))
	}
	var set, managed Set
	managedOnly := false
	files := slices.Concat(loaded, doubtful)
	for i := range files {
		files[i].Path = machine.Inner(files[i].Path)
		file := files[i]
		if slices.Contains(files[:i], file) {
			continue
		}
		source, content, err := read(facts, file.Path)
		if err != nil {
			return Set{}, err
		}
		permissions := gjson.Get(content, "permissions")
		list := func(name string) (texts []string) {
			for _, item := range permissions.Get(name).Array() {
				texts = append(texts, item.Str)
			}
			return texts
		}
		root, into := started, &set
		if file.Scope == scope.User || file.Scope == scope.Managed {
			root = path.Dir(file.Path)
		}
		if file.Scope == scope.Managed {
			into, managedOnly = &managed, managedOnly || gjson.Get(content, "allowManagedPermissionRulesOnly").Bool()
		}
		set.hold(append(list("ask"), list("deny")...), root, started, path.Dir(path.Dir(file.Path)))
		if i < len(loaded) && !slices.Contains(given.SkippedScopes, file.Scope) {
			inForce := sync.OnceValue(func() bool { return settings.Loads(source) && w.honours(file) })
			into.allow(list("allow"), list("additionalDirectories"), root, inForce)
		}
	}
	set.hold(given.Hold, project, started)
	if hasProfile(facts) {
		return Set{Hold: set.Hold}, nil
	} else if managedOnly {
		return Set{managed.Allow, set.Hold, append(managed.Dirs, given.Dirs...)}, nil
	}
	set.allow(given.Allow, given.Dirs, project, always)
	return Set{append(managed.Allow, set.Allow...), set.Hold, append(managed.Dirs, set.Dirs...)}, nil
}

// read returns a file, and its content as strict JSON. It fails when the rules in it are unclear.
func read(facts machine.Facts, name string) (source settings.Source, content string, err error) {
	source.Name = name
	source.Data, err = facts.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return source, "", nil
	} else if err != nil || len(bytes.TrimSpace(source.Data)) == 0 {
		return source, "", err
	}
	strict, err := settings.Read(source)
	permissions := gjson.GetBytes(strict, "permissions")
	if permissions.Exists() && !permissions.IsObject() {
		return source, "", fmt.Errorf("%s: permissions must be an object", name)
	}
	for _, key := range []string{"allow", "ask", "deny"} {
		if list := permissions.Get(key); list.Exists() && !list.IsArray() {
			return source, "", fmt.Errorf("%s: permissions.%s must be an array", name, key)
		}
	}
	return source, string(strict), err
}

// hasProfile reports whether macOS device management has settings for the client. They are a property list,
// which is not read here and may void every allow rule.
func hasProfile(facts machine.Facts) bool {
	const dir, name = "/Library/Managed Preferences", "com.anthropic.claudecode.plist"
	user := machine.Getenv(facts, "USER")
	return machine.Exists(facts, path.Join(dir, name)) || machine.Exists(facts, path.Join(dir, user, name))
}

// A workspace is what the user is asked to trust: a repository with all its worktrees, or else one folder.
type workspace struct {
	facts machine.Facts
	main  string // the main checkout, or the folder
}

func findWorkspace(facts machine.Facts, started string) workspace {
	repo := gitrepo.Find(facts, started)
	if repo == nil {
		return workspace{facts, started}
	}
	if dir, linked := strings.CutSuffix(repo.CommonDir(), "/.git"); linked && dir != repo.Root {
		// A .git file can name any repository, so that one must know of the worktree.
		isThis := func(other *gitrepo.Repo) bool { return other.Root == repo.Root }
		if main := gitrepo.Find(facts, dir); main != nil && slices.ContainsFunc(main.OtherWorktrees(), isThis) {
			repo = main
		}
	}
	return workspace{facts, repo.Root}
}

// honours reports whether the client lets a file allow anything: what came with a repository needs the user's trust.
func (w workspace) honours(file scope.File) bool {
	if file.Scope == scope.Managed || file.Scope == scope.User {
		return true
	}
	state, _ := w.facts.ReadFile(scope.StateFile(w.facts))
	if gjson.GetBytes(state, "projects."+gjson.Escape(w.main)+".hasTrustDialogAccepted").Type == gjson.True {
		return true
	}
	return file.Scope == scope.Local && !w.mayBeTracked(file.Path)
}

func (w workspace) mayBeTracked(local string) bool {
	dir := path.Dir(path.Dir(local))
	repo := gitrepo.Find(w.facts, dir)
	if repo == nil {
		return false
	}
	// The folder itself is listed when it is a link or a submodule.
	names, err := repo.Files(dir, false, ":(icase).claude")
	return err != nil || slices.ContainsFunc(names, func(name string) bool {
		return word.Listed(".claude .claude/settings.local.json", strings.ToLower(name))
	})
}
