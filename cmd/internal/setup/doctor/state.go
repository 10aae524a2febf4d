package doctor

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"example.com/hookkit/cmd/internal/history/store"
	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/shell"
	"example.com/hookkit/cmd/internal/state/versioned"
	"example.com/hookkit/cmd/internal/terminal"
)

func (e *Exam) checkState() {
	const fix = "make it a folder that only you can write (mode 700), or set XDG_STATE_HOME"
	dir := e.Dir.Path()
	info, err := os.Stat(dir)
	// The first hook makes what is missing.
	for errors.Is(err, fs.ErrNotExist) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		info, err = os.Stat(dir)
	}
	if err == nil {
		err = tryWriting(dir)
	}
	switch {
	case err != nil:
		e.report(Failure, "state",
			fmt.Sprintf("nothing can be recorded or rescued in %s: %v", e.Dir, err), fix)
		return
	case dir == e.Dir.Path() && info.Mode().Perm()&0o077 != 0 &&
		!shell.Local().IsWindows(): // which has no modes
		e.report(Warning, "state", fmt.Sprintf("others can look into %s", e.Dir), fix)
	default:
		e.report(OK, "state", fmt.Sprintf("%s is writable", e.Dir), "")
	}
	if err := store.Verify(e.Dir); errors.As(err, new(versioned.NewerError)) {
		e.report(Failure, "store", err.Error(), "install the newer Hookkit again")
	} else if err != nil {
		e.report(Warning, "store", err.Error(),
			"run hookgen log, which sets it aside and starts a new one")
	}
	e.checkArchive()
	if last := e.lastFired(); last.IsZero() {
		e.report(Warning, "activity", "no hook has fired yet",
			"start a new session, and run hookgen doctor again")
	} else {
		e.report(OK, "activity", "a hook last fired "+terminal.Age(time.Since(last))+" ago", "")
	}
}

// checkArchive reads back all that undo rests on.
func (e *Exam) checkArchive() {
	a := archive.Archive{Dir: e.Dir}
	if !disk.Exists(a.Path(archive.Objects)) {
		return
	}
	saving, err := a.Join()
	var read, damaged int
	if err == nil {
		defer saving.Close()
		read, damaged, err = a.Check(saving.Store, true)
	}
	switch {
	case err != nil:
		e.report(Failure, "undo", err.Error(), "make "+a.Path()+" readable and writable")
	case damaged > 0:
		e.report(Warning, "undo", fmt.Sprintf("%d of %d saved pieces are damaged", damaged, read),
			"check the disk; the next checkpoint saves again the files that still exist")
	default:
		e.report(OK, "undo", fmt.Sprintf("all %d saved pieces are whole", read), "")
	}
}

func tryWriting(dir string) error {
	file, err := os.CreateTemp(dir, ".hookkit-doctor-")
	if err != nil {
		return err
	}
	_, err = file.WriteString("test")
	return errors.Join(err, file.Close(), os.Remove(file.Name()))
}

func (e *Exam) lastFired() (last time.Time) {
	states, _ := session.All(e.Dir)
	for _, state := range states {
		if state.Outcome.Event != "" && state.UpdatedAt.After(last) {
			last = state.UpdatedAt
		}
	}
	return last
}
