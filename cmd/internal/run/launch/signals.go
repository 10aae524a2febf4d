package launch

import (
	"os"
	"os/signal"
	"syscall"
)

// listen returns the signals that end a run. From then on, writing to a closed pipe is only an error.
func listen() chan os.Signal {
	ending := []os.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGQUIT}
	if !underNohup() {
		ending = append(ending, syscall.SIGHUP)
	}
	signals := make(chan os.Signal, len(ending))
	signal.Notify(signals, ending...)
	// Ignoring it would be handed down to the client.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return signals
}

func underNohup() bool { return signal.Ignored(syscall.SIGHUP) }
