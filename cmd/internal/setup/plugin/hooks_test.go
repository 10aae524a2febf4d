package plugin

import "testing"

func TestAnOlderClientLosesOnlyTheEventsThatItLacks(t *testing.T) {
	common, newer, err := hooks()
	if err != nil {
		t.Fatal(err)
	}
	if common.HasNewEvents() || common.Hooks["PreToolUse"] == nil || !newer.HasNewEvents() {
		t.Errorf("for every client: %v\nfor a current one: %v", common.Hooks, newer.Hooks)
	}
	for event := range newer.Hooks {
		if common.Hooks[event] != nil {
			t.Errorf("%s would fire twice", event)
		}
	}
}
