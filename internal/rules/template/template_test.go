package template_test

import (
	"slices"
	"strings"
	"testing"

	"pullgate/internal/rules/template"
)

const (
	summary   = "## Summary\n\n<!-- What changes? -->\n\n"
	said      = "Empty carts no longer crash.\n\n"
	steps     = "## How to test\n\n"
	related   = "## Related issues\n\nThis work fixes #\n\n"
	kinds     = "## Kind\n\nDelete what does not apply.\n\n- [ ] Bug\n- [ ] Feature\n\n"
	checklist = "## Checklist\n\n- [ ] The [title](https://example.com) is clear. <!--\n   **Really.**\n-->\n- [ ] Tests are included.\n"
	form      = summary + steps + related + kinds + checklist
)

func TestHasContent(t *testing.T) {
	for body, want := range map[string]bool{
		"":                                     false,
		"<!-- Describe it. -->":                false,
		"## Why\n\n**What:**\n\n---\n...\nN/A": false,
		"Fixes #3\nSee also acme/web#4, https://example.com":   false,
		"Forum topic: https://example.com/t/1":                 false,
		form:                                                   false,
		strings.ReplaceAll(form, "[ ]", "[x ]"):                false,
		strings.Replace(form, "fixes #", "fixes #3", 1):        false,
		strings.Replace(form, "included.", "included. N/A", 1): false,
		said:                            true,
		"Fixes #3 by guarding the sum.": true,
		"Guards the sum.\n---":          true,
		"空のカートを修正":                      true,
		"- [x] Guard the sum":           true,
		summary + "![after](after.png)": true,
		summary + "```\ntotal([])\n```": true,
		"<!-- hint -->Guards the sum.":  true,
	} {
		if got := template.HasContent(body, []string{form}); got != want {
			t.Errorf("%q: got %t", body, got)
		}
	}
}

func TestCompare(t *testing.T) {
	filled := summary + said + steps + related + kinds + checklist
	without := func(text string) string { return strings.Replace(filled, text, "", 1) }
	for name, test := range map[string]struct{ body, exact, tolerant string }{
		"filled":             {filled, "", ""},
		"untouched":          {form, "empty", "empty"},
		"another case":       {strings.ToUpper(filled), "", ""},
		"remarks on items":   {strings.Replace(filled, "[ ] Tests are included.", "[✓] ~~Tests are included.~~ Docs only", 1), "", ""},
		"no comments":        {without(" <!--\n   **Really.**\n-->"), "", ""},
		"only later content": {summary + steps + said + related + kinds + checklist, "empty", ""},
		"a subheading":       {strings.Replace(filled, said, "### Cause\n\n"+said, 1), "", ""},
		"optional section":   {without(related), "Related issues", ""},
		"required section":   {without(steps), "How to test", "How to test"},
		"heading in code":    {without(steps) + "```\n## How to test\n```", "How to test", "How to test"},
		"bold heading":       {strings.Replace(filled, "## How to test", "**How to test:** run it", 1), "How to test", ""},
		"options deleted":    {without("- [ ] Bug\n- [ ] Feature\n"), "Bug|Feature", ""},
		"one item deleted":   {without("- [ ] Tests are included.\n"), "Tests are included.", ""},
		"all items deleted":  {without(checklist) + "## Checklist", "The title is clear.|Tests are included.", "The title is clear.|Tests are included."},
		"ignored": {
			said, "Summary|How to test|Related issues|Kind|Bug|Feature|Checklist|The title is clear.|Tests are included.",
			"Summary|How to test|Kind|Checklist",
		},
	} {
		for exact, want := range map[bool]string{true: test.exact, false: test.tolerant} {
			result := template.Compare(test.body, []string{form}, exact)
			if result.Empty {
				result.Missing = append(result.Missing, "empty")
			}
			if got := strings.Join(result.Missing, "|"); got != want {
				t.Errorf("%s, exact %t: got %q, want %q", name, exact, got, want)
			}
		}
	}
}

func TestTheBestFittingTemplateCounts(t *testing.T) {
	templates := []string{form, "<!-- Anything. -->", "## Release\n## Risks\n## Rollback"}
	if got := template.Compare("## Release\nShip it.\n## Risks", templates, true); got.Empty || !slices.Equal(got.Missing, []string{"Rollback"}) {
		t.Errorf("got %+v", got)
	}
	if got := template.Compare(said, nil, true); got.Empty || got.Missing != nil {
		t.Errorf("with no template: got %+v", got)
	}
}

func FuzzAnUntouchedTemplateIsWholeAndEmpty(f *testing.F) {
	f.Add(form)
	f.Add("**Why**\n\n| a | yes/no |\n\n<h2>B</h2>\n\n- [ ] [x] `c` ![d](e)\n\nF\n---")
	f.Fuzz(func(t *testing.T, text string) {
		for _, exact := range []bool{true, false} {
			if got := template.Compare(text, []string{text}, exact); !got.Empty || got.Missing != nil {
				t.Errorf("exact %t: got %+v", exact, got)
			}
		}
	})
}

func TestAccentsMatchHoweverTheyAreEncoded(t *testing.T) {
	if got := template.Compare("## Pr\u00fcfung\nIt was run.", []string{"\ufeff## Pru\u0308fung  \r\n"}, true); got.Empty || got.Missing != nil {
		t.Errorf("got %+v", got)
	}
}
