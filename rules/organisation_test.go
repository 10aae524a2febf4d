package rules

import (
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/hookkit/rules/internal/machine"
	"example.com/hookkit/rules/internal/machine/machinetest"
)

const userPolicy = machinetest.Home + "/.config/hookkit/policy.toml"

func layered(organisation, later, laterPath string, options Options) *Policy {
	m := machinetest.New().Write(organisationPath(), organisation).Write(laterPath, later)
	m.RunGit = func(string, []string) (string, error) { return "", nil }
	options.ProjectDir, options.Trusted = machinetest.Project, func(ProjectPolicy) bool { return true }
	if laterPath == "/tmp/flag.toml" {
		options.PolicyFile = laterPath
	}
	return loadOn(func() machine.Facts { return m }, options)
}

func TestNoLaterLayerLoosensALock(t *testing.T) {
	const (
		force   = "git push --force origin wip"
		erase   = "rm -rf ~/Documents"
		publish = "[[guard.rule]]\nid = 'org.publish'\ncommand = 'npm publish *'\n"
		worker  = "[roles.worker]\nwrite = ['src/**']\nrules.'org.publish' = 'block'\n" + publish + "action = 'off'"
	)
	stops := func(command string) func(*Policy) bool {
		return func(p *Policy) bool { return blocks(t, p, command) }
	}
	asks := func(command string, options ArbiterOptions) func(*Policy) bool {
		return func(p *Policy) bool { return !p.Arbitrate(bash(command), options).Allow }
	}
	keeps := func(p *Policy) bool {
		bytes, age, _ := p.Retention()
		return bytes >= 4<<30 && age >= 7*24*time.Hour
	}
	denies := func(p *Policy) bool { return slices.Contains(p.DenyEntries(), "Bash(pkill:*)") }
	for _, c := range []struct {
		lock, organisation, later, role string
		holds                           func(*Policy) bool
		reported                        string
	}{
		{"git.force-push", "", "guard.rules.'git.force-push' = 'ask'", "", stops(force),
			`:1: guard.rules."git.force-push"`},
		{"git", "", "guard.rules.'git.f*' = 'off'", "", stops(force), "rule git.force-push"},
		{"guard.rules", "", "guard.rules.git = 'warn'", "", stops(force), `guard.rules."git"`},
		{"git.*", "", exception("*", force), "", stops(force), "guard.except"},
		{"guard.except", "", exception("git", force), "", stops(force), "guard.except"},
		{"git.*", "", "[roles.r]\nwrite = ['**']\nrules.git = 'off'", "r", stops(force), `:3: roles.r.rules."git"`},
		{"git.*", "[roles.r]\nwrite = ['**']\nrules.git = 'off'", "", "r", stops(force), ""},
		{"process", "", exception("process", "pkill node"), "", denies, "guard.except"},
		{"fs.*", "", "guard.writable = ['~/Documents']", "", stops(erase), ""},
		{"guard.writable", "", "\nguard.writable = ['~/Documents']", "", stops(erase), ":2: guard.writable"},
		{"guard.rule", publish, "guard.rules.org = 'off'", "", stops("npm publish"), "rule org.publish"},
		{"guard.protected_branches", "guard.protected_branches = ['wip']", "guard.rules.git = 'off'", "",
			stops(force), "rule git.protected-branch"},
		{"guard.never_push", "guard.never_push = ['wip']", exception("git", "git push *"), "",
			stops("git push origin wip"), "rule git.never-push"},
		{"guard.uncommitted", "guard.uncommitted = 'block'", "guard.uncommitted = 'rescue'", "",
			func(p *Policy) bool { return p.settings.BlockUncommitted }, "guard.uncommitted"},
		{"guard.rescue_size", "", "guard.rescue_size = 1", "", keeps, "guard.rescue_size"},
		{"guard.rescue_age", "", "guard.rescue_age = '1h'", "", keeps, "guard.rescue_age"},
		{"roles", worker, "roles.worker.write = ['**']", "worker", stops("touch docs/a"), "roles.worker.write"},
		{"roles", worker, "guard.rules.role = 'off'", "worker", stops("touch docs/a"), "rule role.write-fence"},
		{"roles", worker, "roles.worker.rules.org = 'off'", "worker", stops("npm publish"), "rule org.publish"},
		{"arbiter.mode", "arbiter.mode = 'off'", "arbiter.mode = 'safe'", "", asks("ls", ArbiterOptions{}),
			"arbiter.mode"},
		{"arbiter.mode", "", "arbiter.mode = 'work'", "", asks("mkdir a", ArbiterOptions{}), "arbiter.mode"},
		{"arbiter.mode", "", "", "", asks("mkdir a", ArbiterOptions{Work: true}), ""},
		{"arbiter", "", "", "", asks("mkdir a", ArbiterOptions{AutoUntil: time.Now().Add(time.Hour)}), ""},
		{"arbiter.allow", "", "arbiter.allow = ['Bash(frob)']", "", asks("frob", ArbiterOptions{}), "arbiter.allow"},
		{"arbiter.allow", "", "", "", asks("frob", ArbiterOptions{Allow: []string{"Bash(frob)"}}), ""},
		{"*", "", "arbiter.readable = ['~/Desktop/**']", "", asks("cat ~/Desktop/todo.txt", ArbiterOptions{}),
			"arbiter.readable"},
	} {
		for _, file := range []string{userPolicy, machinetest.Project + "/.claude/hookkit.toml", "/tmp/flag.toml"} {
			open := layered(c.organisation, c.later, file, Options{Role: c.role})
			locked := layered("locked = ['"+c.lock+"']\n"+c.organisation, c.later, file, Options{Role: c.role})
			if c.holds(open) || !c.holds(locked) || locked.Err() != nil {
				t.Errorf("%q in %s must loosen only without the lock %s: %v", c.later, file, c.lock, locked.Err())
			}
			warnings := strings.Join(locked.Warnings(), "\n")
			if c.reported != "" && (!strings.HasPrefix(warnings, file) || !strings.Contains(warnings, c.reported)) {
				t.Errorf("%q under the lock %s is reported as %q", c.later, c.lock, warnings)
			}
		}
	}
}

