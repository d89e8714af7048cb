package shop

import (
	"encoding/xml"
	"fmt"
	"io"
	"net/http"
)

func (s *shop) routeManifests(mux *http.ServeMux) {
	mux.HandleFunc("GET /robots.txt", s.visiting(writeRobots))
	mux.HandleFunc("GET /sitemap.xml", s.visiting(writeSitemap))
	mux.HandleFunc("GET /feed.xml", s.visiting(writeFeed))
	if s.has("no-manifest") {
		return
	}
	mux.HandleFunc("GET /llms.txt", s.visiting(writeLLMs))
	mux.HandleFunc("GET /openapi.json", s.visiting(writeOpenAPI))
	s.routeUCP(mux)
}

func writeRobots(w http.ResponseWriter, v *visit) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	fmt.Fprintf(w, "User-agent: *\nDisallow: /test/\n\nSitemap: %s\n", v.url("/sitemap.xml"))
}

func writeLLMs(w http.ResponseWriter, v *visit) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	fmt.Fprintf(w, "# %s\n\n> %s\n\nEvery page offers WebMCP tools. Those that touch a cart, an order or a delivery need a signed-in customer.\n\n## Products\n\n", shopName, shopSummary)
	for _, p := range v.products {
		fmt.Fprintf(w, "- [%s](%s): %s\n", p.Name, v.url(p.Path()), p.Description)
	}
	fmt.Fprint(w, "\n## Actions\n\n")
	for _, a := range v.shop.actions {
		fmt.Fprintf(w, "- [%s](%s): `%s %s`. %s\n", a.Name, v.url("/openapi.json"), a.Method, a.Path, a.Description)
	}
	fmt.Fprint(w, "\n## Reference\n\n")
	for _, l := range []link{{"Help and policies", "/help"}, {"OpenAPI", "/openapi.json"}, {"Product feed", "/feed.xml"}, {"UCP profile", "/.well-known/ucp"}} {
		fmt.Fprintf(w, "- [%s](%s)\n", l.Name, v.url(l.Path))
	}
}

func writeSitemap(w http.ResponseWriter, v *visit) {
	type entry struct {
		Location string `xml:"loc"`
	}
	var sitemap struct {
		XMLName xml.Name `xml:"http://www.sitemaps.org/schemas/sitemap/0.9 urlset"`
		Entries []entry  `xml:"url"`
	}
	paths := []string{"/", "/delivery", "/help", "/activity", "/login"}
	for _, p := range v.products {
		paths = append(paths, p.Path())
	}
	for _, path := range paths {
		sitemap.Entries = append(sitemap.Entries, entry{v.url(path)})
	}
	writeXML(w, sitemap)
}

// feed is a merchant feed: RSS 2.0 with Google's namespace.
type feed struct {
	XMLName     xml.Name   `xml:"rss"`
	Version     string     `xml:"version,attr"`
	Namespace   string     `xml:"xmlns:g,attr"`
	Title       string     `xml:"channel>title"`
	Link        string     `xml:"channel>link"`
	Description string     `xml:"channel>description"`
	Items       []feedItem `xml:"channel>item"`
}

type feedItem struct {
	ID              string `xml:"g:id"`
	Title           string `xml:"g:title"`
	Description     string `xml:"g:description"`
	Link            string `xml:"g:link"`
	Image           string `xml:"g:image_link"`
	Brand           string `xml:"g:brand"`
	Condition       string `xml:"g:condition"`
	Color           string `xml:"g:color"`
	Material        string `xml:"g:material"`
	Availability    string `xml:"g:availability"`
	Price           string `xml:"g:price"`
	ShippingCountry string `xml:"g:shipping>g:country"`
	ShippingPrice   string `xml:"g:shipping>g:price"`
}

func writeFeed(w http.ResponseWriter, v *visit) {
	products := feed{Version: "2.0", Namespace: "http://base.google.com/ns/1.0", Title: shopName, Link: v.url("/"), Description: shopSummary}
	for i, p := range v.products {
		price := p.Price
		if i == 0 && v.has("feed-mismatch") {
			price -= 5_00
		}
		products.Items = append(products.Items, feedItem{
			ID: p.SKU, Title: p.Name, Description: p.Description, Link: v.url(p.Path()), Image: v.url(p.imagePath()),
			Brand: shopName, Condition: "new", Color: p.Color, Material: p.Material, Availability: p.availability(),
			Price: price.String() + " " + currency, ShippingCountry: country, ShippingPrice: money(0).String() + " " + currency,
		})
	}
	writeXML(w, products)
}

func writeXML[T any](w http.ResponseWriter, document T) {
	w.Header().Set("Content-Type", "application/xml; charset=utf-8")
	_, _ = io.WriteString(w, xml.Header)
	_ = xml.NewEncoder(w).Encode(document) // fails only when the visitor has gone
}
