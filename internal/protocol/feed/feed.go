// Package feed reads merchant product feeds: RSS 2.0 or Atom with Google's
// namespace, and delimited text.
package feed

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/journeyproof/journeyproof/internal/protocol/catalog"
)

// ErrNotProducts means that the body is something else, such as a news feed or a page.
var ErrNotProducts = errors.New("not a product feed: no entry has an id and a price")

// entry is one product's attributes, under their names in the feed specification.
type entry map[string]string

// Parse returns the feed's products, with the price that is active at now.
// The body is UTF-8, whatever it declares.
func Parse(body []byte, now time.Time) ([]catalog.Listing, error) {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
	read := readDelimited
	if bytes.HasPrefix(body, []byte("<")) {
		read = readXML
	}
	var listings []catalog.Listing
	err := read(body, func(e entry) {
		if e["id"] != "" && e["price"] != "" {
			listings = append(listings, e.listing(now))
		}
	})
	if len(listings) == 0 {
		return nil, ErrNotProducts
	}
	return listings, err
}

func (e entry) listing(now time.Time) catalog.Listing {
	listing := catalog.Listing{ID: e["id"], Name: e["title"], URL: e["link"]}
	price := e["price"]
	if from, through, _ := strings.Cut(e["sale_price_effective_date"], "/"); catalog.Within(now, from, through) {
		price = cmp.Or(e["sale_price"], price)
	}
	for attribute, money := range map[catalog.Attribute]string{catalog.Price: price, catalog.ShippingPrice: e["shipping"]} {
		amount, code := catalog.SplitMoney(money)
		listing.SetPrice(attribute, amount, code)
	}
	listing.Set(catalog.Availability, string(catalog.ParseAvailability(e["availability"])))
	for _, name := range catalog.Specifications {
		listing.Set(name, e[string(name)])
	}
	listing.Set("weight", e["product_weight"])
	return listing
}

func readXML(body []byte, yield func(entry)) error {
	decoder := xml.NewDecoder(bytes.NewReader(body))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		start, ok := token.(xml.StartElement)
		if !ok || start.Name.Local != "item" && start.Name.Local != "entry" {
			continue
		}
		var item struct {
			Shipping []struct {
				Price string `xml:"price"`
			} `xml:"shipping"`
			Fields []struct {
				XMLName xml.Name
				Href    string `xml:"href,attr"`
				Text    string `xml:",chardata"`
			} `xml:",any"`
		}
		if err := decoder.DecodeElement(&item, &start); err != nil {
			return err
		}
		fields := entry{}
		for _, field := range item.Fields {
			// Atom has an id of its own beside g:id.
			if name := field.XMLName; fields[name.Local] == "" || strings.Contains(name.Space, "base.google.com") {
				fields[name.Local] = strings.TrimSpace(cmp.Or(field.Href, field.Text))
			}
		}
		if len(item.Shipping) == 1 {
			fields["shipping"] = item.Shipping[0].Price
		}
		yield(fields)
	}
}

func readDelimited(body []byte, yield func(entry)) error {
	// A title may stand above the header.
	offset := 0
	for line := range bytes.Lines(body) {
		for _, separator := range "\t,;|" {
			reader := newReader(line, separator)
			if header, _ := reader.Read(); slices.Contains(columns(header), "id") && slices.Contains(columns(header), "price") {
				return readRows(newReader(body[offset+len(line):], separator), columns(header), yield)
			}
		}
		if offset += len(line); offset > 4096 {
			break
		}
	}
	return nil
}

func newReader(text []byte, separator rune) *csv.Reader {
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.LazyQuotes, reader.FieldsPerRecord = separator, true, -1
	return reader
}

func columns(header []string) []string {
	names := make([]string, len(header))
	for i, title := range header {
		title, _, _ = strings.Cut(strings.ToLower(title), "(")
		names[i] = strings.ReplaceAll(strings.TrimSpace(title), " ", "_")
	}
	return names
}

func readRows(reader *csv.Reader, names []string, yield func(entry)) error {
	for {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		fields := entry{}
		for i, cell := range row[:min(len(row), len(names))] {
			fields[names[i]] = strings.TrimSpace(cell)
		}
		// Shipping is country:region:service:price, and several have no one price.
		if shipping := fields["shipping"]; strings.Contains(shipping, ",") {
			delete(fields, "shipping")
		} else {
			fields["shipping"] = shipping[strings.LastIndex(shipping, ":")+1:]
		}
		yield(fields)
	}
}
