package arbiter

import (
	"slices"
	"strings"
	"unicode"

	"example.com/hookkit/rules/internal/arbiter/permission"
	"example.com/hookkit/rules/internal/word"
)

// A Cause is the part of a request for which a person is asked.
type Cause struct {
	Shape string
	// Narrowest and Widest bound the allow rules that are fit to offer for it. Both are empty when none is.
	Narrowest, Widest string
}

// Cause returns the part that was objected to, or else the first that does more than read.
func (x *Examination) Cause() Cause {
	if x.Tool.Source() == "" {
		rule := x.toolRule()
		return Cause{x.Tool.Name, rule, rule}
	}
	cmd := x.judged
	for _, next := range x.Exact.Commands {
		if cmd == nil && next.Name != "" && x.readOnly(x.Exact.Use(next)) != nil {
			cmd = next
		}
	}
	if cmd == nil || cmd.Name == "" {
		return Cause{}
	}
	shape := x.Exact.Shape(cmd)
	cause := Cause{Shape: shape.Name}
	all := slices.Concat([]word.Word{cmd.Program}, cmd.Args)
	var words []string
	for _, w := range all {
		if !isPlain(w) {
			break
		}
		words = append(words, w.Text)
	}
	isWhole := len(words) == len(all)
	wouldBeTooWide := shape.RunsAnything || len(words) <= shape.Fixed || shape.Risky && !isWhole
	if wouldBeTooWide || x.isBeyondPowerShellRules(cmd) {
		return cause
	}
	cause.Widest = x.shell.Rule(strings.Join(words[:1+shape.Fixed], " ") + " *")
	if !isWhole {
		words = append(words, "*")
	}
	if cause.Narrowest = x.shell.Rule(strings.Join(words, " ")); shape.Risky {
		cause.Widest = cause.Narrowest
	}
	return cause
}

// isPlain reports whether a word means only itself in a rule.
func isPlain(w word.Word) bool {
	return w.Exact() && w.Text != "" && !strings.ContainsFunc(w.Text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:=@,+%", r)
	})
}

// toolRule returns a rule for a fetch from one host, or for an MCP tool whose name says that it only looks.
func (x *Examination) toolRule() string {
	name := x.Tool.Name
	if host := permission.Host(x.Tool.URL); name == "WebFetch" && isPlain(word.Literal(host)) {
		return "WebFetch(domain:" + host + ")"
	}
	verb := strings.ToLower(name[strings.LastIndex(name, "__")+1:])
	verb = strings.TrimPrefix(verb, "_")
	verb = verb[:strings.IndexAny(verb+"_", "_-")]
	looks := strings.HasPrefix(name, "mcp__") && word.Listed("get list search read find describe resolve", verb)
	if name == "WebSearch" || looks && isPlain(word.Literal(name)) {
		return name
	}
	return ""
}
