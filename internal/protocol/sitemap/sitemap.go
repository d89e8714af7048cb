// Package sitemap reads sitemaps and sitemap indexes (sitemaps.org, version 0.9).
package sitemap

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/journeyproof/journeyproof/internal/protocol/catalog"
)

// The protocol's own limits.
const (
	MaxBytes   = 50 << 20
	maxEntries = 50_000
)

// Sitemap lists pages or, if it is an index, other sitemaps.
type Sitemap struct {
	Index bool
	URLs  []string
	// Problems are faults in entries; the entries that could be read are in URLs.
	Problems []string
}

type entry struct {
	Location string `xml:"loc"`
	Modified string `xml:"lastmod"`
}

// Parse reads XML or a plain list of addresses. It fails on anything else, such as an HTML page.
func Parse(body []byte) (Sitemap, error) {
	if len(body) > MaxBytes {
		return Sitemap{}, errors.New("larger than 50 MiB")
	}
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\ufeff")))
	var sitemap Sitemap
	var entries []entry
	if bytes.HasPrefix(body, []byte("http")) {
		for line := range strings.FieldsSeq(string(body)) {
			entries = append(entries, entry{Location: line})
		}
	} else {
		var document struct {
			XMLName  xml.Name
			Pages    []entry `xml:"url"`
			Sitemaps []entry `xml:"sitemap"`
		}
		decoder := xml.NewDecoder(bytes.NewReader(body))
		decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
		err := decoder.Decode(&document)
		if root := document.XMLName.Local; root != "urlset" && root != "sitemapindex" {
			return Sitemap{}, errors.New("not a sitemap: it has no urlset or sitemapindex")
		}
		if err != nil {
			return Sitemap{}, err
		}
		sitemap.Index = document.XMLName.Local == "sitemapindex"
		if entries = document.Pages; sitemap.Index {
			entries = document.Sitemaps
		}
	}
	if len(entries) == 0 || len(entries) > maxEntries {
		sitemap.Problems = append(sitemap.Problems, fmt.Sprintf("it has %d entries; a sitemap has 1 to %d", len(entries), maxEntries))
	}
	for _, entry := range entries {
		sitemap.add(entry)
	}
	return sitemap, nil
}

func (s *Sitemap) add(e entry) {
	location := strings.TrimSpace(e.Location)
	if address, err := url.Parse(location); err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		s.Problems = append(s.Problems, fmt.Sprintf("%q is not an absolute address", location))
		return
	}
	s.URLs = append(s.URLs, location)
	if _, ok := catalog.ParsePeriod(e.Modified); !ok && e.Modified != "" {
		s.Problems = append(s.Problems, fmt.Sprintf("%s has lastmod %q, which is not a W3C date", location, e.Modified))
	}
}
