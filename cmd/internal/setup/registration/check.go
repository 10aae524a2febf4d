package registration

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"

	"example.com/hookkit/cmd/internal/client"
)

// ByteOrderMark starts a file that some Windows editors have saved.
const ByteOrderMark = "\uFEFF"

// Check refuses a hooks file that the client would not load, or in which an edit could go to the wrong place.
func (s Site) Check(path string, data []byte) error {
	text := bytes.TrimPrefix(data, []byte(ByteOrderMark))
	if s.Client.Setup.Form == client.Script || len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return fmt.Errorf("%s is not UTF-8, which %s needs; save it as UTF-8", path, s.Client.Title)
	}
	root, err := hujson.Parse(append(bytes.Clone(text), '\n'))
	if err != nil {
		return fmt.Errorf("%s: invalid JSON: %s", path, strings.TrimPrefix(err.Error(), "hujson: "))
	}
	strict := text
	if s.Client.Setup.ReadsComments {
		strict = withoutComments(root)
	}
	if syntax, isBad := errors.AsType[*json.SyntaxError](json.Unmarshal(strict, new(json.RawMessage))); isBad {
		line := 1 + bytes.Count(strict[:syntax.Offset], []byte("\n"))
		return fmt.Errorf("%s: line %d: %s cannot read a comment or a trailing comma here", path, line, s.Client.Title)
	}
	if err := cmp.Or(checkObject(&root, "the file"), checkObject(root.Find("/hooks"), `"hooks"`)); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, event := range s.Client.Setup.Events() {
		if list := root.Find("/hooks/" + event); list != nil && list.Value.Kind() != '[' && list.Value.Kind() != 'n' {
			return fmt.Errorf("%s: hooks.%s is not a list", path, event)
		}
	}
	return nil
}

// withoutComments blanks the comments in root. It keeps the lines, and unlike Standardize the trailing commas.
func withoutComments(root hujson.Value) []byte {
	blank := func(extra hujson.Extra) {
		for i, c := range extra {
			if c != '\n' {
				extra[i] = ' '
			}
		}
	}
	for node := range root.All() {
		blank(node.BeforeExtra)
		blank(node.AfterExtra)
		switch container := node.Value.(type) {
		case *hujson.Object:
			blank(container.AfterExtra)
		case *hujson.Array:
			blank(container.AfterExtra)
		}
	}
	return root.Pack()
}

func checkObject(node *hujson.Value, what string) error {
	if node == nil {
		return nil
	}
	object, isObject := node.Value.(*hujson.Object)
	if !isObject {
		return fmt.Errorf("%s is not a JSON object", what)
	}
	seen := map[string]bool{}
	for _, member := range object.Members {
		name := member.Name.Value.(hujson.Literal).String()
		if seen[name] {
			return fmt.Errorf("%q stands twice; join them", name)
		}
		seen[name] = true
	}
	return nil
}
