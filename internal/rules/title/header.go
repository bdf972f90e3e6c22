package title

import (
	"regexp"
	"strings"
	"sync"
)

// A header is a title taken apart: "kind(scope)!: summary".
type header struct {
	kind, scope, summary string
	hasScope, breaking   bool
}

// The scope ends at the first bracket before a colon, so it may hold brackets itself.
var headerPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([\w-]+)(\(.*?\))??(!)?:(?: (.*))?$`)
})

func parseHeader(title string) (header, bool) {
	parts := headerPattern().FindStringSubmatch(title)
	if parts == nil {
		return header{}, false
	}
	return header{
		kind:     parts[1],
		scope:    strings.TrimSuffix(strings.TrimPrefix(parts[2], "("), ")"),
		hasScope: parts[2] != "",
		breaking: parts[3] != "",
		summary:  parts[4],
	}, true
}

func (h header) String() string {
	prefix := h.kind
	if h.hasScope {
		prefix += "(" + h.scope + ")"
	}
	if h.breaking {
		prefix += "!"
	}
	return prefix + ": " + h.summary
}

var (
	// revertPattern matches the titles of git revert. A long one may have lost its closing quote,
	// and a squashed one has gained a number.
	revertPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:Revert|Reapply) "(.*?)(?:"(?: \(#\d+\))*)?$`) })
	// generatedPattern matches the other subjects that git or a forge writes, which a pull request of one commit takes for its title.
	generatedPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:Merge (?:(?:remote-tracking )?branch(?:es)? '|tags? '|commit '|pull request [#']|[0-9a-f]{7,64} into [0-9a-f]{7,64}$)|(?:fixup|squash|amend)! )`)
	})
)

// reverted returns the title inside Revert "..." or Reapply "...", at any depth.
func reverted(title string) (original string, isRevert bool) {
	for {
		inner := revertPattern().FindStringSubmatch(title)
		if inner == nil {
			return title, isRevert
		}
		title, isRevert = inner[1], true
	}
}

func tidy(title string) string { return strings.Join(strings.Fields(title), " ") }
