package hookenv

import (
	"bytes"
	"testing"
)

func TestACallIsNewWhenAnEntryGetsItAgainOrLate(t *testing.T) {
	for _, c := range []struct{ log, own, want string }{
		{"1 a", "1 a", "1"},
		{"1 a,2 b", "2 b", "1"},
		{"1 a,2 b,3 a", "3 a", "3"},
		{"1 a,2 b,3 a,4 b", "4 b", "3"},
		{"1 a,60000000000 b", "60000000000 b", "60000000000"},
		{"1 a", "2 b", ""},
	} {
		if got := firstDelivery(bytes.Split([]byte(c.log), []byte(",")), c.own); got != c.want {
			t.Errorf("%q in %q first arrived at %q, want %q", c.own, c.log, got, c.want)
		}
	}
}
