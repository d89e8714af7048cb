package journey

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	gherkin "github.com/cucumber/gherkin/go/v42"
	messages "github.com/cucumber/messages/go/v34"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
)

// Limits on what one file may expand to.
const (
	maxFileSteps = 1_000_000
	maxFileBytes = 256 << 20
)

// expansion turns a syntax tree into journeys whose steps are not yet matched.
// The library's pickles lose lines and keywords, and substitute an Examples
// value again if it looks like a placeholder.
type expansion struct {
	*document
	journeys []*Journey
	problems diag.List
	steps    int
	bytes    int
}

// inherited is what a scenario takes from the feature and rule around it.
type inherited struct {
	tags       []*messages.Tag
	background []*messages.Step
	lines      []int
}

func (d *document) expand() ([]*Journey, diag.List) {
	e := &expansion{document: d}
	feature := inherited{tags: d.feature.Tags, lines: []int{int(d.feature.Location.Line)}}
	for _, child := range d.feature.Children {
		e.child(&feature, child.Background, child.Scenario)
		if rule := child.Rule; rule != nil {
			around := feature.with(rule.Tags, rule.Location)
			for _, child := range rule.Children {
				e.child(&around, child.Background, child.Scenario)
			}
		}
	}
	if e.tooLarge() {
		return nil, diag.List{diag.At(diag.Pos{File: d.file}, "the file expands to more than %d steps and tags, or %d MB", maxFileSteps, maxFileBytes>>20).
			WithHint("split it, or shorten its Background or Examples")}
	}
	return e.journeys, e.problems
}

func (e *expansion) tooLarge() bool { return e.steps > maxFileSteps || e.bytes > maxFileBytes }

func (i inherited) with(tags []*messages.Tag, location *messages.Location) inherited {
	return inherited{slices.Concat(i.tags, tags), i.background, append(slices.Clip(i.lines), int(location.Line))}
}

func (e *expansion) child(around *inherited, background *messages.Background, scenario *messages.Scenario) {
	if background != nil {
		around.background = slices.Concat(around.background, background.Steps)
		e.checkStepTables(background.Steps)
	}
	if scenario == nil || e.tooLarge() {
		return
	}
	e.checkStepTables(scenario.Steps)
	own := around.with(scenario.Tags, scenario.Location)
	for _, step := range scenario.Steps {
		own.lines = append(own.lines, int(step.Location.Line))
	}
	if len(scenario.Examples) == 0 {
		if slices.Contains(gherkin.DialectsBuiltin().GetDialect(e.feature.Language).ScenarioOutlineKeywords(), scenario.Keyword) {
			e.refuse(diag.At(e.at(scenario.Location), "this outline has no Examples").WithHint("add an Examples table, or make it a plain scenario"))
		}
		e.add(own, scenario, scenario.Location, nil)
	}
	for _, examples := range scenario.Examples {
		if e.tooLarge() {
			return
		}
		e.examples(own.with(examples.Tags, examples.Location), scenario, examples)
	}
}

func (e *expansion) refuse(problem *diag.Error) { e.problems = append(e.problems, problem) }

// example is one row of an Examples table.
type example struct {
	values   []string
	replacer *strings.Replacer
	longest  int
}

func (e *expansion) examples(own inherited, scenario *messages.Scenario, examples *messages.Examples) {
	if len(examples.TableBody) == 0 {
		e.refuse(diag.At(e.at(examples.Location), "this Examples table has no rows, so nothing would run").WithHint("add a row of values below a row of names"))
		return
	}
	e.checkRowEnds(append([]*messages.TableRow{examples.TableHeader}, examples.TableBody...))
	names := cells(examples.TableHeader)
	e.checkPlaceholders(own.background, scenario, examples.TableHeader)
	for _, tableRow := range examples.TableBody {
		if e.tooLarge() {
			return
		}
		row := &example{values: cells(tableRow)}
		var pairs []string
		for i, name := range names {
			pairs = append(pairs, "<"+name+">", row.values[i])
			row.longest = max(row.longest, len(row.values[i]))
		}
		row.replacer = strings.NewReplacer(pairs...)
		e.add(own.with(nil, tableRow.Location), scenario, tableRow.Location, row)
	}
}

