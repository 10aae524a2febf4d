// Package redact hides the secrets in text that is about to be stored. It uses
// no regular expressions, because compiling them costs more than a whole hook.
package redact

import (
	"strings"
	"unicode/utf8"

	"example.com/hookkit/hookkit"
)

const (
	hidden     = "[REDACTED]"
	delimiters = " \t\r\n'\"`;&|<>(),{}"

	// Providers start their tokens with these.
	tokenPrefixes = "sk- sk_live_ sk_test_ rk_live_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxb- xoxp- xoxa- xapp- AKIA ASIA AIza ya29. npm_ pypi- hf_ hvs. dop_v1_ SG. eyJ"
)

// Text returns at most limit bytes of text, with its secrets hidden.
func Text(text string, limit int) string {
	// The margin lets a secret that straddles the limit be recognised.
	const margin = 256
	clipped := len(text) > limit+margin
	text = hideWords(hideKeyBlocks(text[:min(len(text), limit+margin)]))
	if len(text) <= limit && !clipped {
		return text
	}
	end := min(limit, len(text))
	for end < len(text) && end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + "…"
}

func hideKeyBlocks(text string) string {
	before, after, found := strings.Cut(text, "PRIVATE KEY-----")
	if !found {
		return text
	}
	_, rest, _ := strings.Cut(after, "PRIVATE KEY-----")
	return before + "PRIVATE KEY----- " + hidden + hideKeyBlocks(rest)
}

type scanner struct {
	out     strings.Builder
	rest    string
	program string // the last program seen that takes a password after a short option
}

func hideWords(text string) string {
	s := scanner{rest: text}
	for s.rest != "" {
		if s.copyWhile(delimiters); s.rest != "" {
			s.word(s.take(strings.IndexAny(s.rest+" ", delimiters)))
		}
	}
	return s.out.String()
}

func (s *scanner) take(n int) string {
	taken := s.rest[:n]
	s.rest = s.rest[n:]
	return taken
}

func (s *scanner) copyWhile(set string) {
	s.out.WriteString(s.take(len(s.rest) - len(strings.TrimLeft(s.rest, set))))
}

func (s *scanner) word(word string) {
	if option := passwordOption(word); option != "" {
		s.program = word
	}
	option := passwordOption(s.program)
	word = hideURLPassword(word)
	if name, ok := secretAssignment(word); ok {
		s.out.WriteString(name)
		s.rest = word[len(name):] + s.rest
		s.hideValue()
		return
	}
	switch {
	case option != "" && strings.HasPrefix(word, option):
		s.out.WriteString(option)
		s.rest = word[len(option):] + s.rest
		if word != option || !strings.HasPrefix(s.program, "m") || !strings.HasPrefix(s.rest, " ") {
			s.hideValue()
		}
	case introducesSecret(word, s.rest):
		s.out.WriteString(word)
		s.hideValue()
	default:
		s.out.WriteString(hideToken(word))
	}
}

// passwordOption returns the short option with which a program takes a password.
func passwordOption(program string) string {
	switch program {
	case "mysql", "mysqldump", "mysqladmin", "mariadb", "sshpass", "login":
		return "-p"
	case "curl":
		return "-u"
	case "redis-cli":
		return "-a"
	}
	return ""
}

// secretAssignment returns the start of a word up to the = or : that a secret follows.
func secretAssignment(word string) (string, bool) {
	start := 0
	for i, c := range word {
		if (c == '=' || c == ':') && hookkit.IsSecretName(word[start:i]) && !strings.HasPrefix(word[i+1:], hidden) {
			return word[:i+1], true
		}
		if strings.ContainsRune("=:?/", c) {
			start = i + 1
		}
	}
	return "", false
}

func introducesSecret(word, rest string) bool {
	isOption := strings.HasPrefix(word, "--") && !strings.HasPrefix(rest, " -")
	isKey := strings.HasPrefix(rest, `":`) || strings.HasPrefix(rest, " = ") || strings.HasPrefix(rest, " '") && strings.EqualFold(word, "password")
	isSetting := strings.Contains(word, "_") && strings.HasPrefix(word, "aws_")
	return word == "Bearer" || word == "--user" || (isOption || isKey || isSetting) && hookkit.IsSecretName(word)
}

// hideValue hides the next word or quoted string, and a scheme's credentials after it.
func (s *scanner) hideValue() {
	if strings.HasPrefix(s.rest, `":`) {
		s.out.WriteString(s.take(2))
	}
	s.copyWhile(" \t=")
	for _, scheme := range []string{"bearer ", "basic ", "token "} {
		if len(s.rest) > len(scheme) && strings.EqualFold(s.rest[:len(scheme)], scheme) {
			s.out.WriteString(s.take(len(scheme)))
		}
	}
	end := " \t\r\n'\"`;&|"
	if s.rest != "" && (s.rest[0] == '"' || s.rest[0] == '\'') {
		end = s.take(1)
		s.out.WriteString(end)
	}
	if value := s.take(strings.IndexAny(s.rest+end, end)); value == "" || value[0] == '$' {
		s.out.WriteString(value) // a reference is not the secret
	} else {
		s.out.WriteString(hidden)
	}
}

func hideURLPassword(word string) string {
	scheme, rest, isURL := strings.Cut(word, "://")
	at := strings.LastIndexByte(rest, '@')
	if !isURL || at < 0 {
		return word
	}
	user, password, hasPassword := strings.Cut(rest[:at], ":")
	isPort := strings.HasPrefix(strings.TrimLeft(password, "0123456789"), "/")
	if !hasPassword || isPort || strings.Contains(user, "/") {
		return word
	}
	return scheme + "://" + user + ":" + hidden + rest[at:]
}

func hideToken(word string) string {
	const shortestToken = 16
	if len(word) < shortestToken {
		return word
	}
	for prefix := range strings.FieldsSeq(tokenPrefixes) {
		i := strings.Index(word, prefix)
		if i < 0 || i > 0 && !strings.ContainsRune("=:/", rune(word[i-1])) {
			continue
		}
		if end := i + strings.IndexAny(word[i:]+"@", "@/:"); end-i >= shortestToken {
			return word[:i] + hidden + hideToken(word[end:])
		}
	}
	return word
}
