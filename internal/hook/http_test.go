package hook

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/journeyproof/journeyproof/internal/config"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/secret"
	"github.com/journeyproof/journeyproof/internal/vars"
)

func TestFixtureSendsValuesAndCaptures(t *testing.T) {
	seen := make(chan string, 2)
	r := newRig(t, func(w http.ResponseWriter, request *http.Request) {
		seen <- fmt.Sprintf("%s %s %s %s", request.Method, request.RequestURI, request.Header.Get("Content-Type"), must(io.ReadAll(request.Body)))
		fmt.Fprint(w, `{"id": 9007199254740993}`)
	})
	fixture := must(config.ParseFixture("f", "f.yaml", `
data: {name: 'a/"${trial}"'}
load:
  - {http: {url: "/p/${name}", json: {name: "${name}"}}, capture: {id: $.id}}
  - http: {method: PUT, url: "/p/${id}", form: {name: "${name}"}}`))
	expect(t, outcome("done", r.Load(r.ctx, r.deployment(""), r.scope, fixture)), "done")
	expect(t, <-seen, `POST /p/a%2F%22t1%22 application/json {"name":"a/\"t1\""}`)
	expect(t, <-seen, `PUT /p/9007199254740993 application/x-www-form-urlencoded name=a%2F%22t1%22`)
	expect(t, r.reset(`{http: /, capture: {id: $.idd}}`), `error: capture "id": $.idd does not fit the answer, which has no field "idd" there; did you mean "id"?`)
}

func TestAnswersThatAreNotState(t *testing.T) {
	t.Setenv("TOKEN", "a-long-secret-token")
	r := newRig(t, func(w http.ResponseWriter, request *http.Request) {
		switch request.URL.Path {
		case "/guarded":
			http.Redirect(w, request, "/login", http.StatusFound)
		case "/login":
			fmt.Fprint(w, `<html><input name=p type="password">`)
		case "/moved":
			http.Redirect(w, request, "/", http.StatusMovedPermanently)
		case "/posted":
			http.Redirect(w, request, "/", http.StatusSeeOther)
		case "/loop":
			http.Redirect(w, request, "/loop", http.StatusFound)
		case "/broken":
			http.Error(w, strings.Repeat("x", maxExcerpt-10)+request.FormValue("t")+strings.Repeat("y", 5000), http.StatusInternalServerError)
		case "/cut":
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "[]")
		case "/none":
			w.WriteHeader(http.StatusNoContent)
		case "/slow":
			<-request.Context().Done()
		default:
			fmt.Fprint(w, request.FormValue("say"))
		}
	})
	for oracle, want := range map[string]string{
		`http: /guarded`:               "error: /login, answered with a login page",
		`http: "/?say=<html>"`:         "error: got HTML",
		`http: "/?say=OK"`:             "error: expected JSON",
		`http: "/?say=[1,"`:            "error: expected JSON",
		`http: '/?say=["%e9"]'`:        "error: not UTF-8",
		`http: /`:                      "error: an empty answer",
		`http: /none`:                  "[]",
		`http: /cut`:                   "error: unexpected EOF",
		`http: /loop`:                  "error: more than 10 times",
		`http: /slow, timeout: 20ms`:   "error: not done after 20ms",
		`http: "/?say=%ef%bb%bf[1.0]"`: "[1.0]",
		`http: "/${nothing}"`:          "error: has no value",

		`http: '/?say={"o":[1],"links":{"next":"/o?p=2"}}', select: $.o`:              `error: further pages (see its field "links.next")`,
		`http: '/?say={"o":[1],"has_more":true}', select: $.o, paging: {link: false}`: "[1]",
		`http: '/?say={"o":[1],"has_more":false,"next":null}', select: $.o`:           "[1]",
		`http: "/broken?t=${secret:TOKEN}"`:                                           "error: xx[redacted:…",
		`http: '/?say={"data":{"o":null},"errors":[{}]}', select: $.data.o`:           "error: reports errors",
	} {
		expect(t, r.read(oracle), want)
	}
	expect(t, r.reset(`{http: {method: POST, url: /guarded}}`), "error: login page")
	expect(t, r.reset(`{http: {method: POST, url: /moved}}`), "error: may not have run")
	expect(t, r.reset(`{http: {method: POST, url: /posted}}`), "done")
	r.limit = 5
	expect(t, r.read(`http: "/?say=[1,2,3]"`), "error: larger than")

	ended, cancel := context.WithCancel(r.ctx)
	cancel()
	if err := r.Reset(ended, r.deployment("reset: {http: /slow}"), r.scope); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestHeadersStayWithTheirOrigin(t *testing.T) {
	echo := func(w http.ResponseWriter, request *http.Request) {
		if to := request.FormValue("to"); to != "" {
			http.Redirect(w, request, to, http.StatusTemporaryRedirect)
			return
		}
		user, _, _ := request.BasicAuth()
		fmt.Fprintf(w, `"%s|%s|%s|%s"`, request.Header.Get("X-Tenant"), request.Header.Get("X-Own"), user, request.Referer())
	}
	r, other := newRig(t, echo), newRig(t, echo).base
	home := r.base
	r.base, r.extra = strings.Replace(home, "//", "//u:p@", 1), `headers: {X-Tenant: "${trial}"}`
	for address, want := range map[string]string{
		"/": "t1|own|u|", "/?to=/x": "t1|own|u|", "/?to=" + other: "|||", other: "|own||", other + "/?to=" + home: "t1||u|",
	} {
		expect(t, r.read(`http: {url: "`+address+`", headers: {X-Own: own}}`), `["`+want+`"]`)
	}
	expect(t, r.reset(`{http: {url: "/?to=`+other+`", json: {a: 1}}}`), "error: may not have run")
}

