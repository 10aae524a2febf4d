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

// A counter counts each message once, though every block of one is a line that repeats its usage.
type counter struct {
	Usage
	seed     maphash.Seed
	outputOf map[uint64]int32
}

// add reports whether an assistant's line is part of a model's answer.
func (c *counter) add(line gjson.Result) bool {
	message := line.Get("message")
	usage := message.Get("usage")
	if !usage.Exists() || message.Get("model").Str == "<synthetic>" {
		return false
	}
	if c.outputOf == nil {
		c.seed, c.outputOf = maphash.MakeSeed(), map[uint64]int32{}
	}
	id := maphash.String(c.seed, cmp.Or(message.Get("id").Str, line.Raw))
	counted, seen := c.outputOf[id]
	// A later line of a message may have the fuller output count.
	c.outputOf[id] = max(counted, int32(usage.Get("output_tokens").Int()))
	if c.Output += int64(c.outputOf[id] - counted); !seen {
		c.Messages++
		c.Input += usage.Get("input_tokens").Int()
		c.CacheCreation += usage.Get("cache_creation_input_tokens").Int()
		c.CacheRead += usage.Get("cache_read_input_tokens").Int()
	}
	c.Tokens = c.Input + c.Output + c.CacheCreation
	return true
}

// ReadUsage returns what one transcript holds, without its subagents.
func ReadUsage(path string) (Usage, error) {
	var counted counter
	err := eachLine(path, `"message"`, func(line gjson.Result) bool {
		switch kind := line.Get("type").Str; {
		case kind == "user" && isPrompt(line, line.Get("message.content")):
			counted.Turns++
		case kind == "assistant":
			counted.add(line)
		}
		return true
	})
	return counted.Usage, err
}

func isPrompt(line, content gjson.Result) bool {
	isLocal := strings.HasPrefix(content.Str, "<command-name>") || strings.HasPrefix(content.Str, "<local-command")
	isClients := line.Get("isMeta").Bool() || line.Get("isCompactSummary").Bool()
	return !isLocal && !isClients && content.Get("0.type").Str != "tool_result"
}

// Began returns a transcript's first timestamp, or the zero time.
func Began(path string) (first time.Time) {
	_ = eachLine(path, `"timestamp"`, func(line gjson.Result) bool {
		first = line.Get("timestamp").Time()
		return first.IsZero()
	})
	return first
}
