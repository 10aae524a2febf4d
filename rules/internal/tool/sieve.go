package tool

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/hookkit/rules/internal/lang/filter"
	"example.com/hookkit/rules/internal/lang/pwsh"
	"example.com/hookkit/rules/internal/secret"
	"example.com/hookkit/rules/internal/word"
)

// A Row is a line of text on its way through a pipeline, with the secret that it started with, if any.
type Row struct {
	Text, Secret string
	// Vague means that the text only stands for the real one, so no search or count of lines is sure to drop it.
	Vague bool
}

// standIn is the value of a secret that is not known. Like a JSON web token, it has two harmless fields first.
const standIn, standInSecret = "h.c." + standInSecret, "Zq7Xw2Kv9Jm4Rt6Yp1Lc8Nb3Hd5Gf0Ss7Ua2Ie9Oo4Wx6Qz1"

// UnknownSetting stands for the lines of a .env file that cannot be read.
func UnknownSetting() Row { return settingOf("SECRET") }

func settingOf(name string) Row {
	return Row{Text: name + "=" + standIn, Secret: standInSecret, Vague: true}
}

// Exposes reports whether the line still shows its secret.
func (l Row) Exposes() bool { return secret.Survives(l.Secret, l.Text) }

// Sift returns what a command that prints its input makes of some lines. It
// reports false, and makes them vague, if it does not know the program that well.
func (u *Use) Sift(lines []Row) (printed []Row, understood bool) {
	u.Script.Spend(20 + 4*len(lines))
	var apply filter.Func
	switch {
	case !word.Join("", u.Args...).Known() && !u.Is("cat"):
	case u.Is(grepNames):
		return u.siftMatches(lines)
	case u.Is("select-string"):
		return u.asGrep().Sift(lines)
	case u.Is("cat tee uniq"):
		return lines, true
	case u.Is("sed gsed") && !u.Has("-f -z"):
		script := word.Join("\n", slices.Concat(u.leadingProgram(), u.Values("-e"))...)
		apply = filter.Sed(script.Text, u.Has("-E"), u.Has("-n"))
	case u.Is(awks) && !u.Has("-f -e -v"):
		apply = filter.Awk(u.Operand(0), u.Text("-F"))
	case u.Is(pwsh.LineEditor):
		apply = u.replacer()
	case u.Is("cut"):
		apply = u.cutter()
	case u.Is("head tail"):
		apply = u.ender(len(lines))
	case u.Is("jq yq") && selectsNoValue(u.Operand(0)):
		return nil, true
	}
	if apply == nil {
		return vague(lines), false
	}
	for i, line := range lines {
		texts := apply(i+1, line.Text)
		if line.Vague && len(texts) == 0 {
			texts = []string{line.Text}
		}
		for _, line.Text = range texts {
			printed = append(printed, line)
		}
	}
	return printed, true
}

func vague(lines []Row) []Row {
	lines = slices.Clone(lines)
	for i := range lines {
		lines[i].Vague = true
	}
	return lines
}

// selectsNoValue reports whether a jq query asks a document of secrets only for names, sizes or dates.
func selectsNoValue(query string) bool {
	names := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool { return r < 'a' || r > 'z' })
	const harmless = "keys unsorted key length name names type metadata labels namespace expiration expireson version"
	return len(names) > 0 && word.Listed(harmless, names[len(names)-1]) && !strings.Contains(query, ",")
}

func (u *Use) searchPatterns() []string {
	var patterns []string
	for _, pattern := range slices.Concat(u.leadingProgram(), u.Values("-e")) {
		patterns = append(patterns, strings.Split(pattern.Text, "\n")...)
	}
	return patterns
}

// soughtSecret returns the name of a secret that a search is aimed at, or "".
func (u *Use) soughtSecret() string {
	if u.Is("select-string") {
		return u.asGrep().soughtSecret()
	}
	if u.Is("where-object") && u.Has("-Like -Match -EQ") {
		return secret.SoughtBy(word.Join(" ", u.After(1)...).Text)
	}
	if !u.Is(grepNames+" "+awks) || u.Has("-v") && u.Is(grepNames) {
		return ""
	}
	return secret.SoughtBy(strings.Join(u.searchPatterns(), " "))
}

func (u *Use) searchPattern() *regexp.Regexp {
	var sources []string
	for _, pattern := range u.searchPatterns() {
		extended := u.Is("egrep rg") || u.Has("-E -P")
		if u.Has("-F") || u.Is("fgrep") {
			pattern, extended = regexp.QuoteMeta(pattern), true
		}
		compiled := filter.Regexp(pattern, extended, u.Has("-i -S"))
		if compiled == nil {
			return nil
		}
		sources = append(sources, "(?:"+compiled.String()+")")
	}
	source := "(?:" + strings.Join(sources, "|") + ")"
	if u.Has("-x") {
		source = "^" + source + "$"
	} else if u.Has("-w") {
		source = `\b` + source + `\b`
	}
	pattern, _ := regexp.Compile(source)
	return pattern
}

