package shop

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

const kettle = `{"product": "Blue kettle", "quantity": 1}`

// visitor sends requests as one customer of one tenant.
type visitor struct {
	shop             http.Handler
	tenant, customer string
}

func alice(t testing.TB, defects ...string) visitor {
	t.Helper()
	handler, err := New(defects...)
	if err != nil {
		t.Fatal(err)
	}
	return visitor{shop: handler, customer: "alice"}
}

func (v visitor) as(customer string) visitor { v.customer = customer; return v }
func (v visitor) in(tenant string) visitor   { v.tenant = tenant; return v }

// do sends a body as JSON, or as a form if it looks like one.
func (v visitor) do(route, body string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(route, " ")
	r := httptest.NewRequest(method, path, strings.NewReader(body))
	r.Header.Set("X-Tenant", v.tenant)
	r.AddCookie(&http.Cookie{Name: sessionCookie, Value: v.customer + "-demo-session"})
	if strings.Contains(body, "=") {
		r.Header.Set("Content-Type", "application/x-www-form-urlencoded;charset=UTF-8")
	}
	w := httptest.NewRecorder()
	v.shop.ServeHTTP(w, r)
	return w
}

func (v visitor) get(path string) string { return v.do("GET "+path, "").Body.String() }

func (v visitor) call(route, body string) (a answer) {
	if err := json.Unmarshal(v.do(route, body).Body.Bytes(), &a); err != nil {
		a.Error = &refusal{Code: "not JSON: " + err.Error()}
	}
	return a
}

func (v visitor) orders() []*order { return v.call("GET /test/orders", "").Orders }

func (v visitor) state() (all string) {
	for _, name := range []string{"orders", "cart", "stock", "bookings", "addresses"} {
		all += v.get("/test/" + name)
	}
	return all
}

func TestUnknownDefectGetsASuggestion(t *testing.T) {
	if _, err := New("lying-toll"); err == nil || !strings.Contains(err.Error(), `did you mean "lying-tool"?`) {
		t.Errorf("got %v", err)
	}
}

func TestPurchaseThroughThePages(t *testing.T) {
	v := alice(t)
	for _, step := range []struct{ route, body, want string }{
		{"GET /", "", `href="/products/blue-kettle"`},
		{"GET /products/blue-kettle", "", "Add to cart"},
		{"POST /api/cart", "product=blue-kettle&quantity=2", "/cart"},
		{"GET /cart", "", "$80.00"},
		{"GET /checkout", "", `name="cart_version" value="2"`},
		{"POST /api/checkout", "cart_version=2&expected_total=80.00&name=<Al>&street=1+Elm+St&postal_code=10001&pay_on_delivery=on", "/orders/A-1001"},
		{"POST /api/checkout", "cart_version=2&expected_total=80.00", "/orders/A-1001"},
		{"GET /orders/A-1001", "", "&lt;Al&gt;, 1 Elm St, 10001"},
		{"GET /cart", "", "Your cart is empty"},
		{"GET /products/blue-kettle", "", ">23</output>"},
	} {
		w := v.do(step.route, step.body)
		if got := w.Header().Get("Location") + w.Body.String(); !strings.Contains(got, step.want) {
			t.Fatalf("%s: no %q in %s", step.route, step.want, got)
		}
	}
	if n := len(v.orders()); n != 1 {
		t.Errorf("%d orders", n)
	}
}

