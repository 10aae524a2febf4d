package tool

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"example.com/hookkit/rules/internal/word"
)

var updateSecrets = flag.Bool("update-secrets", false, "rewrite package redact's table")

func TestSecretsTable(t *testing.T) {
	const table = "../../../cmd/internal/history/redact/programs.tsv"
	var lines []string
	for tool := range WithSecrets() {
		kind := "plain"
		if tool.Wraps != nil {
			kind = "wraps"
		}
		for name := range strings.FieldsSeq(tool.Names) {
			lines = append(lines, fmt.Sprintf("%s\t%s\t%s\t%s\n", name, tool.Secrets, valueLetters(tool), kind))
		}
	}
	slices.Sort(lines)
	want := "# Generated from Tool.Secrets by go generate. DO NOT EDIT.\n" + strings.Join(lines, "")
	if *updateSecrets {
		if err := os.WriteFile(table, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(table); string(got) != want {
		t.Errorf("%s is out of date (%v); run go generate ./cmd/internal/history/redact", table, err)
	}
}

// valueLetters returns the short options that take a value which is no secret.
func valueLetters(tool *Tool) string {
	var letters []byte
	for entry := range strings.FieldsSeq(tool.Options + " " + tool.Opaque) {
		names := strings.TrimRight(entry, "=?")
		for name := range strings.SplitSeq(names, "|") {
			if names != entry && len(name) == len("-x") && !word.Listed(tool.Secrets, name+"=") {
				letters = append(letters, name[1])
			}
		}
	}
	slices.Sort(letters)
	return string(slices.Compact(letters))
}

func TestPasswordFamilyRepeatsNoDescription(t *testing.T) {
	for _, tool := range passwordFamily.tools {
		for name := range strings.FieldsSeq(tool.Names) {
			if word.Listed(lookUp(families, name).Names, name) {
				t.Errorf("%s has a description, which is the place for its Secrets", name)
			}
		}
	}
}