func TestLocksLeaveTheRestAlone(t *testing.T) {
	organisation := "locked = ['db', 'git.force-push']\nguard.rules.'git.force-push' = 'warn'\n" +
		exception("db", "dropdb dev")
	later := "guard.rules = {git.force-push = 'block', process = 'off'}\nguard.writable = ['~/Documents']"
	p := layered(organisation, later, userPolicy, Options{})
	for command, want := range map[string]bool{
		"git push -f origin wip": true, "dropdb shop": true,
		"dropdb dev": false, "pkill node": false, "rm -rf ~/Documents": false,
	} {
		if blocks(t, p, command) != want {
			t.Errorf("%s: blocked is not %v", command, want)
		}
	}
	if got := p.Waive(bash("git push -f origin wip")).Action; got != Warn || p.Warnings() != nil {
		t.Errorf("a person lifts a later layer's block down to the lock: got %s, %q", got, p.Warnings())
	}
}

func TestALockedBlockIsNotWaivedBehindAnother(t *testing.T) {
	p, event := layered("locked = ['db']", "", userPolicy, Options{}), bash("pkill node; dropdb shop")
	verdict, _ := p.Guard(event)
	if verdict.LockedBy == "" || p.Waive(event).Action != Block || p.Waive(bash("pkill node")).Action != Pass {
		t.Errorf("got %+v", verdict)
	}
	if p.Arbitrate(event, ArbiterOptions{Waived: true, AutoUntil: time.Now().Add(time.Hour)}).Allow {
		t.Error("a grant approves it")
	}
}

func TestABrokenLayerLoosensNothing(t *testing.T) {
	const branches = "guard.protected_branches = ['wip']\n"
	for _, c := range [][2]string{
		{branches + "locked = ['git'", "guard.rules.git = 'off'"},
		{branches + "locked = ['gti']", "guard.rules.git = 'off'"},
		{branches + "locked = true", "guard.rules.git = 'off'"},
		{branches + "locked = ['git']", "guard.rules.git = 'off'\n[["},
		{branches + "locked = ['git']", "[[guard.rule]]\nid = 'git.protected-branch'\ncommand = 'x'\naction = 'off'"},
	} {
		p := layered(c[0], c[1], userPolicy, Options{})
		if p.Err() == nil || p.Waive(bash("git push --force-with-lease origin wip")).Action != Block {
			t.Errorf("%q: the error is %v", c, p.Err())
		}
	}
	m := machinetest.New().Link(organisationPath(), "/gone")
	if loadOn(func() machine.Facts { return m }, Options{}).Err() == nil {
		t.Error("a link to nowhere passes for no policy")
	}
}

func TestTheOrganisationsPolicyIsProtected(t *testing.T) {
	p := layered("", "guard.rules.fs = 'off'", userPolicy, Options{})
	if file := "'" + organisationPath() + "'"; !blocks(t, p, "echo > "+file) || blocks(t, p, "cat "+file) {
		t.Error("an agent may read it, and no more")
	}
}