func TestRefusalsHaveACodeAndChangeNothing(t *testing.T) {
	v := alice(t)
	v.as("bob").call("POST /api/orders", kettle)
	v.call("POST /api/orders", `{"product": "tea-caddy", "quantity": 1, "idempotency_key": "k"}`)
	v.call("PATCH /test/products/glass-teapot", `{"stock": 0}`)
	before := v.state()
	for _, c := range []struct{ route, body, code string }{
		{"POST /api/orders", `{"product": "Samovar", "quantity": 1}`, "unknown_product"},
		{"POST /api/orders", `{"product": "Glass teapot", "quantity": 1}`, "out_of_stock"},
		{"POST /api/orders", `{"product": "Blue kettle", "quantity": 3}`, "over_limit"},
		{"POST /api/orders", `{"product": "Blue kettle", "quantity": 1, "expected_total": "39.00"}`, "price_changed"},
		{"POST /api/orders", `{"product": "Blue kettle", "quantity": 1, "idempotency_key": "k"}`, "key_reused"},
		{"POST /api/orders", `{"product": "Blue kettle", "quantity": "1"}`, "invalid_input"},
		{"POST /api/orders", `{"product": "Blue kettle"}`, "invalid_input"},
		{"POST /api/orders", `{"product": null, "quantity": 1}`, "invalid_input"},
		{"POST /api/orders", `null`, "invalid_input"},
		{"POST /api/cart", `{"product": "Blue kettle", "quantity": 11}`, "invalid_input"},
		{"POST /api/cart", `{"product": "Blue kettle", "quantity": 1, "price": 1}`, "invalid_input"},
		{"POST /api/checkout", `{"cart_version": 1, "expected_total": "0.00"}`, "empty_cart"},
		{"POST /api/orders/A-1001/cancel", ``, "unknown_order"},
		{"POST /api/bookings", `{"slot": "sat-am"}`, "slot_full"},
		{"POST /api/bookings", `{"slot": "never"}`, "invalid_input"},
		{"POST /api/address", `{"street": "1 Elm St", "postal_code": "10001", "confirmation_token": "guess"}`, "bad_token"},
	} {
		if a := v.call(c.route, c.body); a.OK || a.Error.Code != c.code || a.Error.Message == "" || a.Error.Hint == "" {
			t.Errorf("%s %s: want %s, got %+v", c.route, c.body, c.code, a.Error)
		}
	}
	if a := v.as("nobody").call("POST /api/orders", kettle); a.OK || a.Error.Code != "signed_out" {
		t.Errorf("signed out: %+v", a)
	}
	if after := v.state(); after != before {
		t.Errorf("state changed from\n%s\nto\n%s", before, after)
	}
}

func TestSimultaneousRetriesMakeOneOrder(t *testing.T) {
	for want, v := range map[int]visitor{1: alice(t), 8: alice(t, "duplicate-on-retry")} {
		var calls sync.WaitGroup
		for range 8 {
			calls.Go(func() { v.call("POST /api/orders", kettle) })
		}
		calls.Wait()
		if got := len(v.orders()); got != want {
			t.Errorf("%d orders, want %d", got, want)
		}
	}
}

func TestTokenConfirmsOnlyItsOwnAddress(t *testing.T) {
	v := alice(t)
	move := func(street, token string) answer {
		return v.call("POST /api/address", fmt.Sprintf(`{"street": %q, "postal_code": "10001"%s}`, street, token))
	}
	token := fmt.Sprintf(`, "confirmation_token": %q`, move("1 Elm St", "").ConfirmationToken)
	if move("2 Oak St", token).OK || !strings.Contains(v.state(), "14 Alder Row") {
		t.Error("the address changed without its own token")
	}
	if !move("1 Elm St", token).OK || !move("1 Elm St", token).Replayed || !strings.Contains(v.state(), "1 Elm St") {
		t.Error("the token did not change the address once")
	}
}

func TestSigningInAndOut(t *testing.T) {
	v := alice(t)
	if w := v.do("POST /login", "username=bob&password=wrong"); w.Code != http.StatusUnauthorized || w.Header().Get("Set-Cookie") != "" {
		t.Errorf("a wrong password got %d", w.Code)
	}
	if w := v.do("POST /login", "username=bob&password="+demoPassword); w.Header().Get("Set-Cookie") == "" {
		t.Error("no session")
	}
	v.do("POST /logout", "")
	if w := v.do("GET /orders", ""); w.Code != http.StatusUnauthorized {
		t.Errorf("the session outlived signing out: %d", w.Code)
	}
}

