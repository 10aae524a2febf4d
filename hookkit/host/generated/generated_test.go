package generated

import "testing"

func TestNamesThatPeopleUseTooAreOnlyUsuallyGenerated(t *testing.T) {
	type kinds struct{ always, usually, byproduct, maintained bool }
	for name, want := range map[string]kinds{
		"web/node_modules/a/index.js": {always: true, usually: true, byproduct: true},
		"build/release.sh":            {usually: true},
		"src/main.o":                  {usually: true, byproduct: true},
		"logs/Server.LOG.2":           {byproduct: true},
		"web/package-lock.json":       {maintained: true},
		"src/builder/catalog.go":      {},
		"docs/blog.md":                {},
	} {
		if got := (kinds{Always(name), Usually(name), Byproduct(name), Maintained(name)}); got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}
