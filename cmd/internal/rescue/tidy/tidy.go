// Package tidy is the archive's housekeeping: it evicts by value, frees the space, and takes over
// what earlier releases stored.
//
// No call pays for it. A hook that finds it due starts its own program again as a short job, as
// git does with gc --auto, and goes on.
package tidy

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"time"

	"example.com/hookkit/cmd/internal/rescue/archive"
	"example.com/hookkit/cmd/internal/rescue/disk"
	"example.com/hookkit/cmd/internal/rescue/store"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/jsonline"
	"example.com/hookkit/hookkit/host/lock"
	"example.com/hookkit/hookkit/host/proc"
)

// A Job is one round of housekeeping.
type Job struct {
	Dir    state.Dir      `json:"dir"`
	Limits archive.Limits `json:"limits"`
	// Need is room that a call is waiting for.
	Need int64 `json:"need"`
	// OnlyFolds means that nothing is evicted, and only the store's journal is folded into its index.
	OnlyFolds bool `json:"only_folds"`
}

// LockFile is held by the job that is running.
const LockFile = "tidy.lock"

const jobFlag = "--tidy"

// JobOf returns the job that evicts from an archive.
func JobOf(a archive.Archive) Job { return Job{Dir: a.Dir, Limits: a.Limits} }

func (j Job) archive() archive.Archive { return archive.Archive{Dir: j.Dir, Limits: j.Limits} }

// sinceLast returns how long ago a job last evicted. A new archive counts as tidy.
func sinceLast(a archive.Archive) time.Duration {
	info, err := disk.Lstat(a.Path(archive.Tidied))
	if err != nil {
		_ = disk.Touch(a.Path(archive.Tidied), time.Now())
		return 0
	}
	return time.Since(time.Unix(0, info.Modified)).Abs()
}

// IsDue reports whether something may have expired, or waits to be migrated.
func IsDue(a archive.Archive) bool { return sinceLast(a) > interval(a) || HasOldFormats(a) }

func interval(a archive.Archive) time.Duration { return min(a.Age/4, 6*time.Hour) }

// StartIfDue starts the job that an archive needs after a saving, if it needs one.
func StartIfDue(a archive.Archive, s *archive.Saving) {
	job, since := JobOf(a), sinceLast(a)
	// Where the last job found nothing to evict, another is of use only when much has changed.
	isFull := s.IsNearlyFull() && (s.HasGrown() || since > 10*time.Minute)
	hasOld := HasOldFormats(a) && (since == 0 || since > time.Hour)
	job.OnlyFolds = !isFull && !hasOld && since <= interval(a)
	if !job.OnlyFolds || s.Store.IsJournalLong() {
		if running, err := holdAtOnce(a); err == nil && running.Close() == nil {
			_, _ = job.start()
		}
	}
}

func holdAtOnce(a archive.Archive) (*os.File, error) {
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	return lock.Hold(ended, a.Path(LockFile))
}

// MakeRoom runs a job for a call that would otherwise go unsaved, and waits until it or the context
// ends. It runs none when one has just been tried, and would find the same.
func MakeRoom(ctx context.Context, a archive.Archive, need int64, hasGrown bool) {
	if !hasGrown && sinceLast(a) < time.Minute && disk.Exists(a.Path(triedFile)) {
		return
	}
	_ = disk.Touch(a.Path(triedFile), time.Now())
	job := JobOf(a)
	job.Need = need
	started, err := job.start()
	if err != nil {
		return
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = started.Wait() // the next saving tells whether there is room
	}()
	select {
	case <-done:
	case <-ctx.Done():
	}
}

// triedFile exists while the last job was one that a call waited for.
const triedFile = "tried"

func (j Job) start() (*exec.Cmd, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	job := exec.Command(program, jobFlag, string(jsonline.Encode(&j)))
	job.Dir, job.Env, job.SysProcAttr = string(j.Dir), append(os.Environ(), proc.Outsider()), disk.Detached()
	return job, job.Start()
}

// Serve runs the job that this process was started for, if it was, and then exits.
func Serve() {
	var job Job
	if len(os.Args) != 3 || os.Args[1] != jobFlag || !jsonline.Decode([]byte(os.Args[2]), &job) {
		return
	}
	// Of several that were started at once, one is enough, unless a call waits for this one.
	patience := time.Duration(0)
	if job.Need > 0 {
		patience = 5 * time.Second
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	err := job.Run(ctx)
	if cancel(); err != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

// Run does the job, once the one that is running has ended. The context limits only that wait.
func (j Job) Run(ctx context.Context) error {
	a := j.archive()
	if HasOldFormats(a) {
		_ = os.MkdirAll(a.Path(), 0o700) // the lock fails if this does
	}
	held, err := lock.Hold(ctx, a.Path(LockFile))
	if err != nil {
		return err
	}
	defer held.Close()
	if !j.OnlyFolds {
		_ = disk.Touch(a.Path(archive.Tidied), time.Now())
		if err = migrate(a); j.Need == 0 {
			_ = os.Remove(a.Path(triedFile))
		}
	}
	objects := store.Open(a.Path(archive.Objects))
	defer objects.Close()
	switch {
	case objects.Used() == 0 && !disk.Exists(a.Path(archive.Objects)):
		return err
	case j.OnlyFolds:
		return objects.Collect(nil)
	}
	return errors.Join(err, sweep(a, objects, j.Need))
}
