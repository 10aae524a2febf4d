package consent

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/jsonline"
	"example.com/hookkit/cmd/internal/state/versioned"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/hookkit/userfile"
)

// OnceLasts is how long a person's allow-once waits to be used.
const OnceLasts = 15 * time.Minute

const (
	onceVersion = 1
	codeLength  = 8
	maxShown    = 16 << 10
	usedMark    = ".used-"
)

// A Once is a blocked call that a person may let through.
type Once struct {
	Version int    `json:"version"`
	Code    string `json:"code"`
	// Digest identifies the exact call, since Command has its secrets hidden.
	Digest  string    `json:"digest"`
	Command string    `json:"command"`
	CWD     string    `json:"cwd"`
	Rule    string    `json:"rule"`
	Until   time.Time `json:"until,omitzero"`
}

func digest(event *hookkit.Event) string {
	call := cmp.Or(event.Tool.ShellCommand(), event.Tool.Name+"\x00"+cmp.Or(event.Tool.Source(), event.Tool.Input))
	sum := sha256.Sum256([]byte(event.CWD + "\x00" + call))
	return hex.EncodeToString(sum[:])
}

// OnceCode returns the code under which a call is offered.
func OnceCode(event *hookkit.Event) string { return digest(event)[:codeLength] }

func offerPath(dir state.Dir, code string) string   { return dir.Path("offered", code+".json") }
func allowedPath(dir state.Dir, code string) string { return dir.Path("allowed", code+".json") }

// OfferOnce remembers a blocked call, and returns the code for it.
func OfferOnce(dir state.Dir, event *hookkit.Event, rule string) (string, error) {
	once := Once{Version: onceVersion, Digest: digest(event), CWD: event.CWD, Rule: rule}
	once.Code = once.Digest[:codeLength]
	path := offerPath(dir, once.Code)
	var known Once
	stored, _ := userfile.Read(path, 1<<20)
	if jsonline.Decode(stored, &known) && known.Version <= onceVersion && known.Digest == once.Digest {
		return once.Code, nil
	}
	once.Command = secret.Redact(cmp.Or(event.Tool.Source(), event.Tool.Name+" "+event.Tool.Input), maxShown)
	return once.Code, versioned.WriteEncoded(path, onceVersion, jsonline.EncodeForOthers(&once))
}

func readOnce(path string) (Once, error) { return versioned.Read[Once](path, onceVersion) }

// AllowOnce lets the call behind a code through, one time.
func AllowOnce(dir state.Dir, code string) (Once, error) {
	code = strings.ToLower(strings.TrimSpace(code))
	if _, err := hex.DecodeString(code); err != nil || len(code) != codeLength {
		return Once{}, fmt.Errorf("%q is not a code; a block's last line gives one of %d characters", code, codeLength)
	}
	once, err := readOnce(offerPath(dir, code))
	if errors.Is(err, fs.ErrNotExist) {
		return once, fmt.Errorf("no block in %s has the code %s", dir, code)
	} else if err != nil {
		return once, err
	}
	once.Until = time.Now().Add(OnceLasts).UTC().Truncate(time.Second)
	return once, versioned.Write(allowedPath(dir, code), onceVersion, once)
}

// UseOnce reports whether a person has let this call through, and uses that up.
//
// Of two racing calls, only one can rename the file. The new name says for which
// call and by which guard, since a guard that is registered twice must pass twice.
func UseOnce(dir state.Dir, event *hookkit.Event, guard string) bool {
	want := digest(event)
	path := allowedPath(dir, want[:codeLength])
	forThisCall := path + usedMark + fileKey(event.Tool.UseID) + "-"
	used := forThisCall + fileKey(guard)
	if os.Rename(path, used) != nil {
		earlier := withPrefix(forThisCall)
		if len(earlier) == 0 || event.Tool.UseID == "" || earlier[0] == used {
			return false
		}
		used = earlier[0]
	}
	return allows(used, want)
}

// FollowOnce reports whether this is the call for which the guard uses up an allow-once.
//
// On PreToolUse the guard runs alongside, so it may not have done so yet. A
// permission request comes after the guard and has no id: the first one takes the record away.
func FollowOnce(dir state.Dir, event *hookkit.Event) bool {
	want := digest(event)
	path := allowedPath(dir, want[:codeLength])
	besideGuard, prefix := event.Name == hookkit.PreToolUse, path+usedMark
	if besideGuard {
		if allows(path, want) {
			return true
		}
		prefix += fileKey(event.Tool.UseID) + "-"
	}
	return slices.ContainsFunc(withPrefix(prefix), func(used string) bool {
		return allows(used, want) && (besideGuard || os.Remove(used) == nil)
	})
}

func allows(path, digest string) bool {
	once, err := readOnce(path)
	return err == nil && once.Digest == digest && time.Now().Before(once.Until)
}

func withPrefix(prefix string) (paths []string) {
	entries, _ := os.ReadDir(filepath.Dir(prefix))
	for _, entry := range entries {
		if path := filepath.Join(filepath.Dir(prefix), entry.Name()); strings.HasPrefix(path, prefix) {
			paths = append(paths, path)
		}
	}
	return paths
}
