package hook

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/theory/jsonpath/spec"

	"github.com/journeyproof/journeyproof/internal/config"
)

// maxNesting bounds the search for an envelope's fields.
const maxNesting = 8

// fields are an object's members, under names without case or separators.
type fields map[string]json.RawMessage

func fieldName(name string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(name, "_", ""), "-", ""))
}

func fieldsOf(value json.RawMessage) fields {
	f := fields{}
	if value[0] == '{' {
		for key, child := range children(value) {
			f[fieldName(plainText(key))] = child
		}
	}
	return f
}

func (f fields) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return f[name] != nil })
}

func (f fields) is(literal string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return string(f[name]) == literal })
}

func isBlank(value json.RawMessage) bool {
	return len(value) == 0 || len(value) <= len("false") && slices.Contains([]string{"null", "false", "0", `""`, "[]", "{}"}, string(value))
}

// wholeNumber is 0 for a value that is none.
func wholeNumber(value json.RawMessage) int {
	if len(value) == 0 || isContainer(value) {
		return 0
	}
	n, _ := strconv.Atoi(plainText(value))
	return n
}

var denial = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^"(un(authori[sz]ed|authenticated)|not (authori[sz]ed|authenticated|logged in)|forbidden|(access|permission) denied|(authentication|login) (required|credentials)|invalid (token|api key)|bad credentials)\b`)
})

// checkNotError refuses an error that came as a success: it would read the same
// before and after any write.
func (c call) checkNotError(path *config.Path, documents []json.RawMessage) error {
	if len(documents) != 1 || documents[0][0] != '{' {
		return nil
	}
	f := fieldsOf(documents[0])
	if path != nil && len(path.Query().Segments()) > 0 {
		// An oracle may well be about the application's errors, or a payment's status.
		selected, _ := path.Query().Segments()[0].Selectors()[0].(spec.Name)
		if name := fieldName(string(selected)); strings.HasPrefix(name, "error") || name != "data" && !isBlank(f[name]) {
			return nil
		}
	}
	// GraphQL gives what data it can beside its errors.
	if failures := f["errors"]; f.has("data") && (isBlank(f["data"]) || f["data"][0] == '{') && len(failures) > 1 && string(failures[:2]) == "[{" || f.onlyFailure() {
		answer := documents[0]
		if !isBlank(failures) {
			answer = failures
		}
		return fmt.Errorf("the answer reports errors instead of state: %s; check the hook's address, query and credentials", c.excerpt(answer))
	}
	return nil
}

// onlyFailure reports whether the fields tell of a failure, and hold nothing that could be a record's.
func (f fields) onlyFailure() bool {
	failed, explained := false, f.has("message", "msg", "detail", "title", "error")
	for name, value := range f {
		switch name {
		case "error", "errors", "errormessage", "errormessages", "errormsg", "errmsg", "errorcode", "errcode":
			// Some servers write "ok" there, and a number alone may be a count.
			failed = failed || !isBlank(value) && !isFine(value) && (explained || wholeNumber(value) == 0 || strings.HasSuffix(name, "code"))
		case "message", "msg", "detail", "title":
			failed = failed || denial().Match(value)
		case "ok", "success":
			failed = failed || explained && string(value) == "false"
		case "status", "statuscode", "code":
			status := wholeNumber(value)
			bad := status >= http.StatusBadRequest && status < 600 || slices.Contains([]string{"error", "fail"}, strings.ToLower(plainText(value)))
			if failed = failed || explained && bad; name == "status" && !bad && status == 0 && !isBlank(value) {
				return false // a state, such as a job's
			}
		case "errordescription", "erroruri", "errortype", "details", "reason", "hint", "type", "instance", "path", "timestamp",
			"requestid", "traceid", "correlationid", "documentationurl", "extensions", "meta", "jsonrpc":
		case "data":
			// WordPress puts the particulars of an error there.
			inner := fieldsOf(value)
			status := wholeNumber(inner["status"])
			switch {
			case len(inner) == 1 && (status >= http.StatusBadRequest && explained || inner.has("message") && f.is("false", "success")):
				failed = true
			case !isBlank(value):
				return false
			}
		case "id":
			if !f.has("jsonrpc") {
				return false
			}
		default:
			if !isBlank(value) || string(value) == "false" || string(value) == "0" && name != "total" && name != "count" {
				return false
			}
		}
	}
	return failed
}

func isFine(value json.RawMessage) bool {
	return value[0] == '"' && slices.Contains([]string{"ok", "success", "none", "0"}, strings.ToLower(plainText(value)))
}

// furtherPagesHeader returns the header by which an answer says that it is not the whole list, or "".
func furtherPagesHeader(header http.Header, document json.RawMessage, records int) string {
	number := func(name string) int {
		n, _ := strconv.Atoi(header.Get(name))
		return n
	}
	if number("X-Next-Page") > 0 {
		return "X-Next-Page"
	}
	for _, name := range []string{"X-Total-Pages", "Total-Pages", "X-WP-TotalPages"} {
		if number(name) > 1 {
			return name
		}
	}
	_, whole, _ := strings.Cut(header.Get("Content-Range"), "/")
	ranged, _ := strconv.Atoi(whole)
	exceeds := func(total int) bool { return total > records && total > longestList(document, 0) }
	switch {
	case exceeds(number("X-Total-Count")):
		return "X-Total-Count"
	case exceeds(ranged):
		return "Content-Range"
	}
	return ""
}

