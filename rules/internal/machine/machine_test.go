package machine_test

import (
	"testing"

	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/machine/machinetest"
)

func TestRealPath(t *testing.T) {
	facts := machinetest.New().Link("papers", "/home/dev/Documents").Link("again", "papers").Link("loop", "loop")
	for name, want := range map[string]string{
		"/":                                     "/",
		"/../tmp//./":                           "/tmp",
		"/home/dev/project/papers/taxes.pdf":    "/home/dev/Documents/taxes.pdf",
		"/home/dev/project/again/new/file":      "/home/dev/Documents/new/file",
		"/home/dev/project/papers/..":           "/home/dev",
		"/home/dev/project/missing/../papers":   "/home/dev/Documents",
		"/home/dev/project/missing/papers/../x": "/home/dev/project/missing/x",
		"/home/dev/project/loop":                "/home/dev/project/loop",
	} {
		if got := machine.RealPath(facts, name); got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
}

func TestAPlannedLinkIsFollowed(t *testing.T) {
	facts := machine.WithLink(machinetest.New(), "/tmp/keys", "/home/dev/.ssh")
	if got := machine.RealPath(facts, "/tmp/keys/id_ed25519"); got != "/home/dev/.ssh/id_ed25519" {
		t.Errorf("got %s", got)
	}
}

func TestExistsAndIsDir(t *testing.T) {
	facts := machinetest.New().Link("/tmp/docs", "/home/dev/project/docs").Link("/tmp/dangling", "nowhere")
	for _, c := range []struct {
		name          string
		exists, isDir bool
	}{
		{"/", true, true},
		{"/home/dev/.zshrc", true, false},
		{"/tmp/docs", true, true},
		{"/tmp/docs/guide.md", true, false},
		{"/tmp/dangling", true, false},
		{"/tmp/nowhere", false, false},
	} {
		exists, isDir := machine.Exists(facts, c.name), machine.IsDir(facts, c.name)
		if exists != c.exists || isDir != c.isDir {
			t.Errorf("%s: exists %v, is a directory %v", c.name, exists, isDir)
		}
	}
}

func TestWithinAndRelative(t *testing.T) {
	for _, c := range []struct {
		dir, name, relative string
		within              bool
	}{
		{"/a", "/a", ".", true},
		{"/a", "/a/b/c", "b/c", true},
		{"/", "/a", "a", true},
		{"/a", "/ab", "/ab", false},
		{"/a/b", "/a", "/a", false},
		{"", "/a", "/a", false},
	} {
		within, relative := machine.Within(c.dir, c.name), machine.Relative(c.dir, c.name)
		if within != c.within || relative != c.relative {
			t.Errorf("%q from %q: within %v, relative %q", c.name, c.dir, within, relative)
		}
	}
}
