package rules

import (
	"slices"
	"testing"

	"example.com/hookkit/hookkit"
	"example.com/hookkit/rules/internal/machine/machinetest"
)

func mcpCall(name, input string) *hookkit.Event {
	return &hookkit.Event{CWD: machinetest.Project, Tool: hookkit.Tool{Name: "mcp__server__" + name, Input: input}}
}

func TestOnlyAnMCPToolThatPlainlyReadsGoesWithoutACheckpoint(t *testing.T) {
	for name, want := range map[string]bool{
		"list_projects": false, "getIssue": false, "issue_read": false, "search-code": false,
		"find_and_replace": true, "get_or_create_page": true, "check_out": true, "format": true,
	} {
		if v := passed(t, testPolicy(), mcpCall(name, "{}")); (len(v.Checkpoints) > 0) != want {
			t.Errorf("%s: checkpoints %v", name, v.Checkpoints)
		}
	}
}

func TestABlockNamesTheMCPTool(t *testing.T) {
	for event, want := range map[*hookkit.Event]string{
		mcpCall("delete_project", "{}"):               "mcp__server__delete_project",
		mcpCall("run", `{"command": "ls; rm -rf ~"}`): "mcp__server__run: rm -rf ~",
	} {
		if v, err := testPolicy().Guard(event); err != nil || v.Part != want {
			t.Errorf("got %q, %v, want %q", v.Part, err, want)
		}
	}
}

func TestRequestsAreRecorded(t *testing.T) {
	type request struct {
		method   string
		loopback bool
	}
	for command, want := range map[string][]request{
		"curl localhost:3000/a example.invalid": {{"GET", true}, {"GET", false}},
		"curl -I http://[::1]/":                 {{"HEAD", true}},
		"curl -d a=b 127.0.0.1":                 {{"POST", true}},
		`curl -X "$M" "localhost:$PORT"`:        {{"", false}},
		"wget --post-data a=b shop.test":        {{"POST", false}},
		"http :3000/a q==1 Accept:text/plain":   {{"GET", true}},
		"http :3000/a n:=1":                     {{"POST", true}},
		"gh api user":                           {{"GET", false}},
	} {
		script, err := testPolicy().analyze(bash(command), true)
		if err != nil {
			t.Fatal(err)
		}
		var got []request
		for _, r := range script.Use(script.Commands[0]).Effects().Requests {
			got = append(got, request{r.Method, r.Loopback})
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", command, got, want)
		}
	}
}