func (e *expansion) add(own inherited, scenario *messages.Scenario, location *messages.Location, row *example) {
	if e.steps += len(own.tags) + len(own.background) + len(scenario.Steps); e.tooLarge() {
		return
	}
	journey := &Journey{
		Name: e.fill(scenario.Name, row), Feature: e.feature.Name, Pos: e.at(location),
		Scenario: scenario.Name, ScenarioLine: int(scenario.Location.Line), lines: own.lines,
	}
	if row != nil {
		journey.Example = row.values
	}
	for _, tag := range own.tags {
		journey.Tags = append(journey.Tags, tag.Name)
		journey.tagLines = append(journey.tagLines, int(tag.Location.Line))
	}
	if len(scenario.Steps) > 0 {
		journey.Steps = make([]Step, 0, len(own.background)+len(scenario.Steps))
		for _, step := range own.background {
			journey.Steps = append(journey.Steps, e.step(step, nil))
		}
		for _, step := range scenario.Steps {
			journey.Steps = append(journey.Steps, e.step(step, row))
		}
	}
	e.journeys = append(e.journeys, journey)
}

func (e *expansion) step(written *messages.Step, row *example) Step {
	step := Step{Pos: e.at(written.Location), hasDocString: written.DocString != nil}
	step.PlannedStep = evidence.PlannedStep{Keyword: strings.TrimSpace(written.Keyword), Text: e.fill(written.Text, row), Line: step.Pos.Line}
	if written.DocString != nil {
		step.DocString = e.fill(written.DocString.Content, row)
	}
	if written.DataTable != nil {
		for _, tableRow := range written.DataTable.Rows {
			values := cells(tableRow)
			for i := range values {
				values[i] = e.fill(values[i], row)
			}
			step.Table = append(step.Table, values)
		}
	}
	return step
}

// fill counts the most that text can grow to before it substitutes.
func (e *expansion) fill(text string, row *example) string {
	const overhead = 16 // of a string, so that empty cells count
	if e.bytes += len(text) + overhead; row == nil || !strings.Contains(text, "<") {
		return text
	}
	if e.bytes += strings.Count(text, "<") * row.longest; e.tooLarge() {
		return ""
	}
	return row.replacer.Replace(text)
}

func cells(row *messages.TableRow) []string {
	values := make([]string, len(row.Cells))
	for i, cell := range row.Cells {
		values[i] = cell.Value
	}
	return values
}

func (e *expansion) checkStepTables(written []*messages.Step) {
	for _, step := range written {
		if step.DataTable != nil {
			e.checkRowEnds(step.DataTable.Rows)
		}
	}
}

// Gherkin drops what follows a row's last bar, and with it a column of expectations.
func (e *expansion) checkRowEnds(rows []*messages.TableRow) {
	for _, row := range rows {
		if rest := afterLastBar(e.line(int(row.Location.Line))); rest != "" && !strings.HasPrefix(rest, "# ") {
			e.refuse(diag.At(e.at(row.Location), "%q is after the row's last |, so it would be ignored", diag.Clip(rest, maxQuoted)).WithHint("end every row with |"))
			return
		}
	}
}

func afterLastBar(line string) string {
	rest := line
	for i := 0; i < len(line); i++ {
		switch line[i] {
		case '\\':
			i++
		case '|':
			rest = line[i+1:]
		}
	}
	return strings.TrimSpace(rest)
}

var placeholderExpression = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<([\pL_][\pL\pN_ .-]*)>`) })

func (e *expansion) checkPlaceholders(background []*messages.Step, scenario *messages.Scenario, header *messages.TableRow) {
	columns := map[string]bool{}
	for _, name := range cells(header) {
		if columns[name] {
			e.refuse(diag.At(e.at(header.Location), "two columns are named %q", name).WithHint("give each its own name"))
		}
		columns[name] = true
	}
	for _, step := range scenario.Steps {
		for _, name := range placeholders(step) {
			if !columns[name] {
				e.refuse(diag.At(e.at(step.Location), "<%s> is not a column of the Examples table on line %d", name, header.Location.Line).
					WithHint("%s", diag.Suggest(name, slices.Collect(maps.Keys(columns)))))
			}
		}
	}
	for _, step := range background {
		for _, name := range placeholders(step) {
			if columns[name] {
				e.refuse(diag.At(e.at(step.Location), "<%s> is not replaced in a Background", name).WithHint("move this step into the outline"))
			}
		}
	}
}

func placeholders(step *messages.Step) []string {
	texts := []string{step.Text}
	if step.DocString != nil {
		texts = append(texts, step.DocString.Content)
	}
	if step.DataTable != nil {
		for _, row := range step.DataTable.Rows {
			texts = append(texts, cells(row)...)
		}
	}
	var names []string
	for _, groups := range placeholderExpression().FindAllStringSubmatch(strings.Join(texts, "\n"), -1) {
		names = append(names, groups[1])
	}
	return names
}
