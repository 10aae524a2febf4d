package terminal

import (
	"testing"
	"time"
)

func TestTextForPeople(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Safe("a\x1b[2J\nü"), `a\x1b[2J\nü`},
		{Safe("a\u202eb"), `a\u202eb`},
		{SafeLines("a\r\n\tb\a"), "a\n    b\\a"},
		{Clip("äöü", 3), "äöü"},
		{Clip("äöüß", 3), "äö…"},
		{Quote("echo", "", "it's", "$HOME"), `echo '' 'it'\''s' '$HOME'`},
		{QuoteSafe("a b", "it's\n\x1b"), `'a b' $'it\'s\n\033'`},
		{Age(-time.Second), "0s"},
		{Age(47 * time.Hour), "47h"},
		{Age(48 * time.Hour), "2d"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
