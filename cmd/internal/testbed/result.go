package testbed

import (
	"strings"
	"testing"
)

// A Result is what a program did.
type Result struct {
	Stdout, Stderr string
	Code           int
	t              testing.TB
}

// Want checks the exit code, and that the output holds each text.
func (r Result) Want(code int, texts ...string) Result {
	r.t.Helper()
	if r.Code != code {
		r.t.Errorf("exit code %d, want %d\nstdout: %.2000s\nstderr: %.2000s", r.Code, code, r.Stdout, r.Stderr)
	}
	for _, text := range texts {
		if !strings.Contains(r.Stdout+r.Stderr, text) {
			r.t.Errorf("the output lacks %q\nstdout: %.2000s\nstderr: %.2000s", text, r.Stdout, r.Stderr)
		}
	}
	return r
}

// Without checks that the output holds none of the texts.
func (r Result) Without(texts ...string) Result {
	r.t.Helper()
	for _, text := range texts {
		if strings.Contains(r.Stdout+r.Stderr, text) {
			r.t.Errorf("the output holds %q\nstdout: %.2000s\nstderr: %.2000s", text, r.Stdout, r.Stderr)
		}
	}
	return r
}

// Silent checks that a hook passed without a word.
func (r Result) Silent() {
	r.t.Helper()
	if r.Code != 0 || r.Stdout+r.Stderr != "" {
		r.t.Errorf("exit code %d with output, want a silent 0\nstdout: %.2000s\nstderr: %.2000s",
			r.Code, r.Stdout, r.Stderr)
	}
}

// Allowed reports the arbiter's answer, which must be one of its two.
func (r Result) Allowed() bool {
	r.t.Helper()
	const allow = `{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}` + "\n"
	if r.Code != 0 || r.Stdout != allow && r.Stdout != "{}\n" {
		r.t.Errorf("the arbiter exited %d with %q", r.Code, r.Stdout)
	}
	return r.Stdout == allow
}
