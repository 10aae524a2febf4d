// Package journal is where hooks write history. Appending a line takes a tenth
// of a millisecond and loses nothing under load, unlike opening a database.
// Package store later folds the journal into bbolt.
package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/hookkit/cmd/internal/state"
	"example.com/hookkit/cmd/internal/state/appendlog"
	"example.com/hookkit/cmd/internal/state/jsonline"
	"example.com/hookkit/cmd/internal/state/versioned"
)

// Version is the format of a record.
const Version = 1

// A Kind is what a record is about.
type Kind string

// The kinds. The guard's are named after its actions.
const (
	Block   Kind = "block"
	Ask     Kind = "ask"
	Warn    Kind = "warn"
	Rescue  Kind = "rescue"
	Allow   Kind = "allow"
	Abstain Kind = "abstain"
	Answer  Kind = "answer"
	Deny    Kind = "deny"
	Outcome Kind = "outcome"
	// Status is a change to a status that is no outcome: running, waiting, or a pause before another attempt.
	Status Kind = "status"
	// Request is a call that waits for a person.
	Request Kind = "request"
)

// A Record is one entry of the history.
type Record struct {
	Version   int       `json:"version"`
	Time      time.Time `json:"time"`
	Kind      Kind      `json:"kind"`
	Instance  string    `json:"instance"`
	SessionID string    `json:"session_id,omitempty"`
	PromptID  string    `json:"prompt_id,omitempty"`
	CWD       string    `json:"cwd,omitempty"`
	Tool      string    `json:"tool,omitempty"`
	Command   string    `json:"command,omitempty"`
	Rule      string    `json:"rule,omitempty"`
	Status    string    `json:"status,omitempty"`
	Reason    string    `json:"reason,omitempty"`
	// Client is the agent's name for --client. It is empty for Claude Code.
	Client string `json:"client,omitempty"`
	// Shape names the part of a request that was left to a person. Older records lack it.
	Shape string `json:"shape,omitempty"`
	// Code is what hookgen allow-once takes for a block, or took for a call that it let through.
	Code string `json:"code,omitempty"`
	// RequestID is what hookgen answer takes for a request that is held open.
	RequestID string `json:"request_id,omitempty"`
	// Run is the id of the hookgen run that a status, a request or an outcome belongs to.
	Run string `json:"run,omitempty"`
	// Count is how often it happened in the hour of Time, which is the last of them.
	Count int `json:"count,omitempty"`
}

const (
	activeName    = "journal.jsonl"
	segmentPrefix = "journal-"

	maxText         = 2000
	maxSegmentBytes = 2 << 20
	maxSealedBytes  = 16 << 20
)

// Complete returns a record as it is written now, with its secrets hidden.
func Complete(record Record) Record {
	record.Version, record.Time = Version, time.Now().UTC()
	return record.Redacted()
}

// Append completes a record and adds it.
func Append(dir state.Dir, record Record) error {
	record = Complete(record)
	line := jsonline.Encode(&record)
	size, err := appendlog.Append(dir.Path(activeName), line)
	// Only the writer that crosses the limit rotates, unless that one died first.
	isFull := size+int64(len(line)+len("\n\n")) > maxSegmentBytes
	isAnothersTurn := size > maxSegmentBytes && size < 2*maxSegmentBytes
	if err != nil || !isFull || isAnothersTurn {
		return err
	}
	return Tidy(dir)
}

// Tidy keeps the state folder bounded with nobody running hookgen: it ends the
// active journal, drops the oldest segments, and prunes the rest of the folder.
func Tidy(dir state.Dir) error {
	segments, err := Seal(dir)
	var total int64
	for _, segment := range slices.Backward(segments) {
		if info, err := os.Stat(segment); err == nil {
			if total += info.Size(); total > maxSealedBytes || time.Since(info.ModTime()) > state.Retention {
				_ = os.Remove(segment)
			}
		}
	}
	dir.Prune()
	return err
}

// Seal ends the active journal, and returns every ended segment, oldest first.
func Seal(dir state.Dir) ([]string, error) {
	name := fmt.Sprintf("%s%019d-%d.jsonl", segmentPrefix, time.Now().UnixNano(), os.Getpid())
	if err := os.Rename(dir.Path(activeName), dir.Path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return sealed(dir)
}

// Pending reports whether there is anything to fold.
func Pending(dir state.Dir) bool {
	if _, err := os.Stat(dir.Path(activeName)); err == nil {
		return true
	}
	segments, _ := sealed(dir)
	return len(segments) > 0
}

func sealed(dir state.Dir) ([]string, error) {
	entries, err := os.ReadDir(dir.Path())
	var segments []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), segmentPrefix) && strings.HasSuffix(entry.Name(), ".jsonl") {
			segments = append(segments, dir.Path(entry.Name()))
		}
	}
	slices.Sort(segments)
	return segments, err
}

// Decode returns the records of a segment's lines, skipping torn ones.
func Decode(segment string, lines [][]byte) ([]Record, error) {
	records := make([]Record, 0, len(lines))
	for i, line := range lines {
		var record Record
		err := json.Unmarshal(line, &record)
		if newer := versioned.Check(segment+", record "+strconv.Itoa(i+1), record.Version, Version); newer != nil {
			return nil, newer
		}
		if err == nil && record.Version > 0 {
			records = append(records, record)
		}
	}
	return records, nil
}
