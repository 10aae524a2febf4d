// Package wordlist searches lists that are plain text, which cost a hook nothing at start-up. It is
// not part of the public API.
package wordlist

import "strings"

// Has reports whether name is in a list separated by white space.
func Has(list, name string) bool {
	for offset := 0; name != ""; {
		i := strings.Index(list[offset:], name)
		if i < 0 {
			return false
		}
		start, end := offset+i, offset+i+len(name)
		if (start == 0 || list[start-1] <= ' ') && (end == len(list) || list[end] <= ' ') {
			return !strings.ContainsAny(name, " \t\n")
		}
		offset = start + 1
	}
	return false
}
