package pwsh

import (
	"slices"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

// A parameter is one that a function declares, or one of a cmdlet that the reader runs by itself.
type parameter struct {
	name      string // in lower case
	isSwitch  bool
	namedOnly bool
}

// bind gives the arguments to the parameters, by name or by a prefix of it and then by position.
func bind(signature []parameter, args []argument) (given map[string]value, rest []argument) {
	given = map[string]value{}
	var unnamed []argument
	for i := 0; i < len(args); i++ {
		arg := args[i]
		param, found := findParameter(signature, arg.name)
		switch {
		case !found:
			unnamed = append(unnamed, arg)
		case arg.attached:
			given[param.name] = arg.value
		case param.isSwitch:
			given[param.name] = boolean(true)
		case i+1 < len(args):
			i++
			given[param.name] = args[i].value
		}
	}
	for _, arg := range unnamed {
		free := slices.IndexFunc(signature, func(p parameter) bool {
			_, isGiven := given[p.name]
			return !isGiven && !p.isSwitch && !p.namedOnly
		})
		if arg.name != "" || free < 0 {
			rest = append(rest, arg)
		} else {
			given[signature[free].name] = arg.value
		}
	}
	return given, rest
}

func findParameter(signature []parameter, written string) (found parameter, ok bool) {
	name := strings.ToLower(strings.TrimPrefix(written, "-"))
	for _, param := range signature {
		if param.name == name {
			return param, true
		}
		if !ok && name != "" && strings.HasPrefix(param.name, name) {
			found, ok = param, true
		}
	}
	return found, ok
}

// signatureOf reads a list in which "name" may be given by position, "-name=" only by name, and "-name" is a switch.
func signatureOf(list string) (signature []parameter) {
	for field := range strings.FieldsSeq(list) {
		isNamed := field[0] == '-'
		isSwitch := isNamed && !strings.HasSuffix(field, "=")
		signature = append(signature, parameter{strings.Trim(field, "-="), isSwitch, isNamed})
	}
	return signature
}

// parameters binds a cmdlet's arguments, and returns the operands that are left.
func (r reader) parameters(list string, args []argument) (given map[string]value, operands value) {
	given, rest := bind(signatureOf(list+" -erroraction= -ea="), args)
	if slices.ContainsFunc(rest, func(arg argument) bool { return arg.name != "" }) {
		r.shell.Gap("a parameter that is not known")
	}
	return given, asList(rest)
}

// asList returns arguments as $args holds them.
func asList(args []argument) value {
	list := value{shape: array}
	for _, arg := range args {
		if arg.name != "" {
			list.items = append(list.items, item{Word: word.Literal(arg.name), kind: parameterName})
		}
		list.items = append(list.items, arg.value.items...)
	}
	return list
}

// firstGiven returns the value of a parameter that has several names.
func firstGiven(given map[string]value, names string) (value, bool) {
	for name := range strings.FieldsSeq(names) {
		if v, ok := given[name]; ok {
			return v, true
		}
	}
	return value{}, false
}
