package undo

import (
	"encoding/json"
	"testing"
)

func TestAnyFileNameSurvivesJSON(t *testing.T) {
	for _, name := range []Text{"plain.go", "caf\xe9", `"quoted"`, "line\nbreak"} {
		var back Text
		data, _ := json.Marshal(name)
		if err := json.Unmarshal(data, &back); err != nil || back != name {
			t.Errorf("%q came back as %q: %v", name, back, err)
		}
	}
}
