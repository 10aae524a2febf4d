package session

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"example.com/hookkit/hookkit"
)

// DefaultName names the Claude Code process behind a payload, such as shop-4711.
func DefaultName(payload *hookkit.Event) string {
	suffix := cmp.Or(payload.SessionID[:min(8, len(payload.SessionID))], "unknown")
	if pid := ClientPID(); pid > 0 {
		suffix = strconv.Itoa(pid)
	}
	// The payload's cwd follows the agent around, so it cannot name anything.
	return Name(cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), "claude"), suffix)
}

// Name makes a readable name of a directory and a suffix.
func Name(dir, suffix string) string {
	const longest = 32
	base := []rune(strings.Join(strings.Fields(strings.Trim(filepath.Base(dir), "./-")), "-"))
	return cmp.Or(string(base[:min(len(base), longest)]), "claude") + "-" + suffix
}

// fileName keeps any name, slashes and dots included, to one safe file name.
func fileName(instance string) string {
	const longest = 160
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
	var name []byte
	for i, c := range []byte(instance) {
		if wouldHide := c == '.' && i == 0; strings.IndexByte(safe, c) >= 0 && !wouldHide {
			name = append(name, c)
		} else {
			name = fmt.Appendf(name, "%%%02X", c)
		}
	}
	if len(name) > longest {
		return string(name[:longest]) + digest(instance)
	}
	return string(name)
}
