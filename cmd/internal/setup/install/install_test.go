package install

import (
	"slices"
	"testing"

	"github.com/tailscale/hujson"

	"example.com/hookkit/cmd/internal/client"
	"example.com/hookkit/cmd/internal/setup/handlers"
	"example.com/hookkit/cmd/internal/setup/jsonedit"
)

func TestRemovingTheHooksRestoresEveryByte(t *testing.T) {
	template, err := handlers.Template("default")
	if err != nil {
		t.Fatal(err)
	}
	for _, before := range []string{
		`{"model":"opus"}`,
		"\uFEFF{\r\n\t\"model\": \"opus\"\r\n}\r\n",
		"{\n  \"permissions\": {\"deny\": [\"Bash(pkill:*)\"]}\n}\n",
	} {
		added := jsonedit.Compact(template)
		installed, _ := jsonedit.Edit([]byte(before), func(root *hujson.Value) { jsonedit.Overlay(root, added) })
		if read := handlers.Read(installed); !read.Registers(handlers.Guard) {
			t.Errorf("%q became %q, without the guard", before, installed)
		}
		after, err := Site{Client: &client.Claude}.strip(installed, receipt{Original: []byte(before), Installed: installed})
		if err != nil || string(after) != before {
			t.Errorf("%q came back as %q: %v", before, after, err)
		}
	}
}

func TestAFlagIsRemovedWithItsValue(t *testing.T) {
	for _, args := range [][]string{{"--role", "a", "--roles"}, {"--role=a", "--roles"}, {"--roles", "--role"}} {
		if got := without("--role", slices.Clone(args)); !slices.Equal(got, []string{"--roles"}) {
			t.Errorf("%q became %q", args, got)
		}
	}
}
