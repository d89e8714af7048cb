package checklist

import (
	"strings"
	"testing"

	"github.com/journeyproof/journeyproof/internal/robots"
)

const deepURL = "https://shop.test/kettles/blue"

func ld(json string) string {
	return `<script type="application/ld+json">{"@context":"https://schema.org",` + json + `}</script>`
}

func at(url, source string) Site { return Site{Pages: []Page{{URL: url, Source: source}}} }

const script = `<script src="app.js"></script>`

// Each item's first page passes, and each of the others fails.
var examples = map[string][]string{
	"semantic.one-h1":          {`<h1>a</h1><h1 hidden>b</h1>`, `<h2>a</h2>`, `<h1>a</h1><h1>b</h1>`},
	"semantic.heading-order":   {`<h1>a</h1><h2>b</h2><h3>c</h3><h1>d</h1>`, `<h1>a</h1><h3>b</h3>`, `<h1>a</h1><p role=heading aria-level=4>b`},
	"semantic.main":            {`<main>a</main>`, `<div role=main>a</div>`, `<main>a</main><main>b</main>`},
	"semantic.header-footer":   {`<header>a</header><footer>b</footer>`, `<header>a</header>`, `<footer>b</footer>`},
	"semantic.nav":             {`<div class=navbar><nav><a class=nav-item href=/>a</a></nav></div>`, `<div class=mainNav><a href=/>a</a></div>`},
	"semantic.aside":           {`<div class=has-sidebar><aside>a</aside></div>`, `<div id=sidebar>a</div>`},
	"semantic.native-controls": {`<div onclick=delegate()><button>a</button></div>`, `<div onclick=buy()>a</div>`, `<span role=button>a</span>`},
	"semantic.lists":           {`<div class=item-list><ul><li>a</ul></div>`, `<div class=item-list><p>a<p>b<p>c</div>`, `<p>• a<br>• b<br>• c`},
	"semantic.tables": {`<table><thead><tr><th>a<tbody><tr><td>b</table><table><tr><th>Size<td>2</table>`,
		`<table><tr><td>a</table>`, `<table><tr><th>a<th>b<tr><td>c<td>d</table>`, `<div class=price-table><div>a</div><div>b</div><div>c</div></div>`},
	"semantic.article": {`<article class=post>a</article>`, `<div class=blog-post>a</div>`, `<meta property=og:type content=article>`},
	"semantic.time": {`<time datetime=2027-01-31>31 Jan 2027</time> © 2027, since May 1999, version 1.2.30 <code>2027-01-31</code>`,
		`<time>today</time>`, `on 2027-01-31`, `January 31st, 2027`, `31 Jan 2027`, `31/01/2027`},
	"semantic.data":           {`<data value=40>$40</data> for 2`, `<b>$40</b>`, `40,00 €`, `<data>40</data>`},
	"semantic.div-soup":       {`<main><div class=header>a</div></main>`, `<div class=header>a</div><div class=footer>b</div><main></main>`, strings.Repeat("<div>a</div>", 10)},
	"semantic.anchor-buttons": {`<a name=top></a><a class=btn href=/buy>a</a>`, `<a onclick=buy()>a</a>`, `<a class=btn href=#>a</a>`, `<a href="javascript:buy()">a</a>`},

	"aria.button-name":  {`<x-b><template shadowrootmode=open><button><slot></slot></button></template>Buy</x-b><input type=submit>`, `<button><b aria-hidden=true>a</b></button>`},
	"aria.link-name":    {`<a href=/><img alt=Home></a>`, `<a href=/><img alt=""></a>`},
	"aria.input-label":  {`<input aria-label=Search>`, `<input placeholder=Search>`, `<label for=other>a</label><input id=a>`},
	"aria.img-alt":      {`<img alt=""><img alt=Kettle>`, `<img src=a.png>`},
	"aria.icon-buttons": {`<button aria-label=Close>×</button>`, `<button>&times;</button>`, `<button><i class=icon></i></button>`},
	"aria.svg-name":     {`<svg><title>Logo</title></svg><svg aria-hidden=true></svg>`, `<svg><path/></svg>`},
	"aria.widget-roles": {`<div class=modal role=dialog>a</div>`, `<div class=modal>a</div>`, `<div role=dailog>a</div>`, `<li onclick=pick()>a`},
	"aria.expanded": {`<button class=menu-toggle aria-expanded=false>a</button><button class=theme-toggle>b</button>`,
		`<button class=menu-toggle>a</button>`, `<button data-bs-toggle=collapse>a</button>`, `<button aria-expanded=yes>a</button>`},
	"aria.tabs": {`<div class=tabs role=tablist><button role=tab>a</button></div><div role=tabpanel hidden>b</div>`,
		`<div class=tabs><button>a</button></div>`, `<b role=tab>a</b><p role=tabpanel>`, `<p role=tablist><b role=tab>a</b>`},
	"aria.busy":            {script + `<div aria-busy=true><i class=spinner></i></div>`, script + `<i class=spinner></i>`},
	"aria.live":            {script + `<div class=toast role=status></div>`, script + `<div class=toast></div>`},
	"aria.alerts":          {`<a class=nav-errors href=/e>Errors</a><p class=error role=alert>Wrong`, `<p class=form-error>Wrong`},
	"aria.native-first":    {`<ul role=list></ul><form role=search></form>`, `<nav role=navigation></nav>`, `<div role=button>a</div>`},
	"aria.hidden-controls": {`<button aria-hidden=true tabindex=-1>a</button>`, `<p aria-hidden=true><a href=/>a</a>`},

	"data.json-ld":         {ld(`"@type":"Thing"`), `<p>a`},
	"data.context-type":    {ld(`"@type":"Thing"`), ld(`"name":"a"`), `<script type=application/ld+json>{"@type":"Thing"}</script>`},
	"data.required":        {ld(`"@type":"Person","name":"a"`), ld(`"@type":"Person"`)},
	"data.dates":           {ld(`"@type":"Thing","endDate":"2027-01-31"`), ld(`"@type":"Thing","endDate":"31/01/2027"`)},
	"data.breadcrumb-list": {ld(`"@type":"BreadcrumbList"`), ld(`"@type":"Thing"`)},
	"data.search-action":   {ld(`"@type":"WebSite","potentialAction":{"@type":"SearchAction"}`), ld(`"@type":"WebSite"`)},
	"data.valid-json":      {ld(`"@type":"Thing"`), ld(`"@type":"Thing",`), ld(`"@type":"Thing","name":"undefined"`)},

	"forms.label":       {`<label for=a>A</label><input id=a><label>B<select></select></label><input type=hidden>`, `<input aria-label=A>`},
	"forms.descriptive": {`<label>Town<input placeholder=Leeds></label>`, `<input placeholder=Town>`, `<label>Field 1<input></label>`},
	"forms.fieldset": {`<fieldset><legend>Size</legend><input type=radio name=s><input type=radio name=s></fieldset>`,
		`<input type=radio name=s><input type=radio name=s>`, `<fieldset><input></fieldset>`},
	"forms.names":        {`<form><input name=q><input name=address_line1></form>`, `<form><input></form>`, `<input name=field3>`, `<input name=f1>`, `<input name=x8Fk2q9>`},
	"forms.types":        {`<input name=email type=email>`, `<input name="user[email]">`, `<label>Phone number<input></label>`},
	"forms.autocomplete": {`<input type=email autocomplete="work email">`, `<input type=email>`, `<input name=city autocomplete=off>`, `<input autocomplete=town>`},
	"forms.errors": {`<form><div><input aria-invalid=true aria-describedby=e><p id=e class=error>Wrong</div></form>`,
		`<input aria-invalid=true>`, `<form><div><input><p class=error>Wrong</div></form>`},
	"forms.required": {`<label>Name *<input required></label><input>`, `<label>Name *<input></label>`},

	"nav.primary":     {`<nav><a href=/>Home</a></nav>`, `<div><a href=/>Home</a></div>`, `<footer><nav><a href=/>Home</a></nav></footer>`},
	"nav.label":       {`<nav aria-label=Main></nav>`, `<nav></nav>`},
	"nav.current":     {`<nav><a href=blue aria-current=page>Blue</a></nav>`, `<nav><a href=/kettles/blue/>Blue</a></nav>`},
	"nav.breadcrumbs": {`<nav aria-label=Breadcrumb></nav>`, `<nav></nav>`},
	"nav.link-text":   {`<a href=/a aria-label="More about kettles">More</a>`, `<a href=/a>Read more…</a>`, `<a href=/a>→</a>`},
	"nav.skip-link":   {`<a href=#main>Skip</a><main id=main>`, `<a href=/>Home</a><a href=#main>Skip</a><main id=main>`, `<a href=#main>Skip</a>`},

	"automation.controls":   {`<button data-testid=buy>a</button><a href=/>b</a>`, `<button>a</button>`, `<nav><a href=/>b</a></nav>`},
	"automation.containers": {`<main data-testid=product></main>`, `<main></main>`},
	"automation.kebab-case": {`<b data-testid=cart-row-2>`, `<b data-testid=cartRow>`, `<b data-testid=btn-1>`},
	"automation.entities":   {`<article data-entity-type=product data-entity-id=7>`, `<b data-entity-id=7>`, `<article>`},
	"automation.state":      {`<button aria-pressed=true data-state=on>`, `<button aria-expanded=true>`, `<button class=is-active>`},
	"automation.consistent": {`<b data-testid=a-b><b data-testid=cart>`, `<b data-testid=a-b><b data-testid=a_c>`, `<b data-testid=a-b><b data-cy=a-c>`},

	"css.meaningful": {`<b class="card css-1x2y3z"><b class=productCardTitle><b class=col-md-12><b class=h1><b class=text-2xl>`,
		`<b class=css-1q2w3e>`, `<b class="sc-bdVaJa kXyZqP">`, `<b class=Button_root__3xK9a>`},
	"css.consistent": {`<b class="card card__title card--wide nav-bar">`, `<b class="card-title navBar side_bar">`},
	"css.nth-child": {`<li>Kettle<button>Add</button><li>Mug<button>Add</button><script>css = "a:nth-child(2){}"</script>`,
		`<button>Add</button><button>Add</button>`, `<script>document.querySelector("li:nth-child(2)").click()</script>`},

	"api.canonical":    {`<link rel=canonical href=/a>`, `<link rel=canonical>`, `<link rel=canonical href=/a><link rel=canonical href=/b>`},
	"api.pagination":   {`<link rel=next href=?page=2><a href=?page=2>2</a>`, `<a href=?page=2>2</a>`},
	"api.alternate":    {`<link rel=alternate type=application/json href=a.json>`, `<link rel="alternate stylesheet" href=a.css>`},
	"api.url-patterns": {`<a href=/a>a</a><a href=/b/>b</a>`, `<a href=/a>a</a><a href=/A/>a</a>`, `<a href="/a;jsessionid=1">a</a>`},

	"meta.charset":     {`<meta charset=UTF-8>`, `<meta charset=latin1>`, `<p>a`},
	"meta.description": {`<meta name=description content=a>`, `<meta name=description content=" ">`},
	"meta.viewport":    {`<meta name=viewport content="width=device-width">`, `<p>a`},
	"meta.og-text":     {`<meta property=og:title content=a><meta property=og:description content=b>`, `<meta property=og:title content=a>`},
	"meta.og-rest":     {`<meta property=og:image content=a><meta property=og:url content=b><meta property=og:type content=c>`, `<meta property=og:url content=b>`},
	"meta.lang":        {`<html lang=en-GB>`, `<html>`, `<html lang=english>`},
}

