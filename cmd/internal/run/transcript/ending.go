package transcript

import (
	"bytes"
	"io"
	"os"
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
