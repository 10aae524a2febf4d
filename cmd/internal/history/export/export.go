// Package export sends the history to an OpenTelemetry collector as OTLP logs.
//
// Each endpoint has a bookmark in the history's stream, which moves only past what the collector has accepted. So an
// outage loses nothing, and a record goes twice only when the collector's answer to it was lost.
package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/hookkit/cmd/internal/history/store"
	"example.com/hookkit/cmd/internal/state"
)

const (
	// Records of the greatest length then still fit the 1 MiB that proxies commonly allow.
	recordsPerRequest = 100

	followInterval = 500 * time.Millisecond
	longestPause   = 15 * time.Second
)

// A DeliveryError says that records did not get into the collector.
type DeliveryError struct{ error }

var errInterrupted = DeliveryError{errors.New("interrupted; the next export sends the rest")}

// An Exporter delivers one state folder's history to one collector. Several take turns.
type Exporter struct {
	Dir       state.Dir
	Collector *Collector
	Warn      func(string)
	// Sent counts the records of the requests that the collector took.
	Sent int
}

// CatchUp sends all that is not yet delivered. Once ctx has ended it stops after one
// request, and never in the middle of one, whose records would have to be sent again.
func (e *Exporter) CatchUp(ctx context.Context) error {
	mark, err := holdBookmark(ctx, e.Dir, e.Collector.Endpoint)
	if err != nil {
		return err
	}
	defer mark.release()
	var rejected error
	interrupted := false
	stream := store.Stream{Dir: e.Dir, After: mark.After, Warn: e.Warn}
	err = stream.Read(func(events []store.Event) error {
		for request := range slices.Chunk(events, recordsPerRequest) {
			if interrupted {
				return errInterrupted
			}
			switch err := e.Collector.send(context.WithoutCancel(ctx), request); {
			case isOnlyAdvice(err):
				e.Warn(err.Error())
			case isPartialSuccess(err):
				rejected = errors.Join(rejected, DeliveryError{fmt.Errorf("%w; these are not sent again", err)})
			case err != nil:
				const format = "cannot deliver to %s, so the rest is kept for later: %w"
				return DeliveryError{fmt.Errorf(format, e.Collector.Endpoint, err)}
			}
			e.Sent += len(request)
			if err := mark.moveTo(request[len(request)-1].ID); err != nil {
				return err
			}
			interrupted = ctx.Err() != nil
		}
		return nil
	})
	if rejected != nil && err != nil {
		e.Warn(rejected.Error())
	}
	return cmp.Or(err, rejected)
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
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}
