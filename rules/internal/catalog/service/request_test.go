package service

import (
	"strings"
	"testing"
)

func TestLoopbackIsOnlyThisMachine(t *testing.T) {
	for hosts, want := range map[string]bool{
		"localhost 127.0.0.1 127.255.0.9 ::1 0:0:0:0:0:0:0:1 ::ffff:127.0.0.1":         true,
		"::ffff:10.0.0.1 ::2 128.0.0.1 127.1 127.0.0.01 127.0.0.1.example.com 0.0.0.0": false,
	} {
		for host := range strings.FieldsSeq(hosts) {
			if isLoopback(host) != want {
				t.Errorf("isLoopback(%q) = %v", host, !want)
			}
		}
	}
}
