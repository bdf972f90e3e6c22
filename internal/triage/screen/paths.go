package screen

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"pullgate/internal/policy"
	"pullgate/internal/rules/filekind"
)

// pattern compiles an expression on first use.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var (
	// In a fixture even a misspelling or a stray space may be the point.
	fixturePath = pattern(`(?i)(^|/)[_.]*(test-?_?data|fixtures?|snapshots?|golden|expected|baselines?|corpus)[_.]*/|[._-](golden|expected|snap)\.`)
	// In configuration and tests even a message may be there to be matched.
	configPath = pattern(`(?i)(^|/)(\.[^/]*|[^/]*\.(config|conf)\.\w+|(settings|setup|conf)\.py|[^/]*\.gradle\.kts|configs?/[^/]*)$`)
	testPath   = pattern(`(?i:(^|[/._-])(tests?|specs?|e2e|cy|mocks?|conftest|testing)[/._-])|[a-z](Tests?|Spec|IT)[./]`)
)

// isOpenToScreening reports whether any edit to the file could be harmless.
func isOpenToScreening(file string) bool {
	switch {
	case fixturePath().MatchString(file), filekind.Of(file, policy.Files{}).Mechanical():
		return false
	case path.Ext(file) == "":
		// It may be a script, which only its first line can tell.
		return !strings.HasSuffix(strings.ToLower(file), "file")
	}
	lang, known := languageOf(file, "")
	return known && (lang.spacing != document || !testPath().MatchString(file))
}
