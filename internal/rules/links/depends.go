package links

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"sync"

	"pullgate/internal/pr"
	"pullgate/internal/rules/markdown"
)

const dependsOn = `(?i)(\bno longer |\bnot |n['’]t |\bnever |~~)?\b(?:depends[ -](?:up)?on|depend[ae]nt (?:up)?on|blocked[ -](?:by|on))`

var (
	// opener matches the words before a first dependency. Its group is a denial.
	opener = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(dependsOn + `[\s:(]*(?:the )?(?:PRs?|pull requests?|issues?)?[\s:(]*$`)
	})
	// joiner matches the words between two dependencies.
	joiner = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^(?:\([^()]*\)|[\s,;&+]|and|on|PR)*$`) })
)

// DependsOn returns the issues and pull requests that a description says it depends on, as in
// "Depends on #3 and #4", or in a list below "Depends on:". With an error, there are more.
func DependsOn(pull *pr.Snapshot) (refs []pr.IssueRef, err error) {
	if lower := strings.ToLower(pull.Body); !strings.Contains(lower, "depend") && !strings.Contains(lower, "blocked") {
		return nil, nil
	}
	home, seen, listed := HomeOf(pull), issueSet{}, false
	seen.add(pull.Ref())
	for _, block := range markdown.Parse(pull.Body) {
		if block.Quoted {
			continue
		}
		isItem := block.Kind == markdown.Item || block.Kind == markdown.Task
		// follows says that the next reference needs no words of its own.
		follows, previous := listed, ""
		for i, mention := range inBlock(block, home) {
			if mention.url != "" && mention.url == previous && follows { // A link's label repeats it.
				continue
			}
			previous = mention.url
			follows = opens(mention.above+" "+mention.lead) || follows && (i == 0 && isItem || joiner().MatchString(mention.lead))
			ref := cmp.Or(mention.issue, pullAt(mention.url, home))
			if follows && ref.Number != 0 && ref.Repo.Host == pull.Repo.Host && seen.add(ref) {
				refs = append(refs, ref)
			}
		}
		listed = listed && isItem || opens(block.Text())
	}
	if len(refs) > maxLinked {
		return refs[:maxLinked], errors.New("it depends on more than 50 others, which is too many to read")
	}
	return refs, nil
}

// opens reports whether a text ends by announcing a dependency.
func opens(text string) bool {
	match := opener().FindStringSubmatch(text)
	return match != nil && match[1] == ""
}
