package hook

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/journeyproof/journeyproof/internal/config"
)

// readAnswer reads an HTTP oracle that is answered with body and one header.
func readAnswer(t *testing.T, body, settings, header string) string {
	return newRig(t, func(w http.ResponseWriter, _ *http.Request) {
		if name, value, found := strings.Cut(header, ": "); found {
			w.Header().Set(name, value)
		}
		fmt.Fprint(w, body)
	}).read("http: /, " + settings)
}

func TestAFirstPageIsNotTheWholeList(t *testing.T) {
	const relay = `{"nodes":[1],"pageInfo":{"hasNextPage":true}}`
	for _, c := range []struct{ body, path, field string }{
		{relay, "$.nodes[*]", "pageInfo.hasNextPage"},
		{relay, "", "pageInfo.hasNextPage"},
		{`{"data":{"o":` + relay + `}}`, "$.data.o.nodes", "pageInfo.hasNextPage"},
		{`{"data":{"o":` + relay + `}}`, "$.data", "o.pageInfo.hasNextPage"},
		{`{"data":{"o":` + relay + `}}`, "$..nodes[*]", "data.o.pageInfo.hasNextPage"},
		{`{"users":[{"o":` + relay + `}]}`, "$.users[*].o.nodes[*]", "pageInfo.hasNextPage"},
		{`{"edges":[{"node":{"id":1}}],"pageInfo":{"hasNextPage":false,"hasPreviousPage":true}}`, "$.edges[*].node", "pageInfo.hasPreviousPage"},
		{`{"nodes":[1],"totalCount":2}`, "$.nodes", "totalCount"},
		{`{"content":[1],"totalPages":2,"last":false}`, "$.content[*]", "totalPages"},
		{`{"content":[1],"last":false,"pageable":{}}`, "$.content[*]", "last"},
		{`{"content":[{"a":1}],"totalPages":2}`, "$.content[?@.a == 2]", "totalPages"},
		{`{"_embedded":{"o":[1]},"_links":{"next":{"href":"/o?p=1"}}}`, "$._embedded.o", "_links.next"},
		{`{"o":[],"nextToken":"x"}`, "$.o[*]", "nextToken"},
		{`{"o":{"a":1},"has_more":true}`, "$.o.*", "has_more"},
		{`{"o":[1],"meta":{"current_page":1,"last_page":3}}`, "$.o", "meta.last_page"},
		{`{"o":[1],"paging":{"next":{"after":"x"}}}`, "$.o", "paging.next"},
		{`{"o":[1],"total":2,"limit":1}`, "$.o", "total"},
		{`{"results":[1],"next":"/o?p=2","previous":null}`, "", "next"},
		{`{"o":[1],"pagy":{"page":1,"next":2}}`, "$.o", "pagy.next"},
		{`{"hydra:member":[1],"hydra:totalItems":40}`, `$["hydra:member"]`, "hydra:totalItems"},
		{`{"hits":{"total":{"value":40},"hits":[1]}}`, "$.hits.hits", "total"},
		{`{"items":[1],"search_criteria":{},"total_count":40}`, "$.items", "total_count"},

		{`{"data":{"mine":{"nodes":[1]},"other":` + relay + `}}`, "$.data.mine.nodes", ""},
		{`{"nodes":[1],"totalCount":1,"pageInfo":{"hasNextPage":false,"endCursor":"x"}}`, "$.nodes", ""},
		{`{"content":[1,2],"totalPages":1,"totalElements":2,"last":true}`, "$.content[0]", ""},
		{`{"o":[1],"has_more":false,"next_cursor":"x"}`, "$.o", ""},
		{`{"items":[1],"total":40,"totalItems":3,"count":3,"limit":500}`, "$.items", ""},
		{`{"items":[1],"next":"/checkout?step=2","last":false}`, "", ""},
		{`{"title":"A book","totalPages":300,"tags":["x"]}`, "", ""},
		{`{"o":[{"id":1,"has_more":true,"tags":[1]}]}`, "$.o[*].id", ""},
		{`{"o":[1],"page":1,"total":9}`, "$.total", ""},
	} {
		settings := ""
		if c.path != "" {
			settings = "select: '" + c.path + "', "
		}
		got := readAnswer(t, c.body, settings, "")
		if c.field != "" {
			expect(t, got, fmt.Sprintf("error: further pages (see its field %q)", c.field))
			got = readAnswer(t, c.body, settings+"paging: {link: false}", "")
		}
		if strings.HasPrefix(got, "error") {
			t.Errorf("%s at %s: %s", c.body, c.path, got)
		}
	}
	expect(t, readAnswer(t, "[1]", "", "X-Total-Count: 2"), `error: see its header "X-Total-Count"`)
	expect(t, readAnswer(t, "[1]", "", "X-Total-Count: 1"), "[1]")
	expect(t, readAnswer(t, "[1]", "", "Content-Range: 0-0/40"), `error: see its header "Content-Range"`)
	expect(t, readAnswer(t, "[1]", "", "Content-Range: 0-0/*"), "[1]")
	expect(t, readAnswer(t, "[1]", "", "X-WP-TotalPages: 2"), `error: further pages`)
}

