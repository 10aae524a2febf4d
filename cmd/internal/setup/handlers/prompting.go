package handlers

import (
	"errors"
	"math"
	"strings"

	"example.com/hookkit/cmd/internal/run/answer"
)

// SetPrompting gives the arbiter's handler the flags for requests that it does not approve.
func (s *Settings) SetPrompting(prompting answer.Prompting) error {
	if prompting.IsSet() && !s.Registers(Arbiter) {
		return errors.New("the template has no arbiter, so --on-prompt and --prompt-timeout would change nothing")
	}
	s.Each(func(_ string, _ *Group, handler *Handler) {
		if handler.Program() == Arbiter {
			handler.Args = append(handler.Args, prompting.Args()...)
		}
	})
	return nil
}

// AllowWait lengthens the timeout by the time for which the handler's flags let it hold a request.
func (h *Handler) AllowWait() {
	var prompting answer.Prompting
	for i, arg := range h.Args {
		name, value, attached := strings.Cut(arg, "=")
		if !attached && i+1 < len(h.Args) {
			value = h.Args[i+1]
		}
		// With a bad value the arbiter holds nothing.
		switch name {
		case "--on-prompt":
			_ = prompting.SetMode(value)
		case "--prompt-timeout":
			_ = prompting.SetTimeout(value)
		}
	}
	h.Timeout += math.Ceil(prompting.Patience().Seconds())
}
