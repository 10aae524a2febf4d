// Package export sends the history to an OpenTelemetry collector as OTLP logs.
//
// Each endpoint has a bookmark in the history's stream, which moves only past what the collector
// has accepted or refused for good. So an outage loses nothing, and a record goes twice only when
// the collector's answer to it was lost.
package export

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"time"

	"example.com/hookkit/cmd/internal/history/store"
	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/versioned"
	"example.com/hookkit/hookkit/host/lock"
)

const (
	// Records of the greatest length then still fit the 1 MiB that proxies commonly allow.
	recordsPerRequest = 100

	followInterval = 500 * time.Millisecond
	longestPause   = 15 * time.Second
	// patience is for how long in all one export waits where the collector asks it to.
	patience = time.Minute
)

// A DeliveryError says that records did not get into the collector.
type DeliveryError struct{ error }

var errInterrupted = DeliveryError{errors.New("interrupted; the next export sends the rest")}

// An Exporter delivers one state folder's history to one collector. Several take turns.
type Exporter struct {
	Dir       state.Dir
	Collector *Collector
	Warn      func(string)
	// Sent counts the records that the collector took, and Refused those that it never will.
	Sent, Refused int

	// largest is the most records that may go in one request, once one has been too large.
	largest int
}

// CatchUp sends all that is not yet delivered. Once ctx has ended it stops after one
// request, and never in the middle of one, whose records would have to be sent again.
func (e *Exporter) CatchUp(ctx context.Context) error {
	mark, err := holdBookmark(ctx, e.Dir, e.Collector.Endpoint)
	if err != nil {
		return err
	}
	defer mark.release()
	deadline, isFirst := time.Now().Add(patience), true
	stream := store.Stream{Dir: e.Dir, After: mark.After, Warn: e.Warn}
	return stream.Read(func(events []store.Event) error {
		for ; len(events) > 0; isFirst = false {
			if mark.NotBefore.After(deadline) {
				return DeliveryError{fmt.Errorf("%s has asked for a pause until %s, so the rest is kept",
					e.Collector.Endpoint, mark.NotBefore.Local().Format(time.DateTime))}
			}
			sleep(ctx, time.Until(mark.NotBefore))
			if isEarly := time.Until(mark.NotBefore) > 0; ctx.Err() != nil && (isEarly || !isFirst) {
				return errInterrupted
			}
			done, err := e.deliver(ctx, events[:min(len(events), cmp.Or(e.largest, recordsPerRequest))], mark)
			if events = events[done:]; err != nil {
				return err
			}
		}
		return nil
	})
}

// deliver makes one request, and returns how many of the events are never to be sent again.
func (e *Exporter) deliver(ctx context.Context, events []store.Event, mark *bookmark) (int, error) {
	err := e.Collector.send(context.WithoutCancel(ctx), events)
	answer := e.Collector.answer
	refused, isPartial := rejectedIn(err)
	switch {
	case err == nil, isPartial:
	case answer.status == http.StatusRequestEntityTooLarge && len(events) > 1:
		e.largest = (len(events) + 1) / 2
		return 0, nil
	case answer.status == http.StatusRequestEntityTooLarge:
		refused, e.largest = 1, 0 // the fault was this record's
	case answer.status == http.StatusBadRequest, answer.status == http.StatusUnprocessableEntity:
		refused = len(events)
	case !answer.retryAfter.IsZero() && answer.status >= http.StatusTooManyRequests:
		mark.NotBefore = time.Now().Add(max(time.Until(answer.retryAfter), time.Second))
		return 0, mark.moveTo(mark.After)
	default:
		// That covers a wrong token or path too, which is not the records' fault.
		const format = "cannot deliver to %s, so the rest is kept for later: %w"
		return 0, DeliveryError{fmt.Errorf(format, e.Collector.Endpoint, err)}
	}
	if refused = min(max(refused, 0), len(events)); refused > 0 {
		e.Warn(fmt.Sprintf("the collector refused %d of %d records, which are not sent again: %v",
			refused, len(events), err))
	} else if err != nil {
		e.Warn(err.Error())
	}
	e.Sent, e.Refused = e.Sent+len(events)-refused, e.Refused+refused
	return len(events), mark.moveTo(events[len(events)-1].ID)
}

func sleep(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}

// Follow keeps catching up until ctx ends, and then once more. It waits out a collector's failures.
func (e *Exporter) Follow(ctx context.Context) error {
	pause := followInterval
	for {
		isLast := ctx.Err() != nil
		switch err := e.CatchUp(ctx); {
		case err == nil:
			if pause > followInterval {
				e.Warn("delivering to " + e.Collector.Endpoint + " again")
			}
			pause = followInterval
		case errors.As(err, new(DeliveryError)):
			e.Warn(err.Error())
			pause = min(2*pause, longestPause)
			isLast = ctx.Err() != nil
		default:
			return err
		}
		if isLast {
			return nil
		}
		sleep(ctx, pause)
	}
}

const bookmarkFolder, bookmarkVersion = "exports", 1

// A bookmark is the last event that an endpoint accepted.
type bookmark struct {
	Version  int          `json:"version"`
	Endpoint string       `json:"endpoint"`
	After    store.Cursor `json:"after"`
	// NotBefore is when the endpoint has asked to be tried again.
	NotBefore time.Time `json:"not_before,omitzero"`

	path string
	lock *os.File
}

// holdBookmark waits until no other exporter has the endpoint's bookmark, and reads it.
func holdBookmark(ctx context.Context, dir state.Dir, endpoint string) (*bookmark, error) {
	if err := os.MkdirAll(dir.Path(bookmarkFolder), 0o700); err != nil {
		return nil, err
	}
	stem := dir.Path(bookmarkFolder, fmt.Sprintf("%.8x", sha256.Sum256([]byte(endpoint))))
	path := stem + ".json"
	// A follower that is told to end still gets its last turn, since Hold always tries once.
	held, err := lock.Hold(ctx, stem+".lock")
	if errors.Is(err, context.Canceled) {
		return nil, errInterrupted
	} else if err != nil {
		return nil, err
	}
	stored, err := versioned.Read[bookmark](path, bookmarkVersion)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		_ = held.Close()
		return nil, fmt.Errorf("%w. If you remove it, the whole history is sent again", err)
	}
	return &bookmark{bookmarkVersion, endpoint, stored.After, stored.NotBefore, path, held}, nil
}

func (b *bookmark) moveTo(after store.Cursor) error {
	b.After = after
	return versioned.Write(b.path, bookmarkVersion, b)
}

func (b *bookmark) release() { _ = b.lock.Close() }
