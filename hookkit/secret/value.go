package secret

import (
	"slices"
	"strings"
	"unicode/utf8"

	"example.com/hookkit/hookkit/host/wordlist"
)

// A layout is how a value stands beside its name. The looser it is, the likelier the value is code
// or prose.
type layout uint8

const (
	variable layout = iota // NAME=value
	quoted                 // name: "value"
	tight                  // name=value
	spaced                 // name: value, to the end of the line
	inline                 // name: value, and more; or with only space between
)

// isSecretValue reports whether the value of a name is a secret, and not code, a reference or a
// placeholder.
func isSecretValue(name, value string, form layout) bool {
	const shortest, shortestWord, shortestToken = 4, 6, 8
	kind := strengthOf(name)
	switch {
	case kind == plain, len(value) < shortest, isStandIn(value), strings.Contains(value, "://"):
		return false
	case form > quoted && isCode(value):
		return false
	case hasRandomWord(value), isEncodedLogin(value):
		return !strings.Contains(value, " ") || kind == password
	case isPath(value), kind == someKey && !isUpper(name):
		return false
	case kind <= someKey && strings.Trim(value, digits+".") == "":
		return false
	case kind == doubtful:
		return form == variable && len(value) >= shortestToken && !isWords(value)
	case form == variable:
		isLong := len(value) >= shortestToken
		return !isCode(value) && (isLong || kind == password) && !isKeyword(value)
	case len(value) < shortestWord:
		return false
	case !isMixed(value), strings.Contains(value, " "):
		return kind == password && form < inline && isPassphrase(name, value, form)
	case kind == password:
		return len(value) >= shortestToken || form < inline
	}
	return len(value) >= shortestToken && form < inline && !isWords(value)
}

// isPassphrase tells a password of nothing but words from a label, a type or another variable.
func isPassphrase(name, value string, form layout) bool {
	const prose = "the a an is to of be not for in or and your this with must enter de"
	words := wordsOf(value)
	isCapitalised := isCapital(value[0]) && strings.ToLower(value[1:]) == value[1:]
	isLabel := isCapitalised || utf8.RuneCountInString(value) < len(value)
	isIdentifier := form > quoted &&
		(strings.ContainsAny(value, "_.") || strings.ToLower(value) != value)
	isOfObject := form > quoted &&
		(strings.HasPrefix(name, "self.") || strings.HasPrefix(name, "this."))
	echoesName := slices.ContainsFunc(wordsOf(name), func(w string) bool {
		return slices.Contains(words, w)
	})
	isConstant := isUpper(value) && len(words) > 0
	isName := len(words) > 1 && hintsAtSecret(words[len(words)-1])
	return !isLabel && !isIdentifier && !isOfObject && !echoesName && !isName && !isConstant &&
		!isKeyword(value) && !anyListed(prose, words) && !strings.ContainsAny(value, `\|<>()[]{}:,`)
}

func isKeyword(value string) bool {
	const keywords = `true false null none undefined string boolean number object required
		optional hidden empty unset missing password passwd pass secret token unknown default
		enabled disabled present test`
	return wordlist.Has(keywords, strings.ToLower(value))
}

// isStandIn reports whether a value only stands for one: a reference, a template or a placeholder.
func isStandIn(value string) bool {
	const (
		templates    = "${ $( {{ #{ <% &lt; %[ *** ... … [redacted enc[ arn: vault: xxxx"
		placeholders = `example changeme change-me change_me changeit your placeholder
			dummy redacted replace todo sample insert xxx %s %v %( %q {}`
	)
	lower, first, last := strings.ToLower(value), value[0], value[len(value)-1]
	isEnclosed := strings.IndexByte("<[{(%", first) >= 0 && strings.IndexByte(">]})%", last) >= 0
	isVariable := first == '$' &&
		(isUpper(value) || !isMixed(value[1:]) || strings.Contains(value, "->"))
	isPlaceholder := containsListed(placeholders, lower) && !hasRandomWord(value)
	return isEnclosed || isVariable || isPlaceholder || containsListed(templates, lower) ||
		strings.Contains(value, maskEnd) || strings.Trim(value, value[:1]) == ""
}

