package catalog

import (
	"strings"
	"time"
)

// Period is the span that an ISO 8601 date covers: a day lasts until its end.
type Period struct{ Start, End time.Time }

// ParsePeriod reads a year, month, day or moment. One with no zone is taken as UTC.
func ParsePeriod(text string) (Period, bool) {
	if text = strings.TrimSpace(text); text == "" {
		return Period{}, false
	}
	for _, date := range []struct {
		layout              string
		years, months, days int
	}{{"2006-01-02", 0, 0, 1}, {"20060102", 0, 0, 1}, {"2006-01", 0, 1, 0}, {"2006", 1, 0, 0}} {
		if start, err := time.Parse(date.layout, text); err == nil {
			return Period{start, start.AddDate(date.years, date.months, date.days)}, true
		}
	}
	for _, clock := range []string{"15:04:05", "15:04"} {
		for _, zone := range []string{"Z07:00", "Z0700", "Z07", ""} {
			if moment, err := time.Parse("2006-01-02T"+clock+zone, text); err == nil {
				return Period{moment, moment}, true
			}
		}
	}
	return Period{}, false
}

// Within reports whether now lies between two dates. One that is missing or unreadable sets no bound.
func Within(now time.Time, from, through string) bool {
	if period, ok := ParsePeriod(from); ok && now.Before(period.Start) {
		return false
	}
	period, ok := ParsePeriod(through)
	return !ok || now.Before(period.End)
}
