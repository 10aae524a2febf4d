// Package secret is the one judge of what is a secret, and the one masker. It knows a secret by
// its value ([Known]), by its shape, or by its name, and it knows the files that hold some.
//
// [Known.Mask] is for what an agent reads, where code must stay as it is. [Redact] is for what is
// stored, where a wrong guess costs little. Both take time linear in the text. There are no regular
// expressions here, because compiling them costs more than a whole hook.
//
// The package is exported so that rules and cmd can share it. Its API is not promised.
package secret

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/hookkit/hookkit/host/wordlist"
)

const (
	maskEnd = " is set but hidden by Hookkit]"
	// MaskRule blocks a write of a mask. Where it is off, nothing is masked.
	MaskRule = "secrets.mask"
	// MaskTrial is a command that it blocks.
	MaskTrial = "store-setting 'API_KEY=[API_KEY" + maskEnd + "'"
)

// Mask returns text with a mask in the place of each secret, and the names of those secrets.
// Every line keeps its number.
func (k Known) Mask(text string) (masked string, names []string) {
	secrets := merged(append(k.find(text), find(text, false)...))
	if len(secrets) == 0 {
		return text, nil
	}
	var out strings.Builder
	done := 0
	for _, secret := range secrets {
		out.WriteString(text[done:secret.start] + "[" + secret.name + maskEnd)
		out.WriteString(strings.Repeat("\n", strings.Count(text[secret.start:secret.end], "\n")))
		done, names = secret.end, append(names, secret.name)
	}
	out.WriteString(text[done:])
	return out.String(), names
}

// merged sorts spans, and joins those that overlap.
func merged(spans []span) (joined []span) {
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	for _, next := range spans {
		if last := len(joined) - 1; last >= 0 && next.start < joined[last].end {
			joined[last].end = max(joined[last].end, next.end)
		} else {
			joined = append(joined, next)
		}
	}
	return joined
}

// MaskJSON is [Known.Mask] for each string in a valid document. The rest keeps its bytes.
func (k Known) MaskJSON(document string) (masked string, names []string) {
	var out strings.Builder
	key, done := "", 0
	at := lengthBefore(document, `"`)
	for ; at < len(document); at += lengthBefore(document[at:], `"`) {
		text, start := gjson.Parse(document[at:]), at
		at += len(text.Raw)
		if strings.HasPrefix(strings.TrimLeft(document[at:], " \t\r\n"), ":") {
			key = text.Str
			continue
		}
		if hidden, found := k.maskMember(key, text.Str); found != nil {
			out.WriteString(document[done:start])
			out.Write(gjson.AppendJSONString(nil, hidden))
			done, names = at, append(names, found...)
		}
		key = ""
	}
	if names == nil {
		return document, nil
	}
	return out.String() + document[done:], names
}

func (k Known) maskMember(key, text string) (string, []string) {
	const shortestMedia = 4096
	switch {
	case key == "filePath", wordlist.Has("base64 data blob", key) && len(text) > shortestMedia &&
		!strings.Contains(text, " "):
		return text, nil
	case !strings.Contains(text, "\n") && isSecretValue(key, text, quoted):
		return "[" + key + maskEnd, []string{key}
	}
	return k.Mask(text)
}

// MaskIn returns a mask that a text holds, or "". One that stands as a value, after a key or alone,
// comes first.
func MaskIn(text string) (mask string, isValue bool) {
	// A search that starts with a rare letter is several times as fast as one that starts with a space.
	if !strings.Contains(text, maskEnd[strings.LastIndexByte(maskEnd, ' ')+1:]) {
		return "", false
	}
	for part := range strings.SplitAfterSeq(text, maskEnd) {
		if open := strings.LastIndexByte(part, '['); open >= 0 && strings.HasSuffix(part, maskEnd) {
			mask = part[open:]
			lead := strings.TrimRight(part[:open], ` "'\`)
			if lead == "" || strings.ContainsAny(lead[len(lead)-1:], "=:>/,\n") {
				return mask, true
			}
		}
	}
	return mask, false
}
