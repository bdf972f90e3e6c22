package owners_test

import (
	"fmt"
	"strings"
	"testing"

	"pullgate/internal/pr"
	"pullgate/internal/rules/owners"
)

func TestParseOwners(t *testing.T) {
	file, err := owners.ParseOwners("# Teams\r\n* @acme/core\r\n\"web/\" '@acme/web' @acme/design Required # both\r\n\r\nc#/[id].cs @acme/api\r\n*.md @acme/docs\r\nlib @acme/lib")
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]int{"a/b.go": 2, "web/a/b.ts": 3, "web": 2, "old/web/a.ts": 2, "c#/[id].cs": 5, "a.md": 2, "lib": 7, "lib/a": 2} {
		if _, line := file.Match(path); line != want {
			t.Errorf("%s: line %d decided, want %d", path, line, want)
		}
	}
}

func TestParseOwnersNamesTheBadLine(t *testing.T) {
	for line, want := range map[string]string{
		"web/":                "line 2: the pattern needs a team",
		"web/ required":       "line 2: the pattern needs a team",
		"web/ @ada":           `line 2: "@ada" is neither`,
		"web/ @acme/web must": `line 2: "must" is neither`,
	} {
		if _, err := owners.ParseOwners("* @acme/core\n" + line); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v", line, err)
		}
	}
}

func TestAllocate(t *testing.T) {
	file := owners.Parse("/a/ @zoe @Zoe\n/b/ @lin @ada\n/c/ @ADA", pr.Dialect{})
	const want = "[{@ada 2} {@zoe 1} {@lin 1}]"
	if got := fmt.Sprint(file.Allocate([]string{"a/1", "unowned", "b/1", "c/1"})); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
