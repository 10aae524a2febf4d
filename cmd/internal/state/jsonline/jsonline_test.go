package jsonline_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"example.com/hookkit/cmd/internal/history/journal"
	"example.com/hookkit/cmd/internal/run/outcome"
	"example.com/hookkit/cmd/internal/run/session"
	"example.com/hookkit/cmd/internal/state/jsonline"
)

// fill sets most fields.
func fill(random *rand.Rand, value reflect.Value) {
	texts := []string{"", "plain", "a,", "\"\\\n\x00\x1b", "é\u2028😀</"}
	switch {
	case random.IntN(5) == 0, !value.CanSet():
	case value.Type() == reflect.TypeFor[time.Time]():
		value.Set(reflect.ValueOf(time.Unix(0, random.Int64()).UTC()))
	case value.Kind() == reflect.String:
		value.SetString(texts[random.IntN(len(texts))])
	case value.CanInt():
		value.SetInt(random.Int64N(2000) - 1000)
	case value.Kind() == reflect.Bool:
		value.SetBool(true)
	case value.Kind() == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(random, value.Elem())
	case value.Type() == reflect.TypeFor[json.RawMessage]():
		value.SetBytes([]byte(`{"passes":[1.5]}`))
	case value.Kind() == reflect.Slice:
		length := random.IntN(3)
		value.Set(reflect.MakeSlice(value.Type(), length, length))
		for i := range length {
			fill(random, value.Index(i))
		}
	default:
		for i := range value.NumField() {
			fill(random, value.Field(i))
		}
	}
}

func TestEveryRecordReadsBackTheSame(t *testing.T) {
	type records struct {
		Record journal.Record `json:"record"`
		Event  session.Event  `json:"event"`
		State  session.State  `json:"state"`
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		var written, read, decoded records
		fill(random, reflect.ValueOf(&written).Elem())
		line := jsonline.Encode(&written)
		err := json.Unmarshal(line, &read)
		if err != nil || !reflect.DeepEqual(written, read) || bytes.Contains(line, []byte("\n")) {
			t.Fatalf("%s\nreads back as %+v, %v", line, read, err)
		}
		torn := line[:random.IntN(len(line))]
		if !jsonline.Decode(line, &decoded) || !reflect.DeepEqual(written, decoded) || jsonline.Decode(torn, &decoded) {
			t.Fatalf("%s\ndecodes as %+v, or a torn part of it decodes", line, decoded)
		}
	}
}

func TestOtherFieldTypesAreStoredToo(t *testing.T) {
	type record struct {
		Cost    float64           `json:"cost"`
		Took    time.Duration     `json:"took"`
		Size    uint64            `json:"size"`
		Labels  map[string]string `json:"labels"`
		Pair    [2]int            `json:"pair"`
		Gaps    []*int            `json:"gaps"`
		Plain   string
		Done    chan int `json:"done"`
		Skipped string   `json:"-"`
		private string
	}
	want := record{
		Cost: 0.25, Took: time.Hour, Size: 1 << 63, Labels: map[string]string{"a": "b\n"}, Pair: [2]int{1, 2},
		Gaps: []*int{nil, new(3)}, Plain: "untagged",
	}
	written := want
	written.Done, written.Skipped, written.private = make(chan int), "x", "x"
	var read record
	if line := jsonline.Encode(&written); !jsonline.Decode(line, &read) || !reflect.DeepEqual(read, want) {
		t.Errorf("%s\ndecodes as %+v", line, read)
	}
	if !jsonline.Decode([]byte(`{"": "x", "private": "x", "cost": "x"}`), &read) || !reflect.DeepEqual(read, want) {
		t.Errorf("members that fit no field changed the record to %+v", read)
	}
}

func TestAnOutcomeIsWrittenAsEncodingJSONWould(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		var written outcome.Outcome
		fill(random, reflect.ValueOf(&written).Elem())
		want, _ := json.Marshal(written)
		if got := jsonline.EncodeForOthers(&written); !bytes.Equal(got, want) {
			t.Fatalf("got  %s\nwant %s", got, want)
		}
	}
}
