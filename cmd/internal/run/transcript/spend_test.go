package transcript

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestSpend(t *testing.T) {
	answer := func(second int) string {
		const line = `{"type":"assistant","timestamp":%q,"message":{"id":"m%d","usage":{"input_tokens":100}}}`
		return fmt.Sprintf(line+"\n",
			time.Unix(int64(second), 0).Format(time.RFC3339), second)
	}
	bill := func(tokens int) string {
		return fmt.Sprintf(`{"type":"cost-state","totalCostUSD":%d,"modelUsage":{"m":{"inputTokens":%d}}}`+"\n",
			tokens/100, tokens)
	}
	resumed, split := answer(1)+bill(100)+answer(5)+answer(6)+bill(300), time.Unix(4, 0)
	for name, test := range map[string]struct {
		main, subagent string
		part           Part
		want           string
	}{
		"billed":            {main: answer(1) + bill(300), subagent: answer(2), want: `{"tokens":300,"cost_usd":3}`},
		"killed":            {main: answer(1), subagent: answer(2), want: `{"tokens":200,"cost_usd":null}`},
		"killed after bill": {main: answer(1) + bill(100) + answer(2), want: `{"tokens":200,"cost_usd":null}`},
		"subagent unbilled": {main: answer(1) + bill(100), subagent: answer(2), want: `{"tokens":200,"cost_usd":null}`},
		"before a resume":   {main: resumed, part: Part{To: split}, want: `{"tokens":100,"cost_usd":1}`},
		"after a resume":    {main: resumed, part: Part{From: split}, want: `{"tokens":200,"cost_usd":2}`},
		"resumed after kill": {
			main: answer(1) + answer(5) + bill(100), part: Part{From: split}, want: `{"tokens":100,"cost_usd":1}`,
		},
	} {
		dir := t.TempDir()
		test.part.Path = filepath.Join(dir, "s.jsonl")
		files := map[string]string{
			test.part.Path: test.main, filepath.Join(dir, "s/subagents/agent-a.jsonl"): test.subagent,
		}
		for path, text := range files {
			if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
				t.Fatal("cannot write", path)
			}
		}
		if got, _ := json.Marshal(NewMeter("").Spend(test.part)); string(got) != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}
