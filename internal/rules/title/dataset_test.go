package title_test

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"pullgate/internal/fake/contract"
	"pullgate/internal/policy"
	"pullgate/internal/rules/title"
)

func TestThePresetAgreesWithItsProjectsValidator(t *testing.T) {
	data, err := os.ReadFile(contract.Path(t, "data/titles/titles.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	preset, err := policy.Load(policy.Sources{Presets: []string{"n8n"}})
	if err != nil {
		t.Fatal(err)
	}
	total, differing := 0, 0
	for line := range bytes.Lines(data) {
		var row struct {
			Title string
			Valid bool
		}
		if err := json.Unmarshal(line, &row); err != nil {
			t.Fatal(err)
		}
		total++
		if problems := title.Check(row.Title, preset.Triage.Title).Problems; (problems == nil) != row.Valid {
			differing++
			t.Logf("%q: valid is %t, but got %q", row.Title, row.Valid, problems)
		}
	}
	if total == 0 || differing*1000 > total {
		t.Errorf("%d of %d titles differ, which is over 0.1%%", differing, total)
	}
}
