package secret

import (
	"strings"

	"example.com/hookkit/hookkit/host/wordlist"
)

// A finder reads any text once, word by word, for what is a secret by its shape or by its name.
type finder struct {
	cursor
	// eager takes a doubtful shape for a secret.
	eager bool
	// These are how far it has looked ahead, so that it does not do so twice.
	keyEnd, valueEnd, commandEnd int
}

func find(text string, eager bool) []span {
	f := finder{cursor: cursor{text: text}, eager: eager}
	for at := 0; at < len(text); {
		start := at
		at += lengthOfWord(text[at:])
		if at == start {
			if at++; text[start] == '\x1b' || text[start] == '\\' {
				at = start + max(1, escapeLength(text[start:]))
			}
			continue
		}
		if f.at = at; at-start >= shortestShape {
			f.shape(start)
		}
		if at-start > 1 && at < len(text) {
			f.word(start)
		}
	}
	return f.secrets
}

// escapeLength returns the length of a colour code, or of JSON's line break, that text starts with.
func escapeLength(text string) int {
	const longestCode = 24
	switch {
	case len(text) < 2:
	case text[0] == '\x1b':
		return strings.IndexByte(text[:min(len(text), longestCode)], 'm') + 1
	case text[0] == '\\' && (text[1] == 'n' || text[1] == 't'):
		return 2
	}
	return 0
}

func (f *finder) word(start int) {
	const longestName = 128
	switch word, next := f.text[start:f.at], f.text[f.at]; {
	case next == ':' && strings.HasPrefix(f.rest(), "://"):
		f.url(word)
	case word == "tcp" && next == '(' && f.follows(start, "@"):
		f.dataSource(start - 1)
	case word == "PRIVATE":
		f.privateKey()
	case f.at < f.valueEnd, len(word) > longestName, next == '(', next == ',', next == ')':
	case f.eager && f.anyValue(start):
	case word == "Bearer", word == "bearer":
		f.credentials("bearer token")
	case next == '=' && f.follows(start, "?&") && isSignature(word):
		f.at++
		f.setting(word, "api_key", start, tight)
	case hasSecretSyllable(word):
		f.named(start)
	case next == ' ' && !f.eager && f.at > f.commandEnd && takesSecret(word):
		f.command(start)
	}
}

// named hides the value of the word at start, if that is a secret's name.
func (f *finder) named(start int) {
	name, hidden := f.text[start:f.at], len(f.secrets)
	if strings.EqualFold(name, "key") && f.follows(start, " ") {
		lead := f.text[max(0, start-len("encryption ")) : start-1]
		kind := lead[strings.LastIndexFunc(lead, isOutsideWord)+1:]
		if wordlist.Has(secretKeys, strings.ToLower(kind)) {
			name = kind + " " + name
		}
	}
	value := f.wrapped()
	value.name = strings.TrimLeft(name, "-")
	if form, assigns := f.separator(start); assigns && strengthOf(name) > plain {
		f.setting(value.name, name, start, form)
	}
	if len(f.secrets) == hidden && value.end > 0 && strengthOf(name) > plain {
		f.hide(value)
	}
}

// anyValue hides whatever is given to the word at start, if that may be a secret's name.
func (f *finder) anyValue(start int) bool {
	name, end, next := f.text[start:f.at], f.at, f.rest()
	isParameter := f.follows(start, "?&;") && next[0] == '=' && isSignature(name)
	isHost := strings.HasSuffix(f.text[:start], "://")
	announces := hintsAtSecret(name) || isParameter || name == "Bearer"
	if isHost || !announces {
		return false
	}
	const longestLead = len("config --global ")
	isOption := strings.HasPrefix(name, "--") && !wordlist.Has(inputOptions, name)
	isSetting := strings.Contains(f.text[max(0, start-longestLead):start], "config")
	takesNext := isOption || name == "Bearer" || (isSetting && f.follows(start, " :"))
	switch after := strings.TrimLeft(next[len(quoteAt(next)):], " "); {
	case stopsAt(after, ":=") && after != "" && !strings.HasPrefix(after, "=="):
		f.at = len(f.text) - len(after) + 1
		f.skip(">")
		f.hideValue()
	case takesNext && after != next && !strings.HasPrefix(after, "-"):
		f.hideArgument()
	default:
		return false
	}
	f.valueEnd, f.at = f.at, end
	return true
}

