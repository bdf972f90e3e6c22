// Package title holds a pull request's title to a project's convention, of the
// form "type(scope)!: Summary".
//
// Some faults need the author, such as a missing type. Others have only one
// possible repair, and when those are all, the repaired title is offered.
package title

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"pullgate/internal/policy"
)

const revert = "revert"

// Result is how a title meets a convention.
type Result struct {
	// Type is the title's type in lower case, or "" if it has no known one.
	Type string
	// Problems holds a sentence for the contributor on each fault. A title
	// with none passes. They never quote the title.
	Problems []string
	// Repaired is the corrected title, when white space, the first letter's
	// case, a final period or the case of "revert" is all that is wrong. Stray
	// white space alone is repaired without being a problem.
	Repaired string
}

// TypeOf returns a title's type if it is one of the customary ones, or "".
func TypeOf(title string) string { return typeAmong(tidy(title), customaryTypes()) }

func customaryTypes() []string {
	return []string{"feat", "fix", "perf", "test", "docs", "refactor", "build", "ci", "chore", "style"}
}

func typeAmong(title string, types []string) string {
	head, _ := parseHeader(title)
	kind := strings.ToLower(head.kind)
	if _, isRevert := reverted(title); isRevert || kind == revert {
		return revert
	}
	if slices.ContainsFunc(types, func(known string) bool { return strings.EqualFold(known, kind) }) {
		return kind
	}
	return ""
}

// Check judges a title. A convention with no types accepts any.
func Check(title string, convention policy.Title) Result {
	if len(convention.Types) == 0 {
		return Result{Type: TypeOf(title)}
	}
	tidied := tidy(title)
	result := Result{Type: typeAmong(tidied, convention.Types)}
	original, isRevert := reverted(tidied)
	repaired := tidied
	switch {
	case generatedPattern().MatchString(original):
	case !isRevert:
		result.Problems, repaired = judge(tidied, convention)
	case convention.CheckReverted:
		if problems, _ := judge(original, convention); len(problems) > 0 {
			result.Problems = []string{"The reverted title does not follow the convention: write `revert: ` and then that title."}
			repaired = ""
		}
	}
	if repaired != title {
		result.Repaired = repaired
	}
	return result
}

// judge returns no repaired title if any problem needs the author.
func judge(title string, convention policy.Title) (problems []string, repaired string) {
	head, ok := parseHeader(title)
	if !ok {
		return []string{fmt.Sprintf("Write the title as `type: summary` or `type(scope): summary`, where the type is %s.", oneOf(convention.Types))}, ""
	}
	head, minor := repair(head, convention)
	major := slices.Concat(prefixProblems(head, convention), summaryProblems(head.summary, convention))
	if first, _ := utf8.DecodeRuneInString(head.summary); convention.Initial == policy.UpperCase && unicode.IsLower(first) && head.kind != revert && startsWithName(head.summary) {
		major = append(major, "Start the summary with an upper-case letter. Its first word looks like a name, so put another word before it.")
	}
	if len(major) > 0 {
		return append(major, minor...), ""
	}
	return minor, head.String()
}

// repair corrects the faults that have only one repair, and names them.
func repair(head header, convention policy.Title) (header, []string) {
	var problems []string
	if head.kind != revert && strings.EqualFold(head.kind, revert) {
		head.kind = revert
		problems = append(problems, "Write `revert` in lower case.")
	}
	// A revert's summary is the original title, which starts with its own type.
	if summary := withInitial(head.summary, convention.Initial); summary != head.summary && head.kind != revert {
		head.summary = summary
		problems = append(problems, fmt.Sprintf("Write the summary's first letter in %s case.", convention.Initial))
	}
	if strings.HasSuffix(head.summary, ".") && !convention.AllowPeriod {
		head.summary = strings.TrimRight(head.summary, ". ")
		problems = append(problems, "Leave out the period at the end of the title.")
	}
	return head, problems
}

