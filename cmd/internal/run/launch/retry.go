package launch

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/state/atomicfile"
	"example.com/hookkit/hookkit/scope"
)

// ContinuePrompt is short, since every one stays in the session's history.
const ContinuePrompt = "Continue from where you left off."

// Retries say how a run goes on after a server error or a rate limit.
type Retries struct {
	Most int
	// Delay is the first pause, and MaxWait the longest.
	Delay, MaxWait time.Duration
}

// backOff returns the pause after so many earlier retries.
func (r Retries) backOff(retried int) time.Duration {
	const doublesUpTo = 15 * time.Minute
	delay := r.Delay
	for ; retried > 0 && delay < doublesUpTo; retried-- {
		delay = min(2*delay, doublesUpTo)
	}
	return min(delay, r.MaxWait)
}

// A turn is an attempt that has yet to start. The first has no prompt of its own.
type turn struct {
	prompt string
	at     time.Time
}

// nextTurn returns nil when the latest outcome stands.
func (j *Job) nextTurn() *turn {
	last := j.last
	if last.Status == outcome.RateLimited {
		j.warnOf(j.account().pauseUntil(last.ResetsAt))
	}
	switch {
	case last.SessionID == "" || j.Record.signalled:
		return nil
	case last.Status == outcome.Unverified && j.amended < j.Verifier.Retries:
		j.amended++
		j.Warn(fmt.Sprintf("%s: handing the output back to the agent (%d of %d)",
			last.Status, j.amended, j.Verifier.Retries))
		return &turn{
			prompt: "Your work did not pass its check. Fix the cause, and leave the check as it is.\n\n" + last.Message,
		}
	case !last.Status.Transient() || last.Reason != "" || j.retried >= j.Retries.Most:
		return nil
	case time.Until(last.ResetsAt) > j.Retries.MaxWait:
		j.Warn(fmt.Sprintf("not trying again: the limit resets at %s, which is beyond --max-wait %v",
			clock(last.ResetsAt), j.Retries.MaxWait))
		return nil
	}
	at := later(time.Now().Add(j.Retries.backOff(j.retried)), last.ResetsAt)
	if last.Status == outcome.RateLimited {
		j.warnOf(j.account().pauseUntil(at))
	}
	j.retried++
	j.Warn(fmt.Sprintf("%s: trying again at %s (%d of %d)", last.Status, clock(at), j.retried, j.Retries.Most))
	return &turn{ContinuePrompt, at}
}

// pause waits for a turn's time, and for the account's, which another run may put off meanwhile.
// It returns false if the run has ended instead.
func (j *Job) pause(next turn) bool {
	for announced, cause := j.last.Attempts == 0, j.last.Status; ; announced = true {
		if j.Retries.Most > 0 {
			if shared := j.account().pausedUntil(j.Retries.MaxWait); shared.After(next.at) {
				j.Warn("this account is rate limited: waiting until " + clock(shared))
				next.at, announced, cause = shared, false, outcome.RateLimited
			}
		}
		if !announced {
			j.announce(later(next.at, time.Now()), cause)
		}
		// A short nap follows the wall clock across a suspend, and sees a signal that is already there.
		nap, cancel := context.WithTimeout(context.Background(),
			min(max(time.Until(next.at), time.Millisecond), time.Second))
		due := !time.Now().Before(next.at)
		goesOn := j.await(nap.Done(), "waiting for its next attempt")
		cancel()
		if due || !goesOn {
			return goesOn
		}
	}
}

func (j *Job) announce(at time.Time, cause outcome.Status) {
	pending := restate(j.last, outcome.Running, fmt.Sprintf("Attempt %d starts at %s.", j.last.Attempts+1, clock(at)))
	j.Record.Run.Withheld = append(j.withheld(), outcome.NotStarted)
	j.warnOf(j.Record.relaunch(pending, cause, j.OutcomeFile))
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func clock(at time.Time) string { return at.Local().Format(time.DateTime) }

// An account is the folder in which runs with the same credentials share their pauses.
// Each pause is an empty file that is named after its end, so nobody needs a lock.
type account string

func (j *Job) account() account {
	identity := []string{scope.ConfigDir(scope.OS{})}
	for _, name := range []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"} {
		identity = append(identity, os.Getenv(name))
	}
	sum := sha256.Sum256([]byte(strings.Join(identity, "\x00")))
	return account(j.Record.Log.Dir.Path("pauses", fmt.Sprintf("%.8x", sum)))
}

func (a account) pauseUntil(end time.Time) error {
	if !end.After(time.Now()) {
		return nil
	}
	return atomicfile.Write(filepath.Join(string(a), strconv.FormatInt(end.UnixMilli(), 10)), nil)
}

// pausedUntil returns the end of the last pause that ends within maxWait, or the zero time.
// A longer one may have been lifted, or be another model's, and an attempt finds that out.
func (a account) pausedUntil(maxWait time.Duration) (until time.Time) {
	entries, _ := os.ReadDir(string(a))
	for _, entry := range entries {
		milliseconds, err := strconv.ParseInt(entry.Name(), 10, 64)
		switch end := time.UnixMilli(milliseconds); {
		case err != nil:
		case time.Until(end) <= 0:
			_ = os.Remove(filepath.Join(string(a), entry.Name()))
		case time.Until(end) <= maxWait:
			until = later(until, end)
		}
	}
	return until
}
