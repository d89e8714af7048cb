// Command bench times the same journeys in journeyproof, Playwright Test and
// playwright-bdd. Run it with `make bench`, on an idle Linux machine.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/journeyproof/journeyproof/internal/browser"
)

var (
	binary  = flag.String("journeyproof", "../bin/journeyproof", "the binary to time")
	only    = flag.String("only", "", "time only these workloads, separated by commas")
	rivals  = flag.Int("rivals", 2, "0 times journeyproof alone, 1 adds Playwright Test, and 2 playwright-bdd")
	rounds  = flag.Int("rounds", 3, "how many times each tool runs each workload")
	workers = flag.Int("workers", 0, "give the rivals this many workers, instead of searching for their best")
)

func main() {
	flag.Parse()
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	chromium, err := browser.Find("", false)
	if err != nil {
		return err
	}
	if err := os.Setenv(browser.BinaryVariable, chromium); err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "workload\ttrials\ttool\tworkers\twall\trange\tCPU\tmemory\twall ÷ journeyproof")
	for _, w := range workloads {
		if *only == "" || slices.Contains(strings.Split(*only, ","), w.name) {
			if err := compare(w, table); err != nil {
				return fmt.Errorf("%s: %w", w.name, err)
			}
		}
	}
	return nil
}

func compare(w workload, table *tabwriter.Writer) error {
	address, stop, err := w.serve()
	if err != nil {
		return err
	}
	defer stop()
	contenders := tools[:1+*rivals]
	counts, results := make([]int, len(contenders)), make([][]usage, len(contenders))
	for i, tool := range contenders {
		if counts[i], err = bestWorkers(tool, w, address); err != nil {
			return err
		}
	}
	// Rounds alternate between the tools, so that drift in the machine meets all alike.
	for range *rounds {
		for i, tool := range contenders {
			used, err := tool.time(w, address, counts[i])
			if err != nil {
				return err
			}
			results[i] = append(results[i], used)
		}
	}
	for i, tool := range contenders {
		slices.SortFunc(results[i], func(a, b usage) int { return cmp.Compare(a.wall, b.wall) })
		median, count := results[i][*rounds/2], "default"
		if counts[i] > 0 {
			count = fmt.Sprint(counts[i])
		}
		fmt.Fprintf(table, "%s\t%d\t%s\t%s\t%.2f s\t%.2f–%.2f\t%.1f s\t%d MB\t%.2f×\n", w.name, w.trials, tool.name, count, median.wall.Seconds(),
			results[i][0].wall.Seconds(), results[i][*rounds-1].wall.Seconds(), median.cpu.Seconds(), median.memory>>20,
			median.wall.Seconds()/results[0][*rounds/2].wall.Seconds())
	}
	return nil
}

// bestWorkers adds workers for as long as that helps. journeyproof keeps its
// default. The search also warms every tool's caches.
func bestWorkers(tool tool, w workload, address string) (best int, err error) {
	if tool.name == tools[0].name || *workers > 0 || w.trials == 1 {
		if tool.name != tools[0].name {
			best = max(*workers, 1)
		}
		_, err = tool.time(w, address, best)
		return best, err
	}
	var fastest usage
	for count := 1; ; count += max(1, count/2) {
		used, err := tool.time(w, address, count)
		if err != nil || (best > 0 && used.wall >= fastest.wall) {
			return best, err
		}
		best, fastest = count, used
	}
}
