package checklist

import "strings"

var ariaRules = []rule{
	{id: "button-name", severity: Critical, page: buttonNames,
		title: "Buttons have text or aria-label", fix: "Give the button text, or an aria-label that says what it does."},
	{id: "link-name", severity: Critical, page: linkNames,
		title: "Links have a name", fix: "Give the link text, or give its image an alt that names the destination."},
	{id: "input-label", severity: Critical, page: fieldNames,
		title: "Inputs have associated labels", fix: "Associate a <label>, or add aria-label or aria-labelledby."},
	{id: "img-alt", severity: Critical, page: imageNames,
		title: "Images have alt, empty if decorative", fix: `Describe the image in alt, or set alt="" if it is decoration.`},
	{id: "icon-buttons", severity: Major, page: iconButtons,
		title: "Icon-only buttons have aria-label", fix: "Add an aria-label that says what the button does."},
	{id: "svg-name", severity: Major, page: svgNames,
		title: "<svg> has <title> or aria-label", fix: `Add a <title> or aria-label, or aria-hidden="true" if it is decoration.`},
	{id: "widget-roles", severity: Major, page: widgetRoles,
		title: "Custom widgets have an appropriate role", fix: "Use the native element, or give the widget a valid ARIA role."},
	{id: "expanded", severity: Major, page: expandedState,
		title: "Expandable elements use aria-expanded", fix: `Keep aria-expanded="true" or "false" on the control, or use <details>.`},
	{id: "tabs", severity: Major, page: tabRoles,
		title: "Tabs use the tablist, tab and tabpanel roles", fix: `Put role="tab" controls in a role="tablist", and give each panel role="tabpanel".`},
	{id: "busy", severity: Minor, page: loadingState,
		title: "Loading states use aria-busy", fix: `Set aria-busy="true" on the region while it loads.`},
	{id: "live", severity: Major, page: liveUpdates,
		title: "Dynamic updates use aria-live", fix: `Put messages in a region with aria-live="polite" or role="status".`},
	{id: "alerts", severity: Major, page: errorAlerts,
		title: `Error messages use role="alert"`, fix: `Give the error message role="alert".`},
	{id: "native-first", severity: Critical, page: needlessRoles,
		title: "No role where native HTML suffices", fix: "Use the native element, and drop the role."},
	{id: "hidden-controls", severity: Major, page: hiddenControls,
		title: `No aria-hidden="true" on interactive elements`, fix: "Remove aria-hidden, or use hidden or inert so that the control cannot take focus either."},
}

func named(controls []*element, t *tally, absent, problem string) {
	t.skip(absent)
	for _, e := range controls {
		t.expect(e.name != "", e, problem)
	}
}

func buttonNames(p *page, t *tally) {
	named(p.buttons, t, "there are no buttons", "a button with no name")
}

func linkNames(p *page, t *tally) { named(p.links, t, "there are no links", "a link with no name") }

func fieldNames(p *page, t *tally) {
	named(p.fields, t, "there are no inputs", "an input with no label")
}

func imageNames(p *page, t *tally) {
	t.skip("there are no images")
	for e := range p.all(image, imperceptible|svg) {
		alt, has := e.Lookup("alt")
		t.expect(e.Tag == "img" && has && alt == "" || e.role == "none" || p.nameOf(e) != "", e, "an image with no alt")
	}
}

func iconButtons(p *page, t *tally) {
	t.skip("no button is only an icon")
	for _, e := range p.buttons {
		if len(e.inside) > 0 && !hasWords(e.text()) {
			t.expect(hasWords(e.name), e, "a button that shows only an icon and has no label")
		}
	}
}

func svgNames(p *page, t *tally) {
	t.skip("there is no <svg> that is not decoration")
	for e := range p.all(svg|hasRole, imperceptible) {
		isGraphic := e.at(svg) && (e.is&image != 0 || e.role == "graphics-document" || e.role == "graphics-symbol")
		if isGraphic || e.is&svg != 0 && e.role == "" && e.within&(svg|image) == 0 && e.holds&hasRole == 0 {
			t.expect(p.nameOf(e) != "", e, "an <svg> with no name")
		}
	}
}

func widgetRoles(p *page, t *tally) {
	t.skip("no custom widget was found")
	for e := range p.all(hasRole|likeWidget|clickable, imperceptible) {
		switch {
		case e.is&hasRole != 0:
			t.expect(firstValidRole(e.Attr("role")) != "", e, "a role that does not exist")
		case isFakeControl(e), isGeneric(e) && e.is&likeWidget != 0 && (e.holds|e.within)&(hasRole|field|button|details|likeWidget) == 0 && len(e.inside) > 0:
			t.fail(e, "a custom widget with no role")
		}
	}
}

func expandedState(p *page, t *tally) {
	if t.skip("nothing expandable was found"); p.shows&details != 0 {
		t.pass()
	}
	for e := range p.all(expandable|toggler, imperceptible) {
		switch state := e.Attr("aria-expanded"); {
		case e.is&expandable != 0:
			t.expect(state == "true" || state == "false", e, "aria-expanded is neither true nor false")
		case e.is&(button|link|bareAnchor|clickable) != 0 && e.is&stateful == 0 && e.within&(expandable|details) == 0 && !e.Has("popovertarget") && opensSomething(e):
			t.fail(e, "a control that opens something and has no aria-expanded")
		}
	}
}

