package hookkit

import "strings"

const secretWords = `password passwd passphrase secret token credential authorization extraheader cookie
	apikey api_key api-key access_key access-key private_key private-key`

// IsSecretName reports whether a variable, a header, an option or a setting holds a secret, by its name alone.
// A later release may know more names.
func IsSecretName(name string) bool {
	name = strings.ToLower(strings.TrimLeft(name, "-$"))
	for word := range strings.FieldsSeq(secretWords) {
		if strings.Contains(name, word) {
			return true
		}
	}
	switch last := name[strings.LastIndexAny(name, "_-.")+1:]; last {
	case "pass", "auth":
		return true
	case "key", "pwd", "pat":
		return last != name // alone, these are everyday words
	}
	return false
}
