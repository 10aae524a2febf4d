package mcp

import "testing"

func TestALookHasNoOtherVerbAndNoOutputFile(t *testing.T) {
	for _, c := range []struct {
		name, arguments string
		onlyLooks       bool
	}{
		{"list_issues", `{"state": "deleted"}`, true},
		{"getFileContents", `{}`, true},
		{"get_or_create_user", `{}`, false},
		{"search_and_replace", `{}`, false},
		{"get_page", `{"params": {"action": "delete"}}`, false},
		{"get_screenshot", `{"save_path": "a.png"}`, false},
		{"click", `{}`, false},
	} {
		if got := New("shop", c.name, c.arguments).OnlyLooks(); got != c.onlyLooks {
			t.Errorf("%s %s: got %t", c.name, c.arguments, got)
		}
	}
}
