package jsonedit

import (
	"testing"

	"github.com/tailscale/hujson"
)

func TestAnAdditionLooksLikeItsNeighbours(t *testing.T) {
	for before, want := range map[string]string{
		"":                                   "{\n  \"a\": {\n    \"b\": [\n      1\n    ]\n  }\n}\n",
		`{"x":0}`:                            `{"x":0,"a":{"b":[1]}}`,
		"{\n\t\"a\": {\"b\": [0]}\n} // end": "{\n\t\"a\": {\"b\": [0, 1]}\n} // end",
		"\uFEFF{\r\n \"a\": null\r\n}":       "\uFEFF{\r\n \"a\": {\r\n  \"b\": [\r\n   1\r\n  ]\r\n }\r\n}",
	} {
		got, err := Edit([]byte(before), func(root *hujson.Value) {
			Overlay(root, []byte(`{"a": {"b": [1]}}`))
		})
		if string(got) != want || err != nil {
			t.Errorf("%q became %q, want %q: %v", before, got, want, err)
		}
	}
}

func TestARemovalKeepsComments(t *testing.T) {
	for before, want := range map[string]string{
		"[1, 2]":                    "[2]",
		"[2, 1]":                    "[2]",
		"[ 1 ]":                     "[]",
		"[\n  // why\n  1,\n  2\n]": "[\n  // why\n  2\n]",
	} {
		got, err := Edit([]byte(before), func(root *hujson.Value) {
			RemoveItems(root, func(item *hujson.Value) bool { return Decode[int](item) == 1 })
		})
		if string(got) != want || err != nil {
			t.Errorf("%q became %q, want %q: %v", before, got, want, err)
		}
	}
}

func TestAWithdrawalKeepsLaterChanges(t *testing.T) {
	before, _ := Parse([]byte(`{"on":false,"list":[1]}`))
	after, _ := Parse([]byte(`{"on":true,"list":[1,2],"new":{"a/b":1,"c":[3]}}`))
	for now, want := range map[string]string{
		`{"on":true,"list":[1,2],"new":{"a/b":1,"c":[3]}}`:       `{"on":false,"list":[1]}`,
		`{"on":true,"list":[2,9],"new":{"a/b":5,"c":[3]},"x":1}`: `{"on":false,"list":[9],"new":{"a/b":5},"x":1}`,
		`{"list":"odd"}`: `{"list":"odd"}`,
	} {
		got, err := Edit([]byte(now), func(root *hujson.Value) { Withdraw(root, before, after) })
		if string(got) != want || err != nil {
			t.Errorf("%s became %s, want %s: %v", now, got, want, err)
		}
	}
}
