package review

import (
	"fmt"
	"strings"

	"github.com/journeyproof/journeyproof/internal/evidence"
	"github.com/journeyproof/journeyproof/internal/score/method"
	"github.com/journeyproof/journeyproof/internal/webpage"
)

// Worksheet returns a review file with blanks to fill. As it stands it is valid and grades nothing.
func Worksheet(site *evidence.Site) string {
	var sheet strings.Builder
	// %+q keeps a site's text on its comment line.
	fmt.Fprintf(&sheet, "# Review of %+q under methodology %s.\n", site.URL, method.Version)
	fmt.Fprintf(&sheet, `# Copy this file out of its bundle, fill it in, and pass it to assess with --review.
# A grade needs a state (pass, partial, fail or not_applicable), a reason, and
# quotations of at least %d characters from these pages:
`, MinQuote)
	for _, page := range site.Pages {
		if page.OK() && page.Body != "" {
			fmt.Fprintf(&sheet, "#   %+q\n", strings.TrimPrefix(page.FinalURL, webpage.Origin(site.URL)))
		}
	}
	sheet.WriteString(`
grader: ""    # who or which model graded
labelled: ""  # human or model
date: ""      # as 2027-01-31; grades last 30 days

# What buyers in this category ask. The aeo criteria are graded against these.
# Leave the answer blank where the site gives none.
questions:
  - question: ""
    answer: {page: "", text: ""}

criteria:
`)
	for _, criterion := range method.Criteria {
		if criterion.Kind == method.Semantic {
			fmt.Fprintf(&sheet, `  # %s (%d points)
  # pass: %s
  # partial: %s
  %s:
    state: ""
    reason: ""
    quotes:
      - {page: "", text: ""}

`, criterion.Title, criterion.Weight, criterion.Pass, criterion.Partial, criterion.ID)
		}
	}
	sheet.WriteString(`# The owner's statements are shown beside the findings and never change them:
#   - {about: google_channel, by: NAME, date: 2027-01-31, text: "Approved in Merchant Center"}
declarations: []
appeals: []
`)
	return sheet.String()
}
