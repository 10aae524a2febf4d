package tool

import (
	"net/netip"
	"net/url"
	"strings"
	"testing"
)

func TestLoopbackAgreesWithNetip(t *testing.T) {
	const hosts = `127.0.0.1 127.255.0.9 ::1 0:0:0:0:0:0:0:1 ::ffff:127.0.0.1 ::ffff:10.0.0.1 ::2 128.0.0.1 127.1
		127.0.0.256 127.0.0.01 127.0.0.+1 127.0.0.1.5 127.0.0.1.example.com 127.0.0. 127.example.co.uk`
	for host := range strings.FieldsSeq(hosts) {
		address, _ := netip.ParseAddr(host)
		if got := isLoopback(host); got != address.IsLoopback() {
			t.Errorf("isLoopback(%q) = %v", host, got)
		}
	}
}

func TestPercentDecodeAgreesWithURL(t *testing.T) {
	for _, text := range []string{"", "a+b", "%2e%2E/x%20y", "%25%32", "%c3%a9", "%", "a%2", "%2x", "%x2", "%%20"} {
		want, err := url.PathUnescape(text)
		if got, ok := percentDecode(text); got != want || ok != (err == nil) {
			t.Errorf("percentDecode(%q) = %q, %v", text, got, ok)
		}
	}
}
