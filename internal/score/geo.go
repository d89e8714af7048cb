package score

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/journeyproof/journeyproof/internal/state"
)

// Crawlers that fetch pages to answer a question, and those that gather training data. Only the first kind counts.
var (
	retrievalCrawlers = []string{"Googlebot", "Bingbot", "OAI-SearchBot", "ChatGPT-User", "Claude-SearchBot", "Claude-User", "PerplexityBot"}
	trainingCrawlers  = []string{"GPTBot", "ClaudeBot", "Google-Extended", "Applebot-Extended", "CCBot"}
)

// The shares of a page's visible words that its source must hold to pass, and not to fail.
const (
	extractableShare = 0.8
	emptyShellShare  = 0.2
)

func (s *site) accessibility() Finding {
	t := tally{gaps: s.unseen()}
	if s.robotsAnswer.Status == 0 {
		t.gaps.add("%s", s.outcome(s.robotsAnswer))
	}
	for _, p := range s.readable {
		if p.Rendering == nil || s.robotsAnswer.Status == 0 || !s.intended(p) && len(s.blocks(p)) > 0 {
			continue
		}
		t.checked++
		blocked := slices.DeleteFunc(slices.Clone(retrievalCrawlers), func(crawler string) bool { return s.allows(crawler, p.FinalURL) })
		if len(blocked) > 0 {
			t.faults.add("robots.txt keeps %s from %s", strings.Join(blocked, ", "), p.name)
		}
		if directives := p.directives(); slices.Contains(directives, "nosnippet") || slices.Contains(directives, "max-snippet:0") {
			t.faults.add("%s forbids quoting it (nosnippet)", p.name)
		}
		share := shareIn(p.Rendering.Text, p.source.Words())
		if share < extractableShare {
			t.faults.add("%s: %.0f%% of its visible words are there without scripts", p.name, 100*share)
		} else if p.source.Find("h1, h2, h3, h4, h5, h6, [role=heading]").Length() == 0 {
			t.faults.add("%s has no heading", p.name)
		}
		if share < emptyShellShare || len(blocked) == len(retrievalCrawlers) {
			t.failed++
		}
	}
	for _, crawler := range trainingCrawlers {
		if s.robots.Names(crawler) && !s.allows(crawler, s.URL) {
			t.notes.add("robots.txt opts out of training by %s, which costs nothing here", crawler)
		}
	}
	return t.graded(fmt.Sprintf("the text of %s is in the source, under headings, and open to retrieval crawlers", state.Count(t.checked, "page")),
		"some content needs scripts, lacks structure or is closed to retrieval crawlers",
		"Serve the main text and headings in the HTML itself, and let search and answer crawlers fetch it.")
}

// shareIn returns the share of visible's words that source has too. A page with no words has none to extract.
func shareIn(visible, source string) float64 {
	words := func(text string) []string {
		return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	present := map[string]bool{}
	for _, word := range words(source) {
		present[word] = true
	}
	shown, kept := words(visible), 0
	for _, word := range shown {
		if present[word] {
			kept++
		}
	}
	return float64(kept) / float64(max(1, len(shown)))
}
