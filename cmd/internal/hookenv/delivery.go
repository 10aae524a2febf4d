package hookenv

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/state/appendlog"
	"example.com/hookkit/hookkit"
)

// deliveries is the state's folder for telling one call that arrives twice from two calls.
const deliveries = "deliveries"

// NameCall gives another client's tool call an id, which is the same for each entry that the call arrives through.
// Every entry still judges the call; the id only keeps it from being counted, or from needing allow-once, twice.
func (f *Flags) NameCall(event *hookkit.Event) {
	if f.other == nil || event.SessionID == TrialSession {
		return
	}
	now := strconv.FormatInt(time.Now().UnixNano(), 10)
	if !f.other.Protocol.Borrows {
		event.Tool.UseID = cmp.Or(event.Tool.UseID, now)
		return
	}
	call := digest(event.SessionID, event.CWD, event.Tool.Name, cmp.Or(event.Tool.Command, event.Tool.Input))
	path, own := f.Dir().Path(deliveries, call), now+" "+digest(Entry(event))
	var lines [][]byte
	if _, err := appendlog.Append(path, []byte(own)); err == nil {
		lines, _ = appendlog.Read(path)
	}
	event.Tool.UseID = call + "-" + cmp.Or(firstDelivery(lines, own), now)
}

// Entry tells this hook's registration from the others that get the same call.
func Entry(event *hookkit.Event) string {
	return strings.Join(os.Args, "\x00") + "\x00" + gjson.Get(event.Raw, "hook_event_name").Str
}

// firstDelivery returns when the call on the own line first arrived, or "". Each line is a time and an entry.
// A call is a new one when an entry gets it again, or when the hooks of the last one must have ended.
func firstDelivery(lines [][]byte, own string) string {
	const longestGap = 2 * Watchdog
	var first string
	var entries []string
	var last time.Time
	for _, line := range lines {
		stamp, entry, _ := strings.Cut(string(line), " ")
		nanoseconds, _ := strconv.ParseInt(stamp, 10, 64)
		at := time.Unix(0, nanoseconds)
		if slices.Contains(entries, entry) || at.Sub(last).Abs() > longestGap {
			first, entries = stamp, nil
		}
		if entries, last = append(entries, entry), at; string(line) == own {
			return first
		}
	}
	return ""
}

// IsEcho reports whether another entry has already done something for this call. In doubt, it has not.
func (f *Flags) IsEcho(event *hookkit.Event, deed ...string) bool {
	if f.other == nil || !f.other.Protocol.Borrows || event.Name != hookkit.PreToolUse {
		return false
	}
	mark := f.Dir().Path(deliveries, digest(event.Tool.UseID, fmt.Sprint(deed)))
	file, err := os.OpenFile(mark, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		_ = file.Close()
	}
	return errors.Is(err, fs.ErrExist)
}

// digest only makes names. A hash from crypto would add its initialisation to every run of the recorder.
func digest(parts ...string) string {
	hash := fnv.New128a()
	_, _ = hash.Write([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(hash.Sum(nil))
}
