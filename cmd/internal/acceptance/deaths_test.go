package acceptance

import (
	"os/exec"
	"strconv"
	"testing"

	"example.com/hookkit/cmd/internal/testbed"
)

// killableClient begins a turn outside hookgen run, and returns what kills its process.
func killableClient(bed *testbed.Bed, instance string) (kill func()) {
	client := exec.CommandContext(bed.T.Context(), "sleep", "600")
	bed.Must(client.Start())
	bed.With("CLAUDE_PID="+strconv.Itoa(client.Process.Pid)).
		Run(bed.Event("SessionStart"), "hook-recorder", "--instance", instance).Silent()
	return func() {
		bed.Must(client.Process.Kill())
		_ = client.Wait()
	}
}

func TestAKilledClientIsOneEvent(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	kill := killableClient(bed, "w")
	wantEvents(t, bed.Hookgen("events", "--json").Stdout, "status:running")
	kill()
	before := bed.Hookgen("report").Want(0, "interrupted").Stdout
	for range 2 {
		wantEvents(t, bed.Hookgen("events", "--json").Stdout, "status:running outcome:interrupted")
	}
	bed.Hookgen("report").Want(0, before)
	killableClient(bed, "w")
	bed.Hookgen("status", "w").Want(5)
}

func TestAFollowerTellsOfAKilledClient(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	killableClient(bed, "yesterday")()
	kill := killableClient(bed, "w")
	stop := followEvents(bed, "~/seen", "--notify", "cat >> ~/told")
	awaitLines(bed, "~/seen", 3)
	kill()
	awaitLines(bed, "~/told", 1)
	stop()
	wantEvents(t, bed.Read("~/told"), "outcome:interrupted")
}
