package install

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/setup/jsonedit"
	"example.com/hookkit/hookkit/scope"
	"example.com/hookkit/hookkit/toml"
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
func (s Site) Obstacles(file scope.File, data []byte) []Obstacle {
	v, setup := survey{Site: s}, s.Client.Setup
	if setup.RefusesBOM && bytes.HasPrefix(data, []byte(jsonedit.ByteOrderMark)) {
		message := fmt.Sprintf("%s cannot read %s, which starts with a byte order mark",
			s.Client.Title, file.Path)
		v.report(Obstacle{Check: "settings", Message: message, Fix: "save it as UTF-8 without one"})
	}
	v.checkFolder(file)
	v.checkSwitches()
	root, _ := jsonedit.Parse(data)
	for _, entry := range s.Entries(root) {
		v.checkDisabled(entry)
		v.checkReviewed(file, entry)
	}
	return v.found
}

func (s *survey) checkSwitches() {
	turnsOff := func(key, value, where string) {
		message := fmt.Sprintf("%s = %s in %s turns every hook off", key, value, where)
		s.report(Obstacle{Check: "settings", Message: message, Fix: "remove it there"})
	}
	for _, name := range s.Client.OffVariables() {
		if value := os.Getenv(name); handlers.IsOn(value) {
			turnsOff(name, value, "the environment")
		}
	}
	for _, off := range s.Client.Setup.OffSwitches {
		if where := s.whereSet(off); where != "" {
			turnsOff(off.Key, off.Value, where)
		}
	}
}

// lookUp returns what a JSON or TOML file holds at a dotted key.
func (s *survey) lookUp(path, key string) gjson.Result {
	data, err := userfile.Read(path, handlers.MaxSettingsBytes)
	data = userfile.UTF8(data)
	isBlank := err == nil && len(bytes.TrimSpace(data)) == 0
	if isBlank || errors.Is(err, fs.ErrNotExist) {
		return gjson.Result{}
	}
	if err == nil {
		data, err = asJSON(path, data)
	}
	if err != nil {
		s.report(Obstacle{Check: "settings",
			Message: fmt.Sprintf("%s cannot be read: %v", path, err), Fix: "mend it"})
		return gjson.Result{}
	}
	return gjson.GetBytes(data, cmp.Or(key, "@this"))
}

func asJSON(path string, data []byte) ([]byte, error) {
	if filepath.Ext(path) != ".toml" {
		root, err := jsonedit.Parse(data)
		root.Standardize()
		return root.Pack(), err
	}
	root, err := toml.ParseStrict(data)
	return root.JSON(), err
}

// whereSet returns the place that sets a switch, or "". A project that is not yet trusted cannot
// take one back.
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

func (s *survey) checkDisabled(entry Entry) {
	list, program := s.Client.Setup.DisabledHooks, entry.Handler.Program()
	name := cmp.Or(jsonedit.Decode[string](entry.Node.Find("/name")), entry.Handler.Command)
	for _, file := range list.Files {
		disabled := s.lookUp(s.path(file), list.Key).Array()
		if slices.ContainsFunc(disabled, func(r gjson.Result) bool { return r.Str == name }) {
			message := fmt.Sprintf("%s in %s switches %s off", list.Key, s.path(file), program)
			s.report(Obstacle{"settings", message, "remove it there", program != handlers.Guard})
		}
	}
}
