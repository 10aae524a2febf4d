package syntax_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"example.com/hookkit/rules/internal/lang/pwsh/syntax"
)

// show writes a tree compactly, without its empty fields and sources.
func show(value reflect.Value) string {
	var parts []string
	switch value.Kind() {
	case reflect.Interface, reflect.Pointer:
		return show(value.Elem())
	case reflect.Slice:
		for i := range value.Len() {
			parts = append(parts, show(value.Index(i)))
		}
		return strings.Join(parts, " ")
	case reflect.Uint8:
		return string(rune(value.Uint()))
	case reflect.Struct:
	default:
		return fmt.Sprint(value)
	}
	for field, value := range value.Fields() {
		switch {
		case value.IsZero() || field.Name == "Source" || field.Name == "Offset" || field.Name == "Bare":
		case value.Kind() == reflect.Bool:
			parts = append(parts, field.Name)
		default:
			parts = append(parts, show(value))
		}
	}
	switch name, inner := value.Type().Name(), strings.Join(parts, " "); name {
	case "String":
		return "<" + inner + ">"
	case "Variable":
		return "$" + strings.Join(parts, ":")
	case "Pipeline", "Stage", "Arg", "Number":
		return inner
	case "Command", "Binary", "Unary":
		return "(" + inner + ")"
	case "Block":
		return "{" + inner + "}"
	default:
		return name + "(" + inner + ")"
	}
}

var trees = [][2]string{
	{`rm -Rec a,b -Confirm:$false @more -- -x`, `(<rm> -Rec Array(<a> <b>) -Confirm $false $more Splat -- <-x>)`},
	{`a $env:TEMP\x $b.c/d "e"f g"h i" j>k l#m # n`,
		`(<a> Expandable($env:TEMP <\x>) Member($b <c>) </d> <e> <f> <gh i> <j>k> <l#m>)`},
	{"\ufeffa –b “c” ‘d’ `\r\n e <# f #>\r\ng\rh", `(<a> -b <c> <d> <e>) (<g>) (<h>)`},
	{"a 'b''c' \"d\"\"`$e`u{41}${f g}\"", `(<a> <b'c> Expandable(<d"$eA> $f g))`},
	{`"a $(b ""c d"") e"`, `Expandable(<a > {(<b> <c d>)} < e>)`},
	{"@'\r\n$a\n '@\r\n'@; @\"\n\"$b\n\"@; @'\n'@", "<$a\n '@> Expandable(<\"> $b) <>"},
	{`a --% b; "|" $c | d`, `(<a> <b; "|" $c> Verbatim) (<d>)`},
	{`& $a b; . .\c; .\d; 7z x; ..\e; .$f`, `(& $a <b>) (. <.\c>) (<.\d>) (<7z> <x>) (<..\e>) (. $f)`},
	{`a 2>&1 *>>b; 1 >c`, `(<a>) Redirect(2) Redirect(* Append <b>) 1 Redirect(1 <c>)`},
	{
		"a && b ||\n c & d\n| foreach { e }",
		`Chain(Chain((<a>) && (<b>)) || (<c>)) (<d>) (<foreach> ScriptBlock((<e>)))`,
	},
	{`1 + 2 * 3kb -EQ 4 -and !$a`, `(((1 + (2 * 3kb)) -eq 4) -and (-not $a))`},
	{`$a ? 1..2 : $b ?? -1`, `If($a {(1 .. 2)} {($b ?? (- 1))})`},
	{`[int]$a, $b += c`, `Assign(Array(Cast(int $a) $b) += (<c>))`},
	{`[System.IO.File]::Delete($a[0], (1, 2))`, `Member(Type(io.file) <Delete> Static Call Index($a 0) {Array(1 2)})`},
	{`@(a).ForEach{ b }`, `Member((@ {(<a>)}) <ForEach> Call ScriptBlock((<b>)))`},
	{"@{a = b; 'c' = 1\nd = {}}", `Hashtable(Entry(<a> (<b>)) Entry(<c> 1) Entry(<d> ScriptBlock()))`},
	{"if (a) {b}\nelseif (c) {d}\nelse {e} f", `If((<a>) {(<b>)} If((<c>) {(<d>)} {(<e>)})) (<f>)`},
	{`:x foreach ($a in b) { break x }`, `Foreach($a (<b>) {Jump(break <x>)})`},
	{`for (;;$i++) {}; do {} until (1)`, `Loop((++ $i) {}) Loop((-not {1}) {} BodyFirst)`},
	{`switch -w ($a) { b* {c} default {d} }`, `Switch(wildcard $a Case(<b*> {(<c>)}) Case({(<d>)}))`},
	{`try {a} catch [b], [c] {d} finally {e}; trap {f}`, `Try({(<a>)} {(<d>)} {(<e>)}) Try({} {(<f>)})`},
	{`function a-b { [CmdletBinding()] param([Parameter(Mandatory, Position=0)][string[]]$c = 1, $d) process {e} }`,
		`Function(a-b ScriptBlock(Param(c string[] 1) Param(d) (<e>)))`},
	{"a (b)::\nc @d#; 1:", `(<a> {(<b>)} <::>) (<c> <@d#>) (<1:>)`},
	{`{ param([ValidateScript({a})]$b) c }`, `ScriptBlock(Param(b) {(<a>)} (<c>))`},
	{`class A : B { static [int]$c = 1; A($d) : base(2) {e} }`, `Class(1 Function(A ScriptBlock(Param(d) 2 (<e>))))`},
}

func TestTrees(t *testing.T) {
	for _, test := range trees {
		script, err := syntax.Parse(test[0])
		if got := show(reflect.ValueOf(script.End)); err != nil || got != test[1] {
			t.Errorf("%q\n got %s (%v)\nwant %s", test[0], got, err, test[1])
		}
	}
}

func TestReadsOnAfterAnError(t *testing.T) {
	invalid := []string{")", "}", "if a", "1 2", "a < b", "$a = ", "a | | b", "{ 1 2 }", `"$(1 2)"`, "try {}"}
	for _, bad := range invalid {
		script, err := syntax.Parse("first\n" + bad + "; last")
		got := show(reflect.ValueOf(script.End))
		if !strings.HasPrefix(fmt.Sprint(err), "line 2: ") || !strings.HasSuffix(got, "(<last>)") {
			t.Errorf("%q: %s, %v", bad, got, err)
		}
	}
}

func TestLimits(t *testing.T) {
	const many = 50000
	scripts := []string{strings.Repeat("a", syntax.MaxSize+1), strings.Repeat(`"$(`, many) + strings.Repeat(`)"`, many)}
	for _, unit := range []string{
		"(", "{", "$(", "@{a=", "!", "[a]", "$a=", "1+", "a&&", "$a.", "$a[", "1 ? ", "a (", "if(1){", "[a(", "{begin",
		"{param($a=", "$a.b(", "class a{b(){",
	} {
		scripts = append(scripts, strings.Repeat(unit, many))
	}
	for _, source := range scripts {
		if _, err := syntax.Parse(source); !errors.Is(err, syntax.ErrLimit) {
			t.Errorf("%.20q: %v", source, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, test := range trees {
		f.Add(test[0])
	}
	f.Fuzz(func(t *testing.T, source string) {
		script, _ := syntax.Parse(source)
		if script == nil {
			t.Fatal("there is no tree")
		}
	})
}