// wrapped returns a random word that stands close behind a name in any syntax, as in
// Secret("x"), || 'x', a list, or an element of XML.
func (f *finder) wrapped() span {
	const mostWords, longest = 4, 256
	c := cursor{text: f.text[:min(len(f.text), f.at+longest)], at: f.at}
	for range mostWords {
		gap := c.take(" \t\r\n\"'[]{()=>|?,:-\\")
		start := c.at
		word := c.take(base64Digits + "-_.")
		isEnclosed := c.follows(start, `"'>`) && stopsAt(c.rest(), `"'<\`)
		isListed := gap == ": " || strings.HasSuffix(gap, "- ")
		endsLine := stopsAt(f.text[c.at:], "\r\n")
		isItem := isListed && endsLine
		if (isEnclosed || isItem) && isRandom(word) && !isPath(word) && !isStandIn(word) {
			return span{start: start, end: c.at}
		}
		isNumber := strings.Trim(word, digits) == ""
		if !isNumber && !strings.HasPrefix(c.rest(), "(") && !wordlist.Has("content= default", word) {
			break
		}
	}
	return span{}
}

// command hides the passwords on a command line, as a list of processes or a trace shows them.
func (f *finder) command(start int) {
	f.commandEnd = f.at + lengthBefore(f.rest(), "\n")
	s := scanner{cursor: cursor{text: f.text[:f.commandEnd], at: start}}
	s.scan()
	for _, found := range s.secrets {
		found.start += strings.IndexByte(f.text[found.start:found.end], ':') + 1 // after a user
		if isSecretValue("password", f.text[found.start:found.end], inline) {
			f.hide(span{found.start, found.end, "password"})
		}
	}
}

// isSignature knows the everyday words that name a secret in a URL's query.
func isSignature(name string) bool {
	const names = "key pwd sig signature x-amz-signature x-goog-signature"
	return wordlist.Has(names, strings.ToLower(name))
}

func (f *finder) skipBlanks() {
	for f.skip(" \t"); strings.HasPrefix(f.rest(), "\x1b"); f.skip(" \t") {
		f.at += max(1, escapeLength(f.rest()))
	}
}

// separator passes what stands between a name and its value, in any common format.
func (f *finder) separator(start int) (form layout, assigns bool) {
	name, end := f.text[start:f.at], f.at
	f.at += len(quoteAt(f.rest()))
	isQuoted := f.at > end
	if f.skipAny("]"); f.valueLabel() {
		return spaced, true
	}
	f.skipBlanks()
	switch {
	case f.skipAny("==", "::", "=~"):
		return inline, false
	case f.skipAny("=>", ":=", "?=", "=", ":"):
		isTight := f.at == end+1 && !strings.HasPrefix(f.rest(), " ")
		if isTight && f.text[end] == '=' && isUpper(name) {
			return variable, true
		} else if isTight {
			return tight, true
		}
		f.skipAny(" str =", " string =", " &str =", " |\n", " |-\n", " >\n", " >-\n")
		return spaced, true
	case f.follows(start, "<"):
		return tight, f.skipAny("><![CDATA[", ">")
	case isQuoted:
		// As in define('DB_PASSWORD', 'x'). In any other place it is a list of names.
		isDefined := f.follows(start-1, "(") && isUpper(name) && f.skipAny(",")
		return inline, isDefined || f.skipAny("|")
	}
	f.skipAny("is:", "is ", "|", "│", "string =")
	f.skip(".")
	return inline, f.at > end
}

// valueLabel passes the label in pairs such as name: API_KEY, value: x.
func (f *finder) valueLabel() bool {
	const between = " \t\r\n,\"'\\"
	label := f.cursor
	label.skipAny("</key>", "</name>")
	if label.skip(between); label.skipAny("<string>", "<value>") {
		f.at = label.at
		return true
	}
	if !label.skipAny("value", "ParameterValue") {
		return false
	}
	if label.skip(`"'\ `); !label.skipAny(":", "=") {
		return false
	}
	f.at = label.at
	return true
}

// setting hides the value that comes next, if it is a secret under that name.
func (f *finder) setting(shown, name string, start int, form layout) {
	if f.skipBlanks(); strings.HasSuffix(strings.ToLower(name), "authorization") {
		f.at += len(quoteAt(f.rest()))
		f.skipAny("bearer ", "basic ", "token ", "bot ", "apikey ", "key ")
		f.credentials(shown)
		return
	}
	if f.skipAny(`b"`, "b'", `r"`, "r'") {
		f.at--
	}
	value, form := f.literal(start, form)
	after := strings.TrimPrefix(f.text[value.end:], " ")
	isArgument := isMixed(f.text[value.start:value.end]) || stopsAt(after, "-\r\n")
	if form == inline && name[0] == '-' && isArgument {
		form = tight // an option takes the next word, unless prose is about it
	}
	if value.name = shown; isSecretValue(name, f.text[value.start:value.end], form) {
		f.hide(value)
	}
}

// literal reads the value of the name at start, and tells its layout.
func (f *finder) literal(start int, form layout) (span, layout) {
	const longestReread = 256
	quote := quoteAt(f.rest())
	f.at += len(quote)
	var value string
	if quote != "" {
		value = f.rest()[:quotedLength(f.rest(), quote)]
	} else {
		value = f.rest()[:lengthBefore(f.rest(), " \t\r\n\"'`\x1b")]
	}
	if len(value) > longestReread {
		f.valueEnd = f.at + len(value)
	}
	if quote != "" {
		after := strings.TrimLeft(f.rest()[len(value):], `"'\`)
		// The quote may close a text that ends in the name, as in input("Password: ") + "x".
		isJoined := stopsAt(value, " ,);+") || lengthOfWord(after) > 0
		if isJoined || strings.Contains(value, "\n") {
			value = ""
		}
		return span{start: f.at, end: f.at + len(value)}, min(form, quoted)
	}
	value = bareValue(value, f.text[:start], form)
	after := strings.TrimLeft(f.rest()[len(value):], " \t")
	endsLine := stopsAt(after, "\r\n#\x1b<")
	isColumn := isUpper(f.text[start:start+2]) || isMixed(value)
	endsCell := endsLine || strings.HasPrefix(after, "|") || strings.HasPrefix(after, "│")
	if !endsLine && form == spaced {
		form = inline
	} else if endsCell && form == inline && isColumn && !isWords(value) {
		form = spaced
	}
	return span{start: f.at, end: f.at + len(value)}, form
}

// bareValue cuts a value without quotes where the list that it stands in goes on.
func bareValue(value, before string, form layout) string {
	for _, end := range [...]string{"</", "]]>", `\n`} {
		value, _, _ = strings.Cut(value, end)
	}
	switch lead := before[max(0, len(before)-1):]; {
	case lead == "?", lead == "&":
		value = value[:lengthBefore(value, "&#")]
	case lead == ";":
		value = value[:lengthBefore(value, ";")]
	case form == tight:
		if i := strings.IndexAny(value, "&;,"); i >= 0 && strings.Contains(value[i:], "=") {
			value = value[:i]
		}
	}
	if strings.ContainsAny(value, "([{") {
		return strings.TrimRight(value, `,;\`)
	}
	return strings.TrimRight(value, `,;)]}.\`)
}

// credentials hides what follows the scheme of an authorization header.
func (f *finder) credentials(name string) {
	const shortest = 8
	f.skip(" ")
	start := f.at
	value := strings.TrimRight(f.take(base64Digits+"-_.~:|"), ".:")
	f.valueEnd = f.at
	isEncoded := !isWords(value) || strings.HasSuffix(value, "=")
	isAddress := strings.Contains(value, "://")
	if len(value) >= shortest && isEncoded && !isAddress && !isStandIn(value) {
		f.hide(span{start, start + len(value), name})
	}
}
