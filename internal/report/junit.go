package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/journeyproof/journeyproof/internal/bundle"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/judge"
)

// The elements are those of Jenkins's xUnit schema, the strictest in use.
type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitTotals
	Suites []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitTotals
	File       string          `xml:"file,attr"`
	Timestamp  string          `xml:"timestamp,attr"`
	Properties []junitProperty `xml:"properties>property"`
	Cases      []junitCase     `xml:"testcase"`
}

type junitTotals struct {
	Tests    int     `xml:"tests,attr"`
	Failures int     `xml:"failures,attr"`
	Errors   int     `xml:"errors,attr"`
	Time     seconds `xml:"time,attr"`
}

type junitProperty struct {
	Name  string `xml:"name,attr"`
	Value string `xml:"value,attr"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    seconds       `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Output  string        `xml:"system-out"`
}

type junitProblem struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

type seconds time.Duration

func (s seconds) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%.3f", max(time.Duration(s), 0).Seconds()), nil
}

// JUnit writes a suite for each feature file and a case for each journey and
// client. An inconclusive journey is an error, since a skipped case shows as green.
func (r Run) JUnit(w io.Writer) error {
	var all junitSuites
	suites, names := map[string]*junitSuite{}, map[[2]string]int{}
	for i := range r.Summary.Journeys {
		journey := &r.Summary.Journeys[i]
		suite := suites[journey.File]
		if suite == nil {
			suite = r.junitSuite(journey)
			suites[journey.File], all.Suites = suite, append(all.Suites, suite)
		}
		one := r.junitCase(journey)
		// GitLab drops a case whose name it has already seen.
		key := [2]string{one.Class, one.Name}
		if names[key]++; names[key] > 1 {
			one.Name += " " + string(journey.ID)
		}
		suite.Cases = append(suite.Cases, one)
		suite.count(one)
		all.count(one)
	}
	return all.write(w)
}

func (all junitSuites) write(w io.Writer) error {
	all.Name = "journeyproof"
	document, err := xml.MarshalIndent(all, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, document)
	return err
}

func (r Run) junitSuite(journey *judge.Journey) *junitSuite {
	suite := &junitSuite{
		Name: diag.Printable(r.Summary.Planned(journey.ID, journey.Client).Feature), File: diag.Printable(journey.File),
		Timestamp: r.Summary.ObservedFrom.Format("2006-01-02T15:04:05"),
	}
	if suite.Name == "" {
		suite.Name = suite.File
	}
	for _, property := range []junitProperty{
		{"environment", r.Summary.Environment}, {"build", r.Summary.Build},
		{"expires_at", r.Summary.ExpiresAt.Format(time.RFC3339)}, {"partial", strings.Join(r.shortfalls(), "; ")},
	} {
		if property.Value != "" {
			suite.Properties = append(suite.Properties, junitProperty{property.Name, diag.Printable(property.Value)})
		}
	}
	return suite
}

func (r Run) junitCase(journey *judge.Journey) junitCase {
	one := junitCase{
		Name: diag.Printable(fmt.Sprintf("%s (%s)", journey.Name, journey.Client)), Class: diag.Printable(journey.File),
		Output: Line("%s", strings.Join(armFacts(journey), ", ")),
	}
	for _, pair := range r.Summary.Pairs(journey) {
		for _, arm := range pair.Arms {
			one.Time += seconds(arm.Duration)
		}
	}
	if journey.Verdict == judge.Passed {
		return one
	}
	outcome := &junitProblem{Type: string(journey.Verdict), Message: diag.Printable(reason(journey))}
	for _, problem := range problemsOf(journey) {
		outcome.Text += problem.text() + "\n"
		// CI systems fetch the file that this names, so it must be one of the bundle's pictures.
		if shot := string(problem.Screenshot); filepath.IsLocal(shot) && !strings.ContainsAny(shot, "[]\n") && r.Source.Has(shot) {
			one.Output += Line("[[ATTACHMENT|%s]]", filepath.ToSlash(filepath.Join(r.Source.Dir, shot)))
		}
	}
	if missing := neverRan(journey); missing != "" {
		outcome.Text += Line("%s", missing)
	}
	if r.Source.Has(bundle.ReportFile) {
		outcome.Text += Line("evidence: %s#%s", filepath.Join(r.Source.Dir, bundle.ReportFile), journey.ID)
	}
	// Only our own lines may name an attachment.
	outcome.Text = strings.ReplaceAll(outcome.Text, "[[ATTACHMENT|", "[[ATTACHMENT |")
	if journey.Verdict == judge.Failed {
		one.Failure = outcome
	} else {
		one.Error = outcome
	}
	return one
}

func (t *junitTotals) count(one junitCase) {
	t.Tests++
	t.Time += one.Time
	if one.Failure != nil {
		t.Failures++
	} else if one.Error != nil {
		t.Errors++
	}
}
