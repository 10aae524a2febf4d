package session

import "example.com/hookkit/cmd/internal/run/process"

func bootID() string { return process.ReadProc("sys/kernel/random/boot_id") }