// furtherPagesField returns the field by which an answer says that it is not
// the whole list, or "". It looks on the way to the records, not at other lists.
func furtherPagesField(path *config.Path, document json.RawMessage, records int) string {
	var segments []*spec.Segment
	if path != nil {
		segments = path.Query().Segments()
	}
	root := sync.OnceValue(func() any { return decode(document) })
	values, inList := []json.RawMessage{document}, false
	// Objects are envelopes once a list turns up inside them.
	var around []json.RawMessage
	for i := 0; len(values) > 0; i++ {
		last := i == len(segments)
		// Records may also be the members of an object, as in "$.orders.*".
		keyed := false
		if !last && !inList && !segments[i].IsDescendant() {
			_, named := segments[i].Selectors()[0].(spec.Name)
			keyed = !named
		}
		if keyed || slices.ContainsFunc(values, func(value json.RawMessage) bool { return value[0] == '[' }) {
			for _, object := range around {
				if field := (envelope{listed: max(records, longestList(object, 0)), certain: !inList}).signal(object, 0); field != "" {
					return field
				}
			}
			around, inList = nil, true
		}
		if !inList && (last || segments[i].IsDescendant()) {
			return signalWithin(values[0], 0)
		}
		if last {
			break
		}
		var next []json.RawMessage
		for _, value := range values {
			if value[0] == '{' {
				around = append(around, value)
			}
			next = step(next, segments[i], value, root)
		}
		values = next
	}
	return ""
}

// signalWithin searches an object that is read whole for a list with further pages.
func signalWithin(object json.RawMessage, depth int) string {
	if object[0] != '{' || depth > maxNesting {
		return ""
	}
	if listed := longestList(object, 0); listed > 0 {
		if field := (envelope{listed: listed}).signal(object, 0); field != "" {
			return field
		}
		for key, child := range children(object) {
			if field := signalWithin(child, depth+1); field != "" {
				return plainText(key) + "." + field
			}
		}
	}
	return ""
}

func longestList(value json.RawMessage, depth int) (length int) {
	if depth > maxNesting {
		return 0
	}
	for key, child := range children(value) {
		if key == nil {
			length++
		} else {
			length = max(length, longestList(child, depth+1))
		}
	}
	return length
}

// envelope is what is known of an object around a list.
type envelope struct {
	listed int
	// certain is unset where the object may be a record, whose "next" or "total" means something else.
	certain bool
	// paged is set within an object that is all about pages.
	paged bool
}

func (e envelope) signal(object json.RawMessage, depth int) string {
	if object[0] != '{' || depth > maxNesting {
		return ""
	}
	f := fieldsOf(object)
	// Some servers give a cursor on the last page too.
	ended := f.is("false", "hasmore", "hasnext", "hasnextpage") || f.is("true", "islast", "islastpage")
	e.paged = e.paged || f.is(strconv.Itoa(e.listed), "limit") ||
		f.has("page", "currentpage", "pagenumber", "perpage", "pagesize", "pageable", "offset", "skip", "startat", "totalelements", "nodes", "edges", "searchcriteria")
	for key, value := range children(object) {
		name, inner := fieldName(plainText(key)), e
		if name == "haspreviouspage" && string(value) == "true" || !ended && e.saysMore(name, value, f) {
			return plainText(key)
		}
		switch name {
		case "paging", "pagination", "pageinfo", "page", "pager", "pagy", "cursor", "cursors":
			inner.paged = true
		case "links", "meta", "metadata", "responsemetadata", "info":
		default:
			continue
		}
		if field := inner.signal(value, depth+1); field != "" && !ended {
			return plainText(key) + "." + field
		}
	}
	return ""
}

func (e envelope) saysMore(name string, value json.RawMessage, beside fields) bool {
	switch name {
	case "hasmore", "hasmorepages", "hasmoreresults", "hasnext", "hasnextpage", "moreresults":
		return string(value) == "true"
	case "more", "truncated", "istruncated":
		return string(value) == "true" && (e.paged || e.certain)
	case "islastpage":
		return string(value) == "false"
	case "last", "islast":
		return string(value) == "false" && (e.paged || beside.has("totalpages") || e.certain && name == "islast")
	case "nextcursor", "nextpagetoken", "nexttoken", "continuationtoken", "nextcontinuationtoken", "lastevaluatedkey",
		"nextpageurl", "nextpageuri", "nextlink", "@odata.nextlink", "odata.nextlink", "nextrecordsurl":
		return !isBlank(value)
	case "next", "nexturl", "nextpage", "nextoffset":
		if value[0] == '{' {
			value = member(value, "href")
			if value == nil {
				return e.paged
			}
		}
		return !isBlank(value) && (e.paged && value[0] != '[' && plainText(value) != "-1" ||
			name != "next" && e.certain && wholeNumber(value) > 0 ||
			value[0] == '"' && strings.Contains(plainText(value), "?") && (e.certain || beside.has("previous", "prev", "first")))
	case "totalpages", "lastpage":
		return wholeNumber(value) > 1 && (e.paged || e.certain)
	case "pages", "pagecount", "numpages", "nbpages":
		return wholeNumber(value) > 1 && e.paged
	case "totalelements", "totalresults", "totalrecords", "@odata.count", "hydra:totalitems":
		return wholeNumber(value) > e.listed
	case "total", "totalcount", "totalitems", "count":
		if inner := fieldsOf(value); beside.has("hits") && inner.has("value") {
			return wholeNumber(inner["value"]) > e.listed // Elasticsearch
		}
		// Without a sign of paging, these are as likely a cart's price or quantity.
		return wholeNumber(value) > e.listed && e.paged
	}
	return false
}
