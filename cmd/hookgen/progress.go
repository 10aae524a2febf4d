package main

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"example.com/hookkit/cmd/internal/terminal"
)

// A progress line tells a person at a terminal what slow work is doing.
type progress struct {
	sync.Mutex
	text    string
	isEnded bool
}

var isProgressShown atomic.Bool

// startProgress shows nothing for work that ends soon.
func startProgress(doing string) *progress {
	const delay, interval = 600 * time.Millisecond, 200 * time.Millisecond
	p, began := &progress{text: doing}, time.Now()
	var draw func()
	draw = func() {
		p.Lock()
		defer p.Unlock()
		if !p.isEnded {
			isProgressShown.Store(true)
			fmt.Fprintf(os.Stderr, "\x1b[K%s (%.0fs)\r", p.text, time.Since(began).Seconds())
			time.AfterFunc(interval, draw)
		}
	}
	if terminal.Is(os.Stderr) {
		time.AfterFunc(delay, draw)
	}
	return p
}

func (p *progress) show(text string) {
	p.Lock()
	defer p.Unlock()
	p.text = text
}

func (p *progress) end() {
	p.Lock()
	defer p.Unlock()
	p.isEnded = true
	eraseProgress()
}

func eraseProgress() {
	if isProgressShown.Swap(false) {
		fmt.Fprint(os.Stderr, "\x1b[K")
	}
}
