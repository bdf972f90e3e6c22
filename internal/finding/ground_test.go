package finding

import (
	"context"
	"errors"
	"testing"

	"pullgate/internal/diff"
	"pullgate/internal/pr"
)

const (
	cart = `func count() int {
	return size
}

func total() int {
	gross := sum(items)
	if gross > 10 {
		gross -= gross * percent
	}
	return size
}
`
	cartPatch = `@@ -5,4 +5,7 @@
 func total() int {
-	lock()
 	gross := sum(items)
+	if gross > 10 {
+		gross -= gross * percent
+	}
+	return size
 }
`
)

func cartChange(t *testing.T) diff.Change {
	t.Helper()
	hunks, err := diff.ParseHunks(cartPatch)
	if err != nil {
		t.Fatal(err)
	}
	return diff.Change{Files: []diff.File{{Path: "cart.go", Change: pr.Modified, Hunks: hunks}}, Head: diff.MemoryTree{"cart.go": cart}}
}

func holding(text string) diff.Change { return diff.Change{Head: diff.MemoryTree{"cart.go": text}} }

func claimOn(quote string, line int) Claim {
	return Claim{
		Path: "cart.go", Quote: quote, Line: line, Severity: High, Lens: Correctness,
		Claim: "The percentage is used as a fraction.", Failure: "Twenty per cent off 10 gives -190.", Fix: "Divide by 100.",
	}
}

func mustGround(t *testing.T, claim Claim, change diff.Change) Finding {
	t.Helper()
	found, err := NewLocator(change).Ground(t.Context(), claim)
	if err != nil {
		t.Fatalf("%q: %v", claim.Quote, err)
	}
	return found
}

// As in github.com/mozilla/bugbug/issues/5317.
func TestTheLineComesFromTheQuotation(t *testing.T) {
	for _, test := range []struct {
		quote           string
		hint, line, end int
		removed         bool
	}{
		{quote: "gross -= gross * percent", hint: 7, line: 8},
		{quote: "gross*percent", line: 8},
		{quote: "if gross > 10 { gross -= gross * percent }", line: 7, end: 9},
		{quote: "return size", line: 10},
		{quote: "return size", hint: 3, line: 2},
		{quote: "+\tif gross > 10 {\n+\t\tgross -= gross * percent", line: 7, end: 8},
		{quote: " 5  func total() int {\n  - \tlock()\n 6  \tgross := sum(items)\n 7+ \tif gross > 10 {", line: 5, end: 7},
		{quote: "2 | return size", line: 2},
		{quote: "6: gross := sum(items)", line: 6},
		{quote: "```go\ngross := sum(items)\n```", line: 6},
		{quote: "lock()", line: 6, removed: true},
		{quote: "-\tlock()\n \tgross := sum(items)", line: 6, end: 7, removed: true},
	} {
		got := mustGround(t, claimOn(test.quote, test.hint), cartChange(t))
		if got.Line != test.line || got.EndLine != test.end || got.Removed != test.removed {
			t.Errorf("%q: got %+v", test.quote, got)
		}
	}
}

func TestUngroundedClaimsAreDropped(t *testing.T) {
	for _, test := range []struct {
		edit func(*Claim)
		want error
	}{
		{func(c *Claim) { c.Path = "./cart.go" }, nil},
		{func(c *Claim) { c.Path = "b/cart.go" }, nil},
		{func(c *Claim) { c.Path = "a/../../cart.go" }, errOutside},
		{func(c *Claim) { c.Path = "/cart.go" }, errOutside},
		{func(c *Claim) { c.Path = "other.go" }, errNoFile},
		{func(c *Claim) { c.Quote = "gross > 1" }, errNotPresent},
		{func(c *Claim) { c.Quote = "+" }, errNotPresent},
		{func(c *Claim) { c.Quote = " " }, errNoQuote},
		{func(c *Claim) { c.Failure = "N/A" }, errNoFailure},
		{func(c *Claim) { c.Claim = "" }, errNoClaim},
	} {
		claim := claimOn("return size", 0)
		test.edit(&claim)
		if _, err := NewLocator(cartChange(t)).Ground(t.Context(), claim); !errors.Is(err, test.want) {
			t.Errorf("%+v: got %v, want %v", claim, err, test.want)
		}
	}
}

type partialTree struct{ diff.MemoryTree }

func (partialTree) Read(context.Context, string) (string, error) { return "", diff.ErrPartialTree }

func TestTheHunksAloneWillDo(t *testing.T) {
	change := cartChange(t)
	change.Head = partialTree{}
	if got := mustGround(t, claimOn("gross * percent", 0), change); got.Line != 8 {
		t.Errorf("got line %d", got.Line)
	}
	if _, err := NewLocator(change).Ground(t.Context(), claimOn("func count()", 0)); !errors.Is(err, ErrUnreadable) {
		t.Errorf("beyond the hunks: %v", err)
	}
}

func TestAReplacementFitsItsLinesOrGoes(t *testing.T) {
	const line = "gross -= gross * percent"
	for _, test := range []struct{ quote, replacement, want string }{
		{line, "a()\n", "\t\ta()"},
		{line, "\t\ta()", "\t\ta()"},
		{line, "if a {\n\tb()\n}", "\t\tif a {\n\t\t\tb()\n\t\t}"},
		{line, "a()\n\t\tb()", "\t\ta()\n\t\tb()"},
		{"8+ \t\t" + line, "a()", "\t\ta()"},
		{"\t\t" + line, "a()", "a()"},
		{"gross * percent", "a()", ""},
		{"lock()", "a()", ""},
		{line, Masked, ""},
	} {
		claim := claimOn(test.quote, 0)
		claim.Replacement = &test.replacement
		got := mustGround(t, claim, cartChange(t)).Replacement
		if (got == nil) != (test.want == "") || got != nil && *got != test.want {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}
