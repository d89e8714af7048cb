package config

import (
	"gopkg.in/yaml.v3"

	"github.com/journeyproof/journeyproof/internal/evidence"
)

// Fixture puts the application and the browser into a state that a journey needs.
type Fixture struct {
	Name string `yaml:"-" json:"-"`
	File string `yaml:"-" json:"-"`
	// Text is the file as written.
	Text string `yaml:"-" json:"-"`
	// Digest covers what the fixture does, but not its comments or layout.
	Digest evidence.Digest `yaml:"-" json:"-"`
	// Uses lists every reference in the file.
	Uses []Use `yaml:"-" json:"-"`

	// Values for ${name}, set in order before the hooks run.
	Data Data `yaml:"data" json:"data,omitempty"`
	// Hooks that run in order.
	Load    []Action `yaml:"load" json:"load,omitempty"`
	Storage `yaml:",inline"`
}

// Data is named values, in the order in which they were written.
type Data []Datum

// Datum is one value of a fixture's data.
type Datum struct {
	Name string `json:"name"`
	Value
}

func (data *Data) decode(d *decoder, node *yaml.Node) {
	defer func(key string) { d.key = key }(d.key)
	for _, e := range d.entries(node) {
		datum := Datum{Name: e.key.Value}
		d.key = datum.Name
		d.checkName(e.key, datum.Name)
		d.into(e.value, &datum.Value)
		*data = append(*data, datum)
	}
}

func (f *Fixture) check(d *decoder, node *yaml.Node) {
	if len(f.Data)+len(f.Load)+len(f.Local)+len(f.Session) == 0 {
		d.fail(node, "the fixture is empty").hint("give it load, data or storage")
	}
	f.Storage.check(d, node)
}

// Defines lists the names to which the fixture gives a value: its data and captures.
func (f *Fixture) Defines() []string {
	var names []string
	for _, datum := range f.Data {
		names = append(names, datum.Name)
	}
	return append(names, captures(f.Load)...)
}

// Fixture loads fixtures/NAME.yaml. It needs no secret or environment variable.
// If there is no such file, the error has no position: the caller knows the step.
func (p Project) Fixture(name string) (*Fixture, error) {
	file, err := p.find("fixture", name)
	if err != nil {
		return nil, err
	}
	text, err := ReadText(p.FS, file)
	if err != nil {
		return nil, err
	}
	return ParseFixture(name, file, text)
}

// ParseFixture is Project.Fixture for text already in hand.
func ParseFixture(name, file, text string) (*Fixture, error) {
	f := &Fixture{Name: name, File: file, Text: text}
	d := &decoder{file: file, reach: anyValue}
	d.document(text, f)
	if err := d.err(); err != nil {
		return nil, err
	}
	f.Uses, f.Digest = d.uses, JSONDigest(f)
	return f, nil
}
