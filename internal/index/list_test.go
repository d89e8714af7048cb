package index

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/journeyproof/journeyproof/internal/evidence"
)

func saved(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestListsAsPeopleSaveThem(t *testing.T) {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	file, _ := writer.Create("top-1m.csv")
	_, _ = file.Write([]byte("1,a.test\r\n2,b.test:8443\r\n"))
	writer.Close()

	for _, content := range []string{
		"1,a.test\n2,b.test:8443\n",
		archive.String(),
		"\ufeff1,A.TEST.\r\n\r\n,\r\n2, b.test:8443 ",
		"a.test\rb.test:8443",
		"# ours\nhttps://a.test:443/shop?x=1 # the first\nhttp://b.test:8443/\n",
		"Top sites, January\n\nRank;Domain\n\"1\";\"a.test\"\n\"2\";\"b.test:8443\"\n",
		"sep=;\n2;b.test:8443\n1;a.test\n",
		"1\ta.test\n2\tb.test:8443\n",
		"1. a.test\n2. b.test:8443\n",
		"#,Site\n1.0,a.test\n2.0,b.test:8443\n",
		",rank,domain\n0,1,a.test\n1,2,b.test:8443\n",
		"domain,visits\na.test,900\nb.test:8443,70\n",
		"company,website\nShop.io,a.test\nB,b.test:8443\n",
		"GlobalRank,TldRank,Domain,TLD\n1,1,a.test,test\n2,1,b.test:8443,test\n",
		"rank,domain\n1,a.test\nrank,domain\n2,b.test:8443\n",
	} {
		list, err := ReadList(saved(t, "list.csv", content))
		if err != nil || !slices.Equal(list.Entries, []Entry{{1, "a.test"}, {2, "b.test:8443"}}) {
			t.Errorf("%q: %+v, %v", content, list, err)
		}
	}
}

func TestUnusualEntries(t *testing.T) {
	list, err := ReadList(saved(t, "l", "999,bücher.test\n\"1,000\",_wildcard_.ph\n1.001,ph\n1002,[::1]:81\n1003,11.0.0.1\n"))
	want := []Entry{{999, "xn--bcher-kva.test"}, {1000, "_wildcard_.ph"}, {1001, "ph"}, {1002, "[::1]:81"}, {1003, "11.0.0.1"}}
	if err != nil || !slices.Equal(list.Entries, want) {
		t.Errorf("%+v, %v", list, err)
	}
}

func TestBadListsNameTheLine(t *testing.T) {
	for content, want := range map[string]string{
		"":                         "l: the list has no hosts",
		"1,a.test\n1,b.test":       "l:2: rank 1 is also on line 1",
		"1,a.test\n3,b.test":       "l:2: rank 3 follows rank 1",
		"#N/A,a.test\n2,b.test":    "l:2: some lines have a rank",
		"0,a.test":                 "l:1: ranks start at 1",
		"1,a.test\nb.test":         "l:2: some lines have a rank",
		"a.test\nb test":           `l:2: no host in "b test"`,
		"a.test\nc.test,d.test":    "l:2: the line has several hosts",
		"a..test\nb.test":          "l:1: no host",
		"1,a.test:99999":           "l:1: no host",
		"https://me:secret@a.test": `l:1: no host in "…@a.test"`,
	} {
		if _, err := ReadList(saved(t, "l", content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestAListIsIdentified(t *testing.T) {
	list, err := ReadList(saved(t, "tranco_GQJJK-2026-08-31.csv", "1,a.test"))
	want := Source{ID: "GQJJK", Date: "2026-08-31", Digest: evidence.Digest(fmt.Sprintf("sha256:%x", sha256.Sum256([]byte("1,a.test"))))}
	if err != nil || list.Source != want {
		t.Errorf("%+v, %v", list, err)
	}
	if list, _ = ReadList(saved(t, "shops.txt", "a.test")); list.ID != "shops" || !list.DateIsFileTime {
		t.Errorf("%+v", list)
	}
}

func TestExclusions(t *testing.T) {
	excluded, _, err := ReadExclusions(saved(t, "x", "A.test, e.test\n*.b.test\nc.test:81\nhttps://d.test/page\n"))
	if err != nil {
		t.Fatal(err)
	}
	for host, want := range map[string]bool{
		"a.test": true, "WWW.a.test.:81": true, "nota.test": false, "x.b.test": true, "c.test:81": true, "c.test": false, "d.test": true, "e.test": true,
	} {
		if excluded.Covers(host) != want {
			t.Errorf("%s: want %v", host, want)
		}
	}
}

func TestAnExclusionIsNeverTakenForATitle(t *testing.T) {
	if _, _, err := ReadExclusions(saved(t, "x", "a.test asked by phone\nb.test\n")); err == nil {
		t.Error("a.test was dropped")
	}
}

func TestShardsCoverTheListOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list, count := List{}, rapid.IntRange(1, 9).Draw(t, "shards")
		for rank := range rapid.IntRange(1, 50).Draw(t, "ranks") {
			list.Entries = append(list.Entries, Entry{Rank: rank + 1})
		}
		var joined []Entry
		for i := range count {
			joined = append(joined, list.Shard(evidence.Shard{Index: i + 1, Count: count})...)
		}
		if !slices.Equal(joined, list.Entries) {
			t.Fatal(joined)
		}
	})
}

func FuzzParseList(f *testing.F) {
	f.Add("Title\nrank,domain\n\"1\",https://A.test:81/x\n2 ::1\n")
	f.Fuzz(func(t *testing.T, text string) {
		list, err := parseList("l", text)
		for i := 0; err == nil && i < len(list.Entries); i++ {
			entry := list.Entries[i]
			if again, _ := NormalHost(entry.Host); again != entry.Host || entry.Rank != list.Entries[0].Rank+i || entry.Rank < 1 {
				t.Errorf("%+v", entry)
			}
		}
	})
}
