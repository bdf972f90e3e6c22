package title_test

import (
	"strings"
	"testing"

	"pullgate/internal/policy"
	"pullgate/internal/rules/title"
)

func convention() policy.Title {
	return policy.Title{
		Types:     []string{"feat", "fix"},
		Scopes:    []string{"core", "<Name> Plugin"},
		Initial:   policy.UpperCase,
		Suffixes:  []string{"(no-changelog)"},
		Forbidden: []policy.ForbiddenText{{Pattern: `SHOP-\d+`, Message: "No tickets."}},
	}
}

func TestCheck(t *testing.T) {
	for _, test := range []struct{ title, problem, repaired string }{
		{"fix: Handle carts", "", ""},
		{"feat(core, Mail (IMAP) Plugin)!: `sum` takes (a): b (no-changelog)", "", ""},
		{" fix(core):  Handle carts ", "", "fix(core): Handle carts"},
		{"fix(core): handle carts.", "first letter", "fix(core): Handle carts"},
		{"fix: iOS keeps its total.", "looks like a name", ""},
		{"fix: package.json lacks a type", "looks like a name", ""},
		{"fix: rounding.", "first letter", "fix: Rounding"},
		{"Merge branch 'main' into carts", "", ""},
		{"Merge remote-tracking branch 'origin/main'", "", ""},
		{"Merge pull request #3 from acme/carts", "", ""},
		{"Merge pull request 'Add carts' (#3) from carts into main", "", ""},
		{"fixup! fix: Handle carts", "", ""},
		{"Merge the carts", "Write the title as", ""},
		{"fix!: équilibre", "first letter", "fix!: Équilibre"},
		{"fix: Handle carts (no-changelog).", "period", "fix: Handle carts (no-changelog)"},
		{"Revert: fix: Handle carts", "lower case", "revert: fix: Handle carts"},
		{"Handle carts.", "`feat` or `fix`", ""},
		{"fix:Handle carts", "Write the title as", ""},
		{"Fix: handle carts", "known type", ""},
		{"fix(ui): handle carts", "known scope", ""},
		{"fix( Plugin): Handle carts", "known scope", ""},
		{"fix(core,Mail Plugin): Handle carts", "known scope", ""},
		{"fix(): Handle carts", "Name a scope", ""},
		{"fix: .", "Add a summary", ""},
		{"fix: (no-changelog)", "Add a summary", ""},
		{"fix: Handle (no-changelog) carts", "very end", ""},
		{"fix: handle SHOP-12", "No tickets.", ""},
	} {
		got := title.Check(test.title, convention())
		problems := strings.Join(got.Problems, " ")
		if !strings.Contains(problems, test.problem) || (problems == "") != (test.problem == "") || got.Repaired != test.repaired {
			t.Errorf("%q: got %+v", test.title, got)
		}
	}
}

func TestOtherConventions(t *testing.T) {
	lower := policy.Title{Types: []string{"fix"}, RequireScope: true, Initial: policy.LowerCase, AllowPeriod: true}
	for text, problems := range map[string]int{"fix(any): handle it.": 0, "fix(any): API calls": 0, "fix(any): CartStore sums": 0, "fix: Handle it": 2} {
		if got := title.Check(text, lower); len(got.Problems) != problems {
			t.Errorf("%q: got %+v", text, got)
		}
	}
	if got := title.Check(" fix: anything.", policy.Title{}); got.Problems != nil || got.Repaired != "" || got.Type != "fix" {
		t.Errorf("with no convention: got %+v", got)
	}
}

// As in github.com/amannn/action-semantic-pull-request/issues/278.
func TestRevertsAreAccepted(t *testing.T) {
	strict := convention()
	strict.CheckReverted = true
	for text, passesStrictly := range map[string]bool{
		`Revert "fix(core): Handle carts"`:      true,
		`Revert "Revert "fix: Handle carts""`:   true,
		`Revert "fix: Handle carts that are e…`: true,
		`Reapply "fix: Handle carts"`:           true,
		`Revert "fix: Handle carts" (#12)`:      true,
		`Revert "Merge branch 'carts'"`:         true,
		`revert: feat: Add carts`:               true,
		`Revert "Add carts"`:                    false,
	} {
		if got := title.Check(text, convention()); got.Problems != nil || got.Type != "revert" {
			t.Errorf("%q: got %+v", text, got)
		}
		if got := title.Check(text, strict); (got.Problems == nil) != passesStrictly || got.Repaired != "" {
			t.Errorf("%q, strictly: got %+v", text, got)
		}
	}
}

func TestTypeOf(t *testing.T) {
	for text, want := range map[string]string{"fix(a)!: b": "fix", " Docs: b": "docs", "net: b": "", "Fix carts": "", `Revert "a"`: "revert", "": ""} {
		if got := title.TypeOf(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzARepairedTitlePasses(f *testing.F) {
	for _, seed := range []string{" fix(core): handle it. .", `Revert  "feat: A"`, "REVERT(A Plugin)!: ß (no-changelog).", "fix: sHOP-1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		repaired := title.Check(text, convention()).Repaired
		if again := title.Check(repaired, convention()); repaired != "" && (again.Problems != nil || again.Repaired != "") {
			t.Errorf("%q became %q: %+v", text, repaired, again)
		}
	})
}