func TestPaging(t *testing.T) {
	other := newRig(t, nil).base
	r := newRig(t, func(w http.ResponseWriter, request *http.Request) {
		page, _ := strconv.Atoi(request.FormValue("p"))
		if skip, err := strconv.Atoi(request.FormValue("skip")); err == nil {
			page = skip + 1
		}
		switch page = max(page, 1); {
		case request.URL.Path == "/fails" && page == 2:
			w.WriteHeader(http.StatusBadGateway)
		case page < 3:
			w.Header().Set("Link", fmt.Sprintf(`<?p=3&a=b,c>; rel="last", <?p=%d>; title="x"; REL="next"`, page+1))
			fmt.Fprintf(w, `{"items": [%d], "next_url": "?p=%d", "cursor": %[2]d, "self": "?p=1", "away": %q}`, page, page+1, other)
		case page == 3:
			fmt.Fprint(w, `{"items": [3], "next_url": null}`)
		default:
			fmt.Fprint(w, `{"items": []}`)
		}
	})
	for paging, want := range map[string]string{
		"link: true": "[1 2 3]", "link: false": "[1]", "next: $.next_url": "[1 2 3]", "cursor: $.cursor, param: p": "[1 2 3]",
		"page: p": "[1 2 3]", "page: p, start: 2": "[2 3]", "offset: skip": "[1 2 3]",
		"page: pg": "error: same page twice", "next: $.nexturl": `error: did you mean "next_url"`,
		"next: $.self": "error: already read", "next: $.away": "error: another origin",
	} {
		expect(t, r.read("http: /, select: $.items, paging: {"+paging+"}"), want)
	}
	expect(t, r.read("http: /, select: $.items"), "[1 2 3]")
	expect(t, r.read("http: /fails, select: $.items"), "error: 502")
}

func TestParallelTrialsShareConnections(t *testing.T) {
	const workers, reads = 4, 100
	var connections sync.Map
	r := newRig(t, func(w http.ResponseWriter, request *http.Request) {
		connections.Store(request.RemoteAddr, true)
		fmt.Fprint(w, request.Header.Get("X-Tenant"))
	})
	deployment := r.deployment("headers: {X-Tenant: '${trial}'}\noracles: {o: {http: /}}")
	var trials sync.WaitGroup
	for worker := range workers {
		trials.Go(func() {
			scope := vars.NewScope(r.scope.Vault(), strconv.Itoa(worker))
			for range reads {
				expect(t, outcome(r.Read(r.ctx, deployment, scope, "o")), "["+scope.Trial()+"]")
			}
		})
	}
	trials.Wait()
	count := 0
	for range connections.Range {
		count++
	}
	if count > reads {
		t.Errorf("%d reads opened %d connections", workers*reads, count)
	}
}

func BenchmarkHTTPOracle(b *testing.B) {
	const record = `{"id": 9007199254740993, "owner": "alice", "total": 40.00, "items": [{"sku": "kettle", "count": 1}]}`
	for _, c := range []struct {
		count int
		path  string
	}{{3, "$.orders[*]"}, {100_000, "$.orders[*]"}, {100_000, "$.orders[?@.total > 1]"}} {
		body := `{"orders": [` + strings.Repeat(record+",", c.count-1) + record + "]}"
		r := newRig(b, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) })
		deployment := r.environment("oracles: {o: {http: /, select: '" + c.path + "'}}").Deployment(evidence.After)
		b.Run(fmt.Sprint(c.count, c.path), func(b *testing.B) {
			for b.Loop() {
				if got := must(r.Read(r.ctx, deployment, vars.NewScope(secret.New(), "t"), "o")); len(got) != c.count {
					b.Fatal(len(got))
				}
			}
		})
	}
}
