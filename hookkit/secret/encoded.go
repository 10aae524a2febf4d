package secret

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"
)

// encoded hides base64 at start that has a secret inside, as a Kubernetes secret has a whole file.
func (f *finder) encoded(start int) bool {
	if f.follows(start, "+/") {
		return false // the run was read from its first word
	}
	run := cursor{text: f.text, at: start}
	run.skip(strings.TrimSuffix(base64Digits, "="))
	run.skip("=")
	if run.at < f.at || find(decodedText(f.text[start:run.at]), false) == nil {
		return false
	}
	f.hide(span{start, run.at, "secret in base64"})
	return true
}

// isEncodedLogin reports whether a value is user:password in base64, as Docker and npm keep it.
func isEncodedLogin(value string) bool {
	user, password, _ := strings.Cut(decodedText(value), ":")
	return user != "" && password != "" && !isKeyword(password) && !isStandIn(password)
}

// decodedText returns the text that a word is the base64 of, or "".
func decodedText(word string) string {
	data, err := base64.StdEncoding.DecodeString(word)
	if err != nil || !utf8.Valid(data) {
		return ""
	}
	return string(data)
}
