package consent_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"example.com/hookkit/cmd/internal/consent"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules"
)

func TestTrustIsForTheseBytesInThisRepository(t *testing.T) {
	dir := state.Dir(t.TempDir())
	policy := func(repository, path, content string) rules.ProjectPolicy {
		return rules.ProjectPolicy{Repository: repository, Path: path, Content: []byte(content)}
	}
	trusted, inWorktree := policy("/a/.git", "/a/p", "one"), policy("/a/.git", "/w/p", "one")
	if err := consent.Trust(dir, trusted); err != nil || !consent.IsTrusted(dir, inWorktree) {
		t.Fatalf("trust does not hold in another worktree: %v", err)
	}
	for _, other := range []rules.ProjectPolicy{
		policy("/a/.git", "/a/p", "one more"), policy("/a/.git", "/a/p", "on"), policy("/b/.git", "/a/p", "one"),
	} {
		if consent.IsTrusted(dir, other) {
			t.Errorf("%s in %s is trusted", other.Content, other.Repository)
		}
	}
	if err := consent.Distrust(dir, inWorktree); err != nil || consent.IsTrusted(dir, trusted) {
		t.Errorf("trust outlives its withdrawal: %v", err)
	}
}

func TestAGrantCoversItsSubjectUntilItEnds(t *testing.T) {
	dir, later := state.Dir(t.TempDir()), time.Now().Add(time.Hour)
	for _, grant := range []consent.Grant{
		{Project: "/a", Until: later}, {Project: "/b", Instance: "w1", Until: later},
		{Project: "/c", Until: time.Unix(1, 0)},
	} {
		if err := grant.Save(dir); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		project, instance string
		want              time.Time
	}{{"/a", "w2", later}, {"/b", "w1", later}, {"/b", "w2", time.Time{}}, {"/c", "w2", time.Time{}}} {
		agent := consent.Grant{Project: c.project, Instance: c.instance}
		if got := consent.GrantedUntil(dir, agent); !got.Equal(c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
	grants, err := consent.Grants(dir)
	for _, grant := range grants {
		err = errors.Join(err, grant.Revoke(dir))
	}
	until := consent.GrantedUntil(dir, consent.Grant{Project: "/a", Instance: "w1"})
	if len(grants) != 2 || err != nil || !until.IsZero() {
		t.Errorf("ended %+v, %v", grants, err)
	}
}

func TestARepositorysGrantReplacesThatOfAWorktree(t *testing.T) {
	dir, soon := state.Dir(t.TempDir()), time.Now().Add(time.Minute)
	old := consent.Grant{Project: "/a", Until: soon.Add(time.Hour)}
	grant := consent.Grant{Project: "/a", Repository: "/a/.git", Until: soon}
	err := errors.Join(old.Save(dir), grant.Save(dir))
	got := consent.GrantedUntil(dir, consent.Grant{Project: "/a", Repository: "/a/.git"})
	if err != nil || !got.Equal(soon) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestOnceIsForOneCallInOneFolder(t *testing.T) {
	dir := state.Dir(t.TempDir())
	call := func(cwd, command string) *hookkit.Event {
		return &hookkit.Event{CWD: cwd, Tool: hookkit.Tool{Name: "Bash", Command: command}}
	}
	blocked := call("/a", "TOKEN=hunter2 deploy")
	code, err := consent.OfferOnce(dir, blocked, "team.deploy")
	if err != nil || consent.UseOnce(dir, blocked, "guard") {
		t.Fatalf("an offer alone lets it through, or: %v", err)
	}
	if once, err := consent.AllowOnce(dir, " "+strings.ToUpper(code)); once.Command != "TOKEN=[REDACTED] deploy" {
		t.Fatalf("got %+v, %v", once, err)
	}
	use := func(event *hookkit.Event) bool { return consent.UseOnce(dir, event, "guard") }
	if use(call("/b", blocked.Tool.Command)) || use(call("/a", "TOKEN=other deploy")) {
		t.Error("another call got through")
	}
	if first, second := use(blocked), use(blocked); !first || second {
		t.Errorf("the first use gave %v, the second %v", first, second)
	}
}
