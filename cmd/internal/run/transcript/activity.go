package transcript

import (
	"os"
	"slices"
	"strings"
	"time"
)

// withSubagents returns a session's transcript and those of its subagents.
func withSubagents(path string) []string {
	folder, isTranscript := strings.CutSuffix(path, ".jsonl")
	if !isTranscript {
		return []string{path}
	}
	subagents, _ := Find(folder)
	return append([]string{path}, subagents...)
}

// Size returns how many bytes a session and its subagents have written.
func Size(path string) (size int64) {
	for _, file := range withSubagents(path) {
		if info, err := os.Stat(file); err == nil {
			size += info.Size()
		}
	}
	return size
}

// HasResult reports whether a recent tool call of a session or its subagents has been answered.
func HasResult(path, call string) bool {
	return slices.ContainsFunc(withSubagents(path), func(file string) bool {
		return lastLine(file, `"tool_use_id":"`+call+`"`, time.Time{}).Exists()
	})
}
