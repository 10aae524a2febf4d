package wordlist

import "testing"

func TestOnlyAWholeWordIsListed(t *testing.T) {
	const list = "catalog cat\n\tdog log"
	for name, want := range map[string]bool{
		"catalog": true, "cat": true, "dog": true, "log": true,
		"": false, "at": false, "dog log": false, "cat\n\tdog": false,
	} {
		if Has(list, name) != want {
			t.Errorf("%q: want %t", name, want)
		}
	}
}
