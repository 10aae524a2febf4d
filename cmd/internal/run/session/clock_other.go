//go:build !linux && !darwin

package session

import "time"

func uptime() time.Duration { return 0 }

func bootID() string { return "" }
