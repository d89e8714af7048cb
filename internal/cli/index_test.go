package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/journeyproof/journeyproof/internal/evidence/evidencetest"
	"github.com/journeyproof/journeyproof/internal/index"
	"github.com/journeyproof/journeyproof/internal/index/indextest"
)

func homepage(t *testing.T, html string) (host string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, html) }))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestFromAListToAReport(t *testing.T) {
	d := newDesk(t)
	blog, shop, shy := homepage(t, "<h1>Notes</h1>"), homepage(t, "<h1>Shop</h1><form><button>Buy</button></form>"), homepage(t, "<h1>Shy</h1>")
	d.write("list.csv", fmt.Sprintf("Our sites\r\nrank,domain\r\n1,%s\r\n2,%s\r\n3,%s\r\n", blog, shop, shy))
	d.write("optout.txt", shy)
	const scan = "index scan list.csv --contact qa@example.test --exclude optout.txt "
	const ours = scan + "--allow-private 127.0.0.0/8 --list-id Q1 --list-date 2027-01-01 "

	d.expect(0, scan+"--out guarded", "blocked                 2", `taking "Our sites" for a title`)
	d.expect(0, ours+"--out one --shard 1/2", "audited complete: 1 scheduled")
	d.expect(0, ours+"--out two --shard 2/2 --json", `"scored": 1`, `"excluded": 1`, `"id": "Q1"`, `"date": "2027-01-01"`)
	d.expect(0, ours+"--out two --shard 2/2", "resuming: 2 of 2")
	d.expect(2, ours+"--out two", "holds a scan of other ranks")
	d.expect(0, "index audit two", "audited complete")

	d.expect(0, "index report two", "audited partial", "1 ranks are in shards that were not supplied")
	d.expect(2, "index report two two", "shard 2/2 is also in")
	d.expect(2, "index report two guarded", "not a shard of the same scan")

	run := evidencetest.New(6, 1)
	run.Environment.BaseURL = "http://" + shop
	run.Write(t, "study", nil)
	const report = "index report one two --out site --evidence study"
	d.expect(0, report, "audited complete: 3 scheduled", "lift is known for 1 site")
	lines := strings.Split(string(d.read("site/index.csv")), "\n")
	if !strings.HasPrefix(lines[1], shop+",2,scored,,1,") || !strings.Contains(lines[1], "run passed, unsigned") || !strings.Contains(lines[2], ",unknown,") {
		t.Errorf("%q", lines)
	}
	if page := string(d.read("site/index.html")); !strings.Contains(page, shop) || !strings.Contains(page, "Known limits") {
		t.Error(page)
	}
	d.expect(0, "keygen ci")
	d.expect(1, report+" --key ci.pub", "it has no signature")
	d.write("study/trials.ndjson", "")
	d.expect(1, report, "does not verify")
}

func TestIndexExitCodes(t *testing.T) {
	d := newDesk(t)
	rows := []index.Row{indextest.Scored(1, 1), indextest.Failure(2, "local_resources")}
	partial, unfinished := indextest.Write(t, 2, rows, nil), indextest.Write(t, 5, rows, nil)
	d.expect(3, "index audit "+partial, "audited partial: 2 scheduled, 1 valid, 1 quarantined", "ranks 2–2")
	d.expect(0, "index report "+partial, "audited partial")
	d.write(partial+"/rescans.ndjson", `{"rank":2,"state":"not_html"}`+"\n")
	d.expect(2, "index report "+partial, "changed since they were audited")
	d.expect(0, "index audit "+partial, "audited complete")
	d.expect(1, "index audit "+unfinished, "ranks 3–5 have no rows")
	d.expect(1, "index report "+unfinished, "fails its audit")
	d.expect(2, "index audit .", "no rows.ndjson")
	d.expect(2, "index scna")

	const scan = "index scan absent.csv --out o --contact qa@example.test"
	d.expect(2, scan, "absent.csv: cannot read the list")
	d.expect(2, "index scan absent.csv --out o", "--contact needs")
	d.expect(2, scan+" --allow-private office", "not a range")
	d.expect(2, scan+" --shard 3/2", "not I/N")
}
