package cli_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/cli"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/evidence/evidencetest"
)

// desk runs commands in a folder of its own, by a clock that the test sets.
type desk struct {
	*testing.T
	now time.Time
}

func newDesk(t *testing.T) *desk {
	t.Chdir(t.TempDir())
	t.Setenv("JOURNEYPROOF_SIGNING_KEY", "")
	return &desk{t, evidencetest.Start.Add(time.Hour)}
}

func (d *desk) expect(code int, line string, phrases ...string) string {
	d.Helper()
	var out bytes.Buffer
	app := cli.App{Stdout: &out, Stderr: &out, Now: func() time.Time { return d.now }}
	if got := app.Main(context.Background(), strings.Fields(line)); got != code {
		d.Errorf("%s: exit %d, want %d\n%s", line, got, code, &out)
	}
	for _, phrase := range phrases {
		if !strings.Contains(filepath.ToSlash(out.String()), phrase) {
			d.Errorf("%s: no %q in\n%s", line, phrase, &out)
		}
	}
	return out.String()
}

func (d *desk) read(name string) []byte {
	content, err := os.ReadFile(name)
	if err != nil {
		d.Fatal(err)
	}
	return content
}

func (d *desk) write(name, content string) {
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		d.Fatal(err)
	}
}

func TestFromShardsToADeploy(t *testing.T) {
	d := newDesk(t)
	d.expect(0, "keygen ci", "ci.key", "SHA256:")
	d.expect(0, "keygen other")
	d.expect(2, "keygen ci", "never overwritten")
	for index := 1; index <= 2; index++ {
		run := evidencetest.New(3, 1)
		run.Plan.Shard = evidence.Shard{Index: index, Count: 2}
		run.Write(t, "shards/"+strconv.Itoa(index), nil)
	}
	d.expect(1, "gate shards --allow-unsigned --build b1", "shard 1 of 2", "rerun: journeyproof merge")
	d.expect(1, "merge shards/1 --out reports/a", "gap: no bundle is --shard 2/2")
	d.expect(1, "merge shards --key ci.pub --out reports/a", "no signature")
	d.expect(2, "merge shards --sign ci.pub --out reports/a", "signing needs the private one")
	t.Setenv("JOURNEYPROOF_SIGNING_KEY", string(d.read("ci.key")))
	d.expect(0, "merge shards --out reports/a", "passed: 3 of 3 journeys")
	d.expect(2, "merge shards --out reports/a", "never overwrites")

	d.expect(0, "verify reports/a --key other.pub --key ci.pub", "signed by the trusted key", "the run passed", "0.25× the time")
	d.expect(0, "verify reports/a --json", `"trusted": false`, `"age": "fresh"`)
	d.expect(1, "verify reports/a --key other.pub", "not a trusted key")
	d.expect(1, "verify shards/1 --key ci.pub", "no signature")
	d.expect(2, "verify nowhere", "no such folder")

	d.write("reports/README.md", "")
	d.expect(0, "gate reports/README.md reports/a --key ci.pub --build b1", "passed: 3 journeys verified for build b1, until 2027-01-08 10:00 UTC")
	d.expect(1, "gate reports --key ci.pub --build b2 --json", `"rule": "build"`)
	d.expect(1, "gate reports --key ci.pub --any-build --valid-for 7d", "must last until")
	d.expect(2, "gate reports --key ci.pub", "--any-build")
	d.expect(2, "gate reports --key ci.pub --build=", "--build is empty")
	d.expect(2, "gate reports --key ci.pub --any-build --policy=", "--policy is empty")
	d.expect(2, "gate reports --key ci.pub --any-build --policy reports/README.md", "the policy is empty")
	d.expect(2, "gate reports --any-build", "--allow-unsigned")
	d.expect(0, "status", "fresh         reports/a  passed")

	d.now = evidencetest.Start.Add(6 * 24 * time.Hour)
	d.expect(0, "status", "expiring")
	d.now = evidencetest.Start.Add(evidence.Validity)
	d.expect(0, "status --json", `"age": "expired"`)
	d.expect(1, "gate reports --key ci.pub --build b1", "expired 2027-01-08", "rerun: journeyproof run --env staging --sign KEY")

	d.write("reports/a/trials.ndjson", "")
	d.expect(1, "verify reports/a", "trials.ndjson was changed")
	d.expect(1, "compare shards/1 reports/a", "does not verify")
	d.expect(0, "status", "damaged")
}

func TestAWaivedFailureNeverReadsAsPassed(t *testing.T) {
	d := newDesk(t)
	run := evidencetest.New(1, 1)
	run.Write(t, "old", nil)
	run.Edit = func(trial *evidence.Trial) bool { evidencetest.Fail(trial); return true }
	run.Write(t, "new", nil)
	d.expect(0, "compare old new", "regressed       Task 1 (chromium): passed → failed")
	d.expect(0, "verify new", "the run failed")
	d.write("policy.yaml", "build: b1\nwaivers:\n  - {journey: Task 1, owner: qa@example.com, reason: payments are down, expires: 2027-01-03}\n")
	if out := d.expect(0, "gate new --allow-unsigned --policy policy.yaml", "waived: Task 1, by qa@example.com", "until 2027-01-03"); strings.Contains(out, "passed") {
		t.Errorf("got:\n%s", out)
	}
	d.expect(2, "gate new --allow-unsigned --policy policy.yaml --build b2", `the policy is for build "b1"`)

	run.Plan.Journeys[0].Contract = "sha256:other"
	d.expect(3, "compare old "+run.Write(t, "rewritten", nil), "its contract changed")
}

func TestAKeyOnTheCommandLineIsNotEchoed(t *testing.T) {
	private, _, _ := bundle.GenerateKey()
	body := strings.Split(string(private), "\n")[1]
	if out := newDesk(t).expect(2, "merge shards --sign "+body, "env:NAME"); strings.Contains(out, body) {
		t.Errorf("got:\n%s", out)
	}
}
