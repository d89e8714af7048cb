package review

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/journeyproof/journeyproof/internal/diag"
	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/webpage"
)

// MinQuote is the fewest characters that can anchor a grade: a word or two is on every page.
const MinQuote = 10

// Pages is the text of a sample, against which quotations are checked.
type Pages struct {
	site string
	text map[string]string
}

// Text returns what a grader may quote from a page: its title, what is visible, and its tools' descriptions.
func Text(page evidence.Page) string {
	if page.Rendering == nil {
		source := webpage.Parse(page.Body, page.FinalURL)
		return source.Title() + "\n" + source.Words()
	}
	parts := []string{webpage.Parse(page.Rendering.HTML, page.FinalURL).Title(), page.Rendering.Text}
	for _, tool := range page.Rendering.Tools {
		parts = append(parts, tool.Name+": "+tool.Description)
	}
	return strings.Join(parts, "\n")
}

// NewPages indexes the pages that answered.
func NewPages(site *evidence.Site) *Pages {
	pages := &Pages{site: site.URL, text: map[string]string{}}
	for _, page := range site.Pages {
		if page.OK() && page.Body != "" {
			text := normalized(Text(page))
			pages.text[page.URL], pages.text[page.FinalURL] = text, text
		}
	}
	return pages
}

// Find says why a quotation is not on its page, or returns nil. White space,
// letter case and the style of quotation marks and dashes do not matter.
func (p *Pages) Find(quote Quote) error {
	text, sampled := p.text[webpage.Resolve(p.site, quote.Page)]
	wanted := normalized(quote.Text)
	switch {
	case !sampled || quote.Page == "":
		return fmt.Errorf("page %q is not in the sample", quote.Page)
	case utf8.RuneCountInString(wanted) < MinQuote:
		return fmt.Errorf("%q is too short to anchor a grade: quote at least %d characters", quote.Text, MinQuote)
	case !strings.Contains(text, wanted):
		return fmt.Errorf("%q is not on %s", diag.Clip(quote.Text, 120), quote.Page)
	}
	return nil
}

func normalized(text string) string {
	plain := strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`, "–", "-", "—", "-", "‐", "-", "\u00ad", "", "\u200b", "")
	return strings.Join(strings.Fields(plain.Replace(strings.ToLower(norm.NFKC.String(text)))), " ")
}
