package browser_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/journeyproof/journeyproof/internal/browser"
)

const outlined = `<title>Cart</title>
<nav aria-label=Site><a href=/cart>Cart</a> <a href=/a>More</a></nav>
<main><h1>Your <b>cart</b></h1><p>Two <i>items</i>, <a href=/a>More</a> inside.<p hidden>never shown
<table><tr><th>Product<th>Price<th>
<tr><td>Item 1<td>40.00<td><button>Remove</button>
<tr><td>Item 10<td>40.00<td><button>Remove</button></table>
<div><button>Twin</button><button>Twin</button><button></button></div>
<label>Password <input type=password value=hunter2-hunter2></label>
<label>Email <input required value=a@example.com></label>
<label><input type=checkbox checked style="display:none"> Gift wrap</label>
<select aria-label=Delivery><option>Standard<option selected>Express</select>
<output aria-label=Total>80.00</output> <button disabled>Pay</button>
<details><summary>Terms</summary>small print</details>
<x-card><template shadowrootmode=closed><button>Shadow</button></template></x-card>
<x-card><template shadowrootmode=open><button>Shadow</button></template></x-card>
<iframe title=Payment srcdoc="<button>Pay</button><button>Only here</button>"></iframe>
<iframe hidden srcdoc="<button>In a hidden frame</button>"></iframe></main>`

func outlineOf(tb testing.TB, html string) (*browser.Page, browser.Outline) {
	tb.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html>", html) }))
	tb.Cleanup(server.Close)
	binary, err := browser.Find("", false)
	if err != nil {
		tb.Fatal(err)
	}
	b, err := browser.Launch(context.WithoutCancel(tb.Context()), browser.Config{Binary: binary})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(b.Close)
	c, err := b.NewContext(tb.Context(), browser.Options{BaseURL: server.URL})
	if err == nil {
		err = c.Page().Open(tb.Context(), server.URL)
	}
	if err != nil {
		tb.Fatal(err)
	}
	outline, err := c.Page().Outline(tb.Context())
	if err != nil {
		tb.Fatal(err)
	}
	return c.Page(), outline
}

func TestOutlineListsWhatShowsAndEveryLocatorIsUnique(t *testing.T) {
	page, outline := outlineOf(t, outlined)
	text := outline.String()
	for _, want := range []string{
		`heading "Your cart"`, `text "Two items,"`, `text "Item 10 | 40.00"`, `link "Cart" -> /cart`,
		`link "More" within navigation "Site"`, `button "Remove" within row "Item 1"`, `button "Remove" within row "Item 10"`,
		`textbox "Password" [secret, filled]`, `textbox "Email" value="a@example.com" [required]`, `checkbox "Gift wrap" [checked]`,
		`combobox "Delivery" value="Express" options=["Standard" "Express"]`, `status "Total" value="80.00"`,
		`button "Terms" [collapsed]`, `iframe "Payment"`, "button \"Only here\"\n",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("missing %s", want)
		}
	}
	for _, unwanted := range []string{"hunter2", "never shown", "small print", "hidden frame"} {
		if strings.Contains(text, unwanted) {
			t.Errorf("shows %s", unwanted)
		}
	}
	if strings.Count(text, `button "Shadow"`) != 2 {
		t.Error("a shadow root is missing")
	}
	for _, entry := range outline.Entries {
		if !entry.Control {
			continue
		}
		if seen, err := page.Look(t.Context(), entry.Locator()); err != nil || seen.Count != 1 {
			t.Errorf("%s matches %d elements: %v", entry.Phrase(), seen.Count, err)
		}
	}
	t.Log(text)
}

func TestOutlineOfAModalDialogLeavesOutThePageBehind(t *testing.T) {
	_, outline := outlineOf(t, `<button>OK</button><dialog aria-label=Sure><p>Pay 40.00?</p><button>OK</button></dialog>
		<script>document.querySelector('dialog').showModal()</script>`)
	if want := "dialog \"Sure\"\n  text \"Pay 40.00?\"\n  button \"OK\"\n"; outline.String() != want {
		t.Errorf("got\n%swant\n%s", outline, want)
	}
}

func BenchmarkOutlineOfATable(b *testing.B) {
	for _, rows := range []int{20, 2000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			html := "<table>"
			for i := range rows {
				html += fmt.Sprintf("<tr><td>Product %d<td>40.00<td><button>Remove</button>", i)
			}
			page, _ := outlineOf(b, html)
			for b.Loop() {
				if _, err := page.Outline(b.Context()); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
