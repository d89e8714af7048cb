package scan

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/fetch"
	"github.com/journeyproof/journeyproof/internal/index"
	"github.com/journeyproof/journeyproof/internal/robots"
	"github.com/journeyproof/journeyproof/internal/score/checklist"
	"github.com/journeyproof/journeyproof/internal/score/opportunity"
)

// depth is how far a visit goes.
type depth int

const (
	whole depth = iota
	knock       // stops after robots.txt, which is enough to learn that the host answers
)

// visit is the requests made for one rank.
type visit struct {
	*scanner
	depth    depth
	ctx      context.Context
	deadline time.Time
	timer    *time.Timer
	admitted map[string]bool         // hosts whose turn was waited for
	rules    map[string]*robots.File // by origin
	// connected is whether the latest request got as far as a connection.
	connected atomic.Bool
	last      *url.URL
}

// halt ends a visit with a state.
type halt struct {
	state  index.State
	status int
	cause  error
}

func (h *halt) Error() string { return string(h.state) }

// visit returns nil if ctx ended first: an interrupted visit says nothing about the site.
func (s *scanner) visit(ctx context.Context, entry index.Entry, how depth) *index.Row {
	started := time.Now()
	limited, cancel := context.WithCancel(ctx)
	defer cancel()
	v := &visit{scanner: s, depth: how, deadline: started.Add(s.VisitTimeout), admitted: map[string]bool{}, rules: map[string]*robots.File{}}
	v.timer = time.AfterFunc(s.VisitTimeout, cancel)
	defer v.timer.Stop()
	v.ctx = httptrace.WithClientTrace(limited, &httptrace.ClientTrace{
		GetConn: func(string) { v.connected.Store(false) },
		GotConn: func(httptrace.GotConnInfo) { v.connected.Store(true) },
	})

	home := &url.URL{Scheme: "https", Host: entry.Host, Path: "/"}
	row, cause := v.attempt(home)
	if limited.Err() == nil && suggestsHTTP(home, cause) {
		plain, _ := v.attempt(&url.URL{Scheme: "http", Host: entry.Host, Path: "/"})
		// Where neither scheme got anywhere, the first failure is the more telling.
		if plain.State != index.Unreachable || v.connected.Load() || plain.Code == string(fetch.CodeLocalResources) {
			plain.HTTPSError, row = row.Code, plain
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	row.Rank, row.Host, row.At, row.MS = entry.Rank, entry.Host, started.UTC().Truncate(time.Millisecond), time.Since(started).Milliseconds()
	return row
}

// suggestsHTTP reports whether HTTPS gave no answer in a way that HTTP might.
func suggestsHTTP(home *url.URL, cause error) bool {
	switch fetch.CodeOf(cause) {
	case fetch.CodeTLS: // a named port that speaks TLS, however badly, does not also speak HTTP
		_, notTLS := errors.AsType[tls.RecordHeaderError](cause)
		return notTLS || home.Port() == ""
	case fetch.CodeRefused, fetch.CodeUnreachable, fetch.CodeConnectionLost, fetch.CodeTimeout, fetch.CodeBadResponse:
		return true
	}
	return false
}

// attempt visits a homepage by one scheme. It also returns the fetch error behind a failure.
func (v *visit) attempt(home *url.URL) (*index.Row, error) {
	var response *fetch.Response
	err := v.permit(home)
	if err == nil && v.depth == knock {
		return &index.Row{}, nil
	} else if err == nil {
		response, err = v.client.Do(v.ctx, fetch.Request{
			URL: home.String(), Header: http.Header{"Accept": {"text/html,application/xhtml+xml;q=0.9,*/*;q=0.1"}},
			BeforeRedirect: v.permit, Last: true,
		})
	}
	const maxURL = 500
	row := &index.Row{URL: diag.Clip((&url.URL{Scheme: v.last.Scheme, Host: v.last.Host, Path: v.last.Path}).String(), maxURL)}
	if err == nil {
		v.analyze(row, response)
		return row, nil
	}
	stop, ok := errors.AsType[*halt](err)
	if !ok {
		stop = &halt{state: index.Unreachable, cause: err}
	}
	row.State, row.Status = stop.state, stop.status
	switch code := fetch.CodeOf(stop.cause); {
	case code == fetch.CodeBlockedAddress:
		row.State, row.Code = index.Blocked, string(code)
	case code == fetch.CodeCanceled: // by the visit's own time limit
		row.Code = string(fetch.CodeTimeout)
	case code != "":
		row.Code = string(code)
	case stop.status != 0:
		row.Code = statusCode(stop.status)
	}
	return row, stop.cause
}

func statusCode(status int) string { return "http_" + strconv.Itoa(status) }

func isDenial(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden
}

// permit decides whether a page may be requested, be it the homepage or where that redirects.
func (v *visit) permit(page *url.URL) error {
	v.last = page
	if err := v.approach(page); err != nil {
		return err
	}
	origin := page.Scheme + "://" + page.Host
	if v.rules[origin] == nil {
		rules, err := v.readRobots(origin)
		if err != nil {
			return err
		}
		v.rules[origin] = rules
	}
	if !v.rules[origin].Allows(Agent, page) {
		return &halt{state: index.RobotsExcluded}
	}
	return nil
}

// approach honours the exclusion list, and waits for the host's turn off the visit's clock.
func (v *visit) approach(target *url.URL) error {
	if v.Exclusions.Covers(target.Host) {
		return &halt{state: index.Excluded}
	}
	host := strings.ToLower(target.Host)
	if v.admitted[host] {
		return nil
	}
	v.admitted[host] = true
	if wait := v.turns.reserve(host, time.Now()); wait > 0 {
		v.deadline = v.deadline.Add(wait)
		v.timer.Reset(time.Until(v.deadline))
		sleep(v.ctx, wait)
	}
	return nil
}

func (v *visit) readRobots(origin string) (*robots.File, error) {
	response, err := v.client.Do(v.ctx, fetch.Request{URL: origin + "/robots.txt", MaxBytes: robots.MaxBytes, BeforeRedirect: v.approach})
	_, halted := errors.AsType[*halt](err)
	switch {
	case halted:
		return nil, err
	case err != nil && !v.connected.Load():
		return nil, &halt{state: index.Unreachable, cause: err}
	case err != nil:
		return nil, &halt{state: index.RobotsFailed, cause: err}
	case isDenial(response.Status):
		return nil, &halt{state: index.RobotsDenied, status: response.Status}
	case response.Status == http.StatusTooManyRequests, response.Status/100 != 2 && response.Status/100 != 4:
		return nil, &halt{state: index.RobotsFailed, status: response.Status}
	}
	return robots.FromResponse(response.Status, response.Body), nil
}

func (v *visit) analyze(row *index.Row, response *fetch.Response) {
	row.Status, row.Redirects, row.Bytes = response.Status, response.Redirects, len(response.Body)
	kind := strings.ToLower(response.Header.Get("Content-Type"))
	if kind == "" {
		kind = http.DetectContentType(response.Body)
	}
	switch {
	case isDenial(response.Status):
		row.State, row.Code = index.Denied, statusCode(response.Status)
	case response.Status/100 != 2:
		row.State, row.Code = index.HTTPError, statusCode(response.Status)
	case len(response.Body) == 0 || !strings.HasPrefix(kind, "text/html") && !strings.HasPrefix(kind, "application/xhtml"):
		row.State = index.NotHTML
	default:
		survey := <-v.surveys
		defer func() { v.surveys <- survey }()
		survey.Read(checklist.Page{URL: response.URL.String(), Source: string(response.HTML()), Truncated: response.Truncated})
		signals := opportunity.Measure(survey)
		row.State, row.Signals, row.Score = index.Scored, &signals, new(signals.Score())
		if response.Truncated {
			row.State = index.Partial
		}
	}
}
