package toml

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	library "github.com/pelletier/go-toml/v2"
)

func TestTheTreeHoldsWhatTheLibraryDecodes(t *testing.T) {
	const text = "a.b = 0x1_F\nc = [1_0.5, -2e3, true, 'x', {d = []}]\r\n[e.f]\ng = \"\\u00e9\"\n" +
		"[[h]]\ni = +1\n[[h]]\n[h.j]\nk = '''\nl'''\n[e]\nm = {}"
	var decoded, want, got map[string]any // only compared
	root, err := ParseStrict([]byte(text))
	if err != nil || library.Unmarshal([]byte(text), &decoded) != nil {
		t.Fatal(err)
	}
	encoded, _ := json.Marshal(decoded)
	_, _ = json.Unmarshal(encoded, &want), json.Unmarshal(root.JSON(), &got)
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %s, want %s", root.JSON(), encoded)
	}
}

func TestAMistakeCostsOnlyItsLine(t *testing.T) {
	for _, c := range []struct{ text, kept, says string }{
		{"a = 1\nb = ?\nc = 2", `{"a":1,"c":2}`, "line 2: invalid TOML"},
		{"a = 1\n\na = 2", `{"a":1}`, `line 3: "a" is defined twice`},
		{"a = 1\na.b = 2", `{"a":1}`, `line 2: "b" cannot be a key of "a"`},
		{"a\x00=\x001\x00", `{}`, "save the file as UTF-8"},
		{"a = " + strings.Repeat("[", 30_000), `{}`, "over 20,000 brackets"},
	} {
		root, err := ParseStrict([]byte(c.text))
		if string(root.JSON()) != c.kept || err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%.20q: kept %s, and said %v", c.text, root.JSON(), err)
		}
	}
}

func TestANodeKnowsItsLines(t *testing.T) {
	const first, second = "[t.a]\nx = 1\ny = 2\n", "[t.b]\nz = [\n 3,\n]\n"
	root, _, _ := Parse([]byte(first + second))
	a, b := root.Child("t").Child("a"), root.Child("t").Child("b")
	for n, want := range map[*Node]string{a: first, b: second, a.Child("x"): "x = 1\n"} {
		if got := (first + second)[n.From:n.To]; got != want {
			t.Errorf("%s is %q, want %q", n.Key, got, want)
		}
	}
}
