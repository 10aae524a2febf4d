package registration

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/hookkit"
	"example.com/hookkit/hookkit/userfile"
)

// An Obstacle keeps registered hooks from running, until a person removes it.
type Obstacle struct {
	Check, Message, Fix string
	// Harmless is set when the guard may run all the same.
	Harmless bool
}

// A survey collects the obstacles at a site.
type survey struct {
	Site
	trusted bool
	found   []Obstacle
}

func (s *survey) report(obstacle Obstacle) {
	if !slices.Contains(s.found, obstacle) {
		s.found = append(s.found, obstacle)
	}
}

// Obstacles returns what keeps the hooks in a file with this content from running here.
func (s Site) Obstacles(file hookkit.SettingsFile, data []byte) []Obstacle {
	v, setup := survey{Site: s}, s.Client.Setup
	if setup.RefusesBOM && bytes.HasPrefix(data, []byte(ByteOrderMark)) {
		message := fmt.Sprintf("%s cannot read %s, which starts with a byte order mark", s.Client.Title, file.Path)
		v.report(Obstacle{Check: "settings", Message: message, Fix: "save it as UTF-8 without one"})
	}
	v.checkFolder(file)
	for _, off := range setup.OffSwitches {
		if where := v.whereSet(off); where != "" {
			message := fmt.Sprintf("%s = %s in %s turns every hook off", off.Key, off.Value, where)
			v.report(Obstacle{Check: "settings", Message: message, Fix: "remove it there"})
		}
	}
	root, _ := handlers.Parse(data)
	for _, entry := range s.Entries(root) {
		v.checkDisabled(entry)
		v.checkReviewed(file, entry)
	}
	return v.found
}

// lookUp returns what a JSON or TOML file holds at a dotted key.
func (s *survey) lookUp(path, key string) gjson.Result {
	data, err := userfile.Read(path, handlers.MaxSettingsBytes)
	if data = userfile.UTF8(data); errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.TrimSpace(data)) == 0 {
		return gjson.Result{}
	}
	if err == nil {
		data, err = asJSON(path, data)
	}
	if err != nil {
		s.report(Obstacle{Check: "settings", Message: fmt.Sprintf("%s cannot be read: %v", path, err), Fix: "mend it"})
		return gjson.Result{}
	}
	return gjson.GetBytes(data, cmp.Or(key, "@this"))
}

func asJSON(path string, data []byte) ([]byte, error) {
	if filepath.Ext(path) != ".toml" {
		root, err := handlers.Parse(data)
		root.Standardize()
		return root.Pack(), err
	}
	var table map[string]any // passed through
	err := toml.Unmarshal(data, &table)
	if mistake, hasPlace := errors.AsType[*toml.DecodeError](err); hasPlace {
		line, _ := mistake.Position()
		return nil, fmt.Errorf("line %d: %w", line, err)
	} else if err != nil {
		return nil, err
	}
	return json.Marshal(table)
}

// whereSet returns the place that sets a switch, or "". A project that is not yet trusted cannot take one back.
func (s *survey) whereSet(sw client.Switch) (where string) {
	if sw.Files == nil && os.Getenv(sw.Key) == sw.Value {
		return "the environment"
	}
	for _, file := range sw.Files {
		switch value := s.lookUp(s.path(file), sw.Key); {
		case value.String() == sw.Value:
			where = s.path(file)
		case value.Exists() && (s.trusted || strings.HasPrefix(file, "{home}")):
			where = ""
		}
	}
	return where
}

func (s *survey) checkFolder(file hookkit.SettingsFile) {
	trust := s.Client.Setup.FolderTrust
	here, _ := os.Getwd()
	waived := slices.ContainsFunc(trust.Waivers, func(waiver client.Switch) bool { return s.whereSet(waiver) != "" })
	s.trusted = trust.Advice == "" || waived || s.trustsFolder(here)
	if s.trusted || file.Scope == "user" && !trust.CoversUserHooks {
		return
	}
	folder := cmp.Or(s.Project, here)
	message := fmt.Sprintf("%s is untrusted, so %s skips the hooks in %s there", folder, s.Client.Title, file.Path)
	if trust.File == "" {
		message = fmt.Sprintf("%s runs the hooks in %s only if it trusts %s", s.Client.Title, file.Path, folder)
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
		way, err := filepath.Rel(resolved(folder), resolved(here))
		isBelow := err == nil && filepath.IsLocal(way)
		covers := isBelow && (trust.CoversSubfolders || way == "." || resolved(folder) == resolved(s.Project))
		if covers && len(name) > longest {
			trusted, longest = level == trust.Trusted, len(name)
		}
		return true
	})
	return trusted
}

func resolved(path string) string {
	target, _ := filepath.EvalSymlinks(path)
	return cmp.Or(target, path)
}

func (s *survey) checkDisabled(entry Entry) {
	list, program := s.Client.Setup.DisabledHooks, entry.Handler.Program()
	name := cmp.Or(handlers.Decode[string](entry.Node.Find("/name")), entry.Handler.Command)
	for _, file := range list.Files {
		if slices.ContainsFunc(s.lookUp(s.path(file), list.Key).Array(), func(r gjson.Result) bool { return r.Str == name }) {
			message := fmt.Sprintf("%s in %s switches %s off", list.Key, s.path(file), program)
			s.report(Obstacle{"settings", message, "remove it there", program != handlers.Guard})
		}
	}
}

func (s *survey) checkReviewed(file hookkit.SettingsFile, entry Entry) {
	trust := s.Client.Setup.HookTrust
	if trust.File == "" {
		return
	}
	event := strings.ToLower(regexp.MustCompile(`\B[A-Z]`).ReplaceAllString(entry.Event, "_$0"))
	var record gjson.Result
	for key, value := range s.lookUp(s.path(trust.File), trust.Key).ForEach {
		path, isThere := strings.CutSuffix(key.Str, fmt.Sprintf(":%s:%d:%d", event, entry.Group, entry.Index))
		if isThere && resolved(path) == resolved(file.Path) {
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
	for key, value := range handlers.Decode[map[string]any](entry.Node) {
		if key != "args" && value != nil {
			handler[key] = value
		}
	}
	text := compact(struct {
		Event   string           `json:"event_name"`
		Hooks   []map[string]any `json:"hooks"`
		Matcher string           `json:"matcher,omitempty"`
	}{event, []map[string]any{handler}, entry.Matcher})
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text)))
}
