//go:build real

package report_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/journeyproof/journeyproof/internal/report"
)

func TestPageIsAccessible(t *testing.T) {
	axe, err := os.ReadFile("../../node_modules/axe-core/axe.min.js")
	must(t, err)
	const violations = `axe.run({resultTypes: ["violations"]}).then(({violations}) => violations.map((v) => v.impact + " " + v.id + " at " + v.nodes[0].target))`
	b := launch(t)
	for name, run := range map[string]report.Run{"mixed": open(t, mixed()), "recorded": recorded(t)} {
		address := served(t, render(t, run, "html"))
		for scheme, width := range map[string]int{"light": 1280, "dark": 390} {
			t.Run(name+" "+scheme, func(t *testing.T) {
				p := show(t, b, address, "", width)
				p.evaluate(string(axe) + ";0")
				p.evaluate(fmt.Sprintf(`document.documentElement.style.colorScheme = %q;
					document.querySelectorAll(".journey:nth-of-type(-n+3), .journey:nth-of-type(-n+3) details, details:last-of-type").forEach((fold) => fold.open = true)`, scheme))
				if found := string(p.evaluate(violations)); found != "[]" {
					t.Error(found)
				}
				p.quiet()
			})
		}
	}
	faint := show(t, b, served(t, `<p style="color: #eee">faint</p>`), "", 1280)
	faint.evaluate(string(axe) + ";0")
	contains(t, string(faint.evaluate(violations)), "serious color-contrast")
}

const formatMessages = `
import {CucumberHtmlStream} from "@cucumber/html-formatter";
import {createInterface} from "node:readline";
const page = new CucumberHtmlStream();
page.pipe(process.stdout);
for await (const line of createInterface({input: process.stdin})) page.write(JSON.parse(line));
page.end();`

func TestCucumberRendersOurMessages(t *testing.T) {
	command := exec.Command("node", "--input-type=module", "-e", formatMessages)
	command.Dir, command.Stdin, command.Stderr = "../..", strings.NewReader(render(t, open(t, mixed()), "messages")), os.Stderr
	page, err := command.Output()
	must(t, err)
	p := show(t, launch(t), served(t, string(page)), "", 1280)
	for _, text := range []string{"PASSED 16", "FAILED 1", "PENDING 3", "Task 2 (after, chromium, trial 2)", "expected 1 new record, found 0"} {
		p.expect(fmt.Sprintf(`document.body.innerText.includes(%q) || document.body.innerText`, text), "true")
	}
	if messages, _ := p.context.Errors(); len(messages) > 0 {
		t.Errorf("console errors: %v", messages)
	}
}
