package webpage

import (
	"fmt"
	"testing"
)

func TestLinks(t *testing.T) {
	page := Parse(`<base href="/shop/"><link rel="Canonical x" href="HTTPS://Shop.Test:443"><a href="a b#x">1</a><a href=" a%20b">2</a>
		<a href="mailto:a@b">3</a><a href="//u:p@other.test/?q">4</a><p>one<b>word</b></p>two<script>no</script>`, "https://shop.test/")
	got := fmt.Sprint(page.Targets(page.Find("a")), page.Related("canonical"), HeaderLinks(`</a>; rel="next", </b>; rel=canonical`, "https://shop.test/", "canonical"), page.Words())
	if want := "[https://shop.test/shop/a%20b https://other.test/?q] [https://shop.test/] [https://shop.test/b]12 34 oneword two"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestMayVisit(t *testing.T) {
	for path, want := range map[string]bool{
		"/": true, "/products/kettle?color=blue": true, "/help/how-to-cancel-an-order": true, "/address": true, "/cancellation-policy": true,
		"/logout": false, "/user/sign_out": false, "/Log-Out.php": false, "/?add-to-cart=3": false, "/cart/add?id=1": false,
		"/x?action=delete": false, "/orders/1/cancel": false, "/delete-account": false, "/x?_wpnonce=1": false, "/terms.PDF": false,
	} {
		if MayVisit("https://shop.test"+path) != want {
			t.Errorf("%s: want %t", path, want)
		}
	}
}
