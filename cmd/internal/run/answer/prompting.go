package answer

import (
	"cmp"
	"fmt"
	"time"
)

// longestHold bounds a hold, since the client needs a timeout for every hook.
const longestHold = 7 * 24 * time.Hour

// Prompting says what becomes of a request that the arbiter does not approve. The zero value leaves it to the client.
type Prompting struct {
	mode    string
	timeout time.Duration
}

// SetMode takes the value of --on-prompt.
func (p *Prompting) SetMode(mode string) error {
	if mode != "wait" && mode != "deny" {
		return fmt.Errorf("--on-prompt is wait or deny, not %q", mode)
	}
	p.mode = mode
	return nil
}

// SetTimeout takes the value of --prompt-timeout.
func (p *Prompting) SetTimeout(text string) error {
	timeout, err := time.ParseDuration(text)
	if err != nil || timeout <= 0 || timeout > longestHold {
		return fmt.Errorf("--prompt-timeout is more than 0s and at most 7 days, not %s", text)
	}
	p.timeout = timeout
	return nil
}

// IsSet reports whether either flag was given.
func (p Prompting) IsSet() bool { return p != Prompting{} }

// Patience returns how long a request is held before it is refused.
func (p Prompting) Patience() time.Duration {
	if p.mode == "wait" {
		return cmp.Or(p.timeout, longestHold)
	}
	return p.timeout
}

// Args returns the arbiter's flags.
func (p Prompting) Args() []string {
	switch {
	case p.timeout > 0:
		return []string{"--on-prompt", cmp.Or(p.mode, "wait"), "--prompt-timeout", p.timeout.String()}
	case p.mode != "":
		return []string{"--on-prompt", p.mode}
	}
	return nil
}
