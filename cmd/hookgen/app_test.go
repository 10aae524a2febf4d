package main

import (
	"strings"
	"testing"
)

func TestFlagsMayFollowArguments(t *testing.T) {
	for given, want := range map[string]string{
		"wait w1 --timeout 2h w2 --json":   "wait --timeout 2h --json -- w1 w2",
		"env check base.json --json":       "env check --json -- base.json",
		"run --reap claude --json":         "run --reap -- claude --json",
		"answer w1 A --text mine --json B": "answer --json -- w1 A --text=mine B",
		"explain -- --json":                "explain -- --json",
		"undo ID --help":                   "undo --help",
	} {
		if got := strings.Join(flagsFirst(newApp(), strings.Fields("hookgen "+given))[1:], " "); got != want {
			t.Errorf("%s: got %s, want %s", given, got, want)
		}
	}
}
