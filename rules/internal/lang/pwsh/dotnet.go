package pwsh

import (
	"encoding/base64"
	"strings"

	"example.com/hookkit/hookkit/userfile"
	"example.com/hookkit/rules/internal/lang/pwsh/syntax"
	"example.com/hookkit/rules/internal/word"
)

// pureTypes have only static members that change nothing and read no file.
const pureTypes = "math string char int datetime timespan guid version convert text.encoding text.utf8encoding"

func nth(args []value, i int) value {
	if i >= len(args) {
		return value{}
	}
	return args[i]
}

// static follows [type]::name. Any call that it does not work out is listed as a command.
func (r reader) static(member string, isCall bool, args []value) value {
	owner, name, _ := strings.Cut(member[1:], "]::")
	if v, ok := r.staticValue(member, args); ok {
		return v
	}
	switch {
	case owner == "text.encoding" && !isCall && !strings.Contains(name, word.HoleMark):
		return r.likely(literal(name))
	case word.Listed(pureTypes, owner), owner == "io.path" && name != "gettempfilename":
		return something(r.source, args...)
	case strings.Contains(member, word.HoleMark) || !isCall:
		r.shell.Gap("a static member that is not known")
		return something(r.source, args...)
	}
	var operands []argument
	for _, arg := range args {
		r.runBlocksIn(arg, value{})
		if arg.shape != choice {
			arg = text(word.Join("\n", arg.words()...))
		}
		operands = append(operands, argument{value: arg, quoted: true})
	}
	r.source = ""
	return r.capture(func(r reader) { r.program(word.Literal(member), invocation{args: operands}, nil) })
}

func (r reader) staticValue(member string, args []value) (v value, ok bool) {
	first := nth(args, 0)
	switch member {
	case "[scriptblock]::create", "[management.automation.scriptblock]::create":
		r.shell.Gap("code that is made from text")
		return r.evaluate(r.parse(first.word())), true
	case "[io.path]::combine", "[io.path]::join":
		v = first
		for _, part := range args[min(1, len(args)):] {
			if start := part.word().Text; member == "[io.path]::combine" && isRooted(start) {
				v = part
			} else {
				v = r.below(v, part)
			}
		}
	case "[io.path]::getfullpath":
		v = r.located(first)
	case "[io.path]::getdirectoryname":
		v = first.each(parent)
	case "[io.path]::gettemppath":
		v = r.concatenate(r.variable(&syntax.Variable{Scope: "env", Name: "TEMP"}), literal("/"))
	case "[environment]::getenvironmentvariable":
		if v = r.variable(&syntax.Variable{Scope: "env", Name: first.word().String()}); !first.known() {
			return value{}, false
		}
	case "[environment]::getfolderpath":
		v = r.specialFolder(first.name())
	case "[environment]::newline":
		v = literal("\n")
	case "[string]::empty":
		v = literal("")
	case "[convert]::frombase64string":
		v = first // the bytes stay encoded until GetString
	default:
		folder, isFolder := strings.CutPrefix(member, "[environment+specialfolder]::")
		return literal(folder), isFolder && !strings.Contains(folder, word.HoleMark)
	}
	return r.likely(v), true
}

func isRooted(name string) bool {
	return word.IsWindowsPath(name) || strings.HasPrefix(name, "/") || strings.HasPrefix(name, `\`)
}

func (r reader) specialFolder(name string) value {
	const folders = ` userprofile= desktop=/Desktop mydocuments=/Documents personal=/Documents mypictures=/Pictures
		mymusic=/Music myvideos=/Videos applicationdata=/AppData/Roaming localapplicationdata=/AppData/Local`
	for pair := range strings.FieldsSeq(folders) {
		if below, found := strings.CutPrefix(pair, name+"="); found {
			return r.concatenate(text(r.home()), literal(below))
		}
	}
	return something(r.source)
}

// decode is GetString of an encoding, for bytes that came from Base64 or from a download.
func (r reader) decode(encoding string, data value) value {
	if plain, ok := FromBase64(data.word().Text, encoding == "unicode"); ok {
		return r.likely(text(r.shell.Text(plain)))
	}
	return unknown(r.source, data)
}

// FromBase64 decodes text, which for -EncodedCommand is in UTF-16.
func FromBase64(encoded string, isUTF16 bool) (string, bool) {
	data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(encoded), ""))
	if isUTF16 {
		data = append([]byte{0xff, 0xfe}, data...)
	}
	return string(userfile.UTF8(data)), err == nil
}
