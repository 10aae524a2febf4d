package outcome

import (
	"testing"
	"time"
	_ "time/tzdata"
)

func TestResetTime(t *testing.T) {
	now := time.Date(2026, 12, 30, 16, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"Claude AI usage limit reached|1800000000":            "2027-01-15T08:00:00Z",
		"You've hit your limit · resets 3pm (UTC)":            "2026-12-31T15:00:00Z",
		"5-hour limit reached ∙ resets 6:30pm (Europe/Paris)": "2026-12-30T17:30:00Z",
		"Your limit will reset at 12am":                       "2026-12-31T00:00:00Z",
		"Weekly limit reached · resets Jan 2, 9am":            "2027-01-02T09:00:00Z",
		"You will regain access on 2027-01-01 at 00:00 UTC.":  "2027-01-01T00:00:00Z",
		"You've hit your weekly limit · resets Mon 12:00am":   "2027-01-04T00:00:00Z",
		"resets Monday at 9am (America/New_York)":             "2027-01-04T14:00:00Z",
		"resets Wed 5pm":                              "2026-12-30T17:00:00Z",
		"resets Wed 3pm":                              "2027-01-06T15:00:00Z",
		"resets Thu 12:30am (Asia/Tokyo)":             "2027-01-06T15:30:00Z",
		"resets on Sat, Jan 9 at 12pm UTC":            "2027-01-09T12:00:00Z",
		"resets Jan 2, 2028, 9:15am (UTC+5:30)":       "2028-01-02T03:45:00Z",
		"resets 2 Jan 18:00 Europe/Paris":             "2027-01-02T17:00:00Z",
		"resets tomorrow at 5pm GMT-8.":               "2027-01-01T01:00:00Z",
		"resets Mon 9am (Nowhere/Known)":              "0001-01-01T00:00:00Z",
		"resets Feb 31, 9am":                          "0001-01-01T00:00:00Z",
		"resets 5 times":                              "0001-01-01T00:00:00Z",
		"Try again in 2 hours 5 minutes":              "2026-12-30T18:05:00Z",
		"Request rejected (429) · Rate limit reached": "0001-01-01T00:00:00Z",
	} {
		if got := resetTime(text, now).Format(time.RFC3339); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
