package main

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"time"

	"example.com/hookkit/cmd/internal/run/transcript"
	"example.com/hookkit/hookkit"
)

// eachPastCall visits each tool call once, in the transcripts under paths or else in all of Claude Code's.
func eachPastCall(paths []string, visit func(file, project string, event *hookkit.Event)) (files int, err error) {
	if len(paths) == 0 {
		paths = []string{transcript.Root()}
	}
	found, err := transcript.Find(paths...)
	if err != nil {
		return 0, usage(err)
	}
	type callID struct {
		use   string
		input uint32
	}
	seen, calls, lastReport := map[callID]bool{}, 0, time.Now()
	for i, file := range found {
		project := "" // where the session started
		err := transcript.ToolCalls(file, func(event *hookkit.Event) {
			// A resumed session repeats its earlier calls.
			id := callID{event.Tool.UseID, crc32.ChecksumIEEE([]byte(event.Tool.Input))}
			if id.use == "" || !seen[id] {
				seen[id], project = true, cmp.Or(project, event.CWD)
				calls++
				visit(file, project, event)
			}
			if time.Since(lastReport) > time.Second {
				lastReport = time.Now()
				warn(fmt.Sprintf("transcript %d of %d, %d calls so far", i+1, len(found), calls))
			}
		})
		if err != nil {
			return 0, usage(err)
		}
	}
	return len(found), nil
}
