package github

import (
	"slices"
	"strings"

	"pullgate/internal/fake/graphql"
)

const searchLimit = 1000

type hit struct {
	repo *Repo
	conversation
}

// search lists matches newest first, and counts those beyond its limit.
func (v *view) search(given args) any {
	if kind := given.String("type"); !strings.HasPrefix(kind, "ISSUE") {
		v.t.Errorf("fake GitHub: search of type %s is not modelled", kind)
	}
	var hits []hit
	for _, repo := range v.world.repos() {
		for talk := range repo.conversations() {
			hits = append(hits, hit{repo, talk})
		}
	}
	slices.Reverse(hits)
	terms := searchTerms(given.String("query"))
	repos := filter(terms, func(term string) bool { return strings.HasPrefix(term, "repo:") })
	for _, term := range terms {
		term, negated := strings.CutPrefix(term, "-")
		matches := v.matcher(term)
		if slices.Contains(repos, term) && !negated { // Several repositories are alternatives.
			matches = func(hit hit) bool { return indexFold(repos, "repo:"+hit.repo.Name) >= 0 }
		}
		hits = filter(hits, func(hit hit) bool { return matches(hit) != negated })
	}
	found := graphql.Connection(given, hits[:min(len(hits), searchLimit)], func(hit hit) object {
		return v.in(hit.repo).issueOrPull(hit.conversation)
	})
	if connection, ok := found.(object); ok {
		connection["issueCount"] = len(hits)
	}
	return found
}

// searchTerms splits at the spaces outside quotes.
func searchTerms(query string) []string {
	quoted := false
	terms := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool {
		quoted = quoted != (r == '"')
		return r == ' ' && !quoted
	})
	return each(terms, func(term string) string { return strings.ReplaceAll(term, `"`, "") })
}

func (v *view) matcher(term string) func(hit) bool {
	qualifier, value, qualified := strings.Cut(strings.ReplaceAll(term, ":@me", ":"+v.token.Login), ":")
	if !qualified || strings.HasPrefix(value, "//") {
		word := strings.TrimPrefix(term, "#") // The index ignores it.
		return func(hit hit) bool { return strings.Contains(strings.ToLower(*hit.title+"\n"+*hit.body), word) }
	}
	matchers := map[string]func(hit) bool{
		"repo":     func(hit hit) bool { return strings.EqualFold(hit.repo.Name, value) },
		"org":      func(hit hit) bool { return strings.EqualFold(hit.repo.owner(), value) },
		"label":    func(hit hit) bool { return indexFold(*hit.labels, value) >= 0 },
		"assignee": func(hit hit) bool { return indexFold(*hit.assignees, value) >= 0 },
		"author": func(hit hit) bool {
			return indexFold([]string{value, strings.TrimPrefix(value, "app/") + "[bot]"}, *hit.author) >= 0
		},
		"review-requested": func(hit hit) bool { return v.world.isAsked(hit.pull, value) },
		"involves": func(hit hit) bool {
			return strings.EqualFold(*hit.author, value) ||
				hit.pull != nil && slices.ContainsFunc(hit.pull.Reviews, func(review Review) bool { return strings.EqualFold(review.Author, value) })
		},
		"archived": func(hit) bool { return value == "false" },
		"base":     func(hit hit) bool { return hit.pull != nil && strings.EqualFold(hit.pull.Base, value) },
		"head":     func(hit hit) bool { return hit.pull != nil && strings.EqualFold(hit.pull.Head, value) },
		"draft":    func(hit hit) bool { return hit.is("draft") == (value == "true") },
		"is":       func(hit hit) bool { return hit.is(value) },
		"type":     func(hit hit) bool { return hit.is(value) },
		"state":    func(hit hit) bool { return hit.is(value) },
	}
	if matches := matchers[qualifier]; matches != nil {
		return matches
	}
	if qualifier != "sort" && qualifier != "in" {
		v.t.Errorf("fake GitHub: the search qualifier %q is not modelled", qualifier)
	}
	return func(hit) bool { return true }
}

func (h hit) is(what string) bool {
	switch what {
	case "pr", "pull-request":
		return h.pull != nil
	case "issue":
		return h.pull == nil
	case "draft":
		return h.pull != nil && h.pull.Draft
	case "closed":
		return *h.state != stateOpen
	}
	return strings.EqualFold(*h.state, what)
}
