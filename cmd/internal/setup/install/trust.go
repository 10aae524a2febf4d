package install

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/setup/jsonedit"
	"example.com/hookkit/hookkit/host/spelling"
	"example.com/hookkit/hookkit/scope"
)

func (s *survey) checkFolder(file scope.File) {
	trust := s.Client.Setup.FolderTrust
	here, _ := os.Getwd()
	waived := slices.ContainsFunc(trust.Waivers, func(waiver client.Switch) bool {
		return s.whereSet(waiver) != ""
	})
	s.trusted = trust.Advice == "" || waived || s.trustsFolder(here)
	needsTrust := file.Scope != "user" || trust.CoversUserHooks
	if s.trusted || !needsTrust {
		return
	}
	folder := cmp.Or(s.Project, here)
	message := fmt.Sprintf("%s is untrusted, so %s skips the hooks in %s there", folder,
		s.Client.Title, file.Path)
	if trust.File == "" {
		message = fmt.Sprintf("%s runs the hooks in %s only if it trusts %s", s.Client.Title,
			file.Path, folder)
	}
	s.report(Obstacle{"trust", message, trust.Advice, trust.File == ""})
}

// trustsFolder goes by the longest folder in the record that covers this one.
func (s *survey) trustsFolder(here string) (trusted bool) {
	trust, longest := s.Client.Setup.FolderTrust, 0
	record := s.lookUp(cmp.Or(os.Getenv(trust.FileVariable), s.path(trust.File)), trust.Key)
	record.ForEach(func(key, value gjson.Result) bool {
		name, level := value.Str, trust.Trusted
		if record.IsObject() {
			name, level = key.Str, value.Get(cmp.Or(trust.LevelKey, "@this")).Str
		}
		folder := name
		if level != "" && level == trust.ParentTrusted {
			folder, level = filepath.Dir(folder), trust.Trusted
		}
		way, err := filepath.Rel(spelling.Real(folder), spelling.Real(here))
		isBelow := err == nil && filepath.IsLocal(way)
		isOwn := way == "." || spelling.Real(folder) == spelling.Real(s.Project)
		if covers := isOwn || trust.CoversSubfolders; isBelow && covers && len(name) > longest {
			trusted, longest = level == trust.Trusted, len(name)
		}
		return true
	})
	return trusted
}

func (s *survey) checkReviewed(file scope.File, entry Entry) {
	trust := s.Client.Setup.HookTrust
	if trust.File == "" {
		return
	}
	event := strings.ToLower(regexp.MustCompile(`\B[A-Z]`).ReplaceAllString(entry.Event, "_$0"))
	var record gjson.Result
	for key, value := range s.lookUp(s.path(trust.File), trust.Key).ForEach {
		path, isThere := strings.CutSuffix(key.Str,
			fmt.Sprintf(":%s:%d:%d", event, entry.Group, entry.Index))
		if isThere && spelling.Real(path) == spelling.Real(file.Path) {
			record = value
		}
	}
	var state string
	switch hash := record.Get("trusted_hash").Str; {
	case record.Get("enabled").Type == gjson.False:
		state = "is switched off"
	case hash == "":
		state = "is untrusted"
	case hash != hashOf(event, entry):
		state = "was modified after it was trusted"
	default:
		return
	}
	program := entry.Handler.Program()
	message := fmt.Sprintf("%s in %s %s, so %s skips it", program, file.Path, state, s.Client.Title)
	s.report(Obstacle{"trust", message, trust.Advice, program != handlers.Guard})
}

// hashOf hashes a hook with its defaults filled in, as compact JSON with sorted keys.
func hashOf(event string, entry Entry) string {
	handler := map[string]any{"async": false, "timeout": 600} // passed through
	for key, value := range jsonedit.Decode[map[string]any](entry.Node) {
		if key != "args" && value != nil {
			handler[key] = value
		}
	}
	text := jsonedit.Compact(struct {
		Event   string           `json:"event_name"`
		Hooks   []map[string]any `json:"hooks"`
		Matcher string           `json:"matcher,omitempty"`
	}{event, []map[string]any{handler}, entry.Matcher})
	return fmt.Sprintf("sha256:%x", sha256.Sum256(text))
}
