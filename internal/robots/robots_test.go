package robots

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func allows(t *testing.T, file *File, agent, path string) bool {
	t.Helper()
	target, err := url.Parse("http://site.test" + path)
	if err != nil {
		t.Fatal(err)
	}
	return file.Allows(agent, target)
}

func TestAllows(t *testing.T) {
	const all = "User-agent: *\n"
	for _, c := range []struct {
		file, path string
		want       bool
	}{
		{"", "/", true},
		{all + "Disallow: /", "", false},
		{all + "Disallow: /", "/robots.txt", true},
		{all + "Disallow:", "/", true},
		{"Disallow: /", "/", true},
		{all + "Disallow: /a\nAllow: /a", "/a", true},
		{all + "Allow: /a\nDisallow: /ab", "/abc", false},
		{all + "Disallow: /\nAllow: /$", "/", true},
		{all + "Disallow: /*?", "/a?b", false},
		{all + "Disallow: /\nUser-agent: OurBot/2\nDisallow: /x", "/", true},
		{"User-agent: ourbot\nCrawl-delay: 3\n\nUser-agent: other\nDisallow: /", "/", false},
		{"User-agent: ourbot\nAllow: /a\nUser-agent: ourbot\nDisallow: /", "/b", false},
		{"User-agent: our\nUser-agent: ourbot2\nDisallow: /", "/", true},
		{"\ufeffUSER-AGENT :\t* # all\r<<nonsense>>\rdisallow:/ # none", "/", false},
		{all + "Disallow: /%7Eme", "/~me", false},
		{all + "Disallow: /é", "/%c3%a9", false},
		{all + "Disallow: /a%2Fb", "/a/b", true},
		{all + "Disallow: /a%2A", "/a*", false},
		{all + "Disallow: /a%2A", "/ab", true},
		{all + "Disallow: /a$b", "/a$b", false},
	} {
		if got := allows(t, Parse([]byte(c.file)), "OurBot", c.path); got != c.want {
			t.Errorf("%q for %q: got %v", c.file, c.path, got)
		}
	}
}

func TestStatuses(t *testing.T) {
	for status, want := range map[int]bool{200: true, 404: true, 403: true, 500: false, 302: false, 0: false} {
		if got := allows(t, FromResponse(status, nil), "a", "/"); got != want {
			t.Errorf("status %d: got %v", status, got)
		}
	}
}

func TestARuleCutByTheLimitIsDropped(t *testing.T) {
	head, tail := "Sitemap: http://site.test/s.xml\nUser-agent: *\n", "\nDisallow: /a\nDisallow: /"
	file := Parse([]byte(head + strings.Repeat("#", MaxBytes-len(head)-len(tail)) + tail + "private\n"))
	if !allows(t, file, "a", "/") || allows(t, file, "a", "/a") || !slices.Equal(file.Sitemaps, []string{"http://site.test/s.xml"}) {
		t.Errorf("%+v", file)
	}
}

func TestMatchingAgreesWithRegexp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.StringMatching(`/[ab*]{0,6}\$?`).Draw(t, "pattern")
		path := rapid.StringMatching(`/[ab]{0,8}`).Draw(t, "path")
		if want := regexp.MustCompile("^" + strings.ReplaceAll(pattern, "*", ".*")).MatchString(path); matches(pattern, path) != want {
			t.Fatalf("want %v", want)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("User-agent: *\nDisallow: /a*%2$\n", "/a%")
	f.Fuzz(func(t *testing.T, body, path string) {
		target := &url.URL{Path: path}
		if len(body) < MaxBytes/2 && Parse([]byte(body)).Allows("a", target) != Parse([]byte(strings.ReplaceAll(body, "\n", "\r\n"))).Allows("a", target) {
			t.Error("line endings changed the answer")
		}
	})
}
