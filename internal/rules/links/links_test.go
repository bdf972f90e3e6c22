package links_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pullgate/internal/pr"
	"pullgate/internal/rules/links"
)

const issues = "https://github.com/acme/shop/issues/"

func shop() pr.Repo { return pr.Repo{Host: "github.com", Owner: "acme", Name: "shop"} }

func show(refs []pr.IssueRef) string {
	var names []string
	for _, ref := range refs {
		names = append(names, ref.From(shop()))
	}
	return strings.Join(names, " ")
}

// As in github.com/octoguide/bot/issues/639.
func TestAStackedPullRequestLinksThroughItsBody(t *testing.T) {
	for keyword := range strings.FieldsSeq("close Closes CLOSED fix Fixes fixed resolve resolves Resolved") {
		for _, form := range []string{
			"%s #3", "Builds on the first part.\r\n\r\n%s: #3.", "**%s** #3", "**%s:** **#3**", "- [x] (%s Acme/Shop#3)", "%s GH-3", "%s <!-- number --> #3",
			"%s " + issues + "3.", "(%s " + issues + "3#issuecomment-1)", "%s <" + issues + "3>", "%s [the crash](" + issues + "3)",
			"%s [#4](" + issues + "3)", "[%s #3](" + issues + "3)", `<p>%s <a href="` + issues + `3">#3</a></p>`, "| Issue | %s #3 |",
		} {
			body := fmt.Sprintf(form, keyword)
			if found := links.Parse(body, links.Home{Repo: shop()}); show(found.Closing) != "#3" || len(found.Bare)+len(found.IssueURLs) > 0 {
				t.Errorf("%q: got %+v", body, found)
			}
		}
	}
}

func TestParse(t *testing.T) {
	for body, want := range map[string]string{
		"This should fix 3 bugs.":                  "||[]",
		"prefixes #3, hot_fix #4, préfixes #5":     "||[3 4 5]",
		"Fixes #3, #4 and fixes #3; see #3 and #4": "#3||[4]",
		"Fixes\n#3":    "||[3]",
		"Fixes `a` #3": "||[3]",
		"Fixes #3a, fixes#3, fixes #0, fixes #99999999999":     "||[]",
		"`Fixes #3` <!-- Fixes #4 -->\n```\nFixes #5\n```":     "||[]",
		"Fixes acme/docs#3, fixes ACME/docs#3, #3, acme/web#4": "acme/docs#3||[3]",
		"See " + issues + "3 and " + issues + "3/":             "|#3|[]",
		"Fixes https://github.com/acme/shop/pull/3":            "||[]",
		"Fixes https://example.com/acme/shop/issues/3":         "||[]",
		"Fixes https://example.com/a/b#3":                      "||[]",
		"Fixes [#3](https://example.com) ![](" + issues + "4)": "||[]",
		"Fixes [it][ref]\n\n[ref]: " + issues + "31":           "#31||[]",
	} {
		found := links.Parse(body, links.Home{Repo: shop()})
		if got := fmt.Sprintf("%s|%s|%v", show(found.Closing), show(found.IssueURLs), found.Bare); got != want {
			t.Errorf("%q: got %s, want %s", body, got, want)
		}
	}
}

func TestURLs(t *testing.T) {
	body := "(https://a.example/t/a_b_(c)), [b](https://b.example) www.c.example. <https://b.example> [d](/d) `https://e.example`"
	want := []string{"https://a.example/t/a_b_(c)", "https://b.example", "https://www.c.example"}
	if got := links.Parse(body, links.Home{Repo: shop()}).URLs; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAnEnterpriseHost(t *testing.T) {
	home := pr.Repo{Host: "git.example", Owner: "acme", Name: "shop"}
	got := links.Parse("Fixes https://git.example/acme/shop/issues/3, fixes "+issues+"3", links.Home{Repo: home}).Closing
	if !slices.Equal(got, []pr.IssueRef{{Repo: home, Number: 3}, {Repo: shop(), Number: 3}}) {
		t.Errorf("got %v", got)
	}
}

func TestLabelled(t *testing.T) {
	body := "Fixes #1\n**Review Thread**: #3\nreview thread " + issues + "4\nPreview thread: #5\n`Review Thread: #6`"
	for label, want := range map[string]string{"Review Thread": "#3 #4", "Review Thread:": "#3 #4", "": ""} {
		if got := show(links.Labelled(body, links.Home{Repo: shop()}, label)); got != want {
			t.Errorf("%q: got %q, want %q", label, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("Fixes #3, closes a/b#4 and [GH-5](" + issues + "5) <!-- #6 --> `#7`")
	f.Add("> - <a href='" + issues + "1'>fix #1</a> (www.a.example/(b))")
	f.Fuzz(func(t *testing.T, body string) {
		found := links.Parse(body, links.Home{Repo: shop()})
		all := slices.Concat(found.Closing, found.IssueURLs)
		for index, issue := range all {
			if issue.Number < 1 || slices.ContainsFunc(all[:index], issue.Is) {
				t.Errorf("%v is invalid or repeated", issue)
			}
		}
		fence := strings.Repeat("`", strings.Count(body, "`")+3)
		if hidden := links.Parse(fence+"\n"+body+"\n"+fence, links.Home{Repo: shop()}); len(hidden.Closing)+len(hidden.Bare)+len(hidden.URLs) > 0 {
			t.Errorf("found %+v in code", hidden)
		}
	})
}

func BenchmarkHostileBodies(b *testing.B) {
	for _, unit := range []string{"fix #%d ", "a-GH-%d-", "a-%d/", "https://a.example/%d) "} {
		var body strings.Builder
		for number := 1; body.Len() < 65_000; number++ {
			fmt.Fprintf(&body, unit, number)
		}
		b.Run(unit, func(b *testing.B) {
			for b.Loop() {
				links.Parse(body.String(), links.Home{Repo: shop()})
			}
		})
	}
}

func TestGiteaIssuesAreFoundUnderBothOfItsAddresses(t *testing.T) {
	pull := &pr.Snapshot{
		Repo: pr.Repo{Host: "10.0.0.5:3000", Owner: "acme", Name: "shop"}, URL: "https://example.org/git/acme/shop/pulls/7",
		Dialect: pr.Dialect{Name: pr.Gitea, URL: "http://10.0.0.5:3000"},
		Body: "Fixes https://example.org/git/acme/shop/issues/1, fixes http://10.0.0.5:3000/acme/shop/issues/2#issuecomment-4, fixes #3.\n" +
			"Fixes https://example.org/acme/shop/issues/4, fixes https://github.com/acme/shop/issues/5, fixes GH-6.",
	}
	want := []pr.IssueRef{{Repo: pull.Repo, Number: 1}, {Repo: pull.Repo, Number: 2}, {Repo: pull.Repo, Number: 3}}
	if got := links.In(pull).Closing; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
