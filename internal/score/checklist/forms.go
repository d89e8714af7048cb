package checklist

import (
	"slices"
	"strings"
)

var formRules = []rule{
	{id: "label", severity: Critical, page: eachField(hasLabel, "there are no inputs"),
		title: "Every input has a <label>, by for/id or wrapping", fix: "Add a <label> whose for is the input's id, or wrap the input in one."},
	{id: "descriptive", severity: Critical, page: eachField(descriptiveLabel, "there are no inputs"),
		title: "Labels are descriptive, not placeholder-only", fix: "Say in the label what goes in the field; keep the placeholder for an example."},
	{id: "fieldset", severity: Major, page: groupedFields,
		title: "Related fields are in <fieldset> with <legend>", fix: "Wrap the group in a <fieldset> whose <legend> asks the question."},
	{id: "names", severity: Major, page: eachField(semanticName, "no input belongs to a form"),
		title: "name attributes are semantic", fix: `Name the field for what it holds, such as name="email".`},
	{id: "types", severity: Major, page: eachField(matchingType, "no input asks for an email address, a phone number or a URL"),
		title: "type matches the content", fix: `Use type="email", "tel" or "url".`},
	{id: "autocomplete", severity: Major, page: eachField(autocompletes, "no input is a standard field"),
		title: "Standard fields have autocomplete", fix: `Add the standard token, such as autocomplete="email".`},
	{id: "errors", severity: Major, page: describedErrors,
		title: "Errors are associated by aria-describedby", fix: "Give the message an id, and list it in the field's aria-describedby."},
	{id: "required", severity: Minor, page: eachField(markedRequired, "there are no inputs"),
		title: "Mandatory fields have required or aria-required", fix: "Add required to each field that must be filled."},
}

func isNativeField(e *element) bool {
	return e.Tag == "input" || e.Tag == "select" || e.Tag == "textarea"
}

func eachField(check func(*page, *element, *tally), absent string) func(*page, *tally) {
	return func(p *page, t *tally) {
		t.skip(absent)
		for _, e := range p.fields {
			if isNativeField(e) {
				check(p, e, t)
			}
		}
	}
}

func hasLabel(p *page, e *element, t *tally) {
	t.expect(p.labelOf(e) != nil, e, "an input with no <label>")
}

func descriptiveLabel(_ *page, e *element, t *tally) {
	if e.name == "" && e.Attr("placeholder") != "" {
		t.fail(e, "an input described only by its placeholder")
		return
	}
	t.expect(hasWords(e.name) && !isFiller(strings.Trim(e.name, " :*")), e, "an input whose label says nothing")
}

// isFiller reports a name such as "field2", which says nothing about the thing named.
func isFiller(name string) bool {
	switch strings.ToLower(strings.TrimRight(name, "0123456789 _-[]")) {
	case "field", "input", "label", "textbox", "textfield", "txt", "fld", "ctl", "untitled", "element", "el", "div", "btn", "button", "test", "foo":
		return true
	}
	return false
}

func groupedFields(p *page, t *tally) {
	t.skip("there are no groups of fields")
	for e := range p.all(group, imperceptible) {
		if e.Tag == "fieldset" && e.holds&field != 0 {
			t.expect(hasLegend(e) || p.ariaName(e) != "", e, "a <fieldset> with no <legend>")
		}
	}
	type choice struct {
		form *element
		name string
	}
	seen := map[choice]int{}
	for _, e := range p.fields {
		if kind := inputType(e); (kind == "radio" || kind == "checkbox") && e.Attr("name") != "" {
			key := choice{e.closest(form), e.Attr("name")}
			if seen[key]++; seen[key] == 2 {
				t.expect(e.within&group != 0, e, "a set of choices outside a <fieldset>")
			}
		}
	}
}

func hasLegend(fieldset *element) bool {
	for child := range outermost(fieldset.inside) {
		if child.Tag == "legend" {
			return child.text() != ""
		}
	}
	return false
}

func semanticName(_ *page, e *element, t *tally) {
	switch name := e.Attr("name"); {
	case name == "" && e.within&form != 0 && !e.at(disabled):
		t.fail(e, "a form field with no name")
	case name != "":
		// One letter is the convention for a search; a letter and a number is a counter.
		stem := strings.TrimRight(name, "0123456789_-")
		isCounter := len(stem) <= 1 && stem != name
		t.expect(!isCounter && !isFiller(name) && !isGenerated(name) && !strings.Contains(name, "ctl00"), e, "a name that does not say what the field holds")
	}
}

