package sh

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"example.com/hookkit/rules/internal/lang/interp"
	"example.com/hookkit/rules/internal/word"
)

// Setting one of zsh's tables changes what later commands mean, and it evaluates what is assigned to its integers.
const (
	zshTables   = "aliases galiases saliases commands functions options nameddirs argv dirstack module_path"
	zshIntegers = `COLUMNS LINES SHLVL HISTSIZE SAVEHIST FUNCNEST KEYTIMEOUT LISTMAX MAILCHECK ERRNO UID EUID GID EGID
		TRY_BLOCK_ERROR TRY_BLOCK_INTERRUPT`
)

// longForms rewrites the short forms of zsh's compound commands, which the parser lacks.
// The body of a short loop then reaches to the end of the text.
func longForms(text string) string {
	for _, form := range []struct{ short, long string }{
		{`\b(?:if|elif|while|until) +(\[\[.*?\]\]|\(\(.*?\)\)) +([{\w])`, "\n$1 && $2"},
		{`\} *(?:else|always) *\{`, "} || {"},
		{`\brepeat +\S+[;\s]+do\b`, "while :; do"},
		{`\brepeat +\S+ +\{`, "{"},
		{`\bfor +(\w+) +\(((?:[^()]|\([^()]*\))*)\);?`, "for $1 in $2;"},
		{`(?s)\b(for +\w+ +in [^;\n]*;) *((?:[^d\s]|d[^o]|do\w).*)`, "$1 do $2\ndone"},
	} {
		text = regexp.MustCompile(form.short).ReplaceAllString(text, form.long)
	}
	return text
}

