package hook

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/diag"
)

const maxPages = 20_000

// readPages follows Link headers unless told otherwise: a first page taken for
// the whole would hide changes.
func (c call) readPages(ctx context.Context, oracle *config.Oracle) ([]json.RawMessage, error) {
	r, err := c.prepare(oracle.HTTP)
	if err != nil {
		return nil, err
	}
	paging := cmp.Or(oracle.Paging, &config.Paging{Link: true})
	counted := cmp.Or(paging.Page, paging.Offset)
	records, visited, size := []json.RawMessage{}, map[string]bool{}, 0
	var previous []json.RawMessage
	for number := range maxPages {
		if paging.Page != "" {
			r.address = withParameter(r.address, counted, strconv.Itoa(paging.Start+number))
		} else if paging.Offset != "" {
			r.address = withParameter(r.address, counted, strconv.Itoa(len(records)))
		}
		visited[r.address.String()] = true
		answer, err := c.send(ctx, r)
		if number > 0 && paging.Page != "" && answer.status == http.StatusNotFound {
			return records, nil // how Django REST framework ends a list
		}
		if err != nil {
			return nil, err
		}
		if size += len(answer.body); size > c.limit {
			return nil, errTooLarge
		}
		documents, page, err := c.page(oracle, answer)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", r, err)
		}
		records = append(records, page...)
		if counted != "" {
			if len(page) == 0 {
				return records, nil
			}
			if slices.EqualFunc(page, previous, func(a, b json.RawMessage) bool { return bytes.Equal(a, b) }) {
				return nil, fmt.Errorf("%s gave the same page twice; check the parameter %q and the number of the first page", r, counted)
			}
			previous = page
			continue
		}
		next, err := nextPage(paging, r.address, answer, documents)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", r, err)
		case next == nil && number == 0 && oracle.Paging == nil && len(documents) == 1:
			const further = "%s has further pages (see its %s %q), where a change would go unseen; ask for them all, say how to reach them with `paging`, or read one page with `paging: {link: false}`"
			if field := furtherPagesField(oracle.Select, documents[0], len(page)); field != "" {
				return nil, fmt.Errorf(further, r, "field", field)
			}
			if header := furtherPagesHeader(answer.header, documents[0], len(page)); header != "" {
				return nil, fmt.Errorf(further, r, "header", header)
			}
			return records, nil
		case next == nil:
			return records, nil
		case visited[next.String()] && len(page) == 0:
			return records, nil // a cursor that stays at the end
		case visited[next.String()]:
			return nil, fmt.Errorf("%s: the next page is one already read", r)
		case config.Origin(next) != config.Origin(r.address):
			return nil, fmt.Errorf("%s: the next page is on another origin, %s; give the hook that origin, or page by a parameter", r, config.Origin(next))
		}
		next.User, r.address = r.address.User, next
	}
	return nil, fmt.Errorf("%s has more than %d pages; ask for larger ones", r, maxPages)
}

func (c call) page(oracle *config.Oracle, answer response) (documents, records []json.RawMessage, err error) {
	if documents, err = c.documents(answer.body); err != nil {
		return nil, nil, err
	}
	lines := strings.Contains(answer.header.Get("Content-Type"), "ndjson") || strings.Contains(answer.header.Get("Content-Type"), "jsonl")
	if len(documents) == 0 && answer.status != http.StatusNoContent && !lines {
		return nil, nil, errors.New("expected JSON, got an empty answer")
	}
	if !lines {
		if err := c.checkNotError(oracle.Select, documents); err != nil {
			return nil, nil, err
		}
	}
	records, err = selectRecords(oracle.Select, documents)
	return documents, records, err
}

// nextPage returns nil on the last page.
func nextPage(paging *config.Paging, asked *url.URL, answer response, documents []json.RawMessage) (*url.URL, error) {
	var next string
	if paging.Link {
		next = nextLink(answer.header)
	} else if path := cmp.Or(paging.Next, paging.Cursor); path != nil && len(documents) > 0 {
		values, err := find(path, documents[len(documents)-1])
		// Last pages often leave the field out, so only a near miss shows a typo.
		if missing, ok := errors.AsType[*missingField](err); ok {
			if _, typo := diag.Closest(missing.name, missing.known); !typo {
				err = nil
			}
		}
		if err != nil {
			return nil, err
		}
		if len(values) > 1 || (len(values) == 1 && isContainer(values[0])) {
			return nil, fmt.Errorf("%s must give one text or number", path.Text)
		}
		if len(values) == 1 && !isNull(values[0]) && string(values[0]) != "false" {
			next = plainText(values[0])
		}
	}
	switch {
	case next == "":
		return nil, nil
	case paging.Cursor != nil:
		return withParameter(asked, paging.Param, next), nil
	}
	address, err := answer.address.Parse(next)
	if err != nil {
		return nil, errors.New("the next page's address is not a URL")
	}
	return address, nil
}

// nextLink returns the target of rel="next" (RFC 8288), or "".
func nextLink(header http.Header) string {
	links := strings.Split(strings.Join(header.Values("Link"), ","), "<")
	for _, link := range links[1:] {
		target, parameters, _ := strings.Cut(link, ">")
		for parameter := range strings.SplitSeq(strings.ToLower(parameters), ";") {
			name, value, _ := strings.Cut(parameter, "=")
			if strings.TrimSpace(name) == "rel" && slices.Contains(strings.Fields(strings.Trim(value, `", `)), "next") {
				return target
			}
		}
	}
	return ""
}

// withParameter sets one parameter, and leaves the others as they were written.
func withParameter(address *url.URL, name, value string) *url.URL {
	kept := slices.DeleteFunc(strings.Split(address.RawQuery, "&"), func(pair string) bool {
		key, _, _ := strings.Cut(pair, "=")
		plain, _ := url.QueryUnescape(key)
		return pair == "" || plain == name
	})
	changed := *address
	changed.RawQuery = strings.Join(append(kept, url.QueryEscape(name)+"="+url.QueryEscape(value)), "&")
	return &changed
}
