package store

import (
	"fmt"
	"os"

	"example.com/hookkit/cmd/internal/state"
)

// The seal says how a sound store looked when hookgen last closed it. Checking every page
// is slow, so that is done only after another program's write, a failure or a crash.
const sealName = "hookkit.seal"

func fingerprint(dir state.Dir) string {
	info, err := os.Stat(dir.Path(fileName))
	if err != nil {
		return "missing"
	}
	return fmt.Sprintln(version, info.Size(), info.ModTime().UnixNano())
}

// seal drops a failure, which costs only a check.
func seal(dir state.Dir) { _ = os.WriteFile(dir.Path(sealName), []byte(fingerprint(dir)), 0o600) }

// breakSeal reports whether the store is as it was left.
func breakSeal(dir state.Dir) bool {
	if info, err := os.Lstat(dir.Path(sealName)); err != nil || !info.Mode().IsRegular() {
		_ = os.Remove(dir.Path(sealName))
		return false
	}
	sealed, _ := os.ReadFile(dir.Path(sealName))
	return os.Remove(dir.Path(sealName)) == nil && string(sealed) == fingerprint(dir)
}
