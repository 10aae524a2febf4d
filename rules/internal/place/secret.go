package place

import (
	"path"
	"slices"
	"strings"

	"example.com/hookkit/hookkit/secret"
	"example.com/hookkit/rules/internal/word"
)

// AimsAtSecret reports whether a file name pattern is aimed at secrets, as .env* and *.pem are.
func AimsAtSecret(pattern string) bool { return SecretAimedAt(pattern) != "" }

// SecretAimedAt returns the name of a secret that a pattern is aimed at, or "".
func SecretAimedAt(pattern string) string {
	base := path.Base(pattern)
	if strings.Trim(base, "*.?") == "" {
		return ""
	}
	starless := strings.ReplaceAll(base, "*", "")
	names := slices.Concat(word.Samples(starless), word.Samples(strings.ReplaceAll(base, "*", "rsa")))
	if matched, _ := path.Match(starless, ".env"); matched {
		return ".env"
	}
	for _, name := range names {
		if secret.IsFile(name, "") {
			return name
		}
	}
	return ""
}
