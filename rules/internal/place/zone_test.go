package place_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/hookkit/rules/internal/machine/machinetest"
	"example.com/hookkit/rules/internal/place"
	"example.com/hookkit/rules/internal/word"
)

func TestZones(t *testing.T) {
	facts := machinetest.New()
	facts.Env["TMPDIR"], facts.Env["XDG_CACHE_HOME"] = "/scratch", "/fast/cache"
	places := place.NewMap(facts, machinetest.Project+"/src")
	places.Writable = []string{"~/sandbox", "{project}/out/**"}
	for want, names := range map[place.Zone]string{
		place.Free:   "/tmp/a /var/tmp/a /scratch/a /fast/cache/a ~/.cache/go ~/sandbox/a ~/project/out/a",
		place.Device: "/dev/sda",
		place.InProject: `~/project/src ~/project/missing ~/project/.git/index.lock
			~/project/.git/hooks/pre-commit`,
		place.ProjectRoot: "~/project",
		place.GitData:     "~/project/.git ~/project/.git/objects",
		place.OtherWorktree: `~/project-worker2 ~/project-worker2/src ~/project/.claude
			~/project/.claude/worktrees/w3/a`,
		place.Home:    "~ /home",
		place.Dotfile: "~/.ssh ~/.config/git",
		place.InHome:  "~/Documents ~/project2 ~/sandboxes",
		place.System:  "/ /etc/hosts /tmp /dev /home/other",
		place.Outside: "/data/a /scratch",
	} {
		for name := range strings.FieldsSeq(names) {
			if got := places.Zone(strings.Replace(name, "~", machinetest.Home, 1)); got != want {
				t.Errorf("%s is in zone %d, want %d", name, got, want)
			}
		}
	}
}

func TestTheProjectIsNeverAsWideAsHome(t *testing.T) {
	facts := machinetest.New().Write("/home/dev/.git/HEAD", "")
	for dir, want := range map[string]string{
		"/home/dev/project/src": machinetest.Project, "/home/dev/Documents": "/home/dev/Documents",
		"/home/dev": "", "/": "",
	} {
		if got := place.NewMap(facts, dir).Project; got != want {
			t.Errorf("from %s the project is %q, want %q", dir, got, want)
		}
	}
}

func TestResolve(t *testing.T) {
	const home, project = machinetest.Home, machinetest.Project
	facts := machinetest.New().Link("papers", home+"/Documents").Write("/tmp/a.log", "")
	glob := func(text string) word.Word {
		return word.FromMarked(strings.ReplaceAll(text, "*", word.WildMark+"*"), nil)
	}
	unset := word.Unknown(word.Hole{Kind: word.Unset, Source: "$DIR"})
	for _, c := range []struct {
		word   word.Word
		follow bool
		want   place.Target
	}{
		{word: word.Literal("src/../go.mod"), want: place.Target{Path: project + "/go.mod", Zone: place.InProject}},
		{word: word.Literal("papers"), want: place.Target{Path: project + "/papers", Zone: place.InProject}},
		{word: word.Literal("papers"), follow: true, want: place.Target{Path: home + "/Documents", Zone: place.InHome}},
		{word: word.Literal("papers/"), want: place.Target{Path: home + "/Documents", Zone: place.InHome}},
		{word: word.Literal("*"), want: place.Target{Path: project + "/*", Zone: place.InProject}},
		{word: glob("*"), want: place.Target{Path: project, Zone: place.ProjectRoot, Extent: place.Contents}},
		{word: glob("*.mod"), want: place.Target{Path: project + "/go.mod", Zone: place.InProject}},
		{word: glob("/tmp/*"), want: place.Target{Path: "/tmp", Zone: place.Free, Extent: place.Contents}},
		{word: glob("/tmp/*.log"), want: place.Target{Path: "/tmp/a.log", Zone: place.Free}},
		{word: unset, want: place.Target{Path: "…", Vague: true}},
		{
			word: word.Join("", unset, glob("/*")),
			want: place.Target{Path: "/", Zone: place.System, Extent: place.Contents, IfEmpty: true},
		},
	} {
		got := place.NewMap(facts, project).Resolve(&word.Command{Dir: word.Literal(project)}, c.word, c.follow)
		if !slices.Contains(got, c.want) || c.word.Known() && len(got) > 1 {
			t.Errorf("%s names %+v, want %+v", c.word, got, c.want)
		}
	}
}

func TestOnlyWhatIsInAMacsTempFolderIsFree(t *testing.T) {
	const user = "/private/var/folders/zz/k3x9"
	facts := machinetest.New().Write(user+"/T/a", "").Link("/var", "/private/var")
	facts.Env["TMPDIR"] = "/var/folders/zz/k3x9/T/"
	places := place.NewMap(facts, machinetest.Project)
	for name, want := range map[string]place.Zone{
		user + "/T/a": place.Free, user + "/C/clang": place.Free, user + "/T": place.System,
		user + "/C": place.System, user: place.System, "/private/var/folders": place.System,
	} {
		if got := places.Zone(name); got != want {
			t.Errorf("%s is in zone %d, want %d", name, got, want)
		}
	}
}
