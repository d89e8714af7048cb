package index_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/journeyproof/journeyproof/internal/index"
	"github.com/journeyproof/journeyproof/internal/index/indextest"
)

func audit(t *testing.T, dir string) *index.Manifest {
	t.Helper()
	manifest, err := index.Audit(dir)
	if err != nil {
		t.Fatal(err)
	}
	return manifest
}

func TestThePublishedOutage(t *testing.T) {
	rows := make([]index.Row, 100_000)
	for i := range rows {
		switch rank := i + 1; {
		case 45_557 <= rank && rank <= 56_180, rank >= 76_005:
			rows[i] = indextest.Failure(rank, "UPSTREAM_FAILURE")
		case rank%7 == 3 || rank%1000 >= 960: // dead sites, alone and in short runs
			rows[i] = indextest.Failure(rank, "dns_not_found")
		default:
			rows[i] = indextest.Scored(rank, rank%40)
		}
	}
	m := audit(t, indextest.Write(t, len(rows), rows, nil))
	if m.Status != index.AuditedPartial || m.Scheduled != 100_000 || m.Valid != 65_380 || m.Quarantined != 34_620 || len(m.Windows) != 2 {
		t.Fatalf("%+v", m)
	}
	if a, b := m.Windows[0], m.Windows[1]; a.First != 45_557 || a.Last != 56_180 || b.First != 76_005 || b.Last != 100_000 {
		t.Errorf("%+v", m.Windows)
	}
}

// drawn makes a row of each letter: scored, failed, excluded, or failed for want of local resources.
func drawn(letters string) (rows []index.Row) {
	for i, letter := range letters {
		rows = append(rows, map[rune]index.Row{
			's': indextest.Scored(i+1, 1), 'f': indextest.Failure(i+1, "timeout"),
			'x': {Rank: i + 1, State: index.Excluded}, 'l': indextest.Failure(i+1, "local_resources"),
		}[letter])
	}
	return rows
}

func TestWhatMakesAWindow(t *testing.T) {
	failures := func(n int) string { return strings.Repeat("f", n) }
	for letters, want := range map[string]int{
		"s" + failures(49) + "s" + failures(49):  0,
		"s" + failures(50) + "s":                 50,
		"sx" + failures(25) + "x" + failures(25): 50,
		"sflfs":                                  1,
	} {
		m := audit(t, indextest.Write(t, len(letters), drawn(letters), nil))
		if m.Quarantined != want || (m.Status == index.AuditedComplete) != (want == 0) {
			t.Errorf("%s: %+v", letters, m)
		}
	}
}

func TestAManifestRemapsOnlyExactMatches(t *testing.T) {
	m := index.Manifest{Windows: []index.Window{{First: 10, Last: 20, Match: []index.Outcome{{State: index.Unreachable, Code: "timeout"}, {State: index.Scored}}}}}
	for _, row := range []index.Row{
		indextest.Failure(9, "timeout"), indextest.Failure(21, "timeout"), indextest.Failure(15, "tls_failure"),
		{Rank: 15, State: index.RobotsFailed, Code: "timeout"}, indextest.Scored(15, 1),
	} {
		if m.Quarantines(&row) {
			t.Errorf("remapped %+v", row)
		}
	}
	if !m.Quarantines(new(indextest.Failure(10, "timeout"))) || !m.Quarantines(new(indextest.Failure(20, "timeout"))) {
		t.Error("the range's ends are not remapped")
	}
}

func TestBrokenLogsFail(t *testing.T) {
	inflated := indextest.Scored(3, 1)
	inflated.Score.Opportunity++
	for want, rows := range map[string][]index.Row{
		"rows.ndjson:4: rank 2 has a row already": append(drawn("sss"), indextest.Scored(2, 1)),
		"rank 2 has no row":                       slices.Delete(drawn("sss"), 1, 2),
		"ranks 2–3 have no rows":                  drawn("s"),
		"rank 4 was not scheduled":                drawn("ssss"),
		"the score does not follow":               append(drawn("ss"), inflated),
		`no scan logs the state "quarantined"`:    append(drawn("ss"), index.Row{Rank: 3, State: index.Quarantined}),
	} {
		if m := audit(t, indextest.Write(t, 3, rows, nil)); m.Status != index.AuditFailed || !strings.Contains(m.Problems[0], want) {
			t.Errorf("want %s: %+v", want, m)
		}
	}
}

func TestTheCountsAreThoseOfTheResolvedRows(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		rows := drawn(rapid.StringMatching(`([sfxl]{0,5}f{0,30}f{0,30}){3}s`).Draw(r, "rows"))
		var rescans []index.Row
		for _, rank := range rapid.SliceOf(rapid.IntRange(1, len(rows))).Draw(r, "rescans") {
			rescans = append(rescans, indextest.Scored(rank, 2))
		}
		dir := indextest.Write(t, len(rows), rapid.Permutation(rows).Draw(r, "order"), rescans)
		m, rescanned := audit(t, dir), 0
		err := m.Resolve(dir, func(row *index.Row, again bool) {
			if m.States[row.State]--; again {
				rescanned++
			}
		})
		for state, left := range m.States {
			if err != nil || left != 0 || rescanned != m.Rescanned || m.Valid+m.Quarantined != len(rows) {
				r.Fatalf("%s is off by %d: %+v, %v", state, left, m, err)
			}
		}
	})
}

func TestOpeningAFolder(t *testing.T) {
	dir := indextest.Write(t, 3, drawn("ss"), nil)
	name := filepath.Join(dir, index.RowsFile)
	whole, _ := os.ReadFile(name)
	for _, left := range []string{string(whole) + `{"rank":3,"ho`, strings.TrimSuffix(string(whole), "\n")} {
		if err := os.WriteFile(name, []byte(left), 0o600); err != nil {
			t.Fatal(err)
		}
		folder, err := index.Open(dir, indextest.Scan(3))
		if err != nil {
			t.Fatal(err)
		}
		if _, err := index.Open(dir, indextest.Scan(3)); err == nil || !strings.Contains(err.Error(), "another scan") {
			t.Errorf("a second writer: %v", err)
		}
		if err := folder.Rows.Append(&drawn("sss")[2]); err != nil {
			t.Fatal(err)
		}
		folder.Close()
		if now, _ := os.ReadFile(name); !strings.HasPrefix(string(now), string(whole)) || audit(t, dir).Status != index.AuditedComplete {
			t.Errorf("after a cut:\n%s", now)
		}
	}
	if _, err := index.Open(dir, indextest.Scan(4)); err == nil || !strings.Contains(err.Error(), "other ranks") {
		t.Errorf("another scan: %v", err)
	}
	if _, err := index.Open(filepath.Dir(dir), indextest.Scan(3)); err == nil || !strings.Contains(err.Error(), "not a scan's") {
		t.Errorf("someone else's folder: %v", err)
	}
}
