package launch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/hookkit/host/proc"
)

// stopWithin covers the client's time to end, --reap's, and a busy machine.
const stopWithin = 6 * killAfter

// ErrNotRunning means that there was nothing to stop.
var ErrNotRunning = errors.New("no live run of hookgen run has this name")

// Stoppable returns the names of the runs that [Stop] would end, but for one that this process is part of.
func Stoppable(dir state.Dir) ([]string, error) {
	states, err := session.All(dir)
	above := proc.Ancestors(os.Getpid())
	var names []string
	for _, s := range states {
		isOwn := slices.ContainsFunc(above, func(info proc.Info) bool { return info.ID == s.Run.Launcher })
		if IsRunning(s) && !isOwn {
			names = append(names, s.Outcome.Instance)
		}
	}
	return names, err
}

// IsRunning reports whether there is a run for [Stop] to end.
func IsRunning(s session.State) bool {
	return s.Run.ID != "" && !s.Run.Closed && (lives(s.Run.Launcher) || lives(s.Client))
}

func lives(id proc.ID) bool { return id.PID > 0 && !id.Dead() }

// Stop ends an instance's run, and returns once its outcome is stored.
func Stop(log session.Log) error {
	current, err := log.Read()
	if err != nil {
		return err
	}
	if !IsRunning(current) {
		return ErrNotRunning
	}
	record := recordOf(log, current.Run)
	if !lives(current.Run.Launcher) {
		return record.stopOrphan(current.Client)
	}
	// The file gives the reason, and the signal wakes the launcher whatever it is doing.
	err = errors.Join(os.MkdirAll(record.Dir, 0o700), os.WriteFile(record.stopPath(), nil, 0o600))
	if closing := errors.Is(err, os.ErrNotExist); err != nil && !closing {
		return err
	}
	_ = current.Run.Launcher.Signal(syscall.SIGTERM) // without it, the launcher still finds the file
	if !ends(current.Run.Launcher, stopWithin) {
		return fmt.Errorf("it was told to stop, and is still there after %v", stopWithin)
	}
	return os.RemoveAll(record.stopPath())
}

// stopOrphan ends a client whose launcher was killed, and closes the record in its place.
func (r *Record) stopOrphan(client proc.ID) error {
	for _, signal := range []os.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		if err := client.Signal(signal); errors.Is(err, errors.ErrUnsupported) {
			continue // as on Windows
		} else if err != nil && !errors.Is(err, os.ErrProcessDone) {
			return err
		}
		if ends(client, killAfter) {
			return r.Close(stopped(r.view().Outcome), "")
		}
	}
	return fmt.Errorf("process %d outlives SIGKILL", client.PID)
}

func ends(id proc.ID, within time.Duration) bool {
	for start := time.Now(); !id.Dead() && time.Since(start) < within; {
		time.Sleep(session.PollInterval)
	}
	return id.Dead()
}

func (r *Record) stopPath() string { return filepath.Join(r.Dir, "stop") }

func (r *Record) toldToStop() bool {
	_, err := os.Stat(r.stopPath())
	return err == nil
}

func stopped(last outcome.Outcome) outcome.Outcome {
	return cutShort(last, outcome.Interrupted, outcome.Stopped, "hookgen stop ended the run.")
}
