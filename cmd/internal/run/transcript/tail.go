package transcript

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// tail returns the end of a transcript, which may begin in the middle of a line.
func tail(path string) []byte {
	const size = 1 << 20
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, _ := io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-size), size))
	return data
}

// lastLine returns the last line since a time that holds needle, looking only near the end.
func lastLine(path, needle string, since time.Time) gjson.Result {
	data := tail(path)
	at := bytes.LastIndex(data, []byte(needle))
	if at < 0 {
		return gjson.Result{}
	}
	text, _, _ := bytes.Cut(data[bytes.LastIndexByte(data[:at], '\n')+1:], []byte("\n"))
	if line := gjson.ParseBytes(text); !line.Get("timestamp").Time().Before(since) {
		return line
	}
	return gjson.Result{}
}

// TurnEndedSince reports whether an interactive client has closed a turn since a time.
func TurnEndedSince(path string, since time.Time) bool {
	return lastLine(path, `"subtype":"turn_duration"`, since).Exists()
}

// LastError returns the API error that a transcript ends in, if it came after a time.
func LastError(path string, since time.Time) (kind, message string, found bool) {
	line := lastLine(path, `"type":"assistant"`, since)
	return line.Get("error").Str, line.Get("message.content.0.text").Str, line.Get("isApiErrorMessage").Bool()
}

// ReachedMaxTurns reports whether --max-turns has ended a turn since a time.
func ReachedMaxTurns(path string, since time.Time) bool {
	return lastLine(path, `"type":"max_turns_reached"`, since).Exists()
}

// Cost returns the dollars that the client counted when it last exited.
func Cost(path string) (dollars float64, found bool) {
	total := lastLine(path, `"type":"cost-state"`, time.Time{}).Get("totalCostUSD")
	return total.Float(), total.Exists()
}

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

// An OpenCall is a tool call that has no result yet.
type OpenCall struct {
	Tool string
	// Subject is its command, path or the like, with any secrets in clear.
	Subject string
	Since   time.Time
}

// CurrentCall returns the call that a session is in. While it waits for subagents, that is the latest of their calls.
func CurrentCall(path string) (OpenCall, bool) {
	call, found := firstOpenCall(path)
	if call.Tool == "Agent" || call.Tool == "Task" {
		for _, file := range withSubagents(path)[1:] {
			if info, err := os.Stat(file); err != nil || info.ModTime().Before(call.Since) {
				continue
			}
			if inner, open := firstOpenCall(file); open && inner.Since.After(call.Since) {
				call = inner
			}
		}
	}
	return call, found
}

// firstOpenCall looks only at the model's latest message, since a killed client leaves calls open for good.
func firstOpenCall(path string) (call OpenCall, found bool) {
	var message string
	var answered []string
	for _, text := range slices.Backward(bytes.Split(tail(path), []byte("\n"))) {
		line := gjson.ParseBytes(text)
		switch line.Get("type").Str {
		case "user":
			results := line.Get(`message.content.#(type=="tool_result")#.tool_use_id`).Array()
			if isPrompt := len(results) == 0 && !line.Get("isMeta").Bool(); isPrompt {
				return call, found
			}
			for _, id := range results {
				answered = append(answered, id.Str)
			}
		case "assistant":
			id := line.Get("message.id").Str
			if message = cmp.Or(message, id); id != message {
				return call, found
			}
			for _, use := range slices.Backward(line.Get(`message.content.#(type=="tool_use")#`).Array()) {
				if !slices.Contains(answered, use.Get("id").Str) {
					subject := use.Get("input.[command,file_path,url,pattern,query,description].0").Str
					call, found = OpenCall{use.Get("name").Str, subject, line.Get("timestamp").Time()}, true
				}
			}
		}
	}
	return call, found
}
