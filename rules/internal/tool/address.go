package tool

import (
	"encoding/hex"
	"strconv"
	"strings"

	"example.com/hookkit/rules/internal/word"
)

// This file stands in for net/netip and net/url, whose initialisation every hook would pay for.

// isLoopback knows the usual spellings. Any other counts as a remote host.
func isLoopback(host string) bool {
	if word.Listed("localhost ::1 0:0:0:0:0:0:0:1", host) {
		return true
	}
	octets := strings.Split(strings.TrimPrefix(host, "::ffff:"), ".")
	for _, octet := range octets {
		if number, err := strconv.ParseUint(octet, 10, 8); err != nil || strconv.FormatUint(number, 10) != octet {
			return false
		}
	}
	return len(octets) == 4 && octets[0] == "127"
}

// percentDecode undoes a URL's escapes, and fails on a broken one.
func percentDecode(text string) (string, bool) {
	var decoded []byte
	for {
		plain, rest, isEscaped := strings.Cut(text, "%")
		if decoded = append(decoded, plain...); !isEscaped {
			return string(decoded), true
		}
		char, _ := hex.DecodeString(rest[:min(2, len(rest))])
		if len(char) != 1 {
			return "", false
		}
		decoded, text = append(decoded, char...), rest[2:]
	}
}
