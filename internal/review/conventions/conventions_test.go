package conventions_test

import (
	"slices"
	"strings"
	"testing"

	"pullgate/internal/diff"
	"pullgate/internal/pr"
	"pullgate/internal/review/conventions"
)

func TestRulesReachOnlyTheFilesThatTheyCover(t *testing.T) {
	scoped := func(header, text string) string { return "---\n" + header + "\n---\n" + text }
	base := diff.MemoryTree{
		"AGENTS.md":                       "agents",
		"CLAUDE.md":                       "@AGENTS.md and @docs/money.md, not `@docs/code.md`, me@docs/code.md or @../outside.md",
		"docs/money.md":                   "money @tax.md",
		"docs/tax.md":                     "tax @money.md",
		"docs/code.md":                    "never",
		"REVIEW.md":                       "review",
		"app/[id]/CLAUDE.md":              "route @notes/__route__.md",
		"app/[id]/notes/__route__.md":     "notes",
		".github/copilot-instructions.md": "copilot",

		".github/instructions/a.instructions.md": scoped(`applyTo: "**/*.py, **/*.{ts,tsx}"`, "applied"),
		".github/instructions/b.instructions.md": scoped("applyTo: '**'\nexcludeAgent: code-review", "never"),
		".cursor/rules/bare.mdc":                 scoped("description: Go: style\r\nglobs: *.go\r\nalwaysApply: false", "bare"),
		".cursor/rules/always.mdc":               scoped("globs:\nalwaysApply: true", "always"),
		".cursor/rules/manual.mdc":               scoped("description: On request", "never"),
		".cursor/rules/ruby.mdc":                 scoped(`globs: ["**/*.rb"]`, "never"),
		"api/.cursor/rules/nested.mdc":           scoped("globs: v1/**", "nested"),
		".claude/rules/list.md":                  scoped("paths:\n  - api/**\n  - '!**/*_test.go'", "list"),
		".coderabbit.yaml":                       "language: en\nreviews:\n  path_instructions:\n    - path: app/**\n      instructions: rabbit\n",
	}
	global := []string{"agents", "@AGENTS.md", "money", "tax", "review", "copilot", "always"}
	for file, own := range map[string][]string{
		"README.md":           nil,
		"app/[id]/page.tsx":   {"route", "notes", "applied", "rabbit"},
		"api/v1/cart.go":      {"bare", "nested", "list"},
		"api/v2/cart_test.go": {"bare"},
	} {
		rules, notes, err := conventions.Read(t.Context(), base, []diff.File{{Path: file}})
		var got []string
		for _, rule := range rules {
			got = append(got, strings.Fields(rule.Text)[0])
		}
		want := slices.Concat(global, own)
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) || len(notes) > 0 || err != nil {
			t.Errorf("%s: got %q, %q, %v; want %q", file, got, notes, err, want)
		}
	}
}

func TestAMalformedRuleFileIsNoted(t *testing.T) {
	rules, notes, err := conventions.Read(t.Context(), diff.MemoryTree{".coderabbit.yaml": "reviews: [", "AGENTS.md": "Cents."}, nil)
	if len(rules) != 1 || len(notes) != 1 || !strings.Contains(notes[0], ".coderabbit.yaml") || err != nil {
		t.Errorf("got %v, %q, %v", rules, notes, err)
	}
}

func TestAMovedFileKeepsTheRulesOfItsOldFolder(t *testing.T) {
	moved := []diff.File{{Path: "src/rates.go", OldPath: "billing/rates.go", Change: pr.Renamed}}
	if rules, _, err := conventions.Read(t.Context(), diff.MemoryTree{"billing/REVIEW.md": "Use cents."}, moved); len(rules) != 1 || err != nil {
		t.Errorf("got %v, %v", rules, err)
	}
}
