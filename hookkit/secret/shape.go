package secret

import (
	"strings"

	"example.com/hookkit/hookkit/host/wordlist"
)

// Providers start their tokens with these.
const tokenPrefixes = `sk- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_
	github_pat_ glpat- glrt- gldt- glptt- xoxb- xoxp- xoxa- xoxs- xoxr- xoxe- xapp- ya29. GOCSPX-
	npm_ pypi- hf_ hvs. hvb. dop_v1_ doo_v1_ SG. shpat_ shpss_ shpca_ sq0atp- sq0csp- gsk_ xai-
	pplx- r8_ sbp_ sb_secret_ lin_api_ ntn_ dckr_pat_ dp.st. dp.pt. pscale_ glsa_ glc_ sntrys_
	sntryu_ PMAK- NRAK- ATATT figd_ pul- tskey- nfp_ fo1_ fm2_ rubygems_ xkeysib- ops_ lsv2_
	AGE-SECRET-KEY-1`

const shortestShape = 20

// shape hides a word that is a provider's token.
func (f *finder) shape(start int) {
	word := strings.TrimRight(f.text[start:f.at], ".")
	isOfLength := func(n int) bool { return len(word) == n && !strings.HasPrefix(f.rest(), "+") }
	switch {
	case len(word) < shortestShape, strings.HasPrefix(word, "sk-ecdsa-"),
		strings.HasPrefix(word, "sk-ssh-"):
	case wordlist.Has("AKIA ASIA", word[:4]) && isOfLength(20) && isUpper(word):
		f.hide(span{start, start + len(word), "AWS access key"})
	case word[:4] == "AIza" && isOfLength(39), word[:4] == "dapi" && isOfLength(36),
		word[:2] == "AA" && isOfLength(35) && f.follows(start, ":") && f.follows(start-1, digits):
		f.hide(span{start, start + len(word), "API key"})
	case word[:3] == "eyJ" && strings.Count(word, ".") >= 2:
		f.hide(span{start, start + len(word), "JSON web token"})
	case f.encoded(start):
	case isMixed(word) || isRandom(word):
		for prefix := range strings.FieldsSeq(tokenPrefixes) {
			body, found := strings.CutPrefix(word, prefix)
			if isReal := found && !isWords(body) && !isStandIn(body); isReal || (found && f.eager) {
				f.hide(span{start, start + len(word), prefix + " token"})
			}
		}
	}
}

// privateKey hides the body of a PEM block, from after its first line's words. A block may be cut
// off.
func (f *finder) privateKey() {
	const shortestLine = 40
	if f.at < f.keyEnd || !f.skipAny(" KEY-----", " KEY BLOCK-----") {
		return
	}
	body, _, isClosed := strings.Cut(f.rest(), "-----")
	f.keyEnd = f.at + len(body)
	// Code that only names the two lines has no key between them.
	first, last := -1, 0
	for i := 0; i < len(body); i++ {
		n := len(body[i:]) - len(strings.TrimLeft(body[i:], base64Digits))
		if n >= shortestLine && first < 0 {
			first = i
		}
		isLastLine := n > 0 && isClosed && first >= 0 && i-last < shortestLine && body[i:i+n] != "n"
		if n >= shortestLine || isLastLine {
			last = i + n
		}
		i += n
	}
	if first > 0 && body[first-1] == '\\' {
		first++ // the n of an escaped line break
	}
	if f.eager {
		first, last = 0, len(body)
	}
	if first >= 0 {
		f.hide(span{f.at + first, f.at + last, "private key"})
	}
}

const (
	digits       = "0123456789"
	hexDigits    = digits + "abcdefABCDEF"
	base64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz" + digits + "+/="
)

// dataSource hides the password in user:password@tcp(host), as Go's MySQL driver takes it.
func (f *finder) dataSource(end int) {
	const longest = 128
	lead := f.text[max(0, end-longest):end]
	value := lead[strings.LastIndexAny(lead, ": \n")+1:]
	start := end - len(value)
	if f.follows(start, ":") && isSecretValue("password", value, quoted) {
		f.hide(span{start, end, "URL password"})
	}
}

// url hides a URL's password, the token that stands in the place of its user, and a webhook's path.
func (f *finder) url(scheme string) {
	start := f.at + len("://")
	address, _, _ := strings.Cut(f.text[start:], "://")
	address = address[:lengthBefore(address, " \t\r\n'\"`\\")]
	from, to := credentials(scheme, address)
	if value := address[from:to]; value != "" {
		isUser := from == 0 && !strings.Contains(scheme, "redis")
		mayBeOne := f.eager && !isReference(value, "") && !strings.HasPrefix(value, "[")
		isName := isUser && !hasRandomWord(value)
		isReal := !isStandIn(value) && !isKeyword(value) && len(value) > len("pwd") && !isName
		if isReal || mayBeOne {
			f.hide(span{start + from, start + to, "URL password"})
		}
	}
	const hooks = `hooks.slack.com/services/ hooks.slack.com/workflows/ hooks.slack.com/triggers/
		discord.com/api/webhooks/ discordapp.com/api/webhooks/ .office.com/webhookb2/
		.office.com/webhook/ hooks.zapier.com/hooks/catch/`
	for hook := range strings.FieldsSeq(hooks) {
		if before, key, found := strings.Cut(address, hook); found {
			if key = key[:lengthBefore(key, ")>,;")]; isMixed(key) && !isStandIn(key) {
				from = start + len(before) + len(hook)
				f.hide(span{from, from + len(key), "webhook path"})
			}
		}
	}
}

func credentials(scheme, address string) (start, end int) {
	authority := address[:lengthBefore(address, "/?#")]
	user, password, hasColon := strings.Cut(authority, ":")
	at := strings.LastIndexByte(authority, '@')
	if at < 0 && !strings.HasPrefix(user, "[") && password != "" && !isDigit(password[0]) &&
		password[0] != '$' {
		at = strings.LastIndexByte(address, '@') // it is no port, so the password may hold a slash
	}
	isWeb := strings.HasSuffix(scheme, "http") || strings.HasSuffix(scheme, "https")
	switch {
	case at < 0:
		return 0, 0
	case hasColon && at > len(user)+1 && address[len(user)+1:at] != "x-oauth-basic":
		return len(user) + 1, at
	case isWeb && address[:at] != "git", strings.Contains(scheme, "redis"):
		return 0, at
	}
	return 0, 0
}
