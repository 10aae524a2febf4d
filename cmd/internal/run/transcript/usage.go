package transcript

import (
	"cmp"
	"hash/maphash"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Usage is what a session has used.
type Usage struct {
	// Turns counts prompts, and Messages the model's answers.
	Turns    int `json:"turns"`
	Messages int `json:"messages"`
	// Tokens is the sum of input, output and cache creation.
	Tokens        int64 `json:"tokens"`
	Input         int64 `json:"input_tokens"`
	Output        int64 `json:"output_tokens"`
	CacheCreation int64 `json:"cache_creation_input_tokens"`
	CacheRead     int64 `json:"cache_read_input_tokens"`
}

// ReadUsage counts each message once, though every block of one is a line that repeats its usage.
func ReadUsage(path string) (Usage, error) {
	var u Usage
	seed, outputOf := maphash.MakeSeed(), map[uint64]int32{}
	err := eachLine(path, `"message"`, func(line gjson.Result) bool {
		switch message := line.Get("message"); line.Get("type").Str {
		case "user":
			if isPrompt(line, message.Get("content")) {
				u.Turns++
			}
		case "assistant":
			usage := message.Get("usage")
			if !usage.Exists() || message.Get("model").Str == "<synthetic>" {
				break
			}
			id := maphash.String(seed, cmp.Or(message.Get("id").Str, line.Raw))
			counted, seen := outputOf[id]
			// A later line of a message may have the fuller output count.
			outputOf[id] = max(counted, int32(usage.Get("output_tokens").Int()))
			if u.Output += int64(outputOf[id] - counted); !seen {
				u.Messages++
				u.Input += usage.Get("input_tokens").Int()
				u.CacheCreation += usage.Get("cache_creation_input_tokens").Int()
				u.CacheRead += usage.Get("cache_read_input_tokens").Int()
			}
		}
		return true
	})
	u.Tokens = u.Input + u.Output + u.CacheCreation
	return u, err
}

func isPrompt(line, content gjson.Result) bool {
	isLocal := strings.HasPrefix(content.Str, "<command-name>") || strings.HasPrefix(content.Str, "<local-command")
	return !isLocal && !line.Get("isMeta").Bool() && !line.Get("isCompactSummary").Bool() && content.Get("0.type").Str != "tool_result"
}

// Began returns a transcript's first timestamp, or the zero time.
func Began(path string) (first time.Time) {
	_ = eachLine(path, `"timestamp"`, func(line gjson.Result) bool {
		first = line.Get("timestamp").Time()
		return first.IsZero()
	})
	return first
}