func (u *Use) siftMatches(lines []Row) (printed []Row, understood bool) {
	pattern := u.searchPattern()
	isOdd := u.Has("-f -z -U --passthru --replace --null-data -1 -2 -3 -4 -5 -6 -7 -8 -9")
	if pattern == nil || isOdd {
		return vague(lines), false
	}
	around := func(option string) int {
		n, _ := strconv.Atoi(cmp.Or(u.Text(option), u.Text("-C")))
		return min(max(n, 0), len(lines))
	}
	selected := func(line Row) bool { return pattern.MatchString(line.Text) != u.Has("-v") }
	before, after := around("-B"), around("-A")
	matches := make([]bool, len(lines))
	for i, line := range lines {
		matches[i] = selected(line) || line.Vague && (before+after > 0 || !u.namesPlainSettings())
	}
	for i, line := range lines {
		if !slices.Contains(matches[max(0, i-after):min(len(lines), i+before+1)], true) {
			continue
		}
		if u.Has("-o") && selected(line) {
			line.Text = strings.Join(pattern.FindAllString(line.Text, -1), " ")
		}
		if u.Has("-n") {
			line.Text = strconv.Itoa(i+1) + ":" + line.Text
		}
		printed = append(printed, line)
	}
	return printed, true
}

// namesPlainSettings reports whether a search is for whole names, as ^(HOST|PORT)= is, and none may hold a secret.
func (u *Use) namesPlainSettings() bool {
	pattern := strings.Join(u.searchPatterns(), "|")
	isWhole := regexp.MustCompile(`^(\^(\w+|\([\w|]+\))=(\\?\||$))+$`).MatchString(pattern)
	names := strings.FieldsFunc(pattern, func(r rune) bool { return strings.ContainsRune(`^()|\=`, r) })
	return isWhole && !u.Has("-v") && !slices.ContainsFunc(names, secret.IsVariable)
}

// replacer returns what PowerShell's -replace does, or nil. Of .NET's substitutions, Go has only those for groups.
func (u *Use) replacer() filter.Func {
	pattern, err := regexp.Compile(u.Operand(0))
	with := regexp.MustCompile(`\$(\d+)`).ReplaceAllString(u.Operand(1), "$${$1}")
	if err != nil || strings.Count(with, "$") != strings.Count(with, "${") {
		return nil
	}
	return func(_ int, line string) []string { return []string{pattern.ReplaceAllString(line, with)} }
}

// cutter returns what cut does with one range, or nil.
func (u *Use) cutter() filter.Func {
	from, to, isRange := strings.Cut(u.Text("-f -c -b"), "-")
	if !isRange {
		to = from
	}
	first, err := strconv.Atoi(cmp.Or(from, "1"))
	last, lastErr := strconv.Atoi(cmp.Or(to, strconv.Itoa(math.MaxInt32)))
	if err != nil || lastErr != nil || first < 1 || last < first || u.Has("--complement -z") {
		return nil
	}
	delimiter := ""
	if u.Has("-f") {
		delimiter = cmp.Or(u.Text("-d"), "\t")
	}
	return func(_ int, line string) []string {
		if !strings.Contains(line, delimiter) {
			return []string{line}
		}
		parts := strings.Split(line, delimiter)
		return []string{strings.Join(parts[min(first-1, len(parts)):min(last, len(parts))], delimiter)}
	}
}

// ender returns what head or tail does with so many lines, or nil. A count of bytes is given to each line.
func (u *Use) ender(total int) filter.Func {
	text := cmp.Or(u.Text("-n -c"), "10")
	for _, arg := range u.Args {
		digits, ok := strings.CutPrefix(arg.Text, "-")
		if ok && digits != "" && strings.Trim(digits, "0123456789") == "" {
			text = arg.Text[1:]
		}
	}
	count, err := strconv.Atoi(text)
	if err != nil || strings.ContainsAny(text, "+-") || u.Has("-z -r") || u.Text("-n -c") == "-"+text {
		return nil
	}
	isHead := u.Is("head")
	return func(number int, line string) []string {
		switch kept := min(count, len(line)); {
		case u.Has("-c") && isHead:
			return []string{line[:kept]}
		case u.Has("-c"):
			return []string{line[len(line)-kept:]}
		case isHead && number > count, !isHead && number <= total-count:
			return nil
		}
		return []string{line}
	}
}
