package tidy

import (
	"fmt"
	"strings"
	"testing"
)

func FuzzOldTree(f *testing.F) {
	f.Add("d\t2147484141\t0\t0\t0\t\t\".\"\t\"\"\n", "notes.txt", int64(6))
	f.Add("f\t420\t6\t1\t0\tbfa655111293037a5564088d1a9bbca4cbcf446b\t\"a\"\t\"\"\n", "a\tb\n\xff", int64(1<<40))
	f.Fuzz(func(t *testing.T, text, path string, size int64) {
		// A tree is read whole or not at all.
		lines := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
		if entries := parseOldTree(text); entries != nil && len(entries) != lines {
			t.Errorf("%q has %d entries", text, len(entries))
		}
		line := fmt.Sprintf("x\t420\t%d\t0\t0\t\t%q\t\"\"\n", size, path)
		if entries := parseOldTree(line); len(entries) != 1 || entries[0].path != path || entries[0].Size != size {
			t.Errorf("%q is read as %+v", line, entries)
		}
	})
}
