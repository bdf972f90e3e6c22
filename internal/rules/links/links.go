// Package links finds the issues and pages that a description points to.
//
// GitHub reports a closing keyword as a link only on a pull request that
// targets the default branch, and Gitea reports none, so they are read here. A
// reference counts where a reader would see it: never in code or a comment.
package links

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"pullgate/internal/pr"
)

// Found is what a text points to, each thing once, in reading order. An issue
// in Closing is in neither IssueURLs nor Bare.
type Found struct {
	// Closing holds the issues named after a keyword such as "Fixes".
	Closing []pr.IssueRef
	// IssueURLs holds the issues whose URL has no keyword before it.
	IssueURLs []pr.IssueRef
	// Bare holds each #N with no keyword, which may be a pull request too.
	Bare []int
	// URLs holds every web link, those to issues included.
	URLs []string
}

// In reads a pull request's description.
func In(pull *pr.Snapshot) Found { return Parse(pull.Body, HomeOf(pull)) }

// Parse reads a Markdown text that was written in a repository.
func Parse(body string, home Home) Found {
	all, repo := mentions(body, home), home.Repo
	seen := issueSet{}
	found := Found{Closing: seen.after(all, "close", "closes", "closed", "fix", "fixes", "fixed", "resolve", "resolves", "resolved")}
	seenURLs, seenBare := map[string]bool{"": true}, map[int]bool{}
	for _, closing := range found.Closing {
		seenBare[closing.Number] = seenBare[closing.Number] || closing.Repo.Is(repo)
	}
	for _, mention := range all {
		if !seenURLs[mention.url] {
			seenURLs[mention.url] = true
			found.URLs = append(found.URLs, mention.url)
		}
		switch number := mention.issue.Number; {
		case number == 0:
		case mention.url != "":
			if seen.add(mention.issue) {
				found.IssueURLs = append(found.IssueURLs, mention.issue)
			}
		case mention.issue.Repo.Is(repo) && !seenBare[number]:
			seenBare[number] = true
			found.Bare = append(found.Bare, number)
		}
	}
	return found
}

// Labelled returns the issues named after a project's own label, in any letter
// case: "Tracked in" finds "Tracked in: #3".
func Labelled(body string, home Home, label string) []pr.IssueRef {
	if label = normalise(label); label == "" {
		return nil
	}
	return issueSet{}.after(mentions(body, home), label)
}

// An issueSet holds issues whatever the letter case of their repository.
type issueSet map[issueKey]bool

type issueKey struct {
	repo   string
	number int
}

// add reports whether the issue is new.
func (s issueSet) add(issue pr.IssueRef) bool {
	key := issueKey{strings.ToLower(issue.Repo.Qualified()), issue.Number}
	isNew := !s[key]
	s[key] = true
	return isNew
}

// after adds and returns the new issues that directly follow one of the phrases.
func (s issueSet) after(all []mention, phrases ...string) []pr.IssueRef {
	var issues []pr.IssueRef
	for _, mention := range all {
		if mention.issue.Number == 0 {
			continue
		}
		lead := normalise(mention.lead)
		follows := slices.ContainsFunc(phrases, func(phrase string) bool { return endsWithWords(lead, phrase) })
		if follows && s.add(mention.issue) {
			issues = append(issues, mention.issue)
		}
	}
	return issues
}

// normalise drops letter case, extra space and a final colon.
func normalise(text string) string {
	text = strings.Join(strings.Fields(strings.ToLower(text)), " ")
	return strings.TrimSpace(strings.TrimSuffix(text, ":"))
}

func endsWithWords(text, phrase string) bool {
	before, found := strings.CutSuffix(text, phrase)
	return found && !endsInWord(before)
}

func endsInWord(text string) bool {
	last, _ := utf8.DecodeLastRuneInString(text)
	return unicode.IsLetter(last) || unicode.IsDigit(last) || last == '_'
}
