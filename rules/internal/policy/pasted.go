package policy

import (
	"strings"
	"unicode"
)

// asSeen returns pasted text as it looks: with a plain space for any other, and without invisible characters.
func asSeen(text string) string {
	var previous rune
	return strings.Map(func(c rune) rune {
		// Persian and emoji are spelled with joiners.
		isSpelling := previous > unicode.MaxASCII && unicode.In(c, unicode.Join_Control, unicode.Variation_Selector)
		switch {
		case c <= unicode.MaxASCII || isSpelling:
		case unicode.IsSpace(c):
			c = ' '
		case unicode.In(c, unicode.C, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
			return -1
		}
		previous = c
		return c
	}, text)
}

// cleaned takes the items of a list as they look. It is for values in which an unseen character is never meant, and
// which would leave a hole if they were dropped.
func cleaned(list *node) *node {
	for _, item := range list.children {
		item.text = strings.TrimSpace(asSeen(item.text))
	}
	return list
}
