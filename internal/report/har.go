package report

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"strings"
	"time"

	"github.com/journeyproof/journeyproof/internal/evidence"
)

const harTime = "2006-01-02T15:04:05.000Z"

type harName struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type harPage struct {
	Started string   `json:"startedDateTime"`
	ID      string   `json:"id"`
	Title   string   `json:"title"`
	Timings struct{} `json:"pageTimings"`
}

type harEntry struct {
	Page     string      `json:"pageref"`
	Started  string      `json:"startedDateTime"`
	Time     float64     `json:"time"`
	Request  harRequest  `json:"request"`
	Response harResponse `json:"response"`
	Cache    struct{}    `json:"cache"`
	Timings  harTimings  `json:"timings"`
	Type     string      `json:"_resourceType"`
	Comment  string      `json:"comment,omitempty"`
}

// harMessage has empty headers and cookies because none is ever recorded; -1 is HAR's "unknown".
type harMessage struct {
	Version     string      `json:"httpVersion"`
	Cookies     [0]harField `json:"cookies"`
	Headers     [0]harField `json:"headers"`
	HeadersSize int         `json:"headersSize"`
	BodySize    int64       `json:"bodySize"`
}

type harRequest struct {
	Method string     `json:"method"`
	URL    string     `json:"url"`
	Query  []harField `json:"queryString"`
	harMessage
}

type harResponse struct {
	Status      int        `json:"status"`
	StatusText  string     `json:"statusText"`
	Content     harContent `json:"content"`
	RedirectURL string     `json:"redirectURL"`
	Transferred int64      `json:"_transferSize"`
	harMessage
}

type harField struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

type harContent struct {
	Size int64  `json:"size"`
	MIME string `json:"mimeType"`
}

type harTimings struct {
	Send    float64 `json:"send"`
	Wait    float64 `json:"wait"`
	Receive float64 `json:"receive"`
}

// HAR writes every request, with a page for each trial, holding one trial at a time.
func (r Run) HAR(w io.Writer) error {
	return buffered(w, func(w io.Writer) error {
		out := jsonStream{w: w}
		out.put(`{"log":{"version":"1.2","creator":`, harName{"journeyproof", r.Source.Run.Version})
		out.put(`,"comment":`, "Headers, cookies and bodies are never recorded. Sizes are as transferred, and the whole of a request's time is given as wait.")
		out.open(`,"pages":[`)
		for i := range r.Summary.Journeys {
			journey := &r.Summary.Journeys[i]
			for _, pair := range r.Summary.Pairs(journey) {
				for _, arm := range pair.Arms {
					if !arm.Missing {
						out.item(harPage{
							Started: arm.StartedAt.UTC().Format(harTime), ID: trialID(journey.ID, journey.Client, pair.Repeat, arm.Arm),
							Title: trialName(r.Summary.Planned(journey.ID, journey.Client), arm.Arm, journey.Client, pair.Repeat),
						})
					}
				}
			}
		}
		out.open(`],"entries":[`)
		for trial, err := range r.Source.Trials() {
			if err := cmp.Or(err, out.err); err != nil {
				return err
			}
			for _, request := range trial.Requests {
				out.item(harEntryOf(trial.StartedAt, trialID(trial.Journey, trial.Client, trial.Repeat, trial.Arm), request))
			}
		}
		out.open("]}}\n")
		return out.err
	})
}

func trialID(journey evidence.JourneyID, client string, repeat int, arm evidence.Arm) string {
	return fmt.Sprintf("%s.%s.%d.%s", journey, client, repeat, arm)
}

func harEntryOf(start time.Time, page string, request evidence.Request) harEntry {
	message := harMessage{Version: request.Protocol, HeadersSize: -1, BodySize: -1}
	entry := harEntry{
		Page: page, Started: start.Add(request.At).UTC().Format(harTime), Time: milliseconds(request.Duration), Type: strings.ToLower(request.Type),
		Request:  harRequest{request.Method, asURI(request.URL), []harField{}, message},
		Response: harResponse{Status: request.Status, Content: harContent{request.Bytes, request.MIME}, Transferred: request.Bytes, harMessage: message},
		Timings:  harTimings{Wait: milliseconds(request.Duration)}, Comment: troubleWith(request),
	}
	if _, query, _ := strings.Cut(entry.Request.URL, "?"); query != "" {
		for field := range strings.SplitSeq(query, "&") {
			name, value, _ := strings.Cut(field, "=")
			// asURI left no broken escape.
			name, _ = url.QueryUnescape(name)
			value, _ = url.QueryUnescape(value)
			entry.Request.Query = append(entry.Request.Query, harField{name, value})
		}
	}
	return entry
}

// asURI drops the fragment, and escapes what browsers and redaction leave in an address but RFC 3986 forbids.
func asURI(address string) string {
	address, _, _ = strings.Cut(address, "#")
	isHex := func(i int) bool {
		return i < len(address) && strings.IndexByte("0123456789abcdefABCDEF", address[i]) >= 0
	}
	ipv6 := 0
	if _, rest, _ := strings.Cut(address, "://"); strings.HasPrefix(rest, "[") && !strings.HasPrefix(rest, "[redacted") {
		ipv6 = strings.IndexByte(address, ']') + 1
	}
	var out strings.Builder
	out.WriteString(address[:ipv6])
	for i := ipv6; i < len(address); i++ {
		c := address[i]
		if c <= ' ' || c >= 0x7f || strings.IndexByte("\"<>\\^`{|}[]", c) >= 0 || c == '%' && (!isHex(i+1) || !isHex(i+2)) {
			fmt.Fprintf(&out, "%%%02X", c)
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}