// opensSomething tells "menu-toggle" from "theme-toggle".
func opensSomething(e *element) bool {
	if e.Has("aria-haspopup") || e.Has("aria-controls") || e.Has("data-toggle") || e.Has("data-bs-toggle") {
		return true
	}
	return containsAny(strings.ToLower(e.Attr("class")+" "+e.Attr("id")), "menu", "nav", "dropdown", "accordion", "burger")
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}

func tabRoles(p *page, t *tally) {
	t.skip("no tabs were found")
	var firstTab *element
	hasPanel := false
	for e := range p.all(hasRole, 0) {
		if hasPanel = hasPanel || e.role == "tabpanel"; e.role == "tab" && !e.at(hidden) {
			owner := e.closest(hasRole)
			for owner != nil && owner.role == "none" {
				owner = owner.closest(hasRole)
			}
			t.expect(owner != nil && owner.role == "tablist", e, "a tab outside a tablist")
			if firstTab == nil {
				firstTab = e
			}
		}
	}
	if firstTab != nil {
		t.require(hasPanel, firstTab, "tabs with no tabpanel")
	}
	for e := range p.all(likeTabs, hidden) {
		// Links to other pages are navigation, however they are styled.
		switchesPanels := e.Has("data-toggle") || e.Has("data-bs-toggle") || e.holds&(button|clickable|bareAnchor) != 0 && e.holds&link == 0
		if switchesPanels && (e.is|e.holds)&hasRole == 0 && e.within&likeTabs == 0 {
			t.fail(e, "tabs with no roles")
		}
	}
}

// awaits says what to make of a page that shows no example of something that only scripts produce.
func awaits(p *page, t *tally, what string) {
	if p.runsScripts() {
		t.note(unseen, "no "+what+" was on show")
	} else {
		t.skip("no script runs, so there is no " + what)
	}
}

func loadingState(p *page, t *tally) {
	if awaits(p, t, "loading state"); p.holds&busy != 0 {
		t.pass()
	}
	for e := range p.all(likeLoader, hidden) {
		if e.within&likeLoader == 0 && e.is&image == 0 && p.runsScripts() {
			t.expect(e.at(busy), e, "a loading indicator with no aria-busy")
		}
	}
}

func liveUpdates(p *page, t *tally) {
	if awaits(p, t, "dynamic update"); p.holds&live != 0 {
		t.pass()
	}
	for e := range p.all(likeStatus, 0) {
		if e.within&likeStatus == 0 && p.runsScripts() {
			t.expect(e.at(live) || e.holds&live != 0, e, "a message area that is not a live region")
		}
	}
}

// isErrorMessage leaves out a wrapper that is merely styled for an error, and a link to a page about errors.
func isErrorMessage(e *element) bool {
	return (e.is|e.holds)&(field|button|heading|form) == 0 && e.holds&likeError == 0 && !e.at(link|nav|verbatim) && e.Tag != "body" && e.Tag != "html"
}

func errorAlerts(p *page, t *tally) {
	if t.skip("there are no forms or error messages"); p.hasForm() {
		t.note(unseen, "no error message was on show")
	}
	if p.holds&alert != 0 {
		t.pass()
	}
	for e := range p.all(likeError, hidden) {
		if isErrorMessage(e) && e.text() != "" {
			t.expect(e.at(alert) || e.holds&alert != 0, e, `an error message without role="alert"`)
		}
	}
}

// nativeTags lists the elements that have a role without being told.
func nativeTags(role string) string {
	switch role {
	case "button", "main", "article", "table", "form":
		return role
	case "link":
		return "a"
	case "navigation":
		return "nav"
	case "banner":
		return "header"
	case "contentinfo":
		return "footer"
	case "complementary":
		return "aside"
	case "heading":
		return "h1 h2 h3 h4 h5 h6"
	case "list":
		return "ul ol"
	case "listitem":
		return "li"
	case "checkbox", "radio":
		return "input"
	}
	return ""
}

func needlessRoles(p *page, t *tally) {
	t.pass()
	for e := range p.all(hasRole, hidden) {
		switch tags := nativeTags(e.role); {
		case tags == "", e.role == "list" && e.is&list != 0: // Safari drops the role of an unstyled list
		case hasToken(tags, e.Tag) && (e.Tag != "input" || inputType(e) == e.role):
			t.fail(e, "a role that the element already has")
		case isGeneric(e):
			t.fail(e, "a role that a native element would give")
		}
	}
}

func hiddenControls(p *page, t *tally) {
	if t.skip("nothing is interactive"); p.shows&(interactive|ariaHidden) != 0 {
		t.pass()
	}
	for e := range p.all(focusable, hidden) {
		if e.at(ariaHidden) {
			t.fail(e, "a control that takes focus but is hidden from assistive technology")
		}
	}
}
