package rival

import (
	"testing"

	"example.com/hookkit/hookkit"
)

func TestAMatcherForBashSelectsMonitor(t *testing.T) {
	if !maySelect("Edit, Bash", "Monitor") || maySelect("Bash", "PowerShell") {
		t.Error("Bash must select Monitor, and not PowerShell")
	}
}

func TestOnlyPlainPrintRefusesAsks(t *testing.T) {
	call := Call{Event: &hookkit.Event{Name: hookkit.PermissionRequest, Raw: "{}"}}
	for _, c := range []struct {
		args []string
		want bool
	}{
		{nil, true},
		{[]string{"claude", "-p", "task"}, false},
		{[]string{"claude", "--print", "--permission-prompt-tool=stdio"}, true},
	} {
		if got := call.mayFollowAnAsk(c.args); got != c.want {
			t.Errorf("%q: got %v", c.args, got)
		}
	}
}
