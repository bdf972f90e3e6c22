package walkthrough_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pullgate/internal/diff"
	"pullgate/internal/finding"
	"pullgate/internal/pr"
	"pullgate/internal/review/walkthrough"
	"pullgate/internal/rules/owners"
)

func added(path string, lines int) diff.File {
	return diff.File{Path: path, Change: pr.Added, Hunks: []diff.Hunk{{Lines: slices.Repeat([]diff.Line{{Op: diff.Add}}, lines)}}}
}

func shop() []diff.File {
	return []diff.File{
		added("docs/guide.md", 100), added("app/pages/cart.ts", 200), added("app/pages/cart.test.ts", 50),
		added("app/api/orders.ts", 90), added("db/migrations/7_index.sql", 1),
	}
}

func outline(tour walkthrough.Walkthrough) string {
	var rows []string
	for _, group := range tour.Groups {
		rows = append(rows, strings.Join(strings.Fields(fmt.Sprint(group.Title, " ", group.Size, " ", group.Risk, " ", strings.Join(group.Owners, ","))), " "))
	}
	return strings.Join(rows, "; ")
}

func TestWithoutAModelFilesAreGroupedByRiskAndFolder(t *testing.T) {
	tour := walkthrough.Build(walkthrough.Input{Files: shop(), Owners: owners.Parse("/db/ @acme/data\n", pr.Dialect{})})
	if got, want := outline(tour), "db/migrations/ +1 −0 migration @acme/data; app/pages/ +250 −0; app/api/ +90 −0; docs/ +100 −0"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if len(tour.Focus) == 0 || tour.Focus[0].Path != "db/migrations/7_index.sql" {
		t.Errorf("focus: %v", tour.Focus)
	}
}

func TestAModelCannotHideOrInventAFile(t *testing.T) {
	clean := walkthrough.Clean(finding.Outline{
		Summary: "Adds a\ncart with KEY.", Split: []string{"only one"},
		Groups: []finding.Group{
			{Title: "Cart", Paths: []string{"app/pages/cart.ts", "invented.ts"}},
			{Title: "Ghosts", Paths: []string{"app/pages/cart.ts"}},
			{Title: "cart", Paths: []string{"app/pages/cart.test.ts", "app/api/orders.ts"}},
		},
		Focus: []finding.Focus{{Path: "invented.ts", Why: "It is not there."}, {Path: "app/api/orders.ts", Why: "Retries."}},
	}, shop(), strings.NewReplacer("KEY", "***").Replace)
	tour := walkthrough.Build(walkthrough.Input{Files: shop(), Outline: clean})
	if got, want := outline(tour), "Cart +340 −0; db/migrations/ +1 −0 migration; docs/ +100 −0"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if tour.Summary != "Adds a cart with ***." || len(tour.Split) > 0 || len(tour.Focus) != 1 {
		t.Errorf("got %+v", tour)
	}
}

func TestASmallChangeGetsOneSentence(t *testing.T) {
	tour := walkthrough.Build(walkthrough.Input{Files: shop()[1:3], Coverage: []string{"Everything."}})
	if tour.Summary != "The change is +250 −0 lines in 2 files under app/pages/." || len(tour.Groups)+len(tour.Focus)+len(tour.Checked) > 0 {
		t.Errorf("got %+v", tour)
	}
}

func TestEveryFileIsInOneOfAFewGroups(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	folders := []string{"", "a/", "b/", "c/", "auth/", "migrations/", "docs/", "tests/"}
	for range 200 {
		var files []diff.File
		var want, got []string
		for i := range 8 + random.IntN(60) {
			path := fmt.Sprintf("%s%s%sf%d.go", folders[random.IntN(8)], folders[random.IntN(8)], folders[random.IntN(3)], i)
			files, want = append(files, added(path, random.IntN(3)*random.IntN(200))), append(want, path)
		}
		var proposed finding.Outline
		for i := range random.IntN(12) {
			proposed.Groups = append(proposed.Groups, finding.Group{Title: fmt.Sprint(i), Paths: []string{want[random.IntN(len(want))]}})
		}
		tour := walkthrough.Build(walkthrough.Input{Files: files, Outline: walkthrough.Clean(proposed, files, strings.Clone)})
		for _, group := range tour.Groups {
			got = append(got, group.Paths...)
		}
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) || len(tour.Groups) > 8 {
			t.Fatalf("%d groups with %q, want %q", len(tour.Groups), got, want)
		}
	}
}

// As in github.com/ollama/ollama/pull/13525, where "model" is a language model.
func TestFoldersAreWeighedByTheirCodeAndAVagueNameIsNoRisk(t *testing.T) {
	var files []diff.File
	for path, lines := range map[string]int{"api/types.go": 160, "model/parser.go": 40, "model/parser_test.go": 900, "billing/tax.go": 20, "server/a_test.go": 60, "web/b_test.go": 60, "ui/ui.go": 4, "go.mod": 4} {
		files = append(files, diff.File{Path: path, Hunks: []diff.Hunk{{Lines: slices.Repeat([]diff.Line{{Op: diff.Add}}, lines)}}})
	}
	var got []string
	for _, group := range walkthrough.Build(walkthrough.Input{Files: files}).Groups {
		got = append(got, strings.TrimSpace(group.Title+" "+group.Risk))
	}
	if want := []string{"billing/ data or money", "api/", "model/", "Other files"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
