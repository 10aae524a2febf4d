package transcript

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"os"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"example.com/hookkit/cmd/internal/state/versioned"
)

// A Part is the stretch of a session that one run added. A zero time is no limit.
type Part struct {
	Path string    `json:"path"`
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`
}

func (p Part) isAfter(at time.Time) bool  { return at.Before(p.From) }
func (p Part) isBefore(at time.Time) bool { return !p.To.IsZero() && !at.Before(p.To) }

// A Spend is what sessions and their subagents have used. What is not known is nil.
type Spend struct {
	Tokens  *int64   `json:"tokens"`
	CostUSD *float64 `json:"cost_usd"`
}

// A bill is a cost-state line, which the client writes as it exits. It covers the session from its start.
type bill struct {
	tokens  int64
	dollars float64
}

func billOf(line gjson.Result) bill {
	b := bill{dollars: line.Get("totalCostUSD").Float()}
	for _, model := range line.Get("modelUsage").Map() {
		b.tokens += model.Get("inputTokens").Int() + model.Get("outputTokens").Int()
		b.tokens += model.Get("cacheCreationInputTokens").Int()
	}
	return b
}

// readSpend knows the cost only when a bill covers every answer, which is not so while the client is at work or
// after it was killed. Tokens can always be counted.
func readSpend(part Part) Spend {
	var (
		counted          counter
		opening, closing bill
		isBilled         bool
		answered         time.Time // a bill has no time of its own
	)
	for i, path := range withSubagents(part.Path) {
		err := eachLine(path, []string{`"type"`}, func(line gjson.Result) bool {
			switch kind := line.Get("type").Str; {
			case kind == "assistant":
				answered = line.Get("timestamp").Time()
				isWithin := !part.isAfter(answered) && !part.isBefore(answered)
				if isWithin && counted.add(line) && i == 0 {
					isBilled = false
				}
			case kind != "cost-state" || i > 0 || part.isBefore(answered):
			case part.isAfter(answered):
				opening, closing, isBilled = billOf(line), billOf(line), true
			default:
				closing = billOf(line)
				isBilled = closing.dollars > 0 || !line.Get("hasUnknownModelCost").Bool()
			}
			return true
		})
		if err != nil && i == 0 {
			return Spend{}
		}
	}
	if closing.dollars < opening.dollars {
		opening = bill{} // the client has counted anew
	}
	billed := closing.tokens - opening.tokens
	spend := Spend{Tokens: new(max(counted.Tokens, billed))}
	if missesAnswers := closing.tokens > 0 && billed < counted.Tokens; isBilled && !missesAnswers {
		spend.CostUSD = new(closing.dollars - opening.dollars)
	}
	return spend
}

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
	err := eachLine(path, []string{`"message"`}, func(line gjson.Result) bool {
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
	_ = eachLine(path, []string{`"timestamp"`}, func(line gjson.Result) bool {
		first = line.Get("timestamp").Time()
		return first.IsZero()
	})
	return first
}

const cacheVersion = 1

type spendCache struct {
	Version  int                `json:"version"`
	Readings map[string]reading `json:"readings"`
}

// A reading is a part's spend when its files had that size.
type reading struct {
	Size int64 `json:"size"`
	Spend
}

// A Meter tells what sessions have spent. It reads only those that have grown since its cache was written.
type Meter struct {
	path    string
	cache   spendCache
	changed bool
}

// NewMeter loads a cache. One that cannot be read is empty.
func NewMeter(cachePath string) *Meter {
	const mostCached = 50_000
	cache, _ := versioned.Read[spendCache](cachePath, cacheVersion)
	if cache.Version != cacheVersion || cache.Readings == nil || len(cache.Readings) > mostCached {
		cache = spendCache{cacheVersion, map[string]reading{}}
	}
	return &Meter{path: cachePath, cache: cache}
}

// Spend adds parts up. A session that never had a prompt has no transcript, and adds nothing.
func (m *Meter) Spend(parts ...Part) Spend {
	tokens, dollars, isCounted, isBilled := int64(0), 0.0, false, true
	for _, part := range parts {
		spend := m.read(part)
		if spend.Tokens == nil {
			continue
		}
		tokens, isCounted = tokens+*spend.Tokens, true
		if spend.CostUSD != nil {
			dollars += *spend.CostUSD
		} else {
			isBilled = false
		}
	}
	switch {
	case !isCounted:
		return Spend{}
	case !isBilled:
		return Spend{Tokens: &tokens}
	}
	return Spend{&tokens, &dollars}
}

func (m *Meter) read(part Part) Spend {
	if info, err := os.Stat(part.Path); err != nil || !info.Mode().IsRegular() {
		return Spend{}
	}
	key, size := fmt.Sprint(part.From.UnixMilli(), part.To.UnixMilli(), part.Path), Size(part.Path)
	if known, isCached := m.cache.Readings[key]; !isCached || known.Size != size {
		m.cache.Readings[key], m.changed = reading{size, readSpend(part)}, true
	}
	return m.cache.Readings[key].Spend
}

// Save writes the cache if it has changed. Losing it costs only time.
func (m *Meter) Save() {
	if m.changed {
		_ = versioned.Write(m.path, cacheVersion, m.cache)
	}
}
