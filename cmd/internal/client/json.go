package client

import (
	"strings"

	"github.com/tidwall/gjson"
)

// members are the top level of a payload.
type members map[string]gjson.Result

// membersOf also reads what it can of a payload that is cut off or nests too deep.
func membersOf(payload string) members {
	found := members{}
	gjson.Parse(strings.TrimPrefix(payload, "\uFEFF")).ForEach(func(key, value gjson.Result) bool {
		found[key.Str] = value
		return true
	})
	return found
}

func (m members) has(key string) bool { return m[key].Exists() }

// object returns JSON for keys and their texts. It leaves out empty texts, and is empty when all are.
func object(pairs ...string) string {
	var written []string
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			written = append(written, quote(pairs[i])+":"+quote(pairs[i+1]))
		}
	}
	if written == nil {
		return ""
	}
	return "{" + strings.Join(written, ",") + "}"
}

// withMember returns an object from [object] with one more member, unless that member's JSON is empty.
func withMember(written, key, value string) string {
	if value == "" {
		return written
	} else if written == "" {
		return "{" + quote(key) + ":" + value + "}"
	}
	return strings.TrimSuffix(written, "}") + "," + quote(key) + ":" + value + "}"
}

func quote(text string) string { return string(gjson.AppendJSONString(nil, text)) }
