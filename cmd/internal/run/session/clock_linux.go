package session

import "example.com/hookkit/hookkit/host/proc"

func bootID() string { return proc.ReadProc("sys/kernel/random/boot_id") }