func withInitial(summary string, want policy.LetterCase) string {
	first, size := utf8.DecodeRuneInString(summary)
	switch {
	case startsWithName(summary):
	case want == policy.UpperCase && unicode.IsLower(first):
		return string(unicode.ToUpper(first)) + summary[size:]
	case want == policy.LowerCase && unicode.IsUpper(first):
		return string(unicode.ToLower(first)) + summary[size:]
	}
	return summary
}

// startsWithName reports whether the first word is spelt like a name, which another case
// would misspell: iOS, API, CartStore, k8s, package.json or max_age.
func startsWithName(summary string) bool {
	word, _, _ := strings.Cut(summary, " ")
	_, size := utf8.DecodeRuneInString(word)
	return strings.ContainsFunc(strings.TrimRight(word[size:], ".,:"), func(r rune) bool {
		return unicode.IsUpper(r) || unicode.IsDigit(r) || strings.ContainsRune("._(", r)
	})
}

func prefixProblems(head header, convention policy.Title) []string {
	var problems []string
	if head.kind != revert && !slices.Contains(convention.Types, head.kind) {
		problems = append(problems, fmt.Sprintf("Start the title with a known type: %s.", oneOf(convention.Types)))
	}
	switch {
	case !head.hasScope:
		if convention.RequireScope && head.kind != revert {
			problems = append(problems, "Add a scope after the type, as in `type(scope): summary`.")
		}
	case strings.TrimSpace(head.scope) == "":
		problems = append(problems, "Name a scope between the brackets.")
	case len(convention.Scopes) > 0 && !allowsScopes(convention.Scopes, head.scope):
		problems = append(problems, fmt.Sprintf("Use a known scope: %s. Join several with a comma and a space.", oneOf(convention.Scopes)))
	}
	return problems
}

func allowsScopes(allowed []string, scopes string) bool {
	for scope := range strings.SplitSeq(scopes, ", ") {
		if strings.Contains(scope, ",") || !slices.ContainsFunc(allowed, func(form string) bool { return fits(scope, form) }) {
			return false
		}
	}
	return true
}

// fits lets a placeholder such as "<Name>" stand for any text but none.
func fits(scope, form string) bool {
	before, rest, _ := strings.Cut(form, "<")
	_, after, hasPlaceholder := strings.Cut(rest, ">")
	if !hasPlaceholder {
		return scope == form
	}
	return len(scope) > len(before)+len(after) && strings.HasPrefix(scope, before) && strings.HasSuffix(scope, after)
}

func summaryProblems(summary string, convention policy.Title) []string {
	var problems []string
	words := withoutSuffixes(summary, convention.Suffixes)
	if words == "" {
		problems = append(problems, "Add a summary of the change after the colon.")
	}
	for _, suffix := range convention.Suffixes {
		if suffix != "" && strings.Contains(words, suffix) {
			problems = append(problems, fmt.Sprintf("Put `%s` at the very end of the title, after a space.", suffix))
		}
	}
	for _, forbidden := range convention.Forbidden {
		// The policy refuses a pattern that does not compile; one that got here is no pass.
		if matched, err := regexp.MatchString(forbidden.Pattern, summary); forbidden.Pattern != "" && (matched || err != nil) {
			problems = append(problems, cmp.Or(forbidden.Message, fmt.Sprintf("The summary must not match `%s`.", forbidden.Pattern)))
		}
	}
	return problems
}

// withoutSuffixes takes the suffixes off the end, in whatever order they stand.
func withoutSuffixes(summary string, suffixes []string) string {
	summary = " " + summary
	for range suffixes {
		for _, suffix := range suffixes {
			summary = strings.TrimSuffix(summary, " "+suffix)
		}
	}
	return strings.TrimSpace(summary)
}

func oneOf(choices []string) string {
	last := len(choices) - 1
	if last == 0 {
		return "`" + choices[0] + "`"
	}
	return "`" + strings.Join(choices[:last], "`, `") + "` or `" + choices[last] + "`"
}
