package shell

import "strings"

// FlagValues returns each value that a command line gives a flag.
func FlagValues(args []string, flag string) (values []string) {
	for i, arg := range args {
		switch name, attached, isAttached := strings.Cut(arg, "="); {
		case arg == "--":
			return values
		case name == flag && isAttached:
			values = append(values, attached)
		case name == flag && i+1 < len(args):
			values = append(values, args[i+1])
		}
	}
	return values
}

// LastValue returns the one that counts where a flag is given twice.
func LastValue(args []string, flag string) (value string, found bool) {
	if values := FlagValues(args, flag); values != nil {
		return values[len(values)-1], true
	}
	return "", false
}
