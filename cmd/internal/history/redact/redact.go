// Package redact hides the secrets in text that is stored or passed on. It reads text, not shell,
// so it also finds a command in quotes, in JSON or in prose. Its time is linear in the text's length.
// It uses no regular expressions, because compiling them costs more than a whole hook.
package redact

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	hidden = "[REDACTED]"
	// margin lets a secret that straddles the limit be recognised.
	margin = 1024
)

// A span is a range of bytes.
type span struct{ start, end int }

// Text returns at most limit bytes of text, with its secrets hidden.
func Text(text string, limit int) string {
	var out strings.Builder
	done := 0
	for _, secret := range secretsIn(text, limit) {
		if secret.start >= limit {
			break
		}
		if secret.start >= done {
			out.WriteString(text[done:secret.start])
			out.WriteString(hidden)
		}
		done = max(done, secret.end)
	}
	end := max(done, characterStart(text, limit))
	out.WriteString(text[done:end])
	if end == len(text) && out.Len() <= limit {
		return out.String()
	}
	return out.String()[:characterStart(out.String(), limit)] + "…"
}

// About is [Text] for a text that may quote a command's secrets without what gave them away.
func About(command, text string, limit int) string {
	const most, shortest = 16, 4
	if text == "" {
		return ""
	}
	secrets := secretsIn(command, limit)
	var pairs []string
	for _, secret := range secrets[:min(len(secrets), most)] {
		if secret.end-secret.start >= shortest {
			pairs = append(pairs, command[secret.start:secret.end], hidden)
		}
	}
	if pairs != nil {
		text = strings.NewReplacer(pairs...).Replace(text[:min(len(text), limit+margin)])
	}
	return Text(text, limit)
}

// secretsIn returns the secrets in the order of their starts. They may overlap.
func secretsIn(text string, limit int) []span {
	s := scanner{text: text[:min(len(text), limit+margin)]}
	s.keyBlocks()
	s.scan()
	slices.SortFunc(s.secrets, func(a, b span) int { return a.start - b.start })
	return s.secrets
}

// characterStart returns the last offset up to limit at which text can be cut.
func characterStart(text string, limit int) int {
	end := min(limit, len(text))
	for end < len(text) && end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}
