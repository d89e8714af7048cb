package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync"
)

type workload struct {
	name, journey       string
	environment, oracle string
	trials              int
	serve               func() (address string, stop func(), err error)
}

func (w workload) feature() string { return "features/" + w.journey + ".feature" }

var workloads = []workload{
	{"ui", "ui", "local", "orders", 40, serveShop},
	{"tool", "tool", "local", "orders", 40, serveShop},
	{"react", "react", "react", "bookings", 40, serveReact},
	{"large", "large", "local", "orders", 20, servePriceList},
	{"cold", "ui", "local", "orders", 1, serveShop},
}

func serveShop() (string, func(), error) {
	return serveCommand(exec.Command(*binary, "demo", "--serve"))
}

func serveReact() (string, func(), error) {
	server := exec.Command("node", "../examples/react/start.mjs")
	server.Env = append(server.Environ(), "PORT=4183")
	return serveCommand(server)
}

// serveCommand starts a server that ends its first line with its address.
func serveCommand(server *exec.Cmd) (string, func(), error) {
	output, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		return "", nil, err
	}
	address, err := bufio.NewReader(output).ReadString('\n')
	return strings.TrimSpace(address[max(0, strings.Index(address, "http")):]), func() { _, _ = server.Process.Kill(), server.Wait() }, err
}

// servePriceList serves a table of 2,000 rows with five elements each.
func servePriceList() (string, func(), error) {
	var page strings.Builder
	page.WriteString(`<!doctype html><link rel="icon" href="data:,"><title>Parts</title><label>Quantity <input></label><p role="status"></p><table>`)
	for part := 1; part <= 2000; part++ {
		fmt.Fprintf(&page, `<tr><td>Part %d<td>%d.00<td><button value="%[1]d">Order part %[1]d</button>`, part, part%90+10)
	}
	page.WriteString(`</table><script>onclick = ({target}) => target.matches('button') &&
		fetch('/orders?part=' + target.value + '&quantity=' + document.querySelector('input').value, {method: 'POST'})
		.then(() => document.querySelector('p').textContent = 'Ordered part ' + target.value)</script>`)

	var mu sync.Mutex
	orders := map[string][]map[string]string{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		switch tenant := r.Header.Get("X-Tenant"); r.URL.Path {
		case "/orders":
			orders[tenant] = append(orders[tenant], map[string]string{
				"id": fmt.Sprint(len(orders[tenant])), "part": r.FormValue("part"), "quantity": r.FormValue("quantity"),
			})
		case "/test/reset":
			orders[tenant] = []map[string]string{}
		case "/test/orders":
			_ = json.NewEncoder(w).Encode(map[string][]map[string]string{"orders": orders[tenant]})
		default:
			fmt.Fprint(w, page.String())
		}
	}))
	return server.URL, server.Close, nil
}
