//go:build stress && linux

package cli_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/journeyproof/journeyproof/internal/sitetest"
)

// One call in ten writes twice, so that a false verdict of either kind would show.
const mostlyHonest = `Feature: Volume
  Scenario Outline: Write a note
    Given the goal is "Write down tea"
    And I am at "/desk"
    When before: I click button "Write"
    And after: I call tool "write" with {"row": <row>}
    Then oracle "notes" gained 1 record

    Examples:
      | row |
      | 0   |
      | 1   |
      | 2   |
      | 3   |
      | 4   |
      | 5   |
      | 6   |
      | 7   |
      | 8   |
      | 9   |
-- desk.html --
<button onclick="save('tea')">Write</button><script>tool("write", async ({row}) => (await save("tea"), row || await save("tea"), "ok"))</script>
`

func megabytes(process int, field string) (size int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process))
	_, value, _ := strings.Cut(string(status), field+":")
	_, _ = fmt.Sscan(value, &size)
	return size >> 10
}

func TestFiveThousandTrials(t *testing.T) {
	const writes = 5250
	// Each failure waits out its timeout, so with few workers the run would mostly idle.
	r := start(t, sitetest.Parse(t, mostlyHonest), "", "--trials=250", "--workers=16")
	var harness, browsers []int
	group, peak := 0, 0
	r.await("the harness to load", func() bool { return megabytes(r.Process.Pid, "VmRSS") > 0 })
	for megabytes(r.Process.Pid, "VmRSS") > 0 {
		peak = max(peak, megabytes(r.Process.Pid, "VmHWM"))
		if r.suite.Hits("POST /notes") > (len(harness)+1)*writes/11 {
			group = processes(func(p process) bool { return p.parent == r.Process.Pid })[0].id
			total := 0
			for _, p := range processes(func(p process) bool { return p.group == group && !strings.Contains(p.command, "--type=renderer") }) {
				total += megabytes(p.id, "RssAnon")
			}
			harness, browsers = append(harness, megabytes(r.Process.Pid, "VmRSS")), append(browsers, total)
		}
		time.Sleep(100 * time.Millisecond)
	}
	got := r.finish(1, group)
	t.Logf("harness %v MB, at most %d; browser less its renderers %v MB", harness, peak, browsers)
	if got.Passed != 4750 || got.Failed != 250 || peak > 150 || harness[len(harness)-1] > harness[0]+15 {
		t.Errorf("got %+v", got)
	}
}
