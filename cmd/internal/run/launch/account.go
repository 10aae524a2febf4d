package launch

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/state/atomicfile"
	"example.com/hookkit/hookkit"
)

// An account is the folder in which runs with the same credentials share their pauses.
// Each pause is an empty file that is named after its end, so nobody needs a lock.
type account string

func (j *Job) account() account {
	identity := []string{hookkit.ConfigDir()}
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