// isCode reports whether a value without quotes is an expression: a call, an index, a member or a
// pointer.
func isCode(value string) bool {
	head := value[:lengthBefore(value, "([{<")]
	operand := strings.TrimLeft(head, "*&!@-+:")
	isName := !strings.ContainsFunc(operand, func(r rune) bool {
		return isOutsideName(r) && !strings.ContainsRune(".:?>-!$", r)
	})
	if head != value {
		return isName && (operand == "" || isWords(operand) || strings.HasSuffix(value, ")"))
	}
	hasOperator := operand != head || strings.ContainsAny(operand, ".:>")
	isAddress := strings.HasPrefix(operand, "0x") && len(value) <= len("0x0123456789abcdef")
	member := operand[strings.LastIndexByte(operand, '.')+1:]
	isKeyOfObject := isName && member != operand && IsName(member)
	return isAddress || isKeyOfObject || (isName && hasOperator && isWords(operand))
}

func isPath(value string) bool {
	return strings.HasPrefix(value, "~/") || (strings.ContainsAny(value, `/\`) && isWords(value))
}

// isMixed reports whether a value has a digit or a symbol in it, as few words and names have.
func isMixed(value string) bool { return strings.ContainsAny(value, "0123456789!@#$%^&*+=~") }

// isWords reports whether a value reads as a name, with few digits and those at the ends of its
// words.
func isWords(value string) bool {
	numerals, changes := 0, 0
	for i := range len(value) {
		if isDigit(value[i]) {
			numerals++
		} else if i > 0 && isDigit(value[i-1]) && isLetter(value[i]) && !isCapital(value[i]) {
			changes++
		}
	}
	return numerals <= 3 && changes == 0 && !hasRandomWord(value)
}

func hasRandomWord(value string) bool {
	separates := func(r rune) bool {
		isInside := isWordByte(byte(r)) || r == '/' || r == '+'
		return r >= utf8.RuneSelf || !isInside
	}
	return slices.ContainsFunc(strings.FieldsFunc(value, separates), isRandom)
}

// isRandom reports whether a word is long, and changes between digits and the cases of letters as
// no name does.
func isRandom(word string) bool {
	const shortest = 16
	return len(word) >= shortest && changesOften(word)
}

func changesOften(word string) bool {
	const fewestChanges = 4
	changes := 0
	for i := 1; i < len(word); i++ {
		previous, current := word[i-1], word[i]
		isInside := (isLetter(previous) || isDigit(previous)) &&
			(isLetter(current) || isDigit(current))
		// A hump of a name has at least two small letters behind its capital.
		goesOn := i+2 < len(word) && isSmall(word[i+1]) && isSmall(word[i+2])
		isShortHump := isCapital(current) && !isCapital(previous) && !goesOn
		if isInside && (isShortHump || isDigit(previous) != isDigit(current)) {
			changes++
		}
	}
	return changes >= max(fewestChanges, len(word)/8)
}

// InLine returns the secret in a line of a .env file, or "". Such a file is there to hold secrets,
// so a random value counts under any name, and a line that sets nothing may continue a value.
func InLine(line string) string {
	line = strings.TrimSpace(line)
	name, value, sets := cutSetting(line)
	isPublic := containsListed("public_ publishable", strings.ToLower(name))
	switch {
	case !sets && !strings.HasPrefix(line, "#"):
		return line
	case value == "", wordlist.Has("true false", strings.ToLower(value)):
		return ""
	case IsName(name) && !isStandIn(value), isSecretValue(name, value, variable):
		return value
	case isPublic:
		return ""
	}
	if found := find(value, false); len(found) > 0 {
		return value[found[0].start:found[0].end]
	}
	words := strings.FieldsFunc(value, isOutsideName)
	if i := slices.IndexFunc(words, isRandom); i >= 0 {
		return words[i]
	}
	return ""
}

// cutSetting reads NAME=value, also in a comment. Any other line is all value.
func cutSetting(line string) (name, value string, sets bool) {
	line = strings.TrimPrefix(strings.TrimLeft(line, "# \t"), "export ")
	name, value, sets = strings.Cut(line, "=")
	name = strings.TrimSpace(name)
	if !sets || strings.ContainsFunc(name, isOutsideName) || isRandom(name) {
		return "", line, false
	}
	value = strings.TrimSpace(value)
	if quote := quoteAt(value); quote != "" {
		value = value[len(quote):]
		return name, value[:quotedLength(value, quote)], true
	}
	value, _, _ = strings.Cut(value, " #")
	return name, strings.TrimSpace(value), true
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
