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

// reverted returns the title inside GitHub's Revert "...", at any depth. A
// long one may have lost its closing quote.
func reverted(title string) (original string, isRevert bool) {
	for {
		inner, found := strings.CutPrefix(title, `Revert "`)
		if !found {
			return title, isRevert
		}
		title, isRevert = strings.TrimSuffix(inner, `"`), true
	}
}

func tidy(title string) string { return strings.Join(strings.Fields(title), " ") }
