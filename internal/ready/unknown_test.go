package ready

import (
	"encoding/json"
	"flag"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"pullgate/internal/policy"
	"pullgate/internal/pr"
	"pullgate/internal/render"
)

// forget makes one fact of a snapshot unknown, keeping a random part of a list.
// It works on the stored form, so a fact added later is covered without being named.
func forget(t *rapid.T, pull *pr.Snapshot) *pr.Snapshot {
	var fields map[string]any
	recode(t, pull, &fields)
	facts := slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(name string) bool {
		fact, _ := fields[name].(map[string]any)
		return fact["known"] == nil
	})
	name := rapid.SampledFrom(facts).Draw(t, "fact")
	unknown := map[string]any{"known": false, "cause": "refused"}
	if list, ok := fields[name].(map[string]any)["value"].([]any); ok {
		unknown["value"] = slices.DeleteFunc(list, func(any) bool { return rapid.Bool().Draw(t, "lost") })
	}
	fields[name] = unknown
	var less pr.Snapshot
	recode(t, fields, &less)
	return &less
}

func recode(t *rapid.T, from, into any) {
	data, err := json.Marshal(from)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestUnknownNeverTurnsIntoMerge(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000"} {
		if err := flag.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
	all := scenarios()
	rapid.Check(t, func(t *rapid.T) {
		var changes []change
		for _, picked := range rapid.SliceOfN(rapid.IntRange(0, len(all)-1), 1, 3).Draw(t, "scenarios") {
			changes = append(changes, all[picked].changes...)
		}
		pull, config := build(changes...)
		// Silencing a signal must not open a way round the others.
		if off := rapid.SampledFrom([]string{"", "ci", "security", "mergeable", "threads", "reviews"}).Draw(t, "off"); off != "" {
			config.Ready.Signals = map[string]policy.Mode{off: policy.Off}
		}
		before := Judge(pull, config, pr.Fact[Requirements]{}, now)
		for range 3 {
			pull = forget(t, pull)
			after := Judge(pull, config, pr.Fact[Requirements]{}, now)
			if before.Verdict != Merge && after.Verdict == Merge {
				t.Fatalf("knowing less made\n%s\ninto\n%s", before.Text(render.Terminal{}), after.Text(render.Terminal{}))
			}
			before = after
		}
	})
}

func TestNothingReadIsAllPending(t *testing.T) {
	_, config := build()
	for _, signal := range Judge(&pr.Snapshot{}, config, pr.Fact[Requirements]{}, now).Signals {
		if signal.Status != Warn || !signal.Pending {
			t.Errorf("%s is %s: %s", signal.ID, signal.Status, signal.Summary)
		}
	}
}