func sitesFor(id string) (sites []Site) {
	for _, source := range examples[id] {
		if id == "data.search-action" {
			sites = append(sites, at("https://shop.test/en/", source))
		} else {
			sites = append(sites, at(deepURL, source))
		}
	}
	pages := at(deepURL, "").Pages
	switch id {
	case "nav.sitemap":
		return []Site{{Pages: pages, Sitemap: Fact{State: Pass}}, {Pages: pages, Sitemap: Fact{State: Fail}}}
	case "api.docs":
		return []Site{{Pages: pages, APIDocs: Fact{State: Pass}}, {Pages: pages, APIDocs: Fact{State: Fail}}}
	case "meta.robots":
		return []Site{
			{Pages: pages, Robots: robots.Parse([]byte("User-agent: *\nDisallow: /cart"))},
			{Pages: pages, Robots: robots.Parse([]byte("User-agent: *\nDisallow: /kettles"))},
		}
	}
	return sites
}

func TestEveryItemPassesAndFails(t *testing.T) {
	for _, c := range categories {
		for _, r := range c.rules {
			id := c.id + "." + r.id
			sites := sitesFor(id)
			if len(sites) < 2 {
				t.Errorf("%s needs a passing and a failing example", id)
			}
			for i, site := range sites {
				item := Check(site).Item(id)
				if i == 0 && item.State != Pass || i > 0 && (item.State != Fail || item.Fix == "" || item.Reason == "" || len(item.Offenders) == 0 || item.Lost <= 0) {
					t.Errorf("%s, example %d, %s: %+v", id, i, site.Pages[0].Source, item)
				}
			}
		}
	}
}
