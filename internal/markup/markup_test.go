package markup

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"pgregory.net/rapid"
)

// supplied are the elements that a full parser adds by itself.
var supplied = []string{"html", "head", "body", "tbody"}

// outline lists each node under its ancestors.
func outline(source string) (lines []string) {
	var d Document
	d.Parse(source)
	paths := map[int32]string{}
	for i, node := range d.Nodes {
		path := paths[node.Parent]
		if node.Tag == "" {
			lines = append(lines, path+strings.TrimSpace(node.Text()))
		} else if !slices.Contains(supplied, node.Tag) {
			path += node.Tag + "/"
			line := path
			for _, attr := range node.Attrs {
				line += fmt.Sprintf(" %s=%q", attr.Name, attr.Value())
			}
			lines = append(lines, line)
		}
		paths[int32(i)] = path
	}
	return lines
}

func fullOutline(node *html.Node, path string) (lines []string) {
	if text := strings.TrimSpace(node.Data); node.Type == html.TextNode && text != "" {
		return []string{path + text}
	}
	if node.Type == html.ElementNode && !slices.Contains(supplied, node.Data) {
		path += strings.ToLower(node.Data) + "/"
		line := path
		for _, attr := range node.Attr {
			line += fmt.Sprintf(" %s=%q", strings.ToLower(attr.Key), attr.Val)
		}
		lines = append(lines, line)
	}
	for child := range node.ChildNodes() {
		lines = append(lines, fullOutline(child, path)...)
	}
	return lines
}

func agrees(source string) error {
	root, err := html.Parse(strings.NewReader("<!doctype html>" + source))
	if err != nil {
		return err
	}
	if got, want := outline(source), fullOutline(root, ""); !slices.Equal(got, want) {
		return fmt.Errorf("%s\n got %q\nwant %q", source, got, want)
	}
	return nil
}

func TestAgreesWithAFullParser(t *testing.T) {
	for _, source := range []string{
		`<DIV Class=a ID='b' hidden data-x = "c>d"/>x</Div>y`,
		`<a href=/a/?b=1&copy=2 title="&lt;&#65;">1 < 2 &amp; 3</a>`,
		`<ul><li>a<li>b<ul><li>c</ul><li><p>d<li>e</ul><dl><dt>a<dd>b<dt>c</dl>`,
		`<p>a<p>b<div>c</div><h1>d</h2>e<h2>f<h3>g`,
		`<table><caption>c<thead><tr><th>a<th>b<tbody><tr><td><table><tr><td>x</table><td></div>y<tr><td>z</table>w`,
		`<select><optgroup><option>a<option>b<optgroup><option>c</select><input>`,
		`<script>if (a<b) x("<div></scripts>")</SCRIPT ><title><b></title><textarea><i></textarea><noscript><img></noscript>`,
		`<script><!-- w("<script>a</script>") --></script><p>b</p><script><!-- a --> <script> </script><p>c`,
		`<!-- <a> -- > --><p>a</p><!--><br><!-- x --!><?php x ?><!doctype x></ ><hr>`,
		`<svg viewBox="0 0 1 1"><title>t</title><path/><g><circle/></g></svg><svg/><p>a`,
		`<a href=1>a<a href=2>b</a><button>c<button>d</button><form><form><input></form>`,
		`<span><div></span>a</div></span><img src="cut`,
	} {
		if err := agrees(source); err != nil {
			t.Error(err)
		}
	}
}

func TestAgreesOnGeneratedPages(t *testing.T) {
	var element func(t *rapid.T, depth int) string
	element = func(t *rapid.T, depth int) string {
		shape := rapid.SampledFrom([]string{
			"<div%s>%s</div>", "<SPAN%s>%s</span>", "<ul%s><li>a<li>%s</ul>", "<section%s><p>a &amp; b<div>%s</div></section>",
			"<table%s><tr><td>a<td>%s</table>", "<my-card%s><!-- <b> -->%s</my-card >", "<img%s>%s", "<script%s>a<b</script>%s",
		}).Draw(t, "shape")
		attrs := rapid.SampledFrom([]string{"", " a", ` a="1>" B='"'`, "\na = b/", ` a="1"b`}).Draw(t, "attrs")
		inside := ""
		for range rapid.IntRange(0, depth).Draw(t, "children") {
			inside += element(t, depth-1)
		}
		return fmt.Sprintf(shape, attrs, inside)
	}
	rapid.Check(t, func(t *rapid.T) {
		if err := agrees(element(t, 3)); err != nil {
			t.Fatal(err)
		}
	})
}

func TestOnlyShadowTemplatesKeepTheirContent(t *testing.T) {
	got := outline(`<template><div><a></template><template shadowrootmode=open><b></b></template>`)
	if want := []string{"template/", `template/ shadowrootmode="open"`, "template/b/"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`<p a="b">c<template><svg><a/></template><script><!--<script></script><!--`)
	f.Add(strings.Repeat("<i>", 2*maxDepth))
	f.Fuzz(func(t *testing.T, source string) {
		var d Document
		d.Parse(source)
		for i, node := range d.Nodes {
			inParent := node.Parent < 0 || int(node.Parent) < i && node.End <= d.Nodes[node.Parent].End
			if !inParent || int(node.End) <= i || int(node.End) > len(d.Nodes) || !strings.HasPrefix(source[node.Offset:], node.Raw) {
				t.Fatalf("node %d is out of place: %+v", i, node)
			}
		}
	})
}
