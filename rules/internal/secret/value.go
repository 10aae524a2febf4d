package secret

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"example.com/hookkit/rules/internal/word"
)

const (
	secretWords = "secret secrets token password passwd passphrase pass pwd pw pat credential credentials creds apikey"
	// After one of these, a key is no secret.
	plainKeys = `cache sort partition primary foreign hash range routing idempotency object s3 bucket redis lookup row
		group project issue jira ticket lock map index config meta hot site gpg ssh host`
	// With one of these, a name is about a secret, or about another sense of the word.
	plainWords = "public publishable pub anon max min num page pad eos bos use has is enable require skip no"
)

// IsValueName reports whether a variable's value is a secret, by its name. Unlike [IsVariable], it takes
// only the names that leave little doubt: those that end in a word for a secret.
func IsValueName(name string) bool {
	parts := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune("_-.", r) })
	for len(parts) > 1 && isQualifier(parts[len(parts)-1]) {
		parts = parts[:len(parts)-1]
	}
	if len(parts) == 0 {
		return false
	}
	last, before := parts[len(parts)-1], parts[:len(parts)-1]
	isPlain := func(part string) bool { return word.Listed(plainWords, part) }
	soundsPlain := slices.ContainsFunc(before, isPlain) && !slices.Contains(parts, "secret")
	switch {
	case soundsPlain, slices.Equal(before, []string{"next"}):
		return false
	case last == "key":
		return len(before) > 0 && !word.Listed(plainKeys, before[len(before)-1])
	case word.Listed("pass pwd pw pat", last):
		// Alone or in lower case, they are a counter of tests, a folder or a pattern.
		return len(before) > 0 && name == strings.ToUpper(name) && !word.Listed("old test tests total all n", before[0])
	}
	return word.Listed(secretWords, last) || strings.HasSuffix(last, "password") || strings.HasSuffix(last, "token") ||
		strings.HasSuffix(last, "secret")
}

// isQualifier reports whether the last word of a name only says which secret it is, or how it is written.
func isQualifier(part string) bool {
	const qualifiers = "base b64 base64 hex json value prod production staging dev test live old new v"
	part = strings.TrimRight(part, "0123456789")
	return part == "" || word.Listed(qualifiers, part)
}

// HoldsValue is [IsValueName] for the environment, whose names are in upper case. One of them holds a path.
func HoldsValue(name string) bool {
	return name != "GOOGLE_APPLICATION_CREDENTIALS" && name == strings.ToUpper(name) && IsValueName(name)
}

// SoughtBy returns a secret's name that a search pattern is aimed at, or "".
func SoughtBy(pattern string) string {
	for name := range strings.FieldsFuncSeq(strings.ReplaceAll(pattern, `\b`, " "), isOutsideName) {
		if IsValueName(name) || word.Listed("key pass cred", strings.ToLower(strings.Trim(name, "_"))) {
			return name
		}
	}
	return ""
}

func isOutsideName(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// IsEnvFile reports whether a secret's name is that of a file of NAME=value lines.
func IsEnvFile(name string) bool {
	base := strings.ToLower(path.Base(name))
	return strings.HasPrefix(base, ".env") || path.Ext(base) == ".env" || base == ".dev.vars"
}

// IsForDevelopment reports whether a .env file's name says that it holds what a team shares for development.
func IsForDevelopment(name string) bool {
	return word.Listed(".development .dev .test .testing .ci .e2e", path.Ext(name))
}

// InLine returns the secret in a line of a .env file, or "". A line that sets nothing may continue a value.
func InLine(line string) string {
	line = strings.TrimSpace(line)
	text := strings.TrimPrefix(strings.TrimLeft(line, "# \t"), "export ")
	name, value, sets := strings.Cut(text, "=")
	if name = strings.TrimSpace(name); !sets || strings.ContainsFunc(name, isOutsideName) || isRandom(name) {
		if strings.HasPrefix(line, "#") {
			return inValue(text)
		}
		return line
	}
	value, _, _ = strings.Cut(value, " #")
	value = strings.Trim(value, `"' `+"\t")
	lower := strings.ToLower(name)
	isSecretName := IsValueName(name) || strings.HasSuffix(lower, "_salt") || strings.HasSuffix(lower, "_auth")
	switch {
	case word.Listed("true false", strings.ToLower(value)):
		return ""
	case isSecretName:
		return value
	case strings.Contains(lower, "public_"), strings.Contains(lower, "publishable"):
		return ""
	}
	return inValue(value)
}

// inValue returns what looks like a secret whatever its name: a password in an address, or a long random word.
func inValue(value string) string {
	if _, address, isURL := strings.Cut(value, "://"); isURL {
		colon, at := strings.IndexByte(address, ':'), strings.LastIndexByte(address, '@')
		if colon >= 0 && colon+1 < at {
			return address[colon : at+1]
		}
	}
	for part := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune("?&; ", r) }) {
		name, given, _ := strings.Cut(part, "=")
		if given != "" && (IsValueName(name) || strings.EqualFold(name, "pwd")) {
			return given
		}
	}
	for part := range strings.FieldsFuncSeq(value, isOutsideName) {
		if slices.ContainsFunc(strings.Split(part, "_"), isRandom) {
			return part
		}
	}
	return ""
}

// isRandom reports whether a word is long, and changes between digits and the cases of letters as no name does.
func isRandom(text string) bool {
	const shortest, fewestChanges = 16, 6
	changes := 0
	for i := 1; i < len(text); i++ {
		previous, current := rune(text[i-1]), rune(text[i])
		startsHump := unicode.IsLower(previous) && unicode.IsUpper(current)
		if startsHump || unicode.IsDigit(previous) != unicode.IsDigit(current) {
			changes++
		}
	}
	return len(text) >= shortest && changes >= fewestChanges
}

// Survives reports whether a text shows so much of a secret that it is not masked.
func Survives(secret, text string) bool {
	const longestMasked, longestRun = 8, 32
	run := min(len(secret), max(longestMasked, min(len(secret)/2, longestRun))+1)
	for i := 0; secret != "" && i+run <= len(secret); i++ {
		if strings.Contains(text, secret[i:i+run]) {
			return true
		}
	}
	return false
}
