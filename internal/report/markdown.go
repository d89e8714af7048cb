package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/judge"
)

// GitHub refuses a comment of more than 65,536 characters. Each list gets a share, in bytes.
const (
	markdownFindings = 8_000
	markdownProblems = 20_000
	markdownLift     = 6_000
	markdownTable    = 24_000
)

// Markdown writes a summary that fits in a pull request's comment.
func (r Run) Markdown(w io.Writer) error {
	s := r.Summary
	var out strings.Builder
	fmt.Fprintf(&out, "## %s journeyproof: %s\n\n%s\n\n", markOf(s.Verdict), s.Verdict, inline(sentence(Tally(s))))
	fmt.Fprintf(&out, "Environment %s", inline(s.Environment))
	if s.Build != "" {
		fmt.Fprintf(&out, ", build %s", inline(s.Build))
	}
	fmt.Fprintf(&out, ". %d of %d verified. The evidence expires %s.\n\n", r.verified(), len(s.Journeys), judge.Moment(s.ExpiresAt))
	if shortfalls := r.shortfalls(); len(shortfalls) > 0 {
		fmt.Fprintf(&out, "**Partial run:** %s.\n\n", inline(strings.Join(shortfalls, "; ")))
	}
	var lifts, findings, problems, rows, passedRows []string
	for _, lift := range s.Lift {
		lifts = append(lifts, "> "+inline(lift.Sentence)+"\n\n")
	}
	for _, finding := range r.critical() {
		findings = append(findings, fmt.Sprintf("- **%s** (%s, %s): %s\n", inline(finding.Journey.Name), finding.Arm, inline(finding.Journey.Client), inline(finding.Message)))
	}
	for i := range s.Journeys {
		journey := &s.Journeys[i]
		row := fmt.Sprintf("| %s %s | %s | %s | %s |\n", markOf(journey.Verdict), journey.Verdict, inline(journey.Name), inline(journey.Client), strings.Join(armFacts(journey), ", "))
		if journey.Verdict == judge.Passed {
			passedRows = append(passedRows, row)
			continue
		}
		rows = append(rows, row)
		for _, problem := range problemsOf(journey) {
			problems = append(problems, fenced(diag.Clip(problem.text(), 2000)))
		}
	}
	section(&out, "", lifts, markdownLift)
	section(&out, "### Critical findings\n\n", findings, markdownFindings)
	section(&out, "### What did not pass\n\n", problems, markdownProblems)
	const header = "| Verdict | Journey | Client | Trials passed |\n|---|---|---|---|\n"
	if folded := len(s.Journeys) > 10; folded {
		section(&out, "<details><summary>All journeys</summary>\n\n"+header, slices.Concat(rows, passedRows), markdownTable)
		out.WriteString("</details>\n\n")
	} else {
		section(&out, header, slices.Concat(rows, passedRows), markdownTable)
	}
	if len(s.NeverCalled) > 0 {
		fmt.Fprintf(&out, "Tools never called: %s.\n", inline(strings.Join(s.NeverCalled, ", ")))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func markOf(verdict judge.Verdict) string {
	return map[judge.Verdict]string{judge.Passed: "✅", judge.Failed: "❌", judge.Inconclusive: "⚠️"}[verdict]
}

// section writes as many items as there is room for, and counts the rest.
func section(out *strings.Builder, heading string, items []string, room int) {
	if len(items) == 0 {
		return
	}
	out.WriteString(heading)
	for i, item := range items {
		if room -= len(item); room < 0 {
			fmt.Fprintf(out, "\n… and %d more in the HTML report.\n", len(items)-i)
			break
		}
		out.WriteString(item)
	}
	if !strings.HasSuffix(out.String(), "\n\n") {
		out.WriteString("\n")
	}
}

// inline keeps text on one line and free of markup, links, mentions and references.
func inline(text string) string {
	text = diag.Printable(diag.Clip(strings.Join(strings.Fields(text), " "), 800))
	var out strings.Builder
	for i, r := range text {
		startsLink := r == ':' && i+1 < len(text) && text[i+1] != ' ' || r == '.' && strings.EqualFold(text[max(i-3, 0):i], "www")
		if startsLink || strings.ContainsRune("\\`*_[]<>|~&$#", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
		// Mentions and references are found after escapes are undone; a word joiner hides them.
		if r == '@' || r == '#' {
			out.WriteString("&#8288;")
		}
	}
	return out.String()
}

func fenced(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + "text\n" + strings.TrimSuffix(text, "\n") + "\n" + fence + "\n\n"
}