// purpose guesses a text field's autocomplete token from its type, name and label.
func purpose(e *element) string {
	kind := inputType(e)
	switch kind {
	case "email", "tel", "password":
		return kind
	case "text", "url", "number":
	default:
		return ""
	}
	name := strings.ToLower(e.Attr("name"))
	if i := strings.LastIndexByte(name, '['); i >= 0 { // user[email]
		name = name[i:]
	}
	for _, text := range []string{name, strings.ToLower(e.name)} {
		switch strings.Map(func(r rune) rune {
			if r < 'a' || r > 'z' {
				return -1
			}
			return r
		}, strings.TrimPrefix(text, "your ")) {
		case "email", "emailaddress", "mail", "useremail":
			return "email"
		case "phone", "tel", "telephone", "mobile", "phonenumber":
			return "tel"
		case "url", "website", "homepage":
			return "url"
		case "username", "fullname", "firstname", "lastname", "surname", "givenname", "familyname", "address", "street", "streetaddress",
			"addressline", "city", "zip", "zipcode", "postcode", "postalcode", "country", "cardnumber", "cvc", "cvv":
			return "personal"
		}
	}
	return ""
}

func matchingType(_ *page, e *element, t *tally) {
	// A field that takes an address or a user name cannot be type="email".
	if want := purpose(e); (want == "email" || want == "tel" || want == "url") && !strings.Contains(e.name, " or ") {
		t.expect(inputType(e) == want, e, `a field that should be type="`+want+`"`)
	}
}

func autocompletes(_ *page, e *element, t *tally) {
	if e.at(disabled) || e.Attr("aria-disabled") == "true" {
		return
	}
	tokens := strings.Fields(strings.ToLower(e.Attr("autocomplete")))
	if len(tokens) > 1 || len(tokens) == 1 && tokens[0] != "on" && tokens[0] != "off" {
		t.expect(isAutofill(tokens), e, "an autocomplete value that is not valid")
	} else if want := purpose(e); want != "" && want != "url" && !e.Has("readonly") {
		t.fail(e, "a standard field with no autocomplete token")
	}
}

const (
	contactTokens = "tel tel-country-code tel-national tel-area-code tel-local tel-local-prefix tel-local-suffix tel-extension email impp"
	fieldTokens   = `name honorific-prefix given-name additional-name family-name honorific-suffix nickname username new-password
		current-password one-time-code organization-title organization street-address address-line1 address-line2 address-line3
		address-level1 address-level2 address-level3 address-level4 country country-name postal-code cc-name cc-given-name
		cc-additional-name cc-family-name cc-number cc-exp cc-exp-month cc-exp-year cc-csc cc-type transaction-currency
		transaction-amount language bday bday-day bday-month bday-year sex url photo`
)

// isAutofill follows HTML's grammar: [section-*] [shipping|billing] ([home|…] contact | field) [webauthn].
func isAutofill(tokens []string) bool {
	take := func(choices string) bool {
		if len(tokens) == 0 || !hasToken(choices, tokens[0]) {
			return false
		}
		tokens = tokens[1:]
		return true
	}
	if strings.HasPrefix(tokens[0], "section-") {
		tokens = tokens[1:]
	}
	take("shipping billing")
	qualified := take("home work mobile fax pager")
	valid := take(contactTokens) || !qualified && take(fieldTokens)
	take("webauthn")
	return valid && len(tokens) == 0
}

func describedErrors(p *page, t *tally) {
	if t.skip("there are no inputs"); len(p.fields) == 0 {
		return
	}
	t.note(unseen, "no field's error message was on show")
	var described []*element
	for _, e := range p.fields {
		linked := false
		for id := range strings.FieldsSeq(e.Attr("aria-describedby") + " " + e.Attr("aria-errormessage")) {
			if message := p.byID(e, id); message != nil {
				if linked = true; message.is&(likeError|alert) != 0 {
					described = append(described, message)
					t.pass()
				}
			}
		}
		if e.Attr("aria-invalid") == "true" {
			t.expect(linked, e, "an invalid field that points to no message")
		}
	}
	for e := range p.all(likeError, hidden) {
		// A message that is the form's own child is about the form, not a field.
		besideField := e.parent != nil && e.parent.holds&field != 0 && e.parent.is&form == 0 && e.within&form != 0
		if besideField && isErrorMessage(e) && e.text() != "" {
			t.expect(slices.Contains(described, e), e, "an error message that no field points to")
		}
	}
}

func markedRequired(_ *page, e *element, t *tally) {
	name := strings.ToLower(e.name)
	switch {
	case e.Has("required") || e.Attr("aria-required") == "true":
		t.pass()
	case strings.Contains(name, "*") || strings.Contains(name, "(required)") || hasToken(e.Attr("class"), "required") ||
		e.parent != nil && hasToken(e.parent.Attr("class"), "required"):
		t.fail(e, "a field that is shown as mandatory but not marked so")
	default:
		t.note(unseen, "the markup does not show whether any field is mandatory")
	}
}
