package finding

import (
	"slices"
	"strings"
	"testing"

	"pullgate/internal/diff"
	"pullgate/internal/pr"
)

func otherDefect(claim Claim) Claim {
	claim.Claim, claim.Failure, claim.Fix = "The product overflows.", "A large order wraps around.", "Check the bounds."
	return claim
}

// As in github.com/The-PR-Agent/pr-agent/issues/2037.
func TestAnIDSurvivesMovesIndentationAndRewording(t *testing.T) {
	first := mustGround(t, claimOn("gross -= gross * percent", 0), holding(cart))
	reworded := claimOn("gross * percent", 0)
	reworded.Claim = "Nobody scales the rate."
	later := holding("// Totals.\n\n" + strings.ReplaceAll(cart, "\t", "  "))
	if again := mustGround(t, reworded, later); again.ID != first.ID || !Same(first, again) {
		t.Errorf("%s became %s", first.ID, again.ID)
	}
	later.Files = []diff.File{{Path: "cart.go", OldPath: "basket.go", Change: pr.Renamed}}
	first.Path = "basket.go"
	if moved, found, err := NewLocator(later).Relocate(t.Context(), first); !found || err != nil || moved.Line != 10 || moved.Path != "cart.go" || moved.ID != first.ID {
		t.Errorf("got %+v, %t, %v", moved, found, err)
	}
	if _, found, err := NewLocator(holding(cart)).Relocate(t.Context(), first); found || err != nil {
		t.Errorf("in a file that is gone: %t, %v", found, err)
	}
}

// As in github.com/kirodotdev/KiroCrew/pull/3656.
func TestAnObjectionIsRecognisedWhenItReturns(t *testing.T) {
	claim := claimOn("gross * percent", 0)
	dismissed := mustGround(t, claim, holding(cart))
	otherLens, graver := claim, otherDefect(claim)
	otherLens.Lens, otherLens.Claim = Security, "Percent is treated like a fraction of one."
	graver.Lens, graver.Severity = Security, Critical
	for _, test := range []struct {
		claim Claim
		want  bool
	}{{otherLens, true}, {claimOn("gross := sum(items)", 0), true}, {graver, false}, {otherDefect(claimOn("sum(items)", 0)), false}} {
		if got := Same(dismissed, mustGround(t, test.claim, holding(cart))); got != test.want {
			t.Errorf("%+v: got %t", test.claim, got)
		}
	}
}

func TestMergeKeepsDefectsAndPlacesApart(t *testing.T) {
	ground := func(claim Claim) Finding { return mustGround(t, claim, holding(cart)) }
	claim := claimOn("gross * percent", 0)
	duplicate := claim
	duplicate.Claim, duplicate.Severity = "Percent is treated as a fraction.", Critical
	upper, lower := ground(claimOn("return size", 2)), ground(claimOn("return size", 10))
	merged := Merge([]Finding{lower, ground(claim), ground(otherDefect(claim)), upper, ground(duplicate)})
	var lines []int
	ids := map[string]bool{}
	for _, each := range merged {
		lines, ids[each.ID] = append(lines, each.Line), true
	}
	if !slices.Equal(lines, []int{8, 2, 8, 10}) || len(ids) != 4 || merged[0].Severity != Critical || !slices.Equal(Merge(merged), merged) {
		t.Fatalf("got %+v", merged)
	}
	if Same(upper, lower) || Same(merged[2], ground(claim)) || !Same(merged[2], ground(otherDefect(claim))) {
		t.Error("a later run confuses them")
	}
	// A third copy above leaves the others as they were.
	later := holding("func more() int {\n\treturn size\n}\n\n\n\n\n\n" + cart)
	if moved, _, _ := NewLocator(later).Relocate(t.Context(), lower); moved.Line != 18 || mustGround(t, claimOn("return size", 18), later).ID != lower.ID {
		t.Errorf("got %+v", moved)
	}
}