func TestAnErrorIsNotARecord(t *testing.T) {
	for _, body := range []string{
		`{"error":"unauthorized"}`, `{"error":{"code":7}}`, `{"error":"invalid_token","error_description":"expired"}`,
		`{"errors":[{"message":"no"}],"data":null}`, `{"errors":[{"message":"no"}]}`, `{"errors":["no"],"data":null}`,
		`{"ok":false,"error":"not_authed"}`, `{"success":false,"message":"no"}`, `{"status":"error","message":"no"}`,
		`{"code":401,"msg":"no","data":null}`, `{"message":"Unauthorized"}`, `{"error":"no","orders":[],"total":0}`,
		`{"jsonrpc":"2.0","id":1,"error":{"code":-32601}}`, `{"success":false,"data":{"message":"no"}}`,
		`{"code":"rest_forbidden","message":"no","data":{"status":401}}`, `{"detail":"Authentication credentials were not provided."}`,
	} {
		expect(t, readAnswer(t, body, "", ""), "error: reports errors instead of state")
	}
	for _, body := range []string{
		`{"id":1,"error":"card declined"}`, `{"status":"failed","error":"card declined"}`, `{"error":"x","paid":false}`,
		`{"error":null}`, `{"errors":[],"data":null}`, `{"errors":3}`, `{"message":"hello"}`, `{"success":false}`, `{"errcode":0,"errmsg":"ok"}`, `{}`,
	} {
		expect(t, readAnswer(t, body, "", ""), "["+body+"]")
	}
	expect(t, readAnswer(t, `{"error":"no","orders":[]}`, "select: $.orders", ""), "error: reports errors")
	expect(t, readAnswer(t, `{"errors":[{"line":1}]}`, "select: $.errors", ""), `[{"line":1}]`)
	expect(t, readAnswer(t, `{"status":"error","message":"Card declined"}`, "select: $.status", ""), `["error"]`)
	expect(t, readAnswer(t, `{"data":[1],"errors":[{"row":3}]}`, "select: $.data", ""), `[1]`)
	expect(t, readAnswer(t, `[{"error":"x"}]`, "", ""), `[{"error":"x"}]`)
	expect(t, readAnswer(t, `{"error":"x"}`, "", "Content-Type: application/x-ndjson"), `[{"error":"x"}]`)
}

func TestACommandMayRelayAnErrorOrAPage(t *testing.T) {
	r := newRig(t, nil)
	expect(t, r.read(`command: [echo, '{"error":"unauthorized"}']`), "error: reports errors")
	expect(t, r.read(`command: [echo, '{"o":[1],"NextToken":"x"}'], select: $.o`), "error: further pages")
}

func FuzzEnvelope(f *testing.F) {
	f.Add(`{"data":{"status":401,"o":[1]},"message":"no","errors":[{}],"hits":{"total":{"value":2},"hits":[]},"links":{"next":{"href":"?"}}}`)
	var paths []*config.Path
	for _, text := range []string{"$", "$.data", "$.data.o[*]", "$..hits", "$.*.*"} {
		paths = append(paths, must(config.ParsePath(text)))
	}
	f.Fuzz(func(t *testing.T, text string) {
		var compact bytes.Buffer
		if json.Compact(&compact, []byte(text)) != nil {
			return
		}
		if fieldsOf(compact.Bytes()).onlyFailure() && !strings.Contains(text, ":") {
			t.Errorf("%s is a failure with no field to say so", text)
		}
		for _, path := range paths {
			if field := furtherPagesField(path, compact.Bytes(), 0); field != "" && compact.Bytes()[0] == '"' {
				t.Errorf("%s has further pages by %q", text, field)
			}
		}
	})
}
