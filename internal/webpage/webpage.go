// Package webpage reads a page's links, directives and text from its HTML.
package webpage

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"

	"github.com/journeyproof/journeyproof/internal/config"
)

// Page is parsed HTML at an address.
type Page struct {
	*goquery.Document
	base *url.URL
}

// Parse never fails: HTML that the parser refuses, which takes hundreds of levels of nesting, reads as empty.
func Parse(source, address string) *Page {
	root, err := html.Parse(strings.NewReader(source))
	if err != nil {
		root = &html.Node{Type: html.DocumentNode}
	}
	page := &Page{Document: goquery.NewDocumentFromNode(root)}
	if page.base, err = url.Parse(address); err != nil {
		page.base = &url.URL{}
	}
	if base, err := page.base.Parse(page.Find("base[href]").AttrOr("href", "")); err == nil {
		page.base = base
	}
	return page
}

// Root returns the document's node.
func (p *Page) Root() *html.Node { return p.Nodes[0] }

// Resolve returns the address that a reference in the page leads to, as the function Resolve does.
func (p *Page) Resolve(reference string) string { return Resolve(p.base.String(), reference) }

// Resolve returns an HTTP address in one spelling, with no fragment or user; or "" for any other.
func Resolve(base, reference string) string {
	from, err := url.Parse(base)
	if err != nil {
		return ""
	}
	target, err := from.Parse(strings.TrimSpace(reference))
	if err != nil || target.Hostname() == "" || target.Scheme != "http" && target.Scheme != "https" {
		return ""
	}
	return config.Origin(target) + strings.ReplaceAll(target.RequestURI(), " ", "%20")
}

// Origin returns an address's scheme, host and port, or "" if it has none.
func Origin(address string) string {
	target, err := url.Parse(address)
	if err != nil || target.Host == "" {
		return ""
	}
	return config.Origin(target)
}

// Targets returns where the selected elements' href lead, each once.
func (p *Page) Targets(selection *goquery.Selection) []string {
	var targets []string
	seen := map[string]bool{"": true}
	for _, element := range selection.EachIter() {
		reference, ok := element.Attr("href")
		if target := p.Resolve(reference); ok && !seen[target] {
			seen[target] = true
			targets = append(targets, target)
		}
	}
	return targets
}

// Related returns the targets of link elements with a relation and, if any are given, one of the media types.
func (p *Page) Related(relation string, types ...string) []string {
	return p.Targets(p.Find("link[rel]").FilterFunction(func(_ int, link *goquery.Selection) bool {
		kind, _, _ := strings.Cut(strings.ToLower(link.AttrOr("type", "")), ";")
		return slices.Contains(strings.Fields(strings.ToLower(link.AttrOr("rel", ""))), relation) && (types == nil || slices.Contains(types, kind))
	}))
}

// HeaderLinks returns the targets in a Link header that have a relation.
func HeaderLinks(header, base, relation string) []string {
	var targets []string
	for _, link := range strings.Split(header, "<")[1:] {
		reference, parameters, _ := strings.Cut(link, ">")
		words := strings.FieldsFunc(strings.ToLower(parameters), func(r rune) bool { return strings.ContainsRune(`;=", `, r) })
		if target := Resolve(base, reference); target != "" && slices.Contains(words, relation) {
			targets = append(targets, target)
		}
	}
	return targets
}

// Meta returns the content of every meta element with the name.
func (p *Page) Meta(name string) []string {
	var contents []string
	for _, meta := range p.Find("meta[name]").EachIter() {
		if strings.EqualFold(meta.AttrOr("name", ""), name) {
			contents = append(contents, meta.AttrOr("content", ""))
		}
	}
	return contents
}

// Title returns the page's title.
func (p *Page) Title() string {
	return strings.Join(strings.Fields(p.Find("head title").First().Text()), " ")
}

// Words returns the text that a reader without scripts or styles gets.
func (p *Page) Words() string {
	var text strings.Builder
	writeText(&text, p.Root())
	return strings.Join(strings.Fields(text.String()), " ")
}

func writeText(text *strings.Builder, node *html.Node) {
	if node.Type == html.TextNode {
		text.WriteString(node.Data)
		return
	}
	switch node.Data {
	case "head", "script", "style", "noscript":
		return
	case "a", "b", "i", "em", "strong", "span", "small", "sub", "sup", "code", "data", "time", "abbr", "mark", "u":
	default:
		text.WriteByte(' ')
		defer text.WriteByte(' ')
	}
	for child := range node.ChildNodes() {
		writeText(text, child)
	}
}

// MayVisit reports whether an address that the site supplied looks like a page
// that is only read. Many sites log out, or fill a cart, on a plain link.
func MayVisit(address string) bool {
	target, err := url.Parse(strings.ToLower(address))
	if err != nil {
		return false
	}
	switch path.Ext(target.Path) {
	case ".jpg", ".jpeg", ".png", ".gif", ".svg", ".webp", ".avif", ".ico", ".pdf", ".zip", ".gz", ".bundle", ".exe", ".dmg", ".mp3", ".mp4",
		".css", ".js", ".json", ".xml", ".rss", ".atom", ".txt", ".csv", ".tsv", ".yaml", ".yml":
		return false
	}
	verbs := []string{
		"add", "addtocart", "addtobasket", "addtowishlist", "approve", "buy", "buynow", "cancel", "clear", "confirm", "delete", "destroy",
		"empty", "follow", "like", "logoff", "logout", "remove", "reset", "signout", "star", "toggle", "unfollow", "unsubscribe", "vote",
	}
	for _, part := range strings.FieldsFunc(target.Path+"/"+target.RawQuery, func(r rune) bool { return strings.ContainsRune("/&=.;", r) }) {
		words := strings.FieldsFunc(part, func(r rune) bool { return r == '-' || r == '_' })
		if slices.Contains(verbs, strings.Join(words, "")) || strings.Contains(part, "nonce") || strings.Contains(part, "csrf") ||
			len(words) == 2 && slices.Contains([]string{"add", "cancel", "delete", "remove"}, words[0]) {
			return false
		}
	}
	return true
}
