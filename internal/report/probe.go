package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/probe"
)

// Probe is a judged bundle of probes.
type Probe struct {
	*probe.Summary
	// Bundle is its folder.
	Bundle string `json:"bundle"`
}

// Format returns the method that writes a format, or an error if it is one that only a run has.
func (p Probe) Format(name string) (func(io.Writer) error, error) {
	formats := map[string]func(io.Writer) error{"text": p.Text, "html": p.HTML, "json": p.JSON, "junit": p.JUnit, "markdown": p.Markdown}
	if formats[name] == nil {
		return nil, diag.At(diag.Pos{File: p.Bundle}, "this bundle holds probes, which have no %s format", name).WithHint("choose text, html, json, junit or markdown")
	}
	return formats[name], nil
}

// Remarks say what was not probed, and why.
func (p Probe) Remarks() []string {
	var remarks []string
	if p.LintOnly != "" {
		remarks = append(remarks, "only linted, and no tool was called: "+p.LintOnly)
	}
	if p.Identity == "" {
		remarks = append(remarks, "nobody was signed in, so any tools for signed-in users were not seen")
	}
	if len(p.Skipped) > 0 {
		remarks = append(remarks, "skipped: "+diag.Clip(strings.Join(p.Skipped, ", "), 400))
	}
	return append(remarks, p.Problems...)
}

// Text writes what `probe` prints.
func (p Probe) Text(w io.Writer) error {
	var out strings.Builder
	width := 0
	for _, tool := range p.Tools {
		width = max(width, min(len(tool.Name), 40))
	}
	for _, tool := range p.Tools {
		out.WriteString(Line("%-12s  %-*s  %s", tool.Verdict, width, tool.Name, checksOf(tool)))
		for _, line := range p.linesOf(tool) {
			out.WriteString(Line("    %s", line))
		}
	}
	if len(p.Tools) > 0 {
		out.WriteString("\n")
	}
	for _, remark := range p.Remarks() {
		out.WriteString(Line("%s", remark))
	}
	out.WriteString(Line("%s: %s", p.Verdict, p.Tally()) + Line("evidence: %s", p.Bundle))
	_, err := io.WriteString(w, out.String())
	return err
}

func checksOf(tool probe.Tool) string {
	var checks []string
	for _, check := range tool.Checks {
		checks = append(checks, words(check.Name)+" "+string(check.State))
	}
	return strings.Join(checks, ", ")
}

// How many of a check's reasons, and of a tool's lint problems, the short formats show.
const (
	shownReasons = 3
	shownLint    = 8
)

func (p Probe) linesOf(tool probe.Tool) (lines []string) {
	for _, check := range tool.Checks {
		// The one reason why nothing was called is given once, at the end.
		if p.LintOnly == "" || check.State == probe.Failed {
			lines = append(lines, reasonLines(check, shownReasons)...)
		}
	}
	for _, note := range tool.Notes {
		lines = append(lines, "note: "+note)
	}
	for i, problem := range tool.Lint {
		if i == shownLint {
			return append(lines, fmt.Sprintf("lint: … and %d more in the HTML report", len(tool.Lint)-i))
		}
		if !problem.Rule.Breaks() {
			lines = append(lines, "lint: "+problem.Message+"; "+problem.Fix)
		}
	}
	return lines
}

func reasonLines(check probe.Check, most int) (lines []string) {
	for i, reason := range check.Reasons {
		if i == most {
			return append(lines, fmt.Sprintf("… and %d more in the HTML report", len(check.Reasons)-i))
		}
		if reason.State == probe.Unknown {
			reason.Message = words(check.Name) + " is unknown: " + reason.Message
		}
		lines = append(lines, reason.Message)
		for _, detail := range reason.Details {
			lines = append(lines, "  "+detail)
		}
	}
	return lines
}

// JSON writes the summary.
func (p Probe) JSON(w io.Writer) error { return JSON(w, p) }

// HTML writes one offline page, with every call.
func (p Probe) HTML(w io.Writer) error { return writePage(w, "probe.html", "Tool probes of "+p.URL, p) }

// Markdown writes a summary that fits in a pull request's comment.
func (p Probe) Markdown(w io.Writer) error {
	var out strings.Builder
	fmt.Fprintf(&out, "## %s journeyproof probe: %s\n\n%s: %s.\n\n", markOf(p.Verdict), p.Verdict, inline(p.URL), p.Tally())
	var remarks, problems, rows []string
	for _, remark := range p.Remarks() {
		remarks = append(remarks, "- "+inline(remark)+"\n")
	}
	for _, tool := range p.Tools {
		rows = append(rows, fmt.Sprintf("| %s %s | %s | %s |\n", markOf(tool.Verdict), tool.Verdict, inline(tool.Name), checksOf(tool)))
		if lines := p.linesOf(tool); lines != nil {
			problems = append(problems, fenced(diag.Printable(diag.Clip(tool.Name+"\n"+strings.Join(lines, "\n"), 2000))))
		}
	}
	section(&out, "", remarks, markdownFindings)
	section(&out, "| Verdict | Tool | Checks |\n|---|---|---|\n", rows, markdownTable)
	section(&out, "### Details\n\n", problems, markdownProblems)
	_, err := io.WriteString(w, out.String())
	return err
}

// JUnit writes a case for each check. An unknown one is an error, since a skipped case shows as green.
func (p Probe) JUnit(w io.Writer) error {
	suite := &junitSuite{
		Name: diag.Printable(p.URL), File: probe.File, Timestamp: p.StartedAt.Format("2006-01-02T15:04:05"),
		Properties: []junitProperty{{"environment", diag.Printable(p.Environment)}},
	}
	add := func(class, name string, state probe.State, lines []string) {
		one := junitCase{Name: name, Class: diag.Printable(class)}
		if len(lines) > 0 {
			problem := &junitProblem{string(state), diag.Printable(lines[0]), diag.Printable(strings.Join(lines, "\n"))}
			if state == probe.Failed {
				one.Failure = problem
			} else {
				one.Error = problem
			}
		}
		suite.Cases = append(suite.Cases, one)
		suite.count(one)
	}
	add(p.URL, "survey", probe.Unknown, p.Problems)
	for _, tool := range p.Tools {
		for _, check := range tool.Checks {
			add(tool.Name, words(check.Name), check.State, reasonLines(check, len(check.Reasons)))
		}
	}
	return junitSuites{junitTotals: suite.junitTotals, Suites: []*junitSuite{suite}}.write(w)
}
