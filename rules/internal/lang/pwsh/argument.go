package pwsh

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/lang/pwsh/syntax"
	"example.com/hookkit/rules/internal/word"
)

// An argument is an operand, -Name or -Name:value.
type argument struct {
	name     string // with its dash; empty for an operand
	value    value
	attached bool
	quoted   bool // a program gets it with no wildcard and no ~ expanded
	joined   bool // it is one string, whatever its holes hold
}

func looksLikeParameter(s string) bool {
	isDashedName := len(s) > 1 && s[0] == '-' && strings.IndexByte("-.0123456789", s[1]) < 0
	return s == "--" || isDashedName
}

func (r reader) arguments(nodes []syntax.Arg, program string) (args []argument) {
	for _, node := range nodes {
		arg := argument{name: r.restore(node.Parameter).String(), value: r.evaluate(node.Value)}
		arg.attached = node.Parameter != "" && node.Value != nil
		switch written := node.Value.(type) {
		case *syntax.String:
			arg.quoted = !written.Bare
		case *syntax.Expandable:
			arg.joined = true
		}
		switch r.weigh(arg.value); {
		case node.Splat:
			args = append(args, r.splat(arg.value)...)
		case node.Verbatim:
			args = append(args, r.verbatim(arg.value.word(), program == "cmd")...)
		default:
			args = append(args, arg)
		}
	}
	return args
}

func (r reader) splat(v value) (args []argument) {
	if !v.known() && v.only().kind != table {
		r.shell.Gap("splatting of an unknown value")
	}
	for _, it := range v.items {
		switch it.kind {
		case table:
			for _, e := range it.entries {
				r.weigh(e.value)
				name := "-" + strings.ReplaceAll(e.key, word.HoleMark, "…")
				args = append(args, argument{name: name, value: e.value, attached: true})
			}
		case parameterName:
			args = append(args, argument{name: it.Text})
		default:
			args = append(args, argument{value: single(it)})
		}
	}
	return args
}

// verbatim splits what follows --% as the program will. cmd reads the quotes by itself.
func (r reader) verbatim(line word.Word, keepsQuotes bool) (args []argument) {
	r.shell.Gap("arguments after --%")
	for _, field := range splitCommandLine(line, keepsQuotes) {
		args = append(args, argument{value: text(field), quoted: true})
	}
	return args
}

func splitCommandLine(line word.Word, keepsQuotes bool) (fields []word.Word) {
	start, inQuotes := 0, false
	for i, c := range []byte(line.Text + " ") {
		inQuotes = inQuotes != (c == '"')
		if isQuoted := inQuotes && i < len(line.Text); c != ' ' || isQuoted {
			continue
		}
		if field := line.Slice(start, i); i > start && keepsQuotes {
			fields = append(fields, field)
		} else if i > start {
			fields = append(fields, field.Replace(`"`, word.Word{}))
		}
		start = i + 1
	}
	return fields
}

// variants returns the lists of arguments that the choices among them make.
func (r reader) variants(args []argument) [][]argument {
	all := [][]argument{args}
	for i, arg := range args {
		if arg.value.shape != choice || len(all)*len(arg.value.items) > mostChoices {
			continue // the choices then stand side by side
		}
		var more [][]argument
		for _, variant := range all {
			for _, v := range arg.value.choices() {
				r.shell.Spend(len(variant))
				variant = slices.Clone(variant)
				variant[i].value = v
				more = append(more, variant)
			}
		}
		all = more
	}
	return all
}

// cmdletWords repeats a parameter for each item of an array.
func (r reader) cmdletWords(args []argument) (words []word.Word) {
	for i, arg := range args {
		follows := arg.name == "" && i > 0 && args[i-1].name != "" && !args[i-1].attached
		values := arg.value.words()
		switch {
		case arg.name != "" && !arg.attached:
			words = append(words, word.Literal(arg.name))
		case len(values) == 0 && arg.attached:
			values = boolean(false).words()
		case len(values) == 0 && follows:
			values = []word.Word{{}}
		}
		for n, w := range values {
			w = r.fromHome(wild(w, "*?"))
			switch {
			case arg.attached:
				w = word.Join(":", word.Literal(arg.name), w)
			case looksLikeParameter(w.Text):
				w = word.Join("", word.Literal("./"), w) // a string is never a parameter
			}
			if follows && n > 0 {
				words = append(words, word.Literal(args[i-1].name))
			}
			words = append(words, w)
		}
	}
	return words
}

func (r reader) programWords(args []argument) (words []word.Word) {
	for _, arg := range args {
		if arg.name != "" && !arg.attached {
			words = append(words, word.Literal(arg.name))
		}
		for _, it := range arg.value.items {
			w := it.Word
			switch {
			case arg.attached:
				w = word.Join(":", word.Literal(arg.name), w)
			case it.block != nil:
				w = r.likely(text(r.restore(it.block.Source))).word()
			case !arg.quoted:
				w = r.fromHome(wild(w, "*?["))
				w.Splits = w.Only() != nil && !arg.joined
			}
			words = append(words, w)
		}
	}
	return words
}

// wild marks the wildcards in a word.
func wild(w word.Word, wildcards string) word.Word {
	marked := w.Text
	for _, c := range wildcards {
		marked = strings.ReplaceAll(marked, string(c), word.WildMark+string(c))
	}
	return word.FromMarked(marked, w.Holes)
}

func (r reader) fromHome(w word.Word) word.Word {
	if w.Text == "~" || strings.HasPrefix(w.Text, "~/") || strings.HasPrefix(w.Text, `~\`) {
		return word.Join("", r.home(), w.Tail(1))
	}
	return w
}
