package inspect

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/journeyproof/journeyproof/internal/browser"
	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/pattern"
	"github.com/journeyproof/journeyproof/internal/toolschema"
)

// Step is a sentence that is ready to paste, and what else is worth knowing of its subject.
type Step struct {
	Text   string `json:"step"`
	Remark string `json:"remark,omitempty"`
}

// Tool is an offered tool, with a step that calls it on example input.
type Tool struct {
	evidence.Tool
	Step
}

// Offered is the assertion that the page offers the tool.
func (t Tool) Offered() string { return literal("tool " + pattern.Quote(t.Name) + " is available") }

// literal keeps a page's text from being read as a ${reference}.
func literal(text string) string { return strings.ReplaceAll(text, "${", "$${") }

func assertionsOf(outline browser.Outline) []Step {
	count := map[browser.Selector]int{}
	for _, entry := range outline.Entries {
		count[entry.Selector]++
	}
	steps := []Step{}
	for _, entry := range outline.Entries {
		if slices.Contains([]string{"heading", "status", "alert", "dialog", "alertdialog"}, entry.Role) && entry.Name != "" && count[entry.Selector] == 1 {
			steps = append(steps, Step{Text: literal("I see " + entry.Phrase())})
		}
	}
	return steps
}

func actionOn(entry browser.Entry) Step {
	is := func(state string) bool { return slices.Contains(entry.States, state) }
	var remarks []string
	for _, state := range []string{"disabled", "readonly", "required"} {
		if is(state) {
			remarks = append(remarks, state)
		}
	}
	control, text := literal(entry.Phrase()), ""
	switch {
	case is("file"):
		text = `I upload "FILE" to ` + control
	case len(entry.Options) > 0:
		// The first option is often a prompt, such as "Choose one".
		text = fmt.Sprintf("I select %s in %s", literal(pattern.Quote(entry.Options[min(1, len(entry.Options)-1)])), control)
		remarks = append(remarks, "options: "+strings.Join(entry.Options, ", "))
	case is("checked") && (entry.Role == "checkbox" || entry.Role == "switch"):
		text = "I uncheck " + control
	case slices.Contains([]string{"checkbox", "radio", "switch"}, entry.Role):
		text = "I check " + control
	case is("secret"):
		text = "I fill " + control + ` with "${secret:NAME}"`
	case slices.Contains([]string{"combobox", "searchbox", "slider", "spinbutton", "textbox"}, entry.Role):
		text = fmt.Sprintf("I fill %s with %s", control, literal(pattern.Quote(oneLine(entry.Value))))
	default:
		text = "I click " + control
	}
	return Step{text, strings.Join(remarks, "; ")}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func callOf(tool evidence.Tool) Tool {
	verb, remarks := "call", []string{diag.Clip(oneLine(tool.Description), 300)}
	if tool.ReadOnly {
		remarks = append(remarks, "(read-only)")
	} else if tool.Consequential || tool.Declarative && !tool.AutoSubmit {
		verb, remarks = "start", append(remarks, "(if it asks the user, follow it with: the user approves)")
	}
	text := fmt.Sprintf("I %s tool %s", verb, pattern.Quote(tool.Name))
	schema, err := toolschema.Parse(tool.InputSchema)
	if err == nil {
		input := schema.Example(false)
		if string(input) == "{}" {
			input = schema.Example(true)
		} else if optional := slices.DeleteFunc(schema.Names(), func(name string) bool { return slices.Contains(schema.Required(), name) }); len(optional) > 0 {
			remarks = append(remarks, "Optional: "+strings.Join(optional, ", ")+".")
		}
		if err = schema.Validate(input); string(input) != "{}" {
			text += " with " + string(input)
		}
	}
	if err != nil {
		remarks = append(remarks, "Correct the input by hand: "+oneLine(err.Error()))
	}
	return Tool{tool, Step{literal(text), strings.TrimSpace(strings.Join(remarks, " "))}}
}

// Start is the step that opens a page, without its origin.
func Start(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return `I am at "/"`
	}
	path := parsed.RequestURI()
	if parsed.Fragment != "" {
		path += "#" + parsed.EscapedFragment()
	}
	return "I am at " + literal(pattern.Quote(path))
}

// Gherkin lists the page as lines of a feature file. Whatever is not a step is a comment.
func (p *Page) Gherkin() string {
	var out strings.Builder
	comment := func(format string, args ...any) { out.WriteString("# " + oneLine(fmt.Sprintf(format, args...)) + "\n") }
	section := func(heading, keyword string, steps []Step) {
		if len(steps) > 0 {
			out.WriteString("\n")
			comment("%s", heading)
		}
		for _, step := range steps {
			if step.Remark != "" {
				comment("%s", step.Remark)
			}
			out.WriteString(keyword + " " + step.Text + "\n")
		}
	}
	comment("%s (%s)", cmp.Or(p.Title, "Untitled"), p.URL)
	if p.Status >= 400 {
		comment("The server answered %d.", p.Status)
	}
	if len(p.Blocked) > 0 {
		comment("Blocked, as the environment's origins do not list them: %s", strings.Join(p.Blocked, ", "))
	}
	out.WriteString("Given " + Start(p.URL) + "\n")
	section(`Controls. In a paired journey, write "When before: …".`, "When", p.Controls)
	if p.Truncated {
		comment("The page has more than can be listed.")
	}
	var calls []Step
	for _, tool := range p.Tools {
		calls = append(calls, tool.Step)
	}
	section(`Tools. In a paired journey, write "When after: …".`, "When", calls)
	if len(calls) == 0 {
		out.WriteString("\n")
		comment("The page offers no WebMCP tools.")
		for _, obstacle := range p.Obstacles {
			comment("%s", obstacle)
		}
	}
	section("What the page shows. Only an oracle can verify an outcome.", "Then", p.Assertions)
	if len(p.Data) > 0 {
		out.WriteString("\n")
		comment("It read JSON that could serve as an oracle: %s", diag.Clip(strings.Join(p.Data, ", "), 600))
	}
	return out.String()
}
