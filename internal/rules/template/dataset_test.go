package template_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pullgate/internal/fake/contract"
	"pullgate/internal/rules/template"
)

// variants returns a body with its boxes ticked or not, its comments kept or
// deleted, and either line ending.
func variants(body string) []string {
	bodies := []string{body}
	for _, edit := range []func(string) string{
		strings.NewReplacer("[ ]", "[x]").Replace,
		func(text string) string { return regexp.MustCompile(`(?s)<!--.*?-->`).ReplaceAllString(text, "") },
		strings.NewReplacer("\n", "\r\n").Replace,
	} {
		for _, body := range bodies {
			bodies = append(bodies, edit(body))
		}
	}
	return bodies
}

func TestRealTemplates(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(contract.Path(t, "data/pr-templates"), "*.md"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no templates: %v", err)
	}
	heading, blank := regexp.MustCompile(`(?m)^#+ .*$`), regexp.MustCompile(`(?im)#(x+|\.\.\.|$)`)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			text := strings.ReplaceAll(string(data), "\r\n", "\n")
			filled := heading.ReplaceAllString(text, "$0\n"+said)
			if filled == text {
				filled += "\n\n" + said
			}
			for body, passes := range map[string]bool{filled: true, text: false, blank.ReplaceAllString(text, "#3") + "\n\nFixes #3": false} {
				for _, variant := range variants(body) {
					expect(t, variant, string(data), passes)
				}
			}
		})
	}
}

func expect(t *testing.T, body, form string, passes bool) {
	t.Helper()
	if template.HasContent(body, []string{form}) != passes {
		t.Fatalf("HasContent is not %t for\n%s", passes, body)
	}
	for _, exact := range []bool{true, false} {
		if got := template.Compare(body, []string{form}, exact); got.Missing != nil || got.Empty == passes {
			t.Fatalf("exact %t: got %+v for\n%s", exact, got, body)
		}
	}
}
