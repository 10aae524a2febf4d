package permission

import (
	"io/fs"
	"testing"
	"testing/fstest"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/place"
)

// files is a machine without git or links, whose home is /h.
type files struct {
	machine.Facts
	tree fstest.MapFS
}

func (files) LookupEnv(name string) (string, bool) {
	return map[string]string{"HOME": "/h"}[name], true
}
func (files) StoredName(_, name string) string             { return name }
func (f files) Lstat(name string) (fs.FileInfo, error)     { return f.tree.Stat(name[1:]) }
func (f files) ReadDir(name string) ([]fs.DirEntry, error) { return f.tree.ReadDir(name[1:]) }
func (f files) ReadFile(name string) ([]byte, error)       { return f.tree.ReadFile(name[1:]) }

func TestRulesMatchAsAllowAndAsHold(t *testing.T) {
	fetch := func(host string) hookkit.Tool { return hookkit.Tool{Name: "WebFetch", URL: "https://" + host} }
	edit := func(name string) hookkit.Tool { return hookkit.Tool{Name: "Edit", Path: "/h/p/" + name} }
	background := hookkit.Tool{Name: "Bash", Command: "ls", Input: `{"command": "ls", "run_in_background": true}`}
	mcp := hookkit.Tool{Name: "mcp__db__query"}
	places := place.NewMap(files{}, "/h/p")
	for _, c := range []struct {
		rule          string
		tool          hookkit.Tool
		allows, holds bool
	}{
		{"*", mcp, false, true}, {"mcp__*", mcp, false, true},
		{"mcp__db__*", mcp, true, true}, {"mcp__db", mcp, true, true},
		{"Bash()", background, false, true}, {"Bash(command:*)", background, false, false},
		{"Bash(run_in_background:true)", background, false, true},
		{"Bash(run_in_background:false)", background, false, false},
		{"WebFetch(domain:a.*)", fetch("a.test"), true, true}, {"WebFetch(domain:a.*)", fetch("a.b.test"), false, true},
		{"WebFetch(domain:*.test)", fetch("a.b.test"), true, true},
		{"WebFetch(domain:*.a.test)", fetch("a.test"), false, false},
		{"Edit(gen/**)", edit("gen/a"), true, true}, {"Edit(gen/**)", edit("src/GEN/a"), false, true},
		{"Edit(a/gen/**)", edit("src/a/gen/b"), false, false},
	} {
		var set Set
		set.allow([]string{c.rule}, nil, "/h/p", always)
		set.hold([]string{c.rule}, "/h/p")
		matches := func(rs Rules) bool {
			return rs.ForTool(c.tool, false)+rs.Paths(places, "Edit").Covering(c.tool.Path) != ""
		}
		if allows, holds := matches(set.Allow), matches(set.Hold); allows != c.allows || holds != c.holds {
			t.Errorf("%s on %+v: allows is %v and holds is %v", c.rule, c.tool, allows, holds)
		}
	}
}

func TestWhatVoidsAllowRules(t *testing.T) {
	const user, rules = "h/.claude/settings.json", `"permissions": {"allow": ["Bash"], "ask": ["Read"]}}`
	for _, c := range []struct {
		name, content string
		allowed       bool
	}{
		{"h/other", "", true},
		{user, `{"permissions": {}, ` + rules, true},
		{user, `{"model": 5, ` + rules, false},
		{"h/.claude/remote-settings.json", `{"allowManagedPermissionRulesOnly": true}`, false},
		{"Library/Managed Preferences/com.anthropic.claudecode.plist", "bplist00", false},
	} {
		tree := fstest.MapFS{user: {Data: []byte("{" + rules)}}
		tree[c.name] = &fstest.MapFile{Data: []byte(c.content)}
		set, err := Load(files{tree: tree}, "/h/p", "/h/p", Given{})
		allowed := set.Allow.ForTool(hookkit.Tool{Name: "Bash"}, false) != ""
		if err != nil || allowed != c.allowed || len(set.Hold) != 1 {
			t.Errorf("with %s: %+v, %v", c.name, set, err)
		}
	}
}

func TestProtected(t *testing.T) {
	for name, want := range map[string]bool{
		"web/.NPMRC": true, ".cargo/config.toml": true, ".config/git/config": true, ".pnp.cjs": true, ".bazelrc": true,
		"gradle/gradle-wrapper.properties": true, ".claude/worktrees/a/.claude/b": true, ".zshrc": true,
		".claude/worktrees/a/b": false, "Cargo.toml": false, ".config/github/a": false, "yarn.lock": false,
	} {
		if Protected(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}