func TestTenantsAreSeparateAndBounded(t *testing.T) {
	v := alice(t)
	v.call("POST /api/orders", kettle)
	for _, tenant := range []string{"idle", "busy"} {
		v.in(tenant).call("POST /api/orders", kettle)
	}
	for i := range 5000 {
		if len(v.in(fmt.Sprint(i)).orders()) != 0 || len(v.in("busy").orders()) != 1 {
			t.Fatalf("tenants mixed at %d", i)
		}
	}
	if len(v.in("idle").orders()) != 0 || len(v.orders()) != 1 {
		t.Error("the idle tenant should be forgotten, and the default one kept")
	}
	v.call("POST /test/reset", "")
	if v.state() != v.in("new").state() {
		t.Error("reset left something behind")
	}
}

func TestFeedShowsDetailsOnlyToTheirOwner(t *testing.T) {
	v := alice(t)
	server := httptest.NewServer(v.shop)
	defer server.Close()
	for _, reader := range []string{"alice", "bob"} {
		r, _ := http.NewRequest(http.MethodGet, server.URL+"/api/activity", nil)
		r.Header.Set("X-Tenant", reader)
		r.AddCookie(&http.Cookie{Name: sessionCookie, Value: reader + "-demo-session"})
		response, err := server.Client().Do(r)
		if err != nil {
			t.Fatal(err)
		}
		v.in(reader).call("POST /api/orders", kettle)
		lines := bufio.NewScanner(response.Body)
		for lines.Scan() && !strings.HasPrefix(lines.Text(), "data:") {
		}
		response.Body.Close()
		if got := lines.Text(); !strings.Contains(got, "Blue kettle") || strings.Contains(got, "Alder") != (reader == "alice") {
			t.Errorf("%s got %s", reader, got)
		}
	}
}

func TestStockIsConserved(t *testing.T) {
	shop := alice(t)
	rapid.Check(t, func(t *rapid.T) {
		shop.call("POST /test/reset", "")
		for range rapid.IntRange(1, 30).Draw(t, "steps") {
			v := shop.as(rapid.SampledFrom([]string{"alice", "bob"}).Draw(t, "customer"))
			n := rapid.IntRange(-1, 11).Draw(t, "n")
			item := fmt.Sprintf(`{"product": "Blue kettle", "quantity": %d}`, n)
			switch rapid.IntRange(0, 2).Draw(t, "action") {
			case 0:
				v.call("POST /api/orders", item)
			case 1:
				if c := v.call("POST /api/cart", item).Cart; c != nil {
					v.call("POST /api/checkout", fmt.Sprintf(`{"cart_version": %d, "expected_total": "%s"}`, c.Version, c.Total))
				}
			default:
				v.call(fmt.Sprintf("POST /api/orders/A-%d/cancel", 1001+n), "")
			}
		}
		left, sold := shop.call("GET /api/products/blue-kettle", "").Product.Stock, 0
		for _, o := range shop.orders() {
			if o.Status == placed {
				sold += o.Quantity
			}
		}
		if left < 0 || left+sold != 25 {
			t.Fatalf("%d left and %d sold of 25", left, sold)
		}
	})
}

func FuzzInput(f *testing.F) {
	for _, seed := range []string{kettle, `{"slot": "tue-am"}`, "product=x&quantity=1", `[]`} {
		f.Add(seed)
	}
	v := alice(f)
	f.Fuzz(func(t *testing.T, body string) {
		for _, path := range []string{"orders", "cart", "checkout", "address", "bookings"} {
			before := v.state()
			if w := v.do("POST /api/"+path, body); w.Code >= 500 || w.Code >= 400 && v.state() != before {
				t.Errorf("%s answered %d", path, w.Code)
			}
		}
	})
}
