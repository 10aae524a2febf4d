package redact

import (
	"strings"

	"example.com/hookkit/hookkit"
)

// Providers start their tokens with these.
const tokenPrefixes = `sk- sk_live_ sk_test_ rk_live_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xoxb- xoxp-
	xoxa- xapp- AKIA ASIA AIza ya29. npm_ pypi- hf_ hvs. dop_v1_ SG. eyJ`

func (s *scanner) keyBlocks() {
	const mark = "PRIVATE KEY-----"
	for rest := s.text; ; {
		_, block, found := strings.Cut(rest, mark)
		if !found {
			return
		}
		start := len(s.text) - len(block)
		_, rest, _ = strings.Cut(block, mark)
		s.hide(span{start, len(s.text) - len(rest)})
	}
}

func (s *scanner) tokens(word string, start int) {
	const shortest = 16
	for i := 0; len(word)-i >= shortest; i += lengthBefore(word[i:], "=:/") + 1 {
		for prefix := range strings.FieldsSeq(tokenPrefixes) {
			if !strings.HasPrefix(word[i:], prefix) {
				continue
			}
			if n := lengthBefore(word[i:], "@/:"); n >= shortest {
				s.hide(span{start + i, start + i + n})
				i += n
				break
			}
		}
	}
}

// url hides a URL's password, or the token that stands in the place of its user.
func (s *scanner) url(word string, start int) {
	scheme, _, isURL := strings.Cut(word, "://")
	if start += len(scheme) + len("://"); !isURL || start < s.urlEnd {
		return
	}
	s.urlEnd = start + lengthBefore(s.text[start:], " \t\r\n'\"`")
	for address := range strings.SplitSeq(s.text[start:s.urlEnd], "://") {
		if secret := credentials(scheme, address); !isReference(address[secret.start:secret.end], "") {
			s.hide(span{start + secret.start, start + secret.end})
		}
		scheme, start = address, start+len(address)+len("://")
	}
}

func credentials(scheme, address string) span {
	authority := address[:lengthBefore(address, "/?#")]
	user, password, hasColon := strings.Cut(authority, ":")
	at := strings.LastIndexByte(authority, '@')
	if at < 0 && strings.Trim(password, "0123456789") != "" {
		at = strings.LastIndexByte(address, '@') // it is no port, so the password may hold a slash
	}
	isWeb := strings.HasSuffix(scheme, "http") || strings.HasSuffix(scheme, "https")
	switch {
	case at < 0:
		return span{}
	case hasColon && at > len(user) && !listed(" x-oauth-basic", address[len(user)+1:at]):
		return span{len(user) + 1, at}
	case isWeb && address[:at] != "git", strings.Contains(scheme, "redis"):
		return span{0, at}
	}
	return span{}
}

// assignment hides what follows a secret's name and = or : in one word.
func (s *scanner) assignment(word string, start int) bool {
	from := start
	for i := start; i < start+len(word); i++ {
		c := s.text[i]
		if (c == '=' || c == ':') && s.namesSecret(from, i) {
			s.at = i + 1
			s.hideValue()
			return true
		}
		if strings.IndexByte("=:?/", c) >= 0 {
			from = i + 1
		}
	}
	return false
}

func (s *scanner) namesSecret(start, end int) bool {
	name := s.text[start:end]
	if strings.HasSuffix(s.text[:start], "://") {
		return false // a user or a host
	}
	// These are everyday words, except in a query or a connection string.
	isParameter := start > 0 && strings.IndexByte("?&;", s.text[start-1]) >= 0 && s.text[end] == '='
	return hookkit.IsSecretName(name) ||
		isParameter && listed("key pwd sig signature x-amz-signature x-goog-signature", strings.ToLower(name))
}

// introduction hides what follows a word that announces a secret, whatever the program.
func (s *scanner) introduction(word string) bool {
	quote := quoteAt(s.rest())
	next := s.rest()[len(quote):]
	isLongOption := strings.HasPrefix(word, "--")
	isKey := quote != "" && strings.HasPrefix(strings.TrimLeft(next, " "), ":") ||
		strings.HasPrefix(next, " = ") || strings.HasPrefix(next, " => ")
	switch {
	case isLongOption && listed("--password-stdin --passphrase-fd --with-token", word):
		s.readsSecret()
	case isKey && hookkit.IsSecretName(word):
		s.at += len(quote)
		s.skip(" :")
		s.hideValue()
	case word == "Bearer", strings.HasSuffix(word, ":_authToken"),
		(isLongOption || strings.HasPrefix(word, "aws_")) && hookkit.IsSecretName(word):
		if !strings.HasPrefix(next, " -") {
			s.hideArgument()
		}
	default:
		return s.sqlPassword(word)
	}
	return true
}

// sqlPassword hides X in PASSWORD 'X', PASSWORD('X'), PASSWORD FOR a = 'X' and IDENTIFIED WITH a BY 'X'.
func (s *scanner) sqlPassword(word string) bool {
	is := func(keyword string) bool { return strings.EqualFold(word, keyword) }
	switch {
	case is("identified"):
		s.sqlLead = "by"
	case is("for") && strings.EqualFold(s.previous, "password"):
		s.sqlLead = "="
	case is("password"), is(s.sqlLead):
		s.sqlLead = ""
		next := strings.TrimLeft(s.rest(), " (")
		quote := quoteAt(next)
		isString := quote != "" && len(next) < len(s.rest()) && (word != "password" || quote != `"`)
		isBareName := word == "BY" && quote == "" && !strings.HasPrefix(next, "PASSWORD ")
		if isString || isBareName {
			s.skip(" (")
			s.hideValue()
			return true
		}
	}
	return false
}
