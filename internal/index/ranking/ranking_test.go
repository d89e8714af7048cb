package ranking_test

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/evidence/evidencetest"
	"github.com/journeyproof/journeyproof/internal/index"
	"github.com/journeyproof/journeyproof/internal/index/indextest"
	"github.com/journeyproof/journeyproof/internal/index/ranking"
)

func build(t *testing.T, excluded index.Exclusions, rows, rescans []index.Row) *ranking.Table {
	dir := indextest.Write(t, len(rows), rows, rescans)
	manifest, err := index.ReadManifest(dir)
	if err != nil {
		t.Fatal(err)
	}
	table, err := ranking.Build([]ranking.Audited{{Dir: dir, Manifest: manifest}}, excluded)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

// columns returns some columns of each CSV line, joined by spaces.
func columns(t *testing.T, table *ranking.Table, names ...string) (lines []string) {
	var out bytes.Buffer
	if err := table.WriteCSV(&out); err != nil {
		t.Fatal(err)
	}
	records, err := csv.NewReader(&out).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records[1:] {
		var cells []string
		for _, name := range names {
			cells = append(cells, record[slices.Index(records[0], name)])
		}
		lines = append(lines, strings.Join(cells, " "))
	}
	return lines
}

func TestScoreRankIsDenseAndApartFromPopularity(t *testing.T) {
	table := build(t, index.Exclusions{indextest.Host(6): true}, []index.Row{
		indextest.Failure(1, "=1+1"), indextest.Scored(2, 0), indextest.Scored(3, 20), indextest.Failure(4, "timeout"),
		indextest.Failure(5, "local_resources"), indextest.Scored(6, 50),
	}, []index.Row{indextest.Scored(4, 20)})
	want := []string{
		"3 1 46 scored  false", "4 1 46 scored  true", "2 2 24 scored  false",
		"1   unreachable '=1+1 false", "5   quarantined local_resources false", "6   excluded  false",
	}
	if got := columns(t, table, "popularity_rank", "score_rank", "opportunity", "state", "code", "rescanned"); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if want := "audited partial: 6 scheduled, 5 valid, 1 quarantined, 3 scored"; table.Headline() != want {
		t.Error(table.Headline())
	}
}

func TestLiftNeedsFreshPairedEvidenceForThatSite(t *testing.T) {
	const site = "https://site1.example.test"
	for name, c := range map[string]struct {
		url  string
		age  time.Duration
		edit func(*evidencetest.Run)
		want string
	}{
		"fresh":                {url: site + "/shop", want: "(run passed, unsigned, expiry"},
		"where the scan ended": {url: "https://www.site1.example.test", want: "(run passed"},
		"another port":         {url: site + ":8443", want: "unknown"},
		"eight days old":       {url: site, age: 8 * 24 * time.Hour, want: "unknown: the evidence expired"},
		"from the future":      {url: site, age: -48 * time.Hour, want: "unknown: the evidence is dated"},
		"one arm": {url: site, want: "unknown: ", edit: func(r *evidencetest.Run) {
			r.Edit = func(trial *evidence.Trial) bool { return trial.Arm == evidence.After }
		}},
		"page evidence": {url: site, want: "unknown: a paired journey rests on page evidence", edit: func(r *evidencetest.Run) {
			r.Environment.Oracles[0].Source = evidence.SourcePage
		}},
	} {
		rows := []index.Row{indextest.Scored(1, 1), indextest.Scored(2, 1)}
		rows[0].URL, rows[1].URL = "https://www.site1.example.test/", "https://www.site1.example.test/"
		table, run := build(t, nil, rows, nil), evidencetest.New(6, 1)
		if run.Environment.BaseURL = c.url; c.edit != nil {
			c.edit(run)
		}
		whyNot := table.AddEvidence(run.Sealed(t, nil), false, evidencetest.Start.Add(time.Hour+c.age))
		got, known := columns(t, table, "lift"), !strings.HasPrefix(c.want, "unknown")
		if !strings.Contains(got[0], c.want) || got[1] != "unknown" || known != (whyNot == "") || known != (table.WithLift == 1) {
			t.Errorf("%s: %q, because %s", name, got, whyNot)
		}
	}
}
