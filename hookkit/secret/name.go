package secret

import (
	"slices"
	"strings"

	"example.com/hookkit/hookkit/host/wordlist"
)

// A strength is how surely a name stands for a secret, and so how little its value must look like
// one.
type strength uint8

const (
	plain    strength = iota
	doubtful          // auth, salt: only with a random value
	someKey           // stripeKey: the same in code, but sure enough in the environment
	token             // also a word of lexers, so the value must be more than words
	password          // any literal
)

const (
	// After one of these, a key is no secret.
	plainKeys = `cache sort partition primary foreign hash range routing idempotency
		object s bucket redis lookup row group project issue jira ticket lock map index config
		meta hot site gpg ssh host`
	secretKeys = `api secret private access signing encryption master license auth client
		account app admin role unseal subscription preshared`
	// With one of these, a name is about a secret, or about another sense of the word.
	plainWords = `public publishable pub anon max min num page pad eos bos use has is
		enable require skip no next continuation pagination sync cancellation idempotency existing`
	// A name that ends in one of these is about a secret that it names earlier.
	aboutWords = `id ids uuid name arn hash sha digest fingerprint version file path dir
		url uri ttl expiry expires at type address header`
	// These only say which secret it is, or how it is written.
	qualifiers = "base b hex json value prod production staging dev test live old new v string data"
)

func strengthOf(name string) strength {
	if !hasSecretSyllable(name) {
		return plain
	}
	parts := wordsOf(name)
	for len(parts) > 1 && wordlist.Has(qualifiers, parts[len(parts)-1]) {
		parts = parts[:len(parts)-1]
	}
	last, before := parts[len(parts)-1], parts[:len(parts)-1]
	endsIn := func(ends ...string) bool {
		return slices.ContainsFunc(ends, func(end string) bool {
			return strings.HasSuffix(last, end)
		})
	}
	switch {
	case anyListed(plainWords, before) && !slices.Contains(parts, "secret") &&
		!slices.Contains(parts, "auth"):
		return plain
	case endsIn("password", "passwd", "passphrase", "secret", "requirepass", "bindpw"):
		return password
	case endsIn("token", "apikey", "secretkey", "accesskey"),
		wordlist.Has("secrets credential credentials creds psk passcode", last):
		return token
	case last == "key" && len(before) > 0:
		return keyStrength(before[len(before)-1])
	case wordlist.Has("pass pwd pw pat", last):
		return abbreviationStrength(name, last, before)
	case wordlist.Has("auth authorization salt cookie", last):
		return doubtful
	case wordlist.Has("tokens keys passwords", last):
		return min(strengthOf(strings.Join(before, "_")+"_"+last[:len(last)-1]), doubtful)
	case isUpper(name) && !wordlist.Has(aboutWords, last): // as in GITHUB_TOKEN_CI
		hasAPIKey := strings.Contains(name, "API_KEY_")
		if hasAPIKey || anyListed("password secret token", before) {
			return doubtful
		}
	}
	return plain
}

func keyStrength(kind string) strength {
	switch {
	case wordlist.Has(secretKeys, kind):
		return token
	case wordlist.Has(plainKeys, kind):
		return plain
	}
	return someKey
}

// abbreviationStrength knows that these words are also a count of tests, a folder and a pattern.
func abbreviationStrength(name, last string, before []string) strength {
	switch {
	case anyListed("old test tests total all n", before), len(before) == 0 && isUpper(name):
		return plain
	case len(before) > 0 && isUpper(name):
		return password
	case last == "pat":
		return doubtful
	}
	return token
}

// hasSecretSyllable turns most names away before any is split into words.
func hasSecretSyllable(name string) bool {
	const toLower = 0x20
	for i := 0; i+1 < len(name); i++ {
		if first := name[i] | toLower; first == 'p' && name[i+1]|toLower == 'w' {
			return true
		} else if i+2 < len(name) {
			switch string([]byte{first, name[i+1] | toLower, name[i+2] | toLower}) {
			case "pas", "psk", "pat", "key", "tok", "sec", "cre", "aut", "sal", "coo":
				return true
			}
		}
	}
	return false
}

// wordsOf splits a name at its humps and at all that is no letter, and returns the words in lower
// case.
func wordsOf(name string) (words []string) {
	start := 0
	for i := 0; i <= len(name); i++ {
		isEnd := i == len(name) || !isLetter(name[i])
		isHump := !isEnd && i > start && isCapital(name[i]) && !isCapital(name[i-1])
		if isEnd || isHump {
			if i > start {
				words = append(words, strings.ToLower(name[start:i]))
			}
			start = i
		}
		if isEnd {
			start = i + 1
		}
	}
	return words
}

// IsName reports whether the name of a variable or a setting leaves little doubt that its value is
// a secret.
func IsName(name string) bool { return strengthOf(name) >= someKey }

// HoldsValue is [IsName] for the environment, whose names are in upper case. One of them holds a
// path.
func HoldsValue(name string) bool {
	return name != "GOOGLE_APPLICATION_CREDENTIALS" && isUpper(name) && IsName(name)
}

// hintsAtSecret is the widest reading of a name, for where a wrong guess costs little.
func hintsAtSecret(name string) bool {
	const hints = "password passwd passphrase secret token credential extraheader cookie apikey"
	return strengthOf(name) > plain || containsListed(hints, strings.ToLower(name))
}

// IsVariable reports whether a variable or a setting may hold a secret, by its name. Beyond the
// names of secrets, it counts those of values that often have one inside, as DATABASE_URL has.
func IsVariable(name string) bool {
	lower := strings.ToLower(name)
	later := strings.Split(lower, "_")[1:]
	isAddress := len(later) > 0 && wordlist.Has("dsn url uri", later[len(later)-1])
	return hintsAtSecret(name) || isAddress || slices.Contains(later, "key") ||
		strings.Contains(lower, "private")
}

// SoughtBy returns a secret's name that a search pattern is aimed at, or "".
func SoughtBy(pattern string) string {
	for name := range strings.FieldsFuncSeq(strings.ReplaceAll(pattern, `\b`, " "), isOutsideName) {
		if IsName(name) || wordlist.Has("key pass cred", strings.ToLower(strings.Trim(name, "_"))) {
			return name
		}
	}
	return ""
}
