package hook

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// program is what the test binary does when a hook starts it.
func program(job string, arguments []string) {
	switch job {
	case "lines":
		for _, argument := range append(arguments, os.Getenv("JOURNEYPROOF_TRIAL"), filepath.Base(must(os.Getwd()))) {
			fmt.Printf("{\"is\": %s}\n", must(json.Marshal(argument)))
		}
	case "fail":
		fmt.Fprintln(os.Stderr, "cannot use", arguments[0])
		os.Exit(3)
	case "flood":
		for {
			fmt.Println("[1, 2, 3]")
		}
	case "parent": // as npm is to a server
		child := exec.Command(os.Args[0], append([]string{"as-program", "listen"}, arguments...)...)
		child.Stdout = os.Stdout
		_ = child.Run()
	case "listen":
		time.AfterFunc(2*time.Minute, func() { os.Exit(1) })
		fmt.Println("listening")
		_ = http.ListenAndServe(arguments[0], http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if request.URL.Path == "/never" {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
			fmt.Fprintf(w, "%q", os.Getenv("GREETING"))
		}))
	}
}

func self(arguments string) string {
	return fmt.Sprintf("command: [%q, as-program, %s]", must(os.Executable()), arguments)
}

func freeAddress() string {
	server := httptest.NewServer(nil)
	defer server.Close()
	return server.Listener.Addr().String()
}

// await polls until something listens at address, or until nothing does.
func await(t *testing.T, address string, listening bool) {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		connection, err := net.Dial("tcp", address)
		if err == nil {
			connection.Close()
		}
		if (err == nil) == listening {
			return
		}
	}
	t.Errorf("listening at %s never became %v", address, listening)
}

func TestCommand(t *testing.T) {
	t.Setenv("PASSWORD", "hunter2")
	r := newRig(t, nil)
	r.scope.Set("odd", "a b; $(c) *")
	expect(t, r.read(self(`lines, "${odd}"`)+", select: $.is"), `["a b; $(c) *" "t1" "`+filepath.Base(r.dir)+`"]`)
	expect(t, r.read(self("quiet")), "[]")
	expect(t, r.read(self(`fail, "${secret:PASSWORD}"`)), "error: exit status 3\n  cannot use [redacted:PASSWORD]")
	expect(t, r.read("command: [no-such-program-here]"), "error: not found")
	r.limit = 1000
	expect(t, r.read(self("flood")), "error: larger than")
}

func TestCancellingACommandEndsItsChildren(t *testing.T) {
	r, address := newRig(t, nil), freeAddress()
	ctx, cancel := context.WithCancel(r.ctx)
	r.ctx = ctx
	go func() {
		await(t, address, true)
		cancel()
	}()
	expect(t, r.reset("{"+self("parent, '"+address+"'")+"}"), "error: reset (e.yaml:1)")
	await(t, address, false)
}

func TestServe(t *testing.T) {
	r, address, other := newRig(t, nil), freeAddress(), freeAddress()
	r.base = "http://" + address
	start := func(text string) (func(), string) {
		stop, err := r.Serve(r.ctx, r.environment(text), r.scope.Vault())
		t.Cleanup(stop)
		return stop, outcome("ready", err)
	}
	server := "serve: {" + self("parent, '"+address+"'")

	stop, got := start(server + ", env: {GREETING: hello}}\narms: {before: {base_url: 'http://" + other + "', " + strings.Replace(server, address, other, 1) + "}}}")
	expect(t, got, "ready")
	expect(t, r.read("http: /")+r.read("http: 'http://"+other+"'"), `["hello"][""]`)

	_, got = start(server + "}")
	expect(t, got, "error: already answers")
	stopReused, got := start(server + ", reuse: true}")
	stopReused()
	expect(t, got+r.read("http: /"), `ready["hello"]`)

	stop()
	await(t, address, false)
	await(t, other, false)
	expect(t, r.read("http: /"), `error: oracle "o" (e.yaml:1): GET `+r.base)

	_, got = start("serve: {" + self("fail, port") + "}")
	expect(t, got, "error: ended before it was ready (exit status 3)")
	expect(t, got, "error: \n  cannot use port")
	_, got = start(server + ", ready: /never, timeout: 300ms}")
	expect(t, got, "error: not ready after 300ms")
	await(t, address, false)
}
