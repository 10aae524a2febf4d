package rules_test

import (
	"testing"

	"example.com/hookkit/rules"
)

func TestAdditionKeepsTheFile(t *testing.T) {
	allow, except := rules.Addition{Rule: "A"}, rules.Addition{Rule: "db.*", Command: "x"}
	for _, c := range []struct {
		addition      rules.Addition
		before, after string
	}{
		{allow, "# allow = []", "# allow = []\n\n[arbiter]\nallow = [\n  \"A\",\n]\n"},
		{allow, "[arbiter]\nallow = ['B'] # c\n", "[arbiter]\nallow = [\"A\", 'B'] # c\n"},
		{allow, "arbiter.allow = [ # c\r\n]\r\n", "arbiter.allow = [ # c\r\n  \"A\",\r\n]\r\n"},
		{allow, "arbiter.mode = 'safe'\n", "arbiter.allow = [\n  \"A\",\n]\narbiter.mode = 'safe'\n"},
		{allow, "arbiter = {}\n", "arbiter = {allow = [\"A\"]}\n"},
		{except, "[guard]\nexcept = []\n", "[guard]\nexcept = [{ rule = \"db.*\", command = \"x\" }]\n"},
		{except, "[guard]\n", "[guard]\n\n[[guard.except]]\nrule = \"db.*\"\ncommand = \"x\"\n"},
		{allow, "[arbiter", ""},
		{allow, "\xff\xfe#\x00", ""},
	} {
		got, err := c.addition.Apply("p", []byte(c.before))
		if string(got) != c.after || (err != nil) != (c.after == "") {
			t.Errorf("%q became %q, %v", c.before, got, err)
		}
	}
}
