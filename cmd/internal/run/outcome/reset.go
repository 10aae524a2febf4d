package outcome

import (
	"cmp"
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
	const (
		weekday = `(?:(mon|tue|wed|thu|fri|sat|sun|tod|tom)[a-z]*[.,]* )?`
		date    = `(?:([a-z]{3})[a-z]*\.? (\d\d?)(?:st|nd|rd|th)?,? |(\d\d?) ([a-z]{3})[a-z]*,? )?(?:(\d{4}),? )?`
		clock   = `(?:at )?(\d\d?)(?::(\d\d))? ?(am|pm)?`
		zone    = ` ?(?:\(([\w/+:-]+)\)|((?:UTC|GMT)(?:[+-][\d:]*\d)?|(?-i:[A-Z]\w+/[\w/+-]+)))?`
	)
	m := find(`resets? (?:at |on )?` + weekday + date + clock + zone)
	if m == nil {
		return time.Time{}
	}
	return calendarTime{
		weekday: strings.ToLower(m[1]), month: m[2] + m[5], day: m[3] + m[4], year: m[6],
		hour: m[7], minute: m[8], half: strings.ToLower(m[9]), zone: m[10] + m[11],
	}.next(now).UTC()
}

// A calendarTime holds the parts of a text such as "Mon, Jan 4 at 9:30am (Europe/Paris)". Most may be empty.
type calendarTime struct{ weekday, month, day, year, hour, minute, half, zone string }

// next returns the coming time that fits, or the zero time.
func (c calendarTime) next(now time.Time) time.Time {
	layout, text := "15:04", c.hour+":"+c.minute
	if c.half != "" {
		layout, text = "3:04pm", c.hour+":"+cmp.Or(c.minute, "00")+c.half
	}
	clock, clockErr := time.Parse(layout, text)
	location, zoneErr := c.location(now.Location())
	date, dateErr := time.Parse("Jan 2", c.month+" "+c.day)
	if clockErr != nil || zoneErr != nil || c.month != "" && dateErr != nil {
		return time.Time{}
	}
	now = now.In(location)
	on := func(year int, month time.Month, day int) time.Time {
		return time.Date(year, month, day, clock.Hour(), clock.Minute(), 0, 0, location)
	}
	inDays := func(days int) time.Time { return on(now.Year(), now.Month(), now.Day()+days) }
	switch year, _ := strconv.Atoi(c.year); {
	case c.month != "" && year != 0:
		return on(year, date.Month(), date.Day())
	case c.month != "":
		// A date that has only just gone by is not next year's.
		year = now.Year() - 1
		for on(year, date.Month(), date.Day()).Before(now.AddDate(0, -1, 0)) {
			year++
		}
		return on(year, date.Month(), date.Day())
	case c.weekday == "tod":
		return inDays(0)
	case c.weekday == "tom":
		return inDays(1)
	}
	for days := 0; ; days++ {
		if at := inDays(days); !at.Before(now) && strings.HasPrefix(strings.ToLower(at.Weekday().String()), c.weekday) {
			return at
		}
	}
}

func (c calendarTime) location(local *time.Location) (*time.Location, error) {
	if c.zone == "" {
		return local, nil
	}
	offset := strings.NewReplacer("UTC", "", "GMT", "").Replace(strings.ToUpper(c.zone))
	hours, minutes, _ := strings.Cut(offset, ":")
	if span, err := time.ParseDuration(cmp.Or(hours, "0") + "h" + cmp.Or(minutes, "0") + "m"); err == nil {
		return time.FixedZone(c.zone, int(span.Seconds())), nil
	}
	return time.LoadLocation(c.zone)
}
