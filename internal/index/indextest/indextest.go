// Package indextest makes up scans for the tests of code that reads them.
package indextest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/index"
	"github.com/journeyproof/journeyproof/internal/score/opportunity"
)

// Host is the made-up host of a rank.
func Host(rank int) string { return fmt.Sprintf("site%d.example.test", rank) }

// Scored is a row whose score rises with its controls.
func Scored(rank, controls int) index.Row {
	signals := opportunity.Signals{Controls: controls, Actionability: 60}
	return index.Row{Rank: rank, Host: Host(rank), State: index.Scored, URL: "https://" + Host(rank) + "/", Signals: &signals, Score: new(signals.Score())}
}

// Failure is a row that got no answer.
func Failure(rank int, code string) index.Row {
	return index.Row{Rank: rank, Host: Host(rank), State: index.Unreachable, Code: code}
}

// Scan schedules ranks from 1.
func Scan(ranks int) index.Scan {
	return index.Scan{
		Format: index.Format, Method: opportunity.Method, List: index.Source{ID: "made-up"},
		Shard: evidence.Shard{Index: 1, Count: 1}, Population: ranks, FirstRank: 1, Ranks: ranks,
	}
}

// Write saves the logs of a scan of so many ranks, and returns their folder.
func Write(t testing.TB, ranks int, rows, rescans []index.Row) string {
	dir := t.TempDir()
	write(t, filepath.Join(dir, index.ScanFile), []index.Scan{Scan(ranks)})
	write(t, filepath.Join(dir, index.RowsFile), rows)
	write(t, filepath.Join(dir, index.RescansFile), rescans)
	return dir
}

func write[T any](t testing.TB, name string, values []T) {
	var lines bytes.Buffer
	for _, value := range values {
		if err := json.NewEncoder(&lines).Encode(value); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(name, lines.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
}
