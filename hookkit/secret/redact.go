package secret

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	hidden = "[REDACTED]"
	// margin lets a secret that straddles the limit be recognised.
	margin = 1024
)

// Ambient returns the values that [Redact] knows. A hook serves one project, and sets it to that
// project's.
var Ambient = func() Known { return nil }

// Redact returns at most limit bytes of text, with its secrets hidden.
func Redact(text string, limit int) string {
	var out strings.Builder
	done := 0
	for _, secret := range secretsIn(text, limit) {
		if secret.start >= limit {
			break
		}
		out.WriteString(text[done:secret.start] + hidden)
		done = secret.end
	}
	end := max(done, characterStart(text, limit))
	out.WriteString(text[done:end])
	if end == len(text) && out.Len() <= limit {
		return out.String()
	}
	return out.String()[:characterStart(out.String(), limit)] + "…"
}

// RedactAbout is [Redact] for a text that may quote a command's secrets without what gave them
// away.
func RedactAbout(command, text string, limit int) string {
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
	return Redact(text, limit)
}

func secretsIn(text string, limit int) []span {
	if text = text[:min(len(text), limit+margin)]; text == "" {
		return nil
	}
	s := scanner{cursor: cursor{text: text}}
	s.scan()
	found := slices.Concat(s.secrets, find(text, true), Ambient().find(text), randomWords(text))
	return merged(found)
}

// randomWords finds the words that look random, but for commit ids, UUIDs and paths.
func randomWords(text string) (found []span) {
	const alphabet = base64Digits + "-_.~"
	for c := (cursor{text: text}); c.at < len(text); c.at++ {
		start := c.at
		c.skip(alphabet)
		for word := range strings.SplitAfterSeq(text[start:c.at], "=") {
			bare := strings.TrimRight(word, "=.")
			isWindowsPath := start > 0 && text[start-1] == '\\'
			isLong := len(bare) >= shortestShape && isRandom(bare)
			if (isLong || isPasswordLike(bare)) && !isWindowsPath && !isIdentifier(bare) {
				found = append(found, span{start: start, end: start + len(bare)})
			}
			start += len(word)
		}
	}
	return found
}

// isPasswordLike knows a short random word by its having digits and both cases, and no separator.
func isPasswordLike(word string) bool {
	const shortest = 8
	hasBothCases := !isUpper(word) && strings.ToLower(word) != word
	return len(word) >= shortest && hasBothCases && isMixed(word) &&
		!strings.ContainsAny(word, "-_./") && changesOften(word)
}

// isIdentifier reports whether a word is a path or a file's name, or random only by its commit ids
// and UUIDs.
func isIdentifier(word string) bool {
	const sha1, sha256 = 40, 64
	folders := strings.Split(word, "/")
	isPath := len(folders) > 1 && !strings.Contains(word, "+") &&
		slices.ContainsFunc(folders, isPlainWord)
	if isPath || isFileName(word) || endsInUUID(word) {
		return true
	}
	return !slices.ContainsFunc(strings.FieldsFunc(word, isOutsideName), func(part string) bool {
		hasCommitLength := len(part) == sha1 || len(part) == sha256 || len(part) <= 14
		isCommit := hasCommitLength && strings.Trim(part, hexDigits) == ""
		return !isCommit && !isWords(part)
	})
}

func isPlainWord(word string) bool {
	return len(word) > 1 && strings.ToLower(word) == word && !isMixed(word)
}

func isFileName(word string) bool {
	extension := strings.TrimPrefix(path.Ext(word), ".")
	return isPlainWord(extension) && len(extension) <= len("jsonl")
}

func endsInUUID(word string) bool {
	const length = 36
	tail := word[max(0, len(word)-length):]
	return strings.Count(tail, "-") == 4 && strings.Trim(tail, hexDigits+"-") == ""
}

// characterStart returns the last offset up to limit at which text can be cut.
func characterStart(text string, limit int) int {
	end := min(limit, len(text))
	for end < len(text) && end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}
