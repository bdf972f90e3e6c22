package title_test

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"testing"

	"pullgate/internal/fake/contract"
	"pullgate/internal/policy"
	"pullgate/internal/rules/title"
)

func TestHabit(t *testing.T) {
	for name, test := range map[string]struct {
		titles    map[string]int
		lastType  string
		initial   policy.LetterCase
		period    bool
		following int
	}{
		"none at all":       {},
		"too few to tell":   {titles: map[string]int{"fix: Round": 9}},
		"plain sentences":   {titles: map[string]int{"Round the tax": 30}},
		"areas, not types":  {titles: map[string]int{"cart: round": 15, "server: stop": 10, "docs: say": 5}},
		"only some":         {titles: map[string]int{"fix: Round": 14, "Round": 6}},
		"upper case":        {titles: map[string]int{"fix(cart): Round": 18, "Round": 2}, lastType: "style", initial: policy.UpperCase, following: 18},
		"lower case":        {titles: map[string]int{"feat!: round": 20}, lastType: "style", initial: policy.LowerCase, following: 20},
		"any case, periods": {titles: map[string]int{"fix: round.": 10, "fix: Round": 10}, lastType: "style", period: true, following: 20},
		"its own type":      {titles: map[string]int{"fix: round": 16, "deps: bump": 3, "oops: undo": 1}, lastType: "deps", initial: policy.LowerCase, following: 19},
	} {
		var titles []string
		for each, times := range test.titles {
			titles = append(titles, slices.Repeat([]string{each}, times)...)
		}
		got, following := title.InferConvention(titles)
		lastType := ""
		if len(got.Types) > 0 {
			lastType = got.Types[len(got.Types)-1]
		}
		if lastType != test.lastType || got.Initial != test.initial || got.AllowPeriod != test.period || following != test.following {
			t.Errorf("%s: %d follow %+v", name, following, got)
		}
	}
}

func TestHabitOfRealProjects(t *testing.T) {
	data, err := os.ReadFile(contract.Path(t, "data/titles/titles.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	histories := map[string][]string{}
	for line := range bytes.Lines(data) {
		var row struct{ Repo, Title string }
		if err := json.Unmarshal(line, &row); err != nil {
			t.Fatal(err)
		}
		histories[row.Repo] = append(histories[row.Repo], row.Title)
	}
	for repo, conventional := range map[string]bool{
		"n8n-io/n8n": true, "sveltejs/svelte": true,
		"ollama/ollama": false, "astral-sh/uv": false, "laravel/framework": false, "PowerShell/PowerShell": false,
	} {
		if got, following := title.InferConvention(histories[repo][:200]); (len(got.Types) > 0) != conventional {
			t.Errorf("%s: %d of 200 follow %+v", repo, following, got)
		}
	}
}
