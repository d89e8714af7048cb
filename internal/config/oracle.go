package config

import (
	"gopkg.in/yaml.v3"

	"github.com/journeyproof/journeyproof/internal/evidence"
)

// Oracle is one source of the application's own state.
type Oracle struct {
	Name string `yaml:"-" json:"name"`
	Hook `yaml:",inline"`
	// State that lives in the browser. It is never authoritative.
	Page *Page `yaml:"page" json:"page,omitempty"`
	// Picks the records from the answer. Without it, a list is the records, and anything else is one record.
	Select *Path `yaml:"select" json:"select,omitempty"`
	// The field, or fields, that identify a record.
	Key []string `yaml:"key" config:"literal" json:"key,omitempty"`
	// Fields whose changes do not matter.
	Ignore []string `yaml:"ignore" config:"literal" json:"ignore,omitempty"`
	// With false, only journeys that name this oracle read it. Default: true.
	Watch bool `yaml:"watch" json:"watch"`
	// How to reach the further pages of an HTTP answer.
	Paging *Paging `yaml:"paging" json:"paging,omitempty"`
}

func (o *Oracle) setDefaults() { o.Watch = true }

func (o *Oracle) check(d *decoder, node *yaml.Node) {
	if o.ways()+count(o.Page != nil) != 1 {
		d.fail(node, "oracle %q needs exactly one of http, sql, command and page", d.key)
	} else if o.Paging != nil && o.HTTP == nil {
		d.fail(at(node, "paging"), "only an http oracle has paging")
	}
}

// Source says where the oracle reads from.
func (o *Oracle) Source() evidence.Source {
	switch {
	case o.HTTP != nil:
		return evidence.SourceHTTP
	case o.SQL != nil:
		return evidence.SourceSQL
	case o.Page != nil:
		return evidence.SourcePage
	}
	return evidence.SourceCommand
}

// Evidence describes the oracle for a bundle.
func (o *Oracle) Evidence() evidence.Oracle {
	return evidence.Oracle{Name: o.Name, Source: o.Source(), Key: o.Key, Ignore: o.Ignore, Unwatched: !o.Watch}
}

// Page reads state in the browser, in exactly one way.
type Page struct {
	// A JavaScript expression whose value, once awaited, is JSON. ${…} in it is JavaScript's own.
	JS string `yaml:"js" config:"short,verbatim" json:"js,omitempty"`
	// A key of localStorage.
	Storage string `yaml:"storage" json:"storage,omitempty"`
	// A key of sessionStorage.
	SessionStorage string `yaml:"session_storage" json:"session_storage,omitempty"`
}

func (p *Page) check(d *decoder, node *yaml.Node) {
	if count(p.JS != "", p.Storage != "", p.SessionStorage != "") != 1 {
		d.fail(node, "page needs exactly one of js, storage and session_storage")
	}
}

// Paging leads from one page of records to the next, in exactly one way.
type Paging struct {
	// Follow the Link header's rel="next", as an oracle without paging does. With false, read one page only.
	Link bool `yaml:"link" json:"link,omitempty"`
	// Follow the URL at this JSONPath until it is null, empty or absent.
	Next *Path `yaml:"next" json:"next,omitempty"`
	// Count up this query parameter until a page has no records.
	Page string `yaml:"page" config:"literal" json:"page,omitempty"`
	// The number of the first page. Default: 1.
	Start int `yaml:"start" json:"start"`
	// Send the number of records read so far in this query parameter, until a page has none.
	Offset string `yaml:"offset" config:"literal" json:"offset,omitempty"`
	// Send the value at this JSONPath in `param`, until it is null, empty or absent.
	Cursor *Path `yaml:"cursor" json:"cursor,omitempty"`
	// The query parameter that takes the cursor.
	Param string `yaml:"param" config:"literal" json:"param,omitempty"`
}

func (p *Paging) setDefaults() { p.Start = 1 }

func (p *Paging) check(d *decoder, node *yaml.Node) {
	switch ways := count(p.Link, p.Next != nil, p.Page != "", p.Offset != "", p.Cursor != nil); {
	case ways > 1 || (ways == 0 && !has(node, "link")):
		d.fail(node, "paging needs exactly one of link, next, page, offset and cursor")
	case (p.Cursor != nil) != (p.Param != ""):
		d.fail(node, "cursor and param go together").hint(`write paging: {cursor: "$.next_cursor", param: after}`)
	case has(node, "start") && p.Page == "":
		d.fail(at(node, "start"), "start goes with page")
	}
}
