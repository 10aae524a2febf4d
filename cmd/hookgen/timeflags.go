package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v2"
)

// durationFlag returns a flag's positive duration, or 0 when it is not given.
func durationFlag(c *cli.Context, name string) (time.Duration, error) {
	if c.String(name) == "" {
		return 0, nil
	}
	duration, err := parseDuration(c.String(name))
	if err != nil {
		return 0, usage(fmt.Errorf("--%s: %q is not a duration such as 90s, 30m, 8h or 7d", name, c.String(name)))
	}
	return duration, nil
}

func parseDuration(text string) (time.Duration, error) {
	number, inDays := strings.CutSuffix(text, "d")
	if days, err := strconv.ParseUint(number, 10, 16); err == nil && inDays {
		return time.Duration(days) * 24 * time.Hour, nil
	}
	duration, err := time.ParseDuration(text)
	if duration < 0 {
		return 0, errors.New("negative duration")
	}
	return duration, err
}

// grantFlag returns when a grant for a flag's duration ends, or the zero time.
func grantFlag(c *cli.Context, name string) (time.Time, error) {
	duration, err := durationFlag(c, name)
	switch {
	case err != nil || c.String(name) == "":
		return time.Time{}, err
	case duration == 0 || duration > 24*time.Hour:
		return time.Time{}, usage(fmt.Errorf("--%s: a grant lasts more than 0s and at most 24h, not %s",
			name, c.String(name)))
	}
	return time.Now().Add(duration), nil
}

// sinceFlag returns the time of --since, or the zero time.
func sinceFlag(c *cli.Context) (time.Time, error) {
	if c.String("since") == "" {
		return time.Time{}, nil
	}
	return parseTime("since", c.String("since"))
}

// parseTime reads a flag's value as a time, a date, a time of day, Unix seconds, or a duration before now.
func parseTime(flag, text string) (time.Time, error) {
	if duration, err := parseDuration(text); err == nil {
		return time.Now().Add(-duration), nil
	}
	if seconds, err := strconv.ParseInt(strings.TrimPrefix(text, "@"), 10, 64); err == nil && seconds > 1e9 {
		return time.Unix(seconds, 0), nil
	}
	layouts := []string{time.RFC3339, time.DateTime, "2006-01-02T15:04:05", "2006-01-02 15:04", time.DateOnly}
	for _, layout := range layouts {
		if at, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return at, nil
		}
	}
	for _, layout := range []string{time.DateTime, "2006-01-02 15:04"} {
		if at, err := time.ParseInLocation(layout, time.Now().Format(time.DateOnly)+" "+text, time.Local); err == nil {
			if at.After(time.Now()) {
				at = at.AddDate(0, 0, -1)
			}
			return at, nil
		}
	}
	const forms = "neither a duration such as 8h or 7d, nor a time such as 2026-01-02T03:04:05Z"
	return time.Time{}, usage(fmt.Errorf("--%s: %q is %s", flag, text, forms))
}
