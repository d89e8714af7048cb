// Package index defines what a scan of many homepages reads and writes: the list,
// the folder of append-only logs, and the audit of those logs. It uses no network.
package index

import (
	"time"

	"github.com/journeyproof/journeyproof/internal/score/opportunity"
)

// State is what became of a rank.
type State string

// The states. Only the first two have a score.
const (
	Scored         State = "scored"
	Partial        State = "partial"         // scored on a prefix
	Excluded       State = "excluded"        // by the exclusion list
	RobotsExcluded State = "robots_excluded" // by a rule in robots.txt
	RobotsDenied   State = "robots_denied"   // robots.txt answered 401 or 403
	RobotsFailed   State = "robots_failed"   // the host is there, but its robots.txt could not be read
	Denied         State = "denied"          // the homepage answered 401 or 403
	HTTPError      State = "http_error"
	NotHTML        State = "not_html"
	Blocked        State = "blocked" // a private or special address
	Unreachable    State = "unreachable"
	// Quarantined is never logged. The audit's manifest remaps rows to it.
	Quarantined State = "quarantined"
)

// States lists the states in the order in which they are shown.
func States() []State {
	return []State{Scored, Partial, Excluded, RobotsExcluded, RobotsDenied, RobotsFailed, Denied, HTTPError, NotHTML, Blocked, Unreachable, Quarantined}
}

// Row is one visit to one rank. It holds nothing of the page but counts.
type Row struct {
	Rank  int    `json:"rank"`
	Host  string `json:"host"`
	State State  `json:"state"`
	// Code is a fetch error's code, or "http_" and a status.
	Code string `json:"code,omitempty"`
	// URL is the last address tried, without its query.
	URL       string `json:"url,omitempty"`
	Status    int    `json:"status,omitempty"`
	Redirects int    `json:"redirects,omitempty"`
	// HTTPSError is why HTTP was used.
	HTTPSError string    `json:"https_error,omitempty"`
	Bytes      int       `json:"bytes,omitempty"`
	At         time.Time `json:"at"`
	MS         int64     `json:"ms"`

	Signals *opportunity.Signals `json:"signals,omitempty"`
	Score   *opportunity.Score   `json:"score,omitempty"`
}

// Failed reports whether the scanner's own network could explain the row.
// A gateway on the way answers 5xx for every site when it is in trouble.
func (r *Row) Failed() bool {
	return r.State == Unreachable || r.State == RobotsFailed || r.State == HTTPError && r.Status >= 500
}

// Answered reports whether the row shows that the scanner's network worked.
// A row that is neither failed nor answered says nothing about it.
func (r *Row) Answered() bool { return !r.Failed() && r.State != Excluded && r.State != Blocked }
