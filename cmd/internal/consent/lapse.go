package consent

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/rules"
)

// Lapse returns a notice when an edit has ended the trust in a project's policy and something is withheld, or "".
func Lapse(dir state.Dir, policy *rules.Policy) string {
	if len(policy.Withheld()) == 0 {
		return ""
	}
	file := policy.ProjectPolicy()
	if trusted, _ := os.ReadDir(filepath.Dir(trustPath(dir, file))); len(trusted) == 0 {
		return ""
	}
	return "The project's Hookkit policy has changed since it was trusted, " +
		"so it only tightens until you run " + dir.Hookgen("trust") + ": " + file.Path
}

// UntoldLapse returns the notice of [Lapse] once in a session, whichever hook asks first.
func UntoldLapse(dir state.Dir, policy *rules.Policy, session string) string {
	notice := Lapse(dir, policy)
	if notice == "" {
		return ""
	}
	_ = os.MkdirAll(dir.Path("told"), 0o700)
	if err := os.Mkdir(dir.Path("told", fileKey(session+"\x00"+notice)), 0o700); errors.Is(err, fs.ErrExist) {
		return ""
	}
	return notice
}
