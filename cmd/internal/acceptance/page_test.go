package acceptance

import (
	"strings"
	"testing"

	"example.com/hookkit/cmd/internal/testbed"
)

func TestReportWritesAPage(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	path := bed.Path("~/pages/night.html")
	wantPage := func(texts ...string) {
		t.Helper()
		for _, text := range texts {
			if !strings.Contains(bed.Read(path), text) {
				t.Errorf("the page lacks %q", text)
			}
		}
	}
	bed.Hookgen("report", "--html", path).Silent()
	wantPage("No runs in this period")

	a := newAgent(bed, "pusher")
	a.Guard("git push --force origin main # <img src=x>", "--instance", a.name).Want(2)
	a.send("StopFailure", `"error":"rate_limit"`).send("SessionEnd")
	bed.Hookgen("report", "--since", "1h", "--html", path, "--json").Want(0, `"pusher"`)
	wantPage("Needs a person", "pusher", "rate limited", `href="#block" x="`, "git.force-push", "# &lt;img src=x&gt;")

	bed.Hookgen("report", "--html", "").Want(64, "--html needs")
	bed.Hookgen("report", "--html", bed.Project).Want(64, bed.Project, "not a regular file")
}
