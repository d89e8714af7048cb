package judge

import "time"

// clockSkew is how far ahead of this machine's clock the recording one may be.
const clockSkew = time.Minute

// FromTheFuture reports whether an observation claims to be later than now.
func (s *Summary) FromTheFuture(now time.Time) bool { return FromTheFuture(s.ObservedTo, now) }

// FromTheFuture reports whether a moment is further ahead of now than clocks differ.
func FromTheFuture(moment, now time.Time) bool { return moment.After(now.Add(clockSkew)) }

// FreshAt reports whether the evidence has not expired by a moment.
func (s *Summary) FreshAt(moment time.Time) bool { return moment.Before(s.ExpiresAt) }

// Moment writes a time to the minute, in UTC.
func Moment(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 MST") }
