package owners_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"pullgate/internal/fake/contract"
	"pullgate/internal/pr"
	"pullgate/internal/rules/owners"
)

func TestMatch(t *testing.T) {
	file := owners.Parse(strings.Join([]string{
		1:  "# A comment, then the fallback.",
		2:  "* @acme/core",
		3:  "*.js\t@ada  lin@example.com # not @this",
		4:  "  /docs/* @acme/docs  ",
		5:  "/apps/legacy",
		6:  "app/[id]/ @acme/web",
		7:  "/données/ @zoe",
		8:  `/my\ notes/ @ada`,
		9:  "/c#/ @lin_corp",
		10: "!keep.txt @ada",
		11: `\#draft @ada`,
		12: "/typo/ ada",
		13: "/team/ @acme/",
		14: "/*** @ada",
		15: "/ @ada",
		16: "/lib/**/test @lin",
	}[1:], "\n"), pr.Dialect{})
	for path, want := range map[string]string{
		"main.go":          "2 @acme/core",
		"web/a.js":         "3 @ada lin@example.com",
		"web/A.JS":         "2 @acme/core",
		"docs/a.js":        "4 @acme/docs",
		"docs/deep/a.md":   "2 @acme/core",
		"apps/legacy/a.js": "5 ",
		"app/[id]/page.ts": "6 @acme/web",
		"app/i/page.ts":    "2 @acme/core",
		"données/a.csv":    "7 @zoe",
		"my notes/a.md":    "8 @ada",
		"c#/a.cs":          "9 @lin_corp",
		"!keep.txt":        "2 @acme/core",
		"#draft":           "2 @acme/core",
		"typo/a":           "2 @acme/core",
		"team/a":           "2 @acme/core",
		"lib/test/a":       "16 @lin",
	} {
		names, line := file.Match(path)
		if got := fmt.Sprint(line, " ", strings.Join(names, " ")); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestAFileTooLargeForGitHubOwnsNothing(t *testing.T) {
	if names, line := owners.Parse("* @ada\n"+strings.Repeat("#", 3<<20), pr.Dialect{}).Match("a"); names != nil || line != 0 {
		t.Errorf("got %v on line %d", names, line)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestRealProjects(t *testing.T) {
	tables, err := filepath.Glob(filepath.Join(contract.Path(t, "data/codeowners"), "*", "expected.tsv"))
	if err != nil || len(tables) == 0 {
		t.Fatalf("found no projects: %v", err)
	}
	for _, table := range tables {
		file := owners.Parse(read(t, filepath.Join(filepath.Dir(table), "CODEOWNERS.txt")), pr.Dialect{})
		for want := range strings.Lines(read(t, table)) {
			path, _, _ := strings.Cut(want, "\t")
			names, line := file.Match(path)
			if got := fmt.Sprintf("%s\t%d\t%s", path, line, strings.Join(names, " ")); got != strings.TrimSuffix(want, "\n") {
				t.Errorf("%s: got %q, want %q", table, got, want)
			}
		}
	}
}

func TestPatternTable(t *testing.T) {
	var tests []struct {
		Pattern string
		Paths   map[string]bool
	}
	if err := json.Unmarshal([]byte(read(t, contract.Path(t, "data/codeowners/hmarr/patterns.json"))), &tests); err != nil {
		t.Fatal(err)
	}
	for _, test := range tests {
		for path, want := range test.Paths {
			if _, line := owners.Parse(test.Pattern+" @ada", pr.Dialect{}).Match(path); (line == 1) != want {
				t.Errorf("%s on %s: want %t", test.Pattern, path, want)
			}
		}
	}
}

func TestSkippedLinesAreNamed(t *testing.T) {
	got := owners.Parse("* @ada\n!a @ada\nb \"@ada\"\n\"c\" @ada", pr.Dialect{}).Skipped
	want := []string{
		`line 2: "!a" is a pattern that GitHub does not support`,
		`line 3: "\"@ada\"" is no @user, @org/team or email address`,
		`line 4: "\"c\"" has quotes, which GitHub takes as part of the name`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("a/**/b\\ * @ada # c\n\\", "a/x/b c")
	f.Add("a/ @acme/web required\n*.md @acme/docs", "a/[id].md")
	f.Fuzz(func(t *testing.T, text, path string) {
		// The deciding line says the same alone, and no later line matches.
		lines := strings.Split(text, "\n")
		names, line := owners.Parse(text, pr.Dialect{}).Match(path)
		if _, later := owners.Parse(strings.Join(lines[line:], "\n"), pr.Dialect{}).Match(path); later != 0 {
			t.Errorf("line %d decided, but line %d matches", line, line+later)
		}
		if alone, _ := owners.Parse(lines[max(line-1, 0)], pr.Dialect{}).Match(path); !slices.Equal(alone, names) {
			t.Errorf("line %d gives %v alone, and %v in the file", line, alone, names)
		}
		if file, err := owners.ParseOwners(text); err == nil {
			if teams, line := file.Match(path); line > 0 && len(teams) == 0 {
				t.Errorf("line %d of an OWNERS names no team", line)
			}
		}
		// In both formats a path, written as a pattern, owns itself.
		if !fs.ValidPath(path) || strings.ContainsAny(path, `*?\`) || strings.ContainsFunc(path, unicode.IsSpace) {
			return
		}
		plain, err := owners.ParseOwners("/" + path + " @acme/web")
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range []*owners.File{owners.Parse("/"+path+" @acme/web", pr.Dialect{}), plain} {
			if _, line := file.Match(path); line != 1 {
				t.Errorf("%q does not own itself", path)
			}
		}
	})
}

func Benchmark3000FilesAgainst500Rules(b *testing.B) {
	shapes := []string{"/services/team%d/", "*.ext%d", "**/module%d/**", "/services/*/internal/part%d/*.go", "config%d.yml"}
	lines := []string{"* @acme/core"}
	for index := 1; index < 500; index++ {
		lines = append(lines, fmt.Sprintf(shapes[index%len(shapes)]+" @acme/team", index))
	}
	text := strings.Join(lines, "\n")
	paths := make([]string, 3000)
	for index := range paths {
		paths[index] = fmt.Sprintf("services/shop%d/internal/orders/handler_%d.go", index%40, index)
	}
	for b.Loop() {
		owners.Parse(text, pr.Dialect{}).Allocate(paths)
	}
}
