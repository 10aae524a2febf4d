//go:build linux || darwin

package proc

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"
)

func sleeper(t *testing.T, env ...string) ID {
	t.Helper()
	child := exec.Command("sleep", "60")
	child.Env = append([]string{}, env...)
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = child.Process.Kill(), child.Wait() })
	return Identify(child.Process.Pid)
}

func TestSignalSparesALaterProcessWithThePID(t *testing.T) {
	earlier := ID{PID: sleeper(t).PID, Start: "1"}
	if err := earlier.Signal(syscall.SIGKILL); !errors.Is(err, os.ErrProcessDone) {
		t.Errorf("got %v", err)
	}
}

func TestEndGoesByTheWholeMark(t *testing.T) {
	family := Family{Mark: "RUN=" + t.TempDir()}
	member, neighbour := sleeper(t, family.Mark), sleeper(t, family.Mark+"2")
	for !carries(member.PID, family.Mark) && !member.Dead() {
		time.Sleep(time.Millisecond)
	}
	if ended := family.End(time.Minute); len(ended) != 1 || !member.Dead() || neighbour.Dead() {
		t.Errorf("ended %v, want only %v", ended, member)
	}
}
