package links

import (
	"fmt"
	"strings"
	"testing"

	"pullgate/internal/pr"
)

func TestDependsOn(t *testing.T) {
	pull := &pr.Snapshot{Repo: pr.Repo{Host: pr.DefaultHost, Owner: "acme", Name: "shop"}, Number: 7}
	for _, test := range [][2]string{
		{"Depends on #3.", "#3"},
		{"**DEPENDS ON:** #3, #4 (the schema) and acme/api#5. See #6", "#3 #4 acme/api#5"},
		{"This depends on PR #3, which fixes #4", "#3"},
		{"Depends-On: https://github.com/acme/api/pull/5/files", "acme/api#5"},
		{"Blocked by [PR #3](https://github.com/acme/shop/pull/3), #4", "#3 #4"},
		{"[Depends on #3](https://github.com/acme/shop/pull/3)", "#3"},
		{"## Depends on\r\n- [ ] #3\r\n- The schema, #4\r\n\r\nRelated:\r\n- #5", "#3 #4"},
		{"Depends on:\n#3\n#4", "#3 #4"},
		{"Depends on #3\nFixes #4", "#3"},
		{"Depends on #3 and on #3 and #7", "#3"},
		{"No longer depends on #3, and isn't blocked by #4", ""},
		{"~~Depends on #3~~", ""},
		{"<!-- Depends on #3 -->\n`Depends on #4`\n\n> Depends on #5", ""},
		{"The total depends on the rate, see #3", ""},
		{"Depends on https://example.com/acme/shop/pull/3", ""},
	} {
		pull.Body = test[0]
		refs, err := DependsOn(pull)
		var names []string
		for _, ref := range refs {
			names = append(names, ref.From(pull.Repo))
		}
		if got := strings.Join(names, " "); got != test[1] || err != nil {
			t.Errorf("%q: got %q and %v, want %q", test[0], got, err, test[1])
		}
	}
	pull.Body = "Depends on"
	for number := range 60 {
		pull.Body += fmt.Sprint(" #", 100+number)
	}
	if refs, err := DependsOn(pull); len(refs) != maxLinked || err == nil {
		t.Errorf("of 60, got %d and %v", len(refs), err)
	}
}