// patternGroup stands in a plain wildcard for (a|b), <1-9> or a glob qualifier, which the parser takes for text.
func (e *expander) patternGroup(text string, context quoting) string {
	start := strings.IndexAny(text, "(<")
	if start < 0 || context > inAssignment || strings.HasSuffix(text[:start], `\`) {
		return text
	}
	e.document(strings.TrimSuffix(text[start:], "$"))
	if context != bare {
		return text
	}
	e.Gap("a zsh pattern")
	return text[:start] + "*"
}

// withModifiers moves the modifiers of $name:h out of the text that follows the parameter.
func withModifiers(parts []syntax.WordPart) []syntax.WordPart {
	parts = slices.Clone(parts)
	for i := 1; i < len(parts); i++ {
		node, isParameter := parts[i-1].(*syntax.ParamExp)
		lit, isText := parts[i].(*syntax.Lit)
		if !isParameter || !isText || !node.Short {
			continue
		}
		modified, text := *node, lit.Value
		for strings.HasPrefix(text, ":") {
			end := len(text) - len(strings.TrimLeft(text[1:], "gwf")) + 1
			if end > len(text) || strings.IndexByte("htreaAPulqQcs&FW", text[end-1]) < 0 {
				break
			}
			modified.Modifiers, text = append(modified.Modifiers, &syntax.Lit{Value: text[1:end]}), text[end:]
		}
		parts[i-1], parts[i] = &modified, &syntax.Lit{Value: text}
	}
	return parts
}

// modify applies one modifier, such as the h of ${name:h}.
func (e *expander) modify(values []Word, modifier, source string) []Word {
	if !word.Listed("h t r e a A P u l", modifier) {
		e.Gap("a zsh modifier")
		e.document(modifier)
	}
	changed := e.mapValues(values, source, func(text string) (string, bool) {
		switch modifier {
		case "h":
			dir, _ := path.Split(strings.TrimRight(text, "/"))
			isBareName := dir == "" && !path.IsAbs(text)
			return path.Dir(dir), isBareName || path.Dir(dir)+"/" == dir || dir == "/"
		case "t":
			return path.Base(text), strings.Trim(text, "/") != ""
		case "r":
			return strings.TrimSuffix(text, path.Ext(text)), true
		case "e":
			return strings.TrimPrefix(path.Ext(text), "."), true
		case "u":
			return strings.ToUpper(text), true
		}
		return strings.ToLower(text), modifier == "l"
	})
	for i, value := range values {
		if word.Listed("a A P", modifier) && value.Text != "" {
			// Links may lead elsewhere.
			changed[i] = e.Likely(e.state.newCommand().Path(value).Cleaned(), source)
		}
	}
	return changed
}

// applyFlags joins and splits values as the flags of ${(flags)name} say.
func (e *expander) applyFlags(flags string, values []Word, separate bool) ([]Word, bool) {
	separator := ""
	for flags != "" {
		flag, argument := flags[0], "\n"
		if flags = flags[1:]; strings.IndexByte("sj", flag) >= 0 && flags != "" {
			closing := strings.NewReplacer("[", "]", "{", "}", "<", ">").Replace(flags[:1])
			argument, flags, _ = strings.Cut(flags[1:], closing)
		}
		switch {
		case flag == '@':
			separate = true
		case flag == 'j' || flag == 'F':
			e.SpendBytes(len(argument) * len(values))
			values = []Word{word.Join(argument, values...)}
		case strings.IndexByte("sf", flag) >= 0 && argument != "":
			separator = argument
		case flag == 'U' || flag == 'L':
			values = e.modify(values, strings.ToLower(string(flag)), "${…}")
		case flag == 'e':
			values = []Word{e.document(e.Encode(word.Join(" ", values...)))}
			fallthrough
		default:
			e.Gap("a zsh expansion flag")
			if flag == 'z' {
				separator = " "
			}
		}
	}
	if separator == "" {
		return values, separate
	}
	joined := word.Join(" ", values...).Replace(separator, word.Literal(interp.ReturnMark))
	return splitting(joined, interp.ReturnMark), true
}

// evaluateOperands judges the arguments that a builtin of zsh evaluates as arithmetic.
func (e *expander) evaluateOperands(cmd *Command) {
	switch args := cmd.Args; cmd.Program.Text {
	case "exit", "return", "break", "continue", "shift":
		for _, arg := range args {
			e.operand(arg)
		}
	case "test", "[":
		for i := 1; i < len(args); i++ {
			if args[i-1].Text == "-t" && !word.Listed("] = == !=", args[i].Text) {
				e.operand(args[i])
			}
		}
	case "printf":
		if len(args) > 0 && args[0].Text == "--" {
			args = args[1:]
		}
		if len(args) > 0 {
			e.evaluateFormatted(args[0].Text, args[1:])
		}
	}
}

// evaluateFormatted judges the values that a format of printf takes as numbers.
func (e *expander) evaluateFormatted(format string, values []Word) {
	var isNumber []bool
	inOrder := !slices.ContainsFunc(values, func(value Word) bool { return value.Splits || value.Wild() })
	for _, conversion := range strings.Split(strings.ReplaceAll(format, "%%", ""), "%")[1:] {
		verb := strings.TrimLeft(conversion, "-+ #0123456789.")
		isNumber = append(isNumber, strings.IndexAny(verb, "sbqc") != 0)
		inOrder = inOrder && strings.IndexAny(verb, "*$") != 0
	}
	if !slices.Contains(isNumber, true) {
		return
	}
	for i, value := range values {
		if !inOrder || isNumber[i%len(isNumber)] {
			e.operand(value.Replace(".", Word{}))
		}
	}
}

// print runs zsh's own echo.
func (e *expander) print(cmd *Command) {
	args := word.ParseLeading("-r -n -l -N -f= -v= -u= -C=", cmd.Args)
	text := word.Line(word.Join(" ", args.Operands...))
	if format, given := args.Last("-f"); given {
		e.evaluateFormatted(format.Text, args.Operands)
		text = e.printf(slices.Concat([]Word{format}, args.Operands))
	} else if args.Has("-l -N") {
		text = word.Line(word.Join("\n", args.Operands...))
	}
	if text = e.Likely(text, "$(print …)"); args.Has("-v") {
		e.assign(args.Text("-v"), text.TrimRight("\n"))
	} else {
		e.scope.Print(text)
	}
}
