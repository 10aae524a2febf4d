package gitrepo

import (
	"errors"
	"os/exec"
	"path"
	"strconv"
	"strings"

	"example.com/hookkit/rules/internal/machine"
)

// git runs a read-only git command that takes no lock and starts no program
// that the repository names.
func (r *Repo) git(dir string, args ...string) (string, error) {
	if r.safeEnv == nil {
		r.safeEnv = environment(nil)
	}
	return r.facts.Git(dir, r.safeEnv, args...)
}

func environment(filters []string) []string {
	settings := [][2]string{{"core.fsmonitor", "false"}, {"core.hooksPath", "/dev/null"}, {"protocol.allow", "never"}}
	for _, filter := range filters {
		settings = append(settings,
			[2]string{filter + ".clean", ""}, [2]string{filter + ".process", ""},
			[2]string{filter + ".required", "false"})
	}
	env := []string{"GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C"}
	env = append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(len(settings)))
	for i, setting := range settings {
		n := strconv.Itoa(i)
		env = append(env, "GIT_CONFIG_KEY_"+n+"="+setting[0], "GIT_CONFIG_VALUE_"+n+"="+setting[1])
	}
	return env
}

// Config returns the settings whose names match a regular expression, as name and value.
func (r *Repo) Config(pattern string) ([][2]string, error) {
	listing, err := r.git(r.Root, "config", "-z", "--get-regexp", pattern)
	if foundNothing(err) {
		return nil, nil
	}
	var settings [][2]string
	for _, entry := range items(listing) {
		name, value, _ := strings.Cut(entry, "\n")
		settings = append(settings, [2]string{name, value})
	}
	return settings, err
}

// Aliases returns the aliases that git knows in a folder, which need be in no repository.
func Aliases(facts machine.Facts, dir string) map[string]string {
	for !machine.IsDir(facts, dir) && dir != "/" {
		dir = path.Dir(dir)
	}
	aliases := map[string]string{}
	settings, _ := (&Repo{Root: dir, facts: facts}).Config(`^alias\.`)
	for _, setting := range settings {
		aliases[strings.TrimPrefix(setting[0], "alias.")] = setting[1]
	}
	return aliases
}

func foundNothing(err error) bool {
	exit := new(exec.ExitError)
	return errors.As(err, &exit) && exit.ExitCode() == 1
}

func items(listing string) []string {
	return strings.FieldsFunc(listing, func(r rune) bool { return r == 0 })
}

// disarmFilters keeps git from running clean filters, which it would to compare a file with the index.
func (r *Repo) disarmFilters() error {
	if r.filtersOff {
		return nil
	}
	settings, err := r.Config(`^filter\.`)
	var filters []string
	for _, setting := range settings {
		filters = append(filters, setting[0][:strings.LastIndexByte(setting[0], '.')])
	}
	r.safeEnv, r.filters, r.filtersOff = environment(filters), filters, err == nil
	return err
}

// IsOn reports whether a boolean setting is true.
func (r *Repo) IsOn(name string) (bool, error) {
	value, err := r.git(r.Root, "config", "--type=bool", "--default=false", "--get", name)
	return value == "true\n", err
}

// Tracked returns the files that pathspecs select, less those whose changes git was told to overlook.
func (r *Repo) Tracked(pathspecs ...string) (map[string]bool, error) {
	listing, err := r.git(r.Root, append([]string{"ls-files", "-z", "-v", "--"}, pathspecs...)...)
	tracked := map[string]bool{}
	for _, entry := range items(listing) {
		if name, ok := strings.CutPrefix(entry, "H "); ok {
			tracked[name] = true
		}
	}
	return tracked, err
}

// Committed returns a file's content in the last commit, or "".
func (r *Repo) Committed(name string) string {
	content, _ := r.git(r.Root, "cat-file", "blob", "HEAD:"+machine.Relative(r.Root, name))
	return content
}

// IsCommit reports whether name resolves to a commit.
func (r *Repo) IsCommit(name string) bool {
	_, err := r.git(r.Root, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	return err == nil
}

// Branches returns the local branches.
func (r *Repo) Branches() ([]string, error) {
	listing, err := r.git(r.Root, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
	return strings.Fields(listing), err
}

// RemoteBranches returns the branches of all remotes, without the remote's name.
func (r *Repo) RemoteBranches() ([]string, error) {
	listing, err := r.git(r.Root, "for-each-ref", "--format=%(refname:lstrip=3)", "refs/remotes")
	return strings.Fields(listing), err
}

// Files returns the tracked files below dir that pathspecs select, relative to
// dir, and with untracked also the others that are not ignored.
func (r *Repo) Files(dir string, untracked bool, pathspecs ...string) ([]string, error) {
	args := []string{"ls-files", "-z", "--cached"}
	if untracked {
		args = append(args, "--others", "--exclude-standard")
	}
	listing, err := r.git(dir, append(append(args, "--"), pathspecs...)...)
	return items(listing), err
}
