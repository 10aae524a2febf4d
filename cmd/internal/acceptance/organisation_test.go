package acceptance

import (
	"os"
	"regexp"
	"strconv"
	"testing"

	"example.com/hookkit/cmd/internal/testbed"
)

func TestOrganisationsLocks(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	refusal := bed.Guard("git push -f origin wip").Want(2).Stderr
	code := regexp.MustCompile(`allow-once (\w+)`).FindStringSubmatch(refusal)
	bed.Hookgen("allow-once", code[1]).Want(0)
	bed.Hookgen("grant", "--for", "1h").Want(0)
	bed.Write(testbed.OrganisationPolicy, bed.Read(testbed.Root("docs", "policies", "organisation.toml")))
	user := bed.Write("~/.config/hookkit/policy.toml", "[guard.rules]\norg = 'off'\ndb = 'off'\n")

	bed.Guard("git push -f origin wip").Want(2, "The organisation locks").Without("allow-once")
	bed.Guard("dropdb shop").Silent()
	bed.Guard("rm -rf ~").Want(2, "allow-once")
	for _, flags := range [][]string{nil, {"--bogus"}, {"--policy", "missing.toml"}, {"--policy", user}} {
		bed.Guard("npm publish", flags...).Want(2, "org.no-publish")
	}
	if bed.Approves("mkdir a", "--arbiter", "work") || !bed.Approves("ls") {
		t.Error("the arbiter is not in safe mode")
	}
	overruled := user + `:2: guard.rules."org" cannot loosen rule org.no-publish`
	bed.Hookgen("explain", "npm publish").Want(0, overruled, "locked by:")
	bed.Hookgen("doctor").Want(1, overruled, "locks self.*")
	bed.Hookgen("rules", "org.no-publish").Want(0, "block (locked)")
	bed.Hookgen("grant", "--for", "1h").Want(64, "arbiter.mode is locked")

	bed.Must(os.Symlink(strconv.Itoa(os.Getpid()), bed.Path("client")))
	claimed := bed.With("HOOKKIT_RUN=" + bed.Project)
	claimed.Guard("rm -rf ~").Silent()
	claimed.Guard("npm publish").Want(2, "The organisation locks")
}

func TestOrganisationsRoleOutlastsABadFlag(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write(testbed.OrganisationPolicy, "locked = ['roles']\nroles.worker.write = ['src/**']")
	bed.Guard("touch docs/a", "--role", "worker", "--bogus").Want(2, "role.write-fence")
	bed.Guard("touch docs/a", "--role", "other", "--bogus").Want(0)
}

func TestBrokenOrganisationPolicyIsSaid(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Write(testbed.OrganisationPolicy, "locked = [")
	bed.Guard("ls").Want(0, "policy is broken", testbed.OrganisationPolicy)
	bed.Guard("ls", "--unattended").Want(2, testbed.OrganisationPolicy)
	bed.Guard("dropdb shop").Want(2).Without("allow-once")
}
