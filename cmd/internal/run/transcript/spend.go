package transcript

import (
	"time"

	"github.com/tidwall/gjson"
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
		err := eachLine(path, `"type"`, func(line gjson.Result) bool {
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
