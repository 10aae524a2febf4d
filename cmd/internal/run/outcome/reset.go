package outcome

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// resetTime reads when a usage limit ends from the ways that messages say it.
// It returns the zero time when the text gives none. The expressions are
// compiled here, since almost no run of the recorder needs them.
func resetTime(text string, now time.Time) time.Time {
	find := func(pattern string) []string { return regexp.MustCompile("(?i)" + pattern).FindStringSubmatch(text) }
	if m := find(`\|(\d{10})\b`); m != nil {
		seconds, _ := strconv.ParseInt(m[1], 10, 64)
		return time.Unix(seconds, 0).UTC()
	}
	if m := find(`(\d{4}-\d\d-\d\d)(?:T| at | )(\d\d:\d\d)(:\d\d)?(?:\.\d+)? ?(Z|UTC|[+-]\d\d:\d\d)`); m != nil {
		zone := strings.NewReplacer("UTC", "Z").Replace(strings.ToUpper(m[4]))
		at, _ := time.Parse(time.RFC3339, m[1]+"T"+m[2]+(m[3] + ":00")[:3]+zone)
		return at.UTC()
	}
	if m := find(`(?:resets?|again|retry) (?:in|after) ((?:\d+ ?[dhms][a-z]*[ ,]*(?:and )?)+)`); m != nil {
		units := map[string]time.Duration{"d": 24 * time.Hour, "h": time.Hour, "m": time.Minute, "s": time.Second}
		for _, part := range regexp.MustCompile(`(\d+) ?([dhms])`).FindAllStringSubmatch(strings.ToLower(m[1]), -1) {
			count, _ := strconv.Atoi(part[1])
			now = now.Add(time.Duration(count) * units[part[2]])
		}
		return now.UTC().Truncate(time.Second)
	}
	if m := find(`resets? (?:at |on )?(?:([a-z]{3})[a-z]* (\d{1,2}),? (?:at )?)?(\d{1,2})(?::(\d\d))? ?(am|pm)?(?: \(([\w/+-]+)\))?`); m != nil {
		return nextClockTime(now, m[1], m[2], m[3], m[4], strings.ToLower(m[5]), m[6])
	}
	return time.Time{}
}

func nextClockTime(now time.Time, month, day, hourText, minuteText, half, zone string) time.Time {
	location, err := time.LoadLocation(zone)
	if zone == "" {
		location = now.Location()
	}
	hour, _ := strconv.Atoi(hourText)
	minute, _ := strconv.Atoi(minuteText)
	if err != nil || half == "" && minuteText == "" || hour > 23 {
		return time.Time{}
	}
	if half != "" {
		hour %= 12
	}
	if half == "pm" {
		hour += 12
	}
	now = now.In(location)
	date, dateErr := time.Parse("Jan 2", month+" "+day)
	if dateErr != nil {
		date = now
	}
	at := time.Date(now.Year(), date.Month(), date.Day(), hour, minute, 0, 0, location)
	switch {
	case dateErr != nil && at.Before(now):
		at = at.AddDate(0, 0, 1)
	case dateErr == nil && at.Before(now.AddDate(0, -1, 0)):
		at = at.AddDate(1, 0, 0)
	}
	return at.UTC()
}
